//! Turns reads and writes of variables into SSA values, adding a block parameter only where a variable is live and
//! several of its writes meet (Cytron and others, pruned by liveness).

use index_vec::{IndexVec, define_index_type, index_vec};
use smallvec::SmallVec;

use super::assignments::Assignments;
use crate::ir::{BlockId, Cfg, Function, Groups, Replacements, Type, ValueId};

define_index_type! { pub struct Variable = u32; }

#[derive(Clone, Copy)]
enum Event {
    Write(Variable, ValueId),
    /// With the placeholder that stands for the value.
    Read(Variable, ValueId),
}

/// A parameter that was added for a variable.
pub struct Merge {
    pub block: BlockId,
    pub variable: Variable,
    pub param: ValueId,
}

type Blocks = SmallVec<[BlockId; 4]>;

struct Usage {
    ty: Type,
    written_in: Blocks,
    /// The blocks that read the variable before they write it.
    exposed_in: Blocks,
}

/// The reads and writes of each block must be recorded in order, and a read that follows a write together with it.
#[derive(Default)]
pub struct Variables {
    usages: IndexVec<Variable, Usage>,
    events: Vec<(BlockId, Event)>,
}

impl Variables {
    pub fn declare(&mut self, ty: Type) -> Variable {
        self.usages.push(Usage { ty, written_in: Blocks::new(), exposed_in: Blocks::new() })
    }

    pub fn is_empty(&self) -> bool {
        self.usages.is_empty()
    }

    pub fn write(&mut self, block: BlockId, variable: Variable, value: ValueId) {
        let written_in = &mut self.usages[variable].written_in;
        if written_in.last() != Some(&block) {
            written_in.push(block);
        }
        self.events.push((block, Event::Write(variable, value)));
    }

    /// Makes `placeholder` stand for the variable's value at this point.
    pub fn read_into(&mut self, block: BlockId, variable: Variable, placeholder: ValueId) {
        let usage = &mut self.usages[variable];
        if usage.written_in.last() != Some(&block) && usage.exposed_in.last() != Some(&block) {
            usage.exposed_in.push(block);
        }
        self.events.push((block, Event::Read(variable, placeholder)));
    }

    pub fn read(&mut self, function: &mut Function, block: BlockId, variable: Variable) -> ValueId {
        let placeholder = function.placeholder(self.usages[variable].ty);
        self.read_into(block, variable, placeholder);
        placeholder
    }

    /// Replaces every placeholder. A variable that nothing has written is undefined.
    pub fn resolve(self, function: &mut Function, cfg: &Cfg, mut replacements: Replacements, traced: Assignments) {
        let (block_count, merged) = (function.blocks.len(), self.merge_points(function, cfg));
        let children: Vec<_> = cfg.order[1..].iter().map(|&block| (cfg.dominators().parent(block), block)).collect();
        let (children, events) = (Groups::new(block_count, &children), Groups::new(block_count, &self.events));

        let mut current: IndexVec<Variable, ValueId> =
            self.usages.iter().map(|usage| function.undefined(usage.ty)).collect();
        let mut undo: Vec<(Variable, ValueId)> = Vec::with_capacity(self.events.len());
        let mut pending = vec![(Function::ENTRY, 0)];
        while let Some((block, undo_length)) = pending.pop() {
            undo[undo_length..].iter().rev().for_each(|&(variable, value)| current[variable] = value);
            undo.truncate(undo_length);
            for &variable in &merged[block] {
                let param = function.add_param(block, self.usages[variable].ty);
                undo.push((variable, std::mem::replace(&mut current[variable], param)));
            }
            for &event in &events[block] {
                match event {
                    Event::Write(variable, value) => {
                        undo.push((variable, std::mem::replace(&mut current[variable], value)))
                    }
                    Event::Read(variable, placeholder) => replacements.set(placeholder, current[variable]),
                }
            }
            for edge in function.blocks[block].terminator.edges_mut() {
                merged[edge.target].iter().for_each(|&variable| edge.args.push(current[variable]));
            }
            pending.extend(children[block].iter().map(|&child| (child, undo.len())));
        }
        if function.trace.is_some() {
            let merges = function.blocks.indices().flat_map(|block| {
                let params = function.blocks[block].params.iter().rev();
                merged[block].iter().rev().zip(params).map(move |(&variable, &param)| Merge { block, variable, param })
            });
            let merges: Vec<Merge> = merges.collect();
            traced.record(function, cfg, &merges);
        }
        replacements.apply(function);
    }

    /// The variables that need a parameter in each block.
    fn merge_points(&self, function: &Function, cfg: &Cfg) -> Groups<BlockId, Variable> {
        let (dominators, frontiers, mut merged) = (cfg.dominators(), frontiers(function, cfg), Vec::new());
        let mut writes: IndexVec<BlockId, Option<Variable>> = index_vec![None; function.blocks.len()];
        let (mut live_in, mut reached) = (writes.clone(), writes.clone());
        let mut pending = Vec::new();
        for (variable, Usage { written_in, exposed_in, .. }) in self.usages.iter_enumerated() {
            let precedes = |write: BlockId, read: BlockId| write != read && dominators.dominates(write, read);
            if exposed_in.is_empty()
                || matches!(written_in[..], [only] if exposed_in.iter().all(|&read| precedes(only, read)))
            {
                continue;
            }
            written_in.iter().for_each(|&block| writes[block] = Some(variable));
            pending.extend_from_slice(exposed_in);
            while let Some(block) = pending.pop() {
                if live_in[block].replace(variable) != Some(variable) {
                    let unwritten = cfg.predecessors(block).iter().filter(|&&from| writes[from] != Some(variable));
                    unwritten.for_each(|&from| pending.push(from));
                }
            }
            pending.extend_from_slice(written_in);
            while let Some(block) = pending.pop() {
                for &join in &frontiers[block] {
                    if reached[join].replace(variable) != Some(variable) && live_in[join] == Some(variable) {
                        merged.push((join, variable));
                        pending.push(join);
                    }
                }
            }
        }
        Groups::new(function.blocks.len(), &merged)
    }
}

/// For each block, the joins at which it stops dominating.
pub fn frontiers(function: &Function, cfg: &Cfg) -> Groups<BlockId, BlockId> {
    let (dominators, mut frontiers) = (cfg.dominators(), Vec::with_capacity(2 * cfg.order.len()));
    let mut latest = index_vec![Function::ENTRY; function.blocks.len()];
    for &join in &cfg.order {
        for &(mut block) in cfg.predecessors(join) {
            while block != dominators.parent(join) && std::mem::replace(&mut latest[block], join) != join {
                frontiers.push((block, join));
                block = dominators.parent(block);
            }
        }
    }
    Groups::new(function.blocks.len(), &frontiers)
}
