//! Rules for floating-point arithmetic: those that are exact, and those that the options permit.

use super::Combiner;
use crate::ir::{BinaryOp, FloatCondition, Op, Type, UnaryOp, ValueId};
use crate::opt::evaluate::{evaluate, exact_reciprocal, float_bits};
use crate::options::Contraction;

impl Combiner<'_> {
    pub(super) fn combine_float(&mut self, op: BinaryOp, a: ValueId, b: ValueId) -> Option<ValueId> {
        let code = &self.context.options.code;
        let may_contract = self.context.optimizes
            && !self.context.is_gpu()
            && (code.fast_math || code.contraction == Contraction::Fast);
        // An operation on vectors may be an intrinsic, which also quietens NaNs and may flush denormals.
        let constant = self.function.as_bits(b).filter(|_| self.ty(a).is_scalar() || code.fast_math);
        constant
            .and_then(|bits| self.float_with_constant(op, a, bits))
            .or_else(|| may_contract.then(|| self.contract(op, a, b))?)
    }

    pub(super) fn combine_float_compare(
        &mut self,
        condition: FloatCondition,
        a: ValueId,
        b: ValueId,
        ty: Type,
    ) -> Option<ValueId> {
        use FloatCondition::*;
        if self.function.is_constant(a) && !self.function.is_constant(b) {
            return Some(self.value(Op::FloatCompare(condition.swapped()), &[b, a], ty));
        }
        // A comparison of vectors may be an intrinsic that looks for NaNs on purpose.
        let has_no_nans = self.context.options.code.fast_math && self.context.optimizes && ty == Type::BOOL;
        match condition {
            Ordered | Unordered if has_no_nans => Some(self.truth(condition == Ordered)),
            OEq | UNe if has_no_nans && a == b => Some(self.truth(condition == OEq)),
            _ => None,
        }
    }

    fn float_with_constant(&mut self, op: BinaryOp, a: ValueId, bits: u128) -> Option<ValueId> {
        use BinaryOp::*;
        let lane = self.ty(a).lane();
        let (one, is_zero) = (float_bits(lane, 1.0), bits & !lane.sign_bit() == 0);
        match op {
            FMul if bits == one => Some(a),
            FDiv if let Some(reciprocal) = exact_reciprocal(lane, bits) => Some(self.with(FMul, a, reciprocal)),
            _ if !self.context.options.code.fast_math => None,
            FAdd | FSub if is_zero => Some(a),
            FMul if is_zero => Some(self.function.bits(self.ty(a), 0)),
            FDiv if !is_zero => Some(self.with(FMul, a, evaluate(&Op::Binary(FDiv), lane, lane, &[one, bits])?)),
            FAdd | FMul => {
                let (x, inner) = self.function.with_constant(op, a)?;
                Some(self.with(op, x, evaluate(&Op::Binary(op), lane, lane, &[inner, bits])?))
            }
            _ => None,
        }
    }

    /// Joins a sum with the product that only it uses.
    fn contract(&mut self, op: BinaryOp, a: ValueId, b: ValueId) -> Option<ValueId> {
        let product = |value| self.function.operands_of(BinaryOp::FMul, value).filter(|_| self.has_one_use(value));
        let args = match (op, product(a), product(b)) {
            (BinaryOp::FAdd, Some((x, y)), _) => [x, y, b],
            (BinaryOp::FAdd, _, Some((x, y))) => [x, y, a],
            (BinaryOp::FSub, _, Some((x, y))) => [self.unary(UnaryOp::FNeg, x), y, a],
            (BinaryOp::FSub, Some((x, y)), _) => [x, y, self.unary(UnaryOp::FNeg, b)],
            _ => return None,
        };
        Some(self.value(Op::MulAdd, &args, self.ty(a)))
    }
}
