//! `--message-format=json`: one line on standard output for each build. Every line has every key.

use std::path::Path;

use serde_json::{Value, json};
use vcc_backend::inspect::{Bank, Figures};
use vcc_frontend::diagnostics::{Place, Report, Severity};

use crate::Error;
use crate::inspect::{Change, Side};
use crate::output::{self, Mode};
use crate::project::Built;

/// `directory` is what the paths in the line are relative to.
pub fn print(built: &Built, directory: &Path) -> Result<(), Error> {
    let reports = &built.outcome.reports;
    let line = json!({
        "event": "built",
        "ok": built.is_ok,
        "recompiled": built.outcome.recompiled,
        "file": built.file.to_string_lossy(),
        "output": built.output.as_deref().map(Path::to_string_lossy),
        "directory": directory.to_string_lossy(),
        "errors": reports.iter().filter(|report| report.is_error()).count(),
        "warnings": reports.iter().filter(|report| report.severity == Severity::Warning).count(),
        "milliseconds": built.elapsed.as_micros() as f64 / 1000.0,
        "diagnostics": reports.iter().map(diagnostic).collect::<Vec<_>>(),
        "functions": built.outcome.changes.iter().map(function).collect::<Vec<_>>(),
    });
    output::write(Path::new("-"), format!("{line}\n").as_bytes(), Mode::Data)
}

fn diagnostic(report: &Report) -> Value {
    let mut object = placed(&report.message, report.place.as_ref());
    object["severity"] = json!(match report.severity {
        Severity::Remark => "remark",
        Severity::Warning => "warning",
        Severity::Error | Severity::Fatal => "error",
    });
    object["flag"] = json!(report.flag());
    let notes = report.expansions.iter().chain(&report.notes);
    object["notes"] = notes.map(|note| placed(&note.message, note.place.as_ref())).collect();
    object
}

fn placed(message: &str, place: Option<&Place>) -> Value {
    json!({
        "message": message,
        "file": place.map(|place| place.path.to_string_lossy()),
        "line": place.map(|place| place.line),
        "column": place.map(|place| place.column),
    })
}

fn function(change: &Change) -> Value {
    let loops = change.loops().map(|(found, old)| {
        let mut object = figures(&found.figures, old.map(|old| &old.figures));
        object["file"] = json!(found.source.as_ref().map(|source| source.path.to_string_lossy()));
        object["line"] = json!(found.source.as_ref().map(|source| source.number));
        object["inlined_at"] = json!(found.inlined_at);
        object
    });
    let hunks = if change.old.is_some() { change.hunks() } else { Vec::new() };
    let rows = hunks.iter().flatten().filter(|row| row.side != Side::Both);
    let mut object = figures(&change.new.figures, change.old.as_ref().map(|old| &old.figures));
    object["name"] = json!(change.name);
    object["loops"] = loops.collect();
    object["diff"] = rows.map(|row| format!("{}{}", row.side.sign(), row.text)).collect();
    object
}

fn figures(new: &Figures, old: Option<&Figures>) -> Value {
    let less = |base: Option<&Figures>| {
        let difference = |figure: &dyn Fn(&Figures) -> Option<u32>| {
            Some(i64::from(figure(new)?) - i64::from(base.and_then(figure).unwrap_or(0)))
        };
        let peaks = Bank::ALL.map(|bank| (bank.name(), difference(&|figures| Some(figures.peak(bank)))));
        json!({
            "instructions": difference(&|figures| Some(figures.instructions)),
            "spills": difference(&|figures| Some(figures.traffic?.spills)),
            "reloads": difference(&|figures| Some(figures.traffic?.reloads)),
            "peak_live": Value::from_iter(peaks),
        })
    };
    let mut object = less(None);
    object["change"] = json!(old.map(|old| less(Some(old))));
    object
}
