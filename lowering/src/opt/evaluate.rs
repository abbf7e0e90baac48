//! Computes one lane of an operation on constants.
//!
//! The answer is `None` wherever targets differ or the result is unspecified: for a NaN, a division by zero, an
//! oversized shift or a conversion out of range. The instruction then stays, and the hardware decides.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use crate::ir::{BinaryOp, CastOp, FloatCondition, Op, Scalar, UnaryOp};

/// Evaluates `$body` with `$float` naming the soft-float type of a scalar.
macro_rules! with_float {
    ($scalar:expr, $float:ident => $body:expr) => {
        with_float!($scalar, $float => $body; F16 Half Bf16 BFloat F32 Single F64 Double F80 X87DoubleExtended F128 Quad)
    };
    ($scalar:expr, $float:ident => $body:expr; $($variant:ident $ty:ident)*) => {
        match $scalar {
            $(Scalar::$variant => {
                type $float = $ty;
                $body
            })*
            other => panic!("{other} is not a floating-point type"),
        }
    };
}

/// The bits of a lane-wise operation's result, which has lanes of type `to`, for operands of type `from`.
pub fn evaluate(op: &Op, from: Scalar, to: Scalar, args: &[u128]) -> Option<u128> {
    let truth = |holds: bool| if holds { u128::MAX } else { 0 };
    let bits = match (op, args) {
        (&Op::Unary(UnaryOp::FNeg), &[a]) => a ^ from.sign_bit(),
        (&Op::Unary(UnaryOp::FAbs), &[a]) => a & !from.sign_bit(),
        (&Op::Binary(BinaryOp::CopySign), &[a, b]) => a & !from.sign_bit() | b & from.sign_bit(),
        (&Op::Unary(op), &[a]) if !op.is_float() => integer_unary(op, from, a)?,
        (&Op::Binary(op), &[a, b]) if !op.is_float() => integer_binary(op, from, a, b)?,
        (&Op::IntCompare(condition), &[a, b]) => truth(condition.holds(from, a, b)),
        (&Op::FloatCompare(condition), &[a, b]) => {
            truth(holds(condition, with_float!(from, F => F::from_bits(a).partial_cmp(&F::from_bits(b)))))
        }
        (&Op::Cast(op), &[a]) => cast(op, from, to, a)?,
        _ => with_float!(from, F => float_arithmetic::<F>(op, from, args))?,
    };
    Some(bits & to.mask())
}

/// The bits of the nearest number of a floating-point type.
pub fn float_bits(lane: Scalar, number: f64) -> u128 {
    cast(CastOp::FExt, Scalar::F64, lane, number.to_bits().into()).expect("the number is not a NaN")
}

pub fn is_denormal(lane: Scalar, bits: u128) -> bool {
    lane.is_float() && with_float!(lane, F => F::from_bits(bits).is_denormal())
}

/// The reciprocal of a power of two, if multiplying by it is exactly the same as dividing.
pub fn exact_reciprocal(lane: Scalar, bits: u128) -> Option<u128> {
    with_float!(lane, F => F::from_bits(bits).get_exact_inverse().map(F::to_bits))
}

fn integer_unary(op: UnaryOp, lane: Scalar, a: u128) -> Option<u128> {
    let unused = 128 - lane.bits();
    Some(match op {
        UnaryOp::Neg => a.wrapping_neg(),
        UnaryOp::Not => !a,
        UnaryOp::Abs => lane.signed(a).unsigned_abs(),
        UnaryOp::Clz => (a.leading_zeros() - unused).into(),
        UnaryOp::Ctz => a.trailing_zeros().min(lane.bits()).into(),
        UnaryOp::Popcount => a.count_ones().into(),
        UnaryOp::ByteSwap => a.swap_bytes() >> unused,
        UnaryOp::BitReverse => a.reverse_bits() >> unused,
        _ => return None,
    })
}

fn integer_binary(op: BinaryOp, lane: Scalar, a: u128, b: u128) -> Option<u128> {
    let (width, signed_a, signed_b) = (lane.bits(), lane.signed(a), lane.signed(b));
    let count = (b < width.into()).then_some(b as u32);
    let saturate = |number: i128| number.clamp(lane.signed(lane.sign_bit()), (lane.mask() >> 1) as i128) as u128;
    Some(match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::SMulHigh if width <= 64 => ((signed_a * signed_b) >> width) as u128,
        BinaryOp::UMulHigh if width <= 64 => (a * b) >> width,
        BinaryOp::SDiv => signed_a.checked_div(signed_b)? as u128,
        BinaryOp::UDiv => a.checked_div(b)?,
        BinaryOp::SRem => signed_a.checked_rem(signed_b)? as u128,
        BinaryOp::URem => a.checked_rem(b)?,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << count?,
        BinaryOp::LShr => a >> count?,
        BinaryOp::AShr => (signed_a >> count?) as u128,
        BinaryOp::RotateRight => {
            let count = b as u32 % width;
            a >> count | a << ((width - count) % width)
        }
        BinaryOp::SMin => signed_a.min(signed_b) as u128,
        BinaryOp::SMax => signed_a.max(signed_b) as u128,
        BinaryOp::UMin => a.min(b),
        BinaryOp::UMax => a.max(b),
        BinaryOp::SAddSat => saturate(signed_a.saturating_add(signed_b)),
        BinaryOp::UAddSat => a.saturating_add(b).min(lane.mask()),
        BinaryOp::SSubSat => saturate(signed_a.saturating_sub(signed_b)),
        BinaryOp::USubSat => a.saturating_sub(b),
        _ => return None,
    })
}

fn holds(condition: FloatCondition, order: Option<Ordering>) -> bool {
    use FloatCondition::*;
    let Some(order) = order else { return matches!(condition, UEq | UNe | ULt | ULe | UGt | UGe | Unordered) };
    match condition {
        OEq | UEq => order.is_eq(),
        ONe | UNe => order.is_ne(),
        OLt | ULt => order.is_lt(),
        OLe | ULe => order.is_le(),
        OGt | UGt => order.is_gt(),
        OGe | UGe => order.is_ge(),
        Ordered => true,
        Unordered => false,
    }
}

fn float_arithmetic<F: Float>(op: &Op, lane: Scalar, args: &[u128]) -> Option<u128> {
    let arg = |index: usize| F::from_bits(args[index]);
    let result = match op {
        Op::Unary(UnaryOp::Sqrt) if lane == Scalar::F32 => {
            F::from_bits(f32::from_bits(args[0] as u32).sqrt().to_bits().into())
        }
        Op::Unary(UnaryOp::Sqrt) if lane == Scalar::F64 => {
            F::from_bits(f64::from_bits(args[0] as u64).sqrt().to_bits().into())
        }
        Op::Unary(UnaryOp::Floor) => arg(0).round_to_integral(Round::TowardNegative).value,
        Op::Unary(UnaryOp::Ceil) => arg(0).round_to_integral(Round::TowardPositive).value,
        Op::Unary(UnaryOp::RoundToZero) => arg(0).round_to_integral(Round::TowardZero).value,
        Op::Unary(UnaryOp::RoundToEven) => arg(0).round_to_integral(Round::NearestTiesToEven).value,
        Op::Binary(BinaryOp::FAdd) => (arg(0) + arg(1)).value,
        Op::Binary(BinaryOp::FSub) => (arg(0) - arg(1)).value,
        Op::Binary(BinaryOp::FMul) => (arg(0) * arg(1)).value,
        Op::Binary(BinaryOp::FDiv) => (arg(0) / arg(1)).value,
        Op::Fma => arg(0).mul_add(arg(1), arg(2)).value,
        Op::MulAdd => {
            let rounded_twice = ((arg(0) * arg(1)).value + arg(2)).value;
            Some(arg(0).mul_add(arg(1), arg(2)).value).filter(|fused| fused.bitwise_eq(rounded_twice))?
        }
        _ => return None,
    };
    (!result.is_nan()).then(|| result.to_bits())
}

fn cast(op: CastOp, from: Scalar, to: Scalar, bits: u128) -> Option<u128> {
    match op {
        CastOp::Trunc | CastOp::ZExt | CastOp::Bitcast => Some(bits),
        CastOp::SExt => Some(from.signed(bits) as u128),
        CastOp::SToF => Some(with_float!(to, F => F::from_i128(from.signed(bits)).value.to_bits())),
        CastOp::UToF => Some(with_float!(to, F => F::from_u128(bits).value.to_bits())),
        CastOp::FTrunc | CastOp::FExt => {
            // Binary128 holds every other format exactly, so this rounds once.
            let exact: Quad = with_float!(from, F => F::from_bits(bits).convert(&mut false).value);
            (!exact.is_nan())
                .then(|| with_float!(to, F => FloatConvert::<F>::convert(exact, &mut false).value.to_bits()))
        }
        CastOp::FToS | CastOp::FToU => {
            let width = to.bits() as usize;
            let result = with_float!(from, F => {
                let number = F::from_bits(bits);
                if op == CastOp::FToS { number.to_i128(width).map(|number| number as u128) } else { number.to_u128(width) }
            });
            (!result.status.contains(Status::INVALID_OP)).then_some(result.value)
        }
    }
}
