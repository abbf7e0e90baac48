//! Tidies the control-flow graph: bypasses empty blocks, joins straight lines and drops parameters with one value.
//!
//! The targets of the one `IndirectJump` have no other predecessor, so they never need parameters. Every pass keeps
//! that true by leaving its edges alone.

use index_vec::{IndexVec, index_vec};

use crate::ir::{Block, BlockId, Cfg, Dominators, Edge, Function, Replacements, Terminator, ValueId};

/// Gives each label that is jumped to by address a block of its own.
pub fn isolate_labels(function: &mut Function) {
    if function.address_taken.is_empty() {
        return;
    }
    for label in function.address_taken.indices() {
        function.address_taken[label] = function.forwarding_block(function.address_taken[label].into());
    }
    for block in &mut function.blocks {
        if let Terminator::IndirectJump { edges, .. } = &mut block.terminator {
            *edges = function.address_taken.iter().map(|&landing| landing.into()).collect();
        }
    }
}

/// Leaves the blocks that it removes empty and unreachable, and returns the new graph.
pub fn simplify_control_flow(function: &mut Function) -> Cfg {
    if function.blocks.len() > 1 {
        bypass_empty_blocks(function);
        let cfg = Cfg::new(function);
        let mut replacements = Replacements::default();
        remove_redundant_params(function, &cfg, &mut replacements);
        let has_joined = join_straight_lines(function, &cfg);
        replacements.apply(function);
        if !has_joined {
            return cfg;
        }
    }
    Cfg::new(function)
}

fn bypass_empty_blocks(function: &mut Function) {
    let onward = |function: &Function, block: BlockId| match &function.blocks[block] {
        empty if !empty.insts.is_empty() || !empty.params.is_empty() || empty.unroll.is_some() => None,
        Block { terminator: Terminator::Jump(edge), .. } => Some(edge.clone()),
        _ => None,
    };
    // In post-order, so that a chain of empty blocks has already been shortened to one.
    for &block in Cfg::new(function).order.iter().rev() {
        let mut terminator = function.blocks[block].terminator.clone();
        if !matches!(terminator, Terminator::IndirectJump { .. }) {
            for edge in terminator.edges_mut() {
                if let Some(next) = onward(function, edge.target) {
                    *edge = next;
                }
            }
        }
        function.blocks[block].terminator = simplest(function, terminator);
    }
}

/// A jump in place of a choice that has only one outcome that can be reached.
fn simplest(function: &Function, terminator: Terminator) -> Terminator {
    let is_dead_end = |edge: &Edge| {
        let block = &function.blocks[edge.target];
        block.insts.is_empty() && block.terminator == Terminator::Unreachable
    };
    match &terminator {
        Terminator::Branch { edges: [first, second], .. } if first == second || is_dead_end(second) && !is_dead_end(first) => Terminator::Jump(first.clone()),
        Terminator::Branch { edges: [first, second], .. } if is_dead_end(first) => Terminator::Jump(second.clone()),
        Terminator::Switch { edges, .. } if edges.iter().all(|edge| *edge == edges[0]) => Terminator::Jump(edges[0].clone()),
        _ => terminator,
    }
}

/// Replaces each parameter that only ever receives itself and one other value.
fn remove_redundant_params(function: &mut Function, cfg: &Cfg, replacements: &mut Replacements) {
    let mut incoming: IndexVec<BlockId, Vec<&[ValueId]>> = index_vec![Vec::new(); function.blocks.len()];
    for edge in cfg.order.iter().flat_map(|&block| function.blocks[block].terminator.edges()).filter(|edge| !edge.args.is_empty()) {
        incoming[edge.target].push(&edge.args);
    }
    let mut analyses = None;
    loop {
        let mut again = false;
        for &block in &cfg.order[1..] {
            for (index, &param) in function.blocks[block].params.iter().enumerate() {
                if replacements.resolve(param) != param {
                    continue;
                }
                let mut undefined = None;
                let mut others = incoming[block].iter().map(|args| replacements.resolve(args[index])).filter(|&arg| {
                    undefined = undefined.or(function.is_undefined(arg).then_some(arg));
                    arg != param && !function.is_undefined(arg)
                });
                let first = others.next();
                if others.any(|other| Some(other) != first) {
                    continue;
                }
                let Some(only) = first.or(undefined) else { continue };
                // On a path that brings nothing, the one value may not have been computed.
                if undefined.is_some() && !function.is_constant(only) {
                    let (dominators, homes) = analyses.get_or_insert_with(|| (Dominators::new(cfg), function.defining_blocks()));
                    if homes[only] == block || !dominators.dominates(homes[only], block) {
                        continue;
                    }
                }
                replacements.set(param, only);
                again |= incoming[block].len() > 1;
            }
        }
        if !again {
            break;
        }
    }
    if !replacements.is_empty() {
        function.retain_params(|param| replacements.resolve(param) == param);
    }
}

fn join_straight_lines(function: &mut Function, cfg: &Cfg) -> bool {
    let mut has_joined = false;
    for &block in &cfg.order {
        while let Terminator::Jump(Edge { target, ref args }) = function.blocks[block].terminator
            && args.is_empty()
            && cfg.predecessors(target).len() == 1
        {
            let next = std::mem::take(&mut function.blocks[target]);
            function.blocks[block].insts.extend(next.insts);
            function.blocks[block].terminator = next.terminator;
            has_joined = true;
        }
    }
    has_joined
}
