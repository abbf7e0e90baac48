//! Statements (C17 6.8).

mod asm;
mod flow;
mod jumps;
mod switch;

pub(super) use jumps::Jumps;
pub(super) use switch::SwitchState;

use super::attributes::Attributes;
use super::expr::{Assignment, Value};
use super::{Checker, Reported, Result};
use crate::hir::{self, ExprId, ExprKind, LoopHints, Stmt, StmtId};
use crate::source::Span;
use crate::syntax::{self, Block, Expr, Label, Statement, StatementKind, Unroll};
use crate::types::{Qualifiers, Type};
use crate::with_stack_room;

impl Checker<'_> {
    pub(super) fn statements(&mut self, written: &[Statement], out: &mut Vec<StmtId>) {
        for statement in written {
            match &statement.kind {
                StatementKind::Declaration(declaration) => {
                    let start = out.len();
                    self.declaration(declaration, out);
                    out[start..].iter().for_each(|&id| self.note_statement(id, statement.span));
                }
                _ => out.push(self.statement(statement)),
            }
        }
    }

    /// Whether control may reach the current point more than once: it is inside a loop or after a label.
    pub(super) fn may_repeat(&self) -> bool {
        self.function.as_ref().is_some_and(|function| function.loops > 0 || function.jumps.placed > 0)
    }

    /// Runs `check` in a new scope, which ends the reach of the VLAs and cleanups declared in it.
    fn block_scope<T>(&mut self, first: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        let guard = self.state().jumps.guard;
        let result = self.note_scope(first, |checker| checker.scoped(check));
        self.state().jumps.guard = guard;
        result
    }

    fn statement(&mut self, statement: &Statement) -> StmtId {
        self.hinted_statement(statement, LoopHints::default())
    }

    fn hinted_statement(&mut self, statement: &Statement, hints: LoopHints) -> StmtId {
        let checked = self.statement_kind(statement, hints);
        let id = checked.unwrap_or_else(|Reported| self.body.stmts.push(Stmt::Sequence(Vec::new())));
        self.note_statement(id, statement.span);
        id
    }

    fn statement_kind(&mut self, statement: &Statement, hints: LoopHints) -> Result<StmtId> {
        let span = statement.span;
        let mut list = Vec::new();
        let checked = match &statement.kind {
            StatementKind::Empty => Stmt::Sequence(list),
            StatementKind::Error => return Err(Reported),
            StatementKind::Expr(expr) => Stmt::Expr(self.discarded(expr)?),
            StatementKind::Declaration(declaration) => {
                self.declaration(declaration, &mut list);
                Stmt::Sequence(list)
            }
            StatementKind::StaticAssert(assertion) => {
                self.static_assert(assertion);
                Stmt::Sequence(list)
            }
            StatementKind::LocalLabels(names) => {
                names.iter().for_each(|&name| self.declare_local_label(name));
                Stmt::Sequence(list)
            }
            StatementKind::Block(block) => {
                self.block_scope(span, |checker| checker.statements(&block.statements, &mut list));
                Stmt::Block(list)
            }
            StatementKind::If(condition, then, otherwise) => {
                self.block_scope(span, |checker| checker.if_statement(condition, then, otherwise.as_deref()))?
            }
            StatementKind::Switch(value, body) => return self.block_scope(span, |checker| checker.switch(value, body)),
            StatementKind::While(condition, body) => {
                self.block_scope(span, |checker| checker.loop_statement(Some(condition), None, body, hints))?
            }
            StatementKind::DoWhile(body, condition) => {
                let body = self.loop_body(body);
                let condition = Some(self.statement_condition(condition)?);
                Stmt::Loop(Box::new(hir::Loop { condition, tests_first: false, body, step: None, hints }))
            }
            StatementKind::For { start, condition, step, body } => self.block_scope(span, |checker| {
                checker.statements(std::slice::from_ref(start), &mut list);
                let repeated = checker.loop_statement(condition.as_deref(), step.as_deref(), body, hints)?;
                list.push(checker.body.stmts.push(repeated));
                Ok(Stmt::Block(list))
            })?,
            StatementKind::Labeled(labels, inner) => {
                self.labels(labels, &mut list);
                self.statements(std::slice::from_ref(inner), &mut list);
                Stmt::Sequence(list)
            }
            StatementKind::Goto(name) => Stmt::Goto(self.jump_to(*name, span)),
            StatementKind::ComputedGoto(target) => {
                let (target, ty) = (self.expr(target)?, Type::VOID.qualified(Qualifiers::CONST).pointer());
                Stmt::ComputedGoto(self.assign_convert(target, ty, Assignment::Passing)?.id)
            }
            StatementKind::Continue if self.state().loops > 0 => Stmt::Continue,
            StatementKind::Continue => bail!(self, span, "'continue' statement not in loop statement"),
            StatementKind::Break if self.state().loops > 0 || !self.state().switches.is_empty() => Stmt::Break,
            StatementKind::Break => bail!(self, span, "'break' statement not in loop or switch statement"),
            StatementKind::Return(value) => self.return_statement(value.as_ref(), span)?,
            StatementKind::Asm(asm) => Stmt::Asm(Box::new(self.asm_statement(asm, span)?)),
            StatementKind::Attributed(attributes, inner) => {
                self.read_attributes(attributes, &mut Attributes::default());
                return self.statement_kind(inner, hints);
            }
            StatementKind::Unrolled(unroll, inner) => {
                let unroll = self.unroll_hint(unroll).ok();
                return self.statement_kind(inner, LoopHints { unroll, ..hints });
            }
        };
        Ok(self.body.stmts.push(checked))
    }

    fn labels(&mut self, labels: &[Label], out: &mut Vec<StmtId>) {
        for label in labels {
            let id = match label {
                Label::Named(name, attributes) => self.define_label(*name, !attributes.is_empty()),
                Label::Case(first, last, span) => self.case_label(first, last.as_deref(), *span),
                Label::Default(span) => self.default_label(*span),
            };
            self.state().jumps.placed += 1;
            out.extend(id.map(|id| self.body.stmts.push(Stmt::Label(id))));
        }
    }

    fn unroll_hint(&mut self, unroll: &Unroll) -> Result<hir::Unroll> {
        Ok(match unroll {
            Unroll::Full => hir::Unroll::Full,
            Unroll::Disable => hir::Unroll::Never,
            Unroll::Count(count) => match self.integer_constant(count)? {
                0 | 1 => hir::Unroll::Never,
                value if let Ok(value) = u32::try_from(value) => hir::Unroll::By(value),
                value => bail!(self, count.start(), "invalid value '{value}'; must be positive"),
            },
        })
    }

    fn statement_condition(&mut self, condition: &Expr) -> Result<ExprId> {
        let value = self.rvalue(condition)?;
        if !value.ty.is_scalar() {
            bail!(self, condition.start(), "statement requires expression of scalar type ({} invalid)", value.ty);
        }
        if let syntax::ExprKind::Assign(None, ..) = condition.kind {
            let message = "using the result of an assignment as a condition without parentheses";
            warning!(self, Parentheses, condition.span, "{message}");
        }
        Ok(value.id)
    }

    fn if_statement(&mut self, condition: &Expr, then: &Statement, otherwise: Option<&Statement>) -> Result<Stmt> {
        let condition = self.statement_condition(condition);
        let truth = condition.ok().and_then(|condition| self.known_truth(condition));
        let then = self.branch(then, truth == Some(false));
        let otherwise = otherwise.map(|otherwise| with_stack_room(|| self.branch(otherwise, truth == Some(true))));
        Ok(Stmt::If { condition: condition?, then, otherwise })
    }

    /// A branch that is never taken is left out, unless a label leads into it, so that it needs no symbol or feature.
    fn branch(&mut self, written: &Statement, is_dead: bool) -> StmtId {
        let labels = self.state().jumps.placed;
        let branch = self.dead_if(is_dead, |checker| checker.statement(written));
        if is_dead && self.state().jumps.placed == labels {
            self.body.stmts.push(Stmt::Sequence(Vec::new()))
        } else {
            branch
        }
    }

    fn loop_body(&mut self, body: &Statement) -> StmtId {
        self.state().loops += 1;
        let body = self.statement(body);
        self.state().loops -= 1;
        body
    }

    fn loop_statement(
        &mut self,
        condition: Option<&Expr>,
        step: Option<&Expr>,
        body: &Statement,
        hints: LoopHints,
    ) -> Result<Stmt> {
        let condition = condition.map(|condition| self.statement_condition(condition)).transpose();
        let step = step.map(|step| self.discarded(step)).transpose();
        let body = self.loop_body(body);
        Ok(Stmt::Loop(Box::new(hir::Loop { condition: condition?, tests_first: true, body, step: step?, hints })))
    }

    fn return_statement(&mut self, value: Option<&Expr>, span: Span) -> Result<Stmt> {
        let (name, result) = (self.state().name, self.state().signature.result);
        if self.state().is_noreturn {
            warning!(self, InvalidNoreturn, span, "function '{name}' declared 'noreturn' should not return");
        }
        let Some(written) = value else {
            if !result.is_void() {
                warning!(self, ReturnMismatch, span, "non-void function '{name}' should return a value");
            }
            return Ok(Stmt::Return(None));
        };
        let value = self.expr_for(written, Some(result))?;
        if result.is_void() {
            if !value.ty.is_void() {
                warning!(self, ReturnMismatch, span, "void function '{name}' should not return a value");
            }
            let effects = self.discard(value);
            let statements = [Stmt::Expr(effects), Stmt::Return(None)].map(|statement| self.body.stmts.push(statement));
            return Ok(Stmt::Sequence(statements.into()));
        }
        let value = self.assign_convert(value.at(written.start()), result, Assignment::Returning)?;
        if let ExprKind::LocalAddress(local) = self.body.exprs[value.id].kind
            && let Some(variable) = self.scopes.variables.iter().find(|variable| variable.local == local)
        {
            let (kind, name) = (if variable.is_parameter { "parameter" } else { "local variable" }, variable.name.name);
            warning!(
                self,
                ReturnStackAddress,
                value.span,
                "address of stack memory associated with {kind} '{name}' returned"
            );
        }
        Ok(Stmt::Return(Some(self.as_passed(value).id)))
    }

    /// `({ … })`, whose value is that of its last statement.
    pub(super) fn statement_expression(&mut self, block: &Block, span: Span) -> Result<Value> {
        if self.function.is_none() {
            bail!(self, span, "statement expression not allowed at file scope");
        }
        let outer_lengths = std::mem::take(&mut self.body.lengths);
        let mut statements = Vec::new();
        let value = self.block_scope(span, |checker| {
            checker.open_guard("a statement expression", span);
            let last = block.statements.iter().rposition(|statement| statement.kind != StatementKind::Empty);
            let Some(last) = last else { return Ok(None) };
            checker.statements(&block.statements[..last], &mut statements);
            let mut last = &block.statements[last];
            if let StatementKind::Labeled(labels, inner) = &last.kind {
                checker.labels(labels, &mut statements);
                last = inner;
            }
            if let StatementKind::Expr(expr) = &last.kind {
                return checker.rvalue(expr).map(Some);
            }
            checker.statements(std::slice::from_ref(last), &mut statements);
            Ok(None)
        });
        self.body.lengths = outer_lengths;
        let value = value?;
        let kind = ExprKind::Block { statements: statements.into(), value: value.map(|value| value.id) };
        Ok(self.make(kind, value.map_or(Type::VOID, |value| value.ty), span))
    }
}
