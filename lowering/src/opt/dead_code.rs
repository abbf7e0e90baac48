//! Removes the instructions and block parameters that nothing with an effect depends on, cycles of them included.

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::ir::{BlockId, Cfg, Definition, Effects, Function, ValueId};

/// Also empties the unreachable blocks.
pub fn remove_dead_code(function: &mut Function, cfg: &Cfg) {
    for (id, block) in function.blocks.iter_mut_enumerated() {
        if !cfg.is_reachable(id) {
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
    let mut incoming: IndexVec<BlockId, SmallVec<[&[ValueId]; 2]>> = index_vec![SmallVec::new(); function.blocks.len()];
    let mut param_index: IndexVec<ValueId, u32> = index_vec![0; function.values.len()];
    let mut pending = Vec::new();
    for &id in &cfg.order {
        let block = &function.blocks[id];
        block.params.iter().zip(0..).for_each(|(&param, index)| param_index[param] = index);
        for inst in block.insts.iter().map(|&inst| &function.insts[inst]) {
            if inst.op.effects() >= Effects::Writes {
                pending.extend_from_slice(&inst.args);
            }
        }
        pending.extend_from_slice(block.terminator.operands());
        for edge in block.terminator.edges().iter().filter(|edge| !edge.args.is_empty()) {
            incoming[edge.target].push(&edge.args);
        }
    }

    let mut live = index_vec![false; function.values.len()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        match function.values[value].definition {
            Definition::Result(inst) => pending.extend_from_slice(&function.insts[inst].args),
            Definition::Param(block) => {
                pending.extend(incoming[block].iter().map(|args| args[param_index[value] as usize]))
            }
            Definition::Constant(_) => {}
        }
    }
    live
}
