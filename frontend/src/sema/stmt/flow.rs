//! Whether control can reach the end of a function. Where the tree leaves it in doubt, the answer is no, so that the
//! warning is never a false one.

use rustc_hash::FxHashSet;

use crate::hir::{Builtin, ExprId, ExprKind, LabelId, Stmt, StmtId};
use crate::sema::Checker;
use crate::source::Span;
use crate::with_stack_room;

struct Flow<'c, 'a> {
    checker: &'c Checker<'a>,
    exhaustive_switches: &'c [StmtId],
    reached_labels: FxHashSet<LabelId>,
    /// Whether a reachable `break` or `continue` belongs to the statement being walked.
    breaks: bool,
    continues: bool,
    returns: bool,
}

impl Checker<'_> {
    pub(in crate::sema) fn warn_about_falling_off(&mut self, body: StmtId, close: Span) {
        let Some(function) = &self.function else { return };
        let is_noreturn = function.is_noreturn;
        if function.signature.result.is_void() && !is_noreturn {
            return;
        }
        let mut flow = Flow {
            checker: self,
            exhaustive_switches: &function.exhaustive_switches,
            reached_labels: FxHashSet::default(),
            breaks: false,
            continues: false,
            returns: false,
        };
        match (flow.statement(body, true), flow.returns) {
            (false, _) => {}
            _ if is_noreturn => {
                warning!(self, InvalidNoreturn, close, "function declared 'noreturn' should not return")
            }
            (_, true) => {
                warning!(self, ReturnType, close, "non-void function does not return a value in all control paths");
            }
            (_, false) => warning!(self, ReturnType, close, "non-void function does not return a value"),
        }
    }
}

impl Flow<'_, '_> {
    /// Whether the end of the statement is reached, given whether its start is.
    fn statement(&mut self, id: StmtId, live: bool) -> bool {
        match &self.checker.body.stmts[id] {
            Stmt::Expr(expr) => self.expression(*expr, live),
            Stmt::Block(list) | Stmt::Sequence(list) => {
                list.iter().fold(live, |live, &next| self.statement(next, live))
            }
            Stmt::If { condition, then, otherwise } => {
                let truth = self.checker.known_truth(*condition);
                let (after_then, skipped) =
                    (self.statement(*then, live && truth != Some(false)), live && truth != Some(true));
                otherwise.map_or(skipped, |otherwise| with_stack_room(|| self.statement(otherwise, skipped)))
                    || after_then
            }
            Stmt::Loop(repeated) => {
                let outer = (std::mem::take(&mut self.breaks), std::mem::take(&mut self.continues));
                let tests = self.statement(repeated.body, live) || self.continues || live && repeated.tests_first;
                let can_end =
                    repeated.condition.is_some_and(|condition| self.checker.known_truth(condition) != Some(true));
                let after = tests && can_end || self.breaks;
                (self.breaks, self.continues) = outer;
                after
            }
            Stmt::Switch(switch) => {
                let is_constant = self.checker.known_bits(switch.value).is_some();
                if live && !is_constant {
                    self.reached_labels.extend(switch.cases.iter().map(|case| case.label).chain(switch.default));
                }
                let outer = std::mem::take(&mut self.breaks);
                let skipped =
                    live && !is_constant && switch.default.is_none() && !self.exhaustive_switches.contains(&id);
                let after = self.statement(switch.body, false) || self.breaks || skipped;
                self.breaks = outer;
                after
            }
            Stmt::Label(label) => live || self.reached_labels.contains(label),
            Stmt::AllocateArray { .. } | Stmt::Cleanup(_) | Stmt::Asm(_) => live,
            jump => {
                match jump {
                    Stmt::Break => self.breaks |= live,
                    Stmt::Continue => self.continues |= live,
                    Stmt::Return(_) => self.returns |= live,
                    Stmt::Goto(label) if live => drop(self.reached_labels.insert(*label)),
                    _ => {}
                }
                false
            }
        }
    }

    fn expression(&mut self, id: ExprId, live: bool) -> bool {
        match &self.checker.body.exprs[id].kind {
            ExprKind::Call(call) => live && !call.is_noreturn,
            ExprKind::Builtin(Builtin::Unreachable | Builtin::Trap, _) => false,
            ExprKind::Convert(inner) | ExprKind::Store(_, inner) => self.expression(*inner, live),
            ExprKind::Comma(first, second) => {
                let live = with_stack_room(|| self.expression(*first, live));
                self.expression(*second, live)
            }
            ExprKind::And(first, second) | ExprKind::Or(first, second) if self.checker.known_bits(*first).is_some() => {
                self.expression(*second, live)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                let truth = self.checker.known_truth(*condition);
                self.expression(*then, live && truth != Some(false))
                    | self.expression(*otherwise, live && truth != Some(true))
            }
            ExprKind::Block { statements, value } => {
                let live = statements.iter().fold(live, |live, &next| self.statement(next, live));
                value.map_or(live, |value| self.expression(value, live))
            }
            _ => live,
        }
    }
}
