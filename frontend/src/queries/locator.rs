//! Gives places to what is found only after a function has been checked, such as a spill or a bad immediate.

use rustc_hash::FxHashMap;
use salsa::Database;

use super::Engine;
use crate::{
    Name,
    diagnostics::{Diagnostic, DiagnosticKind, Place, Report, Warning},
    skeleton::Skeleton,
    source::Span,
};

/// Looks up the tokens of functions, which it knows by their link names.
pub struct Locator<'a> {
    skeleton: &'a Skeleton,
    bodies: FxHashMap<Name, usize>,
}

impl Engine {
    pub fn locator(&self, db: &dyn Database) -> Locator<'_> {
        let names = self.unit().functions(db).iter().map(|function| function.name(db));
        Locator { skeleton: &self.skeleton, bodies: names.zip(0..).collect() }
    }

    /// Whether a flag or a pragma turns this warning on anywhere in the unit.
    pub fn may_warn(&self, warning: Warning) -> bool {
        self.skeleton.record.may_show(DiagnosticKind::Warning(warning))
    }
}

impl Locator<'_> {
    /// Nothing if the diagnostic is a warning that is off at its token.
    pub fn report(&self, function: Name, diagnostic: Diagnostic) -> Option<Report> {
        self.skeleton.report_in(*self.bodies.get(&function)?, diagnostic)
    }

    pub fn place(&self, function: Name, token: Span) -> Option<Place> {
        self.report(function, Diagnostic::error(token, ""))?.place
    }
}
