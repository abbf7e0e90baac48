//! The memoized steps from a checked function to optimised IR, and what the output must hold.
//!
//! Each step is keyed by the function and gives plain data, so a step that gives what it gave before stops an edit from
//! spreading. No query here calls itself: an inliner reads its callees only as far as [`simplified_ir`].

mod influence;
mod reachability;
mod wrappers;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use salsa::Database;
pub use vcc_frontend::queries::{Function, Unit, function_named};
use vcc_frontend::queries::{data_named, function_hir};

pub use self::influence::Influence;
pub use self::reachability::{Initializer, Module, callees, module, roots};
use crate::build::{Lowered, lower_data, lower_function};
use crate::{LoweringError, Name, expand, flatten, ir, opt};

/// A function at some step, shared with the step before if nothing changed.
pub type Ir = Result<Arc<ir::Function>, LoweringError>;

/// The function as first built, with its locals in stack slots.
#[salsa::tracked]
pub fn function_ir(db: &dyn Database, function: Function) -> Result<Lowered, LoweringError> {
    let invalid = || LoweringError { function: function.name(db), message: "the function has errors".into() };
    let unit = function.unit(db);
    let mut lowered = lower_function(function_hir(db, function).ok_or_else(invalid)?, unit.options(db))?;
    Arc::make_mut(&mut lowered.function).attributes.sees_aliases = has_data_aliases(db, unit);
    Ok(lowered)
}

#[salsa::tracked(returns(copy))]
fn has_data_aliases(db: &dyn Database, unit: Unit) -> bool {
    unit.aliases(db).iter().any(|alias| alias.symbol.kind != ir::SymbolKind::Function)
}

/// The function with each SVE or NEON tuple replaced by its parts.
#[salsa::tracked]
pub fn flatten_results(db: &dyn Database, function: Function) -> Ir {
    let built = &function_ir(db, function).as_ref().map_err(Clone::clone)?.function;
    let mut ir = built.clone();
    if flatten::has_tuples(&ir) {
        flatten::flatten_tuples(Arc::make_mut(&mut ir));
    }
    Ok(ir)
}

/// The function after the passes that look at no other.
#[salsa::tracked]
pub fn simplified_ir(db: &dyn Database, function: Function) -> Ir {
    let mut ir = Arc::unwrap_or_clone(flatten_results(db, function).clone()?);
    if ir.attributes.inlining == ir::Inlining::Hinted && wrappers::passes_immediates(db, function) {
        ir.attributes.inlining = ir::Inlining::Always;
    }
    opt::simplify(&mut ir, function.unit(db).options(db));
    Ok(Arc::new(ir))
}

/// The function as the back ends get it.
#[salsa::tracked]
pub fn optimized_ir(db: &dyn Database, function: Function) -> Ir {
    optimization(db, function).ir.clone()
}

struct Optimization {
    ir: Ir,
    /// The functions whose summary or code the optimiser asked for.
    consulted: Vec<Function>,
}

#[salsa::tracked(no_eq)]
fn optimization(db: &dyn Database, function: Function) -> Optimization {
    let definitions = Definitions { db, unit: function.unit(db), consulted: RefCell::default() };
    Optimization { ir: optimize(db, function, &definitions), consulted: Vec::from_iter(definitions.consulted.take()) }
}

fn optimize(db: &dyn Database, function: Function, definitions: &Definitions) -> Ir {
    let simplified = simplified_ir(db, function).as_ref().map_err(Clone::clone)?;
    let mut ir = ir::Function::clone(simplified);
    let options = definitions.unit.options(db);
    opt::optimize(&mut ir, options, definitions);
    if expand::has_postponed_calls(&ir) {
        expand::expand_postponed_calls(&mut ir, &options.target)
            .map_err(|error| wrappers::blame(db, function, &error))?;
        opt::simplify(&mut ir, options);
        opt::optimize(&mut ir, options, definitions);
    }
    Ok(if ir == **simplified { simplified.clone() } else { Arc::new(ir) })
}

#[salsa::tracked(returns(copy))]
fn inlining_summary(db: &dyn Database, function: Function) -> Option<opt::Summary> {
    Some(opt::summarize(simplified_ir(db, function).as_ref().ok()?, function.unit(db).options(db)))
}

/// The objects that the function or file-scope object of this name defines, itself included.
#[salsa::tracked(returns(deref))]
fn objects_of(db: &dyn Database, unit: Unit, owner: Name) -> Vec<ir::Data> {
    if let Some(function) = function_named(db, unit, owner) {
        return function_ir(db, function).as_ref().map(|lowered| lowered.data.clone()).unwrap_or_default();
    }
    data_named(db, unit, owner).map(lower_data).unwrap_or_default()
}

/// The definition of an object, if the unit has one.
pub fn object(db: &dyn Database, unit: Unit, symbol: ir::Symbol) -> Option<&ir::Data> {
    objects_of(db, unit, symbol.owner.unwrap_or(symbol.name)).iter().find(|data| data.symbol.name == symbol.name)
}

struct Definitions<'db> {
    db: &'db dyn Database,
    unit: Unit,
    consulted: RefCell<FxHashSet<Function>>,
}

impl Definitions<'_> {
    fn consult(&self, symbol: ir::Symbol) -> Option<Function> {
        function_named(self.db, self.unit, symbol.name)
            .inspect(|&function| _ = self.consulted.borrow_mut().insert(function))
    }
}

impl opt::Unit for Definitions<'_> {
    fn summary(&self, symbol: ir::Symbol) -> Option<opt::Summary> {
        inlining_summary(self.db, self.consult(symbol)?)
    }

    fn simplified(&self, symbol: ir::Symbol) -> Option<&ir::Function> {
        simplified_ir(self.db, self.consult(symbol)?).as_deref().ok()
    }

    fn read_only_data(&self, symbol: ir::Symbol) -> Option<&ir::Data> {
        object(self.db, self.unit, symbol).filter(|data| data.read_only)
    }
}
