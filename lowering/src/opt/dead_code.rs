//! Removes the instructions and block parameters that nothing with an effect depends on, cycles of them included.
//!
//! One backward walk finds nearly all that is live. What only the next iteration of a loop needs is then followed value
//! by value.

use std::cell::LazyCell;

use index_vec::{IndexVec, index_vec};

use crate::ir::{BlockId, Cfg, Definition, Effects, Function, Inst, ValueId};

type Liveness = IndexVec<ValueId, bool>;

/// Also empties the unreachable blocks. The function may have lost edges since `cfg` was made.
pub fn remove_dead_code(function: &mut Function, cfg: &Cfg) {
    for (id, block) in function.blocks.iter_mut_enumerated() {
        if !cfg.is_reachable(id) && !block.is_blank() {
            *block = Default::default();
        }
    }
    let mut live = index_vec![false; function.values.len()];
    let mut doubtful = Vec::with_capacity(cfg.order.len());
    for &block in cfg.order.iter().rev() {
        if !mark_block(function, block, &mut live) {
            doubtful.push(block);
        }
    }
    mark_round_loops(function, cfg, &mut live);

    let mut has_dead_params = false;
    for id in doubtful {
        let block = &mut function.blocks[id];
        block.insts.retain(|&inst| is_needed(&function.insts[inst], &live));
        has_dead_params |= id != Function::ENTRY && block.params.iter().any(|&param| !live[param]);
    }
    if has_dead_params {
        function.retain_params(|param| live[param]);
    }
}

#[inline]
fn is_needed(inst: &Inst, live: &Liveness) -> bool {
    inst.results().any(|result| live[result]) || inst.op.effects() >= Effects::Writes
}

/// Marks what a block uses, as far as the blocks after it have shown. Returns whether all of it is needed.
fn mark_block(function: &Function, block: BlockId, live: &mut Liveness) -> bool {
    let block = &function.blocks[block];
    block.terminator.operands().iter().for_each(|&operand| live[operand] = true);
    for edge in block.terminator.edges().iter().filter(|edge| !edge.args.is_empty()) {
        for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.target].params) {
            let is_received = live[param];
            live[arg] |= is_received;
        }
    }
    let mut is_all_needed = true;
    for inst in block.insts.iter().rev().map(|&inst| &function.insts[inst]) {
        if is_needed(inst, live) {
            inst.args.iter().for_each(|&arg| live[arg] = true);
        } else {
            is_all_needed = false;
        }
    }
    is_all_needed && block.params.iter().all(|&param| live[param])
}

fn mark_round_loops(function: &Function, cfg: &Cfg, live: &mut Liveness) {
    let mut pending = Vec::new();
    for &block in &cfg.order {
        for edge in function.blocks[block].terminator.edges() {
            if !edge.args.is_empty() && cfg.position(edge.target) <= cfg.position(block) {
                let passed = edge.args.iter().zip(&function.blocks[edge.target].params);
                pending.extend(passed.filter(|&(&arg, &param)| live[param] && !live[arg]).map(|(&arg, _)| arg));
            }
        }
    }
    let joins = LazyCell::new(|| (function.incoming_arguments(cfg), param_indices(function)));
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        match function.values[value].definition {
            Definition::Result(inst) => function.insts[inst].args.iter().for_each(|&arg| pending.push(arg)),
            Definition::Param(block) => {
                let (incoming, indices) = &*joins;
                pending.extend(incoming[block].iter().map(|args| args[indices[value] as usize]));
            }
            Definition::Constant(_) => {}
        }
    }
}

/// The place of each parameter among those of its block.
fn param_indices(function: &Function) -> IndexVec<ValueId, u32> {
    let mut indices = index_vec![0; function.values.len()];
    for block in &function.blocks {
        block.params.iter().zip(0..).for_each(|(&param, index)| indices[param] = index);
    }
    indices
}
