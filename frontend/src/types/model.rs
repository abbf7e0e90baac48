//! The sizes, signedness and formats that a target gives to C's basic types.

use super::{FloatKind, IntKind, Type};
use crate::Options;
use crate::hir::{FloatType, IntType};
use crate::target::{Arch, LongDouble, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct DataModel {
    pub target: Target,
    /// For each [`IntKind`].
    integers: [IntType; IntKind::ALL.len()],
}

impl DataModel {
    pub fn new(options: &Options) -> Self {
        let integer = |kind: IntKind| IntType {
            bits: match kind.to_unsigned() {
                IntKind::Bool | IntKind::UnsignedChar => 8,
                IntKind::UnsignedShort => 16,
                IntKind::UnsignedInt => 32,
                IntKind::UnsignedLong => options.target.pointer_size() * 8,
                IntKind::UnsignedLongLong => 64,
                _ => 128,
            },
            is_signed: if kind == IntKind::Char { options.char_is_signed() } else { kind != kind.to_unsigned() },
        };
        Self { target: options.target, integers: IntKind::ALL.map(integer) }
    }

    pub fn int(&self, kind: IntKind) -> IntType {
        self.integers[kind as usize]
    }

    pub fn float(&self, kind: FloatKind) -> FloatType {
        match (kind, self.target.long_double()) {
            (FloatKind::BFloat16, _) => FloatType::BF16,
            (FloatKind::Float16 | FloatKind::Fp16, _) => FloatType::F16,
            (FloatKind::Float, _) => FloatType::F32,
            (FloatKind::Double, _) | (FloatKind::LongDouble, LongDouble::Double) => FloatType::F64,
            (FloatKind::LongDouble, LongDouble::X87) => FloatType::F80,
            (FloatKind::LongDouble | FloatKind::Float128, _) => FloatType::F128,
        }
    }

    /// The integer type of this width that `<stdint.h>` uses.
    pub fn int_of_width(&self, bits: u32, signed: bool) -> Option<IntKind> {
        use IntKind::{Int, Int128, Long, LongLong, Short, SignedChar};
        let mut kinds = [SignedChar, Short, Int, Long, LongLong, Int128].into_iter();
        let kind = kinds.find(|&kind| u32::from(self.int(kind).bits) == bits)?;
        Some(if signed { kind } else { kind.to_unsigned() })
    }

    /// Whether `kind` can hold `value`.
    pub fn fits(&self, value: i128, kind: IntKind) -> bool {
        match self.int(kind) {
            _ if kind == IntKind::Bool => matches!(value, 0 | 1),
            IntType { bits, is_signed: true } => matches!(value >> (bits - 1), 0 | -1),
            IntType { bits, is_signed: false } => value >= 0 && value >> (bits - 1) <= 1,
        }
    }

    pub fn size_type(&self) -> Type {
        Type::int(if self.target.arch == Arch::Arm { IntKind::UnsignedInt } else { IntKind::UnsignedLong })
    }

    pub fn ptrdiff_type(&self) -> Type {
        Type::int(if self.target.arch == Arch::Arm { IntKind::Int } else { IntKind::Long })
    }

    pub fn wchar_type(&self) -> Type {
        if self.target.wchar_is_signed() { Type::INT } else { Type::UNSIGNED }
    }

    /// The size of the largest object.
    pub fn size_limit(&self) -> u64 {
        if self.target.pointer_size() == 4 { u32::MAX.into() } else { (1 << 60) - 1 }
    }

    /// Whether unnamed bit-fields raise the alignment of their record, as the Arm conventions say.
    pub(super) fn unnamed_bit_fields_align(&self) -> bool {
        matches!(self.target.arch, Arch::Arm | Arch::AArch64)
    }
}
