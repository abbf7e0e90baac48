//! The selections that the form tables leave to Rust.

use vcc_lowering::ir::{self, BinaryOp, Op};

pub use super::atomics::{atomic_load, atomic_store, atomic_update, compare_exchange};
use super::predicates::{constant_word, field_of, right_shift, shift_pair};
use super::{FRAME_POINTER, STACK_POINTER, codecs, forms};
use crate::inputs;
use crate::mir::{Inst, VReg};
use crate::select::Selector;

pub fn extract_field(selector: &mut Selector, inst: &ir::Inst) -> bool {
    let Some((_, width)) = constant_word(selector.ir, inst.args[1]).and_then(field_of) else { return false };
    let (source, low) = right_shift(selector.ir, inst.args[0]).unwrap_or((inst.args[0], 0));
    selector.finish_with(inst, forms::UBFX, inputs![source, i64::from(low), i64::from(width.min(32 - low))])
}

pub fn extract_shifted_field(selector: &mut Selector, inst: &ir::Inst) -> bool {
    let (Some((left, right)), Some(shift)) = (shift_pair(selector.ir, inst), selector.ir.defining_inst(inst.args[0]))
    else {
        return false;
    };
    let form = if inst.op == Op::Binary(BinaryOp::AShr) { forms::SBFX } else { forms::UBFX };
    selector.finish_with(inst, form, inputs![shift.args[0], i64::from(right - left), i64::from(32 - right)])
}

pub fn clear_field(selector: &mut Selector, inst: &ir::Inst) -> bool {
    let Some((low, width)) = constant_word(selector.ir, inst.args[1]).and_then(|mask| field_of(!mask)) else {
        return false;
    };
    selector.finish_with(inst, forms::BFC, inputs![inst.args[0], i64::from(low), i64::from(width)])
}

pub fn restore_stack(selector: &mut Selector, inst: &ir::Inst) -> bool {
    let saved = selector.register(inst.args[0]);
    selector.push(Inst::form(forms::MOV_REGISTER, [STACK_POINTER.into(), saved.read().into()]));
    true
}

pub fn allocate_stack(selector: &mut Selector, inst: &ir::Inst) -> bool {
    let size = selector.register(inst.args[0]);
    selector.push(Inst::form(forms::SUB_REGISTER, [STACK_POINTER.into(), STACK_POINTER.into(), size.read().into()]));
    selector.define_allocation(inst, forms::FRAME_ADDRESS, inputs![0]);
    true
}

/// The frame record holds the link register just above the caller's frame pointer.
pub fn return_address(selector: &mut Selector, inst: &ir::Inst) -> bool {
    selector.mir.frame.frame_pointer = true;
    selector.finish_with(inst, forms::LDR, inputs![FRAME_POINTER, 4])
}

pub fn add_constant(selector: &mut Selector, base: VReg, addend: u32) -> VReg {
    let (form, magnitude) = if addend.cast_signed() < 0 {
        (forms::SUB_IMMEDIATE, addend.wrapping_neg())
    } else {
        (forms::ADD_IMMEDIATE, addend)
    };
    codecs::rotated_parts(magnitude).fold(base, |sum, part| selector.emit(form, inputs![sum, part]))
}
