//! Turns reads and writes of variables into SSA values, adding a block parameter only where a variable is live and
//! several of its writes meet (Cytron and others, pruned by liveness).

use index_vec::{IndexVec, define_index_type, index_vec};
use smallvec::SmallVec;

use super::assignments::Assignments;
use crate::ir::{BlockId, Cfg, Dominators, Function, Replacements, Type, ValueId};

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

/// All the reads and writes of one block must be recorded together, in order.
#[derive(Default)]
pub struct Variables {
    usages: IndexVec<Variable, Usage>,
    events: IndexVec<BlockId, Vec<Event>>,
}

impl Variables {
    pub fn declare(&mut self, ty: Type) -> Variable {
        self.usages.push(Usage { ty, written_in: Blocks::new(), exposed_in: Blocks::new() })
    }

    fn record(&mut self, block: BlockId, event: Event) {
        if self.events.len() <= block.index() {
            self.events.resize(block.index() + 1, Vec::new());
        }
        self.events[block].push(event);
    }

    pub fn write(&mut self, block: BlockId, variable: Variable, value: ValueId) {
        let written_in = &mut self.usages[variable].written_in;
        if written_in.last() != Some(&block) {
            written_in.push(block);
        }
        self.record(block, Event::Write(variable, value));
    }

    /// Makes `placeholder` stand for the variable's value at this point.
    pub fn read_into(&mut self, block: BlockId, variable: Variable, placeholder: ValueId) {
        let usage = &mut self.usages[variable];
        if usage.written_in.last() != Some(&block) && usage.exposed_in.last() != Some(&block) {
            usage.exposed_in.push(block);
        }
        self.record(block, Event::Read(variable, placeholder));
    }

    pub fn read(&mut self, function: &mut Function, block: BlockId, variable: Variable) -> ValueId {
        let placeholder = function.placeholder(self.usages[variable].ty);
        self.read_into(block, variable, placeholder);
        placeholder
    }

    /// Replaces every placeholder. A variable that nothing has written is undefined.
    pub fn resolve(self, function: &mut Function, cfg: &Cfg, mut replacements: Replacements, traced: Assignments) {
        let dominators = Dominators::new(cfg);
        let merged = self.merge_points(function, cfg, &dominators);
        let mut children: IndexVec<BlockId, Blocks> = index_vec![Blocks::new(); function.blocks.len()];
        cfg.order[1..].iter().for_each(|&block| children[dominators.parent(block)].push(block));

        let mut current: IndexVec<Variable, ValueId> =
            self.usages.iter().map(|usage| function.undefined(usage.ty)).collect();
        let mut undo: Vec<(Variable, ValueId)> = Vec::new();
        let mut pending = vec![(Function::ENTRY, 0)];
        while let Some((block, undo_length)) = pending.pop() {
            undo.drain(undo_length..).rev().for_each(|(variable, value)| current[variable] = value);
            let params = merged[block]
                .iter()
                .map(|&variable| Event::Write(variable, function.add_param(block, self.usages[variable].ty)));
            for event in params.chain(self.events.get(block).into_iter().flatten().copied()) {
                match event {
                    Event::Write(variable, value) => {
                        undo.push((variable, std::mem::replace(&mut current[variable], value)))
                    }
                    Event::Read(variable, placeholder) => replacements.set(placeholder, current[variable]),
                }
            }
            for edge in function.blocks[block].terminator.edges_mut() {
                edge.args.extend(merged[edge.target].iter().map(|&variable| current[variable]));
            }
            pending.extend(children[block].iter().map(|&child| (child, undo.len())));
        }
        if function.trace.is_some() {
            let merges = merged.iter_enumerated().flat_map(|(block, variables)| {
                let params = function.blocks[block].params.iter().rev();
                variables.iter().rev().zip(params).map(move |(&variable, &param)| Merge { block, variable, param })
            });
            let merges: Vec<Merge> = merges.collect();
            traced.record(function, cfg, &merges);
        }
        replacements.apply(function);
    }

    /// The variables that need a parameter in each block.
    fn merge_points(
        &self,
        function: &Function,
        cfg: &Cfg,
        dominators: &Dominators,
    ) -> IndexVec<BlockId, SmallVec<[Variable; 4]>> {
        let frontiers = frontiers(function, cfg, dominators);
        let mut merged = index_vec![SmallVec::new(); function.blocks.len()];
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
                    pending.extend(cfg.predecessors(block).iter().filter(|&&from| writes[from] != Some(variable)));
                }
            }
            pending.extend_from_slice(written_in);
            while let Some(block) = pending.pop() {
                for &join in &frontiers[block] {
                    if reached[join].replace(variable) != Some(variable) && live_in[join] == Some(variable) {
                        merged[join].push(variable);
                        pending.push(join);
                    }
                }
            }
        }
        merged
    }
}

/// For each block, the joins at which it stops dominating.
pub fn frontiers(function: &Function, cfg: &Cfg, dominators: &Dominators) -> IndexVec<BlockId, Blocks> {
    let mut frontiers = index_vec![Blocks::new(); function.blocks.len()];
    for &join in &cfg.order {
        for &(mut block) in cfg.predecessors(join) {
            while block != dominators.parent(join) && frontiers[block].last() != Some(&join) {
                frontiers[block].push(join);
                block = dominators.parent(block);
            }
        }
    }
    frontiers
}
