//! Gives spans their origins, and merges the diagnostics of the skeleton and the bodies into source order.

use super::{Body, Skeleton, warning_states};
use crate::{
    Name,
    diagnostics::{Anchor, Diagnostic, DiagnosticKind, Report},
    pp::{Expanded, Located, StateId},
    source::Origin,
};

impl Skeleton {
    /// The last declarator of a name before a token of the unit.
    pub(super) fn declarator(&self, name: Name, before: u32) -> Option<(u32, Origin)> {
        self.declarators.get(&name)?.iter().rev().find(|&&(token, _)| token < before).copied()
    }

    /// Locates a diagnostic whose spans index `origins`. Declarations are sought before the unit's token `horizon`.
    fn locate(
        &self,
        diagnostic: Diagnostic,
        origins: &[Origin],
        horizon: u32,
        state: impl Fn(u32) -> StateId,
    ) -> Located {
        let find = |anchor| match anchor {
            Anchor::Token(span) | Anchor::After(span) => {
                Some((span.0, *origins.get(span.0 as usize).or(origins.last())?))
            }
            Anchor::Declaration(name) => self.declarator(name, horizon),
        };
        let Diagnostic { kind, message, anchor, notes } = diagnostic;
        let (token, origin) = find(anchor).map_or((u32::MAX, None), |(token, origin)| (token, Some(origin)));
        let notes = notes.into_iter().map(|note| (find(note.anchor).map(|(_, origin)| origin), note.message)).collect();
        Located {
            kind,
            message,
            origin,
            is_after: matches!(anchor, Anchor::After(_)),
            token,
            state: state(token),
            notes,
        }
    }

    fn locate_outside(&self, diagnostic: Diagnostic, origins: &[Origin]) -> Located {
        let state = |token: u32| warning_states(&self.warning_changes, token as usize..token as usize)[0].1;
        self.locate(diagnostic, origins, u32::MAX, state)
    }

    pub(super) fn add_diagnostics(&mut self, expanded: &Expanded, diagnostics: Vec<Diagnostic>) {
        for diagnostic in diagnostics {
            if self.record.may_show(diagnostic.kind) {
                self.diagnostics.push(self.locate_outside(diagnostic, &expanded.origins));
            }
        }
    }

    fn locate_in(&self, body: &Body, diagnostic: Diagnostic) -> Located {
        let states = &body.warning_states;
        let state = |token| states[states.partition_point(|&(since, _)| since <= token) - 1].1;
        let horizon = body.first_token + body.head_length as u32;
        self.locate(diagnostic, &body.origins, horizon, state)
    }

    /// One diagnostic of a body, unless it is hidden there.
    pub fn report_in(&self, body: usize, diagnostic: Diagnostic) -> Option<Report> {
        self.record.reports([self.locate_in(&self.bodies[body], diagnostic)]).pop()
    }

    fn body_diagnostics(&self, body: &Body, checked: &[Diagnostic]) -> Vec<Located> {
        let shown = checked.iter().filter(|diagnostic| self.record.may_show(diagnostic.kind));
        let located = shown.map(|diagnostic| self.locate_in(body, diagnostic.clone()));
        let mut all: Vec<Located> = body.diagnostics.iter().cloned().chain(located).collect();
        all.sort_by_key(|diagnostic| diagnostic.token);
        all
    }

    /// Everything to show, given the parser's and checker's diagnostics for each body.
    pub fn reports<'a>(&self, checked: impl Iterator<Item = &'a [Diagnostic]>) -> Vec<Report> {
        let (mut all, mut outside) = (Vec::new(), self.diagnostics.iter().cloned().peekable());
        for (body, checked) in self.bodies.iter().zip(checked) {
            if !checked.is_empty() || !body.diagnostics.is_empty() {
                let open = body.first_token + body.head_length as u32;
                all.extend(std::iter::from_fn(|| outside.next_if(|diagnostic| diagnostic.token <= open)));
                all.extend(self.body_diagnostics(body, checked));
            }
        }
        all.extend(outside);
        // Code with errors may use a name in a part that was lost.
        if all.iter().all(|diagnostic| matches!(diagnostic.kind, DiagnosticKind::Warning(_))) {
            let start = all.len();
            all.extend(self.use_counts.warnings().map(|warning| self.locate_outside(warning, &[])));
            all[start..].sort_by_key(|warning| warning.token);
        }
        self.record.reports(all)
    }
}
