//! Unrolls loops: fully when they run a small constant number of times, and as far as a pragma asks.
//!
//! The number of iterations is found by running the loop's counters. The same run shows which instructions fold away,
//! and whether a local array's indices become constants, which lets the array leave memory.

use std::cell::LazyCell;

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::duplicate::{Duplicator, redirect};
use super::evaluate::evaluate;
use super::loops::{LoopForest, LoopShape};
use super::{Context, size};
use crate::ir::{BlockId, Cfg, Constant, Function, Inst, Op, SlotId, Terminator, Unroll, ValueId};

/// The most instructions that a loop may become: ordinarily; if that frees an array; if a pragma asks.
const PLAIN_LIMIT: u32 = 200;
const ARRAY_LIMIT: u32 = 1_600;
const PRAGMA_LIMIT: u32 = 16_384;
const ITERATION_LIMIT: u32 = 64;
/// In a function of this many instructions only pragmas are followed.
const FUNCTION_LIMIT: usize = 30_000;

pub fn unroll_loops(function: &mut Function, cfg: &Cfg, context: &Context) -> bool {
    let Some(forest) = LoopForest::new(function, cfg) else { return false };
    let homes = function.defining_blocks();
    let trials: Vec<_> = forest.shapes.iter().map(|shape| try_fully(function, &forest, &homes, shape)).collect();
    let stuck = LazyCell::new(|| stuck_arrays(function, &forest, &trials));
    let choose = |(shape, trial): (&LoopShape, &Option<Trial>)| {
        let pragma = function.blocks[shape.header].unroll;
        let is_affordable = |trial: &&Trial| match pragma {
            _ if trial.plan.copies == 1 => true,
            Some(_) => trial.size <= PRAGMA_LIMIT,
            None if context.prefers_size() => trial.size <= 8,
            None if trial.size <= PLAIN_LIMIT => true,
            None => trial.size <= ARRAY_LIMIT && trial.arrays.iter().any(|array| !stuck.contains(array)),
        };
        trial.as_ref().filter(is_affordable).map(|trial| trial.plan).or_else(|| in_part(function, shape))
    };
    let plans: Vec<_> = forest.shapes.iter().zip(&trials).map(choose).collect();
    let (mut duplicator, mut changed) = (Duplicator::default(), vec![false; function.blocks.len()]);
    for (shape, plan) in forest.shapes.iter().zip(plans) {
        // A loop that holds one that has changed waits for the next round.
        if let Some(plan) = plan.filter(|_| !shape.blocks.iter().any(|block| changed[block.index()])) {
            shape.blocks.iter().for_each(|block| changed[block.index()] = true);
            unroll(function, &mut duplicator, shape, plan);
        }
    }
    duplicator.finish(function);
    changed.contains(&true)
}

#[derive(Clone, Copy)]
struct Plan {
    copies: u32,
    /// For full unrolling: the block whose branch ends the loop, and the index of the edge that leaves.
    exit: Option<(BlockId, usize)>,
}

/// What unrolling a loop fully would give.
struct Trial {
    plan: Plan,
    size: u32,
    /// The local arrays whose indices would become constants.
    arrays: SmallVec<[SlotId; 4]>,
}

fn insts<'a>(function: &'a Function, shape: &'a LoopShape) -> impl Iterator<Item = &'a Inst> {
    shape.blocks.iter().flat_map(|&block| &function.blocks[block].insts).map(|&inst| &function.insts[inst])
}

fn can_copy(function: &Function, shape: &LoopShape) -> bool {
    !shape.blocks.iter().any(|&block| matches!(function.blocks[block].terminator, Terminator::IndirectJump { .. }))
}

fn try_fully(
    function: &Function,
    forest: &LoopForest,
    homes: &IndexVec<ValueId, BlockId>,
    shape: &LoopShape,
) -> Option<Trial> {
    let iteration_limit = match function.blocks[shape.header].unroll {
        None if shape.is_innermost && function.insts.len() < FUNCTION_LIMIT => ITERATION_LIMIT,
        None | Some(Unroll::Times(1)) => return None,
        Some(Unroll::Full) => PRAGMA_LIMIT,
        Some(Unroll::Times(count)) => count.min(PRAGMA_LIMIT),
    };
    can_copy(function, shape).then_some(())?;
    let mut run = Run::new(function, forest, homes, shape)?;
    let mut exits = shape.exiting.iter().rev().filter(|&&block| forest.runs_each_iteration(shape, block)).take(2);
    let plan = exits.find_map(|&block| run.clone().until_exit(block, iteration_limit))?;

    let (mut cost, mut arrays) = (shape.blocks.len().saturating_sub(2) as u32, SmallVec::new());
    for inst in insts(function, shape) {
        match inst.results().next().and_then(|result| run.value(result, Run::DEPTH)) {
            Some(Known { base: Some(base), .. }) if is_indexing(function, inst) => {
                arrays.extend(array_of(function, base))
            }
            Some(_) => {}
            None => cost += size(function, inst),
        }
    }
    Some(Trial { plan, size: plan.copies.saturating_mul(cost), arrays })
}

/// The copies that a pragma asks for, each with its own tests.
fn in_part(function: &Function, shape: &LoopShape) -> Option<Plan> {
    let Some(Unroll::Times(count @ 2..)) = function.blocks[shape.header].unroll else { return None };
    let copies = count.min(PRAGMA_LIMIT / (insts(function, shape).count() as u32 + 1)).max(1);
    can_copy(function, shape).then_some(Plan { copies, exit: None })
}

fn is_indexing(function: &Function, inst: &Inst) -> bool {
    inst.op == Op::PtrAdd && !function.is_constant(inst.args[1])
}

fn array_of(function: &Function, pointer: ValueId) -> Option<SlotId> {
    if let &Constant::Slot(slot) = function.as_constant(pointer)? { Some(slot) } else { None }
}

/// The local arrays that stay in memory whatever else is unrolled, since a loop that is too long for it indexes them.
fn stuck_arrays(function: &Function, forest: &LoopForest, trials: &[Option<Trial>]) -> FxHashSet<SlotId> {
    let is_too_long = |(shape, trial): &(&LoopShape, &Option<Trial>)| {
        function.blocks[shape.header].unroll.is_none() && trial.as_ref().is_some_and(|trial| trial.size > ARRAY_LIMIT)
    };
    let too_long = forest.shapes.iter().zip(trials).filter(is_too_long).flat_map(|(_, trial)| trial);
    too_long.flat_map(|trial| trial.arrays.iter().copied()).collect()
}

fn unroll(function: &mut Function, duplicator: &mut Duplicator, shape: &LoopShape, plan: Plan) {
    function.blocks[shape.header].unroll = None;
    let positions: FxHashMap<BlockId, usize> = shape.blocks.iter().copied().zip(0..).collect();
    let mut copies = vec![shape.blocks.clone()];
    for _ in 1..plan.copies {
        copies.push(shape.blocks.iter().map(|&block| duplicator.copy_block(function, block)).collect());
    }
    for (index, blocks) in copies.iter().enumerate() {
        if let Some((exiting, leaving)) = plan.exit {
            let terminator = &mut function.blocks[blocks[positions[&exiting]]].terminator;
            *terminator = Terminator::Jump(
                terminator.edges()[if index + 1 == copies.len() { leaving } else { 1 - leaving }].clone(),
            );
        }
        for &block in blocks {
            for edge in
                function.blocks[block].terminator.edges_mut().iter_mut().filter(|edge| edge.target != shape.header)
            {
                edge.target = positions.get(&edge.target).map_or(edge.target, |&position| blocks[position]);
            }
            redirect(function, block, shape.header, copies[(index + 1) % copies.len()][0]);
        }
    }
    if plan.exit.is_none() {
        function.blocks[shape.header].unroll = Some(Unroll::Times(1));
    }
}

/// A number, or an address at a known distance from one that the loop does not change.
#[derive(Clone, Copy)]
struct Known {
    base: Option<ValueId>,
    bits: u128,
}

/// One iteration of a loop, as far as its counters decide it.
#[derive(Clone)]
struct Run<'a> {
    function: &'a Function,
    forest: &'a LoopForest<'a>,
    homes: &'a IndexVec<ValueId, BlockId>,
    shape: &'a LoopShape,
    values: FxHashMap<ValueId, Option<Known>>,
}

impl<'a> Run<'a> {
    /// How long a chain of instructions is followed.
    const DEPTH: u32 = 12;

    fn new(
        function: &'a Function,
        forest: &'a LoopForest<'a>,
        homes: &'a IndexVec<ValueId, BlockId>,
        shape: &'a LoopShape,
    ) -> Option<Run<'a>> {
        let mut run = Run { function, forest, homes, shape, values: FxHashMap::default() };
        run.enter(&shape.entries)?;
        // A parameter that only starts as a constant is no counter.
        let mut second = run.clone();
        second.enter(&shape.latches)?;
        run.values.iter_mut().for_each(|(param, known)| *known = known.filter(|_| second.values[param].is_some()));
        Some(run)
    }

    fn enter(&mut self, from: &[BlockId]) -> Option<()> {
        let args = &self.shape.only_edge(self.function, from)?.args;
        let known: SmallVec<[_; 8]> = args.iter().map(|&arg| self.value(arg, Run::DEPTH)).collect();
        self.values.clear();
        self.values.extend(self.function.blocks[self.shape.header].params.iter().copied().zip(known));
        Some(())
    }

    fn until_exit(mut self, block: BlockId, limit: u32) -> Option<Plan> {
        let Terminator::Branch { condition, edges, .. } = &self.function.blocks[block].terminator else { return None };
        for copies in 1..=limit + 1 {
            let taken = usize::from(self.value(*condition, Run::DEPTH)?.bits == 0);
            if !self.forest.loops.contains(self.shape.id, edges[taken].target) {
                return Some(Plan { copies, exit: Some((block, taken)) });
            }
            self.enter(&self.shape.latches)?;
        }
        None
    }

    fn value(&mut self, value: ValueId, depth: u32) -> Option<Known> {
        let ty = self.function.ty(value);
        if !ty.is_scalar() || ty.lane().is_float() {
            return None;
        }
        if let Some(bits) = self.function.as_bits(value) {
            return Some(Known { base: None, bits });
        }
        if let Some(&known) = self.values.get(&value) {
            return known;
        }
        let is_fixed_address = ty.lane().is_pointer() && !self.forest.loops.contains(self.shape.id, self.homes[value]);
        let known = self.compute(value, depth).or(is_fixed_address.then_some(Known { base: Some(value), bits: 0 }));
        self.values.insert(value, known);
        known
    }

    fn compute(&mut self, value: ValueId, depth: u32) -> Option<Known> {
        let function = self.function;
        let inst = function
            .defining_inst(value)
            .filter(|inst| depth > 0 && (inst.op.is_lanewise() || inst.op == Op::PtrAdd))?;
        let args = inst.args.iter().map(|&arg| self.value(arg, depth - 1)).collect::<Option<SmallVec<[Known; 2]>>>()?;
        let (from, to) = (function.ty(inst.args[0]).lane(), function.ty(value).lane());
        let bits: SmallVec<[u128; 2]> = args.iter().map(|arg| arg.bits).collect();
        match inst.op {
            Op::PtrAdd => Some(Known { bits: bits[0].wrapping_add(bits[1]) & to.mask(), ..args[0] }),
            Op::IntCompare(condition) if args[0].base.is_some() || args[1].base.is_some() => (args[0].base
                == args[1].base)
                .then(|| Known { base: None, bits: condition.signed().holds(from, bits[0], bits[1]).into() }),
            _ => Some(Known { base: None, bits: evaluate(&inst.op, from, to, &bits)? }),
        }
    }
}
