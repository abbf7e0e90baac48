//! Orders the blocks: each loop in one piece, and what rarely runs at the end.

use index_vec::{IndexVec, index_vec};
use vcc_lowering::ir::{BlockId, Cfg, Function, LoopId, Loops, Terminator};

/// Whether an earlier block leads to each, so that all are reachable and each comes after its dominators.
pub(super) fn is_in_order(function: &Function) -> bool {
    let mut is_entered = index_vec![false; function.blocks.len()];
    is_entered[Function::ENTRY] = true;
    function.blocks.iter_enumerated().all(|(id, block)| {
        let was_entered = is_entered[id];
        block.terminator.successors().for_each(|successor| is_entered[successor] = true);
        was_entered
    })
}

pub(super) fn best_order(function: &Function, cfg: &Cfg) -> Vec<BlockId> {
    let mut order = if cfg.has_cycle() { nest(cfg, &Loops::new(cfg, cfg.dominators())) } else { cfg.order.clone() };
    let is_cold = cold_blocks(function, cfg);
    if is_cold.iter().any(|&is_cold| is_cold) {
        order.sort_by_key(|&block| is_cold[block]);
    }
    order
}

/// Reverse post-order, except that all of a loop follows its header.
fn nest(cfg: &Cfg, loops: &Loops) -> Vec<BlockId> {
    let mut members: IndexVec<LoopId, Vec<BlockId>> = index_vec![Vec::new(); loops.loops.len()];
    let mut pending = Vec::new();
    for &block in cfg.order.iter().rev() {
        let owner = loops.around(block).find(|&id| loops.loops[id].header != block);
        owner.map_or(&mut pending, |id| &mut members[id]).push(block);
    }
    let mut order = Vec::with_capacity(cfg.order.len());
    while let Some(block) = pending.pop() {
        order.push(block);
        if let Some(id) = loops.innermost(block).filter(|&id| loops.loops[id].header == block) {
            pending.append(&mut members[id]);
        }
    }
    order
}

/// The blocks that end the program, and those reached only against `__builtin_expect` or from other cold blocks.
fn cold_blocks(function: &Function, cfg: &Cfg) -> IndexVec<BlockId, bool> {
    let mut is_cold = index_vec![false; function.blocks.len()];
    for &block in &cfg.order[1..] {
        let is_unexpected = |from: BlockId| match &function.blocks[from].terminator {
            Terminator::Branch { edges, expected: Some(expected), .. } => edges[usize::from(!expected)].target != block,
            _ => false,
        };
        let mut forward = cfg.predecessors(block).iter().filter(|&&from| cfg.position(from) < cfg.position(block));
        is_cold[block] = matches!(function.blocks[block].terminator, Terminator::Unreachable)
            || forward.all(|&from| is_cold[from] || is_unexpected(from));
    }
    is_cold
}
