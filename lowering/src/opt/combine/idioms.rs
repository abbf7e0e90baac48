//! Recognises what C can only spell with shifts: rotations, byte swaps, and numbers loaded a byte at a time.

use smallvec::{SmallVec, smallvec};

use super::Combiner;
use crate::ir::{BinaryOp, CastOp, Op, Type, UnaryOp, ValueId};

/// For each byte of a value from the lowest, the value and the byte of it that it copies; `None` for zero.
pub(super) type Bytes = SmallVec<[Option<(ValueId, u32)>; 8]>;

impl Combiner<'_> {
    pub(super) fn recognize_rotation(&mut self, op: BinaryOp, a: ValueId, b: ValueId) -> Option<ValueId> {
        let shifts = |left, right| {
            self.function.operands_of(BinaryOp::Shl, left).zip(self.function.operands_of(BinaryOp::LShr, right))
        };
        let ((x, left), (other, right)) = shifts(a, b).or_else(|| shifts(b, a))?;
        let width = u128::from(self.ty(x).lane().bits());
        let sum =
            self.function.as_bits(left).zip(self.function.as_bits(right)).map(|(left, right)| left.wrapping_add(right));
        // For a count of zero both shifts give `x`, which only an `or` leaves unchanged.
        let is_rotation = sum.map_or_else(
            || op == BinaryOp::Or && (self.are_opposite(left, right, width) || self.are_opposite(right, left, width)),
            |sum| sum == width,
        );
        (x == other && is_rotation).then(|| {
            let count = self
                .function
                .with_constant(BinaryOp::And, right)
                .filter(|found| found.1 == width - 1)
                .map_or(right, |found| found.0);
            self.binary(BinaryOp::RotateRight, x, count)
        })
    }

    /// Whether `negated` is `-count` modulo the width.
    fn are_opposite(&self, count: ValueId, negated: ValueId, width: u128) -> bool {
        let bare = |mut value: ValueId| loop {
            value = match (self.function.as_cast(value), self.function.with_constant(BinaryOp::And, value)) {
                (Some((CastOp::ZExt | CastOp::SExt, source)), _) if self.ty(source) != Type::BOOL => source,
                (_, Some((source, mask))) if mask % width == width - 1 => source,
                _ => return value,
            }
        };
        let difference = self.function.operands_of(BinaryOp::Sub, bare(negated));
        let subtracted = difference
            .filter(|&(from, _)| self.function.as_bits(from).is_some_and(|from| from % width == 0))
            .map(|found| found.1);
        subtracted
            .or(self.function.unary_operand(UnaryOp::Neg, bare(negated)))
            .is_some_and(|value| bare(value) == bare(count))
    }

    pub(super) fn recognize_bytes(&mut self, op: BinaryOp, a: ValueId, b: ValueId) -> Option<ValueId> {
        let ty = self.ty(a);
        if op != BinaryOp::Or || !self.context.optimizes || !(16..=64).contains(&ty.lane().bits()) {
            return None;
        }
        let bytes = merged(self.bytes_of(a, 10), self.bytes_of(b, 10))?;
        let count = bytes.iter().take_while(|byte| byte.is_some()).count();
        if count < 2 || !count.is_power_of_two() || bytes[count..].iter().any(Option::is_some) {
            return None;
        }
        let bytes: SmallVec<[(ValueId, u32); 8]> = bytes.into_iter().flatten().collect();
        let (narrow, source) = (Type::int(8 * count as u32), bytes[0].0);
        let copies =
            |order: &mut dyn Iterator<Item = u32>| bytes.iter().copied().eq(order.map(|index| (source, index)));
        let (value, is_swapped) = if copies(&mut (0..count as u32)) || copies(&mut (0..count as u32).rev()) {
            (self.cast(CastOp::Trunc, source, narrow), bytes[0].1 != 0)
        } else {
            self.load_bytes_together(&bytes)?
        };
        let value = if is_swapped { self.unary(UnaryOp::ByteSwap, value) } else { value };
        Some(self.cast(CastOp::ZExt, value, ty))
    }

    fn bytes_of(&self, value: ValueId, depth: u32) -> Bytes {
        let size = self.ty(value).lane().bytes();
        let traced = (depth > 0).then(|| self.trace_bytes(value, size as usize, depth - 1)).flatten();
        traced.unwrap_or_else(|| (0..size).map(|index| Some((value, index))).collect())
    }

    fn trace_bytes(&self, value: ValueId, size: usize, depth: u32) -> Option<Bytes> {
        let inst = self.function.defining_inst(value).filter(|_| self.uses(value) <= 1 || depth > 7)?;
        let operand = |index: usize| self.bytes_of(inst.args[index], depth);
        let constant = || self.function.as_bits(inst.args[1]);
        let whole_bytes =
            || constant().filter(|&count| count % 8 == 0 && count < 8 * size as u128).map(|count| count as usize / 8);
        let mut bytes: Bytes = match inst.op {
            Op::Cast(CastOp::ZExt | CastOp::Trunc) if self.ty(inst.args[0]) != Type::BOOL => operand(0),
            Op::Unary(UnaryOp::ByteSwap) => operand(0).into_iter().rev().collect(),
            Op::Binary(BinaryOp::Or) if depth > 0 => merged(operand(0), operand(1))?,
            Op::Binary(BinaryOp::LShr) => {
                let count = whole_bytes()?;
                operand(0).into_iter().skip(count).collect()
            }
            Op::Binary(BinaryOp::Shl) => {
                let mut bytes: Bytes = smallvec![None; whole_bytes()?];
                bytes.extend(operand(0));
                bytes
            }
            Op::Binary(BinaryOp::And) => {
                let mask =
                    constant().map(u128::to_le_bytes).filter(|mask| mask.iter().all(|byte| matches!(byte, 0 | 255)))?;
                operand(0).into_iter().zip(mask).map(|(byte, kept)| byte.filter(|_| kept != 0)).collect()
            }
            _ => return None,
        };
        bytes.resize(size, None);
        Some(bytes)
    }
}

/// The bytes of an `or`, if each comes from one side only.
fn merged(a: Bytes, b: Bytes) -> Option<Bytes> {
    a.into_iter().zip(b).map(|(a, b)| (a.is_none() || b.is_none()).then_some(a.or(b))).collect()
}
