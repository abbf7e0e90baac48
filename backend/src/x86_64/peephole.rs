//! Improvements that depend on which registers were chosen, or on whether the flags are needed.
//!
//! The flags are never live into or out of a block.

use super::forms::*;
use super::{CALL_CLOBBERS, RSP};
use crate::forms::{Direction, Property};
use crate::mir::{Inst, Kind, Opcode, Operand, RegClass, Units};

/// What later instructions need of the flags.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Flags {
    Dead,
    /// Only whether the result was zero, which all arithmetic reports alike.
    Zero,
    All,
}

impl Flags {
    /// What is needed before `inst`, if this is needed after it.
    fn before(self, inst: &Inst) -> Flags {
        let Some(form) = inst.as_form() else { return self };
        let kept = if FORMS.has(form, Property::SetsFlags) { Flags::Dead } else { self };
        match (form, inst.operands.first()) {
            _ if !FORMS.has(form, Property::ReadsFlags) => kept,
            (JUMP_IF | SET | CMOV_L | CMOV_Q, Some(Operand::Imm(4 | 5))) => kept.max(Flags::Zero),
            _ => Flags::All,
        }
    }
}

pub(super) fn improve(insts: &mut Vec<Inst>) {
    let (mut flags, mut dead) = (Flags::Dead, Units::EMPTY);
    let has_reload = insts.iter().any(|inst| inst.kind == Kind::Reload);
    // Instructions are taken from `read` downwards and put back from `write` downwards.
    let (mut read, mut write) = (insts.len(), insts.len());
    while read > 0 {
        read -= 1;
        let (inst, previous) = (&insts[read], read.checked_sub(1).map(|index| &insts[index]));
        if is_redundant_comparison(inst, &insts[..read], flags) {
            continue;
        } else if let Some(folded) = previous.and_then(|previous| with_reload_folded(previous, inst, dead)) {
            read -= 1;
            insts[read] = folded;
        } else if flags == Flags::Dead {
            if let Some(sum) = previous.and_then(|previous| three_address_sum(previous, inst)) {
                read -= 1;
                insts[read] = sum;
            } else if let (Some(MOV_L_IMM | MOV_L_UNSIGNED), &[Operand::Imm(0), to]) =
                (inst.as_form(), &inst.operands[..])
            {
                insts[read] = Inst { origin: inst.origin, kind: inst.kind, ..Inst::form(ZERO, [to]) };
            }
        }
        flags = flags.before(&insts[read]);
        if has_reload {
            dead = dead_before(&insts[read], dead);
        }
        write -= 1;
        if read != write {
            insts.swap(read, write);
        }
    }
    insts.drain(..write);
}

/// The registers that are sure to be overwritten before they are read, ahead of `inst`.
fn dead_before(inst: &Inst, dead_after: Units) -> Units {
    let Some(form) = inst.as_form().filter(|&form| !matches!(form, JUMP | JUMP_IF)) else {
        return if matches!(inst.opcode, Opcode::Unwind(_)) { dead_after } else { Units::EMPTY };
    };
    let (written, read) = FORMS.written_and_read(form, inst);
    let destroyed = if inst.is_call() || inst.kind == Kind::Exit { CALL_CLOBBERS.whole } else { Units::EMPTY };
    (dead_after | written | destroyed) & !read
}

/// `user` reading a spill slot itself, if that is the only use of what `reload` fetched from it.
fn with_reload_folded(reload: &Inst, user: &Inst, dead_after: Units) -> Option<Inst> {
    let (Kind::Reload, [address @ .., Operand::Reg(reg)]) = (reload.kind, &reload.operands[..]) else { return None };
    let form = user.as_form()?;
    let (twin, index, bytes) = FORMS.memory_twin(form)?;
    let names_it = |operand: &Operand| matches!(operand, Operand::Reg(other) if other.units() == reg.units());
    let mut inputs = user.operands.iter().zip(FORMS.operands(form).iter()).enumerate();
    let is_only_reader =
        inputs.all(|(at, (operand, record))| record.direction != Direction::Read || names_it(operand) == (at == index));
    let dies = (dead_after | FORMS.written_and_read(form, user).0).contains(reg.units());
    (is_only_reader && dies && u32::from(bytes) <= reg.class.bytes(8)).then(|| {
        let operands = user.operands[..index].iter().chain(address).chain(&user.operands[index + 1..]);
        Inst { opcode: Opcode::Form(twin), operands: operands.copied().collect(), ..*user }
    })
}

/// Whether the flags already say as much as is `needed` of what `comparison` would make them.
fn is_redundant_comparison(comparison: &Inst, earlier: &[Inst], needed: Flags) -> bool {
    const REACH: usize = 4;
    let Some(form @ (TEST_L | TEST_Q | CMP_L | CMP_Q | CMP_L_IMM | CMP_Q_IMM)) = comparison.as_form() else {
        return false;
    };
    let compared = FORMS.written_and_read(form, comparison).1;
    let is_bystander = |inst: &&Inst| match inst.as_form() {
        Some(
            form @ (MOV_Q | MOV_L | MOV_L_M | MOV_Q_M | LOAD_L | LOAD_Q | LEA_L | LEA_Q | CMOV_L | CMOV_Q | MOV_L_IMM
            | MOV_L_UNSIGNED),
        ) => !FORMS.written_and_read(form, inst).0.overlaps(compared),
        _ => false,
    };
    earlier.iter().rev().take(REACH).find(|inst| !is_bystander(inst)).is_some_and(|setter| {
        (setter.opcode == comparison.opcode && setter.operands == comparison.operands)
            || (needed <= Flags::Zero && repeats_test(setter, comparison))
    })
}

/// Whether `test` compares with zero what `previous` has just computed.
fn repeats_test(previous: &Inst, test: &Inst) -> bool {
    let is_same_size = matches!(
        (test.as_form(), previous.as_form()),
        (Some(TEST_L), Some(ADD_L | ADD_L_IMM | SUB_L | AND_L | AND_L_IMM | OR_L | XOR_L))
            | (Some(TEST_Q), Some(ADD_Q | ADD_Q_IMM | SUB_Q | AND_Q | AND_Q_IMM | OR_Q | XOR_Q))
    );
    is_same_size && test.operands[0] == test.operands[1] && test.operands[0] == previous.operands[1]
}

/// The `lea` that does the work of a copy and an addition to it.
fn three_address_sum(copy: &Inst, addition: &Inst) -> Option<Inst> {
    let (Some(MOV_Q), &[source, to]) = (copy.as_form(), &copy.operands[..]) else { return None };
    let &[addend, result, _] = &addition.operands[..] else { return None };
    let (lea, index, displacement) = match addition.as_form()? {
        ADD_L => (LEA_L, addend, Operand::Imm(0)),
        ADD_Q => (LEA_Q, addend, Operand::Imm(0)),
        ADD_L_IMM => (LEA_L, Operand::None, Operand::Imm((addend.imm() as i32).into())),
        ADD_Q_IMM => (LEA_Q, Operand::None, addend),
        _ => return None,
    };
    let sum =
        || Inst { origin: addition.origin, ..Inst::form(lea, [source, index, Operand::Imm(1), displacement, to]) };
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
