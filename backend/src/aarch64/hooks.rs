//! The rules that the tables leave to Rust.

use vcc_lowering::ir::{self, BinaryOp, Op, Type, ValueId};

use super::forms;
use super::registers::{FRAME_POINTER, LINK, STACK_POINTER};
use crate::inputs;
use crate::mir::{FormId, Inst, Operand};
use crate::select::{Input, Selector, shifts_fill_lane};

/// The operation, operand and constant of an inner node that the rule's pattern has matched.
fn with_constant(selector: &Selector, value: ValueId) -> Option<(BinaryOp, ValueId, i64)> {
    let (op, left, right) = selector.ir.as_binary(value)?;
    Some((op, left, selector.ir.as_bits(right)? as i64))
}

/// The inner node on the left of `inst`, and the constant on its right.
fn nested(selector: &Selector, inst: &ir::Inst) -> Option<(ValueId, i64, i64)> {
    let (_, source, inner) = with_constant(selector, inst.args[0])?;
    Some((source, inner, selector.ir.as_bits(inst.args[1])? as i64))
}

fn width(selector: &Selector, inst: &ir::Inst) -> i64 {
    selector.ir.ty(inst.result()).lane().bits().into()
}

/// The number of ones in a mask of low bits.
fn low_bits(mask: i64) -> Option<i64> {
    (mask & mask.wrapping_add(1) == 0).then(|| mask.trailing_ones().into())
}

/// Defines the result by the W or the X form of an instruction.
fn emit_sized(selector: &mut Selector, inst: &ir::Inst, [word, long]: [FormId; 2], inputs: &[Input]) -> bool {
    let form = if selector.ir.ty(inst.result()) == Type::I64 { long } else { word };
    selector.finish_with(inst, form, inputs)
}

/// `high << i | low >> j`, where the counts add up to the width.
pub fn funnel_shift(selector: &mut Selector, inst: &ir::Inst) -> bool {
    let (high, low, count) = match [0, 1].map(|side| with_constant(selector, inst.args[side])) {
        [Some((BinaryOp::Shl, high, _)), Some((_, low, j))] | [Some((_, low, j)), Some((_, high, _))] => (high, low, j),
        _ => return false,
    };
    shifts_fill_lane(selector.ir, inst)
        && emit_sized(selector, inst, [forms::EXTR_W, forms::EXTR_X], inputs![high, low, count])
}

/// A field of the `mask`'s low bits, which is moved by `shift` if it fits in the register there.
fn emit_field(
    selector: &mut Selector,
    inst: &ir::Inst,
    forms: [FormId; 2],
    source: ValueId,
    shift: i64,
    mask: i64,
) -> bool {
    let length = low_bits(mask).filter(|length| shift + length <= width(selector, inst));
    length.is_some_and(|length| emit_sized(selector, inst, forms, inputs![source, shift, length]))
}

/// `(source >> shift) & mask`.
pub fn extract_masked_field(selector: &mut Selector, inst: &ir::Inst) -> bool {
    let Some((source, shift, mask)) = nested(selector, inst) else { return false };
    emit_field(selector, inst, [forms::UBFX_W, forms::UBFX_X], source, shift, mask)
}

/// `(source << left) >> right`.
pub fn extract_shifted_field(selector: &mut Selector, inst: &ir::Inst) -> bool {
    let Some((source, left, right)) = nested(selector, inst) else { return false };
    let forms = match (inst.op == Op::Binary(BinaryOp::AShr), right >= left) {
        (true, true) => [forms::SBFX_W, forms::SBFX_X],
        (false, true) => [forms::UBFX_W, forms::UBFX_X],
        (true, false) => [forms::SBFIZ_W, forms::SBFIZ_X],
        (false, false) => [forms::UBFIZ_W, forms::UBFIZ_X],
    };
    let length = width(selector, inst) - left.max(right);
    length > 0 && emit_sized(selector, inst, forms, inputs![source, (right - left).abs(), length])
}

/// `(source & mask) << shift`.
pub fn place_masked_field(selector: &mut Selector, inst: &ir::Inst) -> bool {
    let Some((source, mask, shift)) = nested(selector, inst) else { return false };
    emit_field(selector, inst, [forms::UBFIZ_W, forms::UBFIZ_X], source, shift, mask)
}

pub fn allocate_stack(selector: &mut Selector, inst: &ir::Inst) -> bool {
    let size = selector.register(inst.args[0]);
    selector.push(Inst::form(forms::SUB_EXTENDED, [STACK_POINTER.into(), STACK_POINTER.into(), size.read().into()]));
    selector.define_allocation(inst, forms::FRAME_ADDRESS, inputs![0]);
    true
}

/// Reads the frame record. Only the link register can have its authentication code stripped on every CPU.
pub fn return_address(selector: &mut Selector, inst: &ir::Inst) -> bool {
    selector.mir.frame.frame_pointer = true;
    let address = if selector.options.code.hardening.return_signing.is_some() {
        selector.push(Inst::form(forms::LDR_X, [LINK.into(), FRAME_POINTER.into(), Operand::Imm(8)]));
        selector.push(Inst::form(forms::XPACLRI, []));
        selector.emit(forms::MOV_X, inputs![LINK])
    } else {
        selector.emit(forms::LDR_X, inputs![FRAME_POINTER, 8])
    };
    selector.define(inst.result(), address);
    true
}
