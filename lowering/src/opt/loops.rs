//! What the loop passes share: each loop's blocks and edges, and a block before it to put things in.

use super::duplicate::redirect;
use crate::ir::{BlockId, Cfg, Edge, Function, LoopId, Loops, Terminator};

/// Loops nested deeper than this are left alone, so that time stays linear in the size of the function.
const DEPTH_LIMIT: u32 = 12;

pub struct LoopForest<'a> {
    pub cfg: &'a Cfg,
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

/// Gives each loop a single entry that does nothing but jump to it. Returns whether that took a new block.
pub fn add_preheaders(function: &mut Function, cfg: &Cfg) -> bool {
    let block_count = function.blocks.len();
    for &header in cfg.order.iter().rev() {
        let is_latch = |&block: &BlockId| cfg.dominators().dominates(header, block);
        if !cfg.retreating_predecessors(header).iter().any(is_latch) {
            continue;
        }
        let entries: Vec<BlockId> = cfg.predecessors(header).iter().copied().filter(|block| !is_latch(block)).collect();
        if !matches!(entries[..], [only] if matches!(function.blocks[only].terminator, Terminator::Jump(_))) {
            add_preheader(function, header, &entries);
        }
    }
    function.blocks.len() > block_count
}

fn add_preheader(function: &mut Function, header: BlockId, entries: &[BlockId]) {
    let preheader = function.add_block();
    let params = function.blocks[header].params.clone();
    let mut args = params.into_iter().map(|param| function.add_param(preheader, function.ty(param))).collect();
    entries.iter().for_each(|&entry| redirect(function, entry, header, preheader));
    // With one way in, the initial values stay in plain sight.
    if let [entry] = *entries {
        let mut edges =
            function.blocks[entry].terminator.edges_mut().iter_mut().filter(|edge| edge.target == preheader);
        if let (Some(edge), None) = (edges.next(), edges.next()) {
            args = std::mem::take(&mut edge.args);
            function.blocks[preheader].params.clear();
        }
    }
    function.blocks[preheader].terminator = Terminator::Jump(Edge { target: header, args });
}

impl<'a> LoopForest<'a> {
    /// `None` if there is no loop to work on.
    pub fn new(function: &Function, cfg: &'a Cfg) -> Option<LoopForest<'a>> {
        if !cfg.has_cycle() {
            return None;
        }
        let loops = Loops::new(cfg, cfg.dominators());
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
        let shapes = loops.bodies(cfg).into_iter_enumerated().map(shape).collect();
        Some(LoopForest { cfg, loops, shapes })
    }

    /// Whether a block of the loop runs in every iteration that reaches the next.
    pub fn runs_each_iteration(&self, shape: &LoopShape, block: BlockId) -> bool {
        shape.latches.len() <= 8 && shape.latches.iter().all(|&latch| self.cfg.dominators().dominates(block, latch))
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
