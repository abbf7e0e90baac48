//! Floating-point instructions, as functions of their source operands.

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use super::Result;
use super::integers::satisfies;
use super::program::{Instruction, Kind, Type};

/// Evaluates an expression with `$format` as the software type of a PTX type.
macro_rules! with_format {
    ($ty:expr, $format:ident => $value:expr) => {
        match ($ty.kind, $ty.bits) {
            (Kind::BrainFloat, _) => {
                type $format = BFloat;
                $value
            }
            (_, 16) => {
                type $format = Half;
                $value
            }
            (_, 32) => {
                type $format = Single;
                $value
            }
            _ => {
                type $format = Double;
                $value
            }
        }
    };
}

/// Every format's values are doubles.
pub fn to_double(ty: Type, bits: u64) -> f64 {
    match ty.bits {
        64 => f64::from_bits(bits),
        32 => f32::from_bits(bits as u32).into(),
        _ => {
            let wide: Double = with_format!(ty, F => F::from_bits((bits as u16).into()).convert(&mut false).value);
            f64::from_bits(wide.to_bits() as u64)
        }
    }
}

pub fn from_double(ty: Type, value: f64, round: Round) -> u64 {
    match ty.bits {
        64 => value.to_bits(),
        32 if round == Round::NearestTiesToEven => (value as f32).to_bits().into(),
        _ => {
            with_format!(ty, F => FloatConvert::<F>::convert_r(Double::from_bits(value.to_bits().into()), round, &mut false).value.to_bits() as u64)
        }
    }
}

fn rounding(inst: &Instruction) -> Round {
    let modes = [("rz", Round::TowardZero), ("rm", Round::TowardNegative), ("rp", Round::TowardPositive)];
    let is_named = |name: &str| inst.modifiers.iter().any(|modifier| modifier.trim_end_matches('i') == name);
    modes.into_iter().find(|mode| is_named(mode.0)).map_or(Round::NearestTiesToEven, |mode| mode.1)
}

pub fn evaluate(inst: &Instruction, sources: &[u64]) -> Result<u64> {
    let ty = inst.types[0];
    if !ty.is_pair {
        return single_value(inst, ty, sources);
    } else if inst.opcode == "cvt" || inst.opcode == "setp" {
        return inst.unmodelled();
    }
    let half = |shift: u32| {
        single_value(
            inst,
            Type { is_pair: false, ..ty },
            &sources.iter().map(|bits| bits >> shift & 0xffff).collect::<Vec<_>>(),
        )
    };
    Ok(half(0)? | half(16)? << 16)
}

fn single_value(inst: &Instruction, ty: Type, sources: &[u64]) -> Result<u64> {
    let source_type = inst.types.get(1).copied().unwrap_or(ty);
    let flush = |ty: Type, bits: u64| {
        if inst.has("ftz") && ty.bits == 32 && ty.is_float() && bits & 0x7f80_0000 == 0 { bits & 1 << 31 } else { bits }
    };
    let bits = [0, 1, 2].map(|index| flush(source_type, sources.get(index).copied().unwrap_or(0)));
    let [a, b, _] = bits.map(|bits| to_double(source_type, bits));
    if let "setp" | "testp" = inst.opcode.as_str() {
        return test(inst, a, b).map(u64::from);
    }
    inst.allow("rn rz rm rp rni rzi rmi rpi ftz sat approx full")?;
    let (round, sign) = (rounding(inst), 1 << (ty.bits - 1));
    let nearest = |value: f64| {
        if round == Round::NearestTiesToEven { Ok(from_double(ty, value, round)) } else { inst.unmodelled() }
    };
    let result = match inst.opcode.as_str() {
        "cvt" => convert(inst, ty, source_type, bits[0]),
        "add" | "sub" | "mul" | "div" | "fma" => arithmetic(&inst.opcode, ty, bits, round),
        "rcp" => arithmetic("div", ty, [from_double(ty, 1.0, round), bits[0], 0], round),
        "neg" => bits[0] ^ sign,
        "abs" => bits[0] & !sign,
        "copysign" => bits[0] & sign | bits[1] & !sign,
        "min" | "max" => {
            let first_wins = b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_lt() == (inst.opcode == "min");
            bits[usize::from(!first_wins)]
        }
        "sqrt" => nearest(a.sqrt())?,
        "rsqrt" => nearest(a.sqrt().recip())?,
        "ex2" => nearest(a.exp2())?,
        "lg2" => nearest(a.log2())?,
        "sin" => nearest(a.sin())?,
        "cos" => nearest(a.cos())?,
        "tanh" => nearest(a.tanh())?,
        _ => return inst.unmodelled(),
    };
    if inst.has("sat") && ty.is_float() {
        let value = to_double(ty, result);
        return Ok(from_double(ty, if value > 0.0 { value.min(1.0) } else { 0.0 }, round));
    }
    Ok(flush(ty, result))
}

pub fn arithmetic(opcode: &str, ty: Type, bits: [u64; 3], round: Round) -> u64 {
    macro_rules! natively {
        ($operands:expr) => {{
            let [a, b, c] = $operands;
            match opcode {
                "add" => a + b,
                "sub" => a - b,
                "mul" => a * b,
                "div" => a / b,
                _ => a.mul_add(b, c),
            }
            .to_bits()
        }};
    }
    match (round, ty.bits) {
        (Round::NearestTiesToEven, 32) => natively!(bits.map(|bits| f32::from_bits(bits as u32))).into(),
        (Round::NearestTiesToEven, 64) => natively!(bits.map(f64::from_bits)),
        _ => with_format!(ty, F => {
            let [a, b, c] = bits.map(|bits| F::from_bits(ty.read(bits) as u128));
            let result = match opcode {
                "add" => a.add_r(b, round),
                "sub" => a.sub_r(b, round),
                "mul" => a.mul_r(b, round),
                "div" => a.div_r(b, round),
                _ => a.mul_add_r(b, c, round),
            };
            result.value.to_bits() as u64
        }),
    }
}

fn test(inst: &Instruction, a: f64, b: f64) -> Result<bool> {
    let (name, order) = (inst.modifiers.first().map_or("", String::as_str), a.partial_cmp(&b));
    inst.allow(&format!("{name} ftz"))?;
    let (ordered, if_unordered) = name.strip_suffix('u').map_or((name, false), |name| (name, true));
    match name {
        "num" => Ok(order.is_some()),
        "nan" => Ok(order.is_none()),
        "notanumber" => Ok(a.is_nan()),
        "infinite" => Ok(a.is_infinite()),
        "finite" => Ok(a.is_finite()),
        _ => order.map_or(Some(if_unordered), |order| satisfies(ordered, order)).map_or_else(|| inst.unmodelled(), Ok),
    }
}

fn convert(inst: &Instruction, to: Type, from: Type, bits: u64) -> u64 {
    let round = rounding(inst);
    if !from.is_float() {
        let exact = Quad::from_i128(from.read(bits)).value;
        return with_format!(to, F => FloatConvert::<F>::convert_r(exact, round, &mut false).value.to_bits() as u64);
    }
    let mut value = to_double(from, bits);
    if inst.modifiers.iter().any(|modifier| modifier.ends_with('i')) {
        value = match round {
            Round::TowardZero => value.trunc(),
            Round::TowardNegative => value.floor(),
            Round::TowardPositive => value.ceil(),
            _ => value.round_ties_even(),
        };
    }
    if to.is_float() {
        return from_double(to, value, round);
    }
    let lowest = if to.kind == Kind::Signed { -(1 << (to.bits - 1)) } else { 0 };
    (value as i128).clamp(lowest, lowest + (1 << to.bits) - 1) as u64
}
