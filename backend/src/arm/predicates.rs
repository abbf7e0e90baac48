//! The conditions that the form tables name after `when`.

use vcc_lowering::ir::{BinaryOp, Constant, Function, Inst, Op, ValueId};

use super::codecs::rotated;
pub use crate::select::shifts_fill_lane;

fn alignment(inst: &Inst) -> u32 {
    match inst.op {
        Op::Load(access) | Op::Store(access) => access.align,
        _ => unreachable!("only loads and stores are asked for their alignment"),
    }
}

pub fn is_word_aligned(_: &Function, inst: &Inst) -> bool {
    alignment(inst) >= 4
}

pub fn is_aligned_to_8(_: &Function, inst: &Inst) -> bool {
    alignment(inst) >= 8
}

pub fn is_aligned_to_16(_: &Function, inst: &Inst) -> bool {
    alignment(inst) >= 16
}

/// Whether a word-aligned access is to the frame.
pub fn is_in_frame(function: &Function, inst: &Inst) -> bool {
    let address = inst.args[0];
    let base = function.with_constant(BinaryOp::Add, address).map_or(address, |(base, _)| base);
    let is_slot = matches!(function.as_constant(base), Some(Constant::Slot(_)));
    is_word_aligned(function, inst) && is_slot
}

/// The lowest bit and the width of a mask's only run of ones.
pub fn field_of(mask: u32) -> Option<(u32, u32)> {
    let shifted = mask.checked_shr(mask.trailing_zeros())?;
    (shifted & shifted.wrapping_add(1) == 0).then(|| (mask.trailing_zeros(), mask.count_ones()))
}

pub fn constant_word(function: &Function, value: ValueId) -> Option<u32> {
    function.as_bits(value).map(|bits| bits as u32)
}

/// The value and count of a logical right shift by a constant.
pub fn right_shift(function: &Function, value: ValueId) -> Option<(ValueId, u32)> {
    let (source, count) = function.with_constant(BinaryOp::LShr, value)?;
    (count < 32).then_some((source, count as u32))
}

/// Whether an `and` keeps the low bits of a right shift, or more low bits than an immediate could.
pub fn is_unsigned_field(function: &Function, inst: &Inst) -> bool {
    let Some(mask) = constant_word(function, inst.args[1]) else { return false };
    let needs_register = rotated(mask).or(rotated(!mask)).is_none() && mask != 0xffff;
    matches!(field_of(mask), Some((0, ..32))) && (needs_register || right_shift(function, inst.args[0]).is_some())
}

/// Whether an `and` clears one run of bits.
pub fn clears_field(function: &Function, inst: &Inst) -> bool {
    constant_word(function, inst.args[1]).is_some_and(|mask| field_of(!mask).is_some())
}

/// The counts of a left shift and of the right shift `inst` that follows it, if the second is no smaller.
pub fn shift_pair(function: &Function, inst: &Inst) -> Option<(u32, u32)> {
    let left = constant_word(function, function.defining_inst(inst.args[0])?.args[1])?;
    constant_word(function, inst.args[1]).filter(|right| (left.max(1)..32).contains(right)).map(|right| (left, right))
}

pub fn is_shifted_field(function: &Function, inst: &Inst) -> bool {
    shift_pair(function, inst).is_some()
}

/// Whether the operand comes from a load, which clears the rest of the register.
pub fn is_loaded(function: &Function, inst: &Inst) -> bool {
    function.defining_inst(inst.args[0]).is_some_and(|source| matches!(source.op, Op::Load(_)))
}
