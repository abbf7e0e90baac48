//! Removes branches: a short conditional becomes selections, two tests of one value become one, and a chain of tests
//! for equality becomes a switch.

use std::cell::OnceCell;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashSet;

use super::search::is_search_step;
use super::{Context, block_size, can_speculate};
use crate::ir::{
    BinaryOp, BlockId, Cfg, Edge, FloatCondition, Function, InstId, IntCondition, Op, Origin, Scalar, Terminator, Type,
    UnaryOp, ValueId, Values,
};
use crate::target::Arch;

/// The most instructions that may run for nothing, selections included, in place of a branch.
const SPECULATION_LIMIT: u32 = 5;
/// The shortest chain that becomes a switch.
const CHAIN_MINIMUM: usize = 4;

/// In a small predicate such as `c >= '0' && c <= '9'`, removes the branch before callers thread jumps through it.
pub fn join_range_tests(function: &mut Function, cfg: &Cfg, context: &Context) -> bool {
    if function.blocks.len() > 16 || function.blocks.len() < 3 {
        return false;
    }
    let mut remover = Remover::new(function, context, cfg);
    cfg.order.iter().rev().filter(|&&block| remover.is_range_test(block) && remover.convert(block).is_some()).count()
        > 0
}

pub fn remove_branches(function: &mut Function, cfg: &Cfg, context: &Context) -> bool {
    let mut remover = Remover::new(function, context, cfg);
    let mut has_changed = false;
    for &block in &cfg.order {
        has_changed |= remover.form_switch(block).is_some();
    }
    // Inner conditionals first.
    for &block in cfg.order.iter().rev() {
        has_changed |= remover.merge_tests(block).is_some();
        has_changed |= remover.convert(block).is_some();
    }
    has_changed
}

struct Remover<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    /// As it was before any branch was removed.
    cfg: &'a Cfg,
    /// How many edges lead to each block.
    entries: IndexVec<BlockId, u32>,
    use_counts: OnceCell<IndexVec<ValueId, u32>>,
}

impl<'a> Remover<'a> {
    fn new(function: &'a mut Function, context: &'a Context<'a>, cfg: &'a Cfg) -> Remover<'a> {
        let mut entries = index_vec![0; function.blocks.len()];
        cfg.order
            .iter()
            .flat_map(|&block| function.blocks[block].terminator.successors())
            .for_each(|target| entries[target] += 1);
        Remover { use_counts: OnceCell::new(), function, context, cfg, entries }
    }

    /// Whether a block tests a value against a bound, and the next one starts by testing it against another.
    fn is_range_test(&self, block: BlockId) -> bool {
        let Some((value, ..)) = self.test_of(block).filter(|test| !test.1.is_equality()) else { return false };
        let firsts = self.function.blocks[block]
            .terminator
            .successors()
            .filter_map(|next| self.function.blocks[next].insts.first());
        firsts
            .map(|&inst| &self.function.insts[inst])
            .any(|inst| matches!(inst.op, Op::IntCompare(_)) && inst.args[0] == value)
    }

    /// Whether the block that only this edge leads to could run before the branch.
    fn is_speculable(&self, edge: &Edge) -> bool {
        let block = &self.function.blocks[edge.target];
        self.entries[edge.target] == 1
            && block.params.is_empty()
            && block.insts.len() <= 3 * SPECULATION_LIMIT as usize
            && block.insts.iter().map(|&inst| &self.function.insts[inst]).all(|inst| {
                can_speculate(self.function, inst) && !is_slow(&inst.op) && !self.context.is_pinned(self.function, inst)
            })
    }

    /// Moves a block's instructions to the end of its only predecessor, and returns its terminator.
    fn absorb(&mut self, into: BlockId, block: BlockId) -> Terminator {
        let taken = std::mem::take(&mut self.function.blocks[block]);
        taken.insts.iter().for_each(|&inst| self.function.insts[inst].origin = Origin::NONE);
        self.function.blocks[into].insts.extend(taken.insts);
        taken.terminator
    }

    fn convert(&mut self, block: BlockId) -> Option<()> {
        let Terminator::Branch { condition, ref edges, expected: None } = self.function.blocks[block].terminator else {
            return None;
        };
        let onward = |edge: &Edge| match &self.function.blocks[edge.target].terminator {
            Terminator::Jump(next) if self.is_speculable(edge) => (Some(edge.target), next.clone()),
            _ => (None, edge.clone()),
        };
        let [(first_arm, first), (second_arm, second)] = [onward(&edges[0]), onward(&edges[1])];
        let arms = [first_arm, second_arm].into_iter().flatten();
        let selections = first
            .args
            .iter()
            .zip(&second.args)
            .filter(|(a, b)| a != b)
            .map(|(&a, &b)| self.selection_cost(condition, [a, b]));
        if first.target != second.target
            || selections.chain(arms.clone().map(|arm| block_size(self.function, arm))).sum::<u32>() > SPECULATION_LIMIT
            || self.is_worth_predicting(condition, [&first, &second])
        {
            return None;
        }
        for arm in arms {
            self.absorb(block, arm);
        }
        let mut cursor = self.function.at(block);
        let mut select = |(&a, &b): (&ValueId, &ValueId)| {
            if a == b { a } else { cursor.value(Op::Select, &[condition, a, b], cursor.ty(a)) }
        };
        let args: Values = first.args.iter().zip(&second.args).map(&mut select).collect();
        self.function.blocks[block].terminator = Terminator::Jump(Edge { target: first.target, args });
        self.entries[first.target] -= 1;
        Some(())
    }

    /// As a selection, each step of a search would wait for the last one's load. A branch lets the CPU guess and run ahead.
    fn is_worth_predicting(&self, condition: ValueId, [first, second]: [&Edge; 2]) -> bool {
        if self.context.options.target.arch != Arch::X86_64 || self.context.prefers_size() {
            return false;
        }
        let is_loaded = |value| self.function.defining_inst(value).is_some_and(|inst| matches!(inst.op, Op::Load(_)));
        let choices = self.function.blocks[first.target].params.iter().zip(first.args.iter().zip(&second.args));
        let early = choices.filter(|&(_, (&a, &b))| a != b && !is_loaded(a) && !is_loaded(b));
        let chosen: Values = early.map(|(&param, _)| param).collect();
        !chosen.is_empty() && is_search_step(self.function, self.cfg, condition, &chosen)
    }

    fn selection_cost(&self, condition: ValueId, [a, b]: [ValueId; 2]) -> u32 {
        let is_extremum = self.function.defining_inst(condition).is_some_and(|test| {
            matches!(test.op, Op::FloatCompare(FloatCondition::OLt | FloatCondition::OGt))
                && (test.args[..] == [a, b] || test.args[..] == [b, a])
        });
        match (self.function.ty(a), self.context.options.target.arch) {
            (Type::Scalar(lane), _) if !lane.is_float() => {
                lane.bits().div_ceil(8 * u32::from(self.context.options.target.pointer_size()))
            }
            (_, Arch::Nvptx64) | (Type::Scalar(Scalar::F32 | Scalar::F64), Arch::AArch64 | Arch::Arm) => 1,
            (Type::Scalar(Scalar::F32 | Scalar::F64), Arch::X86_64) if is_extremum => 1,
            _ => SPECULATION_LIMIT + 1,
        }
    }

    /// The value that a block's branch compares with a constant, the condition and the constant.
    fn test_of(&self, block: BlockId) -> Option<(ValueId, IntCondition, u128)> {
        let Terminator::Branch { condition, expected: None, .. } = self.function.blocks[block].terminator else {
            return None;
        };
        let inst = self.function.defining_inst(condition)?;
        let Op::IntCompare(relation) = inst.op else { return None };
        Some((inst.args[0], relation, self.function.as_bits(inst.args[1])?))
            .filter(|test| self.function.ty(test.0).lane().is_int())
    }

    /// Joins `x >= a && x <= b`, which combination then makes one test of a range.
    fn merge_tests(&mut self, block: BlockId) -> Option<()> {
        let (value, relation, _) = self.test_of(block).filter(|test| !test.1.is_equality())?;
        let outer = self.function.blocks[block].terminator.edges();
        let (side, inner_side) = (0..2).find_map(|side| {
            let next = outer[side].target;
            let (other, inner_relation, _) = self.test_of(next).filter(|_| self.is_speculable(&outer[side]))?;
            let is_related =
                other == value && !inner_relation.is_equality() && inner_relation.is_signed() == relation.is_signed();
            let shared =
                self.function.blocks[next].terminator.edges().iter().position(|edge| *edge == outer[1 - side])?;
            (is_related && self.function.blocks[next].insts.len() <= 1).then_some((side, 1 - shared))
        })?;
        let (next, shared) = (outer[side].target, outer[1 - side].clone());
        let first = self.function.blocks[block].terminator.operands()[0];
        let inner = self.absorb(block, next);
        let mut cursor = self.function.at(block);
        let [first, second] = [(first, side), (inner.operands()[0], inner_side)]
            .map(|(test, side)| if side == 0 { test } else { cursor.unary(UnaryOp::Not, test) });
        let condition = cursor.binary(BinaryOp::And, first, second);
        self.entries[shared.target] -= 1;
        self.function.blocks[block].terminator =
            Terminator::Branch { condition, edges: [inner.edges()[inner_side].clone(), shared], expected: None };
        Some(())
    }

    fn form_switch(&mut self, first: BlockId) -> Option<()> {
        let (value, ..) = self.test_of(first).filter(|_| !self.context.is_gpu())?;
        let tests_it_again = |&next: &BlockId| self.test_of(next).is_some_and(|test| test.0 == value);
        self.function.blocks[first].terminator.successors().find(tests_it_again)?;
        let (mut chain, mut seen, mut block) = (Vec::new(), FxHashSet::default(), first);
        while let Some((_, relation, bits)) =
            self.test_of(block).filter(|test| test.0 == value && test.1.is_equality() && seen.insert(test.2))
        {
            let (edges, equal) =
                (self.function.blocks[block].terminator.edges(), usize::from(relation == IntCondition::Ne));
            chain.push((block, bits, &edges[equal], &edges[1 - equal]));
            block = edges[1 - equal].target;
            let is_only_a_test = |&inst: &InstId| {
                let inst = &self.function.insts[inst];
                matches!(inst.op, Op::IntCompare(_))
                    && self.function.blocks[block].terminator.operands() == [inst.result()]
                    && self.use_counts.get_or_init(|| self.function.use_counts())[inst.result()] == 1
            };
            if !self.is_speculable(&edges[1 - equal]) || !self.function.blocks[block].insts.iter().all(is_only_a_test) {
                break;
            }
        }
        let &(.., default) = chain.last().filter(|_| chain.len() >= CHAIN_MINIMUM)?;
        let mut edges = vec![default.clone()];
        let mut cases = Vec::new();
        for &(_, bits, edge, _) in &chain {
            if edges.last() == Some(edge) {
                self.entries[edge.target] -= 1;
            } else {
                edges.push(edge.clone());
            }
            cases.push((bits, edges.len() as u32 - 1));
        }
        for block in chain[1..].iter().map(|link| link.0).collect::<Vec<_>>() {
            self.function.blocks[block] = Default::default();
        }
        self.function.blocks[first].terminator = Terminator::Switch { value, cases, edges };
        Some(())
    }
}

fn is_slow(op: &Op) -> bool {
    matches!(op, Op::Binary(BinaryOp::FDiv) | Op::Unary(UnaryOp::Sqrt))
        || matches!(op, Op::Binary(op) if op.is_division())
}
