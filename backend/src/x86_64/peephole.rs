//! Improvements that depend on which registers were chosen, or on whether the flags are needed.
//!
//! The flags are never live into or out of a block.

use super::forms::*;
use super::RSP;
use crate::forms::Property;
use crate::mir::{FormId, Inst, Kind, Opcode, Operand, RegClass};

/// What later instructions need of the flags.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flags {
    Dead,
    /// Only whether the result was zero, which all arithmetic reports alike.
    Zero,
    All,
}

fn form_of(inst: &Inst) -> Option<FormId> {
    if let Opcode::Form(form) = inst.opcode { Some(form) } else { None }
}

impl Flags {
    /// What is needed before `inst`, if this is needed after it.
    fn before(self, inst: &Inst) -> Flags {
        let Some(form) = form_of(inst) else { return self };
        let kept = if FORMS.has(form, Property::SetsFlags) { Flags::Dead } else { self };
        match (form, inst.operands.first()) {
            _ if !FORMS.has(form, Property::ReadsFlags) => kept,
            (JUMP_IF | SET | CMOV_L | CMOV_Q, Some(Operand::Imm(4 | 5))) => kept.max(Flags::Zero),
            _ => Flags::All,
        }
    }
}

pub(super) fn improve(insts: &mut Vec<Inst>) {
    let mut flags = Flags::Dead;
    // Instructions are taken from `read` downwards and put back from `write` downwards.
    let (mut read, mut write) = (insts.len(), insts.len());
    while read > 0 {
        read -= 1;
        let (inst, previous) = (&insts[read], read.checked_sub(1).map(|index| &insts[index]));
        if flags <= Flags::Zero && previous.is_some_and(|previous| repeats_test(previous, inst)) {
            continue;
        } else if flags == Flags::Dead {
            if let Some(sum) = previous.and_then(|previous| three_address_sum(previous, inst)) {
                read -= 1;
                insts[read] = sum;
            } else if let (Some(MOV_L_IMM | MOV_L_UNSIGNED), &[Operand::Imm(0), to]) = (form_of(inst), &inst.operands[..]) {
                insts[read] = Inst { origin: inst.origin, kind: inst.kind, ..Inst::form(ZERO, [to]) };
            }
        }
        flags = flags.before(&insts[read]);
        write -= 1;
        insts.swap(read, write);
    }
    insts.drain(..write);
}

/// Whether `test` compares with zero what `previous` has just computed.
fn repeats_test(previous: &Inst, test: &Inst) -> bool {
    let is_same_size = matches!(
        (form_of(test), form_of(previous)),
        (Some(TEST_L), Some(ADD_L | ADD_L_IMM8 | ADD_L_IMM | SUB_L | AND_L | AND_L_IMM8 | AND_L_IMM | OR_L | XOR_L))
            | (Some(TEST_Q), Some(ADD_Q | ADD_Q_IMM8 | ADD_Q_IMM | SUB_Q | AND_Q | AND_Q_IMM8 | AND_Q_IMM | OR_Q | XOR_Q))
    );
    is_same_size && test.operands[0] == test.operands[1] && test.operands[0] == previous.operands[1]
}

/// The `lea` that does the work of a copy and an addition to it.
fn three_address_sum(copy: &Inst, addition: &Inst) -> Option<Inst> {
    let (Some(MOV_Q), &[source, to]) = (form_of(copy), &copy.operands[..]) else { return None };
    let &[addend, result, _] = &addition.operands[..] else { return None };
    let (lea, index, displacement) = match form_of(addition)? {
        ADD_L => (LEA_L, addend, Operand::Imm(0)),
        ADD_Q => (LEA_Q, addend, Operand::Imm(0)),
        ADD_L_IMM8 | ADD_L_IMM => (LEA_L, Operand::None, Operand::Imm((addend.imm() as i32).into())),
        ADD_Q_IMM8 | ADD_Q_IMM => (LEA_Q, Operand::None, addend),
        _ => return None,
    };
    let sum = || Inst { origin: addition.origin, ..Inst::form(lea, [source, index, Operand::Imm(1), displacement, to]) };
    (result == to && index != to && index != RSP.into() && to != RSP.into()).then(sum)
}

/// Puts `vzeroupper` before each call and exit that passes no 256-bit value, since SSE code is slow while the upper
/// halves are in use. No vector register survives a call.
pub(super) fn clear_upper_halves(insts: &mut Vec<Inst>) {
    let is_wide = |operand: &Operand| matches!(operand, Operand::Reg(reg) if reg.class == RegClass::Vector256);
    let leaves = |inst: &Inst| (inst.is_call() || inst.kind == Kind::Exit) && !inst.operands.iter().any(is_wide);
    if insts.iter().any(leaves) {
        for inst in std::mem::take(insts) {
            insts.extend(leaves(&inst).then(|| Inst::form(VZEROUPPER, [])));
            insts.push(inst);
        }
    }
}
