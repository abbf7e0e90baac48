//! Copies blocks within a function, and afterwards restores SSA form.
//!
//! A value and its copies are versions of one variable. A pass may redirect edges freely; when it has finished, each
//! use outside the defining block gets whichever version was computed last.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::assignments::Assignments;
use super::variables::{Variable, Variables};
use crate::ir::{BlockId, Cfg, Datum, Function, Replacements, ValueId};

#[derive(Default)]
pub struct Duplicator {
    /// The first version of each value that has several.
    originals: FxHashMap<ValueId, ValueId>,
    /// The versions in the block being copied.
    local: FxHashMap<ValueId, ValueId>,
}

impl Duplicator {
    /// A copy that nothing leads to yet, with the same successors.
    pub fn copy_block(&mut self, function: &mut Function, source: BlockId) -> BlockId {
        let (block, copy) = (function.blocks[source].clone(), function.add_block());
        self.local.clear();
        for param in block.params {
            let version = function.add_param(copy, function.ty(param));
            self.add_version(param, version);
        }
        for id in block.insts {
            let new = function.copy_inst(id);
            function.insts[new].args.iter_mut().for_each(|arg| *arg = self.local.get(arg).copied().unwrap_or(*arg));
            function.insts[id]
                .results()
                .zip(function.insts[new].results())
                .for_each(|(value, version)| self.add_version(value, version));
            function.blocks[copy].insts.push(new);
        }
        let mut terminator = block.terminator;
        terminator.uses_mut().for_each(|value| *value = self.local.get(value).copied().unwrap_or(*value));
        (function.blocks[copy].terminator, function.blocks[copy].unroll) = (terminator, block.unroll);
        function.blocks[copy].exit = block.exit;
        copy
    }

    fn add_version(&mut self, value: ValueId, version: ValueId) {
        let original = *self.originals.entry(value).or_insert(value);
        self.originals.insert(version, original);
        self.local.insert(value, version);
    }

    /// Returns whether anything was copied.
    pub fn finish(self, function: &mut Function) -> bool {
        if self.originals.is_empty() {
            return false;
        }
        let (cfg, homes) = (Cfg::new(function), function.defining_blocks());
        let mut originals: IndexVec<ValueId, Option<ValueId>> = index_vec![None; function.values.len()];
        self.originals.into_iter().for_each(|(version, original)| originals[version] = Some(original));
        let mut variables = Variables::default();
        let mut declared: IndexVec<ValueId, Option<Variable>> = index_vec![None; function.values.len()];
        let mut foreign_uses = Vec::new();
        for &block in &cfg.order {
            for value in function.uses_in(block).filter(|&value| homes[value] != block) {
                if let Some(original) = originals[value] {
                    let variable = *declared[original].get_or_insert_with(|| variables.declare(function.ty(value)));
                    foreign_uses.push((block, variable));
                }
            }
        }

        let mut foreign_uses = foreign_uses.into_iter().peekable();
        for &block in &cfg.order {
            let mut reads = Vec::new();
            while let Some((_, variable)) = foreign_uses.next_if(|found| found.0 == block) {
                reads.push(variables.read(function, block, variable));
            }
            let mut reads = reads.into_iter();
            function.for_each_use_in(block, |value| {
                if homes[*value] != block && originals[*value].is_some() {
                    *value = reads.next().expect("one read for each use");
                }
            });
            for value in function.definitions_in(block) {
                if let Some(variable) = originals[value].and_then(|original| declared[original]) {
                    variables.write(block, variable, value);
                }
            }
        }
        let assignments = trace_versions(function, &cfg, &originals, &declared);
        variables.resolve(function, &cfg, Replacements::default(), assignments);
        true
    }
}

/// Makes the trace, too, speak of whichever version was computed last.
fn trace_versions(
    function: &mut Function,
    cfg: &Cfg,
    originals: &IndexVec<ValueId, Option<ValueId>>,
    declared: &IndexVec<ValueId, Option<Variable>>,
) -> Assignments {
    let (mut assignments, mut keys) = (Assignments::default(), FxHashMap::default());
    function.settle_trace();
    let Some(trace) = &mut function.trace else { return assignments };
    for datum in &mut trace.data {
        if let Datum::Value(value, addend) = *datum
            && let Some(original) = originals[value]
        {
            let key = *keys.entry(original).or_insert_with(|| trace.keys.push(None));
            declared[original].into_iter().for_each(|variable| assignments.watch(variable, key));
            *datum = Datum::Latest(key, addend);
        }
    }
    for &block in &cfg.order {
        for version in function.definitions_in(block) {
            if let Some(&key) = originals[version].and_then(|original| keys.get(&original)) {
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
