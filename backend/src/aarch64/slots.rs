//! The addresses of frame slots, which have a fixed part and one that grows with the vector length.

use super::access::{Access, Family};
use super::constants::load_integer;
use super::forms::{self, FORMS};
use super::registers::{FRAME_REGISTERS, SCRATCH, STACK_POINTER};
use crate::cpu::Expansion;
use crate::frame::{Frame, FrameAddress};
use crate::mir::{FormId, Inst, Opcode, Operand, Reg};

/// `to = from + offset`, where either may be the stack pointer.
pub fn add_offset(to: Reg, mut from: Reg, offset: i64, out: &mut Expansion) {
    let distance = offset.abs();
    if distance >= 1 << 24 {
        load_integer(SCRATCH, offset, true, out);
        return out.push(Inst::form(forms::ADD_EXTENDED, [to.into(), from.into(), SCRATCH.into()]));
    }
    let form = if offset < 0 { forms::SUB_X_IMMEDIATE } else { forms::ADD_X_IMMEDIATE };
    for step in [distance & !0xfff, distance & 0xfff].into_iter().filter(|&step| step != 0) {
        out.push(Inst::form(form, [to.into(), std::mem::replace(&mut from, to).into(), step.into()]));
    }
    if from == STACK_POINTER && to != from {
        out.push(Inst::form(forms::MOV_FROM_SP, [to.into()]));
    } else if to != from {
        out.push(Inst::form(forms::MOV_X, [to.into(), from.into()]));
    }
}

/// `to = from + bytes` per 128 bits of vector length. Adding none emits nothing.
pub fn add_scalable(to: Reg, mut from: Reg, bytes: i64, out: &mut Expansion) {
    for (form, mut count) in [(forms::ADDVL, bytes / 16), (forms::ADDPL, bytes % 16 / 2)] {
        while count != 0 {
            let step = count.clamp(-32, 31);
            out.push(Inst::form(form, [to.into(), std::mem::replace(&mut from, to).into(), step.into()]));
            count -= step;
        }
    }
}

/// Replaces a `Slot` operand, which an offset of zero follows, by a register and an offset that the instruction reaches.
pub fn resolve_slot(mut inst: Inst, frame: &Frame, out: &mut Expansion) {
    let slots = inst.operands.iter().enumerate().find_map(|(index, operand)| match *operand {
        Operand::Slot { slot, offset } => Some((index, frame.address(slot, offset, FRAME_REGISTERS))),
        _ => None,
    });
    let (index, FrameAddress { base, offset, scalable }) = slots.expect("the instruction names a slot");
    let compute = |to: Reg, offset: i64, out: &mut Expansion| {
        let start = if offset == 0 && scalable != 0 { base } else { to };
        if start == to {
            add_offset(to, base, offset, out);
        }
        add_scalable(to, start, scalable, out);
    };
    let Opcode::Form(form) = inst.opcode else { return compute(inst.operands[0].reg(), offset, out) };

    let address = if let Some(family) = Family::of(form) {
        let at = |base, offset| Access::new(form, inst.operands[0].reg(), base, offset);
        let is_direct = scalable == 0 && at(base, offset).to_inst().is_some();
        let low = if offset % family.bytes == 0 { offset & 0xfff } else { 0 };
        if !is_direct {
            compute(SCRATCH, offset - low, out);
        }
        let (base, offset) = if is_direct { (base, offset) } else { (SCRATCH, low) };
        inst.opcode = Opcode::Form(family.form_for(offset));
        (base, offset)
    } else if let Some(count) =
        whole_registers(form, scalable).filter(|&count| offset == 0 && FORMS.fits(form, index + 1, count))
    {
        (base, count)
    } else {
        compute(SCRATCH, offset, out);
        (SCRATCH, 0)
    };
    (inst.operands[index], inst.operands[index + 1]) = (address.0.into(), address.1.into());
    out.push(inst);
}

/// For a load or store of a whole Z or P register, how many such registers `scalable` bytes make.
fn whole_registers(form: FormId, scalable: i64) -> Option<i64> {
    let bytes = match form {
        forms::LDR_Z | forms::STR_Z => 16,
        forms::LDR_P | forms::STR_P => 2,
        _ => return (scalable == 0).then_some(0),
    };
    (scalable % bytes == 0).then_some(scalable / bytes)
}
