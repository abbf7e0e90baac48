//! Diagnostics ready to be shown: filtered, and with files and lines in place of spans.

use std::{ops::Range, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::Warning;
use crate::source::SourceBytes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    Remark,
    Warning,
    Error,
    Fatal,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub severity: Severity,
    /// The group that controls it, also when that was made an error.
    pub group: Option<Warning>,
    /// Whether `-Werror` or a pragma made an error of what is a warning by default.
    pub promoted: bool,
    pub message: String,
    /// Missing when the main file cannot be read.
    pub place: Option<Place>,
    /// The `#include` lines that led to the place, outermost first.
    pub included_from: Vec<IncludeSite>,
    /// The macro backtrace ("expanded from macro 'M'"), outermost first.
    pub expansions: Vec<ReportNote>,
    pub notes: Vec<ReportNote>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReportNote {
    pub message: String,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The name to show, which `#line` can change.
    pub path: PathBuf,
    /// The line to show, counted from 1, which `#line` can change.
    pub line: u32,
    /// In bytes, counted from 1.
    pub column: u32,
    /// The whole file.
    pub text: SourceBytes,
    /// The token in `text`; empty for a place between tokens.
    pub range: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IncludeSite {
    pub path: PathBuf,
    pub line: u32,
}

impl Report {
    /// A report about no particular place.
    pub fn unplaced(severity: Severity, message: String) -> Self {
        let (included_from, expansions, notes) = (Vec::new(), Vec::new(), Vec::new());
        Self { severity, group: None, promoted: false, message, place: None, included_from, expansions, notes }
    }

    pub fn is_error(&self) -> bool {
        self.severity >= Severity::Error
    }

    /// The bracketed suffix that clang prints after a warning: `-Wunused-variable` or `-Werror,-Wunused-variable`.
    pub fn flag(&self) -> Option<String> {
        if self.severity == Severity::Remark {
            return Some("-Rpass-missed=regalloc".into());
        }
        self.group.map(|group| format!("{}-W{}", if self.promoted { "-Werror," } else { "" }, group.name()))
    }
}
