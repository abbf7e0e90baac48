//! Analyses of the control-flow graph. Each is a snapshot: it describes the function until an edge changes.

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
}

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        let mut position = index_vec![UNREACHABLE; function.blocks.len()];
        let mut ranges: IndexVec<BlockId, (u32, u32)> = index_vec![(0, 0); function.blocks.len()];
        let mut order = Vec::with_capacity(function.blocks.len());
        let edges = |block: BlockId| function.blocks[block].terminator.edges();
        let mut stack = Vec::with_capacity(function.blocks.len().min(64));
        stack.push((Function::ENTRY, edges(Function::ENTRY)));
        position[Function::ENTRY] = 0;
        while let Some((block, remaining)) = stack.last_mut() {
            let Some(edge) = remaining.split_off_last() else {
                order.push(*block);
                stack.pop();
                continue;
            };
            ranges[edge.target].1 += 1;
            if std::mem::replace(&mut position[edge.target], 0) == UNREACHABLE {
                stack.push((edge.target, edges(edge.target)));
            }
        }
        order.reverse();

        let mut edge_count = 0;
        for range in &mut ranges {
            let start = edge_count;
            edge_count += range.1;
            *range = (start, start);
        }
        let mut predecessors = vec![Function::ENTRY; edge_count as usize];
        for (index, &block) in (0..).zip(&order) {
            position[block] = index;
            for edge in edges(block) {
                let (start, end) = &mut ranges[edge.target];
                if start == end || predecessors[*end as usize - 1] != block {
                    predecessors[*end as usize] = block;
                    *end += 1;
                }
            }
        }
        Cfg { order, position, predecessors, ranges }
    }

    /// Each reachable block with an edge to `block`, once, in reverse post-order.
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
pub struct Dominators {
    parent: IndexVec<BlockId, BlockId>,
    /// The positions that each block's subtree takes in a pre-order walk.
    span: IndexVec<BlockId, (u32, u32)>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let parents = immediate_dominators(cfg);
        let mut sizes = vec![1; parents.len()];
        for index in (1..parents.len()).rev() {
            sizes[parents[index]] += sizes[index];
        }

        let mut parent = index_vec![Function::ENTRY; cfg.position.len()];
        let mut span = index_vec![(UNREACHABLE, 0); cfg.position.len()];
        let mut next_child = vec![1; parents.len()];
        span[Function::ENTRY] = (0, sizes[0]);
        for (index, &block) in cfg.order.iter().enumerate().skip(1) {
            let start = next_child[parents[index]];
            next_child[parents[index]] += sizes[index];
            next_child[index] = start + 1;
            span[block] = (start, start + sizes[index]);
            parent[block] = cfg.order[parents[index]];
        }
        Dominators { parent, span }
    }

    /// The immediate dominator. The entry is its own.
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.parent[block]
    }

    /// Whether every path from the entry to the reachable `block` passes `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let (start, end) = self.span[dominator];
        (start..end).contains(&self.span[block].0)
    }

    /// The last block that dominates both.
    pub fn common(&self, mut first: BlockId, second: BlockId) -> BlockId {
        while !self.dominates(first, second) {
            first = self.parent[first];
        }
        first
    }
}

/// For each position in reverse post-order, that of its immediate dominator.
fn immediate_dominators(cfg: &Cfg) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut parents = vec![UNKNOWN; cfg.order.len()];
    parents[0] = 0;
    loop {
        let mut again = false;
        for (index, &block) in cfg.order.iter().enumerate().skip(1) {
            let mut common = UNKNOWN;
            // Last to first, so that the join of a long chain of conditions climbs the chain only once.
            for &predecessor in cfg.predecessors(block).iter().rev() {
                let mut other = cfg.position(predecessor);
                if parents[other] == UNKNOWN {
                    again = true;
                } else if common == UNKNOWN {
                    common = other;
                } else {
                    while common != other {
                        if common > other { common = parents[common] } else { other = parents[other] }
                    }
                }
            }
            again |= parents[index] != common && parents[index] != UNKNOWN;
            parents[index] = common;
        }
        if !again {
            return parents;
        }
    }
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
            pending.extend(cfg.predecessors(header).iter().filter(|&&latch| dominators.dominates(header, latch)));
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
