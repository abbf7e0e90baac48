//! The memoized steps from a checked function to optimised IR, and what the output must hold.
//!
//! Each step is keyed by the function and gives plain data, so a step that gives what it gave before stops an edit from
//! spreading. No query here calls itself: an inliner reads its callees only as far as [`simplified_ir`].

mod influence;
mod reachability;
mod wrappers;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use salsa::Database;
use vcc_frontend::hir;
pub use vcc_frontend::queries::{Function, Handoff, Unit, function_description, function_named};
use vcc_frontend::queries::{data_named, function_hir};

pub use self::influence::Influence;
pub use self::reachability::{Initializer, Module, callees, module, roots};
pub use self::wrappers::{BadCall, bad_calls};
use crate::build::{lower_data, lower_function};
use crate::options::Optimization;
use crate::{LoweringError, Name, expand, flatten, ir, opt};

/// A function at some step, shared with the step before if nothing changed.
pub type Ir = Result<Arc<ir::Function>, LoweringError>;

#[derive(PartialEq)]
pub struct BuiltFunction {
    ir: Handoff<Ir>,
    /// The static locals and literals that it owns.
    data: Vec<ir::Data>,
}

/// The function as first built, with its locals in stack slots.
#[salsa::tracked]
pub fn function_ir(db: &dyn Database, function: Function) -> BuiltFunction {
    let (ir, data) = lower(db, function);
    BuiltFunction { ir: Handoff::holding(db, function, ir, |db, function| lower(db, function).0), data }
}

fn lower(db: &dyn Database, function: Function) -> (Ir, Vec<ir::Data>) {
    let invalid = || LoweringError { function: function.name(db), message: "the function has errors".into() };
    let (unit, hir) = (function.unit(db), function_hir(db, function).take(db));
    match hir.ok_or_else(invalid).and_then(|hir| lower_function(&hir, unit.options(db))) {
        Ok(mut lowered) => {
            lowered.function.attributes.sees_aliases = has_data_aliases(db, unit);
            (Ok(finished(db, unit, lowered.function)), lowered.data)
        }
        Err(error) => (Err(error), Vec::new()),
    }
}

/// A result that stays for rebuilds is trimmed. Any other keeps its room for the next step.
fn finished(db: &dyn Database, unit: Unit, mut ir: ir::Function) -> Arc<ir::Function> {
    if !unit.is_built_once(db) {
        ir.shrink_to_fit();
    }
    Arc::new(ir)
}

#[salsa::tracked(returns(copy))]
fn has_data_aliases(db: &dyn Database, unit: Unit) -> bool {
    unit.aliases(db).iter().any(|alias| alias.symbol.kind != ir::SymbolKind::Function)
}

/// The function with each SVE or NEON tuple replaced by its parts.
#[salsa::tracked]
pub fn flatten_results(db: &dyn Database, function: Function) -> Handoff<Ir> {
    Handoff::new(db, function, |db, function| {
        let mut ir = function_ir(db, function).ir.take(db)?;
        if flatten::has_tuples(&ir) {
            flatten::flatten_tuples(Arc::make_mut(&mut ir));
        }
        Ok(ir)
    })
}

#[derive(PartialEq)]
pub struct SimplifiedFunction {
    ir: Handoff<Ir>,
    summary: Option<opt::Summary>,
    /// The same code, if a caller may take it.
    body: Option<Arc<ir::Function>>,
}

/// The function after the passes that look at no other.
#[salsa::tracked]
pub fn simplified_ir(db: &dyn Database, function: Function) -> SimplifiedFunction {
    let ir = simplify(db, function);
    let summary = ir.as_ref().ok().map(|ir| opt::summarize(ir, function.unit(db).options(db)));
    let body = ir.as_ref().ok().filter(|_| summary.is_some_and(|summary| summary.may_be_inlined())).cloned();
    SimplifiedFunction { ir: Handoff::holding(db, function, ir, simplify), summary, body }
}

fn simplify(db: &dyn Database, function: Function) -> Ir {
    let is_wrapper = is_declared_inline(db, function) && wrappers::passes_immediates(db, function);
    let mut ir = Arc::unwrap_or_clone(flatten_results(db, function).take(db)?);
    if is_wrapper {
        ir.attributes.inlining = ir::Inlining::Always;
    }
    opt::simplify(&mut ir, function.unit(db).options(db));
    Ok(finished(db, function.unit(db), ir))
}

pub fn is_declared_inline(db: &dyn Database, function: Function) -> bool {
    matches!(function.inlining(db), hir::Inlining::Hint | hir::Inlining::Always)
}

/// Whether inlining could leave a function without callers.
pub fn may_be_inlined(db: &dyn Database, function: Function) -> bool {
    simplified_ir(db, function).body.is_some()
}

pub struct OptimizedFunction {
    pub ir: Handoff<Ir>,
    /// The symbols that it refers to, by name.
    references: Result<Arc<[ir::Symbol]>, LoweringError>,
    /// The functions whose summary or code the optimiser asked for. No query reads this, so it may change unnoticed.
    consulted: Vec<Function>,
}

impl PartialEq for OptimizedFunction {
    fn eq(&self, other: &Self) -> bool {
        self.ir == other.ir
    }
}

/// The function as the back ends get it.
#[salsa::tracked]
pub fn optimized_ir(db: &dyn Database, function: Function) -> OptimizedFunction {
    let definitions = Definitions::new(db, function);
    let ir = optimize(function, &definitions);
    OptimizedFunction {
        references: ir.as_deref().map(reachability::symbols_in).map_err(Clone::clone),
        ir: Handoff::holding(db, function, ir, |db, function| optimize(function, &Definitions::new(db, function))),
        consulted: definitions.callees.take().into_values().flatten().map(|(callee, _)| callee).collect(),
    }
}

fn optimize(function: Function, definitions: &Definitions) -> Ir {
    let (db, options) = (definitions.db, definitions.unit.options(definitions.db));
    let simplified = simplified_ir(db, function).ir.take(db)?;
    if !opt::has_work(&simplified, options, definitions) && !expand::has_postponed_calls(&simplified) {
        return Ok(simplified);
    }
    let (mut ir, original) = match Arc::try_unwrap(simplified) {
        Ok(ir) => (ir, None),
        Err(shared) => (ir::Function::clone(&shared), Some(shared)),
    };
    opt::optimize(&mut ir, options, definitions);
    if expand::has_postponed_calls(&ir) {
        expand::expand_postponed_calls(&mut ir, &options.target)
            .map_err(|error| wrappers::blame(db, function, &error))?;
        opt::simplify(&mut ir, options);
        opt::optimize(&mut ir, options, definitions);
    }
    Ok(original.filter(|original| **original == ir).unwrap_or_else(|| finished(db, definitions.unit, ir)))
}

#[salsa::tracked(returns(copy))]
fn inlining_summary(db: &dyn Database, function: Function) -> Option<opt::Summary> {
    simplified_ir(db, function).summary
}

/// The objects that the function or file-scope object of this name defines, itself included.
#[salsa::tracked(returns(deref))]
fn objects_of(db: &dyn Database, unit: Unit, owner: Name) -> Vec<ir::Data> {
    if let Some(function) = function_named(db, unit, owner) {
        return function_ir(db, function).data.clone();
    }
    data_named(db, unit, owner).map(lower_data).unwrap_or_default()
}

/// The definition of an object, if the unit has one.
pub fn object(db: &dyn Database, unit: Unit, symbol: ir::Symbol) -> Option<&ir::Data> {
    objects_of(db, unit, symbol.owner.unwrap_or(symbol.name)).iter().find(|data| data.symbol.name == symbol.name)
}

/// A function of the unit, with its summary if it may be inlined at this level.
type Callee = (Function, Option<opt::Summary>);

struct Definitions<'db> {
    db: &'db dyn Database,
    unit: Unit,
    /// What is known of each name that has been called.
    callees: RefCell<FxHashMap<Name, Option<Callee>>>,
}

impl<'db> Definitions<'db> {
    fn new(db: &'db dyn Database, caller: Function) -> Self {
        Definitions { db, unit: caller.unit(db), callees: RefCell::default() }
    }

    fn consult(&self, symbol: ir::Symbol) -> Option<Callee> {
        *self.callees.borrow_mut().entry(symbol.name).or_insert_with(|| {
            let function = function_named(self.db, self.unit, symbol.name)?;
            // Asking for the summary would compile the callee before its turn, for nothing.
            let is_ruled_out = self.unit.options(self.db).code.optimization == Optimization::None
                && !is_declared_inline(self.db, function);
            Some((function, if is_ruled_out { None } else { inlining_summary(self.db, function) }))
        })
    }
}

impl opt::Unit for Definitions<'_> {
    fn summary(&self, symbol: ir::Symbol) -> Option<opt::Summary> {
        self.consult(symbol)?.1
    }

    fn simplified(&self, symbol: ir::Symbol) -> Option<&ir::Function> {
        simplified_ir(self.db, self.consult(symbol)?.0).body.as_deref()
    }

    fn read_only_data(&self, symbol: ir::Symbol) -> Option<&ir::Data> {
        object(self.db, self.unit, symbol).filter(|data| data.read_only)
    }
}
