//! Diagnostics as values.
//!
//! A [`Diagnostic`] is part of a memoized result, so it knows neither its line nor whether the user wants to see it.
//! The engine applies the [`WarningState`] in force at its token and resolves it to a [`Report`] for the driver.

mod filter;
mod report;
mod warnings;

pub use filter::{WarningState, is_known_warning_flag};
pub use report::{IncludeSite, Place, Report, ReportNote, Severity};
pub use warnings::Warning;

use crate::{Name, source::Span};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    pub message: String,
    pub anchor: Anchor,
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagnosticKind {
    /// An error after which nothing more is reported.
    Fatal,
    Error,
    /// Its severity comes from the group's default, the command line and the pragmas.
    Warning(Warning),
}

/// What a message points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Token(Span),
    /// Just past the token, where a missing `;` belongs.
    After(Span),
    /// The last file-scope declarator of this name before the diagnostic, which a function body has no span for.
    Declaration(Name),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub message: String,
    pub anchor: Anchor,
}

impl From<Span> for Anchor {
    fn from(span: Span) -> Self {
        Self::Token(span)
    }
}

impl Diagnostic {
    pub fn new(kind: DiagnosticKind, anchor: impl Into<Anchor>, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), anchor: anchor.into(), notes: Vec::new() }
    }

    pub fn error(anchor: impl Into<Anchor>, message: impl Into<String>) -> Self {
        Self::new(DiagnosticKind::Error, anchor, message)
    }

    pub fn warning(group: Warning, anchor: impl Into<Anchor>, message: impl Into<String>) -> Self {
        Self::new(DiagnosticKind::Warning(group), anchor, message)
    }

    #[must_use]
    pub fn with_note(mut self, anchor: impl Into<Anchor>, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), anchor: anchor.into() });
        self
    }

    /// Whether this is an error whatever the flags say. The tree it came with must not be compiled.
    pub fn is_error(&self) -> bool {
        !matches!(self.kind, DiagnosticKind::Warning(_))
    }
}
