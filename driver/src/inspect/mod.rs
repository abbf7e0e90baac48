//! Shows what became of the source: `--show-asm`'s listings and their changes, and the diagnostics about spills.

mod diff;
mod listing;
mod spills;
mod table;
mod view;

use std::sync::Arc;

use rustc_hash::FxHashMap;
use vcc_backend::inspect::Inspection;
use vcc_backend::queries::inspect_function;
use vcc_frontend::Name;
use vcc_frontend::diagnostics::{Report, Warning};
use vcc_frontend::options::Optimization;
use vcc_frontend::queries::{Engine, Function, function_named};

pub use self::diff::Side;
pub use self::listing::{Listing, Loop};
pub use self::view::{Detail, View};
use crate::arguments::Invocation;
use crate::database::{Database, Interrupt, Interrupted};

/// Remembers the code that each function had after the last build without errors.
#[derive(Default)]
pub struct Inspector {
    known: FxHashMap<Name, (Arc<Inspection>, Arc<Listing>)>,
}

/// A function that was compiled again, or for the first time.
#[derive(Clone)]
pub struct Change {
    pub name: String,
    pub old: Option<Arc<Listing>>,
    pub new: Arc<Listing>,
}

/// Whether a unit's spills are to be reported. Without optimisation, variables are meant to live in memory.
pub fn reports_spills(invocation: &Invocation, engine: &Engine) -> bool {
    invocation.options.code.optimization != Optimization::None
        && (invocation.spill_remarks || engine.may_warn(Warning::LoopSpill))
}

/// Whether the command line alone shows that a unit needs an [`Inspector`], and so a trace of its source.
pub fn is_requested(invocation: &Invocation) -> bool {
    invocation.show_asm.is_some() || invocation.spill_remarks
}

impl Inspector {
    /// Looks at a unit whose code has just been generated.
    pub fn inspect(
        &mut self,
        db: &Database,
        engine: &Engine,
        invocation: &Invocation,
        interrupt: &Interrupt,
    ) -> Result<(Vec<Change>, Vec<Report>), Interrupted> {
        let Ok(module) = vcc_lowering::queries::module(db, engine.unit()) else { return Ok(Default::default()) };
        let followed = invocation.show_asm.as_deref().filter(|name| !name.is_empty()).map(Name::new);
        let has_own_code = module.functions.iter().any(|function| Some(function.name(db)) == followed);
        let is_inlined = !has_own_code && followed.is_some_and(|it| function_named(db, engine.unit(), it).is_some());
        let reports_spills = reports_spills(invocation, engine);
        let is_needed = |function: &Function| {
            reports_spills || is_inlined || followed.is_none_or(|followed| followed == function.name(db))
        };
        let functions: Vec<Function> = module.functions.iter().copied().filter(is_needed).collect();
        db.spread(&functions, interrupt, |db, function| _ = inspect_function(db, function));
        interrupt.check()?;

        let (locator, mut previous) = (engine.locator(db), std::mem::take(&mut self.known));
        let (mut changes, mut reports) = (Vec::new(), Vec::new());
        for function in functions {
            let (name, Ok(inspection)) = (function.name(db), inspect_function(db, function)) else { continue };
            if reports_spills {
                reports.extend(spills::reports(db, function, inspection, &locator, invocation.spill_remarks));
            }
            let holds = |followed| inspection.lines.iter().flat_map(|line| &line.frames).any(|it| it.0 == followed);
            if invocation.show_asm.is_none() || followed.is_some_and(|it| it != name && !(is_inlined && holds(it))) {
                continue;
            }
            let listing = match previous.remove(&name) {
                Some((old, listing)) if Arc::ptr_eq(&old, inspection) => listing,
                old => {
                    let new = Arc::new(Listing::new(name, inspection, &locator));
                    changes.push(Change { name: name.to_string(), old: old.map(|old| old.1), new: new.clone() });
                    new
                }
            };
            self.known.insert(name, (inspection.clone(), listing));
        }
        Ok((changes, reports))
    }
}

impl Change {
    pub fn is_same_code(&self) -> bool {
        let is_alike =
            |old: &Listing| old.rows.iter().map(|row| &row.text).eq(self.new.rows.iter().map(|row| &row.text));
        self.old.as_deref().is_some_and(is_alike)
    }

    /// Each innermost loop, with what it was before if that can be told.
    pub fn loops(&self) -> impl Iterator<Item = (&Loop, Option<&Loop>)> {
        let (new, old) = (&self.new.loops, self.old.as_ref().map_or(&[][..], |old| &old.loops));
        new.iter().enumerate().map(move |(index, found)| {
            let text = |found: &Loop| found.source.as_ref().map(|source| source.text.clone());
            let is_alike = |other: &&Loop| text(other) == text(found);
            let rank = new[..index].iter().filter(is_alike).count();
            (found, if old.len() == new.len() { old.get(index) } else { old.iter().filter(is_alike).nth(rank) })
        })
    }
}
