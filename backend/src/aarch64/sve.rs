//! Improves a block's final SVE instructions: a copy becomes `movprfx`, and a test goes if the flags hold its answer.

use super::forms::{self, FORMS};
use crate::forms::Property;
use crate::forms::records::Placement;
use crate::mir::{Inst, Opcode, Operand, Reg, RegClass};

pub fn combine(insts: &mut Vec<Inst>) {
    let mut index = 0;
    while index < insts.len() {
        match insts[index].opcode {
            Opcode::Form(forms::MOV_Z)
                if insts.get(index + 1).is_some_and(|next| takes_prefix(next, insts[index].operands[0].reg())) =>
            {
                insts[index].opcode = Opcode::Form(forms::MOVPRFX);
            }
            Opcode::Form(forms::SVE_PTEST_AGAIN) if flags_describe(&insts[..index], insts[index].operands[1].reg()) => {
                insts.remove(index);
                continue;
            }
            _ => {}
        }
        index += 1;
    }
}

/// Whether `inst` overwrites the vector `copy`, and reads it as no other operand.
fn takes_prefix(inst: &Inst, copy: Reg) -> bool {
    let Opcode::Form(form) = inst.opcode else { return false };
    let is_copy = |operand: &&Operand| matches!(operand, Operand::Reg(reg) if reg.units().overlaps(copy.units()));
    let destination = FORMS.operands(form).iter().next().filter(|record| record.placement == Placement::Tied);
    destination.is_some_and(|record| FORMS.register_kind(record.kind).class == RegClass::ScalableVector)
        && !FORMS.has(form, Property::Unprefixable)
        && inst.operands[0].reg() == copy
        && inst.operands.iter().filter(is_copy).count() == 2
}

/// Whether the last of `earlier` to set the flags is also the last to write `predicate`.
fn flags_describe(earlier: &[Inst], predicate: Reg) -> bool {
    for inst in earlier.iter().rev() {
        let Opcode::Form(form) = inst.opcode else { return false };
        let writes = FORMS.written_and_read(form, inst).0.overlaps(predicate.units());
        let sets_flags = FORMS.has(form, Property::SetsFlags);
        if writes || sets_flags || inst.is_call() {
            return writes && sets_flags;
        }
    }
    false
}
