//! How far an edit of some bodies can spread, known without asking about the other functions.
//!
//! To learn that nothing else has changed, salsa walks every memo in the unit, which costs more than compiling a
//! typical function. But a body shows itself to the rest of the unit in only two ways: to the optimisers that consult
//! it, and through its [`Outline`]. **A query that reads anything else of another function must add it to the outline.**

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use salsa::Database;
use vcc_frontend::queries::{Declaration, declaration};

use super::reachability::{possible_roots, references};
use super::wrappers::{Links, immediate_links};
use super::{Function, Module, Unit, function_ir, is_declared_inline, optimized_ir};
use crate::ir::{Data, Symbol};

/// What the module and the search for intrinsic wrappers know of a function. Most edits leave it equal.
#[derive(Debug, PartialEq, Eq)]
struct Outline {
    declaration: Option<Declaration>,
    objects: Vec<Data>,
    links: Option<Links>,
}

#[salsa::tracked]
fn outline(db: &dyn Database, function: Function) -> Arc<Outline> {
    Arc::new(Outline {
        declaration: declaration(db, function).cloned(),
        objects: function_ir(db, function).data.clone(),
        links: is_declared_inline(db, function).then(|| immediate_links(db, function).clone()),
    })
}

/// A module's functions as they stood when it was last known to be right.
pub struct Influence {
    outlines: FxHashMap<Function, Arc<Outline>>,
    /// What each function of the module refers to.
    references: FxHashMap<Function, Arc<[Symbol]>>,
    /// For each function, at least those of the module whose optimiser consulted it.
    readers: FxHashMap<Function, FxHashSet<Function>>,
}

impl Influence {
    pub fn new(db: &dyn Database, unit: Unit, module: &Module) -> Option<Influence> {
        let outlines = possible_roots(db, unit).map(|function| (function, outline(db, function).clone())).collect();
        let mut influence = Influence { outlines, references: FxHashMap::default(), readers: FxHashMap::default() };
        for &function in &module.functions {
            influence.references.insert(function, references(db, function).clone().ok()?);
            influence.note_reader(db, function);
        }
        Some(influence)
    }

    fn note_reader(&mut self, db: &dyn Database, reader: Function) {
        for &function in &optimized_ir(db, reader).consulted {
            self.readers.entry(function).or_default().insert(reader);
        }
    }

    /// The functions of the module whose code these edits could change, in no particular order. Returns nothing if
    /// the edits could also change something else.
    pub fn affected(&self, db: &dyn Database, edited: &[Function]) -> Option<Vec<Function>> {
        edited.iter().all(|function| self.outlines.get(function) == Some(outline(db, *function))).then_some(())?;
        let readers = edited.iter().filter_map(|function| self.readers.get(function)).flatten();
        let affected: FxHashSet<Function> = edited.iter().chain(readers).copied().collect();
        Some(affected.into_iter().filter(|function| self.references.contains_key(function)).collect())
    }

    /// Takes account of an affected function's new code. Returns whether the module still holds the same definitions.
    pub fn refresh(&mut self, db: &dyn Database, function: Function) -> bool {
        self.note_reader(db, function);
        references(db, function).as_ref().ok() == self.references.get(&function)
    }
}
