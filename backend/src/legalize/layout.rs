//! Orders the blocks: each loop in one piece, and what rarely runs at the end.

use index_vec::{IndexVec, index_vec};
use vcc_lowering::ir::{BlockId, Cfg, Dominators, Function, LoopId, Loops, Terminator};

pub(super) fn best_order(function: &Function, cfg: &Cfg) -> Vec<BlockId> {
    if cfg.order.len() <= 2 {
        return cfg.order.clone();
    }
    let loops = Loops::new(cfg, cfg.dominators());
    let is_cold = cold_blocks(function, cfg, cfg.dominators());
    let (cold, mut order): (Vec<_>, Vec<_>) = nest(cfg, &loops).into_iter().partition(|&block| is_cold[block]);
    order.extend(cold);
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
