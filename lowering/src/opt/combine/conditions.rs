//! Decides branches, and remembers what taking an edge says about the values that were compared.

use index_vec::{IndexVec, index_vec};

use super::Combiner;
use crate::ir::{BinaryOp, BlockId, Function, IntCondition, Op, Scalar, Terminator, UnaryOp, ValueId};

/// How many of the latest facts about one value are looked at.
const FACT_LIMIT: usize = 6;

/// That a value is in a relation with `other`, in the blocks that `block` dominates.
#[derive(Clone, Copy)]
struct Fact {
    block: BlockId,
    condition: IntCondition,
    other: ValueId,
    /// The index of the fact before it about the same value.
    earlier: u32,
}

pub(super) struct Facts {
    all: Vec<Fact>,
    latest: IndexVec<ValueId, u32>,
}

impl Facts {
    const NONE: u32 = u32::MAX;

    pub fn new(function: &Function) -> Facts {
        Facts { all: Vec::with_capacity(function.blocks.len()), latest: index_vec![Facts::NONE; function.values.len()] }
    }

    /// The latest first.
    fn about(&self, value: ValueId) -> impl Iterator<Item = &Fact> {
        let latest = self.latest.get(value).and_then(|&index| self.all.get(index as usize));
        std::iter::successors(latest, |fact| self.all.get(fact.earlier as usize))
    }
}

/// The numbers from `first` to `first + span`, wrapping around.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub first: u128,
    pub span: u128,
}

impl Interval {
    /// The numbers in a relation with a constant, unless there are none.
    pub fn satisfying(condition: IntCondition, lane: Scalar, bits: u128) -> Option<Interval> {
        let lowest = if condition.is_signed() { lane.sign_bit() } else { 0 };
        let rank = bits ^ lowest;
        let (first, span) = match condition.unsigned() {
            IntCondition::Eq => (bits, 0),
            IntCondition::ULt => (lowest, rank.checked_sub(1)?),
            IntCondition::ULe => (lowest, rank),
            IntCondition::UGt => (bits.wrapping_add(1), (lane.mask() - rank).checked_sub(1)?),
            IntCondition::UGe => (bits, lane.mask() - rank),
            _ => (bits.wrapping_add(1), lane.mask() - 1),
        };
        Some(Interval { first: first & lane.mask(), span })
    }

    pub fn contains(self, inner: Interval, lane: Scalar) -> bool {
        let start = inner.first.wrapping_sub(self.first) & lane.mask();
        self.span == lane.mask() || start <= self.span && inner.span <= self.span - start
    }

    /// Whether all of these numbers, or none, are in a relation with a constant.
    pub fn decides(self, condition: IntCondition, lane: Scalar, bits: u128) -> Option<bool> {
        let all_satisfy =
            |condition| Interval::satisfying(condition, lane, bits).is_some_and(|wanted| wanted.contains(self, lane));
        [true, false].into_iter().find(|&holds| all_satisfy(if holds { condition } else { condition.negated() }))
    }
}

/// Whether one relation between two numbers brings another with it.
fn implies(known: IntCondition, wanted: IntCondition) -> bool {
    let is_comparable = known.is_equality() || wanted.is_equality() || known.is_signed() == wanted.is_signed();
    is_comparable && (0..3).all(|left| !known.holds(Scalar::I8, left, 1) || wanted.holds(Scalar::I8, left, 1))
}

impl Combiner<'_> {
    /// Records what holds in the current block, which only this edge leads to.
    pub(super) fn learn_from_edge(&mut self, from: BlockId, edge: u32) {
        if let Terminator::Branch { condition, .. } = self.function.blocks[from].terminator {
            self.learn(condition, edge == 0, 2);
        }
    }

    fn learn(&mut self, condition: ValueId, holds: bool, depth: u32) {
        match self.function.defining_inst(condition).map(|inst| (&inst.op, &inst.args[..])) {
            Some((&Op::IntCompare(relation), &[a, b])) => {
                let relation = if holds { relation } else { relation.negated() };
                self.add_fact(a, relation, b);
                self.add_fact(b, relation.swapped(), a);
            }
            Some((&Op::Binary(op), &[a, b])) if depth > 0 && op == if holds { BinaryOp::And } else { BinaryOp::Or } => {
                self.learn(a, holds, depth - 1);
                self.learn(b, holds, depth - 1);
            }
            _ => {
                let truth = self.truth(holds);
                self.add_fact(condition, IntCondition::Eq, truth);
            }
        }
    }

    fn add_fact(&mut self, value: ValueId, condition: IntCondition, other: ValueId) {
        if !self.function.is_constant(value) {
            let Facts { all, latest } = &mut self.facts;
            latest.resize(self.function.values.len(), Facts::NONE);
            let earlier = std::mem::replace(&mut latest[value], all.len() as u32);
            all.push(Fact { block: self.block, condition, other, earlier });
        }
    }

    /// The result of a comparison, if the branches that lead here decide it.
    pub(super) fn known_relation(&self, condition: IntCondition, a: ValueId, b: ValueId) -> Option<bool> {
        let lane = self.ty(a).lane();
        let mut facts =
            self.facts.about(a).take(FACT_LIMIT).filter(|fact| self.dominators.dominates(fact.block, self.block));
        facts.find_map(|fact| match (self.function.as_bits(fact.other), self.function.as_bits(b)) {
            (Some(known), Some(bits)) => {
                Interval::satisfying(fact.condition, lane, known)?.decides(condition, lane, bits)
            }
            _ if fact.other != b => None,
            _ if implies(fact.condition, condition) => Some(true),
            _ => implies(fact.condition, condition.negated()).then_some(false),
        })
    }

    pub(super) fn known_truth(&mut self, condition: ValueId) -> Option<bool> {
        match self.function.defining_inst(condition).map(|inst| (&inst.op, &inst.args[..])) {
            Some((&Op::IntCompare(relation), &[a, b])) => self.known_relation(relation, a, b),
            _ if self.function.is_constant(condition) => Some(self.function.as_bits(condition) == Some(1)),
            _ => {
                let truth = self.truth(true);
                self.known_relation(IntCondition::Eq, condition, truth)
            }
        }
    }

    pub(super) fn simplify_terminator(&mut self, terminator: Terminator) -> Terminator {
        match terminator {
            Terminator::Branch { condition, edges: [if_true, if_false], expected } => {
                if let Some(holds) = self.known_truth(condition) {
                    return Terminator::Jump(if holds { if_true } else { if_false });
                }
                match self.function.unary_operand(UnaryOp::Not, condition) {
                    Some(condition) => Terminator::Branch {
                        condition,
                        edges: [if_false, if_true],
                        expected: expected.map(|holds| !holds),
                    },
                    None => Terminator::Branch { condition, edges: [if_true, if_false], expected },
                }
            }
            Terminator::Switch { value, mut cases, mut edges } => {
                if edges.windows(2).any(|pair| pair[0] == pair[1]) {
                    let changes = edges.windows(2).scan(0, |count, pair| {
                        *count += u32::from(pair[0] != pair[1]);
                        Some(*count)
                    });
                    let renumbered: Vec<u32> = std::iter::once(0).chain(changes).collect();
                    cases.iter_mut().for_each(|case| case.1 = renumbered[case.1 as usize]);
                    edges.dedup();
                }
                if let Some(bits) = self.function.as_bits(value) {
                    let edge = cases.iter().find(|case| case.0 == bits).map_or(0, |case| case.1);
                    return Terminator::Jump(edges.swap_remove(edge as usize));
                }
                if let [(bits, edge)] = cases[..] {
                    let condition = self.compare_with(IntCondition::Eq, value, bits);
                    let edges = [edges[edge as usize].clone(), edges.swap_remove(0)];
                    return self.simplify_terminator(Terminator::Branch { condition, edges, expected: None });
                }
                Terminator::Switch { value, cases, edges }
            }
            other => other,
        }
    }
}
