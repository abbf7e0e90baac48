//! Records in a function's trace the value that each variable has before each instruction.
//!
//! It follows the construction of SSA form, and adds nothing to the code: where several writes meet and the code needs
//! no parameter for them, the value is unknown.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::variables::{Merge, Variable, frontiers};
use crate::ir::{BlockId, Cfg, Function, KeyId, Origin, Site, StateId, Trace, ValueId};

#[derive(Default)]
pub struct Assignments {
    /// The keys that the code also reads, and so has parameters for.
    keys: FxHashMap<Variable, KeyId>,
    /// In order within each block.
    writes: Vec<Write>,
}

#[derive(Clone, Copy)]
struct Write {
    block: BlockId,
    /// The index of the first instruction that sees it.
    position: usize,
    key: KeyId,
    value: Option<ValueId>,
}

impl Assignments {
    pub fn watch(&mut self, variable: Variable, key: KeyId) {
        self.keys.insert(variable, key);
    }

    pub fn key(&self, variable: Variable) -> Option<KeyId> {
        self.keys.get(&variable).copied()
    }

    pub fn write(&mut self, block: BlockId, position: usize, key: KeyId, value: ValueId) {
        self.writes.push(Write { block, position, key, value: Some(value) });
    }

    /// Adds the writes to the state of each origin. `merges` are the parameters that the variables were given.
    pub fn record(self, function: &mut Function, cfg: &Cfg, merges: &[Merge]) {
        let Some(mut trace) = function.trace.take_if(|_| !self.writes.is_empty()) else { return };
        let dominators = cfg.dominators();
        let mut writes = self.meetings(function, cfg, merges);
        self.writes.into_iter().for_each(|write| writes[write.block].push(write));

        let mut at_end = index_vec![StateId::EMPTY; function.blocks.len()];
        let mut extender = Extender { trace: &mut trace, joined: FxHashMap::default(), latest: None };
        for &id in &cfg.order {
            let (block, mut writes) = (&mut function.blocks[id], writes[id].iter().peekable());
            let mut state = if id == Function::ENTRY { StateId::EMPTY } else { at_end[dominators.parent(id)] };
            for position in 0..=block.insts.len() {
                while let Some(write) = writes.next_if(|write| write.position <= position) {
                    state = extender.trace.bind(state, write.key, write.value);
                }
                let origin =
                    block.insts.get(position).map_or(&mut block.exit, |&inst| &mut function.insts[inst].origin);
                *origin = extender.extend(*origin, state);
            }
            at_end[id] = state;
        }
        function.trace = Some(trace);
    }

    /// For each block, a write of each key whose writes meet there.
    fn meetings(&self, function: &Function, cfg: &Cfg, merges: &[Merge]) -> IndexVec<BlockId, Vec<Write>> {
        let params: FxHashMap<(BlockId, KeyId), ValueId> =
            merges.iter().filter_map(|merge| Some(((merge.block, self.key(merge.variable)?), merge.param))).collect();
        let mut written: Vec<(KeyId, BlockId)> = self.writes.iter().map(|write| (write.key, write.block)).collect();
        written.sort_unstable();
        let frontiers = frontiers(function, cfg);
        let mut meetings: IndexVec<BlockId, Vec<Write>> = index_vec![Vec::new(); function.blocks.len()];
        for group in written.chunk_by(|a, b| a.0 == b.0) {
            let (key, mut pending): (_, Vec<BlockId>) = (group[0].0, group.iter().map(|write| write.1).collect());
            while let Some(from) = pending.pop() {
                for &block in &frontiers[from] {
                    if meetings[block].last().is_none_or(|last| last.key != key) {
                        meetings[block].push(Write {
                            block,
                            position: 0,
                            key,
                            value: params.get(&(block, key)).copied(),
                        });
                        pending.push(block);
                    }
                }
            }
        }
        meetings
    }
}

/// Makes sites that know more, and shares them between neighbours.
struct Extender<'a> {
    trace: &'a mut Trace,
    joined: FxHashMap<(StateId, StateId), StateId>,
    latest: Option<(Site, Origin)>,
}

impl Extender<'_> {
    fn extend(&mut self, origin: Origin, added: StateId) -> Origin {
        if origin == Origin::NONE || added == StateId::EMPTY {
            return origin;
        }
        let old = self.trace.sites[origin];
        let state = *self.joined.entry((old.state, added)).or_insert_with(|| self.trace.join(old.state, added));
        let site = Site { state, ..old };
        self.latest.take_if(|latest| latest.0 != site);
        self.latest.get_or_insert_with(|| (site, self.trace.sites.push(site))).1
    }
}
