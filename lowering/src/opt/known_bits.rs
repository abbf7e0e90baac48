//! What the few instructions before an integer say about its bits. For a vector the answer holds in every lane.

use crate::ir::{BinaryOp, CastOp, Function, Op, UnaryOp, ValueId};

/// How many instructions back an answer may look.
const DEPTH: u32 = 4;

/// The bits of a value that can be one.
pub fn possible_bits(function: &Function, value: ValueId) -> u128 {
    possible(function, value, DEPTH)
}

pub fn is_non_negative(function: &Function, value: ValueId) -> bool {
    possible_bits(function, value) & function.ty(value).lane().sign_bit() == 0
}

/// How many low bits hold the value as a signed number, the others being copies of its sign.
pub fn signed_width(function: &Function, value: ValueId) -> u32 {
    width(function, value, DEPTH)
}

/// Every bit up to the highest one that is set.
fn smeared(bits: u128) -> u128 {
    u128::MAX.checked_shr(bits.leading_zeros()).unwrap_or(0)
}

fn possible(function: &Function, value: ValueId, depth: u32) -> u128 {
    let lane = function.ty(value).lane();
    let all = lane.mask();
    let Some(inst) = function.defining_inst(value).filter(|_| depth > 0) else {
        return function.as_bits(value).unwrap_or(all);
    };
    let arg = |index: usize| possible(function, inst.args[index], depth - 1);
    let constant = || function.as_bits(inst.args[1]);
    let count = || constant().filter(|&count| count < lane.bits().into());
    let above = |zeros: u32| u128::MAX.checked_shl(zeros).unwrap_or(0);
    all & match inst.op {
        Op::Binary(BinaryOp::And) => arg(0) & arg(1),
        Op::Binary(BinaryOp::Or | BinaryOp::Xor | BinaryOp::UMax | BinaryOp::SMin | BinaryOp::SMax) => arg(0) | arg(1),
        Op::Binary(BinaryOp::UMin) => smeared(arg(0).min(arg(1))),
        Op::Binary(BinaryOp::Add) => {
            let (a, b) = (arg(0), arg(1));
            smeared(a.saturating_add(b)) & above((a | b).trailing_zeros())
        }
        Op::Binary(BinaryOp::Mul) => {
            let (a, b) = (arg(0), arg(1));
            smeared(a.saturating_mul(b)) & above(a.trailing_zeros() + b.trailing_zeros())
        }
        Op::Binary(BinaryOp::Shl) => count().map_or(all, |count| arg(0) << count),
        Op::Binary(BinaryOp::LShr) => count().map_or(all, |count| arg(0) >> count),
        Op::Binary(BinaryOp::AShr) => count().map_or(all, |count| (lane.signed(arg(0)) >> count) as u128),
        Op::Binary(BinaryOp::UDiv) => constant().and_then(|divisor| arg(0).checked_div(divisor)).map_or(all, smeared),
        Op::Binary(BinaryOp::URem) => constant().map_or(all, |divisor| smeared(divisor.wrapping_sub(1))),
        Op::Unary(UnaryOp::Clz | UnaryOp::Ctz | UnaryOp::Popcount) => smeared(lane.bits().into()),
        Op::Cast(CastOp::ZExt | CastOp::Trunc) => arg(0),
        Op::Cast(CastOp::SExt) => function.ty(inst.args[0]).lane().signed(arg(0)) as u128,
        Op::Select => arg(1) | arg(2),
        // A GPU's block has at most 1,024 threads, and its grid fewer than 2^31 blocks.
        Op::Target(name, _) if name.starts_with("sreg.tid") => 1023,
        Op::Target(name, _) if name.starts_with("sreg.ntid") => 2047,
        Op::Target(name, _) if name.contains("ctaid") => 0x7fff_ffff,
        _ => all,
    }
}

fn width(function: &Function, value: ValueId, depth: u32) -> u32 {
    let full = function.ty(value).lane().bits();
    if let Some(number) = function.as_signed(value) {
        return 129 - (number ^ (number >> 127)).leading_zeros();
    }
    let Some(inst) = function.defining_inst(value).filter(|_| depth > 0) else { return full };
    let arg = |index: usize| width(function, inst.args[index], depth - 1);
    full.min(match inst.op {
        Op::Cast(CastOp::SExt | CastOp::Trunc) => arg(0),
        Op::Binary(BinaryOp::AShr) => match function.as_bits(inst.args[1]) {
            Some(count) if count < full.into() => arg(0).saturating_sub(count as u32).max(1),
            _ => full,
        },
        Op::Binary(BinaryOp::Add | BinaryOp::Sub) => arg(0).max(arg(1)) + 1,
        Op::Binary(BinaryOp::Mul) => arg(0) + arg(1),
        Op::Binary(BinaryOp::Or | BinaryOp::Xor | BinaryOp::SMin | BinaryOp::SMax) => arg(0).max(arg(1)),
        Op::Select => arg(1).max(arg(2)),
        _ => 129 - possible(function, value, depth).leading_zeros(),
    })
}
