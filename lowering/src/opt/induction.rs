//! Advances addresses along with a loop instead of computing them from its counter, and then ends the loop by one of
//! them, so that the counter can go.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::Context;
use super::dead_code::remove_dead_code;
use super::fold::fold;
use super::loops::{LoopForest, LoopShape};
use crate::ir::{
    BinaryOp, BlockId, CastOp, Definition, Effects, Function, IntCondition, Op, Replacements, Terminator, Type,
    UnaryOp, ValueId,
};
use crate::target::Arch;

/// The most values that one loop gains.
const NEW_VALUE_LIMIT: usize = 8;

/// Each loop must have a preheader.
pub fn reduce_inductions(function: &mut Function, forest: &LoopForest, context: &Context) -> bool {
    if context.is_gpu() {
        return false;
    }
    let mut replacements = Replacements::default();
    let inst_count = function.insts.len();
    for_each_loop(function, context, forest, |reducer| reducer.advance_addresses(&mut replacements));
    if function.insts.len() > inst_count {
        replacements.apply(function);
        remove_dead_code(function, forest.cfg);
    }
    let use_counts = function.use_counts();
    for_each_loop(function, context, forest, |reducer| _ = reducer.replace_counter(&use_counts));
    function.insts.len() > inst_count
}

fn for_each_loop(function: &mut Function, context: &Context, forest: &LoopForest, mut visit: impl FnMut(&mut Reducer)) {
    let homes = function.defining_blocks();
    for shape in forest.shapes.iter().filter(|shape| shape.is_innermost) {
        let Some(back) = shape.only_edge(function, &shape.latches) else { continue };
        let next = back.args.to_vec();
        let mut reducer = Reducer { function, context, forest, shape, homes: &homes, known: FxHashMap::default() };
        next.into_iter().enumerate().for_each(|(index, next)| _ = reducer.recognize_counter(index, next));
        visit(&mut reducer);
    }
}

/// A value that is `initial + step * iteration`. Both are available before the loop.
#[derive(Clone, Copy)]
struct Progression {
    initial: ValueId,
    step: ValueId,
    /// Whether that is also true of the value read as a signed number, and as an unsigned one.
    is_exact_signed: bool,
    is_exact_unsigned: bool,
}

struct Reducer<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    forest: &'a LoopForest<'a>,
    shape: &'a LoopShape,
    homes: &'a IndexVec<ValueId, BlockId>,
    known: FxHashMap<ValueId, Option<Progression>>,
}

impl Reducer<'_> {
    fn is_invariant(&self, value: ValueId) -> bool {
        self.homes.get(value).is_none_or(|&home| !self.forest.loops.contains(self.shape.id, home))
    }

    /// Computes a value before the loop.
    fn before(&mut self, op: Op, args: &[ValueId], ty: Type) -> ValueId {
        fold(self.function, &self.context.options.target, &op, args, ty)
            .unwrap_or_else(|| self.function.at(self.shape.entries[0]).value(op, args, ty))
    }

    fn binary(&mut self, op: BinaryOp, left: ValueId, right: ValueId) -> ValueId {
        self.before(Op::Binary(op), &[left, right], self.function.ty(left))
    }

    /// The comparison that keeps the loop going at its latch, as a relation between a varying value and an invariant one.
    fn latch_test(&self) -> Option<(IntCondition, ValueId, ValueId)> {
        let Terminator::Branch { condition, edges, .. } = &self.function.blocks[self.shape.latches[0]].terminator
        else {
            return None;
        };
        let inst =
            self.function.defining_inst(*condition).filter(|_| self.shape.exiting.contains(&self.shape.latches[0]))?;
        let (&Op::IntCompare(relation), &[a, b]) = (&inst.op, &inst.args[..]) else { return None };
        let relation = if edges[0].target == self.shape.header { relation } else { relation.negated() };
        [(relation, a, b), (relation.swapped(), b, a)].into_iter().find(|test| self.is_invariant(test.2))
    }

    fn recognize_counter(&mut self, index: usize, next: ValueId) -> Option<()> {
        let param = self.function.blocks[self.shape.header].params[index];
        let initial = self.shape.only_edge(self.function, &self.shape.entries)?.args[index];
        let inst = self
            .function
            .defining_inst(next)
            .filter(|inst| matches!(inst.op, Op::Binary(BinaryOp::Add) | Op::PtrAdd))?;
        let step =
            if inst.args[0] == param { inst.args[1] } else { Some(inst.args[0]).filter(|_| inst.args[1] == param)? };
        // Counting up by one while below a bound cannot wrap, once the first step has not.
        let is_exact_unsigned = self.function.as_bits(step) == Some(1)
            && self.function.as_signed(initial).is_some_and(|initial| initial >= 0)
            && self.latch_test().is_some_and(|(relation, tested, _)| {
                matches!(relation, IntCondition::ULt | IntCondition::SLt) && tested == next
            });
        let progression = Progression { initial, step, is_exact_signed: inst.no_signed_wrap, is_exact_unsigned };
        (self.is_invariant(step) && self.function.ty(param).is_scalar())
            .then(|| _ = self.known.insert(param, Some(progression)))
    }

    fn progression(&mut self, value: ValueId, depth: u32) -> Option<Progression> {
        if self.is_invariant(value) {
            let step = self.function.int(self.function.ty(value).as_int(), 0);
            return Some(Progression { initial: value, step, is_exact_signed: true, is_exact_unsigned: true });
        }
        if let Some(&known) = self.known.get(&value) {
            return known;
        }
        let derived = self.derive(value, depth.checked_sub(1)?);
        self.known.insert(value, derived);
        derived
    }

    fn derive(&mut self, value: ValueId, depth: u32) -> Option<Progression> {
        use BinaryOp::*;
        let inst = self.function.defining_inst(value)?;
        let (op, args, no_signed_wrap, ty) =
            (inst.op.clone(), inst.args.clone(), inst.no_signed_wrap, self.function.ty(value));
        if let Op::Cast(extension @ (CastOp::SExt | CastOp::ZExt)) = op {
            let narrow = self.progression(args[0], depth)?;
            let is_exact = if extension == CastOp::SExt { narrow.is_exact_signed } else { narrow.is_exact_unsigned };
            let [initial, step] = [narrow.initial, narrow.step].map(|part| self.before(op.clone(), &[part], ty));
            return is_exact.then_some(Progression { initial, step, is_exact_signed: true, is_exact_unsigned: false });
        }
        if !matches!(op, Op::PtrAdd | Op::Binary(Add | Sub | Mul | Shl)) {
            return None;
        }
        let (a, b) = (self.progression(args[0], depth)?, self.progression(args[1], depth)?);
        let step = match op {
            Op::Binary(op @ (Mul | Shl)) if self.is_invariant(args[1]) => self.binary(op, a.step, args[1]),
            Op::Binary(Mul) if self.is_invariant(args[0]) => self.binary(Mul, b.step, args[0]),
            Op::Binary(Mul | Shl) => return None,
            Op::Binary(Sub) => self.binary(Sub, a.step, b.step),
            _ => self.binary(Add, a.step, b.step),
        };
        // Two exact values can be further apart than the type can say, but a small or unchanged step is not.
        let is_step_exact =
            step == a.step || step == b.step || matches!(op, Op::Binary(Mul | Shl)) && self.is_scaling_exact(&op, a, b);
        let is_exact_signed = no_signed_wrap
            && a.is_exact_signed
            && b.is_exact_signed
            && is_step_exact
            && (op != Op::Binary(Sub) || step == a.step);
        Some(Progression {
            initial: self.before(op, &[a.initial, b.initial], ty),
            step,
            is_exact_signed,
            is_exact_unsigned: false,
        })
    }

    /// Whether a step times a factor is sure to fit.
    fn is_scaling_exact(&self, op: &Op, a: Progression, b: Progression) -> bool {
        let is_small = |value, limit: i128| self.function.as_signed(value).is_some_and(|number| number.abs() <= limit);
        self.function.ty(a.step).lane().bits() >= 32
            && is_small(a.step, 1 << 14)
            && is_small(b.initial, if *op == Op::Binary(BinaryOp::Shl) { 14 } else { 1 << 14 })
    }

    /// A new parameter of the header that follows a progression.
    fn add_counter(&mut self, initial: ValueId, step: ValueId) -> ValueId {
        let (ty, header, latch) = (self.function.ty(initial), self.shape.header, self.shape.latches[0]);
        let param = self.function.add_param(header, ty);
        let next = self.function.at(latch).value(
            if ty.lane().is_pointer() { Op::PtrAdd } else { Op::Binary(BinaryOp::Add) },
            &[param, step],
            ty,
        );
        for (block, arg) in [(self.shape.entries[0], initial), (latch, next)] {
            let edges = self.function.blocks[block].terminator.edges_mut();
            edges.iter_mut().filter(|edge| edge.target == header).for_each(|edge| edge.args.push(arg));
        }
        param
    }

    /// The sums of a pointer and a varying index that each iteration accesses, each with its progression.
    fn computed_addresses(&mut self) -> Vec<(ValueId, Progression)> {
        let function = &*self.function;
        let regular = self.shape.blocks.iter().filter(|&&block| self.forest.runs_each_iteration(self.shape, block));
        let accesses = regular.flat_map(|&block| &function.blocks[block].insts).map(|&inst| &function.insts[inst]);
        let sum = |address| function.defining_inst(address).filter(|inst| inst.op == Op::PtrAdd);
        let mut addresses = Vec::new();
        for &operand in accesses
            .filter(|inst| inst.op.effects() != Effects::Pure && !matches!(inst.op, Op::Call(_)))
            .flat_map(|inst| &inst.args)
        {
            let address =
                sum(operand).filter(|inst| function.is_constant(inst.args[1])).map_or(operand, |inst| inst.args[0]);
            if sum(address).is_some_and(|inst| !self.is_invariant(inst.args[1]))
                && !addresses.contains(&address)
                && addresses.len() < 64
            {
                addresses.push(address);
            }
        }
        addresses.into_iter().filter_map(|address| Some((address, self.progression(address, 8)?))).collect()
    }

    /// Whether an address is a fixed base plus a counter, perhaps scaled, which an addressing mode can add.
    fn is_indexed(&self, address: ValueId) -> bool {
        let Some(&[base, index]) = self.function.defining_inst(address).map(|inst| &inst.args[..]) else {
            return false;
        };
        let index = self
            .function
            .with_constant(BinaryOp::Shl, index)
            .filter(|found| found.1 <= 3)
            .map_or(index, |found| found.0);
        self.is_invariant(base) && self.function.blocks[self.shape.header].params.contains(&index)
    }

    fn advance_addresses(&mut self, replacements: &mut Replacements) {
        let is_x86 = self.context.options.target.arch == Arch::X86_64;
        let mut addresses = self.computed_addresses();
        // Arm's accesses can add a constant to their pointer for nothing.
        let has_calls = self
            .shape
            .blocks
            .iter()
            .flat_map(|&block| &self.function.blocks[block].insts)
            .any(|&inst| matches!(self.function.insts[inst].op, Op::Call(_)));
        let prefers_pointers = !is_x86 && !has_calls && addresses.len() <= NEW_VALUE_LIMIT;
        addresses.retain(|(address, found)| {
            !self.is_indexed(*address) || prefers_pointers && self.function.is_constant(found.step)
        });

        let mut offsets: Vec<(ValueId, ValueId)> = Vec::new();
        for (position, &(address, Progression { initial, step, .. })) in
            addresses.iter().enumerate().take(2 * NEW_VALUE_LIMIT)
        {
            let is_shared = addresses.iter().filter(|other| other.1.step == step).count() > 1;
            if prefers_pointers || !is_shared {
                if position < NEW_VALUE_LIMIT {
                    replacements.set(address, self.add_counter(initial, step));
                }
                continue;
            }
            let offset = offsets.iter().find(|known| known.0 == step).map(|known| known.1).unwrap_or_else(|| {
                let zero = self.function.int(self.function.ty(step), 0);
                offsets.push((step, self.add_counter(zero, step)));
                offsets[offsets.len() - 1].1
            });
            if let Definition::Result(inst) = self.function.values[address].definition {
                self.function.insts[inst].args.copy_from_slice(&[initial, offset]);
            }
        }
    }

    /// Ends the loop when another value reaches its last, if the counter does nothing but count.
    fn replace_counter(&mut self, use_counts: &IndexVec<ValueId, u32>) -> Option<()> {
        let (relation, tested, bound) = self.latch_test().filter(|_| self.shape.exiting.len() == 1)?;
        let (params, latch) = (self.function.blocks[self.shape.header].params.clone(), self.shape.latches[0]);
        let nexts = self.shape.only_edge(self.function, &self.shape.latches)?.args.clone();
        let condition = self.function.blocks[latch].terminator.operands()[0];
        let source = self.function.with_constant(BinaryOp::Add, tested)?.0;
        let index = (0..params.len()).find(|&index| params[index] == source || nexts[index] == source)?;
        // One use each to step, to go round and to test.
        if use_counts[params[index]] + use_counts[nexts[index]] != 3
            || use_counts[condition] != 1
            || tested != nexts[index] && use_counts[tested] != 1
        {
            return None;
        }

        // The other value must not come round to its last one early, which an address that is used cannot.
        let word = Type::pointer(&self.context.options.target).as_int();
        let is_steady = |other: &usize| {
            let found = self.known.get(&params[*other]).copied().flatten();
            *other != index
                && self.function.ty(params[*other]).as_int() == word
                && found
                    .and_then(|found| self.function.as_signed(found.step))
                    .is_some_and(|step| step != 0 && step.abs() < 1 << 16)
        };
        let other = (0..params.len()).filter(is_steady).find(|&other| {
            self.function.ty(params[other]).lane().is_pointer() || self.function.ty(tested).lane() < word.lane()
        })?;
        let iterations = self.iteration_count(relation, tested, nexts[index], bound)?;
        let Progression { initial, step, .. } = self.known[&params[other]]?;
        let iterations = self.before(Op::Cast(CastOp::ZExt), &[iterations], word);
        let (distance, ty) = (self.binary(BinaryOp::Mul, iterations, step), self.function.ty(initial));
        let last = self.before(
            if ty.lane().is_pointer() { Op::PtrAdd } else { Op::Binary(BinaryOp::Add) },
            &[initial, distance],
            ty,
        );

        let stays_if_true = self.function.blocks[latch].terminator.edges()[0].target == self.shape.header;
        let test = Op::IntCompare(if stays_if_true { IntCondition::Ne } else { IntCondition::Eq });
        let test = self.function.at(latch).value(test, &[nexts[other], last], Type::BOOL);
        self.function.blocks[latch].terminator.uses_mut().take(1).for_each(|condition| *condition = test);
        Some(())
    }

    /// How often a loop runs that continues while `tested` is in a relation with `bound`.
    fn iteration_count(
        &mut self,
        relation: IntCondition,
        tested: ValueId,
        next: ValueId,
        bound: ValueId,
    ) -> Option<ValueId> {
        use IntCondition::*;
        let (found, ty) = (self.progression(tested, 4)?, self.function.ty(tested));
        let step = self.function.as_signed(found.step).filter(|step| step.unsigned_abs().is_power_of_two())?;
        let word = Type::pointer(&self.context.options.target).as_int();
        // What the test would have seen before the first iteration.
        let start = self.binary(BinaryOp::Sub, found.initial, found.step);
        let is_start_small = self.function.as_signed(start).is_some_and(|start| (0..1 << 16).contains(&start));
        let is_countable = match relation {
            _ if ty.lane().bits() < 32 || ty.lane() > word.lane() => false,
            Ne => step.abs() == 1 && ty == word,
            SLt | SLe => step > 0 && found.is_exact_signed && (tested == next || is_start_small),
            // A pointer that keeps pace with a word would run out of addresses before the word wrapped.
            ULt | ULe => step > 0 && is_start_small && (ty == word || step == 1 && relation == ULt),
            _ => false,
        };
        if !is_countable {
            return None;
        }
        let distance = self.binary(BinaryOp::Sub, bound, start);
        if relation == Ne {
            return Some(if step > 0 { distance } else { self.before(Op::Unary(UnaryOp::Neg), &[distance], ty) });
        }
        let [one, shift] = [1, step.ilog2()].map(|number| self.function.int(ty, number));
        let room = if matches!(relation, SLt | ULt) { self.binary(BinaryOp::Sub, distance, one) } else { distance };
        let further = self.binary(BinaryOp::LShr, room, shift);
        let count = self.binary(BinaryOp::Add, further, one);
        // The guard that rotation left before the loop usually decides this.
        let is_entered = self.before(Op::IntCompare(relation), &[start, bound], Type::BOOL);
        Some(self.before(Op::Select, &[is_entered, count, one], ty))
    }
}
