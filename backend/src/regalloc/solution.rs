//! What an allocator decides, and how that is written into the function.
//!
//! Instructions are numbered through the blocks in order. The jump after a branch has no number, as nothing may come
//! between the two.

use index_vec::IndexVec;

use super::parallel::{Location, Move, Source};
use super::problem::ValueId;
use crate::cpu::CpuTarget;
use crate::mir::{Block, Function, Inst, Kind, Opcode, Operand, Reg, RegClass, Slot, SlotId, Units};

#[derive(Default)]
pub(super) struct Solution {
    /// One for each virtual operand, in order. `None` for a block argument, and for the result of an instruction that
    /// is dropped because it is repeated wherever it is needed.
    pub registers: Vec<Option<Reg>>,
    /// In order, each with the number of the instruction that it precedes.
    pub moves: Vec<(u32, Move)>,
    pub written: Units,
}

/// The instructions of a block that have numbers.
pub(super) fn numbered(block: &Block) -> &[Inst] {
    match &block.insts[..] {
        [rest @ .., jump] if jump.operands.len() == 1 && block.branch().is_some() => rest,
        all => all,
    }
}

/// Gives the instruction that recomputes a value, unless any bits will do.
pub(super) type Recipes<'a> = &'a dyn Fn(ValueId) -> Option<&'a Inst>;

impl Solution {
    /// Replaces the virtual registers, adds the moves, and removes the instructions that only the allocator reads.
    pub fn apply(&self, function: &mut Function, recipes: Recipes, target: &dyn CpuTarget) {
        let (mut registers, mut moves, mut first) = (self.registers.iter(), &self.moves[..], 0);
        for block in &mut function.blocks {
            let end = first + numbered(block).len() as u32;
            let mut all_remain = true;
            for inst in &mut block.insts {
                name_registers(inst, &mut registers);
                all_remain &= remains(inst);
            }
            block.params.clear();
            let (mut own, later) = moves.split_at(moves.iter().take_while(|(before, _)| *before < end).count());
            if !own.is_empty() || !all_remain {
                let mut insts = Vec::with_capacity(block.insts.len() + own.len());
                for (number, inst) in (first..).zip(block.insts.drain(..)) {
                    while let [(before, step), rest @ ..] = own
                        && *before == number
                    {
                        if let Some(step) = instruction_for(*step, recipes, &function.slots, target) {
                            insts.push(Inst { origin: inst.origin, ..step });
                        }
                        own = rest;
                    }
                    if remains(&inst) {
                        insts.push(inst);
                    }
                }
                block.insts = insts;
            }
            (moves, first) = (later, end);
        }
    }
}

fn name_registers<'a>(inst: &mut Inst, registers: &mut impl Iterator<Item = &'a Option<Reg>>) {
    for operand in inst.operands.iter_mut().filter(|operand| matches!(operand, Operand::Virtual(_))) {
        match registers.next().expect("every operand was allocated") {
            Some(reg) => *operand = Operand::Reg(*reg),
            None if inst.opcode == Opcode::Jump => {}
            None => inst.opcode = Opcode::Undefined,
        }
    }
    if inst.opcode == Opcode::Jump {
        inst.operands.truncate(1);
    }
}

fn remains(inst: &Inst) -> bool {
    !matches!(inst.opcode, Opcode::Parameters | Opcode::Combine | Opcode::Undefined | Opcode::Unreachable)
}

fn instruction_for(
    step: Move,
    recipes: Recipes,
    slots: &IndexVec<SlotId, Slot>,
    target: &dyn CpuTarget,
) -> Option<Inst> {
    let reg = |unit| Reg::at_unit(step.class, unit);
    Some(match (step.from, step.to) {
        (Source::At(Location::Unit(from)), Location::Unit(to)) => target.copy(reg(to), reg(from)),
        (Source::At(Location::Unit(from)), Location::Slot(slot, _)) => {
            target.spill(slot, 0, reg(from)).with_kind(Kind::Spill)
        }
        (Source::At(Location::Slot(slot, part)), Location::Unit(to)) => {
            // D registers are stored whole, so big-endian memory has the S halves of each the other way round.
            let is_swapped = target.is_big_endian()
                && step.class == RegClass::Single
                && !matches!(slots[slot], Slot::Fixed { size: 4, .. });
            target.reload(reg(to), slot, 4 * i32::from(part ^ u8::from(is_swapped))).with_kind(Kind::Reload)
        }
        (Source::Recomputed(value), Location::Unit(to)) => {
            let mut inst = recipes(value)?.clone();
            let (index, result) = inst.virtuals().next().expect("a rematerialisable instruction has a result");
            inst.operands[index] = Reg::at_unit(result.class, to).into();
            inst
        }
        (Source::Recomputed(_), Location::Slot(..)) => return None,
        (Source::At(Location::Slot(..)), Location::Slot(..)) => unreachable!("slots are copied through a register"),
    })
}
