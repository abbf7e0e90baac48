//! Orders the blocks of an allocated function and removes the jumps that the order makes needless.

use index_vec::{IndexVec, index_vec};

use crate::cpu::CpuTarget;
use crate::frame::Frameless;
use crate::mir::{Block, BlockId, Cfg, Function, Inst, Kind, Opcode, Operand};

/// A block of at most this many instructions that ends the function or jumps indirectly replaces each jump to it.
const DUPLICATED_LENGTH: usize = 2;

/// Returns the blocks that remain, in order. Where one falls into the next, its final jump is gone. Without `cfg`, all
/// stay where they are.
pub fn lay_out(
    function: &mut Function,
    cfg: Option<&Cfg>,
    frameless: &Frameless,
    target: &dyn CpuTarget,
    exits_are_short: bool,
) -> Vec<BlockId> {
    let is_optimized = function.is_optimized;
    let order = match cfg {
        Some(cfg) => best_order(function, cfg, frameless),
        None => function.blocks.indices().collect(),
    };
    for (position, &block) in order.iter().enumerate() {
        let next = order.get(position + 1).copied();
        let Some(mut jump) = function.blocks[block].insts.pop_if(|last| last.opcode == Opcode::Jump) else { continue };
        if let Some(branch) = function.blocks[block].insts.last_mut() {
            let (taken, otherwise) = (branch.target(), jump.target());
            // When neither target follows, the branch should go to the likelier one and skip the jump.
            let is_likelier =
                |taken| cfg.zip(otherwise).is_some_and(|(cfg, other)| cfg.frequency[other] > cfg.frequency[taken]);
            let is_better = taken.is_some_and(|taken| Some(taken) == next || is_likelier(taken));
            if is_better && otherwise != next && target.invert_branch(branch) {
                let named = branch.operands.iter_mut().find(|operand| matches!(operand, Operand::Block(_)));
                std::mem::swap(named.expect("a branch names a block"), &mut jump.operands[0]);
            }
        }
        let destination = jump.target().expect("a jump has a target");
        if Some(destination) == next && !function.blocks[block].keeps_jump {
            continue;
        }
        let tail = &function.blocks[destination].insts;
        let ends = |last: &Inst| last.kind == Kind::IndirectJump || last.kind == Kind::Exit && exits_are_short;
        let is_short =
            || tail.len() <= DUPLICATED_LENGTH && tail.iter().all(|inst| matches!(inst.opcode, Opcode::Form(_)));
        if is_optimized && is_short() && tail.last().is_some_and(ends) {
            let copy = tail.clone();
            function.blocks[block].insts.extend(copy);
        } else {
            function.blocks[block].insts.push(jump);
        }
    }
    order
}

fn best_order(function: &mut Function, cfg: &Cfg, frameless: &Frameless) -> Vec<BlockId> {
    let is_skipped =
        if function.is_optimized { skip_empty_blocks(function) } else { index_vec![false; function.blocks.len()] };
    let mut order = Vec::with_capacity(function.blocks.len());
    order.extend(function.blocks.indices().filter(|&block| !is_skipped[block] && !cfg.cold[block]));
    rotate_loops(function, cfg, &mut order);
    order.extend(function.blocks.indices().filter(|&block| !is_skipped[block] && cfg.cold[block]));
    // The prologue's unwind steps hold for everything after it.
    let entrance = frameless.entrance();
    if entrance != Function::ENTRY {
        order.sort_by_key(|&block| (!frameless.contains(block), block != entrance));
    }
    order
}

/// The instructions of a laid-out block among which its branch and its jump are.
pub fn ending(block: &Block) -> &[Inst] {
    &block.insts[block.insts.len().saturating_sub(1 + DUPLICATED_LENGTH)..]
}

/// Redirects every edge past blocks that only jump, and says which blocks those are.
fn skip_empty_blocks(function: &mut Function) -> IndexVec<BlockId, bool> {
    let mut destination: IndexVec<BlockId, BlockId> = function.blocks.indices().collect();
    let follow = |destination: &IndexVec<BlockId, BlockId>, mut block: BlockId| {
        while destination[block] != block {
            block = destination[block];
        }
        block
    };
    for (id, block) in function.blocks.iter_enumerated().skip(1).rev() {
        if let ([_], Some(target)) = (&block.insts[..], block.only_jump().and_then(Inst::target)) {
            destination[id] = follow(&destination, target);
        }
    }
    let mut is_skipped = index_vec![false; function.blocks.len()];
    for block in function.blocks.indices() {
        is_skipped[block] = destination[block] != block;
        function.visit_targets(block, |target| *target = follow(&destination, *target));
    }
    is_skipped
}

/// Makes a loop that ends by jumping to its header end at a conditional exit instead, which saves a jump each time round.
fn rotate_loops(function: &Function, cfg: &Cfg, order: &mut [BlockId]) {
    let position = |block: BlockId| order.partition_point(|&other| other < block);
    let spans: Vec<_> =
        cfg.loops.iter().map(|found| position(found.blocks.start)..position(found.blocks.end)).collect();
    for ((id, found), span) in cfg.loops.iter_enumerated().zip(spans).rev() {
        let blocks = &mut order[span];
        let closing_jump = blocks.last().and_then(|&last| function.blocks[last].only_jump());
        if closing_jump.is_none_or(|jump| jump.target() != Some(blocks[0])) {
            continue;
        }
        // With several ways round, rotating would help one and add a jump to each of the others.
        let closes = |&before: &BlockId| found.blocks.contains(&before).then_some(cfg.frequency[before]);
        let last = blocks[blocks.len() - 1];
        let round_trips = cfg.predecessors[found.blocks.start].iter().filter_map(closes).sum::<f32>();
        if cfg.frequency[last] * 4.0 < round_trips {
            continue;
        }
        let exits = |pair: &[BlockId]| {
            let block = &function.blocks[pair[0]];
            let targets = [block.branch(), block.insts.last()].map(|inst| inst.and_then(Inst::target));
            let leaves = |target: &BlockId| !found.blocks.contains(target) && !cfg.cold[*target];
            let is_always_run = cfg.frequency[pair[0]] * 2.0 > cfg.frequency[found.blocks.start];
            cfg.loop_of[pair[0]] == Some(id)
                && is_always_run
                && targets.contains(&Some(pair[1]))
                && targets.iter().flatten().any(leaves)
        };
        if let Some(last_exit) = blocks.windows(2).rposition(exits) {
            blocks.rotate_left(last_exit + 1);
        }
    }
}
