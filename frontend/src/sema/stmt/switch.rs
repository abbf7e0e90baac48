//! `switch` and its labels.

use crate::hir::{self, Case, LabelId, Stmt, StmtId};
use crate::sema::{Checker, Reported, Result};
use crate::source::Span;
use crate::syntax::{Expr, Statement};
use crate::types::Type;

pub(in crate::sema) struct SwitchState {
    /// The promoted type of the controlling expression.
    ty: Type,
    guard: Option<usize>,
    cases: Vec<(Case, Span)>,
    default: Option<LabelId>,
}

impl Checker<'_> {
    pub(super) fn switch(&mut self, written: &Expr, body: &Statement) -> Result<StmtId> {
        let value = self.rvalue(written).and_then(|value| {
            if !value.ty.is_integer() {
                bail!(self, written.start(), "statement requires expression of integer type ({} invalid)", value.ty);
            }
            Ok((value.ty, self.promote(value)))
        });
        let ty = value.map_or(Type::int(crate::types::IntKind::LongLong), |(_, promoted)| promoted.ty);
        let guard = self.state().jumps.guard;
        self.state().switches.push(SwitchState { ty, guard, cases: Vec::new(), default: None });
        let body = self.statement(body);
        let SwitchState { mut cases, default, .. } = self.state().switches.pop().ok_or(Reported)?;
        let (unpromoted, value) = value?;
        self.report_duplicates(&mut cases, ty);
        let cases: Vec<Case> = cases.into_iter().map(|(case, _)| case).collect();
        let is_exhaustive = default.is_none() && self.covers_enumeration(&cases, unpromoted, written.start());
        let id = self.body.stmts.push(Stmt::Switch(Box::new(hir::Switch { value: value.id, cases, default, body })));
        if is_exhaustive {
            self.state().exhaustive_switches.push(id);
        }
        Ok(id)
    }

    /// A key that orders the values of `ty` as numbers.
    fn ordering_key(&self, bits: u128, ty: Type) -> u128 {
        if self.is_signed(ty) { bits ^ 1 << 127 } else { bits }
    }

    /// Sorts the cases, and reports those that overlap.
    fn report_duplicates(&mut self, cases: &mut [(Case, Span)], ty: Type) {
        cases.sort_by_key(|(case, _)| self.ordering_key(case.low, ty));
        for pair in cases.windows(2) {
            let [(first, earlier), (second, later)] = *pair else { continue };
            if self.ordering_key(second.low, ty) <= self.ordering_key(first.high, ty) {
                self.error(later, format!("duplicate case value '{}'", second.low.cast_signed()));
                self.note(earlier, "previous case defined here");
            }
        }
    }

    /// Whether each enumerator has a case; warns about those that have none.
    fn covers_enumeration(&mut self, cases: &[Case], ty: Type, span: Span) -> bool {
        let Some(enumeration) = ty.tag().and_then(|tag| self.enumeration(tag)) else { return false };
        let is_covered = |value: i128| {
            let next = cases.partition_point(|case| case.high.cast_signed() < value);
            cases.get(next).is_some_and(|case| case.low.cast_signed() <= value)
        };
        let mut missing: Vec<_> = enumeration.enumerators.iter().filter(|&&(_, value)| !is_covered(value)).collect();
        missing.sort_by_key(|(_, value)| value);
        missing.dedup_by_key(|(_, value)| value);
        let names: Vec<_> = missing.iter().take(3).map(|(name, _)| format!("'{name}'")).collect();
        let message = match (missing.len(), names.as_slice()) {
            (_, [one]) => format!("enumeration value {one} not handled in switch"),
            (_, [one, two]) => format!("enumeration values {one} and {two} not handled in switch"),
            (3, [one, two, three]) => format!("enumeration values {one}, {two}, and {three} not handled in switch"),
            (0, _) => return true,
            (count, names) => format!("{count} enumeration values not handled in switch: {}...", names.join(", ")),
        };
        warning!(self, Switch, span, "{message}");
        false
    }

    /// Makes a label for the innermost switch, and returns it with that switch's type.
    fn switch_label(&mut self, keyword: &str, span: Span) -> Result<(LabelId, Type)> {
        let Some(&SwitchState { ty, guard, .. }) = self.state().switches.last() else {
            bail!(self, span, "'{keyword}' statement not in switch statement");
        };
        let here = self.state().jumps.guard;
        self.check_jump(guard, here, span, "cannot jump from switch statement to this case label");
        Ok((self.state().jumps.new_label(), ty))
    }

    pub(super) fn case_label(&mut self, first: &Expr, last: Option<&Expr>, keyword: Span) -> Result<LabelId> {
        let (label, ty) = self.switch_label("case", keyword)?;
        let low = self.integer_constant(first)?;
        let high = last.map_or(Ok(low), |last| self.integer_constant(last))?;
        let [low, high] = [low, high].map(|value| self.wrapped(value, ty));
        if self.ordering_key(low, ty) <= self.ordering_key(high, ty) {
            self.state().switches.last_mut().ok_or(Reported)?.cases.push((Case { low, high, label }, first.start()));
        }
        Ok(label)
    }

    pub(super) fn default_label(&mut self, keyword: Span) -> Result<LabelId> {
        let (label, _) = self.switch_label("default", keyword)?;
        if self.state().switches.last_mut().ok_or(Reported)?.default.replace(label).is_some() {
            bail!(self, keyword, "multiple default labels in one switch");
        }
        Ok(label)
    }
}
