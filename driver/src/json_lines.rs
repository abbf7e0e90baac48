//! `--message-format=json`: one line on standard output for each build. Every line has every key.

use std::path::Path;

use serde_json::{Value, json};
use vcc_frontend::diagnostics::{Place, Report, Severity};

use crate::Error;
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
    });
    output::write(Path::new("-"), format!("{line}\n").as_bytes(), Mode::Data)
}

fn diagnostic(report: &Report) -> Value {
    let mut object = placed(&report.message, report.place.as_ref());
    object["severity"] = json!(if report.is_error() { "error" } else { "warning" });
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
