//! Copies blocks within a function, and afterwards restores SSA form.
//!
//! A value and its copies are versions of one variable. A pass may redirect edges freely; when it has finished, each
//! use outside the defining block gets whichever version was computed last.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::assignments::Assignments;
use super::variables::{Variable, Variables};
use crate::ir::{BlockId, Cfg, Datum, Function, Replacements, ValueId};

/// A value that has copies, or is one.
#[derive(Clone, Copy)]
struct Version {
    original: ValueId,
    home: BlockId,
    /// What stands for it in the latest copy of its block.
    latest: ValueId,
}

#[derive(Default)]
pub struct Duplicator {
    versions: IndexVec<ValueId, Option<Version>>,
    /// The values that `versions` has.
    members: Vec<ValueId>,
}

impl Duplicator {
    /// A copy that nothing leads to yet, with the same successors.
    pub fn copy_block(&mut self, function: &mut Function, source: BlockId) -> BlockId {
        let (block, copy) = (function.blocks[source].clone(), function.add_block());
        for param in block.params {
            let version = function.add_param(copy, function.ty(param));
            self.add_version((param, source), (version, copy));
        }
        let mut insts = block.insts;
        for id in &mut insts {
            let old = std::mem::replace(id, function.copy_inst(*id));
            for (value, version) in function.insts[old].results().zip(function.insts[*id].results()) {
                self.add_version((value, source), (version, copy));
            }
        }
        let new = &mut function.blocks[copy];
        (new.insts, new.terminator, new.unroll, new.exit) = (insts, block.terminator, block.unroll, block.exit);
        function.for_each_use_in(copy, |value| {
            *value = self.version(*value).filter(|version| version.home == source).map_or(*value, |it| it.latest);
        });
        copy
    }

    fn version(&self, value: ValueId) -> Option<Version> {
        self.versions.get(value).copied().flatten()
    }

    fn add_version(&mut self, (value, source): (ValueId, BlockId), (latest, copy): (ValueId, BlockId)) {
        self.versions.resize(latest.index() + 1, None);
        let known = self.versions[value].map(|version| version.original);
        self.members.extend(known.is_none().then_some(value));
        self.members.push(latest);
        let original = known.unwrap_or(value);
        self.versions[value] = Some(Version { original, home: source, latest });
        self.versions[latest] = Some(Version { original, home: copy, latest });
    }

    /// Returns whether any value was copied.
    pub fn finish(self, function: &mut Function) -> bool {
        if self.members.is_empty() {
            return false;
        }
        let (cfg, mut variables, mut reads) = (Cfg::new(function), Variables::default(), Vec::new());
        let mut declared: IndexVec<ValueId, Option<Variable>> = index_vec![None; self.versions.len()];
        for &block in &cfg.order {
            // The placeholders are made afterwards, in this order.
            let next = function.values.next_idx();
            function.for_each_use_in(block, |value| {
                if let Some(version) = self.version(*value).filter(|version| version.home != block) {
                    *value = next + reads.len();
                    reads.push(version.original);
                }
            });
            for original in reads.drain(..) {
                let variable = *declared[original].get_or_insert_with(|| variables.declare(function.ty(original)));
                variables.read(function, block, variable);
            }
        }
        let members = self.members.iter().filter_map(|&value| Some((value, self.versions[value]?)));
        for (value, Version { original, home, .. }) in members.filter(|(_, version)| cfg.is_reachable(version.home)) {
            declared[original].into_iter().for_each(|variable| variables.write(home, variable, value));
        }
        if !variables.is_empty() || function.trace.is_some() {
            let assignments = trace_versions(function, &cfg, |value| Some(self.version(value)?.original), &declared);
            variables.resolve(function, &cfg, Replacements::default(), assignments);
        }
        true
    }
}

/// Makes the trace, too, speak of whichever version was computed last.
fn trace_versions(
    function: &mut Function,
    cfg: &Cfg,
    original_of: impl Fn(ValueId) -> Option<ValueId>,
    declared: &IndexVec<ValueId, Option<Variable>>,
) -> Assignments {
    let (mut assignments, mut keys) = (Assignments::default(), FxHashMap::default());
    function.settle_trace();
    let Some(trace) = &mut function.trace else { return assignments };
    for datum in &mut trace.data {
        if let Datum::Value(value, addend) = *datum
            && let Some(original) = original_of(value)
        {
            let key = *keys.entry(original).or_insert_with(|| trace.keys.push(None));
            declared[original].into_iter().for_each(|variable| assignments.watch(variable, key));
            *datum = Datum::Latest(key, addend);
        }
    }
    for &block in &cfg.order {
        for version in function.definitions_in(block) {
            if let Some(&key) = original_of(version).and_then(|original| keys.get(&original)) {
                assignments.write(block, 0, key, version);
            }
        }
    }
    assignments
}

/// Makes the edges from `block` to `old` lead to `new`.
pub fn redirect(function: &mut Function, block: BlockId, old: BlockId, new: BlockId) {
    for edge in function.blocks[block].terminator.edges_mut().iter_mut().filter(|edge| edge.target == old) {
        edge.target = new;
    }
}
