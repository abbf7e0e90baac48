//! Conversions and the arithmetic operators, on scalars and vectors alike.

use vcc_frontend::hir::{self, ExprId, ExprKind, Type};

use super::{Builder, Operand};
use crate::ir::{self, BinaryOp, CastOp, Definition, IntCondition, Op, Scalar, UnaryOp, ValueId};
use crate::options::Contraction;
use crate::representation::{is_signed, lane_type};

impl Builder<'_> {
    pub(super) fn convert(&mut self, operand: Operand, from: &Type, to: &Type) -> Operand {
        let signs = [is_signed(from), is_signed(to)];
        match (operand, to) {
            (_, Type::Void) => Operand::Void,
            _ if from == to => operand,
            (_, Type::Bool) => {
                let truth = self.is_nonzero(operand);
                Operand::Value(self.resize(truth, ir::Type::I8, false))
            }
            (Operand::Complex(real, imaginary), Type::Complex(part)) => {
                let [real, imaginary] =
                    [real, imaginary].map(|it| self.convert_value(it, lane_type(*part).into(), signs));
                Operand::Complex(real, imaginary)
            }
            (Operand::Value(real), Type::Complex(part)) => {
                let part = lane_type(*part).into();
                Operand::Complex(self.convert_value(real, part, signs), self.bits(part, 0))
            }
            (Operand::Value(value) | Operand::Complex(value, _), _) => {
                Operand::Value(self.convert_value(value, self.value_type(to), signs))
            }
            (Operand::Void | Operand::InMemory(_), _) => panic!("{from:?} does not convert to {to:?}"),
        }
    }

    /// `signs` tells whether the source and the result are signed integers.
    pub(super) fn convert_value(&mut self, value: ValueId, to: ir::Type, signs: [bool; 2]) -> ValueId {
        let [from_signed, to_signed] = signs;
        let (source, result) = (self.ty(value).lane(), to.lane());
        match (source.is_float(), result.is_float()) {
            _ if source == result => value,
            (true, true) if source.bits() == result.bits() => {
                let wide = self.cast(CastOp::FExt, value, to.with_lane(Scalar::F32));
                self.cast(CastOp::FTrunc, wide, to)
            }
            (true, true) => {
                self.cast(if source.bits() < result.bits() { CastOp::FExt } else { CastOp::FTrunc }, value, to)
            }
            (true, false) => self.cast(if to_signed { CastOp::FToS } else { CastOp::FToU }, value, to),
            (false, true) => self.cast(if from_signed { CastOp::SToF } else { CastOp::UToF }, value, to),
            (false, false) => {
                let number = self.cast(CastOp::Bitcast, value, self.ty(value).as_int());
                let number = self.resize(number, to.as_int(), from_signed);
                match self.function.as_bits(number) {
                    Some(bits) => self.bits(to, bits),
                    None => self.cast(CastOp::Bitcast, number, to),
                }
            }
        }
    }

    pub(super) fn negate(&mut self, value: ValueId) -> ValueId {
        self.unary(if self.ty(value).lane().is_float() { UnaryOp::FNeg } else { UnaryOp::Neg }, value)
    }

    pub(super) fn unary_operator(&mut self, op: hir::UnaryOp, operand: ExprId, ty: &Type) -> Operand {
        use hir::UnaryOp::*;
        match (op, self.operand(operand)) {
            (Negate, Operand::Complex(real, imaginary)) => Operand::Complex(self.negate(real), self.negate(imaginary)),
            (Complement, Operand::Complex(real, imaginary)) => Operand::Complex(real, self.negate(imaginary)),
            (RealPart, Operand::Complex(part, _)) | (ImaginaryPart, Operand::Complex(_, part)) => Operand::Value(part),
            (RealPart, real) => real,
            (ImaginaryPart, _) => self.zero(ty),
            (Complement, operand) => Operand::Value(self.unary(UnaryOp::Not, operand.value())),
            (Negate, operand) => Operand::Value(self.negate(operand.value())),
        }
    }

    pub(super) fn binary_operator(&mut self, op: hir::BinaryOp, left: ExprId, right: ExprId, ty: &Type) -> Operand {
        let operands = [self.operand(left), self.operand(right)];
        if let Type::Complex(part) = ty {
            return self.complex_arithmetic(op, operands, *part);
        }
        let [a, b] = operands.map(Operand::value);
        if let Some(fused) = self.contract(op, [(left, a), (right, b)]) {
            return Operand::Value(fused);
        }
        let result = self.arithmetic(op, a, b, is_signed(ty));
        let may_overflow = matches!(op, hir::BinaryOp::Add | hir::BinaryOp::Subtract | hir::BinaryOp::Multiply);
        // Narrower arithmetic stands for a promotion, an operation and a conversion back, which wraps.
        if let Type::Int(hir::IntType { bits: 32.., is_signed: true }) = ty
            && may_overflow
            && !self.options.code.signed_overflow_wraps
            && let Definition::Result(inst) = self.function.values[result].definition
        {
            self.function.insts[inst].no_signed_wrap = true;
        }
        Operand::Value(result)
    }

    pub(super) fn arithmetic(&mut self, op: hir::BinaryOp, left: ValueId, right: ValueId, is_signed: bool) -> ValueId {
        use hir::BinaryOp::*;
        let ty = self.ty(left);
        let is_float = ty.lane().is_float();
        let by_sign = |signed, unsigned| if is_signed { signed } else { unsigned };
        let op = match op {
            Add if is_float => BinaryOp::FAdd,
            Subtract if is_float => BinaryOp::FSub,
            Multiply if is_float => BinaryOp::FMul,
            Divide if is_float => BinaryOp::FDiv,
            Add => BinaryOp::Add,
            Subtract => BinaryOp::Sub,
            Multiply => BinaryOp::Mul,
            DivideExact if let Some(divisor @ 1..) = self.function.as_signed(right) => {
                return self.divide_exactly(left, divisor as u128, by_sign(BinaryOp::AShr, BinaryOp::LShr));
            }
            Divide | DivideExact => by_sign(BinaryOp::SDiv, BinaryOp::UDiv),
            Remainder => by_sign(BinaryOp::SRem, BinaryOp::URem),
            And => BinaryOp::And,
            Or => BinaryOp::Or,
            Xor => BinaryOp::Xor,
            ShiftLeft => BinaryOp::Shl,
            ShiftRight => by_sign(BinaryOp::AShr, BinaryOp::LShr),
        };
        let right = if self.ty(right) == ty { right } else { self.resize(right, ty, false) };
        let is_swapped = op.is_commutative() && !is_float && self.function.as_bits(left).is_some();
        if is_swapped { self.binary(op, right, left) } else { self.binary(op, left, right) }
    }

    /// Shifts out the divisor's factors of two, and multiplies by the inverse of the rest modulo the width.
    fn divide_exactly(&mut self, value: ValueId, divisor: u128, shift: BinaryOp) -> ValueId {
        let odd = divisor >> divisor.trailing_zeros();
        let shifted = self.shift(shift, value, divisor.trailing_zeros());
        // Each of Newton's steps doubles the number of correct bits, from three.
        let inverse =
            (0..6).fold(odd, |guess: u128, _| guess.wrapping_mul(2_u128.wrapping_sub(odd.wrapping_mul(guess))));
        if odd == 1 { shifted } else { self.binary_with(BinaryOp::Mul, shifted, inverse as i128) }
    }

    /// Fuses a sum with a product written in the same expression (C17 6.5p8), preferring the left one as clang does.
    fn contract(&mut self, op: hir::BinaryOp, operands: [(ExprId, ValueId); 2]) -> Option<ValueId> {
        let is_subtraction = op == hir::BinaryOp::Subtract;
        let ty = self.ty(operands[0].1);
        if !(op == hir::BinaryOp::Add || is_subtraction)
            || !matches!(ty.lane(), Scalar::F16 | Scalar::F32 | Scalar::F64)
            || self.options.code.contraction == Contraction::Off
            || self.hir.attributes.forbids_contraction
        {
            return None;
        }
        let (side, ([mut a, b], is_negated)) =
            operands.iter().enumerate().find_map(|(side, &(id, value))| Some((side, self.factors(id, value)?)))?;
        let mut addend = operands[1 - side].1;
        if is_negated != (is_subtraction && side == 1) {
            a = self.negate(a);
        }
        if is_subtraction && side == 0 {
            addend = self.negate(addend);
        }
        Some(self.emit(Op::MulAdd, &[a, b, addend], ty))
    }

    /// The factors of an expression that is a product, and whether it is negated.
    fn factors(&self, id: ExprId, value: ValueId) -> Option<([ValueId; 2], bool)> {
        let arguments = &self.function.defining_inst(value)?.args;
        match self.hir.exprs[id].kind {
            ExprKind::Binary(hir::BinaryOp::Multiply, ..) => Some(([arguments[0], arguments[1]], false)),
            ExprKind::Unary(hir::UnaryOp::Negate, product) => {
                self.factors(product, arguments[0]).map(|(factors, is_negated)| (factors, !is_negated))
            }
            ExprKind::UpdateOperand => self.factors(self.updates.last()?.operand_expr?, value),
            _ => None,
        }
    }

    /// Computes `left op right` exactly. Gives it wrapped to `result`, and whether that changed it.
    pub(super) fn checked_arithmetic(
        &mut self,
        op: hir::BinaryOp,
        operands: [(ValueId, bool); 2],
        result: hir::IntType,
    ) -> (ValueId, ValueId) {
        let widths = operands.map(|(value, _)| self.ty(value).lane().bits());
        let wide = ir::Type::int(widths[0].max(widths[1]).max(result.bits.into()).max(32));
        let [a, b] = operands.map(|(value, is_signed)| self.resize(value, wide, is_signed));
        let signs = operands.map(|(_, is_signed)| is_signed);
        let low = self.arithmetic(op, a, b, false);
        let wrapped = self.resize(low, ir::Type::int(result.bits.into()), false);
        let restored = self.resize(wrapped, wide, result.is_signed);

        let mut overflow = if signs == [true; 2] && result.is_signed && op != hir::BinaryOp::Multiply {
            let changed = self.binary(BinaryOp::Xor, low, a);
            let possible = self.binary(BinaryOp::Xor, if op == hir::BinaryOp::Add { low } else { a }, b);
            let both = self.binary(BinaryOp::And, changed, possible);
            self.compare_with(IntCondition::SLt, both, 0)
        } else {
            let high = self.high_half(op, [a, b], signs, low);
            let expected = self.extension(low, result.is_signed);
            self.int_compare(IntCondition::Ne, high, expected)
        };
        if restored != low {
            let is_cut = self.int_compare(IntCondition::Ne, restored, low);
            overflow = self.binary(BinaryOp::Or, overflow, is_cut);
        }
        (wrapped, overflow)
    }

    /// The upper half of a number when it is extended to twice its width.
    fn extension(&mut self, value: ValueId, is_signed: bool) -> ValueId {
        let ty = self.ty(value);
        if is_signed { self.shift(BinaryOp::AShr, value, ty.lane().bits() - 1) } else { self.int(ty, 0) }
    }

    /// The upper half of `a op b` at twice their width, given the lower half.
    fn high_half(&mut self, op: hir::BinaryOp, [a, b]: [ValueId; 2], signs: [bool; 2], low: ValueId) -> ValueId {
        let (a_high, b_high) = (self.extension(a, signs[0]), self.extension(b, signs[1]));
        if op != hir::BinaryOp::Multiply {
            let (smaller, larger) = if op == hir::BinaryOp::Add { (low, a) } else { (a, b) };
            let carry = self.int_compare(IntCondition::ULt, smaller, larger);
            let carry = self.resize(carry, self.ty(a), false);
            let high = self.arithmetic(op, a_high, b_high, false);
            return self.arithmetic(op, high, carry, false);
        }
        if signs == [true; 2] {
            return self.binary(BinaryOp::SMulHigh, a, b);
        }
        let high = self.binary(BinaryOp::UMulHigh, a, b);
        [(a_high, b), (b_high, a)].into_iter().fold(high, |high, (extension, other)| {
            let excess = self.binary(BinaryOp::And, extension, other);
            self.binary(BinaryOp::Sub, high, excess)
        })
    }
}
