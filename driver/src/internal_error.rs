//! Turns a panic into a diagnostic that says where it happened and how to make it happen again.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::Mutex;

use vcc_frontend::Name;
use vcc_frontend::diagnostics::{Report, ReportNote, Severity};
use vcc_frontend::queries::Function;

use crate::database::Database;

/// The text of the first panic since the last report. Threads that were waiting for its query panic after it.
static FIRST_PANIC: Mutex<Option<String>> = Mutex::new(None);

/// Keeps panics for [`report`] instead of printing them, unless a backtrace is wanted. Only the program does this.
pub fn capture_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if let Ok(mut first) = FIRST_PANIC.lock() {
            first.get_or_insert_with(|| panic.to_string().replace('\n', " "));
        }
        if std::env::var_os("RUST_BACKTRACE").is_some() {
            print(panic);
        }
    }));
}

/// The first function on which `step` panics. Those that it has finished are memoized, so this is quick.
pub fn culprit(db: &Database, functions: &[Function], step: impl Fn(Function)) -> Option<Name> {
    let panics = |function: &&Function| panic::catch_unwind(AssertUnwindSafe(|| step(**function))).is_err();
    functions.iter().find(panics).map(|function| function.name(db))
}

/// The report of the last panic, with the source and the function as far as they are known.
pub fn report(source: Option<&Path>, function: Option<Name>) -> Report {
    let function = function.map_or(String::new(), |name| format!("function '{name}' of "));
    let place = source.map_or(String::new(), |source| format!(" while compiling {function}'{}'", source.display()));
    let message = format!("internal error{place}; this is a bug in vcc");
    let advice = "to reproduce it elsewhere, send the command line and what that prints with -E in place of -c or -S";
    let notes = FIRST_PANIC.lock().ok().and_then(|mut first| first.take()).into_iter().chain([advice.into()]);
    let notes = notes.map(|message| ReportNote { message, place: None }).collect();
    Report { notes, ..Report::unplaced(Severity::Error, message) }
}
