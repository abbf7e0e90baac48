//! Rules for integer arithmetic, logic and address arithmetic.

use super::Combiner;
use crate::ir::{BinaryOp, CastOp, Op, Type, UnaryOp, ValueId};
use crate::opt::evaluate::evaluate;
use crate::opt::known_bits::{is_non_negative, possible_bits};
use crate::target::Arch;

impl Combiner<'_> {
    pub(super) fn combine_unary(&mut self, op: UnaryOp, x: ValueId) -> Option<ValueId> {
        use UnaryOp::*;
        let (ty, inst) = (self.ty(x), self.function.defining_inst(x)?);
        match (op, &inst.op, &inst.args[..]) {
            (Neg | Not | FNeg | ByteSwap | BitReverse, &Op::Unary(inner), &[source]) if inner == op => Some(source),
            (Not, &Op::IntCompare(condition), &[a, b]) if ty == Type::BOOL => {
                Some(self.compare(condition.negated(), a, b))
            }
            (Not, &Op::FloatCompare(condition), &[a, b]) if ty == Type::BOOL => {
                Some(self.value(Op::FloatCompare(condition.negated()), &[a, b], ty))
            }
            (Neg, Op::Binary(BinaryOp::Sub), &[a, b]) if self.has_one_use(x) => Some(self.binary(BinaryOp::Sub, b, a)),
            _ => None,
        }
    }

    pub(super) fn combine_binary(
        &mut self,
        op: BinaryOp,
        a: ValueId,
        b: ValueId,
        no_signed_wrap: bool,
    ) -> Option<ValueId> {
        use BinaryOp::*;
        let ty = self.ty(a);
        if op.is_commutative() && self.function.is_constant(a) && !self.function.is_constant(b) {
            return Some(self.emit(Op::Binary(op), &[b, a], ty, no_signed_wrap));
        }
        if op.is_float() {
            return self.combine_float(op, a, b);
        }
        if op == Sub && self.function.as_bits(a) == Some(0) {
            return Some(self.emit(Op::Unary(UnaryOp::Neg), &[b], ty, no_signed_wrap));
        }
        if let Some(bits) = self.function.as_bits(b)
            && let Some(value) = self.combine_with_constant(op, a, bits, no_signed_wrap)
        {
            return Some(value);
        }
        match op {
            Or if ty.is_vector() && self.context.options.target.arch == Arch::X86_64 => {
                self.recognize_rotation(op, a, b)
            }
            _ if !ty.is_scalar() => None,
            Add => {
                self.combine_add(a, b).or_else(|| self.combine_add(b, a)).or_else(|| self.recognize_rotation(op, a, b))
            }
            Sub => self.combine_subtract(a, b),
            And | Or if ty == Type::BOOL => self.merge_range_tests(op, a, b),
            Or | Xor => self.recognize_rotation(op, a, b).or_else(|| self.recognize_bytes(op, a, b)),
            SDiv | SRem | AShr
                if is_non_negative(self.function, a) && (op == AShr || is_non_negative(self.function, b)) =>
            {
                Some(self.binary(
                    if op == SDiv {
                        UDiv
                    } else if op == SRem {
                        URem
                    } else {
                        LShr
                    },
                    a,
                    b,
                ))
            }
            _ => None,
        }
    }

    fn combine_with_constant(&mut self, op: BinaryOp, a: ValueId, bits: u128, no_signed_wrap: bool) -> Option<ValueId> {
        use BinaryOp::*;
        let ty = self.ty(a);
        let lane = ty.lane();
        if op == Xor && bits == lane.mask() {
            return Some(self.unary(UnaryOp::Not, a));
        }
        if matches!(op, Add | Mul | And | Or | Xor)
            && let Some((x, inner)) = self.function.with_constant(op, a)
            && (ty.is_scalar() || self.has_one_use(a))
        {
            let merged = evaluate(&Op::Binary(op), lane, lane, &[inner, bits])?;
            let is_exact = op == Add && lane.signed(inner).checked_add(lane.signed(bits)) == Some(lane.signed(merged));
            let merged = self.function.bits(ty, merged);
            return Some(self.emit(
                Op::Binary(op),
                &[x, merged],
                ty,
                is_exact && no_signed_wrap && self.does_not_wrap(a),
            ));
        }
        let is_power = bits.is_power_of_two();
        match op {
            UDiv if is_power => Some(self.with(LShr, a, bits.ilog2().into())),
            URem if is_power => Some(self.with(And, a, bits - 1)),
            _ if !ty.is_scalar() => None,
            Sub => {
                let negated = self.function.bits(ty, bits.wrapping_neg());
                Some(self.emit(Op::Binary(Add), &[a, negated], ty, no_signed_wrap && bits != lane.sign_bit()))
            }
            Mul if bits == lane.mask() => Some(self.unary(UnaryOp::Neg, a)),
            Mul if is_power => {
                let count = self.function.bits(ty, bits.ilog2().into());
                Some(self.emit(Op::Binary(Shl), &[a, count], ty, no_signed_wrap && bits != lane.sign_bit()))
            }
            Mul => {
                let (x, count) =
                    self.function.with_constant(Shl, a).filter(|&(_, count)| count < lane.bits().into())?;
                Some(self.with(Mul, x, bits << count))
            }
            And => self.combine_mask(a, bits),
            Shl | LShr | AShr if bits < lane.bits().into() => self.combine_shift(op, a, bits as u32),
            _ => None,
        }
    }

    fn combine_add(&mut self, a: ValueId, b: ValueId) -> Option<ValueId> {
        if let Some(negated) = self.function.unary_operand(UnaryOp::Neg, b) {
            return Some(self.binary(BinaryOp::Sub, a, negated));
        }
        self.function.operands_of(BinaryOp::Sub, a).filter(|&(_, subtracted)| subtracted == b).map(|(x, _)| x)
    }

    fn combine_subtract(&mut self, a: ValueId, b: ValueId) -> Option<ValueId> {
        if let Some(negated) = self.function.unary_operand(UnaryOp::Neg, b) {
            return Some(self.binary(BinaryOp::Add, a, negated));
        }
        if let Some((x, y)) = self.function.operands_of(BinaryOp::Add, a) {
            return if x == b { Some(y) } else { (y == b).then_some(x) };
        }
        // The distance from a pointer to one derived from it.
        let [end, start] = [a, b].map(|number| self.function.cast_operand(CastOp::Bitcast, number));
        let step = self.function.defining_inst(end?).filter(|inst| inst.op == Op::PtrAdd)?;
        (step.args[0] == start?).then_some(step.args[1])
    }

    fn combine_mask(&mut self, a: ValueId, mask: u128) -> Option<ValueId> {
        let possible = possible_bits(self.function, a);
        if possible & mask == 0 {
            return Some(self.function.bits(self.ty(a), 0));
        }
        if possible & !mask == 0 {
            return Some(a);
        }
        self.agreeing_in(a, mask).map(|simpler| self.with(BinaryOp::And, simpler, mask))
    }

    /// A simpler value that has the same bits wherever `demanded` has a one.
    pub(super) fn agreeing_in(&mut self, value: ValueId, demanded: u128) -> Option<ValueId> {
        use BinaryOp::*;
        let ty = self.ty(value);
        if let Some(narrow) = self.function.cast_operand(CastOp::SExt, value) {
            let is_enough = demanded <= self.ty(narrow).lane().mask() && self.has_one_use(value);
            return is_enough.then(|| self.cast(CastOp::ZExt, narrow, ty));
        }
        let (op, x, y) = self.function.as_binary(value)?;
        // A carry moves upward, so a sum also depends on every lower bit.
        let relevant = if matches!(op, Add | Sub) { u128::MAX >> demanded.leading_zeros().min(127) } else { demanded };
        let is_irrelevant = |operand| possible_bits(self.function, operand) & relevant == 0;
        match op {
            And if self.function.as_bits(y)? & demanded == demanded => Some(x),
            Or | Xor | Add | Sub if is_irrelevant(y) => Some(x),
            Or | Xor | Add if is_irrelevant(x) => Some(y),
            AShr if self.has_one_use(value) => {
                let count = self.function.as_bits(y).filter(|&count| count < ty.lane().bits().into())?;
                (demanded <= ty.lane().mask() >> count).then(|| self.binary(LShr, x, y))
            }
            _ => None,
        }
    }

    fn combine_shift(&mut self, op: BinaryOp, a: ValueId, count: u32) -> Option<ValueId> {
        use BinaryOp::*;
        let ty = self.ty(a);
        let (all, width) = (ty.lane().mask(), ty.lane().bits());
        let demanded = if op == Shl { all >> count } else { all << count & all };
        if possible_bits(self.function, a) & demanded == 0 {
            return Some(self.function.bits(ty, 0));
        }
        // A mask under a left shift usually makes an index, which addressing modes want as it is.
        if op != Shl
            && let Some(simpler) = self.agreeing_in(a, demanded)
        {
            return Some(self.with(op, simpler, count.into()));
        }
        let (inner_op, x, inner) = self.function.as_binary(a)?;
        let inner = self.function.as_bits(inner)?;
        match (inner_op, op) {
            (Mul, Shl) if self.has_one_use(a) => Some(self.with(Mul, x, inner << count)),
            _ if inner >= width.into() => None,
            (AShr, AShr) => Some(self.with(op, x, (inner + u128::from(count)).min((width - 1).into()))),
            (Shl, Shl) | (LShr, LShr) if inner + u128::from(count) < width.into() => {
                Some(self.with(op, x, inner + u128::from(count)))
            }
            (Shl, LShr) if inner == count.into() => Some(self.with(And, x, all >> count)),
            (LShr | AShr, Shl) if inner == count.into() => Some(self.with(And, x, all << count)),
            (Shl, AShr) if inner == count.into() && matches!(width - count, 8 | 16 | 32) => {
                let narrow = self.cast(CastOp::Trunc, x, Type::int(width - count));
                Some(self.cast(CastOp::SExt, narrow, ty))
            }
            _ => None,
        }
    }

    /// Moves the constant part of an address to the end, where accesses can share the rest.
    pub(super) fn combine_address(&mut self, base: ValueId, offset: ValueId) -> Option<ValueId> {
        let step = self
            .function
            .defining_inst(base)
            .filter(|inst| inst.op == Op::PtrAdd)
            .map(|inst| (inst.args[0], inst.args[1]));
        let step = step.and_then(|(start, step)| Some((start, self.function.as_bits(step)?)));
        let (base, variable, constant) = match (step, self.function.as_bits(offset)) {
            (Some((start, first)), Some(second)) => (start, None, first.wrapping_add(second)),
            (Some((start, constant)), None) if self.has_one_use(base) => (start, Some(offset), constant),
            _ => self.split_constant(offset, 4).map(|(variable, constant)| (base, Some(variable), constant))?,
        };
        let ty = self.ty(base);
        let base = variable.map_or(base, |variable| self.value(Op::PtrAdd, &[base, variable], ty));
        let constant = self.function.bits(ty.as_int(), constant);
        Some(self.value(Op::PtrAdd, &[base, constant], ty))
    }

    /// An index as the sum of a value and a constant.
    fn split_constant(&mut self, index: ValueId, depth: u32) -> Option<(ValueId, u128)> {
        use BinaryOp::*;
        let (ty, depth) = (self.ty(index), depth.checked_sub(1)?);
        if let Some(narrow) = self.function.cast_operand(CastOp::SExt, index) {
            let (x, constant) = self.function.with_constant(Add, narrow).filter(|_| self.does_not_wrap(narrow))?;
            return Some((self.cast(CastOp::SExt, x, ty), self.ty(x).lane().signed(constant) as u128));
        }
        let (op, x, y) = self.function.as_binary(index)?;
        match (op, self.function.as_bits(y)) {
            (Add, Some(constant)) => Some((x, constant)),
            (Add, None) if self.has_one_use(index) => {
                let split = self.split_constant(y, depth).map(|(y, constant)| (x, y, constant));
                let (x, y, constant) =
                    split.or_else(|| self.split_constant(x, depth).map(|(x, constant)| (x, y, constant)))?;
                Some((self.binary(Add, x, y), constant))
            }
            (Mul | Shl, Some(scale)) => {
                let factor = if op == Mul { scale } else { 1 << scale.min(64) };
                let (x, constant) = self.split_constant(x, depth)?;
                Some((self.binary(op, x, y), constant.wrapping_mul(factor)))
            }
            _ => None,
        }
    }
}
