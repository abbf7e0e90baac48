//! Floating-point arithmetic in the target's formats, exact whatever the host, rounding to nearest even.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Category, Float, FloatConvert, Round};

use crate::hir::{BinaryOp, Builtin, FloatTest, FloatType, IntType};

/// Evaluates `$body` with `$F` naming the implementation of a format.
macro_rules! in_format {
    ($format:expr, $F:ident => $body:expr) => {
        in_format!($format, $F, $body, F16 Half, BF16 BFloat, F32 Single, F64 Double, F80 X87DoubleExtended, F128 Quad)
    };
    ($format:expr, $F:ident, $body:expr, $($variant:ident $implementation:ident),*) => {
        match $format {
            $(FloatType::$variant => {
                type $F = $implementation;
                $body
            })*
        }
    };
}

/// Every format is a subset of binary128, so this is exact.
fn widen(format: FloatType, bits: u128) -> Quad {
    in_format!(format, F => F::from_bits(bits).convert(&mut false).value)
}

fn narrow(format: FloatType, value: Quad) -> u128 {
    in_format!(format, F => FloatConvert::<F>::convert(value, &mut false).value.to_bits())
}

pub(super) fn convert(from: FloatType, to: FloatType, bits: u128) -> u128 {
    if from == to { bits } else { narrow(to, widen(from, bits)) }
}

/// The bits of a decimal or hexadecimal literal, and whether it overflowed to infinity.
pub(in crate::sema) fn parse(format: FloatType, digits: &str) -> Option<(u128, bool)> {
    let bits = match format {
        FloatType::F32 if let Ok(value) = digits.parse::<f32>() => value.to_bits().into(),
        FloatType::F64 if let Ok(value) = digits.parse::<f64>() => value.to_bits().into(),
        _ => in_format!(format, F => F::from_str_r(digits, Round::NearestTiesToEven).ok()?.value.to_bits()),
    };
    Some((bits, in_format!(format, F => F::from_bits(bits).is_infinite())))
}

/// Infinity, or a NaN with this payload that is quiet or not.
pub(in crate::sema) fn special(format: FloatType, nan: Option<(Option<u128>, bool)>) -> u128 {
    in_format!(format, F => match nan {
        None => F::INFINITY.to_bits(),
        Some((payload, true)) => F::qnan(payload).to_bits(),
        Some((payload, false)) => F::snan(payload).to_bits(),
    })
}

pub(super) fn from_integer(format: FloatType, bits: u128, is_signed: bool) -> u128 {
    in_format!(format, F => {
        let rounded = if is_signed { F::from_i128(bits.cast_signed()) } else { F::from_u128(bits) };
        rounded.value.to_bits()
    })
}

/// Rounds towards zero; a value out of range gives the nearest end of it.
pub(super) fn to_integer(format: FloatType, bits: u128, int: IntType) -> u128 {
    let (value, width) = (widen(format, bits), int.bits.into());
    if int.is_signed { value.to_i128(width).value.cast_unsigned() } else { value.to_u128(width).value }
}

fn sign_bit(format: FloatType) -> u128 {
    in_format!(format, F => 1 << (F::BITS - 1))
}

pub(super) fn negate(format: FloatType, bits: u128) -> u128 {
    bits ^ sign_bit(format)
}

pub(super) fn compare(format: FloatType, left: u128, right: u128) -> Option<Ordering> {
    widen(format, left).partial_cmp(&widen(format, right))
}

pub(super) fn arithmetic(op: BinaryOp, format: FloatType, left: u128, right: u128) -> Option<u128> {
    in_format!(format, F => {
        let (left, right) = (F::from_bits(left), F::from_bits(right));
        let result = match op {
            BinaryOp::Add => left + right,
            BinaryOp::Subtract => left - right,
            BinaryOp::Multiply => left * right,
            BinaryOp::Divide => left / right,
            _ => return None,
        };
        Some(result.value.to_bits())
    })
}

pub(super) fn builtin(builtin: Builtin, format: FloatType, arguments: &[u128]) -> Option<u128> {
    let (bits, sign) = (*arguments.last()?, sign_bit(format));
    let (category, is_subnormal) =
        in_format!(format, F => (F::from_bits(bits).category(), F::from_bits(bits).is_denormal()));
    let is_negative = bits & sign != 0;
    Some(match builtin {
        Builtin::Abs => bits & !sign,
        Builtin::CopySign => arguments[0] & !sign | bits & sign,
        Builtin::Min | Builtin::Max => match compare(format, arguments[0], bits)? {
            Ordering::Equal => return None,
            ordering => arguments[usize::from(ordering.is_lt() == (builtin == Builtin::Max))],
        },
        Builtin::Test(FloatTest::InfinitySign) if category == Category::Infinity && is_negative => u128::MAX,
        Builtin::Test(test) => u128::from(match test {
            FloatTest::IsNan => category == Category::NaN,
            FloatTest::IsInfinite | FloatTest::InfinitySign => category == Category::Infinity,
            FloatTest::IsFinite => matches!(category, Category::Normal | Category::Zero),
            FloatTest::IsNormal => category == Category::Normal && !is_subnormal,
            FloatTest::SignBit => is_negative,
        }),
        Builtin::FpClassify => match category {
            Category::NaN => arguments[0],
            Category::Infinity => arguments[1],
            Category::Normal => arguments[2 + usize::from(is_subnormal)],
            Category::Zero => arguments[4],
        },
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_round_once_in_each_format() {
        assert_eq!(parse(FloatType::F16, "0.1"), Some((0x2E66, false)));
        assert_eq!(parse(FloatType::F80, "0.1"), Some((0x3FFB_CCCC_CCCC_CCCC_CCCD, false)));
        assert_eq!(parse(FloatType::F64, "0x1.8p1"), Some((3.0_f64.to_bits().into(), false)));
        assert_eq!(parse(FloatType::F32, "1e39"), Some((0x7F80_0000, true)));
    }

    #[test]
    fn narrowing_rounds_to_nearest_even() {
        assert_eq!(convert(FloatType::F64, FloatType::BF16, 0.1_f64.to_bits().into()), 0x3DCD);
        assert_eq!(convert(FloatType::F32, FloatType::F16, 2049.0_f32.to_bits().into()), 0x6800);
    }
}
