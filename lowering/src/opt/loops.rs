//! What the loop passes share: each loop's blocks and edges, and a block before it to put things in.

use super::duplicate::redirect;
use crate::ir::{BlockId, Cfg, Dominators, Edge, Function, LoopId, Loops, Terminator};

/// Loops nested deeper than this are left alone, so that time stays linear in the size of the function.
const DEPTH_LIMIT: u32 = 12;

pub struct LoopForest {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    /// Inner loops first.
    pub shapes: Vec<LoopShape>,
}

pub struct LoopShape {
    pub id: LoopId,
    pub header: BlockId,
    /// In reverse post-order.
    pub blocks: Vec<BlockId>,
    /// The header's predecessors outside the loop, and those inside.
    pub entries: Vec<BlockId>,
    pub latches: Vec<BlockId>,
    /// The blocks with an edge out of the loop.
    pub exiting: Vec<BlockId>,
    pub is_innermost: bool,
}

pub fn has_cycle(cfg: &Cfg) -> bool {
    cfg.order
        .iter()
        .any(|&block| cfg.predecessors(block).last().is_some_and(|&last| cfg.position(last) >= cfg.position(block)))
}

impl LoopForest {
    /// `None` if there is no loop to work on.
    pub fn new(function: &Function) -> Option<LoopForest> {
        let cfg = Cfg::new(function);
        if !has_cycle(&cfg) {
            return None;
        }
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        if loops.loops.iter().any(|found| found.depth > DEPTH_LIMIT) {
            return None;
        }
        let shape = |(id, blocks): (LoopId, Vec<BlockId>)| {
            let header = loops.loops[id].header;
            let (latches, entries) = cfg.predecessors(header).iter().partition(|&&block| loops.contains(id, block));
            let leaves =
                |block: &BlockId| function.blocks[*block].terminator.successors().any(|next| !loops.contains(id, next));
            let exiting = blocks.iter().copied().filter(leaves).collect();
            LoopShape { id, header, blocks, entries, latches, exiting, is_innermost: loops.loops[id].is_innermost }
        };
        let shapes = loops.bodies(&cfg).into_iter_enumerated().map(shape).collect();
        Some(LoopForest { cfg, dominators, loops, shapes })
    }

    /// As [`LoopForest::new`], after giving each loop a single entry that does nothing but jump to it.
    pub fn with_preheaders(function: &mut Function) -> Option<LoopForest> {
        let forest = LoopForest::new(function)?;
        let block_count = function.blocks.len();
        for shape in &forest.shapes {
            if matches!(shape.entries[..], [only] if matches!(function.blocks[only].terminator, Terminator::Jump(_))) {
                continue;
            }
            let preheader = function.add_block();
            let params = function.blocks[shape.header].params.clone();
            let mut args = params.into_iter().map(|param| function.add_param(preheader, function.ty(param))).collect();
            shape.entries.iter().for_each(|&entry| redirect(function, entry, shape.header, preheader));
            // With one way in, the initial values stay in plain sight.
            if let [entry] = shape.entries[..]
                && let [edge] = &mut function.blocks[entry]
                    .terminator
                    .edges_mut()
                    .iter_mut()
                    .filter(|edge| edge.target == preheader)
                    .collect::<Vec<_>>()[..]
            {
                args = std::mem::take(&mut edge.args);
                function.blocks[preheader].params.clear();
            }
            function.blocks[preheader].terminator = Terminator::Jump(Edge { target: shape.header, args });
        }
        if function.blocks.len() == block_count { Some(forest) } else { LoopForest::new(function) }
    }

    /// Whether a block of the loop runs in every iteration that reaches the next.
    pub fn runs_each_iteration(&self, shape: &LoopShape, block: BlockId) -> bool {
        shape.latches.len() <= 8 && shape.latches.iter().all(|&latch| self.dominators.dominates(block, latch))
    }
}

impl LoopShape {
    /// The one edge to the header from these blocks, if there is just one.
    pub fn only_edge<'a>(&self, function: &'a Function, from: &[BlockId]) -> Option<&'a Edge> {
        let mut edges = from
            .iter()
            .flat_map(|&block| function.blocks[block].terminator.edges())
            .filter(|edge| edge.target == self.header);
        edges.next().filter(|_| edges.next().is_none())
    }
}
