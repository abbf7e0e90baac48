//! Computes with integers wider than a word as a low and a high half.

use vcc_lowering::ir::{Access, BinaryOp, CastOp, Constant, IntCondition, Op, Type, UnaryOp, ValueId};
use vcc_lowering::name;
use vcc_lowering::opt::is_non_negative;

use super::rewriter::{Legalizer, Outcome};

/// The low half, then the high half.
pub(super) type Halves = [ValueId; 2];

fn half_of(ty: Type) -> Type {
    Type::int(ty.lane().bits() / 2)
}

impl Legalizer<'_> {
    pub fn is_wide(&self, ty: Type) -> bool {
        matches!(ty, Type::Scalar(lane) if lane.is_int() && lane > self.word.lane())
    }

    pub fn halves(&mut self, value: ValueId) -> Halves {
        let parts = self.parts_of(value);
        [parts[0], parts[1]]
    }

    pub fn constant_halves(&mut self, value: ValueId) -> Halves {
        let half = half_of(self.ty(value));
        match self.function.as_constant(value) {
            Some(&Constant::Bits(bits)) => {
                [bits, bits >> half.lane().bits()].map(|bits| self.function.bits(half, bits))
            }
            _ => [self.function.undefined(half); 2],
        }
    }

    /// Exchanges the halves on a big-endian target, which turns either order into the other.
    pub fn memory_order(&self, [low, high]: Halves) -> Halves {
        if self.target.big_endian { [high, low] } else { [low, high] }
    }

    pub fn join(&mut self, halves: Halves) -> ValueId {
        let half = self.ty(halves[0]).lane().bits();
        let ty = Type::int(2 * half);
        match halves.map(|half| self.function.as_bits(half)) {
            [Some(low), Some(high)] => self.function.bits(ty, low | high << half),
            _ => self.compose(ty, &halves),
        }
    }

    pub fn split_wide(&mut self, op: &Op, args: &[ValueId], types: &[Type]) -> Outcome {
        let halves = match *op {
            Op::Unary(op) => return self.wide_unary(op, args[0]).into(),
            Op::Binary(op) => return self.wide_binary(op, args[0], args[1]).into(),
            Op::Cast(op) => return self.wide_cast(op, args[0], types[0]).into(),
            Op::IntCompare(condition) => return self.wide_compare(condition, args[0], args[1]).into(),
            Op::Store(access) => {
                self.store_wide(access, args[0], args[1]);
                return Outcome::Done;
            }
            Op::Splat | Op::Build | Op::Extract(_) | Op::Insert(_) => {
                return self.wide_lanes(op, args, types[0]).into();
            }
            Op::AtomicLoad(_) | Op::AtomicStore(_) | Op::AtomicUpdate(..) | Op::CompareExchange(_) => {
                return self
                    .emit_on_leaves(op, args, types, true)
                    .map_or_else(|| self.expand_atomic(op, args, types), Outcome::Replace);
            }
            Op::Load(access) => {
                let half = half_of(types[0]);
                let loaded = [0, half.lane().bytes().into()].map(|offset| self.load_at(access, args[0], offset, half));
                self.memory_order(loaded)
            }
            Op::Select => {
                let (a, b) = (self.halves(args[1]), self.halves(args[2]));
                [0, 1].map(|half| self.choose(args[0], a[half], b[half]))
            }
            _ => return self.emit_on_leaves(op, args, types, false).map_or(Outcome::Impossible, Outcome::Replace),
        };
        self.join(halves).into()
    }

    fn store_wide(&mut self, access: Access, address: ValueId, value: ValueId) {
        let halves = self.halves(value);
        let [first, second] = self.memory_order(halves);
        self.store_at(access, address, 0, first);
        self.store_at(access, address, self.ty(first).lane().bytes().into(), second);
    }

    /// Moves wide lanes as twice as many lanes of half the width.
    fn wide_lanes(&mut self, op: &Op, args: &[ValueId], ty: Type) -> Option<ValueId> {
        let vector = if ty.is_vector() { ty } else { self.ty(args[0]) };
        let half = half_of(vector);
        let doubled = Type::Vector(half.lane(), 2 * vector.lane_count() as u16);
        let in_memory = |this: &mut Self, value| {
            let halves = this.halves(value);
            this.memory_order(halves)
        };
        let result = match *op {
            Op::Extract(index) => {
                let lanes = self.bitcast(args[0], doubled);
                let halves = [0, 1].map(|half| self.extract(lanes, 2 * index + half));
                return Some(self.join(self.memory_order(halves)));
            }
            Op::Insert(index) => {
                let (lanes, [first, second]) = (self.bitcast(args[0], doubled), in_memory(self, args[1]));
                let lanes = self.value(Op::Insert(2 * index), &[lanes, first], doubled);
                self.value(Op::Insert(2 * index + 1), &[lanes, second], doubled)
            }
            _ => {
                let scalars = args.iter().cycle().take(vector.lane_count() as usize);
                let lanes: Vec<ValueId> = scalars.flat_map(|&scalar| in_memory(self, scalar)).collect();
                self.value(Op::Build, &lanes, doubled)
            }
        };
        Some(self.bitcast(result, ty))
    }

    fn wide_unary(&mut self, op: UnaryOp, operand: ValueId) -> Option<ValueId> {
        let [low, high] = self.halves(operand);
        let zero = self.int(self.ty(low), 0);
        let halves = match op {
            UnaryOp::Not => [low, high].map(|half| self.unary(op, half)),
            UnaryOp::ByteSwap | UnaryOp::BitReverse => [high, low].map(|half| self.unary(op, half)),
            UnaryOp::Popcount => {
                let [low, high] = [low, high].map(|half| self.unary(op, half));
                [self.binary(BinaryOp::Add, low, high), zero]
            }
            UnaryOp::Clz | UnaryOp::Ctz => {
                let (first, second) = if op == UnaryOp::Clz { (high, low) } else { (low, high) };
                let [within_first, within_second] = [first, second].map(|half| self.unary(op, half));
                let beyond_first = self.with(BinaryOp::Add, within_second, self.ty(low).lane().bits());
                let is_empty = self.compare(IntCondition::Eq, first, zero);
                [self.choose(is_empty, beyond_first, within_first), zero]
            }
            _ => return self.expand_unary(op, operand),
        };
        Some(self.join(halves))
    }

    fn wide_binary(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> Option<ValueId> {
        use BinaryOp::*;
        let (a, b) = (self.halves(left), self.halves(right));
        let halves = match op {
            And | Or | Xor => [0, 1].map(|half| self.binary(op, a[half], b[half])),
            Add | Sub => self.wide_add(op, a, b),
            Mul => self.wide_multiply(a, b),
            Shl | LShr | AShr => match self.function.as_bits(b[0]) {
                Some(count) => self.shift_by_constant(op, a, count as u32),
                None => self.shift_by_variable(op, a, b[0]),
            },
            UMulHigh => return Some(self.wide_multiply_high(a, b)),
            SDiv | UDiv | SRem | URem => return Some(self.wide_divide(op, left, right)),
            _ => return self.expand_binary(op, left, right),
        };
        Some(self.join(halves))
    }

    fn wide_divide(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> ValueId {
        let (a, b) = (self.halves(left), self.halves(right));
        if self.function.as_bits(a[1]) == Some(0) && self.function.as_bits(b[1]) == Some(0) {
            let op = if matches!(op, BinaryOp::SDiv | BinaryOp::UDiv) { BinaryOp::UDiv } else { BinaryOp::URem };
            let low = self.binary(op, a[0], b[0]);
            return self.join([low, a[1]]);
        }
        self.divide_by_constant(op, left, right).unwrap_or_else(|| self.divide_at_run_time(op, left, right))
    }

    fn wide_add(&mut self, op: BinaryOp, a: Halves, b: Halves) -> Halves {
        let half = self.ty(a[0]);
        let is_zero = |this: &Self, value| this.function.as_bits(value) == Some(0);
        if is_zero(self, b[0]) || op == BinaryOp::Add && is_zero(self, a[0]) {
            return [0, 1].map(|half| self.binary(op, a[half], b[half]));
        }
        let name = if op == BinaryOp::Add { name!("add_wide") } else { name!("sub_wide") };
        if let Some(results) = self.target_op(name, &[a[0], a[1], b[0], b[1]], &[half, half]) {
            return [results[0], results[1]];
        }
        let [low, high] = [0, 1].map(|half| self.binary(op, a[half], b[half]));
        let carries = self.compare(IntCondition::ULt, if op == BinaryOp::Add { low } else { a[0] }, b[0]);
        let carry = self.cast(CastOp::ZExt, carries, half);
        [low, self.binary(op, high, carry)]
    }

    /// The whole product of two halves.
    fn full_product(&mut self, is_signed: bool, a: ValueId, b: ValueId) -> Halves {
        let (name, high) =
            if is_signed { (name!("smul_wide"), BinaryOp::SMulHigh) } else { (name!("umul_wide"), BinaryOp::UMulHigh) };
        let is_trivial = [a, b].iter().any(|&factor| self.function.as_bits(factor) == Some(0));
        match (!is_trivial).then(|| self.target_op(name, &[a, b], &[self.ty(a); 2])).flatten() {
            Some(results) => [results[0], results[1]],
            None => [BinaryOp::Mul, high].map(|op| self.binary(op, a, b)),
        }
    }

    fn is_sign_extended(&self, [low, high]: Halves) -> bool {
        let top = self.ty(low).lane().bits() - 1;
        match self.function.as_signed(high) {
            Some(0) => is_non_negative(&self.function, low),
            Some(-1) => self.function.as_signed(low).is_some_and(|low| low < 0),
            _ => self.function.with_constant(BinaryOp::AShr, high) == Some((low, top.into())),
        }
    }

    fn wide_multiply(&mut self, a: Halves, b: Halves) -> Halves {
        if self.is_sign_extended(a) && self.is_sign_extended(b) {
            return self.full_product(true, a[0], b[0]);
        }
        let [low, mut high] = self.full_product(false, a[0], b[0]);
        for (x, y) in [(a[0], b[1]), (a[1], b[0])] {
            let cross = self.binary(BinaryOp::Mul, x, y);
            high = self.binary(BinaryOp::Add, high, cross);
        }
        [low, high]
    }

    fn wide_multiply_high(&mut self, a: Halves, b: Halves) -> ValueId {
        let zero = self.int(self.ty(a[0]), 0);
        let [lows, first, second, highs] =
            [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(i, j)| self.full_product(false, a[i], b[j]));
        let first = self.wide_add(BinaryOp::Add, first, [lows[1], zero]);
        let second = self.wide_add(BinaryOp::Add, second, [first[0], zero]);
        let sum = self.wide_add(BinaryOp::Add, highs, [first[1], zero]);
        let sum = self.wide_add(BinaryOp::Add, sum, [second[1], zero]);
        self.join(sum)
    }

    /// The half that a shift moves bits out of, the half that receives them, and the shift that crosses between them.
    fn shift_roles(op: BinaryOp, [low, high]: Halves) -> (ValueId, ValueId, BinaryOp, BinaryOp) {
        if op == BinaryOp::Shl {
            (low, high, BinaryOp::Shl, BinaryOp::LShr)
        } else {
            (high, low, BinaryOp::LShr, BinaryOp::Shl)
        }
    }

    /// What a shift by a half's width or more leaves in the half that it empties.
    fn shift_filler(&mut self, op: BinaryOp, source: ValueId) -> ValueId {
        let ty = self.ty(source);
        if op == BinaryOp::AShr { self.with(op, source, ty.lane().bits() - 1) } else { self.int(ty, 0) }
    }

    fn shift_by_constant(&mut self, op: BinaryOp, value: Halves, count: u32) -> Halves {
        let (source, receiver, along, across) = Self::shift_roles(op, value);
        let width = self.ty(source).lane().bits();
        let count = count % (2 * width);
        let (source, receiver) = match count {
            0 => return value,
            _ if count >= width => (self.shift_filler(op, source), self.with(op, source, count - width)),
            _ => {
                let (kept, crossing) = (self.with(along, receiver, count), self.with(across, source, width - count));
                (self.with(op, source, count), self.binary(BinaryOp::Or, kept, crossing))
            }
        };
        if op == BinaryOp::Shl { [source, receiver] } else { [receiver, source] }
    }

    fn shift_by_variable(&mut self, op: BinaryOp, value: Halves, count: ValueId) -> Halves {
        let (source, receiver, along, across) = Self::shift_roles(op, value);
        let width = self.ty(source).lane().bits();
        let within = self.with(BinaryOp::And, count, width - 1);
        // Two steps, since one shift by `width - within` would be too long for a count of zero.
        let (first_step, rest) = (self.with(across, source, 1u8), self.with(BinaryOp::Xor, within, width - 1));
        let (kept, crossing) = (self.binary(along, receiver, within), self.binary(across, first_step, rest));
        let (shifted, merged) = (self.binary(op, source, within), self.binary(BinaryOp::Or, kept, crossing));
        let (filler, is_far) = (self.shift_filler(op, source), self.compare_with(IntCondition::UGe, count, width));
        let (source, receiver) = (self.choose(is_far, filler, shifted), self.choose(is_far, shifted, merged));
        if op == BinaryOp::Shl { [source, receiver] } else { [receiver, source] }
    }

    fn wide_compare(&mut self, condition: IntCondition, left: ValueId, right: ValueId) -> ValueId {
        use IntCondition::*;
        let (a, b) = (self.halves(left), self.halves(right));
        if a[1] == b[1] {
            return self.compare(condition.unsigned(), a[0], b[0]);
        }
        if self.is_sign_extended(a) && self.is_sign_extended(b) {
            return self.compare(condition, a[0], b[0]);
        }
        match condition {
            Eq | Ne => {
                let [low, high] = [0, 1].map(|half| self.binary(BinaryOp::Xor, a[half], b[half]));
                let difference = self.binary(BinaryOp::Or, low, high);
                return self.compare_with(condition, difference, 0u8);
            }
            SLt | SGe | ULt | UGe if self.function.as_bits(b[0]) == Some(0) => {
                return self.compare(condition, a[1], b[1]);
            }
            SGt | SLe | UGt | ULe => return self.wide_compare(condition.swapped(), right, left),
            _ => {}
        }
        let name = if condition.is_signed() { name!("slt_wide") } else { name!("ult_wide") };
        if let Some(is_less) = self.target_op(name, &[a[0], a[1], b[0], b[1]], &[Type::BOOL]) {
            return if matches!(condition, SLt | ULt) { is_less[0] } else { self.unary(UnaryOp::Not, is_less[0]) };
        }
        let (by_low, by_high) = (self.compare(condition.unsigned(), a[0], b[0]), self.compare(condition, a[1], b[1]));
        let is_tied = self.compare(Eq, a[1], b[1]);
        self.choose(is_tied, by_low, by_high)
    }

    fn wide_cast(&mut self, op: CastOp, operand: ValueId, ty: Type) -> Option<ValueId> {
        match op {
            CastOp::Trunc => {
                let [low, _] = self.halves(operand);
                Some(self.cast(op, low, ty))
            }
            CastOp::ZExt | CastOp::SExt => {
                let low = self.cast(op, operand, half_of(ty));
                let high = self.shift_filler(if op == CastOp::SExt { BinaryOp::AShr } else { BinaryOp::LShr }, low);
                Some(self.join([low, high]))
            }
            CastOp::Bitcast if self.is_wide(ty) => self.bitcast_to_wide(operand, ty),
            CastOp::Bitcast => self.bitcast_from_wide(operand, ty),
            _ => self.expand_conversion(op, operand, ty),
        }
    }

    /// The vector of two halves, if a value of type `ty` can become one without leaving its register.
    fn pair_view(&mut self, ty: Type, half: Type) -> Option<Type> {
        let pair = Type::Vector(half.lane(), 2);
        let sample = self.function.placeholder(ty);
        (ty.is_vector() || self.selects(Op::Cast(CastOp::Bitcast), &[sample], pair)).then_some(pair)
    }

    fn bitcast_to_wide(&mut self, operand: ValueId, ty: Type) -> Option<ValueId> {
        let (from, half) = (self.ty(operand), half_of(ty));
        if from.is_scalar()
            && let Some(halves) = self.target_op(name!("split_words"), &[operand], &[half, half])
        {
            return Some(self.join([halves[0], halves[1]]));
        }
        let Some(pair) = self.pair_view(from, half) else { return self.bitcast_in_memory(operand, ty) };
        let lanes = self.bitcast(operand, pair);
        let halves = [0, 1].map(|lane| self.extract(lanes, lane));
        Some(self.join(self.memory_order(halves)))
    }

    fn bitcast_from_wide(&mut self, operand: ValueId, ty: Type) -> Option<ValueId> {
        let halves = self.halves(operand);
        if ty.is_scalar()
            && let Some(joined) = self.target_op(name!("join_words"), &halves, &[ty])
        {
            return Some(joined[0]);
        }
        let Some(pair) = self.pair_view(ty, self.ty(halves[0])) else { return self.bitcast_in_memory(operand, ty) };
        let lanes = self.value(Op::Build, &self.memory_order(halves), pair);
        Some(self.bitcast(lanes, ty))
    }
}
