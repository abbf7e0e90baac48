//! Removes the instructions and block parameters that nothing with an effect depends on, cycles of them included.

use index_vec::{IndexVec, index_vec};

use crate::ir::{Cfg, Definition, Effects, Function, ValueId};

/// Also empties the unreachable blocks.
pub fn remove_dead_code(function: &mut Function, cfg: &Cfg) {
    for (id, block) in function.blocks.iter_mut_enumerated() {
        if !cfg.is_reachable(id) && !block.is_blank() {
            *block = Default::default();
        }
    }
    let live = live_values(function, cfg);
    for block in &mut function.blocks {
        block.insts.retain(|&inst| {
            let inst = &function.insts[inst];
            inst.op.effects() >= Effects::Writes || inst.results().any(|result| live[result])
        });
    }
    function.retain_params(|param| live[param]);
}

fn live_values(function: &Function, cfg: &Cfg) -> IndexVec<ValueId, bool> {
    let mut param_index: IndexVec<ValueId, u32> = index_vec![0; function.values.len()];
    let mut marks =
        Marks { live: index_vec![false; function.values.len()], pending: Vec::with_capacity(function.values.len()) };
    for block in &function.blocks {
        block.params.iter().zip(0..).for_each(|(&param, index)| param_index[param] = index);
        for inst in block.insts.iter().map(|&inst| &function.insts[inst]) {
            if inst.op.effects() >= Effects::Writes {
                marks.add_all(&inst.args);
            }
        }
        marks.add_all(block.terminator.operands());
    }
    let incoming = function.incoming_arguments(cfg);
    while let Some(value) = marks.pending.pop() {
        match function.values[value].definition {
            Definition::Result(inst) => marks.add_all(&function.insts[inst].args),
            Definition::Param(block) => {
                incoming[block].iter().for_each(|args| marks.add(args[param_index[value] as usize]))
            }
            Definition::Constant(_) => {}
        }
    }
    marks.live
}

struct Marks {
    live: IndexVec<ValueId, bool>,
    /// The live values whose operands have not been marked.
    pending: Vec<ValueId>,
}

impl Marks {
    fn add(&mut self, value: ValueId) {
        if !std::mem::replace(&mut self.live[value], true) {
            self.pending.push(value);
        }
    }

    #[inline]
    fn add_all(&mut self, values: &[ValueId]) {
        values.iter().for_each(|&value| self.add(value));
    }
}
