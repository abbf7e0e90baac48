//! Labels, and the rule that no jump enters the scope of a VLA or a cleanup, or a statement expression.

use rustc_hash::FxHashMap;

use crate::Name;
use crate::hir::LabelId;
use crate::sema::{Checker, Result};
use crate::source::Span;
use crate::syntax::Identifier;

#[derive(Default)]
pub(in crate::sema) struct Jumps {
    label_count: u32,
    /// How many labels of any kind have been placed so far.
    pub(super) placed: usize,
    labels: Vec<NamedLabel>,
    by_name: FxHashMap<Name, usize>,
    /// Each `goto`: its label, the guard it stands under, and its keyword.
    gotos: Vec<(usize, Option<usize>, Span)>,
    guards: Vec<Guard>,
    /// The innermost guard in force.
    pub(super) guard: Option<usize>,
}

struct NamedLabel {
    id: LabelId,
    /// Its definition, or else its first mention.
    name: Identifier,
    /// The guard that its definition stands under.
    definition: Option<Option<usize>>,
    is_used: bool,
}

/// A stretch of code that control may enter only at the top.
struct Guard {
    enclosing: Option<usize>,
    reason: &'static str,
    span: Span,
}

impl Jumps {
    pub fn label_count(&self) -> u32 {
        self.label_count
    }

    pub(super) fn new_label(&mut self) -> LabelId {
        self.label_count += 1;
        LabelId::from_raw(self.label_count - 1)
    }

    fn add(&mut self, name: Identifier) -> usize {
        let id = self.new_label();
        self.labels.push(NamedLabel { id, name, definition: None, is_used: false });
        self.labels.len() - 1
    }
}

impl Checker<'_> {
    /// Starts a guarded stretch that lasts until the current block ends.
    pub(in crate::sema) fn open_guard(&mut self, reason: &'static str, span: Span) {
        if let Some(function) = &mut self.function {
            let jumps = &mut function.jumps;
            jumps.guards.push(Guard { enclosing: jumps.guard, reason, span });
            jumps.guard = Some(jumps.guards.len() - 1);
        }
    }

    pub(super) fn declare_local_label(&mut self, name: Identifier) {
        let index = self.state().jumps.add(name);
        self.scopes.labels.insert(name, index, self.scopes.depth);
    }

    fn label_index(&mut self, name: Identifier) -> usize {
        let local = self.scopes.labels.get(name.name).copied();
        let jumps = &mut self.state().jumps;
        local.or(jumps.by_name.get(&name.name).copied()).unwrap_or_else(|| {
            let index = jumps.add(name);
            jumps.by_name.insert(name.name, index);
            index
        })
    }

    pub(super) fn define_label(&mut self, name: Identifier, may_be_unused: bool) -> Result<LabelId> {
        let index = self.label_index(name);
        let jumps = &mut self.state().jumps;
        let label = &mut jumps.labels[index];
        if label.definition.is_some() {
            let previous = label.name.span;
            self.error(name.span, format!("redefinition of label '{}'", name.name));
            return Err(self.note(previous, "previous definition is here"));
        }
        (label.name, label.definition) = (name, Some(jumps.guard));
        label.is_used |= may_be_unused;
        Ok(label.id)
    }

    pub(in crate::sema) fn use_label(&mut self, name: Identifier) -> LabelId {
        let index = self.label_index(name);
        let label = &mut self.state().jumps.labels[index];
        label.is_used = true;
        label.id
    }

    pub(super) fn jump_to(&mut self, name: Identifier, keyword: Span) -> LabelId {
        let index = self.label_index(name);
        let jumps = &mut self.state().jumps;
        jumps.gotos.push((index, jumps.guard, keyword));
        self.use_label(name)
    }

    /// Reports `message` unless a jump from under guard `from` may land under guard `to`.
    pub(super) fn check_jump(&mut self, from: Option<usize>, to: Option<usize>, span: Span, message: &str) {
        let Some(to) = to else { return };
        let guards = &self.state().jumps.guards;
        if std::iter::successors(from, |&guard| guards[guard].enclosing).all(|guard| guard != to) {
            let Guard { reason, span: cause, .. } = guards[to];
            let verb = if reason.ends_with("expression") { "enters" } else { "bypasses" };
            self.error(span, message);
            self.note(cause, format!("jump {verb} {reason}"));
        }
    }

    pub(in crate::sema) fn check_jumps(&mut self) {
        let labels = std::mem::take(&mut self.state().jumps.labels);
        for &NamedLabel { name, definition, is_used, .. } in &labels {
            match (definition, is_used) {
                (None, true) => drop(self.error(name.span, format!("use of undeclared label '{}'", name.name))),
                (Some(_), false) => warning!(self, UnusedLabel, name.span, "unused label '{}'", name.name),
                _ => {}
            }
        }
        for (label, from, span) in std::mem::take(&mut self.state().jumps.gotos) {
            let to = labels[label].definition.flatten();
            self.check_jump(from, to, span, "cannot jump from this goto statement to its label");
        }
    }
}
