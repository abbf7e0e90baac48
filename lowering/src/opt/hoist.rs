//! Moves what a loop does not change to before the loop, and keeps memory that it updates in a value.

use index_vec::IndexVec;

use super::alias::{Aliases, Footprint, Location};
use super::loops::{LoopForest, LoopShape};
use super::variables::Variables;
use super::{Context, can_speculate};
use crate::ir::{BlockId, Effects, Function, Inst, InstId, Op, Origin, Replacements, ValueId};
use crate::target::Arch;

/// A loop with more writes than this is taken to write everything.
const WRITE_LIMIT: usize = 64;
/// In a loop of more blocks, what runs only sometimes stays: it would hold a register all the time.
const SPECULATION_LIMIT: usize = 12;

/// Each loop must have a preheader. Returns whether a load moved, which may now repeat an access before the loop.
pub fn hoist_invariants(function: &mut Function, forest: &LoopForest, context: &Context) -> bool {
    let aliases = Aliases::new(function, forest.cfg, context.options);
    let mut hoister = Hoister {
        homes: function.defining_blocks(),
        function,
        context,
        forest,
        aliases,
        carried: Vec::new(),
        has_hoisted_load: false,
    };
    forest.shapes.iter().for_each(|shape| hoister.visit(shape));
    let has_moved_load = hoister.has_hoisted_load || !hoister.carried.is_empty();
    hoister.carry_in_values();
    has_moved_load
}

/// A location that only known stores of a loop write, so that its loads can take the value from them.
struct Carried {
    preheader: BlockId,
    initial: ValueId,
    accesses: Vec<InstId>,
}

struct Hoister<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    forest: &'a LoopForest<'a>,
    aliases: Aliases,
    homes: IndexVec<ValueId, BlockId>,
    carried: Vec<Carried>,
    has_hoisted_load: bool,
}

impl Hoister<'_> {
    fn insts<'s>(&'s self, shape: &'s LoopShape) -> impl Iterator<Item = InstId> {
        shape.blocks.iter().flat_map(|&block| &self.function.blocks[block].insts).copied()
    }

    fn visit(&mut self, shape: &LoopShape) {
        let written = |id| (id, self.aliases.footprints(self.function, &self.function.insts[id]).1);
        let has_effect = |&id: &InstId| self.function.insts[id].op.effects() >= Effects::Writes;
        let mut writes: Vec<(InstId, Footprint)> =
            self.insts(shape).filter(has_effect).map(written).take(WRITE_LIMIT + 1).collect();
        if let Some((_, footprint)) = writes.get_mut(WRITE_LIMIT) {
            *footprint = Footprint::Everything;
        }

        let preheader = shape.entries[0];
        // Whether the first iteration is sure to get this far.
        let mut is_certain = true;
        for &block in shape.blocks.iter().filter(|&&block| self.forest.loops.innermost(block) == Some(shape.id)) {
            let is_regular = self.forest.runs_each_iteration(shape, block);
            let precedes_exits = is_regular
                && shape.exiting.iter().take(16).all(|&exiting| self.forest.cfg.dominators().dominates(block, exiting))
                && shape.exiting.len() <= 16;
            is_certain &= block == shape.header || shape.is_innermost;
            let (mut kept, mut updated) = (Vec::new(), Vec::new());
            for id in std::mem::take(&mut self.function.blocks[block].insts) {
                let inst = &self.function.insts[id];
                let is_sure = is_certain && (precedes_exits || block == shape.header);
                is_certain &=
                    inst.op.effects() < Effects::Writes || matches!(inst.op, Op::Store(access) if !access.volatile);
                let is_candidate = inst.op.effects() < Effects::Writes
                    && (is_regular || shape.blocks.len() <= SPECULATION_LIMIT)
                    && inst.args.iter().all(|&arg| !self.forest.loops.contains(shape.id, self.homes[arg]))
                    && !self.folds_into_its_user(inst)
                    && !self.context.is_pinned(self.function, inst);
                let read =
                    if is_candidate { self.aliases.footprints(self.function, inst).0 } else { Footprint::Nothing };
                let is_safe = is_sure
                    || can_speculate(self.function, inst)
                    || is_regular && matches!(inst.op, Op::Target(_, Effects::Pure))
                    || matches!(read, Footprint::At(location) if location.is_within_slot(self.function));
                if !is_candidate || !is_safe {
                    kept.push(id);
                } else if writes.iter().any(|(_, write)| self.aliases.overlap(&read, write)) {
                    kept.push(id);
                    updated.push((id, read));
                } else {
                    self.has_hoisted_load |= read != Footprint::Nothing;
                    self.function.blocks[preheader].insts.push(id);
                    self.function.insts[id].origin = Origin::NONE;
                    self.function.insts[id].results().for_each(|result| self.homes[result] = preheader);
                }
            }
            self.function.blocks[block].insts = kept;
            for (load, read) in updated {
                if let (Footprint::At(location), true) = (read, shape.is_innermost) {
                    self.try_carrying(shape, load, &location, &writes);
                }
            }
        }
    }

    /// Arm instructions can read a lane or a half of a register, which is cheaper than keeping a copy of it.
    fn folds_into_its_user(&self, inst: &Inst) -> bool {
        let is_arm = matches!(self.context.options.target.arch, Arch::AArch64 | Arch::Arm);
        is_arm
            && inst.op == Op::Splat
            && self.function.defining_inst(inst.args[0]).is_some_and(|lane| matches!(lane.op, Op::Extract(_)))
    }

    fn try_carrying(&mut self, shape: &LoopShape, load: InstId, location: &Location, writes: &[(InstId, Footprint)]) {
        let ty = self.function.ty(self.function.insts[load].result());
        let is_exact = |id: InstId| {
            let inst = &self.function.insts[id];
            let (Op::Load(access) | Op::Store(access)) = inst.op else { return false };
            let value = inst.args.get(1).copied().unwrap_or_else(|| inst.result());
            !access.volatile
                && self.function.ty(value) == ty
                && self.aliases.location(self.function, inst.args[0], ty, access).is_same(location)
        };
        let is_new = !self
            .carried
            .iter()
            .rev()
            .take_while(|carried| carried.preheader == shape.entries[0])
            .any(|carried| carried.accesses.contains(&load));
        if !is_new
            || !writes.iter().all(|(id, write)| {
                !self.aliases.overlap(&Footprint::At(*location), write)
                    || *write != Footprint::Everything && is_exact(*id)
            })
        {
            return;
        }
        let accesses = self.insts(shape).filter(|&id| is_exact(id)).collect();
        let (first, preheader) = (self.function.copy_inst(load), shape.entries[0]);
        self.function.blocks[preheader].insts.push(first);
        self.function.insts[first].origin = Origin::NONE;
        self.homes.resize(self.function.values.len(), preheader);
        self.carried.push(Carried { preheader, initial: self.function.insts[first].result(), accesses });
    }

    fn carry_in_values(self) {
        if self.carried.is_empty() {
            return;
        }
        let Hoister { function, forest, carried, .. } = self;
        let mut variables = Variables::default();
        let mut accessed = rustc_hash::FxHashMap::default();
        for Carried { preheader, initial, accesses } in carried {
            let variable = variables.declare(function.ty(initial));
            variables.write(preheader, variable, initial);
            accessed.extend(accesses.into_iter().map(|access| (access, variable)));
        }
        for &block in &forest.cfg.order {
            function.blocks[block].insts.retain(|id| {
                let (inst, Some(&variable)) = (&function.insts[*id], accessed.get(id)) else { return true };
                match inst.args.get(1) {
                    Some(&stored) => variables.write(block, variable, stored),
                    None => variables.read_into(block, variable, inst.result()),
                }
                matches!(inst.op, Op::Store(_))
            });
        }
        variables.resolve(function, forest.cfg, Replacements::default(), Default::default());
    }
}
