//! Arithmetic, comparison and logical operators on scalars.

use super::Value;
use crate::hir::{self, BinaryOp, Comparison, ExprKind, UnaryOp};
use crate::sema::{Checker, Reported, Result};
use crate::source::Span;
use crate::syntax::{BinaryOperator, Expr, UnaryOperator};
use crate::target::{Arch, Feature};
use crate::types::{FloatKind, Type};

/// What a binary operator does to operands that have been converted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operation {
    Arithmetic(BinaryOp),
    Compare(Comparison),
}

impl Operation {
    fn of(operator: BinaryOperator) -> Option<Self> {
        use BinaryOperator as B;
        Some(match operator {
            B::Multiply => Self::Arithmetic(BinaryOp::Multiply),
            B::Divide => Self::Arithmetic(BinaryOp::Divide),
            B::Remainder => Self::Arithmetic(BinaryOp::Remainder),
            B::Add => Self::Arithmetic(BinaryOp::Add),
            B::Subtract => Self::Arithmetic(BinaryOp::Subtract),
            B::ShiftLeft => Self::Arithmetic(BinaryOp::ShiftLeft),
            B::ShiftRight => Self::Arithmetic(BinaryOp::ShiftRight),
            B::And => Self::Arithmetic(BinaryOp::And),
            B::Xor => Self::Arithmetic(BinaryOp::Xor),
            B::Or => Self::Arithmetic(BinaryOp::Or),
            B::Less => Self::Compare(Comparison::Less),
            B::Greater => Self::Compare(Comparison::Greater),
            B::LessEqual => Self::Compare(Comparison::LessEqual),
            B::GreaterEqual => Self::Compare(Comparison::GreaterEqual),
            B::Equal => Self::Compare(Comparison::Equal),
            B::NotEqual => Self::Compare(Comparison::NotEqual),
            B::LogicalAnd | B::LogicalOr | B::Comma => return None,
        })
    }

    pub fn needs_integers(self) -> bool {
        use BinaryOp::{Add, Divide, Multiply, Subtract};
        !matches!(self, Self::Compare(_) | Self::Arithmetic(Add | Subtract | Multiply | Divide))
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::Arithmetic(BinaryOp::ShiftLeft | BinaryOp::ShiftRight))
    }

    fn is_equality(self) -> bool {
        matches!(self, Self::Compare(Comparison::Equal | Comparison::NotEqual))
    }
}

impl Checker<'_> {
    pub(super) fn invalid_operands(&mut self, left: Value, right: Value, span: Span) -> Reported {
        self.error(span, format!("invalid operands to binary expression ({} and {})", left.ty, right.ty))
    }

    pub(super) fn arithmetic_unary(&mut self, operator: UnaryOperator, value: Value, span: Span) -> Result<Value> {
        let lane = self.lane_type(value.ty);
        let scalar = lane.unwrap_or(value.ty);
        let op = match operator {
            UnaryOperator::Not if lane.is_some() => return self.vector_truth(value, Comparison::Equal),
            UnaryOperator::Not if scalar.is_scalar() => {
                return Ok(self.make(ExprKind::Not(value.id), self.truth_type(), span));
            }
            UnaryOperator::Plus if scalar.is_arithmetic() => return Ok(self.promote(value).at(span)),
            UnaryOperator::Minus if scalar.is_arithmetic() => UnaryOp::Negate,
            UnaryOperator::Complement if scalar.is_integer() || scalar.is_complex() || scalar.is_predicate() => {
                UnaryOp::Complement
            }
            _ => bail!(self, span, "invalid argument type {} to unary expression", value.ty),
        };
        let value = self.promote(value);
        Ok(self.make(ExprKind::Unary(op, value.id), value.ty, span))
    }

    pub(super) fn logical(&mut self, is_and: bool, left: &Expr, right: &Expr, span: Span) -> Result<Value> {
        let left = self.rvalue(left);
        let is_decided = left.is_ok_and(|left| self.known_truth(left.id) == Some(!is_and));
        let (right, left) = (self.dead_if(is_decided, |checker| checker.rvalue(right))?, left?);
        if left.ty.is_vector() && right.ty.is_vector() {
            let (left, right) =
                (self.vector_truth(left, Comparison::NotEqual)?, self.vector_truth(right, Comparison::NotEqual)?);
            return self.binary(if is_and { BinaryOperator::And } else { BinaryOperator::Or }, left, right, span);
        } else if !left.ty.is_scalar() || !right.ty.is_scalar() {
            return Err(self.invalid_operands(left, right, span));
        }
        let kind = if is_and { ExprKind::And(left.id, right.id) } else { ExprKind::Or(left.id, right.id) };
        Ok(self.make(kind, self.truth_type(), span))
    }

    /// Applies any operator but `&&`, `||` and the comma to two values.
    pub(in crate::sema) fn binary(
        &mut self,
        operator: BinaryOperator,
        left: Value,
        right: Value,
        span: Span,
    ) -> Result<Value> {
        let operation = Operation::of(operator).ok_or(Reported)?;
        let (first, second) = (left.ty, right.ty);
        if self.lane_type(first).is_some() || self.lane_type(second).is_some() {
            return self.vector_binary(operation, left, right, span);
        }
        let are_integers = first.is_integer() && second.is_integer();
        let are_arithmetic = first.is_arithmetic() && second.is_arithmetic();
        let is_address = |ty: Type| ty.is_pointer() || ty.is_nullptr();
        match operation {
            Operation::Arithmetic(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor))
                if first.is_predicate() && second.is_predicate() =>
            {
                Ok(self.make(ExprKind::Binary(op, left.id, right.id), first, span))
            }
            Operation::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual))
                if first.is_predicate() && second.is_predicate() =>
            {
                let differs = self.make(ExprKind::Binary(BinaryOp::Xor, left.id, right.id), first, span);
                Ok(match comparison {
                    Comparison::Equal => self.make(ExprKind::Unary(UnaryOp::Complement, differs.id), first, span),
                    _ => differs,
                })
            }
            Operation::Arithmetic(op) if operation.is_shift() && are_integers => Ok(self.shift(op, left, right, span)),
            Operation::Arithmetic(op) if are_integers || are_arithmetic && !operation.needs_integers() => {
                Ok(self.arithmetic(op, left, right, span))
            }
            Operation::Arithmetic(op @ (BinaryOp::Add | BinaryOp::Subtract))
                if first.is_pointer() && second.is_integer() =>
            {
                self.pointer_offset(left, right, op == BinaryOp::Subtract, span)
            }
            Operation::Arithmetic(BinaryOp::Add) if first.is_integer() && second.is_pointer() => {
                self.pointer_offset(right, left, false, span)
            }
            Operation::Arithmetic(BinaryOp::Subtract) if first.is_pointer() && second.is_pointer() => {
                self.pointer_difference(left, right, span)
            }
            Operation::Compare(comparison)
                if first.is_real() && second.is_real() || are_arithmetic && operation.is_equality() =>
            {
                self.warn_about_signs(left, right, operation.is_equality(), span);
                Ok(self.compare(comparison, left, right, self.common_type(left, right), span))
            }
            Operation::Compare(comparison)
                if [(first, second), (second, first)]
                    .iter()
                    .any(|&(a, b)| is_address(a) && (is_address(b) || b.is_integer())) =>
            {
                self.warn_about_pointer_comparison(left, right, span);
                Ok(self.compare(comparison, left, right, Type::VOID.pointer(), span))
            }
            _ => Err(self.invalid_operands(left, right, span)),
        }
    }

    pub(in crate::sema) fn compare(
        &mut self,
        comparison: Comparison,
        left: Value,
        right: Value,
        ty: Type,
        span: Span,
    ) -> Value {
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        self.make(ExprKind::Compare(comparison, left.id, right.id), self.truth_type(), span)
    }

    fn warn_about_pointer_comparison(&mut self, left: Value, right: Value, span: Span) {
        let (first, second) = (left.ty, right.ty);
        match (first.pointee(), second.pointee()) {
            _ if self.is_null_pointer_constant(left) || self.is_null_pointer_constant(right) => {}
            (Some(a), Some(b)) if a.is_void() || b.is_void() || a.unqualified().compatible(b.unqualified()) => {}
            (Some(_), Some(_)) => {
                warning!(
                    self,
                    CompareDistinctPointerTypes,
                    span,
                    "comparison of distinct pointer types ({first} and {second})"
                );
            }
            _ => warning!(
                self,
                PointerIntegerCompare,
                span,
                "comparison between pointer and integer ({first} and {second})"
            ),
        }
    }

    fn shift(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Value {
        let (left, right) = (self.promote(left), self.promote(right));
        match self.known_bits(right.id).map(u128::cast_signed).filter(|_| !self.mode.dead) {
            Some(..0) => warning!(self, ShiftCountNegative, span, "shift count is negative"),
            Some(count) if count >= self.width(left.ty).into() => {
                warning!(self, ShiftCountOverflow, span, "shift count >= width of type");
            }
            _ => {}
        }
        self.make(ExprKind::Binary(op, left.id, right.id), left.ty, span)
    }

    fn arithmetic(&mut self, op: BinaryOp, left: Value, right: Value, span: Span) -> Value {
        let (real, ty) = (self.common_real_type(left, right), self.common_type(left, right));
        if self.has_excess_precision(ty) {
            let [left, right] = [left, right].map(|operand| {
                self.unrounded(operand).unwrap_or_else(|| {
                    let rounded = self.convert(operand, ty);
                    self.convert(rounded, Type::FLOAT).id
                })
            });
            let wide = self.make(ExprKind::Binary(op, left, right), Type::FLOAT, span);
            let rounded = self.convert(wide, ty);
            self.body.excess_precision.insert(rounded.id);
            return rounded;
        }
        let [left, right] =
            [left, right].map(|operand| self.convert(operand, if operand.ty.is_complex() { ty } else { real }));
        self.warn_about_overflow(op, left, right, ty, span);
        if matches!(op, BinaryOp::Divide | BinaryOp::Remainder)
            && ty.is_integer()
            && !self.mode.dead
            && self.known_bits(right.id) == Some(0)
        {
            let what = if op == BinaryOp::Divide { "division" } else { "remainder" };
            warning!(self, DivisionByZero, span, "{what} by zero is undefined");
        }
        self.make(ExprKind::Binary(op, left.id, right.id), ty, span)
    }

    /// Whether clang carries this type's arithmetic out in `float`, rounding only at a cast or an assignment.
    fn has_excess_precision(&self, ty: Type) -> bool {
        let target = self.target();
        match (ty.float_kind(), target.arch) {
            (Some(FloatKind::Float16 | FloatKind::BFloat16), Arch::X86_64) => true,
            (Some(FloatKind::Float16), Arch::Arm) => !target.has(Feature::Fp16),
            (Some(FloatKind::BFloat16), Arch::Arm | Arch::AArch64) => true,
            _ => false,
        }
    }

    /// The size of what a pointer points to, for arithmetic on it.
    fn stride(&mut self, pointer: Type, span: Span) -> Result<Value> {
        let pointee = pointer.pointee().ok_or(Reported)?;
        if pointee.is_sizeless() {
            bail!(self, span, "arithmetic on a pointer to sizeless type {pointee}");
        } else if !pointee.is_void() && !pointee.is_function() {
            self.require_complete(pointee, span, "arithmetic on a pointer to an incomplete type")?;
        }
        Ok(self.size_value(pointee, span))
    }

    pub(super) fn pointer_offset(
        &mut self,
        pointer: Value,
        index: Value,
        backwards: bool,
        span: Span,
    ) -> Result<Value> {
        let (stride, sign) = (self.stride(pointer.ty, span)?, if backwards { -1 } else { 1 });
        let (index, scale) = match self.known_bits(stride.id) {
            Some(size) => (self.promote(index), sign * size as i64),
            None => {
                let index = self.convert(index, stride.ty);
                (self.make(ExprKind::Binary(BinaryOp::Multiply, index.id, stride.id), stride.ty, span), sign)
            }
        };
        let id = match self.known_bits(index.id).map(|bits| (bits as i64).wrapping_mul(scale)) {
            Some(bytes) if self.model.target.pointer_size() == 4 => self.offset(pointer.id, (bytes as i32).into()),
            Some(bytes) => self.offset(pointer.id, bytes),
            None => self.node(ExprKind::Index { pointer: pointer.id, index: index.id, scale }, hir::Type::Pointer),
        };
        Ok(Value { id, span, ..pointer })
    }

    fn pointer_difference(&mut self, left: Value, right: Value, span: Span) -> Result<Value> {
        let pointees = left.ty.pointee().zip(right.ty.pointee());
        if !pointees.is_some_and(|(first, second)| first.unqualified().compatible(second.unqualified())) {
            bail!(self, span, "{} and {} are not pointers to compatible types", left.ty, right.ty);
        }
        let (stride, ty) = (self.stride(left.ty, span)?, self.model.ptrdiff_type());
        let (left, right) = (self.convert(left, stride.ty), self.convert(right, stride.ty));
        let bytes = self.make(ExprKind::Binary(BinaryOp::Subtract, left.id, right.id), stride.ty, span);
        let (bytes, stride) = (self.convert(bytes, ty), self.convert(stride, ty));
        Ok(match self.known_bits(stride.id) {
            Some(0 | 1) => bytes,
            _ => self.make(ExprKind::Binary(BinaryOp::DivideExact, bytes.id, stride.id), ty, span),
        })
    }
}
