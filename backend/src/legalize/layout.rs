//! Orders the blocks: each loop in one piece, and what rarely runs at the end.

use index_vec::{IndexVec, index_vec};
use vcc_lowering::ir::{BlockId, Cfg, Definition, Dominators, Function, LoopId, Loops, Terminator};

pub(super) fn lay_out(function: &mut Function, cfg: &Cfg) {
    if cfg.order.len() <= 2 {
        return arrange(function, &cfg.order);
    }
    let dominators = Dominators::new(cfg);
    let loops = Loops::new(cfg, &dominators);
    let is_cold = cold_blocks(function, cfg, &dominators);
    let (cold, mut order): (Vec<_>, Vec<_>) = nest(cfg, &loops).into_iter().partition(|&block| is_cold[block]);
    order.extend(cold);
    arrange(function, &order);
}

/// Keeps the blocks of `order`, numbered in that order. Instructions, values and slots keep their numbers.
pub(super) fn arrange(function: &mut Function, order: &[BlockId]) {
    if order.iter().copied().eq(function.blocks.indices()) {
        return;
    }
    // The address of a label that nothing can jump to is only ever compared, so any block will do.
    let mut new_id: IndexVec<BlockId, BlockId> = index_vec![Function::ENTRY; function.blocks.len()];
    order.iter().enumerate().for_each(|(position, &block)| new_id[block] = BlockId::new(position));
    function.blocks = order.iter().map(|&block| std::mem::take(&mut function.blocks[block])).collect();
    for (id, block) in function.blocks.iter_mut_enumerated() {
        block.params.iter().for_each(|&param| function.values[param].definition = Definition::Param(id));
        block.terminator.edges_mut().iter_mut().for_each(|edge| edge.target = new_id[edge.target]);
    }
    function.address_taken.iter_mut().for_each(|block| *block = new_id[*block]);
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
fn cold_blocks(function: &Function, cfg: &Cfg, dominators: &Dominators) -> IndexVec<BlockId, bool> {
    let mut is_cold = index_vec![false; function.blocks.len()];
    for &block in &cfg.order[1..] {
        let is_unexpected = |from: BlockId| match &function.blocks[from].terminator {
            Terminator::Branch { edges, expected: Some(expected), .. } => edges[usize::from(!expected)].target != block,
            _ => false,
        };
        let mut forward = cfg.predecessors(block).iter().filter(|&&from| cfg.position(from) < cfg.position(block));
        is_cold[block] = function.blocks[block].terminator == Terminator::Unreachable
            || is_cold[dominators.parent(block)]
            || forward.all(|&from| is_cold[from] || is_unexpected(from));
    }
    is_cold
}
