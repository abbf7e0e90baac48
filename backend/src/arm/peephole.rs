//! Improves neighbouring instructions once their registers are known.

use super::forms::{self, FORMS};
use super::{EQUAL, NOT_EQUAL, STACK_POINTER, inst};
use crate::forms::Property;
use crate::mir::{FormId, Inst, Opcode, Operand, Reg};

pub fn improve(insts: &mut Vec<Inst>) {
    insts.dedup_by(|second, first| {
        paired(first, second)
            .or_else(|| paired(second, first))
            .map(|pair| *first = Inst { origin: first.origin, ..pair })
            .is_some()
    });
    drop_zero_offsets(insts);
    (1..insts.len()).rev().for_each(|index| absorb_zero_test(insts, index));
}

/// Lets the instruction that computes a value set the flags, if the one at `index` only asks whether it is zero.
fn absorb_zero_test(insts: &mut Vec<Inst>, index: usize) {
    let [Inst { opcode: Opcode::Form(source), operands, .. }, test, user, rest @ ..] = &insts[index - 1..] else {
        return;
    };
    let Some(twin) = setting_flags(*source).filter(|_| test.opcode == Opcode::Form(forms::CMP_IMMEDIATE)) else {
        return;
    };
    let reads_flags = |inst: &Inst| matches!(inst.opcode, Opcode::Form(form) if FORMS.has(form, Property::ReadsFlags));
    // A comparison has one user, which selection put next. Its first operand is its condition.
    let asks_for_zero = reads_flags(user) && matches!(user.operands[0], Operand::Imm(EQUAL | NOT_EQUAL));
    if test.operands[..] == [operands[0], Operand::Imm(0)] && asks_for_zero && !rest.first().is_some_and(reads_flags) {
        insts[index - 1].opcode = Opcode::Form(twin);
        insts.remove(index);
    }
}

fn setting_flags(form: FormId) -> Option<FormId> {
    Some(match form {
        forms::ADD_IMMEDIATE => forms::ADDS_IMMEDIATE,
        forms::ADD_REGISTER => forms::ADDS_REGISTER,
        forms::SUB_IMMEDIATE => forms::SUBS_IMMEDIATE,
        forms::SUB_REGISTER => forms::SUBS_REGISTER,
        forms::AND_IMMEDIATE => forms::ANDS_IMMEDIATE,
        forms::AND_REGISTER => forms::ANDS_REGISTER,
        forms::ORR_REGISTER => forms::ORRS_REGISTER,
        _ => return None,
    })
}

fn drop_zero_offsets(insts: &mut [Inst]) {
    for inst in insts.iter_mut().filter(|inst| inst.operands.len() == 3 && inst.operands[2] == Operand::Imm(0)) {
        let Opcode::Form(form) = &mut inst.opcode else { continue };
        *form = match *form {
            forms::LDR => forms::LDR_BASE,
            forms::LDRB => forms::LDRB_BASE,
            forms::LDRH => forms::LDRH_BASE,
            forms::LDRSB => forms::LDRSB_BASE,
            forms::LDRSH => forms::LDRSH_BASE,
            forms::STR => forms::STR_BASE,
            forms::STRB => forms::STRB_BASE,
            forms::STRH => forms::STRH_BASE,
            other => other,
        };
    }
}

/// One `ldrd` or `strd` for two neighbouring words of the frame, which is known to be aligned.
fn paired(low: &Inst, high: &Inst) -> Option<Inst> {
    let form = match (low.opcode, high.opcode) {
        (Opcode::Form(forms::LDR), Opcode::Form(forms::LDR)) => forms::LDRD,
        (Opcode::Form(forms::STR), Opcode::Form(forms::STR)) => forms::STRD,
        _ => return None,
    };
    let (first, offset) = (low.operands[0].reg(), low.operands[2].imm());
    let second = Reg::general(first.number + 1);
    let fits = first.number % 2 == 0 && first.number < 12 && offset % 4 == 0 && FORMS.fits(form, 3, offset);
    let neighbours = low.operands[1] == STACK_POINTER.into()
        && high.operands[..] == [second.into(), low.operands[1], (offset + 4).into()];
    (fits && neighbours).then(|| inst!(form, first, second, STACK_POINTER, offset))
}
