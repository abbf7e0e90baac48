//! Analyses of the control-flow graph. Each is a snapshot: it describes the function until an edge changes.

use std::cell::OnceCell;

use index_vec::{IndexVec, define_index_type, index_vec};

use super::{BlockId, Function};

const UNREACHABLE: u32 = u32::MAX;

/// The blocks that the entry reaches, and the edges between them.
pub struct Cfg {
    /// Reverse post-order, in which a block comes after its dominators and a branch's first target before its second.
    pub order: Vec<BlockId>,
    position: IndexVec<BlockId, u32>,
    /// The predecessors of all blocks, and which of them are each block's.
    predecessors: Vec<BlockId>,
    ranges: IndexVec<BlockId, (u32, u32)>,
    dominators: OnceCell<Dominators>,
}

impl Function {
    /// [`Cfg::order`] alone.
    pub fn reverse_post_order(&self) -> Vec<BlockId> {
        let mut is_seen = index_vec![false; self.blocks.len()];
        self.search(|target| !std::mem::replace(&mut is_seen[target], true))
    }

    /// The reverse post-order of a search from the entry. `is_new` is told of it, and of each edge's target.
    fn search(&self, mut is_new: impl FnMut(BlockId) -> bool) -> Vec<BlockId> {
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut stack = Vec::with_capacity(self.blocks.len().min(64));
        is_new(Function::ENTRY);
        let (mut block, mut remaining) = (Function::ENTRY, self.blocks[Function::ENTRY].terminator.edges());
        loop {
            if let Some(edge) = remaining.split_off_last() {
                if is_new(edge.target) {
                    stack.push((block, remaining));
                    (block, remaining) = (edge.target, self.blocks[edge.target].terminator.edges());
                }
                continue;
            }
            order.push(block);
            let Some(outer) = stack.pop() else { break };
            (block, remaining) = outer;
        }
        order.reverse();
        order
    }
}

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        let mut position = index_vec![UNREACHABLE; function.blocks.len()];
        let mut ranges: IndexVec<BlockId, (u32, u32)> = index_vec![(0, 0); function.blocks.len()];
        let order = function.search(|target| {
            ranges[target].1 += 1;
            ranges[target].1 == 1
        });

        let mut edge_count = 0;
        for range in &mut ranges {
            let start = edge_count;
            edge_count += range.1;
            *range = (start, start);
        }
        let mut predecessors = vec![Function::ENTRY; edge_count as usize];
        for (index, &block) in (0..).zip(&order) {
            position[block] = index;
            for edge in function.blocks[block].terminator.edges() {
                let (start, end) = &mut ranges[edge.target];
                if start == end || predecessors[*end as usize - 1] != block {
                    predecessors[*end as usize] = block;
                    *end += 1;
                }
            }
        }
        Cfg { order, position, predecessors, ranges, dominators: OnceCell::new() }
    }

    /// Follows the joining of straight lines: each pair is a block, and its only predecessor, which has taken it in.
    pub fn join(&mut self, pairs: &[(BlockId, BlockId)]) {
        let mut survivors: IndexVec<BlockId, BlockId> = self.position.indices().collect();
        for &(gone, survivor) in pairs {
            (survivors[gone], self.position[gone], self.ranges[gone]) = (survivor, UNREACHABLE, (0, 0));
        }
        self.predecessors.iter_mut().for_each(|block| *block = survivors[*block]);
        self.order.retain(|&block| survivors[block] == block);
        (0..).zip(&self.order).for_each(|(index, &block)| self.position[block] = index);
        self.dominators.take();
    }

    pub fn dominators(&self) -> &Dominators {
        self.dominators.get_or_init(|| Dominators::new(self))
    }

    /// The predecessors of a reachable block that do not come before it.
    #[inline]
    pub fn retreating_predecessors(&self, block: BlockId) -> &[BlockId] {
        let all = self.predecessors(block);
        let count = all.iter().rev().take_while(|&&from| self.position[from] >= self.position[block]).count();
        &all[all.len() - count..]
    }

    pub fn has_cycle(&self) -> bool {
        self.order.iter().any(|&block| !self.retreating_predecessors(block).is_empty())
    }

    /// Each reachable block with an edge to `block`, once, in reverse post-order.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        let (start, end) = self.ranges[block];
        &self.predecessors[start as usize..end as usize]
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.position[block] != UNREACHABLE
    }

    /// The index of a reachable block in [`Cfg::order`].
    pub fn position(&self, block: BlockId) -> usize {
        self.position[block] as usize
    }
}

/// The dominator tree of the reachable blocks, after Cooper, Harvey and Kennedy.
pub struct Dominators(IndexVec<BlockId, TreeNode>);

#[derive(Clone, Copy)]
struct TreeNode {
    parent: BlockId,
    /// The positions that the subtree takes in a pre-order walk.
    start: u32,
    size: u32,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut parents = vec![UNREACHABLE; cfg.order.len()];
        parents[0] = 0;
        let has_cycle = refine_parents(cfg, &mut parents);
        let tree = Dominators::from_parents(cfg, &parents);
        // An edge back to a dominator changes nothing, and only a jump into a loop makes another kind.
        let is_natural =
            |&block: &BlockId| cfg.retreating_predecessors(block).iter().all(|&from| tree.dominates(block, from));
        if !has_cycle || cfg.order.iter().all(is_natural) {
            return tree;
        }
        while refine_parents(cfg, &mut parents) {}
        Dominators::from_parents(cfg, &parents)
    }

    fn from_parents(cfg: &Cfg, parents: &[u32]) -> Dominators {
        let mut nodes =
            index_vec![TreeNode { parent: Function::ENTRY, start: UNREACHABLE, size: 1 }; cfg.position.len()];
        // Each start is first counted from the parent's.
        for (&block, &parent) in cfg.order.iter().zip(parents).skip(1).rev() {
            let parent = cfg.order[parent as usize];
            nodes[block] = TreeNode { parent, start: nodes[parent].size, ..nodes[block] };
            nodes[parent].size += nodes[block].size;
        }
        nodes[Function::ENTRY].start = 0;
        for &block in &cfg.order[1..] {
            nodes[block].start += nodes[nodes[block].parent].start;
        }
        Dominators(nodes)
    }

    /// The immediate dominator. The entry is its own.
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.0[block].parent
    }

    /// Whether every path from the entry to the reachable `block` passes `dominator`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let TreeNode { start, size, .. } = self.0[dominator];
        start != UNREACHABLE && self.0[block].start.wrapping_sub(start) < size
    }

    /// The last block that dominates both.
    pub fn common(&self, mut first: BlockId, second: BlockId) -> BlockId {
        while !self.dominates(first, second) {
            first = self.parent(first);
        }
        first
    }
}

/// Improves, for each position in reverse post-order, the guess at that of its immediate dominator. Returns whether
/// another round could change one.
fn refine_parents(cfg: &Cfg, parents: &mut [u32]) -> bool {
    let mut again = false;
    // The last block on whose behalf each one was climbed through, so that a join of many edges passes it only once.
    let mut climbed_for = vec![0; parents.len()];
    for (index, &block) in cfg.order.iter().enumerate().skip(1) {
        let mut common = UNREACHABLE;
        for &predecessor in cfg.predecessors(block).iter().rev() {
            let mut other = cfg.position[predecessor];
            if parents[other as usize] == UNREACHABLE {
                again = true;
            } else if common == UNREACHABLE {
                common = other;
            } else {
                while common != other && climbed_for[other as usize] != index as u32 {
                    if common > other {
                        climbed_for[common as usize] = index as u32;
                        common = parents[common as usize];
                    } else {
                        climbed_for[other as usize] = index as u32;
                        other = parents[other as usize];
                    }
                }
            }
        }
        again |= parents[index] != common && parents[index] != UNREACHABLE;
        parents[index] = common;
    }
    again
}

define_index_type! { pub struct LoopId = u32; }

/// A natural loop: the blocks on the cycles through a header that dominates them.
pub struct Loop {
    pub header: BlockId,
    pub parent: Option<LoopId>,
    /// One for an outermost loop.
    pub depth: u32,
    pub is_innermost: bool,
}

pub struct Loops {
    /// Each loop comes before the one that holds it.
    pub loops: IndexVec<LoopId, Loop>,
    innermost: IndexVec<BlockId, Option<LoopId>>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut loops: IndexVec<LoopId, Loop> = IndexVec::new();
        let mut innermost: IndexVec<BlockId, Option<LoopId>> = index_vec![None; cfg.position.len()];
        let mut pending = Vec::new();
        for &header in cfg.order.iter().rev() {
            let latches = cfg.retreating_predecessors(header).iter();
            latches.filter(|&&latch| dominators.dominates(header, latch)).for_each(|&latch| pending.push(latch));
            if pending.is_empty() {
                continue;
            }
            let id = loops.push(Loop { header, parent: None, depth: 1, is_innermost: true });
            innermost[header] = Some(id);
            while let Some(block) = pending.pop() {
                let Some(mut inner) = innermost[block] else {
                    innermost[block] = Some(id);
                    pending.extend_from_slice(cfg.predecessors(block));
                    continue;
                };
                while let Some(parent) = loops[inner].parent {
                    inner = parent;
                }
                if inner != id {
                    loops[inner].parent = Some(id);
                    loops[id].is_innermost = false;
                    pending.extend_from_slice(cfg.predecessors(loops[inner].header));
                }
            }
        }
        for id in loops.indices().rev() {
            loops[id].depth = loops[id].parent.map_or(1, |parent| loops[parent].depth + 1);
        }
        Loops { loops, innermost }
    }

    /// The smallest loop that holds a block. Blocks newer than the analysis are in none.
    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.innermost.get(block).copied().flatten()
    }

    /// The loops that hold a block, from the inside out.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost(block), |&id| self.loops[id].parent)
    }

    /// How many loops hold a block.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id].depth)
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.around(block).find(|&around| around >= id) == Some(id)
    }

    /// The blocks of each loop, those of its inner loops included, in reverse post-order.
    pub fn bodies(&self, cfg: &Cfg) -> IndexVec<LoopId, Vec<BlockId>> {
        let mut bodies = index_vec![Vec::new(); self.loops.len()];
        for &block in &cfg.order {
            for id in self.around(block) {
                bodies[id].push(block);
            }
        }
        bodies
    }
}
