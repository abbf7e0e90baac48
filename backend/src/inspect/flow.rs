//! Register pressure, from no more than which values each instruction reads and writes.

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use vcc_lowering::ir::Origin;

use crate::mir::{Bank, BlockId, LoopId};

define_index_type! { pub struct ValueId = u32; }

pub type Values = SmallVec<[ValueId; 4]>;

/// A function in SSA form, before its registers are allocated.
#[derive(Default)]
pub struct Flow {
    pub blocks: IndexVec<BlockId, Block>,
    pub loops: IndexVec<LoopId, Loop>,
    /// The bank of each value that needs registers, and how many of its units.
    pub sizes: IndexVec<ValueId, Option<(Bank, u32)>>,
}

#[derive(Default)]
pub struct Block {
    pub params: Values,
    pub steps: Vec<Step>,
    pub successors: SmallVec<[BlockId; 2]>,
    /// The innermost one that holds it.
    pub in_loop: Option<LoopId>,
}

#[derive(Default)]
pub struct Step {
    pub origin: Origin,
    pub writes: Values,
    pub reads: Values,
    pub is_call: bool,
}

pub struct Loop {
    /// With those of its inner loops.
    pub blocks: Vec<BlockId>,
    pub is_innermost: bool,
}

/// The most units of a bank that are live at once, and where that first happens.
#[derive(Clone, Copy, Default)]
pub struct Peak {
    pub units: u32,
    pub origin: Origin,
}

/// For each block, the values that are live where it ends.
pub type LiveOut = IndexVec<BlockId, Vec<ValueId>>;

impl Flow {
    /// `bodies` has the blocks of each loop, outer ones first.
    pub fn new(
        mut blocks: IndexVec<BlockId, Block>,
        bodies: IndexVec<LoopId, Vec<BlockId>>,
        sizes: IndexVec<ValueId, Option<(Bank, u32)>>,
    ) -> Flow {
        for (id, body) in bodies.iter_enumerated() {
            body.iter().for_each(|&block| blocks[block].in_loop = Some(id));
        }
        let describe = |(id, body): (LoopId, Vec<BlockId>)| Loop {
            is_innermost: body.iter().all(|&block| blocks[block].in_loop == Some(id)),
            blocks: body,
        };
        Flow { loops: bodies.into_iter_enumerated().map(describe).collect(), blocks, sizes }
    }

    /// Walks back from each use to the value's definition.
    pub fn live_out(&self) -> LiveOut {
        let mut predecessors: IndexVec<BlockId, Vec<BlockId>> = index_vec![Vec::new(); self.blocks.len()];
        let mut homes: IndexVec<ValueId, Option<BlockId>> = index_vec![None; self.sizes.len()];
        let mut uses = Vec::new();
        for (id, block) in self.blocks.iter_enumerated() {
            block.successors.iter().for_each(|&successor| predecessors[successor].push(id));
            let defined = block.params.iter().chain(block.steps.iter().flat_map(|step| &step.writes));
            defined.for_each(|&value| homes[value] = Some(id));
            let read = block.steps.iter().flat_map(|step| &step.reads);
            uses.extend(read.filter(|&&value| self.sizes[value].is_some()).map(|&value| (value, id)));
        }
        uses.sort_unstable();
        uses.dedup();

        let mut live_out: LiveOut = index_vec![Vec::new(); self.blocks.len()];
        let mut pending = Vec::new();
        for (value, user) in uses {
            pending.push(user);
            while let Some(block) = pending.pop() {
                for &before in predecessors[block].iter().filter(|_| homes[value] != Some(block)) {
                    if live_out[before].last() != Some(&value) {
                        live_out[before].push(value);
                        pending.push(before);
                    }
                }
            }
        }
        live_out
    }

    pub fn steps<'a>(&'a self, blocks: &'a [BlockId]) -> impl Iterator<Item = &'a Step> + Clone {
        blocks.iter().flat_map(|&block| &self.blocks[block].steps)
    }

    /// The values that these blocks read or write.
    pub fn mentioned_in(&self, blocks: &[BlockId]) -> FxHashSet<ValueId> {
        let params = blocks.iter().flat_map(|&block| &self.blocks[block].params);
        self.steps(blocks).flat_map(|step| step.reads.iter().chain(&step.writes)).chain(params).copied().collect()
    }

    /// The peak of each bank within `blocks`, among the values that those mention.
    pub fn peaks(&self, blocks: &[BlockId], live_out: &LiveOut) -> [Peak; Bank::ALL.len()] {
        let counted = self.mentioned_in(blocks);
        let mut peaks = [Peak::default(); Bank::ALL.len()];
        for &block in blocks.iter().rev() {
            let mut live = Live { flow: self, values: FxHashSet::default(), units: Default::default() };
            live_out[block].iter().filter(|value| counted.contains(value)).for_each(|&value| live.add(value));
            for step in self.blocks[block].steps.iter().rev() {
                step.writes.iter().for_each(|&value| live.add(value));
                let after = live.units;
                step.writes.iter().for_each(|&value| live.remove(value));
                step.reads.iter().for_each(|&value| live.add(value));
                for (bank, peak) in peaks.iter_mut().enumerate() {
                    let units = after[bank].max(live.units[bank]);
                    if units > peak.units || units == peak.units && step.origin != Origin::NONE {
                        *peak = Peak { units, origin: step.origin };
                    }
                }
            }
        }
        peaks
    }
}

struct Live<'a> {
    flow: &'a Flow,
    values: FxHashSet<ValueId>,
    units: [u32; Bank::ALL.len()],
}

impl Live<'_> {
    fn add(&mut self, value: ValueId) {
        if let Some((bank, units)) = self.flow.sizes[value].filter(|_| self.values.insert(value)) {
            self.units[bank as usize] += units;
        }
    }

    fn remove(&mut self, value: ValueId) {
        if let Some((bank, units)) = self.flow.sizes[value].filter(|_| self.values.remove(&value)) {
            self.units[bank as usize] -= units;
        }
    }
}
