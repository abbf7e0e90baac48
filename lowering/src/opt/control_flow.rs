//! Tidies the control-flow graph: bypasses empty blocks, joins straight lines and drops parameters with one value.
//!
//! The targets of the one `IndirectJump` have no other predecessor, so they never need parameters. Every pass keeps
//! that true by leaving its edges alone.

use index_vec::index_vec;

use crate::ir::{Block, BlockId, Cfg, Constant, Edge, Function, Replacements, Terminator, ValueId};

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

/// Leaves the blocks that it removes unreachable. Returns the new graph, and whether a parameter of a join turned out
/// to be constant.
pub fn simplify_control_flow(function: &mut Function) -> (Cfg, bool) {
    if function.blocks.len() == 1 {
        return (Cfg::new(function), false);
    }
    bypass_empty_blocks(function);
    let mut cfg = Cfg::new(function);
    let mut replacements = Replacements::default();
    let has_new_constants = remove_redundant_params(function, &cfg, &mut replacements);
    join_straight_lines(function, &mut cfg);
    replacements.apply(function);
    (cfg, has_new_constants)
}

/// The least that makes a function fit for the back ends: its blocks in order, and no symbol that only dead code names.
pub fn arrange_blocks(function: &mut Function) {
    bypass_empty_blocks(function);
    let order = function.reverse_post_order();
    let mut is_dead = index_vec![true; function.blocks.len()];
    order.iter().for_each(|&block| is_dead[block] = false);
    let is_symbol = |value| matches!(function.as_constant(value), Some(Constant::Address(..)));
    let mut dead = function.blocks.indices().filter(|&block| is_dead[block]);
    if dead.any(|block| function.uses_in(block).any(is_symbol)) {
        function.reorder(&order);
    } else {
        function.reorder_blocks(&order);
    }
}

/// The edge out of a block that does nothing but take it.
fn onward(function: &Function, block: BlockId) -> Option<&Edge> {
    match &function.blocks[block] {
        Block { terminator: Terminator::Jump(edge), insts, params, unroll: None, keeps_jump: false, .. }
            if insts.is_empty() && params.is_empty() =>
        {
            Some(edge)
        }
        _ => None,
    }
}

fn bypass_empty_blocks(function: &mut Function) {
    // Backward, so that a long chain of empty blocks has mostly been shortened before it is followed.
    for block in function.blocks.indices().rev() {
        if matches!(function.blocks[block].terminator, Terminator::IndirectJump { .. } | Terminator::Unreachable) {
            continue;
        }
        for index in 0..function.blocks[block].terminator.edges().len() {
            let Some(first) = onward(function, function.blocks[block].terminator.edges()[index].target) else {
                continue;
            };
            let last = std::iter::successors(Some(first), |edge| onward(function, edge.target)).take(8).last();
            function.blocks[block].terminator.edges_mut()[index] = last.unwrap_or(first).clone();
        }
        if let Some(edge) = only_way_on(function, &function.blocks[block].terminator) {
            function.blocks[block].terminator = Terminator::Jump(edge.clone());
        }
    }
}

/// The edge that a choice must take, because the others are the same or cannot be reached.
fn only_way_on<'a>(function: &Function, terminator: &'a Terminator) -> Option<&'a Edge> {
    let is_dead_end = |edge: &Edge| {
        let block = &function.blocks[edge.target];
        block.insts.is_empty() && matches!(block.terminator, Terminator::Unreachable)
    };
    match terminator {
        Terminator::Branch { edges: [first, second], .. } if first == second || is_dead_end(second) => Some(first),
        Terminator::Branch { edges: [first, second], .. } if is_dead_end(first) => Some(second),
        Terminator::Switch { edges, .. } if edges.iter().all(|edge| *edge == edges[0]) => Some(&edges[0]),
        _ => None,
    }
}

/// Replaces each parameter that only ever receives itself and one other value.
fn remove_redundant_params(function: &mut Function, cfg: &Cfg, replacements: &mut Replacements) -> bool {
    let has_params = |block: &BlockId| !function.blocks[*block].params.is_empty();
    let joins: Vec<BlockId> = cfg.order[1..].iter().copied().filter(has_params).collect();
    if joins.is_empty() {
        return false;
    }
    let incoming = function.incoming_arguments(cfg);
    let (mut homes, mut has_new_constants) = (None, false);
    loop {
        let mut again = false;
        for &block in &joins {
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
                    let home = homes.get_or_insert_with(|| function.defining_blocks())[only];
                    if home == block || !cfg.dominators().dominates(home, block) {
                        continue;
                    }
                }
                replacements.set(param, only);
                again |= incoming[block].len() > 1;
                has_new_constants |= incoming[block].len() > 1 && function.is_constant(only);
            }
        }
        if !again {
            break;
        }
    }
    for &block in &joins {
        merge_equal_params(&function.blocks[block].params, &incoming[block], replacements);
    }
    drop(incoming);
    if !replacements.is_empty() {
        function.retain_params(|param| replacements.resolve(param) == param);
    }
    has_new_constants
}

/// Replaces a parameter by an earlier one that always receives the same value.
fn merge_equal_params(params: &[ValueId], incoming: &[&[ValueId]], replacements: &mut Replacements) {
    for (second, &param) in params.iter().enumerate().take(16).skip(1) {
        let is_twin = |&first: &usize| {
            let mut are_equal = |args: &&[ValueId]| {
                let pair = [args[first], args[second]].map(|arg| replacements.resolve(arg));
                pair[0] == pair[1] || pair == [params[first], param]
            };
            incoming.iter().all(&mut are_equal)
                && replacements.resolve(params[first]) == params[first]
                && replacements.resolve(param) == param
        };
        if let Some(first) = (0..second).find(is_twin) {
            replacements.set(param, params[first]);
        }
    }
}

fn join_straight_lines(function: &mut Function, cfg: &mut Cfg) {
    let mut joined = Vec::new();
    for &block in &cfg.order {
        while let Terminator::Jump(Edge { target, ref args }) = function.blocks[block].terminator
            && args.is_empty()
            && !function.blocks[block].keeps_jump
            && cfg.predecessors(target).len() == 1
        {
            let next = std::mem::take(&mut function.blocks[target]);
            function.blocks[block].insts.extend(next.insts);
            function.blocks[block].terminator = next.terminator;
            (function.blocks[block].exit, function.blocks[block].keeps_jump) = (next.exit, next.keeps_jump);
            joined.push((target, block));
        }
    }
    if !joined.is_empty() {
        cfg.join(&joined);
    }
}
