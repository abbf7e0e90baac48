//! Finds where each variable is at each instruction: the trace says which value it has, and `contents` where that is.

use std::collections::BTreeMap;
use std::ops::Range;

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;
use vcc_lowering::ir::{Datum, DatumId, FrameId, KeyId, LocalId, Origin, Piece, State, StateId, Trace};
use vcc_lowering::target::Target;

use super::Locations;
use super::contents::{Analysis, Contents, Effect, Flow, Place, View};
use super::expression::{self, Location};
use super::tracker::Step;
use crate::code::Mark;
use crate::cpu::CpuTarget;
use crate::frame::{Frame, FrameAddress};
use crate::mir::{Clobbers, Function, Reg, RegClass, SlotId, Units};

/// A variable that was last assigned more than this many assignments ago is given up, which bounds the work.
const STATE_LIMIT: usize = 4096;

/// Where the slots are, and which registers hold nothing but values.
#[derive(Default)]
pub struct Addresses {
    slots: IndexVec<SlotId, FrameAddress>,
    allocatable: Units,
}

impl Addresses {
    pub fn new(function: &Function, frame: &Frame, target: &dyn CpuTarget) -> Addresses {
        let address = |slot| frame.address(slot, 0, target.frame_registers());
        let allocatable = target.register_file(function, frame.shape).allocatable;
        Addresses { slots: function.slots.indices().map(address).collect(), allocatable }
    }

    fn of(&self, slot: SlotId, offset: i64) -> FrameAddress {
        FrameAddress { offset: self.slots[slot].offset.wrapping_add(offset), ..self.slots[slot] }
    }
}

pub struct Code<'a> {
    pub source: &'a Trace,
    /// The register of each datum that has one.
    pub views: IndexVec<DatumId, Option<View>>,
    pub steps: &'a IndexVec<Origin, Step>,
    pub flow: &'a Flow,
    pub addresses: &'a Addresses,
    pub is_optimized: bool,
    pub target: &'a Target,
}

/// Where one piece of a variable is, over ranges that do not overlap.
type History<'a> = Vec<(Range<u32>, Location<'a>)>;

fn extend<T: PartialEq>(history: &mut Vec<(Range<u32>, T)>, range: Range<u32>, value: T) {
    match history.last_mut() {
        _ if range.is_empty() => {}
        Some((last, known)) if last.end == range.start && *known == value => last.end = range.end,
        _ => history.push((range, value)),
    }
}

impl<'a> Code<'a> {
    pub fn locate(&self, marks: &[Mark], size: u32) -> Vec<Locations> {
        let ends = marks.iter().skip(1).map(|mark| mark.offset).chain([size]);
        let ranges: Vec<(Origin, Range<u32>)> =
            marks.iter().zip(ends).map(|(it, end)| (it.origin, it.offset..end)).collect();
        let mut variables: BTreeMap<(FrameId, LocalId), Vec<(Piece, History)>> = BTreeMap::new();
        for (piece, mut history) in self.values(&ranges).chain(self.homes(&ranges, size)) {
            history.sort_by_key(|(range, _)| range.start);
            variables.entry((piece.frame, piece.local)).or_default().push((piece, history));
        }
        let locations = |((frame, local), pieces)| Locations { frame, local, ranges: self.compose(pieces) };
        variables.into_iter().map(locations).filter(|variable| !variable.ranges.is_empty()).collect()
    }

    /// The variables in memory. Without optimisation each has one location, which serves wherever a debugger stops.
    fn homes(&self, ranges: &[(Origin, Range<u32>)], size: u32) -> impl Iterator<Item = (Piece, History<'a>)> {
        // Each range in which the frame exists, with the call whose parameters are not yet stored there.
        let mut framed: Vec<(Range<u32>, Option<FrameId>)> = Vec::new();
        for (step, range) in ranges.iter().map(|(step, range)| (&self.steps[*step], range.clone())) {
            let site = self.source.sites[step.origin];
            let is_head = step.origin != Origin::NONE && site.token == self.source.frames[site.frame].head;
            if step.has_frame {
                extend(&mut framed, step.visible(range), is_head.then_some(site.frame));
            }
        }
        let framed = if self.is_optimized { framed } else { vec![(0..size, None)] };
        self.source.homes.iter().map(move |&(slot, piece)| {
            let (mut history, address) = (History::new(), self.addresses.of(SlotId::new(slot.index()), 0));
            let stored = framed.iter().filter(|(_, receiving)| *receiving != Some(piece.frame));
            stored.for_each(|(range, _)| extend(&mut history, range.clone(), Location::Memory(address, 0)));
            (piece, history)
        })
    }

    /// The variables that have left memory.
    fn values(&self, ranges: &[(Origin, Range<u32>)]) -> impl Iterator<Item = (Piece, History<'a>)> {
        let mut histories: IndexVec<KeyId, History> = index_vec![History::new(); self.source.keys.len()];
        if !histories.is_empty() {
            self.follow(ranges, &mut histories);
        }
        self.source.keys.iter().zip(histories).filter_map(|(piece, history)| Some(((*piece)?, history)))
    }

    fn follow(&self, ranges: &[(Origin, Range<u32>)], histories: &mut IndexVec<KeyId, History<'a>>) {
        let mut code: IndexVec<Origin, SmallVec<[Range<u32>; 1]>> = index_vec![SmallVec::new(); self.steps.len()];
        ranges.iter().for_each(|(step, range)| code[*step].push(range.clone()));
        let analysis = Analysis::new(self.flow, self.steps, self.views.iter().flatten().map(|view| view.vreg));
        let mut bindings = Bindings::new(self.source);
        for ((own, _), contents) in self.flow.blocks.iter().zip(analysis.solve(self.steps)) {
            let Some(mut contents) = contents else { continue };
            for (step, ranges) in self.steps[own.clone()].iter().zip(&code[own.clone()]) {
                let state = if ranges.is_empty() { None } else { Some(self.source.sites[step.origin].state) };
                for &(key, datum, addend) in state.map(|state| bindings.at(state)).unwrap_or_default() {
                    let previous = histories[key].last().map(|last| last.1);
                    let Some((location, lasts)) = self.find(key, datum, addend, step, &contents, previous) else {
                        continue;
                    };
                    for range in ranges {
                        let range = if lasts { step.visible(range.clone()) } else { first_byte(range) };
                        extend(&mut histories[key], range, location);
                    }
                }
                analysis.apply(&mut contents, &step.effect);
            }
        }
    }

    /// Where a datum is before a step, and whether it is still there wherever the program can stop within the step.
    fn find(
        &self,
        key: KeyId,
        datum: DatumId,
        addend: i64,
        step: &Step,
        contents: &Contents,
        previous: Option<Location>,
    ) -> Option<(Location<'a>, bool)> {
        let view = match self.source.data[datum] {
            Datum::Constant(ty, ref constant) => return Some((Location::Constant(ty, constant, addend), true)),
            Datum::Slot(slot, _) if step.has_frame => {
                return Some((Location::Address(self.addresses.of(SlotId::new(slot.index()), addend)), true));
            }
            _ => self.views[datum]?,
        };
        let (size, word) = (self.source.keys[key]?.size, u64::from(self.target.pointer_size()));
        let class = match view.vreg.class() {
            RegClass::Quad | RegClass::Double if size <= 4 => RegClass::Single,
            RegClass::Quad if size <= 8 => RegClass::Double,
            class => class,
        };
        // x86-64 clears the upper halves of its vector registers just before it leaves.
        let is_cleared = class == RegClass::Vector256 && step.is_compound;
        let destroyed = if step.is_compound { step.effect.written() } else { Clobbers::default() };
        let locate = |place: Place| match place {
            Place::Unit(unit) => {
                let is_reliable = (self.addresses.allocatable & !step.unreliable).contains(place.units(class));
                let location = Location::Register(Reg::at_unit(class, unit), addend);
                is_reliable.then(|| (location, place.survives(class, destroyed) && !is_cleared))
            }
            Place::Slot(slot, part) => {
                let padding = if self.target.big_endian { word.saturating_sub(size) as i64 } else { 0 };
                let location = Location::Memory(self.addresses.of(slot, 4 * i64::from(part) + padding), addend);
                let is_overwritten = matches!(step.effect, Effect::Move { to: Place::Slot(to, _), .. } if to == slot);
                step.has_frame.then_some((location, !is_overwritten))
            }
            Place::Anywhere => None,
        };
        contents.places(view).filter_map(locate).min_by_key(|&(location, lasts)| (!lasts, Some(location) != previous))
    }

    /// One expression for each range in which the pieces stay where they are.
    fn compose(&self, mut pieces: Vec<(Piece, History)>) -> Vec<(Range<u32>, expression::Expression)> {
        pieces.sort_by_key(|(piece, _)| piece.offset);
        let ranges = pieces.iter().flat_map(|(_, history)| history).map(|(range, _)| range);
        let mut bounds: Vec<u32> = ranges.flat_map(|range| [range.start, range.end]).collect();
        bounds.sort_unstable();
        bounds.dedup();
        let mut composed = Vec::new();
        for (&start, &end) in bounds.iter().zip(bounds.iter().skip(1)) {
            let located = pieces.iter().filter_map(|(piece, history)| {
                let (range, location) = history.get(history.partition_point(|(range, _)| range.end <= start))?;
                (range.start <= start).then_some((*piece, *location))
            });
            if let Some(expression) = expression::of_variable(located, self.target) {
                extend(&mut composed, start..end, expression);
            }
        }
        composed
    }
}

impl Step {
    /// The part of its code in which anything can be read: an epilogue soon destroys the frame.
    fn visible(&self, range: Range<u32>) -> Range<u32> {
        if self.is_exit && self.is_compound { first_byte(&range) } else { range }
    }
}

/// A debugger looks up a caller's variables at the last byte of its call, so this covers only a stop before it.
fn first_byte(range: &Range<u32>) -> Range<u32> {
    range.start..range.end.min(range.start + 1)
}

/// Lists what a state binds.
struct Bindings<'a> {
    source: &'a Trace,
    state: StateId,
    /// Each piece of a variable, with a datum that is not [`Datum::Latest`] and all that is added to it.
    pieces: Vec<(KeyId, DatumId, i64)>,
    /// An entry of these counts only if it has the number of the latest walk.
    bound: IndexVec<KeyId, (u32, DatumId)>,
    visited: IndexVec<StateId, u32>,
    walks: u32,
}

impl<'a> Bindings<'a> {
    fn new(source: &'a Trace) -> Bindings<'a> {
        Bindings {
            source,
            state: StateId::EMPTY,
            pieces: Vec::new(),
            bound: index_vec![(0, DatumId::UNKNOWN); source.keys.len()],
            visited: index_vec![0; source.states.len()],
            walks: 0,
        }
    }

    fn at(&mut self, state: StateId) -> &[(KeyId, DatumId, i64)] {
        if std::mem::replace(&mut self.state, state) != state {
            let keys = self.walk();
            let pieces = keys.into_iter().filter(|&key| self.source.keys[key].is_some());
            self.pieces = pieces.filter_map(|key| self.resolve(key)).collect();
        }
        &self.pieces
    }

    /// Visits the latest bindings first, and returns the keys.
    fn walk(&mut self) -> Vec<KeyId> {
        self.walks += 1;
        let (mut keys, mut pending) = (Vec::new(), vec![self.state]);
        for _ in 0..STATE_LIMIT {
            let Some(state) = pending.pop() else { break };
            match self.source.states[state] {
                _ if std::mem::replace(&mut self.visited[state], self.walks) == self.walks => {}
                State::Empty => {}
                State::Both(first, second) => pending.extend([first, second]),
                State::Bind { previous, key, datum } => {
                    if self.bound[key].0 != self.walks {
                        self.bound[key] = (self.walks, datum);
                        keys.push(key);
                    }
                    pending.push(previous);
                }
            }
        }
        keys
    }

    fn resolve(&self, piece: KeyId) -> Option<(KeyId, DatumId, i64)> {
        let (mut key, mut sum) = (piece, 0_i64);
        loop {
            let (_, datum) = Some(self.bound[key]).filter(|bound| bound.0 == self.walks)?;
            match self.source.data[datum] {
                Datum::Unknown => return None,
                Datum::Latest(version, addend) => (key, sum) = (version, sum.wrapping_add(addend)),
                Datum::Value(_, addend) | Datum::Slot(_, addend) => {
                    return Some((piece, datum, sum.wrapping_add(addend)));
                }
                Datum::Constant(..) => return Some((piece, datum, sum)),
            }
        }
    }
}
