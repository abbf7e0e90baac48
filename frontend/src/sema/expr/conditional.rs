//! The conditional operator (C17 6.5.15).

use super::Value;
use super::value::Location;
use crate::hir::{self, Builtin, ExprKind, Part};
use crate::sema::{Checker, Result};
use crate::source::Span;
use crate::syntax::Expr;
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn conditional(
        &mut self,
        written: &Expr,
        then: Option<&Expr>,
        otherwise: &Expr,
        span: Span,
    ) -> Result<Value> {
        let (mut test, mut before) = (self.rvalue(written)?, Vec::new());
        if !test.ty.is_scalar() && !test.ty.is_vector() {
            bail!(self, written.start(), "used type {} where arithmetic or pointer type is required", test.ty);
        }
        if then.is_none() {
            test = self.reusable(test, &mut before);
        }
        let truth = self.known_truth(test.id);
        let first = then.map_or(Ok(test), |then| self.dead_if(truth == Some(false), |checker| checker.expr(then)));
        let (second, first) = (self.dead_if(truth == Some(true), |checker| checker.expr(otherwise))?, first?);
        if let Some(object) = self.conditional_object(test, first, second).filter(|_| then.is_some()) {
            return Ok(object.at(span));
        }
        let (first, second) = (self.read(first)?, self.read(second)?);
        let result = match test.ty.is_vector() {
            true => self.select(test, first, second, span)?,
            false => {
                let (first, second) = self.common_arms(first, second, span)?;
                self.make(
                    ExprKind::Conditional { condition: test.id, then: first.id, otherwise: second.id },
                    first.ty,
                    span,
                )
            }
        };
        Ok(self.after(before, result))
    }

    /// In C++, a choice between two objects of one type is itself an object.
    fn conditional_object(&mut self, test: Value, first: Value, second: Value) -> Option<Value> {
        let is_whole =
            |arm: Value| arm.is_lvalue() && arm.place.is_some_and(|at| at.part == Part::Whole && at.contents.is_none());
        if !self.is_cxx()
            || !test.ty.is_scalar()
            || first.ty.plain() != second.ty.plain()
            || !is_whole(first)
            || !is_whole(second)
        {
            return None;
        }
        let (one, other) = (first.place?, second.place?);
        let address = ExprKind::Conditional { condition: test.id, then: first.id, otherwise: second.id };
        let place = Location {
            align: one.align.min(other.align),
            may_alias: one.may_alias || other.may_alias,
            variable: None,
            ..one
        };
        let object = Value { id: self.node(address, hir::Type::Pointer), place: Some(place), ..first };
        Some(Value { ty: first.ty.qualified(second.ty.qualifiers()), ..object })
    }

    /// Both arms, converted to the type of the whole.
    fn common_arms(&mut self, first: Value, second: Value, span: Span) -> Result<(Value, Value)> {
        let (left, right) = (first.ty, second.ty);
        let ty = match (left.pointee(), right.pointee()) {
            _ if left.is_void() || right.is_void() => Type::VOID,
            _ if left.same(right) && (self.is_cxx() || !left.is_arithmetic()) => left,
            _ if left.is_vector() || right.is_vector() => return self.vector_operands(first, second, span),
            _ if left.is_arithmetic() && right.is_arithmetic() => self.common_type(first, second),
            (Some(_), _) if self.is_null_pointer_constant(second) => left,
            (_, Some(_)) if self.is_null_pointer_constant(first) => right,
            (Some(a), Some(b)) => {
                let pointee = match (a.unqualified(), b.unqualified()) {
                    (a, b) if a.compatible(b) => a.composite(b),
                    (a, b) if a.is_void() || b.is_void() => Type::VOID,
                    _ => {
                        warning!(self, PointerTypeMismatch, span, "pointer type mismatch ({left} and {right})");
                        Type::VOID
                    }
                };
                pointee.qualified(a.qualifiers() | b.qualifiers()).pointer()
            }
            (Some(_), None) | (None, Some(_)) if left.is_integer() || right.is_integer() => {
                let problem = "pointer/integer type mismatch in conditional expression";
                warning!(self, ConditionalTypeMismatch, span, "{problem} ({left} and {right})");
                if left.is_pointer() { left } else { right }
            }
            _ => bail!(self, span, "incompatible operand types ({left} and {right})"),
        };
        Ok((self.convert(first, ty), self.convert(second, ty)))
    }

    /// A vector condition chooses lane by lane.
    fn select(&mut self, mask: Value, first: Value, second: Value, span: Span) -> Result<Value> {
        let (first, second) = match first.ty.is_vector() || second.ty.is_vector() {
            true => self.vector_operands(first, second, span)?,
            false if first.ty.is_integer() && second.ty.is_integer() => {
                (self.splat(first, mask.ty), self.splat(second, mask.ty))
            }
            false => bail!(self, span, "incompatible operand types ({} and {})", first.ty, second.ty),
        };
        let lanes = |ty: Type| ty.as_vector().map(|vector| vector.lanes);
        let is_integer = self.lane_type(mask.ty).is_some_and(Type::is_integer);
        if !is_integer || lanes(mask.ty) != lanes(first.ty) || self.size_of(mask.ty) != self.size_of(first.ty) {
            let (mask, result) = (mask.ty, first.ty);
            bail!(
                self,
                span,
                "vector condition type {mask} and result type {result} do not have the same number of elements"
            );
        }
        Ok(self.make(ExprKind::Builtin(Builtin::Select, [mask.id, first.id, second.id].into()), first.ty, span))
    }
}
