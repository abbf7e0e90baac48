//! Turns diagnostics whose tokens have known origins into reports.

use std::os::unix::ffi::OsStrExt;

use super::Record;
use crate::{
    diagnostics::{DiagnosticKind, IncludeSite, Place, Report, ReportNote, Severity, Warning},
    lex,
    source::{Location, Origin},
};

/// A file that is not text at all has an unclosed quote on most lines.
const OPEN_QUOTES_SHOWN: usize = 5;
/// How many levels of a macro backtrace are shown at each of its ends.
const BACKTRACE_END: usize = 3;

/// One of the warning states that a unit passes through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StateId(pub(super) u32);

/// A diagnostic with origins in place of spans.
#[derive(Clone, Debug)]
pub struct Located {
    pub kind: DiagnosticKind,
    pub message: String,
    pub origin: Option<Origin>,
    /// Whether it points just past the token.
    pub is_after: bool,
    /// The index of the token that it is at or comes before, which orders it among the others.
    pub token: u32,
    pub state: StateId,
    pub notes: Vec<(Option<Origin>, String)>,
}

impl Located {
    pub fn new(kind: DiagnosticKind, message: String, origin: Origin, token: u32, state: StateId) -> Self {
        Self { kind, message, origin: Some(origin), is_after: false, token, state, notes: Vec::new() }
    }
}

/// Warnings about how code is written say nothing about a macro that was written for many uses.
fn is_quiet_in_macros(kind: DiagnosticKind) -> bool {
    use Warning::{ArrayBounds, Parentheses, UnusedValue};
    matches!(kind, DiagnosticKind::Warning(UnusedValue | Parentheses | ArrayBounds))
}

impl Record {
    /// Whether a diagnostic of this kind can be shown anywhere in the unit.
    pub fn may_show(&self, kind: DiagnosticKind) -> bool {
        self.warning_states.iter().any(|warnings| warnings.state.severity(kind, false).is_some())
    }

    /// Filters and resolves diagnostics, which end at a fatal one.
    pub fn reports(&self, diagnostics: impl IntoIterator<Item = Located>) -> Vec<Report> {
        let (mut reports, mut open_quotes) = (Vec::new(), 0);
        for report in diagnostics.into_iter().filter_map(|diagnostic| self.report(diagnostic)) {
            if report.group == Some(Warning::InvalidPpToken) {
                open_quotes += 1;
                if open_quotes > OPEN_QUOTES_SHOWN {
                    continue;
                }
            }
            let is_last = report.severity == Severity::Fatal;
            reports.push(report);
            if is_last {
                break;
            }
        }
        reports
    }

    fn report(&self, diagnostic: Located) -> Option<Report> {
        let Located { kind, message, origin, is_after, state, notes, .. } = diagnostic;
        let state = &self.warning_states[state.0 as usize].state;
        let (severity, promoted) = state.severity(kind, false)?;
        let group = if let DiagnosticKind::Warning(group) = kind { Some(group) } else { None };
        let mut report = Report { group, promoted, ..Report::unplaced(severity, message) };
        let Some(origin) = origin else { return Some(report) };
        let site = self.sources.use_site(origin);
        state.severity(kind, self.sources.presumed(site).is_system)?;
        if origin.is_in_macro() && is_quiet_in_macros(kind) {
            return None;
        }
        let mut place = self.place(if is_after { self.sources.use_end(origin) } else { site });
        if is_after {
            place.column += place.range.len() as u32;
            place.range.start = place.range.end;
        } else {
            report.expansions = self.macro_backtrace(origin);
        }
        report.place = Some(place);
        report.included_from = self.include_stack(site);
        let note = |(origin, message): (Option<Origin>, String)| {
            Some(ReportNote { message, place: Some(self.place(self.sources.use_site(origin?))) })
        };
        report.notes = notes.into_iter().filter_map(note).collect();
        Some(report)
    }

    fn place(&self, location: Location) -> Place {
        let (inclusion, offset) = self.sources.position(location);
        let text = self.sources.text(self.sources.inclusions[inclusion].file).clone();
        // The end of the file is shown at the end of its last line.
        let offset = offset.min(text.strip_suffix(b"\n").unwrap_or(&text).len());
        let is_token = text.get(offset).is_some_and(|byte| !byte.is_ascii_whitespace());
        let end = if is_token { lex::scan(&text, offset, self.dialect).end } else { offset };
        let presumed = self.sources.presumed_at(inclusion, offset);
        Place { path: presumed.path.to_owned(), line: presumed.line, column: presumed.column, text, range: offset..end }
    }

    fn macro_backtrace(&self, origin: Origin) -> Vec<ReportNote> {
        let mut levels: Vec<_> = self.sources.backtrace(origin).map(Some).collect();
        let skipped = levels.len().saturating_sub(2 * BACKTRACE_END);
        if skipped > 0 {
            levels.splice(BACKTRACE_END..BACKTRACE_END + skipped, [None]);
        }
        let notes = levels.into_iter().rev().map(|level| match level {
            Some((location, expansion)) => ReportNote {
                message: format!("expanded from macro '{}'", expansion.name),
                place: Some(self.place(location)),
            },
            None => ReportNote { message: format!("(skipping {skipped} expansions in backtrace)"), place: None },
        });
        notes.collect()
    }

    fn include_stack(&self, location: Location) -> Vec<IncludeSite> {
        let includer = |&location: &Location| self.sources.inclusions[self.sources.position(location).0].included_from;
        let sites = std::iter::successors(includer(&location), includer).map(|site| self.sources.presumed(site));
        let sites = sites.filter(|site| site.path.as_os_str().as_bytes() != b"<command line>");
        let mut stack: Vec<_> = sites.map(|site| IncludeSite { path: site.path.to_owned(), line: site.line }).collect();
        stack.reverse();
        stack
    }
}
