//! Computes with `Bool`, `i8` and `i16` as `i32`.

use vcc_lowering::ir::{BinaryOp, CastOp, IntCondition, Op, Scalar, Type, UnaryOp, ValueId};
use vcc_lowering::opt::{possible_bits, signed_width};

use super::rewriter::{Legalizer, Outcome};

/// What the upper bits of a widened value must hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extension {
    Any,
    Zero,
    Sign,
}

impl Extension {
    fn signed_if(is_signed: bool) -> Extension {
        if is_signed { Extension::Sign } else { Extension::Zero }
    }
}

pub(super) fn is_narrow(ty: Type) -> bool {
    matches!(ty, Type::Scalar(Scalar::Bool | Scalar::I8 | Scalar::I16))
}

impl Legalizer<'_> {
    /// A narrow value as an `i32`. Other values are returned as they are.
    pub fn widen(&mut self, value: ValueId, extension: Extension) -> ValueId {
        match extension {
            _ if !is_narrow(self.ty(value)) => value,
            _ if self.function.is_undefined(value) && extension == Extension::Any => self.function.undefined(Type::I32),
            Extension::Any if let Some(source) = self.function.cast_operand(CastOp::Trunc, value) => {
                self.cast(CastOp::Trunc, source, Type::I32)
            }
            Extension::Any if self.function.is_constant(value) && self.ty(value) != Type::BOOL => {
                self.cast(CastOp::SExt, value, Type::I32)
            }
            Extension::Any | Extension::Zero => self.cast(CastOp::ZExt, value, Type::I32),
            Extension::Sign => self.cast(CastOp::SExt, value, Type::I32),
        }
    }

    /// The narrow value that an `i32` is the zero extension of.
    pub fn narrow_zero_extended(&mut self, number: ValueId, ty: Type) -> ValueId {
        let value = match self.function.cast_operand(CastOp::ZExt, number) {
            Some(source) if self.ty(source) == ty && ty != Type::BOOL => return source,
            _ if ty == Type::BOOL => self.compare_with(IntCondition::Ne, number, 0u8),
            _ => self.cast(CastOp::Trunc, number, ty),
        };
        if !self.function.is_constant(value) {
            self.zero_extended.insert(value, number);
        }
        value
    }

    fn narrow(&mut self, number: ValueId, ty: Type) -> ValueId {
        if ty != Type::BOOL {
            return self.cast(CastOp::Trunc, number, ty);
        }
        let bit =
            if possible_bits(&self.function, number) <= 1 { number } else { self.with(BinaryOp::And, number, 1u8) };
        self.narrow_zero_extended(bit, ty)
    }

    /// Rewrites an operation with a narrow operand or result, unless a selector may see it.
    pub fn promote(&mut self, op: &Op, args: &[ValueId], types: &[Type]) -> Option<Outcome> {
        let value = match *op {
            Op::Unary(op) => self.promote_unary(op, args[0]),
            Op::Binary(op) => self.promote_binary(op, args[0], args[1]),
            Op::IntCompare(condition) if is_narrow(self.ty(args[0])) => {
                let [left, right] =
                    [args[0], args[1]].map(|arg| self.widen(arg, Extension::signed_if(condition.is_signed())));
                self.compare(condition, left, right)
            }
            Op::Select if is_narrow(types[0]) => {
                let [if_true, if_false] = [args[1], args[2]].map(|arg| self.widen(arg, Extension::Any));
                let number = self.choose(args[0], if_true, if_false);
                self.narrow(number, types[0])
            }
            Op::Cast(op) => self.promote_cast(op, args[0], types[0])?,
            _ => return None,
        };
        Some(value.into())
    }

    fn promote_unary(&mut self, op: UnaryOp, operand: ValueId) -> ValueId {
        let ty = self.ty(operand);
        let unused = 32 - ty.lane().bits();
        if ty == Type::BOOL && op == UnaryOp::Not {
            if let Some(inst) = self.function.defining_inst(operand)
                && let Op::IntCompare(condition) = inst.op
            {
                return self.compare(condition.negated(), inst.args[0], inst.args[1]);
            }
            return self.with(BinaryOp::Xor, operand, 1u8);
        }
        let mut number = self.widen(
            operand,
            match op {
                UnaryOp::Abs => Extension::Sign,
                UnaryOp::Clz | UnaryOp::Popcount => Extension::Zero,
                _ => Extension::Any,
            },
        );
        if op == UnaryOp::Ctz {
            number = self.with(BinaryOp::Or, number, ty.lane().mask() + 1);
        }
        let result = self.unary(op, number);
        let result = match op {
            UnaryOp::Clz => self.with(BinaryOp::Sub, result, unused),
            UnaryOp::ByteSwap | UnaryOp::BitReverse => self.with(BinaryOp::LShr, result, unused),
            _ => result,
        };
        self.narrow(result, ty)
    }

    fn promote_binary(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> ValueId {
        use BinaryOp::*;
        let ty = self.ty(left);
        let lane = ty.lane();
        if op == RotateRight {
            return self.rotate_by_shifts(left, right);
        }
        let extension = if matches!(op, Add | Sub | Mul | And | Or | Xor | Shl) {
            Extension::Any
        } else {
            Extension::signed_if(op.is_signed())
        };
        let a = self.widen(left, extension);
        let b = self.widen(right, if matches!(op, Shl | LShr | AShr) { Extension::Zero } else { extension });
        let result = match op {
            SMulHigh | UMulHigh => {
                let product = self.binary(Mul, a, b);
                self.with(LShr, product, lane.bits())
            }
            SAddSat | UAddSat | SSubSat | USubSat => {
                let exact = self.binary(if matches!(op, SAddSat | UAddSat) { Add } else { Sub }, a, b);
                let (lowest, highest) =
                    if op.is_signed() { (!(lane.mask() >> 1), lane.mask() >> 1) } else { (0, lane.mask()) };
                let raised = self.with(SMax, exact, lowest);
                self.with(SMin, raised, highest)
            }
            _ => self.binary(op, a, b),
        };
        if ty == Type::BOOL && matches!(op, And | Or | Xor) {
            self.narrow_zero_extended(result, ty)
        } else {
            self.narrow(result, ty)
        }
    }

    fn promote_cast(&mut self, op: CastOp, operand: ValueId, ty: Type) -> Option<ValueId> {
        let from = self.ty(operand);
        Some(match op {
            CastOp::ZExt | CastOp::SExt | CastOp::Trunc if is_narrow(from) && is_narrow(ty) => {
                let number = self.widen(
                    operand,
                    if op == CastOp::Trunc { Extension::Any } else { Extension::signed_if(op == CastOp::SExt) },
                );
                self.narrow(number, ty)
            }
            CastOp::Trunc if ty == Type::BOOL => {
                let number = self.cast(CastOp::Trunc, operand, Type::I32);
                self.narrow(number, ty)
            }
            CastOp::SExt if from == Type::BOOL => {
                let bit = self.cast(CastOp::ZExt, operand, ty);
                self.unary(UnaryOp::Neg, bit)
            }
            CastOp::ZExt | CastOp::SExt => {
                let extended = self.known_extension(op, operand)?;
                self.resize(op, extended, ty)
            }
            CastOp::SToF | CastOp::UToF => {
                let number = self.widen(operand, Extension::signed_if(op == CastOp::SToF));
                self.cast(CastOp::SToF, number, ty)
            }
            CastOp::FToS | CastOp::FToU => {
                let number = self.cast(CastOp::FToS, operand, Type::I32);
                self.narrow(number, ty)
            }
            _ => return None,
        })
    }

    /// A wider value that already is the extension of a narrow one.
    fn known_extension(&self, op: CastOp, value: ValueId) -> Option<ValueId> {
        let lane = self.ty(value).lane();
        let source = self.function.cast_operand(CastOp::Trunc, value);
        match op {
            CastOp::SExt => source.filter(|&source| signed_width(&self.function, source) <= lane.bits()),
            _ => self
                .zero_extended
                .get(&value)
                .copied()
                .or(source.filter(|&source| possible_bits(&self.function, source) <= lane.mask())),
        }
    }
}
