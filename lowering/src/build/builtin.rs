//! The built-in functions that mean the same on every target.

use vcc_frontend::hir::{self, Builtin, Comparison, ExprId, Reduction, Type};
use vcc_frontend::target::Arch;

use super::{Address, Builder, Operand};
use crate::ir::{self, Access, BinaryOp, IntCondition, Op, Terminator, UnaryOp, ValueId};
use crate::representation::is_signed;

impl Builder<'_> {
    pub(super) fn builtin(&mut self, builtin: Builtin, arguments: &[ExprId], ty: &Type) -> Operand {
        if builtin == Builtin::DevicePrintf {
            return self.device_printf(arguments, ty);
        }
        let values = self.values(arguments);
        if builtin == Builtin::VaArg {
            return self.va_arg(values[0], ty);
        }
        let signs: Vec<bool> = arguments.iter().map(|&id| is_signed(&self.hir.exprs[id].ty)).collect();
        match self.builtin_value(builtin, &values, &signs) {
            Some(value) if *ty != Type::Void => {
                let is_signed = match builtin {
                    _ if self.ty(value) == ir::Type::BOOL => false,
                    Builtin::Test(_) => true,
                    _ => signs.first() == Some(&true),
                };
                Operand::Value(self.convert_value(value, self.value_type(ty), [is_signed, self::is_signed(ty)]))
            }
            _ => self.zero(ty),
        }
    }

    /// `signs` tells which arguments are signed integers.
    fn builtin_value(&mut self, builtin: Builtin, values: &[ValueId], signs: &[bool]) -> Option<ValueId> {
        use Builtin::*;
        let by_sign = |signed, unsigned| if signs[0] { signed } else { unsigned };
        Some(match (builtin, values) {
            (CountLeadingZeros, &[value]) => self.unary(UnaryOp::Clz, value),
            (CountTrailingZeros, &[value]) => self.unary(UnaryOp::Ctz, value),
            (CountLeadingSignBits, &[value]) => {
                let sign = self.shift(BinaryOp::AShr, value, self.ty(value).lane().bits() - 1);
                let magnitude = self.binary(BinaryOp::Xor, value, sign);
                let zeros = self.unary(UnaryOp::Clz, magnitude);
                self.binary_with(BinaryOp::Sub, zeros, 1)
            }
            (FindFirstSet, &[value]) => {
                let zeros = self.unary(UnaryOp::Ctz, value);
                let position = self.binary_with(BinaryOp::Add, zeros, 1);
                let is_zero = self.compare_with(IntCondition::Eq, value, 0);
                self.select(is_zero, value, position)
            }
            (PopCount, &[value]) => self.unary(UnaryOp::Popcount, value),
            (Parity, &[value]) => {
                let count = self.unary(UnaryOp::Popcount, value);
                self.binary_with(BinaryOp::And, count, 1)
            }
            (ByteSwap, &[value]) => self.unary(UnaryOp::ByteSwap, value),
            (BitReverse, &[value]) => self.unary(UnaryOp::BitReverse, value),
            (RotateRight, &[value, count]) => self.binary(BinaryOp::RotateRight, value, count),
            (RotateLeft, &[value, count]) => {
                let count = self.negate(count);
                self.binary(BinaryOp::RotateRight, value, count)
            }
            (Overflow { op, result }, &[left, right, pointer]) => {
                let (wrapped, overflow) = self.checked_arithmetic(op, [(left, signs[0]), (right, signs[1])], result);
                self.store_value(Address::new(pointer, u32::from(result.bits / 8)), wrapped);
                overflow
            }

            (Abs, &[value]) if self.ty(value).lane().is_float() => self.unary(UnaryOp::FAbs, value),
            (Abs, &[value]) => self.unary(UnaryOp::Abs, value),
            (Min, &[left, right]) => self.extremum(Comparison::Less, left, right, signs[0]),
            (Max, &[left, right]) => self.extremum(Comparison::Greater, left, right, signs[0]),
            (SaturatingAdd, &[left, right]) => self.binary(by_sign(BinaryOp::SAddSat, BinaryOp::UAddSat), left, right),
            (SaturatingSubtract, &[left, right]) => {
                self.binary(by_sign(BinaryOp::SSubSat, BinaryOp::USubSat), left, right)
            }
            (Sqrt, &[value]) => self.unary(UnaryOp::Sqrt, value),
            (Fma, _) => self.emit(Op::Fma, values, self.ty(values[0])),
            (CopySign, &[magnitude, sign]) => self.binary(BinaryOp::CopySign, magnitude, sign),
            (Round(rounding), &[value]) => self.round(rounding, value),
            (Reduce(reduction), &[vector]) => self.reduce(reduction, vector, signs[0]),
            (Select, &[mask, if_true, if_false]) => {
                let mask = self.compare_with(IntCondition::Ne, mask, 0);
                let mask = self.resize(mask, self.ty(if_true).as_int(), true);
                self.select(mask, if_true, if_false)
            }
            (Test(test), &[value]) => self.float_test(test, value),
            (FpClassify, &[ref classes @ .., value]) => self.classify_float(classes, value),

            (MemCopy, &[destination, ..]) => {
                self.effect(Op::MemCopy(Access::aligned(1)), values);
                destination
            }
            (MemMove, &[destination, source, size]) => self.move_memory(destination, source, size),
            (MemSet, &[destination, byte, size]) => {
                let byte = self.resize(byte, ir::Type::I8, false);
                self.effect(Op::MemSet(Access::aligned(1)), &[destination, byte, size]);
                destination
            }
            (Alloca { align }, _) => self.emit(Op::DynamicAlloc { align }, values, self.pointer_type()),

            (Expect, &[value, _]) => value,
            (FrameAddress(depth), _) => self.frame_address(depth),
            (ReturnAddress(0), _) => self.emit(Op::ReturnAddress, &[], self.pointer_type()),
            (ReturnAddress(depth), _) => {
                let word = self.target.pointer_size().into();
                let record = Address::new(self.frame_address(depth), word);
                let link = self.offset(record, word);
                self.load_value(link, self.pointer_type())
            }
            (ThreadPointer, _) => self.emit(Op::ThreadPointer, &[], self.pointer_type()),
            _ => {
                self.builtin_effect(builtin, values);
                return None;
            }
        })
    }

    fn builtin_effect(&mut self, builtin: Builtin, values: &[ValueId]) {
        match (builtin, values) {
            (Builtin::Prefetch { is_write, locality }, _) => {
                self.effect(Op::Prefetch { write: is_write, locality }, values)
            }
            (Builtin::Unreachable, _) => self.leave(Terminator::Unreachable),
            (Builtin::Trap, _) => {
                self.effect(Op::Trap, &[]);
                self.leave(Terminator::Unreachable);
            }
            (Builtin::DebugTrap, _) => self.volatile_asm(match self.target.arch {
                Arch::X86_64 => "int3",
                Arch::AArch64 => "brk #0xf000",
                Arch::Arm => "bkpt #0",
                Arch::Nvptx64 => "brkpt;",
            }),
            (Builtin::VaStart, &[list]) => self.va_start(list),
            (Builtin::VaCopy, &[destination, source]) => self.va_copy(destination, source),
            _ => panic!("{builtin:?} does not take {} arguments", values.len()),
        }
    }

    /// The operand that stands in this relation to the other. A NaN loses to any number.
    pub(super) fn extremum(&mut self, relation: Comparison, left: ValueId, right: ValueId, is_signed: bool) -> ValueId {
        if self.ty(left).lane().is_float() {
            let left_wins = self.compare_values(relation, left, right, false);
            let right_is_nan = self.compare_values(Comparison::Unordered, right, right, false);
            let takes_left = self.binary(BinaryOp::Or, left_wins, right_is_nan);
            return self.select(takes_left, left, right);
        }
        let op = match (relation == Comparison::Less, is_signed) {
            (true, true) => BinaryOp::SMin,
            (true, false) => BinaryOp::UMin,
            (false, true) => BinaryOp::SMax,
            (false, false) => BinaryOp::UMax,
        };
        self.binary(op, left, right)
    }

    /// Folds the upper lanes onto the lower ones while their number is even, then combines the rest one by one.
    fn reduce(&mut self, reduction: Reduction, mut vector: ValueId, is_signed: bool) -> ValueId {
        let combine = |builder: &mut Self, left, right| match reduction {
            Reduction::Add => builder.arithmetic(hir::BinaryOp::Add, left, right, is_signed),
            Reduction::Multiply => builder.arithmetic(hir::BinaryOp::Multiply, left, right, is_signed),
            Reduction::And => builder.binary(BinaryOp::And, left, right),
            Reduction::Or => builder.binary(BinaryOp::Or, left, right),
            Reduction::Xor => builder.binary(BinaryOp::Xor, left, right),
            Reduction::Min => builder.extremum(Comparison::Less, left, right, is_signed),
            Reduction::Max => builder.extremum(Comparison::Greater, left, right, is_signed),
        };
        let ty = self.ty(vector);
        let lanes = ty.lane_count() as u16;
        let mut live = lanes;
        while live.is_multiple_of(2) {
            live /= 2;
            let upper = (0..lanes).map(|lane| (lane < live).then_some(lane + live)).collect();
            let upper = self.emit(Op::Shuffle(upper), &[vector, vector], ty);
            vector = combine(self, vector, upper);
        }
        let first = self.extract(vector, 0);
        (1..live).fold(first, |total, lane| {
            let lane = self.extract(vector, lane);
            combine(self, total, lane)
        })
    }

    /// A move that fits a register reads everything before it writes.
    fn move_memory(&mut self, destination: ValueId, source: ValueId, size: ValueId) -> ValueId {
        if let Some(size @ (1 | 2 | 4 | 8)) = self.function.as_bits(size) {
            let bytes = self.load_value(Address::new(source, 1), ir::Type::int(size as u32 * 8));
            self.store_value(Address::new(destination, 1), bytes);
            return destination;
        }
        let arguments = [(destination, &Type::Pointer), (source, &Type::Pointer), (size, &self.size_type())];
        self.call_library("memmove", &arguments, &Type::Pointer).value()
    }

    pub(super) fn size_type(&self) -> Type {
        Type::int(self.target.pointer_size() * 8, false)
    }

    /// Each frame record starts with the address of the caller's.
    fn frame_address(&mut self, depth: u32) -> ValueId {
        let own = self.emit(Op::FrameAddress, &[], self.pointer_type());
        (0..depth).fold(own, |frame, _| {
            self.load_value(Address::new(frame, self.target.pointer_size().into()), self.pointer_type())
        })
    }
}
