//! Expresses integer operations through simpler ones, on scalars and vectors alike.

use vcc_lowering::ir::{BinaryOp, CastOp, IntCondition, Op, Scalar, Type, UnaryOp, ValueId};

use super::rewriter::Legalizer;

/// The pattern of `width` ones and `width` zeros, repeated.
fn stripes(width: u32) -> u128 {
    u128::MAX / ((1 << width) + 1)
}

impl Legalizer<'_> {
    /// Expands a lane-wise operation that the machine lacks: as a whole if possible, and otherwise lane by lane.
    pub fn expand_lanewise(&mut self, op: &Op, args: &[ValueId], ty: Type) -> Option<ValueId> {
        let whole = match *op {
            Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)) => self.resize_lanes(op, args[0], ty),
            Op::Cast(op) => self.expand_conversion(op, args[0], ty),
            _ if self.ty(args[0]).lane().is_float() => self.expand_float(op, args),
            Op::Unary(op) => self.expand_unary(op, args[0]),
            Op::Binary(op) => self.expand_binary(op, args[0], args[1]),
            Op::IntCompare(condition) => self.expand_compare(condition, args[0], args[1]),
            _ => None,
        };
        whole.or_else(|| ty.is_vector().then(|| self.scalarize(op, args, ty)))
    }

    pub fn expand_unary(&mut self, op: UnaryOp, x: ValueId) -> Option<ValueId> {
        use BinaryOp::*;
        let ty = self.ty(x);
        let width = ty.lane().bits();
        Some(match op {
            UnaryOp::Neg => {
                let zero = self.int(ty, 0);
                self.binary(Sub, zero, x)
            }
            UnaryOp::Not => self.with(Xor, x, u128::MAX),
            UnaryOp::Abs => {
                let sign = self.sign_mask(x);
                let flipped = self.binary(Xor, x, sign);
                self.binary(Sub, flipped, sign)
            }
            UnaryOp::Clz if ty.is_scalar() => {
                let smeared = (0..width.ilog2()).fold(x, |bits, step| {
                    let shifted = self.with(LShr, bits, 1u32 << step);
                    self.binary(Or, bits, shifted)
                });
                let leading = self.unary(UnaryOp::Not, smeared);
                self.unary(UnaryOp::Popcount, leading)
            }
            UnaryOp::Ctz => self.count_trailing_zeros(x),
            UnaryOp::Popcount if ty.is_scalar() => self.count_ones(x),
            UnaryOp::ByteSwap if ty.is_vector() => self.reverse_lane_bytes(x),
            UnaryOp::ByteSwap => (3..width.ilog2()).fold(x, |bits, step| self.swap_groups(bits, 1 << step)),
            UnaryOp::BitReverse => {
                let swapped = if width > 8 { self.unary(UnaryOp::ByteSwap, x) } else { x };
                (0..3).fold(swapped, |bits, step| self.swap_groups(bits, 1 << step))
            }
            _ => return None,
        })
    }

    /// All ones where the number is negative.
    pub fn sign_mask(&mut self, x: ValueId) -> ValueId {
        let ty = self.ty(x);
        let top = self.int(ty, ty.lane().bits() - 1);
        let zero = self.int(ty, 0);
        if ty.is_vector()
            && !self.selects(Op::Binary(BinaryOp::AShr), &[x, top], ty)
            && self.selects(Op::IntCompare(IntCondition::SGt), &[zero, x], ty)
        {
            return self.compare(IntCondition::SGt, zero, x);
        }
        self.binary(BinaryOp::AShr, x, top)
    }

    fn swap_groups(&mut self, x: ValueId, width: u32) -> ValueId {
        let (low, shifted) = (self.with(BinaryOp::And, x, stripes(width)), self.with(BinaryOp::LShr, x, width));
        let (raised, lowered) =
            (self.with(BinaryOp::Shl, low, width), self.with(BinaryOp::And, shifted, stripes(width)));
        self.binary(BinaryOp::Or, raised, lowered)
    }

    fn count_trailing_zeros(&mut self, x: ValueId) -> ValueId {
        let ty = self.ty(x);
        if self.selects(Op::Unary(UnaryOp::BitReverse), &[x], ty) {
            let reversed = self.unary(UnaryOp::BitReverse, x);
            return self.unary(UnaryOp::Clz, reversed);
        }
        let (inverse, below) = (self.unary(UnaryOp::Not, x), self.with(BinaryOp::Add, x, u128::MAX));
        let trailing = self.binary(BinaryOp::And, inverse, below);
        if !self.selects(Op::Unary(UnaryOp::Clz), &[x], ty) {
            return self.unary(UnaryOp::Popcount, trailing);
        }
        let (width, others) = (self.int(ty, ty.lane().bits()), self.unary(UnaryOp::Clz, trailing));
        self.binary(BinaryOp::Sub, width, others)
    }

    /// Sums neighbouring bits, pairs and nibbles, and then the bytes by one multiplication.
    fn count_ones(&mut self, x: ValueId) -> ValueId {
        use BinaryOp::*;
        let shifted = self.with(LShr, x, 1u8);
        let odd = self.with(And, shifted, stripes(1));
        let pairs = self.binary(Sub, x, odd);
        let shifted = self.with(LShr, pairs, 2u8);
        let [low, high] = [pairs, shifted].map(|bits| self.with(And, bits, stripes(2)));
        let nibbles = self.binary(Add, low, high);
        let shifted = self.with(LShr, nibbles, 4u8);
        let sums = self.binary(Add, nibbles, shifted);
        let bytes = self.with(And, sums, stripes(4));
        let total = self.with(Mul, bytes, u128::MAX / 255);
        self.with(LShr, total, self.ty(x).lane().bits() - 8)
    }

    pub fn expand_binary(&mut self, op: BinaryOp, a: ValueId, b: ValueId) -> Option<ValueId> {
        use BinaryOp::*;
        let ty = self.ty(a);
        Some(match op {
            RotateRight => self.rotate_by_shifts(a, b),
            SMin | SMax | UMin | UMax if !matches!(ty, Type::Scalable(_)) => {
                let condition = if matches!(op, SMin | UMin) { IntCondition::ULt } else { IntCondition::UGt };
                let first_wins = self.compare(if op.is_signed() { condition.signed() } else { condition }, a, b);
                self.choose(first_wins, a, b)
            }
            UAddSat => {
                let room = self.unary(UnaryOp::Not, b);
                let limited = self.binary(UMin, a, room);
                self.binary(Add, limited, b)
            }
            USubSat => {
                let raised = self.binary(UMax, a, b);
                self.binary(Sub, raised, b)
            }
            SAddSat | SSubSat if !matches!(ty, Type::Scalable(_)) => self.saturate_signed(op, a, b),
            SMulHigh | UMulHigh if ty.is_scalar() => self.multiply_high(op, a, b),
            SRem | URem => {
                let divide = if op == SRem { SDiv } else { UDiv };
                if !self.selects(Op::Binary(divide), &[a, b], ty) {
                    return ty.is_scalar().then(|| self.divide_at_run_time(op, a, b));
                }
                let quotient = self.binary(divide, a, b);
                let product = self.binary(Mul, quotient, b);
                self.binary(Sub, a, product)
            }
            SDiv | UDiv if ty.is_scalar() => self.divide_at_run_time(op, a, b),
            Shl | LShr | AShr if ty.is_vector() => self.shift_lanes(op, a, self.function.as_bits(b)? as u32)?,
            _ => return None,
        })
    }

    pub fn rotate_by_shifts(&mut self, x: ValueId, count: ValueId) -> ValueId {
        let mask = self.ty(x).lane().bits() - 1;
        let negated = self.unary(UnaryOp::Neg, count);
        let [right, left] = [count, negated].map(|count| self.with(BinaryOp::And, count, mask));
        let (low, high) = (self.binary(BinaryOp::LShr, x, right), self.binary(BinaryOp::Shl, x, left));
        self.binary(BinaryOp::Or, low, high)
    }

    /// Shifts by a constant through logical shifts, and shifts bytes as 16-bit lanes.
    fn shift_lanes(&mut self, op: BinaryOp, x: ValueId, count: u32) -> Option<ValueId> {
        let ty = self.ty(x);
        let count = count % ty.lane().bits();
        if op == BinaryOp::AShr {
            let (shifted, sign) = (self.with(BinaryOp::LShr, x, count), ty.lane().sign_bit() >> count);
            let flipped = self.with(BinaryOp::Xor, shifted, sign);
            return Some(self.with(BinaryOp::Sub, flipped, sign));
        }
        let Type::Vector(Scalar::I8, lanes @ 2..) = ty else { return None };
        let pairs = self.bitcast(x, Type::Vector(Scalar::I16, lanes / 2));
        let shifted = self.with(op, pairs, count);
        let bytes = self.bitcast(shifted, ty);
        Some(self.with(BinaryOp::And, bytes, if op == BinaryOp::Shl { 0xffu8 << count } else { 0xff >> count }))
    }

    fn saturate_signed(&mut self, op: BinaryOp, a: ValueId, b: ValueId) -> ValueId {
        use BinaryOp::*;
        let result = self.binary(if op == SAddSat { Add } else { Sub }, a, b);
        let (changed, other) =
            (self.binary(Xor, result, a), self.binary(Xor, if op == SAddSat { result } else { a }, b));
        let overflow = self.binary(And, changed, other);
        let overflows = self.compare_with(IntCondition::SLt, overflow, 0u8);
        let sign = self.sign_mask(a);
        let limit = self.with(Xor, sign, self.ty(a).lane().mask() >> 1);
        self.choose(overflows, limit, result)
    }

    fn multiply_high(&mut self, op: BinaryOp, a: ValueId, b: ValueId) -> ValueId {
        use BinaryOp::*;
        let ty = self.ty(a);
        let width = ty.lane().bits();
        if ty.lane() < self.word.lane() {
            let [a, b] = [a, b]
                .map(|factor| self.cast(if op == SMulHigh { CastOp::SExt } else { CastOp::ZExt }, factor, self.word));
            let product = self.binary(Mul, a, b);
            let high = self.with(LShr, product, width);
            return self.cast(CastOp::Trunc, high, ty);
        }
        let name = if op == SMulHigh { vcc_lowering::name!("smul_wide") } else { vcc_lowering::name!("umul_wide") };
        if let Some(product) = self.target_op(name, &[a, b], &[ty, ty]) {
            return product[1];
        }
        if op == SMulHigh {
            // A negative factor, read as unsigned, adds the other factor to the high half.
            let unsigned = self.binary(UMulHigh, a, b);
            return [(a, b), (b, a)].into_iter().fold(unsigned, |high, (factor, other)| {
                let sign = self.sign_mask(factor);
                let excess = self.binary(And, sign, other);
                self.binary(Sub, high, excess)
            });
        }
        let split = |this: &mut Self, x| [this.with(And, x, stripes(width / 2)), this.with(LShr, x, width / 2)];
        let (a, b) = (split(self, a), split(self, b));
        let [lows, first, second, highs] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| self.binary(Mul, a[i], b[j]));
        let carry = split(self, lows)[1];
        let first = self.binary(Add, first, carry);
        let first = split(self, first);
        let second = self.binary(Add, second, first[0]);
        let (sum, carry) = (self.binary(Add, highs, first[1]), split(self, second)[1]);
        self.binary(Add, sum, carry)
    }

    /// A vector comparison by its mirror image, its opposite, or the signed comparison of biased numbers.
    fn expand_compare(&mut self, condition: IntCondition, a: ValueId, b: ValueId) -> Option<ValueId> {
        let ty @ Type::Vector(..) = self.ty(a) else { return None };
        for (is_negated, condition) in [(false, condition), (true, condition.negated())] {
            for (condition, args) in [(condition, [a, b]), (condition.swapped(), [b, a])] {
                if let Some(mask) = self.emit_if_selected(Op::IntCompare(condition), &args, &[ty]) {
                    return Some(if is_negated { self.unary(UnaryOp::Not, mask[0]) } else { mask[0] });
                }
            }
        }
        (condition != condition.signed()).then(|| {
            let [a, b] = [a, b].map(|x| self.with(BinaryOp::Xor, x, ty.lane().sign_bit()));
            self.compare(condition.signed(), a, b)
        })
    }
}
