//! Rules for conversions.

use super::Combiner;
use crate::ir::{BinaryOp, CastOp, Op, Type, ValueId};
use crate::opt::known_bits::{is_non_negative, possible_bits, signed_width};

impl Combiner<'_> {
    pub(super) fn combine_cast(&mut self, op: CastOp, x: ValueId, ty: Type) -> Option<ValueId> {
        use CastOp::*;
        match (op, self.function.as_cast(x)) {
            (Bitcast, Some((Bitcast, source))) if !self.is_pointer_from_float(source, ty) => {
                Some(self.cast(Bitcast, source, ty))
            }
            (ZExt | SExt, Some((ZExt, source))) => Some(self.cast(ZExt, source, ty)),
            (SExt, Some((SExt, source))) | (Trunc, Some((Trunc, source))) | (FExt, Some((FExt, source))) => {
                Some(self.cast(op, source, ty))
            }
            (Trunc, Some((extension @ (ZExt | SExt), source))) => Some(self.resize(extension, source, ty)),
            _ if !ty.is_scalar() || !self.ty(x).is_scalar() => None,
            (FTrunc, Some((FExt, source))) if self.ty(source) == ty => Some(source),
            (FTrunc, _) => self.compute_unextended(x, ty),
            (SExt, _) if is_non_negative(self.function, x) => Some(self.cast(ZExt, x, ty)),
            (UToF, _) if is_non_negative(self.function, x) => Some(self.cast(SToF, x, ty)),
            (ZExt | SExt, Some((Trunc, source))) => self.extend_truncated(op, source, self.ty(x), ty),
            (Trunc, _) => self.truncate(x, ty),
            _ => None,
        }
    }

    /// A pointer converts only to and from an integer.
    fn is_pointer_from_float(&self, source: ValueId, ty: Type) -> bool {
        let (from, is_integer) = (self.ty(source), |ty: Type| ty.is_scalar() && !ty.lane().is_float());
        (from.lane().is_pointer() || ty.lane().is_pointer()) && !(is_integer(from) && is_integer(ty))
    }

    fn extend_truncated(&mut self, op: CastOp, source: ValueId, narrow: Type, ty: Type) -> Option<ValueId> {
        let is_unchanged = match op {
            CastOp::ZExt => possible_bits(self.function, source) <= narrow.lane().mask(),
            _ => signed_width(self.function, source) <= narrow.lane().bits(),
        };
        if is_unchanged {
            return Some(self.resize(op, source, ty));
        }
        let is_masked =
            op == CastOp::ZExt && self.ty(source) == ty && self.function.with_constant(BinaryOp::And, source).is_some();
        is_masked.then(|| self.with(BinaryOp::And, source, narrow.lane().mask()))
    }

    fn truncate(&mut self, x: ValueId, ty: Type) -> Option<ValueId> {
        use BinaryOp::*;
        if let Some(simpler) = self.agreeing_in(x, ty.lane().mask()) {
            return Some(self.cast(CastOp::Trunc, simpler, ty));
        }
        // Narrower arithmetic pays only down to 32 bits, and only if it does not add conversions.
        let (op, a, b) = self.function.as_binary(x).filter(|_| ty.lane().bits() >= 32 && self.has_one_use(x))?;
        let is_free = |operand| {
            self.function.is_constant(operand)
                || matches!(self.function.as_cast(operand), Some((CastOp::ZExt | CastOp::SExt, _)))
        };
        let keeps_low_bits = matches!(op, Add | Sub | Mul | And | Or | Xor)
            || op == Shl && self.function.as_bits(b)? < ty.lane().bits().into();
        (keeps_low_bits && (is_free(a) || is_free(b))).then(|| {
            let [a, b] = [a, b].map(|operand| self.cast(CastOp::Trunc, operand, ty));
            self.binary(op, a, b)
        })
    }

    /// One operation on extended floats, rounded back, gives what it would in the narrow type when the wide one has more
    /// than twice the precision.
    fn compute_unextended(&mut self, x: ValueId, ty: Type) -> Option<ValueId> {
        let (op, a, b) = self
            .function
            .as_binary(x)
            .filter(|_| self.ty(x).lane().bits() == 2 * ty.lane().bits() && ty != Type::BF16)?;
        let [a, b] = [a, b]
            .map(|operand| self.function.cast_operand(CastOp::FExt, operand).filter(|&source| self.ty(source) == ty));
        Some(self.value(Op::Binary(op), &[a?, b?], ty))
    }
}
