//! Builtins that take constants, or that look at their arguments without evaluating them.

use std::ops::RangeInclusive;

use super::table::Special;
use crate::hir::{Builtin, ExprId, ExprKind};
use crate::name;
use crate::sema::environment::{Entity, Global};
use crate::sema::expr::Value;
use crate::sema::{Checker, Reported, Result};
use crate::source::Span;
use crate::syntax::{BinaryOperator, Expr};
use crate::target::Arch;
use crate::types::{Length, TagKind, Type, TypeKind};

/// The features that libgcc and compiler-rt record, in the order of their bits: the first 32 in the last word of
/// `__cpu_model`, and the rest in `__cpu_features2`.
const CPU_FEATURES: &str = "cmov mmx popcnt sse sse2 sse3 ssse3 sse4.1 sse4.2 avx avx2 sse4a fma4 xop fma avx512f \
    bmi bmi2 aes pclmul avx512vl avx512bw avx512dq avx512cd avx512er avx512pf avx512vbmi avx512ifma avx5124vnniw \
    avx5124fmaps avx512vpopcntdq avx512vbmi2 gfni vpclmulqdq avx512vnni avx512bitalg avx512bf16 avx512vp2intersect \
    3dnow 3dnowp adx abm cldemote clflushopt clwb clzero cmpxchg16b cmpxchg8b enqcmd f16c fsgsbase fxsave hle ibt \
    lahf_lm lm lwp lzcnt movbe movdir64b movdiri mwaitx osxsave pconfig pku prefetchwt1 prfchw ptwrite rdpid rdrnd \
    rdseed rtm serialize sgx sha shstk tbm tsxldtrk vaes waitpkg wbnoinvd xsave xsavec xsaveopt xsaves amx-tile \
    amx-int8 amx-bf16 uintr hreset kl aeskle widekl avxvnni avx512fp16 x86-64 x86-64-v2 x86-64-v3 x86-64-v4";

impl Special {
    pub(super) fn takes_syntax(self) -> bool {
        matches!(self, Self::Assume | Self::ChooseExpr | Self::ClassifyType | Self::ConstantP | Self::ObjectSize)
    }
}

impl Checker<'_> {
    fn constant_argument(&mut self, argument: Value, range: RangeInclusive<i128>) -> Result<i128> {
        match self.integer_value(argument) {
            Some(value) if range.contains(&value) => Ok(value),
            Some(value) => {
                let (low, high) = range.into_inner();
                bail!(self, argument.span, "argument value {value} is outside the valid range [{low}, {high}]")
            }
            None => bail!(self, argument.span, "argument to this builtin must be a constant integer"),
        }
    }

    /// A builtin with a signature, whose arguments have been converted.
    pub(super) fn special_builtin(
        &mut self,
        special: Special,
        values: &[Value],
        result: Type,
        span: Span,
    ) -> Result<Value> {
        let mut optional = |index: usize, range, default| {
            values.get(index).map_or(Ok(default), |&it| self.constant_argument(it, range))
        };
        let (operation, operands) = match special {
            Special::Alloca => {
                let bits = optional(1, 8..=1 << 30, 0)? as u32;
                (
                    Builtin::Alloca {
                        align: (bits / 8).next_power_of_two().max(self.model.target.biggest_alignment()),
                    },
                    1,
                )
            }
            Special::Prefetch => {
                (Builtin::Prefetch { is_write: optional(1, 0..=1, 0)? == 1, locality: optional(2, 0..=3, 3)? as u8 }, 1)
            }
            Special::FrameAddress => (Builtin::FrameAddress(optional(0, 0..=0xFFFF, 0)? as u32), 0),
            Special::ReturnAddress => (Builtin::ReturnAddress(optional(0, 0..=0xFFFF, 0)? as u32), 0),
            Special::Expect => (Builtin::Expect, 2),
            Special::Identity | Special::AssumeAligned => return Ok(self.convert(values[0], result)),
            Special::ComplexPart(op) => return Ok(self.make(ExprKind::Unary(op, values[0].id), result, span)),
            Special::CpuInit | Special::CpuSupports if self.model.target.arch != Arch::X86_64 => {
                bail!(self, span, "builtin is not supported on this target")
            }
            Special::CpuInit => {
                return self.call_library("__cpu_indicator_init", result.function(&[], false), Vec::new(), span);
            }
            Special::CpuSupports => return self.cpu_supports(values[0]),
            _ => return Err(Reported),
        };
        Ok(self.make(
            ExprKind::Builtin(operation, values[..operands].iter().map(|value| value.id).collect()),
            result,
            span,
        ))
    }

    fn cpu_supports(&mut self, feature: Value) -> Result<Value> {
        let (span, text) = (feature.span, self.literal_text(feature).unwrap_or_default());
        let Some(bit) = CPU_FEATURES.split(' ').position(|known| known.as_bytes() == text) else {
            bail!(self, span, "invalid cpu feature string for builtin");
        };
        let (array, index) =
            if bit < 32 { (name!("__cpu_model"), 3) } else { (name!("__cpu_features2"), bit / 32 - 1) };
        let array = self.global_object(&Global::new(array, Type::UNSIGNED.array(Length::Unknown)), span);
        let word = self.subobject(array, Type::UNSIGNED, 4 * index as u64);
        let (word, mask) = (self.load(word), self.integer(1 << (bit % 32), Type::UNSIGNED, span));
        let masked = self.binary(BinaryOperator::And, word, mask, span)?;
        Ok(self.convert(masked, Type::BOOL))
    }

    pub(super) fn unevaluated_builtin(
        &mut self,
        special: Special,
        written: &[Expr],
        span: Span,
        close: Span,
    ) -> Result<Value> {
        match (special, written) {
            (Special::Assume, [condition]) => {
                self.unevaluated(condition)?;
                Ok(self.make(ExprKind::Zero, Type::VOID, span))
            }
            (Special::ChooseExpr, [condition, first, second]) => {
                let (chosen, other) =
                    if self.integer_constant(condition)? != 0 { (first, second) } else { (second, first) };
                self.unevaluated(other)?;
                self.expr(chosen)
            }
            (Special::ClassifyType, [operand]) => {
                let class = type_class(self.unevaluated(operand)?.ty);
                Ok(self.integer(class, Type::INT, span))
            }
            (Special::ConstantP, [operand]) => {
                let value = self.unevaluated(operand)?;
                let value = self.load(value);
                let is_constant = self.is_literal(value) || self.scalar_value(value).is_some();
                Ok(self.integer(is_constant.into(), Type::INT, span))
            }
            (Special::ObjectSize, [pointer, kind]) => {
                let pointer = self.unevaluated(pointer)?;
                let pointer = self.load(pointer).id;
                let kind = self.rvalue(kind)?;
                let unknown = if self.constant_argument(kind, 0..=3)? < 2 { -1 } else { 0 };
                let size = self.object_size(pointer).map_or(unknown, i128::from);
                Ok(self.integer(size, self.model.size_type(), span))
            }
            _ => {
                let expected = [Special::ObjectSize, Special::ChooseExpr]
                    .iter()
                    .position(|&it| it == special)
                    .map_or(1, |at| at + 2);
                let arguments = self.arguments(written)?;
                self.check_argument_count(&arguments, expected, false, close).and(Err(Reported))
            }
        }
    }

    /// The bytes from a pointer to the end of the variable that it plainly points into.
    pub(super) fn object_size(&mut self, pointer: ExprId) -> Option<u64> {
        let ty = match self.body.exprs[pointer].kind {
            ExprKind::Offset(base, offset) => return self.object_size(base)?.checked_sub(offset.try_into().ok()?),
            ExprKind::LocalAddress(local) => self.scopes.variables.iter().find(|variable| variable.local == local)?.ty,
            ExprKind::SymbolAddress(symbol) => match self.find(symbol.name)? {
                Entity::Global(global) if self.symbol(&global) == symbol => global.ty,
                _ => return None,
            },
            _ => return None,
        };
        let is_open = self.record_of(ty).is_some_and(|record| record.has_flexible_array);
        self.layout(ty).filter(|layout| !is_open && layout.size > 0).map(|layout| layout.size)
    }
}

/// GCC's number for a kind of type.
fn type_class(ty: Type) -> i128 {
    match ty.kind() {
        TypeKind::Void => 0,
        _ if ty.is_bool() => 4,
        TypeKind::Int(_) | TypeKind::Enum(..) => 1,
        TypeKind::Pointer(_) | TypeKind::Array(..) | TypeKind::Function(_) => 5,
        TypeKind::Float(_) => 8,
        TypeKind::Complex(_) => 9,
        TypeKind::Record(tag) if tag.kind == TagKind::Union => 13,
        TypeKind::Record(_) => 12,
        TypeKind::Vector(_) => 19,
        _ => -1,
    }
}
