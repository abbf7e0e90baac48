//! Replaces pseudo-instructions and frame slots once registers are allocated.

use super::codecs::rotated_parts;
use super::forms::{self, FORMS};
use super::{BASE_POINTER, FRAME_POINTER, SCRATCH, STACK_POINTER, atomics, inst};
use crate::code::UnwindStep;
use crate::cpu::Expansion;
use crate::frame::{Frame, FrameRegisters};
use crate::mir::{FormId, Inst, Opcode, Operand, Reg, RegClass};

pub const FRAME_REGISTERS: FrameRegisters =
    FrameRegisters { stack: STACK_POINTER, frame: FRAME_POINTER, base: BASE_POINTER };

/// Sets `to` to `from + offset`, leaving the flags and every other register alone.
pub fn add_offset(to: Reg, mut from: Reg, offset: i64, out: &mut Expansion) {
    let form = if offset < 0 { forms::SUB_IMMEDIATE } else { forms::ADD_IMMEDIATE };
    for part in rotated_parts(offset.unsigned_abs() as u32) {
        out.push(inst!(form, to, std::mem::replace(&mut from, to), part));
    }
    if from != to {
        out.push(inst!(forms::MOV_REGISTER, to, from));
    }
}

pub fn expand(inst: Inst, frame: &Frame, has_scratch: bool, out: &mut Expansion) {
    let form = match inst.opcode {
        Opcode::Form(form) => form,
        Opcode::Expand(form) => FormId(form),
        _ => return out.push(inst!(forms::B, inst.operands[0])),
    };
    match form {
        forms::UPDATE_LOOP | forms::EXCHANGE_LOOP | forms::EXCHANGE_PAIR_LOOP => {
            atomics::expand_loop(form, &inst.operands, out)
        }
        forms::VLDR_Q_LITERAL => {
            let halves = halves(inst.operands[0].reg()).into_iter().zip(&inst.operands[1..]);
            halves.for_each(|(half, &literal)| out.push(inst!(forms::VLDR_D_LITERAL, half, literal)));
        }
        forms::FRAME_ADDRESS => {
            let (base, offset) = address(&inst.operands[1..], frame);
            add_offset(inst.operands[0].reg(), base, offset, out);
        }
        _ => access(form, inst, frame, has_scratch, out),
    }
}

fn halves(quad: Reg) -> [Reg; 2] {
    [0, 1].map(|index| Reg::new(RegClass::Double, 2 * quad.number + index))
}

/// The register and offset for a slot or register operand, and the immediate after it.
fn address(operands: &[Operand], frame: &Frame) -> (Reg, i64) {
    let Operand::Slot { slot, offset } = operands[0] else { return (operands[0].reg(), operands[1].imm()) };
    let address = frame.address(slot, offset, FRAME_REGISTERS);
    (address.base, address.offset + operands[1].imm())
}

/// Pushes or pops r0 and r1, which leaves the stack pointer `below_frame` bytes lower than the prologue did.
fn move_borrowed(form: FormId, below_frame: u32, frame: &Frame, out: &mut Expansion) {
    out.push(inst!(form, 0b11));
    if !frame.shape.frame_pointer {
        out.unwind(UnwindStep::FrameOffset(frame.saves.bytes + frame.fixed_bytes as u32 + below_frame));
    }
}

/// Appends a load, store or prefetch, whose last two operands are its address.
fn access(form: FormId, mut inst: Inst, frame: &Frame, has_scratch: bool, out: &mut Expansion) {
    let position = inst.operands.len() - 2;
    let (mut base, mut offset) = address(&inst.operands[position..], frame);
    let mut borrowed = None;
    if !FORMS.fits(form, position + 1, offset) {
        let is_general_load = matches!(form, forms::LDR | forms::LDRB | forms::LDRH | forms::LDRSB | forms::LDRSH);
        let temporary = match inst.operands[0] {
            Operand::Reg(result) if is_general_load => result,
            _ if has_scratch => SCRATCH,
            first => {
                // The frame is larger than was foreseen, so a register is borrowed for the moment.
                move_borrowed(forms::PUSH, 8, frame, out);
                offset += if base == STACK_POINTER { 8 } else { 0 };
                *borrowed.insert(Reg::general((first == Reg::general(0).into()).into()))
            }
        };
        let kept = [0x1000, 0x400, 0x100]
            .map(|reach| offset % reach)
            .into_iter()
            .find(|&kept| FORMS.fits(form, position + 1, kept));
        add_offset(temporary, base, offset - kept.unwrap_or(0), out);
        (base, offset) = (temporary, kept.unwrap_or(0));
    }
    if let forms::VLDR_Q | forms::VSTR_Q = form {
        let form = if form == forms::VLDR_Q { forms::VLDR_D } else { forms::VSTR_D };
        let [low, high] = halves(inst.operands[0].reg());
        out.push(inst!(form, low, base, offset));
        out.push(inst!(form, high, base, offset + 8));
    } else {
        inst.operands[position..].copy_from_slice(&[base.into(), offset.into()]);
        out.push(inst);
    }
    if borrowed.is_some() {
        move_borrowed(forms::POP, 0, frame, out);
    }
}
