//! Divides by a constant through a multiplication (Granlund and Montgomery, "Division by invariant integers").

use vcc_lowering::ir::{BinaryOp, Op, UnaryOp, ValueId};
use vcc_lowering::opt::possible_bits;
use vcc_lowering::options::Optimization;

use super::rewriter::Legalizer;

/// The smallest `shift`, and the multiplier `ceil(2^(width + shift) / divisor)`, for which the high half of the product,
/// shifted, is the quotient of every dividend below `2^precision`. The multiplier may need one bit more than `width`.
fn reciprocal(divisor: u128, width: u32, precision: u32) -> (u128, u32) {
    let (mut quotient, mut remainder) = ((1 << width) / divisor, (1 << width) % divisor);
    let mut shift = 0;
    while divisor - remainder > 1 << (width + shift - precision) {
        (quotient, remainder) = (2 * quotient + 2 * remainder / divisor, 2 * remainder % divisor);
        shift += 1;
    }
    (quotient + 1, shift)
}

impl Legalizer<'_> {
    pub fn divide_by_constant(&mut self, op: BinaryOp, x: ValueId, divisor: ValueId) -> Option<ValueId> {
        let ty = self.ty(x);
        let (bits, signed) =
            (self.function.as_bits(divisor).filter(|&bits| bits != 0)?, self.function.as_signed(divisor)?);
        let magnitude = if op.is_signed() { signed.unsigned_abs() } else { bits };
        if !magnitude.is_power_of_two() {
            let multiply = if op.is_signed() { BinaryOp::SMulHigh } else { BinaryOp::UMulHigh };
            let is_shorter_as_it_is =
                self.optimization == Optimization::Size && self.selects(Op::Binary(op), &[x, divisor], ty);
            // A machine can put the high half of narrow lanes' product together from wider multiplications.
            let can_multiply = ty.is_scalar()
                || ty.is_vector() && ty.lane().bits() <= 32
                || self.selects(Op::Binary(multiply), &[x, x], ty);
            if ty.lane().bits() > 64 || is_shorter_as_it_is || !can_multiply {
                return None;
            }
        }
        let quotient =
            if op.is_signed() { self.signed_quotient(x, magnitude) } else { self.unsigned_quotient(x, magnitude) };
        Some(match op {
            BinaryOp::SDiv if signed < 0 => self.unary(UnaryOp::Neg, quotient),
            BinaryOp::SDiv | BinaryOp::UDiv => quotient,
            _ => {
                let product = match magnitude.is_power_of_two() {
                    true => self.with(BinaryOp::Shl, quotient, magnitude.ilog2()),
                    false => self.with(BinaryOp::Mul, quotient, magnitude),
                };
                self.binary(BinaryOp::Sub, x, product)
            }
        })
    }

    fn unsigned_quotient(&mut self, x: ValueId, divisor: u128) -> ValueId {
        use BinaryOp::*;
        if divisor.is_power_of_two() {
            return self.with(LShr, x, divisor.ilog2());
        }
        let lane = self.ty(x).lane();
        let (multiplier, shift) =
            reciprocal(divisor, lane.bits(), 128 - possible_bits(&self.function, x).leading_zeros());
        if multiplier > lane.mask() && divisor.is_multiple_of(2) {
            let reduced = self.with(LShr, x, divisor.trailing_zeros());
            return self.unsigned_quotient(reduced, divisor >> divisor.trailing_zeros());
        }
        let high = self.with(UMulHigh, x, multiplier);
        if multiplier <= lane.mask() {
            return self.with(LShr, high, shift);
        }
        // The multiplier's top bit adds `x`, and halving first keeps the sum from overflowing.
        let rest = self.binary(Sub, x, high);
        let half = self.with(LShr, rest, 1u8);
        let sum = self.binary(Add, half, high);
        self.with(LShr, sum, shift - 1)
    }

    fn signed_quotient(&mut self, x: ValueId, divisor: u128) -> ValueId {
        use BinaryOp::*;
        let lane = self.ty(x).lane();
        if divisor == 1 {
            return x;
        }
        if divisor.is_power_of_two() {
            let sign = if divisor == 2 { x } else { self.sign_mask(x) };
            let bias = self.with(LShr, sign, lane.bits() - divisor.ilog2());
            let biased = self.binary(Add, x, bias);
            return self.with(AShr, biased, divisor.ilog2());
        }
        let (multiplier, shift) = reciprocal(divisor, lane.bits(), lane.bits() - 1);
        let mut high = self.with(SMulHigh, x, multiplier);
        if multiplier >= lane.sign_bit() {
            high = self.binary(Add, high, x);
        }
        let (floor, is_negative) = (self.with(AShr, high, shift), self.with(LShr, x, lane.bits() - 1));
        self.binary(Add, floor, is_negative)
    }
}

#[cfg(test)]
mod tests {
    use super::reciprocal;

    #[test]
    fn reciprocals_are_exact_for_every_byte() {
        for divisor in (3..=255u128).filter(|divisor| !divisor.is_power_of_two()) {
            let (multiplier, shift) = reciprocal(divisor, 8, 8);
            assert!(multiplier < 512 && (0..256).all(|x| (x * multiplier) >> (8 + shift) == x / divisor));
            if divisor < 128 {
                let (multiplier, shift) = reciprocal(divisor, 8, 7);
                let quotient = |x: i128| ((x * multiplier as i128) >> (8 + shift)) + i128::from(x < 0);
                assert!(multiplier < 256 && (-128..128).all(|x| quotient(x) == x / divisor as i128));
            }
        }
    }
}
