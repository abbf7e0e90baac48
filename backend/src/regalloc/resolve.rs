//! Turns an assignment into the register of each operand and the moves that carry values between their pieces.
//!
//! A value never changes, so its slot stays right once written: it is stored either where it is defined or wherever it
//! leaves a register, whichever runs less often.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::assign::Assignment;
use super::bundle::Segment;
use super::parallel::{Location, Move, Sequencer, Source, SpillSlots};
use super::problem::{ENTER, LEAVE, POINTS, Place, Point, Problem, READ, Recovery, SiteId, ValueId, WRITE};
use super::solution::Solution;
use crate::mir::{Bank, BlockId, Function, Reg, RegClass, Role, SlotId, Units};

/// The parallel moves before one instruction, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    /// Takes the previous instruction's results from where it left them.
    Results,
    /// Completes the edge from a fork.
    Arrival,
    /// Stores values that have just been defined.
    Stores,
    Split,
    Inputs,
    /// Completes the edge that a jump takes.
    Departure,
}

struct Resolver<'a> {
    problem: &'a Problem<'a>,
    /// Sorted by value and then by point.
    pieces: Vec<(Segment, Option<u8>)>,
    /// Where each value's pieces start, and then their count.
    first_piece: Vec<u32>,
    slots: IndexVec<ValueId, Option<SlotId>>,
    moves: Vec<(u32, Phase, Move)>,
}

pub(super) fn resolve(
    problem: &Problem,
    function: &mut Function,
    assignment: Assignment,
    stack_alignment: u32,
) -> Solution {
    let Assignment { pieces, occupancy, membership, written } = assignment;
    let (pieces, first_piece) = sort_pieces(&pieces, problem.values.len());
    let mut slots =
        SpillSlots { slots: &mut function.slots, word_bytes: problem.registers.word_bytes, stack_alignment };
    let moves = Vec::with_capacity(problem.inst_count() as usize / 2);
    let mut resolver = Resolver { problem, pieces, first_piece, slots: IndexVec::new(), moves };
    resolver.slots = resolver.choose_slots(&membership, &mut slots);
    let registers = problem.sites.indices().map(|site| resolver.connect_site(site)).collect();
    problem.values.indices().for_each(|value| resolver.connect_pieces(value));

    function.spill_homes = resolver.slots.raw;
    let mut moves = resolver.moves;
    moves.sort_by_key(|&(inst, phase, _)| u64::from(inst) << 8 | phase as u64);
    let usable = problem.registers.allocatable & (!problem.registers.callee_saved | written);
    let taken_at = |point: Point| {
        Bank::ALL.into_iter().fold(Units::EMPTY, |taken, bank| {
            let units = occupancy.during(bank, point..point + 1) | problem.reservations.during(bank, point..point + 1);
            taken | Units(u128::from(units) << bank.first_unit())
        })
    };
    let mut sequencer = Sequencer::new(problem, slots);
    for group in moves.chunk_by(|left, right| (left.0, left.1) == (right.0, right.1)) {
        let (inst, phase, _) = group[0];
        sequencer.sequence(inst, group.iter().map(|&(_, _, step)| step), &|| {
            let (before, after) = points_around(problem, inst, phase);
            usable & !(taken_at(before) | taken_at(after))
        });
    }
    Solution { registers, moves: sequencer.ordered, written }
}

/// The pieces by value and then by point, and where each value's start.
fn sort_pieces(pieces: &[(Segment, Option<u8>)], value_count: usize) -> (Vec<(Segment, Option<u8>)>, Vec<u32>) {
    let mut first_piece = vec![0; value_count + 1];
    pieces.iter().for_each(|(segment, _)| first_piece[segment.value.index()] += 1);
    (1..first_piece.len()).for_each(|value| first_piece[value] += first_piece[value - 1]);
    let mut sorted = pieces.to_vec();
    for piece in pieces.iter().rev() {
        let first = &mut first_piece[piece.0.value.index()];
        *first -= 1;
        sorted[*first as usize] = *piece;
    }
    for own in sorted.chunk_by_mut(|left, right| left.0.value == right.0.value).filter(|own| own.len() > 1) {
        own.sort_unstable_by_key(|(segment, _)| segment.from);
    }
    (sorted, first_piece)
}

/// The points between which a parallel move happens.
fn points_around(problem: &Problem, inst: u32, phase: Phase) -> (Point, Point) {
    let enter = inst * POINTS;
    let block = problem.block_at(enter);
    match phase {
        Phase::Results => (enter - 2, enter - 1),
        Phase::Arrival => (problem.points_of(problem.cfg.predecessors[block][0]).end - 1, enter),
        Phase::Stores => (enter, enter),
        Phase::Split => (enter - 1, enter),
        Phase::Inputs => (enter, enter + READ),
        Phase::Departure => (enter + LEAVE, problem.points_of(problem.cfg.successors[block][0]).start),
    }
}

impl Resolver<'_> {
    fn pieces_of(&self, value: ValueId) -> &[(Segment, Option<u8>)] {
        &self.pieces[self.first_piece[value.index()] as usize..self.first_piece[value.index() + 1] as usize]
    }

    /// Values of one group and class share a slot, and groups whose lives are apart reuse one.
    fn choose_slots(
        &self,
        membership: &IndexVec<ValueId, (ValueId, u8)>,
        slots: &mut SpillSlots,
    ) -> IndexVec<ValueId, Option<SlotId>> {
        let problem = self.problem;
        let mut lives: Vec<(Point, Point, RegClass, Vec<ValueId>)> = Vec::new();
        let mut life_of_group = FxHashMap::default();
        for (id, value) in problem.values.iter_enumerated().filter(|(_, value)| value.recovery == Recovery::Reload) {
            let pieces = self.pieces_of(id);
            if pieces.iter().all(|(_, unit)| unit.is_some()) {
                continue;
            }
            // After `longjmp`, a value is read again although its life had ended.
            let group = if problem.returns_twice { (id, 0) } else { membership[id] };
            let life = *life_of_group.entry((group, value.class)).or_insert_with(|| {
                lives.push((Point::MAX, 0, value.class, Vec::new()));
                lives.len() - 1
            });
            let (start, end, _, members) = &mut lives[life];
            *start = pieces[0].0.from.min(*start);
            *end = if problem.returns_twice { Point::MAX } else { pieces[pieces.len() - 1].0.to.max(*end) };
            members.push(id);
        }
        lives.sort_by_key(|&(start, ..)| start);

        let mut slot_of = index_vec![None; if lives.is_empty() { 0 } else { problem.values.len() }];
        let mut in_use: [BinaryHeap<Reverse<(Point, SlotId)>>; RegClass::ALL.len()] = Default::default();
        for (start, end, class, members) in lives {
            let in_use = &mut in_use[class as usize];
            let finished = in_use.peek().is_some_and(|Reverse((end, _))| *end <= start).then(|| in_use.pop()).flatten();
            let slot = finished.map_or_else(|| slots.add(class), |Reverse((_, slot))| slot);
            in_use.push(Reverse((end, slot)));
            members.into_iter().for_each(|member| slot_of[member] = Some(slot));
        }
        slot_of
    }

    fn location_of(&self, value: ValueId, unit: Option<u8>) -> Option<Location> {
        unit.map(Location::Unit).or_else(|| Some(Location::Slot((*self.slots.get(value)?)?, 0)))
    }

    /// Where a value is at `point`, unless it is dead or to be recomputed.
    fn location(&self, value: ValueId, point: Point) -> Option<Location> {
        let pieces = self.pieces_of(value);
        let (_, unit) = pieces
            .get(pieces.partition_point(|(segment, _)| segment.to <= point))
            .filter(|piece| piece.0.from <= point)?;
        self.location_of(value, *unit)
    }

    /// Where to copy `part` of a value from at `point`.
    fn source(&self, value: ValueId, part: u8, point: Point) -> Source {
        match self.location(value, point) {
            Some(location) => Source::At(location.plus(part)),
            None => {
                assert!(self.problem.values[value].is_recomputed(), "{value:?} is not live at {point}");
                Source::Recomputed(value)
            }
        }
    }

    fn add(&mut self, inst: u32, phase: Phase, from: Source, to: Location, class: RegClass) {
        if from != Source::At(to) {
            self.moves.push((inst, phase, Move { from, to, class }));
        }
    }

    /// The first unit of the register that holds a site's value, or its viewed part, during the instruction.
    fn unit_of(&self, site: SiteId) -> Option<u8> {
        let site = &self.problem.sites[site];
        let result_part = if site.role == Role::Use { 0 } else { site.part };
        match site.place {
            Place::Held { holder, part } => {
                let point = site.inst * POINTS + if site.role == Role::Use { READ } else { WRITE };
                let Location::Unit(unit) = self.location(holder, point)? else { return None };
                Some(unit + part - result_part)
            }
            Place::Fixed(unit) => Some(unit - result_part),
            Place::Into { result, part } => Some(self.unit_of(result)? + part),
            Place::Argument(_) => None,
        }
    }

    /// Adds the move that a site needs, and returns the register that it names.
    fn connect_site(&mut self, id: SiteId) -> Option<Reg> {
        let problem = self.problem;
        let site = &problem.sites[id];
        let (enter, class) = (site.inst * POINTS, problem.moved_class(site));
        if let Place::Argument(param) = site.place {
            let to = self.location(param, problem.values[param].defined)?;
            let (from, class) = (self.source(site.value, site.part, enter + LEAVE), problem.values[param].class);
            self.add_argument(site.inst, from, to, class, problem.moved_class(site));
            return None;
        }
        let Some(unit) = self.unit_of(id) else {
            assert!(site.role != Role::Use && problem.values[site.value].is_recomputed(), "{site:?} has no register");
            return None;
        };
        let is_in_place = site.demand_on(site.value).is_some();
        if site.role == Role::Use {
            if !is_in_place {
                let from = self.source(site.value, site.part, enter + ENTER);
                self.add(site.inst, Phase::Inputs, from, Location::Unit(unit), class);
            }
            return Some(Reg::at_unit(site.class, unit));
        }
        if !is_in_place && let Some(to) = self.location(site.value, enter + LEAVE) {
            self.add(site.inst + 1, Phase::Results, Source::At(Location::Unit(unit)), to, class);
        }
        Some(Reg::at_unit(site.class, unit + site.part))
    }

    /// A parameter may be wider than its argument, whose slot must not be read past its end.
    fn add_argument(&mut self, inst: u32, from: Source, to: Location, param_class: RegClass, class: RegClass) {
        let reads_slot = matches!(from, Source::At(Location::Slot(..)));
        self.add(inst, Phase::Departure, from, to, if reads_slot { class.min(param_class) } else { param_class });
    }

    /// Adds the moves between the pieces of a value, within blocks and along edges.
    fn connect_pieces(&mut self, id: ValueId) {
        let problem = self.problem;
        let (value, pieces) = (&problem.values[id], self.pieces_of(id));
        if pieces.iter().all(|(_, unit)| *unit == pieces[0].1) {
            return;
        }
        let mut moves = Vec::new();
        let mut connect = |inst, phase, from: Point, to: Location| {
            let from = self.source(id, 0, from);
            if from != Source::At(to) {
                moves.push((inst, phase, Move { from, to, class: value.class }));
            }
        };
        for &(segment, unit) in pieces {
            let Some(to) = self.location_of(id, unit) else { continue };
            let (first, last) = (problem.block_at(segment.from), problem.block_at(segment.to - 1));
            if segment.from != value.defined && segment.from != problem.points_of(first).start {
                connect(segment.from / POINTS, Phase::Split, segment.from - 1, to);
            }
            for block in (first.index()..=last.index()).map(BlockId::new) {
                let start = problem.points_of(block).start;
                if start < segment.from || start == value.defined {
                    continue;
                }
                for &before in &problem.cfg.predecessors[block] {
                    let end = problem.points_of(before).end - 1;
                    if segment.points().contains(&end) {
                        continue;
                    }
                    let (at, phase) =
                        if problem.forks[before] { (start, Phase::Arrival) } else { (end, Phase::Departure) };
                    connect(at / POINTS, phase, end, to);
                }
            }
        }
        self.store_once(id, &mut moves);
        self.moves.append(&mut moves);
    }

    /// Replaces the stores among a value's `moves` by one at its definition, if that runs no more often.
    fn store_once(&self, id: ValueId, moves: &mut Vec<(u32, Phase, Move)>) {
        let Some(slot) = self.location_of(id, None) else { return };
        let value = &self.problem.values[id];
        let frequency = |point| self.problem.cfg.frequency[self.problem.block_at(point)];
        let stores = moves.iter().filter(|(_, _, step)| step.to == slot);
        let store_frequency: f32 = stores.map(|(inst, ..)| frequency(inst * POINTS)).sum();
        let from = self.source(id, 0, value.defined);
        let has_frame = !self.problem.frameless.contains(self.problem.block_at(value.defined));
        if from != Source::At(slot) && (store_frequency < frequency(value.defined) || !has_frame) {
            return;
        }
        moves.retain(|(_, _, step)| step.to != slot);
        if from != Source::At(slot) {
            let inst = value.defined.div_ceil(POINTS);
            moves.push((inst, Phase::Stores, Move { from, to: slot, class: value.class }));
        }
    }
}
