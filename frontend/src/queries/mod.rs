//! The front end's salsa inputs and queries, and the [`Engine`] that keeps the inputs in step with the files.

mod engine;
mod handoff;
mod intrinsics;
mod locator;
mod reason;
mod view;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use salsa::Database;

pub use engine::{Builds, Engine};
pub use handoff::Handoff;
pub use locator::Locator;
pub use reason::Reason;

use self::view::{Reader, View};
use crate::{
    Name, Options,
    description::{FunctionDescription, UnitDescription},
    diagnostics::{Diagnostic, DiagnosticKind, Warning},
    hir,
    parse::{self, ParsedFunction},
    sema::{self, DefinedFunction},
    skeleton::FunctionText,
    source::Places,
};

/// One source file with everything that it includes.
#[salsa::input(debug)]
pub struct Unit {
    #[returns(deref)]
    pub options: Arc<Options>,
    /// The main file as the user named it.
    pub file_name: Vec<u8>,
    /// Whether no rebuild will follow, so that a [`Handoff`] need not outlast its use.
    #[returns(copy)]
    pub is_built_once: bool,
    /// In source order. This changes only when a definition is added, removed or moved.
    #[default]
    pub functions: Vec<Function>,
    /// The file-scope objects, in source order.
    #[default]
    pub data: Vec<hir::Data>,
    #[default]
    pub aliases: Vec<hir::Alias>,
    /// The text of each top-level `asm`.
    #[default]
    pub assembly: Vec<Vec<u8>>,
    /// These two are empty unless the options trace the source. No query may read them, as most edits change them.
    #[default]
    pub description: Arc<UnitDescription>,
    #[default]
    pub places: Places,
    #[default]
    function_index: FxHashMap<Name, Function>,
    #[default]
    data_index: FxHashMap<Name, usize>,
}

/// A function definition. The same link name is the same `Function` in every revision.
#[salsa::input(debug)]
pub struct Function {
    #[returns(copy)]
    pub unit: Unit,
    /// The link name.
    #[returns(copy)]
    pub name: Name,
    /// The value of each `__LINE__` that the function uses as data. Moving the function changes nothing else.
    pub lines: Vec<u32>,
    /// Whether one of vcc's own headers defines it. Such a function is not even parsed until something refers to it.
    #[returns(copy)]
    pub is_bundled: bool,
    text: FunctionText,
    definition: DefinedFunction,
    view: View,
}

impl Function {
    /// How many tokens it has after preprocessing, as a guess at the work of compiling it.
    pub fn token_count(self, db: &dyn Database) -> usize {
        self.text(db).tokens.len()
    }

    /// What its declarations say about inlining it, which is known without reading its body.
    pub fn inlining(self, db: &dyn Database) -> hir::Inlining {
        self.definition(db).inlining()
    }
}

/// The definition of the function with this link name.
pub fn function_named(db: &dyn Database, unit: Unit, name: Name) -> Option<Function> {
    if unit.is_built_once(db) { unit.function_index(db).get(&name).copied() } else { find_function(db, unit, name) }
}

/// Keeps a new function from touching those that look up others.
#[salsa::tracked(returns(copy))]
fn find_function(db: &dyn Database, unit: Unit, name: Name) -> Option<Function> {
    unit.function_index(db).get(&name).copied()
}

/// The definition of the file-scope object with this link name.
#[salsa::tracked(returns(as_ref))]
pub fn data_named(db: &dyn Database, unit: Unit, name: Name) -> Option<hir::Data> {
    unit.data_index(db).get(&name).map(|&index| unit.data(db)[index].clone())
}

/// A checked tree, which is missing if the function has an error.
pub type Hir = Option<Arc<hir::Function>>;

/// The checked tree alone, which a renamed local or a new warning leaves equal.
#[salsa::tracked]
pub fn function_hir(db: &dyn Database, function: Function) -> Handoff<Hir> {
    Handoff::new(db, function, |db, function| check_function(db, function).hir.take(db))
}

/// What a function's definition says about its place in the output. Most edits of the body leave this equal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub symbol: hir::Symbol,
    pub attributes: hir::FunctionAttributes,
    /// Its static locals that are marked `used`.
    pub used_objects: Vec<hir::Symbol>,
}

/// Missing if the function has an error.
#[salsa::tracked(returns(as_ref))]
pub fn declaration(db: &dyn Database, function: Function) -> Option<Declaration> {
    check_function(db, function).declaration.clone()
}

/// Whether a function hands one of its parameters to an intrinsic's immediate.
pub fn postpones_immediates(db: &dyn Database, function: Function) -> bool {
    let kind = DiagnosticKind::Warning(Warning::ImmediateParameter);
    check_function(db, function).diagnostics.iter().any(|diagnostic| diagnostic.kind == kind)
}

/// The names, types and scopes of a function that has no errors, if the options trace the source.
#[salsa::tracked(returns(as_deref))]
pub fn function_description(db: &dyn Database, function: Function) -> Option<Arc<FunctionDescription>> {
    check_function(db, function).description.clone()
}

/// Runs only when the tokens or their meaning have changed, so there is no point in comparing its results. The
/// trees are large and the checker seldom needs one twice, so only the most recent are kept.
#[salsa::tracked(no_eq, lru = 32)]
fn parse_function(db: &dyn Database, function: Function) -> Handoff<Arc<ParsedFunction>> {
    Handoff::new(db, function, |db, function| {
        let (options, text, definition) = (function.unit(db).options(db), function.text(db), function.definition(db));
        function.view(db).read(db, function, Reader::Parser, |environment| {
            let is_type_name = |name| sema::is_type_name(options, environment, definition, name);
            Arc::new(parse::function(&text.tokens, options, &text.pragmas, &is_type_name))
        })
    })
}

struct CheckedFunction {
    hir: Handoff<Hir>,
    declaration: Option<Declaration>,
    description: Option<Arc<FunctionDescription>>,
    /// The parser's and the checker's.
    diagnostics: Vec<Diagnostic>,
}

#[salsa::tracked(no_eq)]
fn check_function(db: &dyn Database, function: Function) -> CheckedFunction {
    let (hir, description, diagnostics) = check(db, function);
    let declaration = hir.as_ref().map(|hir| Declaration {
        symbol: hir.symbol,
        attributes: hir.attributes.clone(),
        used_objects: hir.data.iter().filter(|data| data.is_used).map(|data| data.symbol).collect(),
    });
    let hir = Handoff::holding(db, function, hir, |db, function| check(db, function).0);
    CheckedFunction { hir, declaration, description: description.map(Arc::new), diagnostics }
}

fn check(db: &dyn Database, function: Function) -> (Hir, Option<FunctionDescription>, Vec<Diagnostic>) {
    let parsed = parse_function(db, function).take(db);
    let mut diagnostics = parsed.diagnostics.clone();
    let Some((head, body)) = &parsed.syntax else { return (None, None, diagnostics) };
    let (options, definition) = (function.unit(db).options(db), function.definition(db));
    let mut checked = function.view(db).read(db, function, Reader::Checker, |environment| {
        sema::check_function(options, environment, definition, head, body)
    });
    if let Some(hir) = &mut checked.hir {
        hir.attributes.forbids_contraction = parsed.forbids_contraction;
        if function.is_bundled(db) {
            hir.conceal();
        }
    }
    let is_valid = !diagnostics.iter().any(Diagnostic::is_error);
    // Half of a broken body is missing, which makes variables look unused and returns look absent.
    checked.diagnostics.retain(|diagnostic| is_valid || diagnostic.is_error());
    diagnostics.append(&mut checked.diagnostics);
    (checked.hir.filter(|_| is_valid).map(Arc::new), checked.description, diagnostics)
}
