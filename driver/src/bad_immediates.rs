//! Points at the calls that give a wrapper an immediate that its intrinsic refuses.
//!
//! Those are found after inlining, where code has a place only if the options trace the source. Tracing every build
//! would slow it, so a unit that has such an error is compiled once more, with a trace.

use std::convert::Infallible;

use vcc_backend::queries::reach_in_waves;
use vcc_frontend::diagnostics::{Diagnostic, Report, ReportNote, Severity};
use vcc_frontend::queries::{Builds, Engine, Locator, postpones_immediates};
use vcc_frontend::source::FileSystem;
use vcc_lowering::queries::{BadCall, bad_calls, is_declared_inline, module};

use crate::database::{Database, Logging};

/// Their errors, if a unit that was checked without any has such calls.
pub fn find(db: &Database, engine: &Engine, files: &dyn FileSystem) -> Option<Vec<Report>> {
    let unit = engine.unit();
    let mut inline_functions = unit.functions(db).iter().filter(|&&function| is_declared_inline(db, function));
    if !inline_functions.any(|&function| postpones_immediates(db, function)) || module(db, unit).is_ok() {
        return None;
    }
    let mut options = vcc_frontend::Options::clone(unit.options(db));
    options.debug.traces = true;
    let mut db = Database::new(Logging::Off);
    let engine = Engine::open(&mut db, files, &options, &engine.paths()[0].path, Builds::Many);
    let mut reached = rustc_hash::FxHashSet::default();
    let Ok(()) = reach_in_waves::<Infallible>(&db, engine.unit(), |wave| {
        reached.extend(wave.iter().copied());
        Ok(())
    });
    // A wrapper that only data refers to is in no wave.
    let blamed = module(&db, engine.unit()).as_ref().err().map(|error| error.function);
    let functions =
        engine.unit().functions(&db).iter().filter(|it| reached.contains(*it) || Some(it.name(&db)) == blamed);
    let locator = engine.locator(&db);
    let reports = functions.flat_map(|&function| bad_calls(&db, function)).map(|call| report(call, &locator));
    Some(reports.collect::<Vec<_>>()).filter(|reports| !reports.is_empty())
}

fn report(BadCall { message, requirement, frames }: BadCall, locator: &Locator) -> Report {
    let placed =
        frames.last().and_then(|&(function, token)| locator.report(function, Diagnostic::error(token, &message)));
    let mut report = placed.unwrap_or_else(|| Report::unplaced(Severity::Error, message));
    for (depth, &(function, token)) in frames.iter().enumerate().rev() {
        let message = match depth {
            0 => requirement.clone(),
            _ if depth + 1 == frames.len() => continue,
            _ => format!("'{function}' passes it on to '{}'", frames[depth - 1].0),
        };
        report.notes.push(ReportNote { message, place: locator.place(function, token) });
    }
    report
}
