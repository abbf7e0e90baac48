//! Lane-wise operations that lack an instruction at the function's feature level.

use vcc_lowering::ir::{
    BinaryOp, CastOp, Constant, FloatCondition, IntCondition, Op, Scalar, Type, UnaryOp, ValueId, Values,
};
use vcc_lowering::target::Feature;
use vcc_lowering::{Name, name};

use super::{BLOCK, Expander, size, vector};

impl Expander<'_, '_> {
    pub(super) fn lanewise(&mut self, op: &Op, args: &[ValueId], ty: Type) -> Option<ValueId> {
        let lane = self.ty(args[0]).lane();
        let value = match (op, lane) {
            (Op::FloatCompare(condition), Scalar::F32 | Scalar::F64) => {
                self.compare_floats(*condition, args[0], args[1])
            }
            (Op::Unary(UnaryOp::FNeg), Scalar::F32 | Scalar::F64) => {
                let sign = self.cursor.constant(ty, Constant::Bits(lane.sign_bit()));
                self.target(name!("negate"), &[args[0], sign], ty)
            }
            _ if lane.is_float() || *op == Op::Unary(UnaryOp::Not) => return None,
            _ if !self.has_integers(size(ty)) => {
                let halves = [0, 1].map(|index| {
                    let args: Values = args.iter().map(|&arg| self.typed_half(arg, index)).collect();
                    self.cursor.value(op.clone(), &args, vector(ty.lane(), BLOCK))
                });
                self.typed_join(halves)
            }
            (Op::IntCompare(condition), _) => self.compare_integers(*condition, args[0], args[1])?,
            (Op::Binary(BinaryOp::Mul), _) => self.multiply(args[0], args[1]),
            (&Op::Binary(op @ (BinaryOp::SMulHigh | BinaryOp::UMulHigh)), Scalar::I8 | Scalar::I32) => {
                self.multiply_high(op == BinaryOp::SMulHigh, args[0], args[1])
            }
            (&Op::Binary(op @ (BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr)), _) => {
                self.shift_lanes(op, args[0], args[1])?
            }
            (&Op::Binary(op @ (BinaryOp::UMin | BinaryOp::UMax)), Scalar::I16) => {
                let excess = self.cursor.binary(BinaryOp::USubSat, args[0], args[1]);
                let (op, base) = if op == BinaryOp::UMin { (BinaryOp::Sub, args[0]) } else { (BinaryOp::Add, args[1]) };
                self.cursor.binary(op, base, excess)
            }
            (Op::Binary(BinaryOp::RotateRight), _) => self.rotate_lanes(args[0], args[1])?,
            (Op::Unary(UnaryOp::Popcount), _) => self.count_ones(args[0])?,
            _ => return None,
        };
        Some(self.bitcast(value, ty))
    }

    /// SSE has the first eight predicates, and AVX all of them.
    fn compare_floats(&mut self, condition: FloatCondition, a: ValueId, b: ValueId) -> ValueId {
        use FloatCondition::*;
        let predicate = match condition {
            OEq => 0,
            OLt => 1,
            OLe => 2,
            Unordered => 3,
            UNe => 4,
            UGe => 5,
            UGt => 6,
            Ordered => 7,
            UEq if self.has(Feature::Avx) => 8,
            ONe if self.has(Feature::Avx) => 12,
            OGt | OGe | ULt | ULe => return self.compare_floats(condition.swapped(), b, a),
            UEq | ONe => {
                let (op, parts) =
                    if condition == UEq { (BinaryOp::Or, [OEq, Unordered]) } else { (BinaryOp::And, [UNe, Ordered]) };
                let [first, second] = parts.map(|part| self.compare_floats(part, a, b));
                return self.binary(op, Scalar::I32, first, second);
            }
        };
        let lane = self.ty(a).lane();
        self.instruction(
            if lane == Scalar::F32 { name!("cmpps") } else { name!("cmppd") },
            lane,
            &[a, b],
            Some(predicate),
        )
    }

    fn compare(&mut self, condition: IntCondition, lane: Scalar, a: ValueId, b: ValueId) -> ValueId {
        let args = [self.view(a, lane), self.view(b, lane)];
        self.cursor.value(Op::IntCompare(condition), &args, self.ty(args[0]))
    }

    fn compare_integers(&mut self, condition: IntCondition, a: ValueId, b: ValueId) -> Option<ValueId> {
        use IntCondition::*;
        let lane = self.ty(a).lane();
        let has_minimum = lane == Scalar::I8 || lane != Scalar::I64 && self.has(Feature::Sse41);
        Some(match (condition, lane) {
            (ULe | UGe, _) if has_minimum => {
                let extreme = self.cursor.binary(if condition == ULe { BinaryOp::UMin } else { BinaryOp::UMax }, a, b);
                self.compare(Eq, lane, extreme, a)
            }
            (Eq, Scalar::I64) => {
                let halves = self.compare(Eq, Scalar::I32, a, b);
                let exchanged = self.permute(halves, [1, 0, 3, 2].map(Some));
                self.cursor.binary(BinaryOp::And, halves, exchanged)
            }
            // Where the upper halves are equal, the borrow out of the lower ones decides.
            (SGt, Scalar::I64) => {
                let (greater, equal) = (self.compare(SGt, Scalar::I32, a, b), self.compare(Eq, Scalar::I32, a, b));
                let difference = self.cursor.binary(BinaryOp::Sub, b, a);
                let borrowed = self.binary(BinaryOp::And, Scalar::I32, equal, difference);
                let upper = self.cursor.binary(BinaryOp::Or, greater, borrowed);
                self.permute(upper, [1, 1, 3, 3].map(Some))
            }
            (SLt, Scalar::I64) => self.compare(SGt, lane, b, a),
            (Ne | SLe | SGe, Scalar::I64) => {
                let opposite = self.compare(condition.negated(), lane, a, b);
                self.cursor.unary(UnaryOp::Not, opposite)
            }
            _ => return None,
        })
    }

    fn multiply_low_halves(&mut self, a: ValueId, b: ValueId) -> ValueId {
        self.instruction(name!("pmuludq"), Scalar::I64, &[a, b], None)
    }

    /// The upper half of each quadword, moved down, unless it is known to be zero.
    fn upper_halves(&mut self, value: ValueId) -> Option<ValueId> {
        let fits = |value| match self.cursor.as_constant(value) {
            Some(Constant::Bits(bits)) => *bits >> 32 == 0,
            Some(Constant::Lanes(lanes)) => lanes.iter().all(|lane| lane >> 32 == 0),
            _ => false,
        };
        let is_zero = fits(value)
            || self.cursor.defining_inst(value).is_some_and(|inst| match inst.op {
                Op::Binary(BinaryOp::And) => fits(inst.args[1]),
                Op::Binary(BinaryOp::LShr) => self.cursor.as_bits(inst.args[1]) >= Some(32),
                Op::Target(name, _) => name.starts_with("pmovzx") && name.ends_with('q'),
                _ => false,
            });
        (!is_zero).then(|| self.binary_with(BinaryOp::LShr, Scalar::I64, value, 32))
    }

    /// Lanes 0 and 2, or 1 and 3, of each block of two vectors of doublewords, interleaved.
    fn interleave(&mut self, even: ValueId, odd: ValueId, first: u16) -> ValueId {
        let operands = [even, odd].map(|products| self.view(products, Scalar::I32));
        let ty = self.ty(operands[0]);
        let count = ty.lane_count() as u16;
        let mask: Vec<_> = (0..count).map(|lane| Some(lane / 2 * 2 + first + lane % 2 * count)).collect();
        self.shuffle(&mask, operands, ty)
    }

    fn multiply(&mut self, a: ValueId, b: ValueId) -> ValueId {
        match self.ty(a).lane() {
            Scalar::I8 => {
                let even = self.binary(BinaryOp::Mul, Scalar::I16, a, b);
                let even = self.binary_with(BinaryOp::And, Scalar::I16, even, 0xff);
                let left = self.binary_with(BinaryOp::LShr, Scalar::I16, a, 8);
                let right = self.binary_with(BinaryOp::And, Scalar::I16, b, 0xff00);
                let odd = self.cursor.binary(BinaryOp::Mul, left, right);
                self.cursor.binary(BinaryOp::Or, even, odd)
            }
            Scalar::I32 => {
                let [left, right] = [a, b].map(|factor| self.permute(factor, [1, 1, 3, 3].map(Some)));
                let (even, odd) = (self.multiply_low_halves(a, b), self.multiply_low_halves(left, right));
                self.interleave(even, odd, 0)
            }
            _ => {
                let low = self.multiply_low_halves(a, b);
                let crossed = [(a, b), (b, a)]
                    .map(|(one, other)| self.upper_halves(one).map(|upper| self.multiply_low_halves(upper, other)));
                let Some(sum) = crossed.into_iter().flatten().reduce(|x, y| self.cursor.binary(BinaryOp::Add, x, y))
                else {
                    return low;
                };
                let high = self.binary_with(BinaryOp::Shl, Scalar::I64, sum, 32);
                self.cursor.binary(BinaryOp::Add, low, high)
            }
        }
    }

    /// Multiplies the even and the odd lanes as wider ones.
    fn multiply_high(&mut self, is_signed: bool, a: ValueId, b: ValueId) -> ValueId {
        use BinaryOp::*;
        if self.ty(a).lane() == Scalar::I8 {
            let [even, odd] = [(Shl, 8), (And, 0xff00)].map(|(op, number)| {
                let [a, b] = [a, b].map(|factor| self.binary_with(op, Scalar::I16, factor, number));
                self.cursor.binary(if is_signed { SMulHigh } else { UMulHigh }, a, b)
            });
            let (even, odd) =
                (self.binary_with(LShr, Scalar::I16, even, 8), self.binary_with(And, Scalar::I16, odd, 0xff00));
            return self.cursor.binary(Or, even, odd);
        }
        if is_signed && !self.has(Feature::Sse41) {
            // A negative factor, read as unsigned, adds the other factor to the high half.
            let unsigned = self.multiply_high(false, a, b);
            return [(a, b), (b, a)].into_iter().fold(unsigned, |high, (factor, other)| {
                let sign = self.binary_with(AShr, Scalar::I32, factor, 31);
                let excess = self.cursor.binary(And, sign, other);
                self.cursor.binary(Sub, high, excess)
            });
        }
        let name = if is_signed { name!("pmuldq") } else { name!("pmuludq") };
        let odd_lanes = [a, b].map(|factor| self.binary_with(LShr, Scalar::I64, factor, 32));
        let [even, odd] = [[a, b], odd_lanes].map(|factors| self.instruction(name, Scalar::I64, &factors, None));
        self.interleave(even, odd, 1)
    }

    /// The scalar that is in every lane of a shift count, as a quadword in a vector.
    fn uniform_count(&mut self, counts: ValueId) -> Option<ValueId> {
        let splat = self.cursor.defining_inst(counts).filter(|inst| inst.op == Op::Splat)?.args[0];
        let count = self.cursor.cast(CastOp::ZExt, splat, Type::I64);
        let undefined = self.cursor.undefined(vector(Scalar::I64, BLOCK));
        Some(self.cursor.value(Op::Insert(0), &[undefined, count], self.ty(undefined)))
    }

    fn shift_lanes(&mut self, op: BinaryOp, value: ValueId, counts: ValueId) -> Option<ValueId> {
        let (ty, lane) = (self.ty(value), self.ty(value).lane());
        if self.cursor.as_bits(counts).is_some() {
            return None;
        }
        if let (BinaryOp::Shl, Some(Constant::Lanes(counts))) = (op, self.cursor.as_constant(counts).cloned()) {
            let factors = self.constant_lanes(lane, counts.iter().map(|count| 1 << (count % u64::from(lane.bits()))));
            return Some(self.cursor.binary(BinaryOp::Mul, value, factors));
        }
        if op == BinaryOp::AShr && matches!(lane, Scalar::I8 | Scalar::I64) {
            let sign = self.cursor.constant(ty, Constant::Bits(lane.sign_bit()));
            let [shifted, sign] = [value, sign].map(|it| self.cursor.binary(BinaryOp::LShr, it, counts));
            let flipped = self.cursor.binary(BinaryOp::Xor, shifted, sign);
            return Some(self.cursor.binary(BinaryOp::Sub, flipped, sign));
        }
        let direction = match op {
            BinaryOp::Shl => "ll",
            BinaryOp::LShr => "rl",
            _ => "ra",
        };
        let name = Name::new(&format!("ps{direction}{}", ['w', 'w', 'd', 'q'][lane.bytes().ilog2() as usize]));
        let Some(count) = self.uniform_count(counts) else {
            return Some(match lane {
                Scalar::I32 | Scalar::I64 => self.shift_by_each_count(name, value, counts),
                Scalar::I16 if self.has(Feature::Avx2) => self.shift_as_doublewords(op, value, counts),
                _ => self.shift_bit_by_bit(op, value, counts),
            });
        };
        let shifted = self.instruction(name, Scalar::I64, &[value, count], None);
        if lane != Scalar::I8 {
            return Some(shifted);
        }
        // Bytes are shifted as words. The bits that stay in one byte are those that stay in a word's low byte.
        let low_bytes = self.cursor.int(vector(Scalar::I16, size(ty)), 0xff);
        let kept = self.instruction(name, Scalar::I64, &[low_bytes, count], None);
        let kept = self.view(kept, Scalar::I8);
        let kept = self.permute(kept, (0..size(ty) as u16).map(|byte| Some(byte & !1)));
        Some(self.binary(BinaryOp::And, Scalar::I8, shifted, kept))
    }

    /// Shifts a whole block once for each lane's count, and keeps that lane.
    fn shift_by_each_count(&mut self, name: Name, value: ValueId, counts: ValueId) -> ValueId {
        let ty = self.ty(value);
        let (lanes, zeros) = (ty.lane_count() as u16, self.cursor.int(ty, 0));
        (0..lanes).fold(value, |result, lane| {
            let alone: Vec<_> =
                (0..lanes).map(|at| (at < lanes / 2).then_some(if at == 0 { lane } else { lanes })).collect();
            let count = self.shuffle(&alone, [counts, zeros], ty);
            let shifted = self.instruction(name, Scalar::I64, &[value, count], None);
            let shifted = self.bitcast(shifted, ty);
            let blend: Vec<_> =
                (0..lanes).map(|at| (at <= lane).then_some(if at == lane { lanes + at } else { at })).collect();
            self.shuffle(&blend, [result, shifted], ty)
        })
    }

    /// Shifts the odd words where they are, in the upper halves of doublewords, and the even ones after moving them there.
    fn shift_as_doublewords(&mut self, op: BinaryOp, value: ValueId, counts: ValueId) -> ValueId {
        use BinaryOp::*;
        let ty = self.ty(value);
        let [even, odd] = [[(Shl, 16), (And, 0xffff)], [(And, 0xffff_0000), (LShr, 16)]].map(|[to_top, to_bottom]| {
            let words = self.binary_with(to_top.0, Scalar::I32, value, to_top.1);
            let counts = self.binary_with(to_bottom.0, Scalar::I32, counts, to_bottom.1);
            let shifted = self.cursor.binary(op, words, counts);
            self.bitcast(shifted, ty)
        });
        let lanes = ty.lane_count() as u16;
        let upper_halves: Vec<_> = (0..lanes).map(|at| Some((at | 1) + at % 2 * lanes)).collect();
        self.shuffle(&upper_halves, [even, odd], ty)
    }

    /// Shifts by each power of two in the lanes whose count has that bit.
    fn shift_bit_by_bit(&mut self, op: BinaryOp, value: ValueId, counts: ValueId) -> ValueId {
        let (ty, lane) = (self.ty(value), self.ty(value).lane());
        (0..lane.bits().ilog2()).fold(value, |value, bit| {
            let tested = self.binary_with(BinaryOp::And, lane, counts, 1 << bit);
            let wanted = self.cursor.int(ty, 1 << bit);
            let is_set = self.compare(IntCondition::Eq, lane, tested, wanted);
            let shifted = self.binary_with(op, lane, value, 1 << bit);
            let change = self.cursor.binary(BinaryOp::Xor, shifted, value);
            let change = self.cursor.binary(BinaryOp::And, change, is_set);
            self.cursor.binary(BinaryOp::Xor, value, change)
        })
    }

    /// A rotation by whole bytes is a shuffle.
    fn rotate_lanes(&mut self, value: ValueId, counts: ValueId) -> Option<ValueId> {
        let width = self.ty(value).lane().bytes() as u16;
        let count = (self.cursor.as_bits(counts)? % u128::from(width * 8)) as u16;
        count.is_multiple_of(if self.has(Feature::Ssse3) { 8 } else { 16 }).then(|| {
            let bytes = self.view(value, Scalar::I8);
            self.permute(
                bytes,
                (0..self.size(value) as u16).map(|byte| Some(byte / width * width + (byte + count / 8) % width)),
            )
        })
    }

    /// Looks each nibble up in a table, then adds up the bytes of each lane.
    fn count_ones(&mut self, value: ValueId) -> Option<ValueId> {
        let (ty, bytes) = (self.ty(value), self.size(value));
        self.has(Feature::Ssse3).then(|| {
            let table = self.constant_lanes(Scalar::I8, (0..bytes).map(|index| (index % BLOCK).count_ones().into()));
            let upper = self.binary_with(BinaryOp::LShr, Scalar::I16, value, 4);
            let [low, high] = [value, upper].map(|nibbles| {
                let nibbles = self.binary_with(BinaryOp::And, Scalar::I8, nibbles, 15);
                self.instruction(name!("pshufb"), Scalar::I64, &[table, nibbles], None)
            });
            let counts = self.binary(BinaryOp::Add, Scalar::I8, low, high);
            let steps = match ty.lane() {
                Scalar::I8 => vec![],
                Scalar::I16 => vec![(name!("pmaddubsw"), Scalar::I8, 1)],
                Scalar::I32 => vec![(name!("pmaddubsw"), Scalar::I8, 1), (name!("pmaddwd"), Scalar::I16, 1)],
                _ => vec![(name!("psadbw"), Scalar::I8, 0)],
            };
            steps.into_iter().fold(counts, |sums, (name, lane, operand)| {
                let operand = self.cursor.int(vector(lane, bytes), operand);
                self.instruction(name, Scalar::I64, &[sums, operand], None)
            })
        })
    }
}
