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
//!
//! At `-O0` and for huge functions, `local` takes the place of steps 2 to 5 where it can. Either way the outcome is a `solution`.

mod aliases;
mod assign;
mod bundle;
mod check;
mod coalesce;
mod liveness;
mod local;
mod occupancy;
mod parallel;
mod problem;
mod region;
mod resolve;
mod solution;
mod split;
#[cfg(test)]
mod tests;
mod timeline;

use self::parallel::SpillSlots;
use self::problem::Problem;
use crate::CodegenError;
use crate::cpu::{CpuTarget, RegisterFile};
use crate::frame::Frameless;
use crate::mir::{Cfg, Function, Units};

/// The steps cost the number of blocks that each value lives in. Past this many in all for each instruction, far more
/// values are live at once than there are registers, so the local allocator does nearly as well.
const LIVE_BLOCKS_PER_INST: usize = 128;
/// A function of fewer instructions may take as long as one of this many.
const SMALL_FUNCTION: usize = 20_000;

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
    let inst_count: usize = function.blocks.iter().map(|block| block.insts.len()).sum();
    let segments = match liveness::live_segments(&problem, LIVE_BLOCKS_PER_INST * inst_count.max(SMALL_FUNCTION)) {
        Some(segments) => segments,
        None if let Some(written) = allocate_locally(function, target, registers) => return Ok(written),
        None => liveness::live_segments(&problem, usize::MAX).expect("there is no limit"),
    };
    let groups = coalesce::coalesce(&mut problem, segments);
    let assignment = assign::assign(&mut problem, groups, target.reuse_distance())?;
    let solution = resolve::resolve(&problem, function, assignment, target.stack_alignment());
    if cfg!(debug_assertions) {
        check::check(function, registers, &solution);
    }
    solution.apply(function, &|value| problem.recipe(value), target);
    Ok(solution.written)
}

/// As [`allocate`], but quickly and block by block. The function need not be normalised. Returns `None`, having
/// changed nothing that matters, if it needs the global allocator.
pub fn allocate_locally(function: &mut Function, target: &dyn CpuTarget, registers: &RegisterFile) -> Option<Units> {
    aliases::replace_copies(function);
    let (slot_count, stack_alignment) = (function.slots.len(), target.stack_alignment());
    let mut slots = std::mem::take(&mut function.slots);
    let spills = SpillSlots { slots: &mut slots, word_bytes: registers.word_bytes, stack_alignment };
    let solution = local::allocate(function, registers, spills);
    function.slots = slots;
    let Some(solution) = solution else {
        function.slots.truncate(slot_count);
        return None;
    };
    if cfg!(debug_assertions) {
        check::check(function, registers, &solution);
    }
    solution.apply(function, &|_| None, target);
    Some(solution.written)
}
