//! Rules for integer comparisons and selections.

use super::Combiner;
use super::conditions::Interval;
use crate::ir::{BinaryOp, CastOp, IntCondition, Op, Type, UnaryOp, ValueId};
use crate::opt::known_bits::{possible_bits, signed_width};

impl Combiner<'_> {
    pub(super) fn combine_compare(&mut self, condition: IntCondition, a: ValueId, b: ValueId) -> Option<ValueId> {
        if self.function.is_constant(a) && !self.function.is_constant(b) {
            return Some(self.compare(condition.swapped(), b, a));
        }
        let ty = self.ty(a);
        if !ty.is_scalar() {
            return None;
        }
        if let Some(holds) = self.known_relation(condition, a, b) {
            return Some(self.truth(holds));
        }
        if let Some(bits) = self.function.as_bits(b) {
            return self.compare_with_constant(condition, a, bits);
        }
        let ((extension @ (CastOp::ZExt | CastOp::SExt), x), (other, y)) =
            (self.function.as_cast(a)?, self.function.as_cast(b)?)
        else {
            return None;
        };
        (extension == other && self.ty(x) == self.ty(y) && self.ty(x).lane().bits() >= 32)
            .then(|| self.compare(if extension == CastOp::ZExt { condition.unsigned() } else { condition }, x, y))
    }

    fn compare_with_constant(&mut self, condition: IntCondition, a: ValueId, bits: u128) -> Option<ValueId> {
        use IntCondition::*;
        let lane = self.ty(a).lane();
        if lane.is_pointer() {
            return (bits == 0 && condition.is_equality() && self.was_dereferenced(a))
                .then(|| self.truth(condition == Ne));
        }
        let (possible, width) = (possible_bits(self.function, a), signed_width(self.function, a));
        let half = 1u128 << (width - 1);
        let bounds = [
            Interval { first: 0, span: possible },
            Interval { first: half.wrapping_neg() & lane.mask(), span: half - 1 + half },
        ];
        let mismatch = (condition.is_equality() && bits & !possible != 0).then_some(condition == Ne);
        if let Some(holds) = mismatch.or_else(|| bounds.iter().find_map(|bound| bound.decides(condition, lane, bits))) {
            return Some(self.truth(holds));
        }
        let (next, previous) = (bits.wrapping_add(1), bits.wrapping_sub(1));
        let canonical = match (condition, lane.signed(bits)) {
            (ULt, 1) | (ULe, 0) => Some((Eq, 0)),
            (UGt, 0) | (UGe, 1) => Some((Ne, 0)),
            (SLt, 1) => Some((SLe, 0)),
            (SGt, -1) => Some((SGe, 0)),
            (_, 0) => None,
            (SLe, _) => Some((SLt, next)),
            (ULe, _) => Some((ULt, next)),
            (SGe, _) => Some((SGt, previous)),
            (UGe, _) => Some((UGt, previous)),
            (Eq | Ne, _) if bits == possible && bits.is_power_of_two() => Some((condition.negated(), 0)),
            _ => None,
        };
        if let Some((condition, bits)) = canonical {
            return Some(self.compare_with(condition, a, bits));
        }
        if self.ty(a) == Type::BOOL && condition.is_equality() {
            return Some(if condition == Ne { a } else { self.unary(UnaryOp::Not, a) });
        }
        self.compare_operands(condition, a, bits)
    }

    /// Compares what a value was computed from.
    fn compare_operands(&mut self, condition: IntCondition, a: ValueId, bits: u128) -> Option<ValueId> {
        let lane = self.ty(a).lane();
        let inst = self.function.defining_inst(a)?;
        match (&inst.op, &inst.args[..]) {
            (&Op::Cast(extension @ (CastOp::ZExt | CastOp::SExt)), &[x]) => {
                let narrow = self.ty(x).lane();
                let (condition, extended) = match extension {
                    CastOp::ZExt => (condition.unsigned(), bits & narrow.mask()),
                    _ => (condition, narrow.signed(bits) as u128 & lane.mask()),
                };
                let is_worthwhile = narrow.bits() >= 32 || condition.is_equality() && (narrow.bits() == 1 || bits == 0);
                (extended == bits && is_worthwhile).then(|| self.compare_with(condition, x, bits))
            }
            (Op::Select, &[choice, x, y])
                if self.function.as_bits(x).is_some() && self.function.as_bits(y).is_some() =>
            {
                let [x, y] = [x, y].map(|alternative| self.compare_with(condition, alternative, bits));
                Some(self.select(choice, x, y))
            }
            _ if !condition.is_equality() => None,
            (Op::Binary(BinaryOp::Sub | BinaryOp::Xor), &[x, y]) if bits == 0 && self.has_one_use(a) => {
                Some(self.compare(condition, x, y))
            }
            (Op::Binary(BinaryOp::Add), &[x, y]) if self.has_one_use(a) => {
                let bits = bits.wrapping_sub(self.function.as_bits(y)?);
                Some(self.compare_with(condition, x, bits))
            }
            _ => None,
        }
    }

    /// The value that a comparison with a constant tests, and the numbers for which it gives `holds`.
    fn as_range_test(&self, test: ValueId, holds: bool) -> Option<(ValueId, Interval)> {
        let inst = self.function.defining_inst(test)?;
        let Op::IntCompare(condition) = inst.op else { return None };
        let (value, lane) = (inst.args[0], self.ty(inst.args[0]).lane());
        let interval = Interval::satisfying(
            if holds { condition } else { condition.negated() },
            lane,
            self.function.as_bits(inst.args[1])?,
        )?;
        let (value, offset) = self.function.with_constant(BinaryOp::Add, value).unwrap_or((value, 0));
        lane.is_int()
            .then_some((value, Interval { first: interval.first.wrapping_sub(offset) & lane.mask(), ..interval }))
    }

    /// Two tests of one value, both true (`And`) or not both false (`Or`), as one test of a range.
    pub(super) fn merge_range_tests(&mut self, op: BinaryOp, a: ValueId, b: ValueId) -> Option<ValueId> {
        let holds = op == BinaryOp::And;
        let ((value, first), (other, second)) = (self.as_range_test(a, holds)?, self.as_range_test(b, holds)?);
        let mask = self.ty(value).lane().mask();
        let starting_within = |outer: Interval, inner: Interval| {
            let room = outer.span.checked_sub(inner.first.wrapping_sub(outer.first) & mask)?;
            Some(Interval { span: inner.span.min(room), ..inner })
        };
        let common = match (starting_within(first, second), starting_within(second, first)) {
            _ if value != other => return None,
            (None, None) => return Some(self.truth(!holds)),
            (Some(only), None) | (None, Some(only)) => only,
            (Some(one), Some(_)) if first.first == second.first => one,
            (Some(_), Some(_)) => return None,
        };
        let offset = self.with(BinaryOp::Add, value, common.first.wrapping_neg());
        Some(self.compare_with(if holds { IntCondition::ULe } else { IntCondition::UGt }, offset, common.span))
    }

    pub(super) fn combine_select(&mut self, condition: ValueId, a: ValueId, b: ValueId) -> Option<ValueId> {
        if let Some(holds) = self.known_truth(condition) {
            return Some(if holds { a } else { b });
        }
        if let Some(opposite) = self.function.unary_operand(UnaryOp::Not, condition) {
            return Some(self.select(opposite, b, a));
        }
        let ty = self.ty(a);
        if !ty.is_scalar() || !ty.lane().is_int() {
            return None;
        }
        let is_bool = ty == Type::BOOL;
        // A choice between a truth value and 0 or 1 is logic.
        let truth =
            |value| self.function.cast_operand(CastOp::ZExt, value).filter(|&source| self.ty(source) == Type::BOOL);
        let is_bit = |value| self.function.as_bits(value).is_some_and(|bits| bits <= 1);
        if truth(a).is_some() && is_bit(b) || is_bit(a) && truth(b).is_some() {
            let [a, b] = [a, b].map(|value| self.cast(CastOp::Trunc, value, Type::BOOL));
            let logic = self.select(condition, a, b);
            return Some(self.cast(CastOp::ZExt, logic, ty));
        }
        Some(match (self.function.as_bits(a), self.function.as_bits(b)) {
            (Some(1), Some(0)) => self.cast(CastOp::ZExt, condition, ty),
            (Some(1), _) if is_bool => self.binary(BinaryOp::Or, condition, b),
            (_, Some(0)) if is_bool => self.binary(BinaryOp::And, condition, a),
            (a_bits, b_bits)
                if (a_bits, b_bits) == (Some(0), Some(1)) || is_bool && (a_bits.is_some() || b_bits.is_some()) =>
            {
                let opposite = self.unary(UnaryOp::Not, condition);
                self.select(opposite, b, a)
            }
            _ => return self.select_as_extreme(condition, a, b),
        })
    }

    /// Recognises a minimum, a maximum and an absolute value.
    fn select_as_extreme(&mut self, condition: ValueId, a: ValueId, b: ValueId) -> Option<ValueId> {
        use IntCondition::*;
        let inst = self.function.defining_inst(condition)?;
        let (&Op::IntCompare(relation), &[x, y]) = (&inst.op, &inst.args[..]) else { return None };
        let (relation, other) = if a == x { (relation, b) } else { (relation.negated(), Some(a).filter(|_| b == x)?) };
        // Now the result is `x` where `x relation y` holds, and `other` elsewhere.
        if matches!(relation, SGt | SGe)
            && self.function.as_bits(y) == Some(0)
            && self.function.unary_operand(UnaryOp::Neg, other) == Some(x)
        {
            return Some(self.unary(UnaryOp::Abs, x));
        }
        let step = match relation.unsigned() {
            ULt | UGe => -1,
            _ => 1,
        };
        let is_neighbour = |(bound, other): (i128, i128)| {
            bound.checked_add(step) == Some(other) && (relation.is_signed() || (bound < 0) == (other < 0))
        };
        if other != y && !self.function.as_signed(y).zip(self.function.as_signed(other)).is_some_and(is_neighbour) {
            return None;
        }
        let op = match relation {
            SLt | SLe => BinaryOp::SMin,
            SGt | SGe => BinaryOp::SMax,
            ULt | ULe => BinaryOp::UMin,
            UGt | UGe => BinaryOp::UMax,
            Eq | Ne => return (other == y).then_some(if relation == Eq { y } else { x }),
        };
        Some(self.binary(op, x, other))
    }
}
