//! One walk in reverse post-order that folds constants, applies algebraic rules, reuses equal values, forwards memory
//! and follows only the branches that can be taken.
//!
//! A rule returns the value that replaces an instruction. Whatever it adds goes through the rules as well, so each must
//! move toward a canonical form. What becomes unused is left for dead code removal.

mod casts;
mod compares;
mod conditions;
mod floats;
mod idioms;
mod integers;
mod memory;
mod vectors;

use std::hash::BuildHasher;

use index_vec::IndexVec;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::{SmallVec, smallvec};

use self::conditions::Facts;
use self::memory::Memory;
use super::Context;
use super::fold::fold;
use crate::ir::{
    BinaryOp, BlockId, CastOp, Cfg, Dominators, Edge, Effects, Function, Inst, InstId, IntCondition, Op, Origin,
    Replacements, Terminator, Type, UnaryOp, ValueId, Values, values,
};

/// How deeply rules may nest.
const DEPTH_LIMIT: u32 = 12;

/// An edge that can be taken: its block, and its index there.
type Incoming = SmallVec<[(BlockId, u32); 2]>;

struct Combiner<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    replacements: Replacements,
    /// An estimate, which only decides whether a rule pays.
    use_counts: IndexVec<ValueId, u32>,
    /// The latest pure instruction with each hash, and its block.
    computed: FxHashMap<u64, (InstId, BlockId)>,
    incoming: IndexVec<BlockId, Incoming>,
    facts: Facts,
    memory: Option<Memory>,
    block: BlockId,
    /// Storage for the instructions of the block that have not been visited.
    waiting: Vec<InstId>,
    depth: u32,
}

pub fn combine(function: &mut Function, cfg: &Cfg, context: &Context) {
    let mut combiner = Combiner {
        context,
        cfg,
        dominators: cfg.dominators(),
        replacements: Replacements::default(),
        use_counts: function.use_counts(),
        computed: FxHashMap::with_capacity_and_hasher(function.insts.len() / 2, FxBuildHasher),
        incoming: function.blocks.iter().map(|_| Incoming::new()).collect(),
        facts: Facts::new(function),
        memory: context.optimizes.then(|| Memory::new(function, cfg, context.options)),
        block: Function::ENTRY,
        waiting: Vec::new(),
        depth: 0,
        function,
    };
    cfg.order.iter().for_each(|&block| combiner.visit_block(block));
    combiner.function.origin = Origin::NONE;
    combiner.function.trace_replacements(&mut combiner.replacements);
}

fn are_equal(function: &Function, a: &Inst, b: &Inst) -> bool {
    let is_swapped =
        || matches!(a.op, Op::Binary(op) if op.is_commutative() && !op.is_float()) && a.args.iter().rev().eq(&b.args);
    let ty = |result| function.ty(result);
    a.op == b.op && (a.args == b.args || is_swapped()) && a.results().map(ty).eq(b.results().map(ty))
}

impl Combiner<'_> {
    fn visit_block(&mut self, block: BlockId) {
        self.block = block;
        let incoming = std::mem::take(&mut self.incoming[block]);
        let later = self.cfg.retreating_predecessors(block);
        let (is_complete, is_natural) =
            (later.is_empty(), later.iter().all(|&from| self.dominators.dominates(block, from)));
        if block != Function::ENTRY && incoming.is_empty() && is_natural {
            self.function.blocks[block].insts.clear();
            self.function.blocks[block].terminator = Terminator::Unreachable;
            return;
        }
        if is_complete && !incoming.is_empty() {
            self.merge_params(&incoming);
        }
        if let [(from, edge)] = incoming[..]
            && is_natural
        {
            self.learn_from_edge(from, edge);
        }
        self.enter_memory(if is_complete { &incoming } else { &[] });

        let mut insts = std::mem::take(&mut self.waiting);
        insts.append(&mut self.function.blocks[block].insts);
        insts.iter().for_each(|&inst| self.visit(inst));
        insts.clear();
        self.waiting = insts;
        self.leave_memory();

        self.function.origin = self.function.blocks[block].exit;
        let mut terminator = std::mem::take(&mut self.function.blocks[block].terminator);
        terminator.for_each_use_mut(|value| *value = self.replacements.resolve(*value));
        let terminator = self.simplify_terminator(terminator);
        for (index, edge) in (0..).zip(terminator.edges()) {
            self.incoming[edge.target].push((block, index));
        }
        self.function.blocks[block].terminator = terminator;
    }

    fn edge(&self, (from, index): (BlockId, u32)) -> &Edge {
        &self.function.blocks[from].terminator.edges()[index as usize]
    }

    fn merge_params(&mut self, incoming: &[(BlockId, u32)]) {
        for index in 0..self.function.blocks[self.block].params.len() {
            let first = self.edge(incoming[0]).args[index];
            if incoming.iter().all(|&edge| self.edge(edge).args[index] == first) {
                self.replace(self.function.blocks[self.block].params[index], first);
            }
        }
    }

    fn replace(&mut self, old: ValueId, new: ValueId) {
        let moved = self.uses(old);
        if let Some(count) = self.use_counts.get_mut(new) {
            *count += moved.saturating_sub(1);
        } else if moved > 1 {
            self.use_counts.resize(new.index() + 1, 1);
            self.use_counts[new] = moved;
        }
        self.replacements.set(old, new);
    }

    fn uses(&self, value: ValueId) -> u32 {
        self.use_counts.get(value).copied().unwrap_or(1)
    }

    fn has_one_use(&self, value: ValueId) -> bool {
        self.uses(value) <= 1
    }

    fn visit(&mut self, id: InstId) {
        self.function.origin = self.function.insts[id].origin;
        self.function.insts[id].args.iter_mut().for_each(|arg| *arg = self.replacements.resolve(*arg));
        if let Some(values) = self.process(id) {
            self.function.insts[id].results().zip(values).for_each(|(result, value)| self.replace(result, value));
        }
    }

    /// Places an instruction, or returns the values that stand for its results.
    fn process(&mut self, id: InstId) -> Option<Values> {
        let inst = &self.function.insts[id];
        if inst.op.effects() != Effects::Pure {
            return self.process_effect(id);
        }
        if self.context.is_pinned(self.function, inst) {
            self.place(id);
            return None;
        }
        if inst.results().len() == 1 && !matches!(inst.op, Op::Target(..) | Op::InlineAsm(_)) {
            let (op, args, ty, no_signed_wrap) =
                (inst.op.clone(), values(&inst.args), self.ty(inst.result()), inst.no_signed_wrap);
            self.depth += 1;
            let simpler = fold(self.function, &self.context.options.target, &op, &args, ty)
                .or_else(|| (self.depth <= DEPTH_LIMIT).then(|| self.apply_rules(&op, &args, ty, no_signed_wrap))?);
            self.depth -= 1;
            if let Some(value) = simpler {
                return Some(smallvec![value]);
            }
        }
        self.reuse(id)
    }

    fn apply_rules(&mut self, op: &Op, args: &[ValueId], ty: Type, no_signed_wrap: bool) -> Option<ValueId> {
        match *op {
            Op::Unary(op) => self.combine_unary(op, args[0]),
            Op::Binary(op) => self.combine_binary(op, args[0], args[1], no_signed_wrap),
            Op::PtrAdd => self.combine_address(args[0], args[1]),
            Op::Cast(op) => self.combine_cast(op, args[0], ty),
            Op::IntCompare(condition) => self.combine_compare(condition, args[0], args[1]),
            Op::FloatCompare(condition) => self.combine_float_compare(condition, args[0], args[1], ty),
            Op::Select => self.combine_select(args[0], args[1], args[2]),
            Op::Splat | Op::Build | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) => self.combine_lanes(op, args, ty),
            _ => None,
        }
    }

    /// Places a pure instruction, unless an equal one dominates it.
    fn reuse(&mut self, id: InstId) -> Option<Values> {
        let function = &*self.function;
        let inst = &function.insts[id];
        let operands = match (&inst.op, &inst.args[..]) {
            (Op::Binary(op), &[a, b]) if op.is_commutative() && !op.is_float() => &[a.min(b), a.max(b)],
            (_, operands) => operands,
        };
        let hash =
            FxBuildHasher.hash_one((&inst.op, operands, inst.results().next().map(|result| function.ty(result))));
        let entry = self.computed.entry(hash).or_insert((id, self.block));
        let (known, home) = *entry;
        // A comparison is cheaper to repeat than to keep.
        let is_available = if matches!(inst.op, Op::IntCompare(_)) && function.ty(inst.result()) == Type::BOOL {
            home == self.block
        } else {
            self.dominators.dominates(home, self.block)
        };
        if known != id && is_available && are_equal(function, &function.insts[known], inst) {
            self.function.insts[known].no_signed_wrap &= self.function.insts[id].no_signed_wrap;
            let results: Values = self.function.insts[known].results().collect();
            for &result in &results {
                self.use_counts.resize(self.use_counts.len().max(result.index() + 1), 1);
                self.use_counts[result] += 1;
            }
            return Some(results);
        }
        *entry = (id, self.block);
        self.place(id);
        None
    }

    fn place(&mut self, id: InstId) {
        self.function.blocks[self.block].insts.push(id);
    }

    fn ty(&self, value: ValueId) -> Type {
        self.function.ty(value)
    }

    fn does_not_wrap(&self, value: ValueId) -> bool {
        self.function.defining_inst(value).is_some_and(|inst| inst.no_signed_wrap)
    }

    fn emit(&mut self, op: Op, args: &[ValueId], ty: Type, no_signed_wrap: bool) -> ValueId {
        let id = self.function.create_inst(op, args, &[ty]);
        self.function.insts[id].no_signed_wrap = no_signed_wrap;
        self.process(id).map_or(self.function.insts[id].result(), |values| values[0])
    }

    fn value(&mut self, op: Op, args: &[ValueId], ty: Type) -> ValueId {
        self.emit(op, args, ty, false)
    }

    fn unary(&mut self, op: UnaryOp, operand: ValueId) -> ValueId {
        self.value(Op::Unary(op), &[operand], self.ty(operand))
    }

    fn binary(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> ValueId {
        self.value(Op::Binary(op), &[left, right], self.ty(left))
    }

    /// A binary operation with a constant on the right.
    fn with(&mut self, op: BinaryOp, left: ValueId, right: u128) -> ValueId {
        let right = self.function.bits(self.ty(left), right);
        self.binary(op, left, right)
    }

    fn cast(&mut self, op: CastOp, operand: ValueId, ty: Type) -> ValueId {
        if self.ty(operand) == ty { operand } else { self.value(Op::Cast(op), &[operand], ty) }
    }

    /// Truncates an integer, or extends it by `extension`.
    fn resize(&mut self, extension: CastOp, operand: ValueId, ty: Type) -> ValueId {
        self.cast(if ty.lane() < self.ty(operand).lane() { CastOp::Trunc } else { extension }, operand, ty)
    }

    fn compare(&mut self, condition: IntCondition, left: ValueId, right: ValueId) -> ValueId {
        self.value(Op::IntCompare(condition), &[left, right], self.ty(left).comparison())
    }

    fn compare_with(&mut self, condition: IntCondition, left: ValueId, right: u128) -> ValueId {
        let right = self.function.bits(self.ty(left), right);
        self.compare(condition, left, right)
    }

    fn select(&mut self, condition: ValueId, if_true: ValueId, if_false: ValueId) -> ValueId {
        self.value(Op::Select, &[condition, if_true, if_false], self.ty(if_true))
    }

    fn truth(&mut self, holds: bool) -> ValueId {
        self.function.bits(Type::BOOL, holds.into())
    }
}
