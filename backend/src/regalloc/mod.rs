//! The register allocator, shared by the CPU targets. It knows operands' constraints and nothing of instructions.
//!
//! 1. `aliases` replaces each `Copy` by a view of its source.
//! 2. `problem` numbers the instructions and records where each value is needed; `liveness` finds where it lives.
//! 3. `coalesce` joins values that should share a register, or sit side by side in a tuple, into bundles.
//! 4. `assign` gives bundles registers, longest first. One that finds none evicts lighter bundles, or is cut by `split`
//!    around loops, around interference (`region`) and between uses. What is left goes to the stack, and its operands
//!    get temporaries that last one instruction and outrank everything else.
//! 5. `resolve` finds the moves that connect the pieces, and `parallel` orders those that happen at once.
//! 6. In debug builds, `check` proves that every operand receives its value.

mod aliases;
mod assign;
mod bundle;
mod check;
mod coalesce;
mod liveness;
mod occupancy;
mod parallel;
mod problem;
mod region;
mod resolve;
mod split;
#[cfg(test)]
mod tests;

use index_vec::IndexVec;

use self::parallel::{Location, Move, Source};
use self::problem::Problem;
use self::resolve::Solution;
use crate::CodegenError;
use crate::cpu::{CpuTarget, RegisterFile};
use crate::frame::Frameless;
use crate::mir::{Cfg, Function, Inst, Kind, Opcode, Operand, Reg, RegClass, Slot, SlotId, Units};

/// Replaces every virtual register of a normalised function by a physical one, and returns the units that it writes.
pub fn allocate(
    function: &mut Function,
    cfg: &Cfg,
    frameless: &Frameless,
    target: &dyn CpuTarget,
    registers: &RegisterFile,
) -> Result<Units, CodegenError> {
    aliases::replace_copies(function);
    let mut problem = Problem::new(function, cfg, frameless, registers)?;
    let segments = liveness::live_segments(&problem);
    let groups = coalesce::coalesce(&mut problem, segments);
    let assignment = assign::assign(&mut problem, groups, target.reuse_distance())?;
    let solution = resolve::resolve(&problem, function, assignment, target.stack_alignment());
    if cfg!(debug_assertions) {
        check::check(function, &problem, &solution);
    }
    rewrite(function, &problem, &solution, target);
    Ok(solution.written)
}

fn rewrite(function: &mut Function, problem: &Problem, solution: &Solution, target: &dyn CpuTarget) {
    let mut moves = solution.moves.iter().peekable();
    let mut sites = problem.sites.iter_enumerated().peekable();
    for (id, block) in function.blocks.iter_mut_enumerated() {
        let selected = std::mem::take(&mut block.insts);
        let mut insts = Vec::with_capacity(selected.len() + 2);
        block.params.clear();
        let numbers = problem.insts_of(id);
        for (number, mut inst) in (numbers.start..).zip(selected) {
            if numbers.contains(&number) {
                while let Some((_, step)) = moves.next_if(|(before, _)| *before == number) {
                    let step = instruction_for(*step, problem, &function.slots, target);
                    insts.extend(step.map(|step| Inst { origin: inst.origin, ..step }));
                }
                while let Some((id, site)) = sites.next_if(|(_, site)| site.inst == number) {
                    inst.operands[site.operand as usize] = solution.registers[id].map_or(Operand::None, Operand::Reg);
                }
            }
            match inst.opcode {
                Opcode::Parameters | Opcode::Copy | Opcode::Combine | Opcode::Undefined | Opcode::Unreachable => {}
                Opcode::Jump => insts.push(Inst { operands: inst.operands[..1].into(), ..inst }),
                _ if inst.kind == Kind::Rematerializable && solution.dropped[number as usize] => {}
                _ => insts.push(inst),
            }
        }
        block.insts = insts;
    }
}

fn instruction_for(
    step: Move,
    problem: &Problem,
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
            let mut inst = problem.recipe(value)?.clone();
            let (index, result) = inst.virtuals().next().expect("a rematerialisable instruction has a result");
            inst.operands[index] = Reg::at_unit(result.class, to).into();
            inst
        }
        (Source::Recomputed(_), Location::Slot(..)) => return None,
        (Source::At(Location::Slot(..)), Location::Slot(..)) => unreachable!("slots are copied through a register"),
    })
}
