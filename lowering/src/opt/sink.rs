//! The last pass: moves each computation down to the paths that use it, and loads each value as the type it is used as.

use index_vec::{IndexVec, index_vec};

use super::Context;
use crate::ir::{
    BinaryOp, Block, BlockId, CastOp, Cfg, Definition, Effects, Function, Inst, InstId, Loops, Op, Origin,
    Replacements, Terminator, Type, ValueId,
};

pub fn sink_instructions(function: &mut Function, cfg: &Cfg, context: &Context) {
    load_as_used(function);
    if function.blocks.len() > 1 {
        sink_across_blocks(function, cfg, context);
        bypass_relays(function);
        function.blocks.indices().for_each(|block| delay_increments(function, block));
    }
}

/// Leads edges past the blocks that only pass their parameters on, each of which would cost copies and a jump.
fn bypass_relays(function: &mut Function) {
    let is_empty = |block: &Block| {
        block.insts.is_empty()
            && !block.params.is_empty()
            && block.params.len() <= 16
            && matches!(block.terminator, Terminator::Jump(_))
    };
    if !function.blocks.iter().skip(1).any(is_empty) {
        return;
    }
    let use_counts = function.use_counts();
    let passes_on = |block: &Block| {
        block
            .params
            .iter()
            .all(|&param| block.terminator.uses().filter(|&value| value == param).count() == use_counts[param] as usize)
    };
    let is_relay: IndexVec<BlockId, bool> =
        function.blocks.iter().map(|block| is_empty(block) && passes_on(block)).collect();
    for block in function.blocks.indices().rev() {
        for index in 0..function.blocks[block].terminator.edges().len() {
            let edge = &function.blocks[block].terminator.edges()[index];
            let (relay, true) = (&function.blocks[edge.target], is_relay[edge.target] && edge.target != block) else {
                continue;
            };
            let mut onward = relay.terminator.edges()[0].clone();
            for arg in &mut onward.args {
                *arg = relay.params.iter().position(|param| param == arg).map_or(*arg, |position| edge.args[position]);
            }
            function.blocks[block].terminator.edges_mut()[index] = onward;
        }
    }
}

/// Steps a value for the next block only after its last use, so that both can have the same register.
fn delay_increments(function: &mut Function, block: BlockId) {
    let terminator = &function.blocks[block].terminator;
    if terminator.edges().len() > 2
        || terminator.edges().iter().all(|edge| edge.args.is_empty() || edge.args.len() > 32)
    {
        return;
    }
    let is_increment = |inst: &Inst| {
        matches!(inst.op, Op::PtrAdd | Op::Binary(BinaryOp::Add))
            && function.is_constant(inst.args[1])
            && terminator.uses().take(64).any(|value| value == inst.result())
    };
    let (mut order, mut waiting) = (Vec::with_capacity(function.blocks[block].insts.len()), Vec::new());
    for &id in &function.blocks[block].insts {
        let inst = &function.insts[id];
        order.extend(
            waiting
                .extract_if(.., |&mut increment: &mut InstId| inst.args.contains(&function.insts[increment].result())),
        );
        if is_increment(inst) { waiting.push(id) } else { order.push(id) }
    }
    order.append(&mut waiting);
    function.blocks[block].insts = order;
}

fn sink_across_blocks(function: &mut Function, cfg: &Cfg, context: &Context) {
    let (dominators, loops) = (cfg.dominators(), Loops::new(cfg, cfg.dominators()));
    // For each value, the last block that dominates its uses so far.
    let mut needed_in: IndexVec<ValueId, Option<BlockId>> = index_vec![None; function.values.len()];
    let mut arrivals: IndexVec<BlockId, Vec<InstId>> = index_vec![Vec::new(); function.blocks.len()];
    for &block in cfg.order.iter().rev() {
        let need = |needed_in: &mut IndexVec<ValueId, Option<BlockId>>,
                    function: &Function,
                    value: ValueId,
                    block: BlockId| {
            if matches!(function.values[value].definition, Definition::Result(_)) {
                needed_in[value] = Some(needed_in[value].map_or(block, |other| dominators.common(other, block)));
            }
        };
        function.blocks[block].terminator.for_each_use(|value| need(&mut needed_in, function, value, block));
        let mut insts = std::mem::take(&mut function.blocks[block].insts);
        insts.reverse();
        insts.retain(|&id| {
            let inst = &function.insts[id];
            // With two operands, moving it down would keep more values alive than it frees.
            let is_movable =
                inst.op.effects() == Effects::Pure && inst.results().len() == 1 && !context.is_pinned(function, inst);
            let wanted = is_movable.then(|| needed_in[inst.result()]).flatten().unwrap_or(block);
            let is_light = || inst.args.iter().filter(|&&arg| !function.is_constant(arg)).count() <= 1;
            let is_suitable = |&to: &BlockId| {
                let is_outside = loops.innermost(to).is_none_or(|id| loops.contains(id, block));
                to == block || is_outside && (is_light() || cfg.predecessors(to) == [block])
            };
            let home = std::iter::successors(Some(wanted), |&to| Some(dominators.parent(to)))
                .take(8)
                .find(is_suitable)
                .unwrap_or(block);
            inst.args.iter().for_each(|&arg| need(&mut needed_in, function, arg, home));
            if home != block {
                arrivals[home].push(id);
            }
            home == block
        });
        insts.reverse();
        function.blocks[block].insts = insts;
    }
    for (block, arrived) in function.blocks.iter_mut().zip(arrivals).filter(|(_, arrived)| !arrived.is_empty()) {
        arrived.iter().for_each(|&inst| function.insts[inst].origin = Origin::NONE);
        block.insts.splice(..0, arrived.into_iter().rev());
    }
}

/// Drops the bitcast that is a load's only use.
fn load_as_used(function: &mut Function) {
    let source = |function: &Function, id: InstId| {
        let inst = &function.insts[id];
        let loaded = *inst.args.first().filter(|_| matches!(inst.op, Op::Cast(CastOp::Bitcast)))?;
        let is_plain = |ty: Type| !ty.lane().is_pointer() && ty != Type::F80 && ty.fixed_size().is_some();
        let is_load = matches!(function.defining_inst(loaded)?.op, Op::Load(access) if !access.volatile);
        (is_load
            && is_plain(function.ty(loaded))
            && is_plain(function.ty(inst.result()))
            && function.ty(loaded).is_scalar())
        .then_some(loaded)
    };
    let (mut use_counts, mut replacements) = (None, Replacements::default());
    for block in function.blocks.indices() {
        for position in 0..function.blocks[block].insts.len() {
            let id = function.blocks[block].insts[position];
            if let Some(loaded) = source(function, id)
                .filter(|&loaded| use_counts.get_or_insert_with(|| function.use_counts())[loaded] == 1)
            {
                let cast = function.insts[id].result();
                function.values[loaded].ty = function.ty(cast);
                replacements.set(cast, loaded);
            }
        }
        if !replacements.is_empty() {
            let is_kept =
                |&id: &InstId| function.insts[id].results().all(|result| replacements.resolve(result) == result);
            function.blocks[block].insts.retain(is_kept);
        }
    }
    replacements.apply(function);
}
