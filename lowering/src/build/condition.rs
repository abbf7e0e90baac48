//! Comparisons, truth values and the operators that choose what to evaluate.

use vcc_frontend::hir::{self, Builtin, Comparison, ExprId, ExprKind, Type};
use vcc_frontend::with_stack_room;

use super::{Address, Builder, Operand};
use crate::ir::{self, BinaryOp, BlockId, Edge, FloatCondition, IntCondition, Terminator, UnaryOp, ValueId, Values};
use crate::representation::{is_signed, lane_type};

impl Builder<'_> {
    /// Gives a `Bool`, or a mask for vectors.
    pub(super) fn compare(&mut self, comparison: Comparison, left: ExprId, right: ExprId) -> ValueId {
        let is_signed = is_signed(&self.hir.exprs[left].ty);
        match (self.operand(left), self.operand(right)) {
            (Operand::Complex(a, b), Operand::Complex(c, d)) => {
                let real = self.compare_values(comparison, a, c, is_signed);
                let imaginary = self.compare_values(comparison, b, d, is_signed);
                self.binary(if comparison == Comparison::Equal { BinaryOp::And } else { BinaryOp::Or }, real, imaginary)
            }
            (left, right) => self.compare_values(comparison, left.value(), right.value(), is_signed),
        }
    }

    pub(super) fn compare_values(
        &mut self,
        comparison: Comparison,
        left: ValueId,
        right: ValueId,
        is_signed: bool,
    ) -> ValueId {
        use {FloatCondition as Float, IntCondition as Int};
        let (float, signed, unsigned) = match comparison {
            Comparison::Equal => (Float::OEq, Int::Eq, Int::Eq),
            Comparison::NotEqual => (Float::UNe, Int::Ne, Int::Ne),
            Comparison::Less => (Float::OLt, Int::SLt, Int::ULt),
            Comparison::LessEqual => (Float::OLe, Int::SLe, Int::ULe),
            Comparison::Greater => (Float::OGt, Int::SGt, Int::UGt),
            Comparison::GreaterEqual => (Float::OGe, Int::SGe, Int::UGe),
            Comparison::LessGreater => (Float::ONe, Int::Ne, Int::Ne),
            Comparison::Unordered => return self.float_compare(Float::Unordered, left, right),
        };
        if self.ty(left).lane().is_float() {
            return self.float_compare(float, left, right);
        }
        let condition = if is_signed { signed } else { unsigned };
        match self.function.as_bits(left) {
            Some(_) => self.int_compare(condition.swapped(), right, left),
            None => self.int_compare(condition, left, right),
        }
    }

    pub(super) fn is_nonzero(&mut self, operand: Operand) -> ValueId {
        if let Operand::Complex(real, imaginary) = operand {
            let [real, imaginary] = [real, imaginary].map(|part| self.is_nonzero(Operand::Value(part)));
            return self.binary(BinaryOp::Or, real, imaginary);
        }
        let (value, ty) = (operand.value(), self.ty(operand.value()));
        match self.function.as_bits(value) {
            Some(bits) if ty.is_scalar() && !ty.lane().is_float() => self.int(ir::Type::BOOL, bits != 0),
            _ => {
                let zero = self.bits(ty, 0);
                self.compare_values(Comparison::NotEqual, value, zero, false)
            }
        }
    }

    /// Whether a scalar is not zero, as a `Bool`.
    fn truth(&mut self, id: ExprId) -> ValueId {
        match self.hir.exprs[id].kind {
            ExprKind::Compare(comparison, left, right) => self.compare(comparison, left, right),
            ExprKind::Not(operand) => {
                let truth = self.truth(operand);
                self.unary(UnaryOp::Not, truth)
            }
            ExprKind::Convert(operand) if self.keeps_truth(id, operand) => self.truth(operand),
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                let is_or = matches!(self.hir.exprs[id].kind, ExprKind::Or(..));
                let [undecided, decided, join] = [(); 3].map(|()| self.new_block());
                self.condition(left, if is_or { [decided, undecided] } else { [undecided, decided] }, None, decided);
                let known = self.int(ir::Type::BOOL, is_or);
                self.jump(join, &[known], undecided);
                let last = self.truth(right);
                self.jump(join, &[last], join);
                self.function.add_param(join, ir::Type::BOOL)
            }
            _ => {
                let operand = self.operand(id);
                self.is_nonzero(operand)
            }
        }
    }

    /// The truth of a scalar as 0 or 1.
    pub(super) fn truth_as(&mut self, id: ExprId, ty: &Type) -> ValueId {
        let truth = self.truth(id);
        self.resize(truth, self.value_type(ty), false)
    }

    /// Whether a conversion's result is zero exactly when its operand is.
    fn keeps_truth(&self, conversion: ExprId, operand: ExprId) -> bool {
        match (&self.hir.exprs[operand].ty, &self.hir.exprs[conversion].ty) {
            (_, Type::Bool) | (Type::Bool, Type::Int(_)) => true,
            (Type::Int(from), Type::Int(to)) => from.bits <= to.bits,
            _ => false,
        }
    }

    /// Goes to the first target if the scalar is not zero and else to the second, then goes on building in `next`.
    pub(super) fn condition(&mut self, id: ExprId, targets: [BlockId; 2], expected: Option<bool>, next: BlockId) {
        with_stack_room(|| self.branch_on(id, targets, expected, next));
    }

    fn branch_on(&mut self, id: ExprId, targets: [BlockId; 2], expected: Option<bool>, next: BlockId) {
        let [if_true, if_false] = targets;
        let outer = self.move_to_expr(id);
        match self.hir.exprs[id].kind {
            ExprKind::Not(operand) => self.condition(operand, [if_false, if_true], expected.map(|it| !it), next),
            ExprKind::Convert(operand) if self.keeps_truth(id, operand) => {
                self.condition(operand, targets, expected, next)
            }
            ExprKind::And(left, right) => {
                let rest = self.new_block();
                self.condition(left, [rest, if_false], expected.filter(|&expected| expected), rest);
                self.condition(right, targets, expected, next);
            }
            ExprKind::Or(left, right) => {
                let rest = self.new_block();
                self.condition(left, [if_true, rest], expected.filter(|&expected| !expected), rest);
                self.condition(right, targets, expected, next);
            }
            ExprKind::Builtin(Builtin::Expect, ref arguments) => {
                let expectation = self.value(arguments[1]);
                let expected = self.function.as_bits(expectation).map(|bits| bits != 0);
                self.condition(arguments[0], targets, expected, next);
            }
            ExprKind::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), operand, zero)
                if self.is_integer_zero(zero) =>
            {
                let is_negated = comparison == Comparison::Equal;
                let targets = if is_negated { [if_false, if_true] } else { targets };
                self.condition(operand, targets, expected.map(|expected| expected != is_negated), next);
            }
            _ => {
                let condition = self.truth(id);
                let terminator = match self.function.as_bits(condition) {
                    Some(bits) => Terminator::Jump(if bits != 0 { if_true } else { if_false }.into()),
                    None => Terminator::Branch { condition, edges: targets.map(Edge::from), expected },
                };
                self.end_block(terminator, next);
            }
        }
        self.function.origin = outer;
    }

    fn is_integer_zero(&self, id: ExprId) -> bool {
        matches!(self.hir.exprs[id], hir::Expr { kind: ExprKind::Constant(0), ty: Type::Int(_) })
    }

    pub(super) fn conditional(&mut self, condition: ExprId, arms: [ExprId; 2], ty: &Type) -> Operand {
        let [then, otherwise, join] = [(); 3].map(|()| self.new_block());
        self.condition(condition, [then, otherwise], None, then);
        let temporary = matches!(ty, Type::Aggregate(_)).then(|| self.temporary(ty));
        for (arm, next) in arms.into_iter().zip([otherwise, join]) {
            let operand = self.operand(arm);
            let values = self.pass_on(operand, temporary, ty);
            self.jump(join, &values, next);
        }
        match ty {
            Type::Void => Operand::Void,
            Type::Aggregate(_) => temporary.map_or(Operand::Void, Operand::InMemory),
            Type::Complex(part) => {
                let [real, imaginary] = [(); 2].map(|()| self.function.add_param(join, lane_type(*part).into()));
                Operand::Complex(real, imaginary)
            }
            _ => Operand::Value(self.function.add_param(join, self.value_type(ty))),
        }
    }

    /// The block arguments that carry an operand to a join. An aggregate goes through the temporary.
    fn pass_on(&mut self, operand: Operand, temporary: Option<Address>, ty: &Type) -> Values {
        match (operand, temporary) {
            (_, Some(temporary)) => self.store(temporary, operand, ty),
            _ if *ty == Type::Void => {}
            (Operand::Complex(real, imaginary), _) => return Values::from_slice(&[real, imaginary]),
            _ => return Values::from_slice(&[operand.value()]),
        }
        Values::new()
    }
}
