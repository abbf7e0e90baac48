//! Shorthand for adding instructions and ending blocks.

use vcc_frontend::hir;

use super::Builder;
use crate::ir::{
    BinaryOp, BlockId, CastOp, Constant, Cursor, Edge, FloatCondition, IntCondition, Op, Terminator, Type, UnaryOp,
    ValueId, values,
};
use crate::opt;
use crate::representation::{self, value_type};

impl Builder<'_> {
    pub(super) fn cursor(&mut self) -> Cursor<'_> {
        self.function.at(self.block)
    }

    pub(super) fn ty(&self, value: ValueId) -> Type {
        self.function.ty(value)
    }

    #[inline(always)]
    pub(super) fn value_type(&self, ty: &hir::Type) -> Type {
        value_type(ty, self.target)
    }

    pub(super) fn size_of(&self, ty: &hir::Type) -> u64 {
        representation::size_of(ty, self.target)
    }

    pub(super) fn alignment_of(&self, ty: &hir::Type) -> u32 {
        representation::alignment_of(ty, self.target)
    }

    pub(super) fn pointer_type(&self) -> Type {
        Type::pointer(self.target)
    }

    /// The integer as wide as a pointer.
    pub(super) fn word_type(&self) -> Type {
        self.pointer_type().as_int()
    }

    pub(super) fn int(&mut self, ty: Type, number: impl Into<i128>) -> ValueId {
        self.function.int(ty, number)
    }

    pub(super) fn bits(&mut self, ty: Type, bits: u128) -> ValueId {
        self.function.constant(ty, Constant::Bits(bits))
    }

    pub(super) fn word(&mut self, number: impl Into<i128>) -> ValueId {
        self.int(self.word_type(), number)
    }

    pub(super) fn pointer_constant(&mut self, constant: Constant) -> ValueId {
        self.function.constant(self.pointer_type(), constant)
    }

    pub(super) fn emit(&mut self, op: Op, args: &[ValueId], ty: Type) -> ValueId {
        self.cursor().value(op, args, ty)
    }

    pub(super) fn effect(&mut self, op: Op, args: &[ValueId]) {
        self.cursor().inst(op, args, &[]);
    }

    pub(super) fn unary(&mut self, op: UnaryOp, operand: ValueId) -> ValueId {
        self.cursor().unary(op, operand)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> ValueId {
        self.cursor().binary(op, left, right)
    }

    pub(super) fn binary_with(&mut self, op: BinaryOp, left: ValueId, right: impl Into<i128>) -> ValueId {
        let right = self.int(self.ty(left), right);
        self.binary(op, left, right)
    }

    /// A shift by a constant, which may be zero.
    pub(super) fn shift(&mut self, op: BinaryOp, value: ValueId, count: u32) -> ValueId {
        if count == 0 { value } else { self.binary_with(op, value, count) }
    }

    pub(super) fn cast(&mut self, op: CastOp, operand: ValueId, ty: Type) -> ValueId {
        self.cursor().cast(op, operand, ty)
    }

    /// Truncates or extends an integer.
    pub(super) fn resize(&mut self, value: ValueId, ty: Type, is_signed: bool) -> ValueId {
        let from = self.ty(value).lane();
        if let Some(bits) = self.function.as_bits(value) {
            return self.bits(ty, if is_signed { from.signed(bits) as u128 } else { bits });
        }
        let extension = if is_signed { CastOp::SExt } else { CastOp::ZExt };
        self.cast(if ty.lane().bits() < from.bits() { CastOp::Trunc } else { extension }, value, ty)
    }

    /// The first lanes of a vector. Any that it lacks are undefined.
    fn with_lanes(&mut self, vector: ValueId, count: u32) -> ValueId {
        let from = self.ty(vector);
        let lanes = (0..count).map(|lane| (lane < from.lane_count()).then_some(lane as u16));
        self.emit(Op::Shuffle(lanes.collect()), &[vector, vector], Type::Vector(from.lane(), count as u16))
    }

    /// The same bits in another type, truncated or extended as an integer if the sizes differ.
    pub(super) fn reinterpret(&mut self, value: ValueId, ty: Type, is_signed: bool) -> ValueId {
        let as_int = |ty: Type| Type::int(ty.lane().bits() * ty.lane_count());
        let from = self.ty(value);
        if from.size() == ty.size() {
            return self.cast(CastOp::Bitcast, value, ty);
        }
        if !from.lane_count().is_power_of_two() {
            let padded = self.with_lanes(value, from.lane_count().next_power_of_two());
            return self.reinterpret(padded, ty, is_signed);
        }
        if !ty.lane_count().is_power_of_two() {
            let padded = Type::Vector(ty.lane(), ty.lane_count().next_power_of_two() as u16);
            let padded = self.reinterpret(value, padded, is_signed);
            return self.with_lanes(padded, ty.lane_count());
        }
        let bits = self.cast(CastOp::Bitcast, value, as_int(from));
        let bits = self.resize(bits, as_int(ty), is_signed);
        self.cast(CastOp::Bitcast, bits, ty)
    }

    pub(super) fn int_compare(&mut self, condition: IntCondition, left: ValueId, right: ValueId) -> ValueId {
        self.emit(Op::IntCompare(condition), &[left, right], self.ty(left).comparison())
    }

    pub(super) fn compare_with(&mut self, condition: IntCondition, left: ValueId, right: impl Into<i128>) -> ValueId {
        let right = self.int(self.ty(left), right);
        self.int_compare(condition, left, right)
    }

    pub(super) fn float_compare(&mut self, condition: FloatCondition, left: ValueId, right: ValueId) -> ValueId {
        self.emit(Op::FloatCompare(condition), &[left, right], self.ty(left).comparison())
    }

    /// Chooses by the result of a comparison: as a whole by a `Bool`, or lane by lane by a mask.
    pub(super) fn select(&mut self, condition: ValueId, if_true: ValueId, if_false: ValueId) -> ValueId {
        let (mask_type, ty) = (self.ty(condition), self.ty(if_true));
        if mask_type == Type::BOOL {
            return self.emit(Op::Select, &[condition, if_true, if_false], ty);
        }
        let [if_true, if_false] = [if_true, if_false].map(|value| self.cast(CastOp::Bitcast, value, mask_type));
        let inverse = self.unary(UnaryOp::Not, condition);
        let kept = self.binary(BinaryOp::And, if_true, condition);
        let replaced = self.binary(BinaryOp::And, if_false, inverse);
        let merged = self.binary(BinaryOp::Or, kept, replaced);
        self.cast(CastOp::Bitcast, merged, ty)
    }

    pub(super) fn extract(&mut self, vector: ValueId, lane: u16) -> ValueId {
        self.emit(Op::Extract(lane), &[vector], self.ty(vector).lane().into())
    }

    pub(super) fn new_block(&mut self) -> BlockId {
        self.function.add_block()
    }

    /// Ends the current block and goes on in `next`.
    #[inline(always)]
    pub(super) fn end_block(&mut self, terminator: Terminator, next: BlockId) {
        let block = &mut self.function.blocks[self.block];
        // A jump that joins two paths is written nowhere.
        if !matches!(terminator, Terminator::Jump(_)) {
            block.exit = self.function.origin;
        }
        block.terminator = terminator;
        self.block = next;
    }

    /// Ends the current block. What follows is unreachable until a label.
    pub(super) fn leave(&mut self, terminator: Terminator) {
        let next = self.new_block();
        self.function.blocks[self.block].exit = self.function.origin;
        self.function.blocks[self.block].keeps_jump = opt::is_for_debugging(self.options);
        self.end_block(terminator, next);
    }

    pub(super) fn jump(&mut self, target: BlockId, args: &[ValueId], next: BlockId) {
        self.end_block(Terminator::Jump(Edge { target, args: values(args) }), next);
    }

    pub(super) fn fall_into(&mut self, target: BlockId) {
        self.jump(target, &[], target);
    }

    pub(super) fn branch(&mut self, condition: ValueId, targets: [BlockId; 2], next: BlockId) {
        self.end_block(Terminator::Branch { condition, edges: targets.map(Edge::from), expected: None }, next);
    }
}
