//! Sends an edge straight past a small block whose branch it decides, through a copy of that block.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::duplicate::Duplicator;
use super::fold::fold;
use super::{Context, block_size};
use crate::ir::{BlockId, Cfg, Effects, Function, Op, Terminator, Type, ValueId};

/// The largest block that is copied, and the most instructions that are looked at.
const BLOCK_LIMIT: u32 = 8;
const INSTRUCTION_LIMIT: usize = 24;

pub fn thread_jumps(function: &mut Function, cfg: &Cfg, context: &Context) -> bool {
    let mut incoming: Vec<SmallVec<[(BlockId, usize); 2]>> = function.blocks.iter().map(|_| SmallVec::new()).collect();
    for &block in &cfg.order {
        function.blocks[block]
            .terminator
            .successors()
            .zip(0..)
            .for_each(|(target, index)| incoming[target.index()].push((block, index)));
    }

    let (mut duplicator, mut has_threaded) = (Duplicator::default(), false);
    let mut known = FxHashMap::default();
    for &block in &cfg.order {
        // A second way past a loop's header would be a second way into the loop.
        let is_header = !cfg.retreating_predecessors(block).is_empty();
        if is_header || incoming[block.index()].len() < 2 || !is_candidate(function, context, block) {
            continue;
        }
        let mut copies: SmallVec<[(usize, BlockId); 2]> = SmallVec::new();
        for (from, index) in std::mem::take(&mut incoming[block.index()]) {
            let Some(outcome) = outcome(function, context, &mut known, from, index) else { continue };
            let copy = copies.iter().find(|copy| copy.0 == outcome).map(|copy| copy.1).unwrap_or_else(|| {
                let copy = duplicator.copy_block(function, block);
                let edge = function.blocks[copy].terminator.edges()[outcome].clone();
                incoming[edge.target.index()].push((copy, 0));
                function.blocks[copy].terminator = Terminator::Jump(edge);
                copies.push((outcome, copy));
                copy
            });
            function.blocks[from].terminator.edges_mut()[index].target = copy;
            has_threaded = true;
        }
    }
    duplicator.finish(function);
    has_threaded
}

fn is_candidate(function: &Function, context: &Context, block: BlockId) -> bool {
    matches!(function.blocks[block].terminator, Terminator::Branch { .. } | Terminator::Switch { .. })
        && function.blocks[block].insts.len() <= INSTRUCTION_LIMIT
        && block_size(function, block) <= if context.prefers_size() { 2 } else { BLOCK_LIMIT }
        && context.can_duplicate(function, block)
}

/// The index of the edge that leaves the target of an edge, if the arguments or the branch before decide it.
fn outcome(
    function: &mut Function,
    context: &Context,
    known: &mut FxHashMap<ValueId, ValueId>,
    from: BlockId,
    index: usize,
) -> Option<usize> {
    known.clear();
    let edge = &function.blocks[from].terminator.edges()[index];
    let block = edge.target;
    known.extend(function.blocks[block].params.iter().copied().zip(edge.args.iter().copied()));
    let taken = match function.blocks[from].terminator {
        Terminator::Branch { condition, .. } => Some((condition, index == 0)),
        _ => None,
    };
    if taken.is_none() && !edge.args.iter().any(|&arg| function.is_constant(arg)) {
        return None;
    }
    if let Some((condition, holds)) = taken {
        let truth = function.bits(Type::BOOL, holds.into());
        known.values_mut().filter(|value| **value == condition).for_each(|value| *value = truth);
        known.insert(condition, truth);
    }

    for position in 0..function.blocks[block].insts.len() {
        let inst = &function.insts[function.blocks[block].insts[position]];
        if inst.op.effects() != Effects::Pure || inst.results().len() != 1 {
            continue;
        }
        let args: SmallVec<[ValueId; 3]> =
            inst.args.iter().map(|arg| known.get(arg).copied().unwrap_or(*arg)).collect();
        let (op, result) = (inst.op.clone(), inst.result());
        let repeated = taken.and_then(|(condition, holds)| {
            let earlier = function.defining_inst(condition).filter(|earlier| earlier.args[..] == args[..])?;
            let (&Op::IntCompare(first), &Op::IntCompare(second)) = (&earlier.op, &op) else { return None };
            (first == second || first == second.negated()).then_some(holds == (first == second))
        });
        let value = match repeated {
            Some(holds) => Some(function.bits(Type::BOOL, holds.into())),
            None => fold(function, &context.options.target, &op, &args, function.ty(result)),
        };
        known.extend(value.map(|value| (result, value)));
    }
    let terminator = &function.blocks[block].terminator;
    let bits = function.as_bits(*known.get(terminator.operands().first()?)?)?;
    Some(match terminator {
        Terminator::Switch { cases, .. } => cases.iter().find(|case| case.0 == bits).map_or(0, |case| case.1 as usize),
        _ => usize::from(bits == 0),
    })
}
