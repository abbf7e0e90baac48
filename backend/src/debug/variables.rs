//! Finds where each variable is at each instruction: the trace says which value it has, and `contents` where that is.

use std::collections::BTreeMap;
use std::ops::Range;

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;
use vcc_lowering::ir::{Datum, DatumId, FrameId, KeyId, LocalId, Origin, Piece, Trace};
use vcc_lowering::target::Target;

use super::Locations;
use super::bindings::{Bindings, Bound, Share};
use super::contents::{Analysis, Contents, Effect, Flow, Place, View};
use super::expression::{self, Location};
use super::tracker::Step;
use crate::code::Mark;
use crate::cpu::CpuTarget;
use crate::frame::{Frame, FrameAddress};
use crate::mir::{Clobbers, Function, Reg, RegClass, SlotId, Units};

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
    /// The registers that give each datum, once a number is added.
    pub views: IndexVec<DatumId, SmallVec<[(View, i64); 2]>>,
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
        let pieces = self.values(&ranges).chain(self.homes(&ranges, size));
        for (piece, mut history) in pieces.filter(|&(piece, _)| self.source.is_current(piece)) {
            history.sort_by_key(|(range, _)| range.start);
            variables.entry((piece.frame, piece.local)).or_default().push((piece, history));
        }
        let locations = |((frame, local), pieces)| Locations { frame, local, ranges: self.compose(pieces) };
        variables.into_iter().map(locations).filter(|variable| !variable.ranges.is_empty()).collect()
    }

    /// The variables in memory. Without optimisation each has one location, which serves wherever a debugger stops.
    fn homes(&self, ranges: &[(Origin, Range<u32>)], size: u32) -> impl Iterator<Item = (Piece, History<'a>)> {
        // The ranges in which the frame exists and the parameters have been stored there.
        let (mut framed, head) = (Vec::new(), (FrameId::OUTERMOST, self.source.frames[FrameId::OUTERMOST].head));
        for (step, range) in ranges.iter().map(|(step, range)| (&self.steps[*step], range.clone())) {
            let site = self.source.sites[step.origin];
            if step.has_frame && (step.origin == Origin::NONE || (site.frame, site.token) != head) {
                extend(&mut framed, step.visible(range), ());
            }
        }
        let framed = if self.is_optimized { framed } else { vec![(0..size, ())] };
        self.source.homes.iter().map(move |&(slot, piece)| {
            let home = Location::Memory(self.addresses.of(SlotId::new(slot.index()), 0), 0);
            (piece, framed.iter().map(|(range, ())| (range.clone(), home)).collect())
        })
    }

    /// The variables that have left memory.
    fn values(&self, ranges: &[(Origin, Range<u32>)]) -> impl Iterator<Item = (Piece, History<'a>)> {
        let mut histories = index_vec![Default::default(); self.source.keys.len()];
        if !histories.is_empty() {
            self.follow(ranges, &mut histories);
        }
        let pieces = self.source.keys.iter().zip(histories).filter_map(|(piece, own)| Some(((*piece)?, own)));
        pieces.flat_map(|(piece, own)| Share::ALL.map(|share| share.of(piece)).into_iter().zip(own))
    }

    fn follow(
        &self,
        ranges: &[(Origin, Range<u32>)],
        histories: &mut IndexVec<KeyId, [History<'a>; Share::ALL.len()]>,
    ) {
        let mut code: IndexVec<Origin, SmallVec<[Range<u32>; 1]>> = index_vec![SmallVec::new(); self.steps.len()];
        ranges.iter().for_each(|(step, range)| code[*step].push(range.clone()));
        let analysis = Analysis::new(self.flow, self.steps, self.views.iter().flatten().map(|(view, _)| view.vreg));
        let mut bindings = Bindings::new(self.source);
        for ((own, _), contents) in self.flow.blocks.iter().zip(analysis.solve(self.steps)) {
            let Some(mut contents) = contents else { continue };
            for (step, ranges) in self.steps[own.clone()].iter().zip(&code[own.clone()]) {
                let state = if ranges.is_empty() { None } else { Some(self.source.sites[step.origin].state) };
                for bound in state.map(|state| bindings.at(state)).unwrap_or_default() {
                    let history = &mut histories[bound.key][bound.share as usize];
                    let previous = history.last().map(|last| last.1);
                    let Some((location, lasts)) = self.find(bound, step, &contents, previous) else { continue };
                    for range in ranges {
                        extend(history, if lasts { step.visible(range.clone()) } else { first_byte(range) }, location);
                    }
                }
                analysis.apply(&mut contents, &step.effect);
            }
        }
    }

    /// Where a datum is before a step, and whether it is still there wherever the program can stop within the step.
    fn find(
        &self,
        bound: &Bound,
        step: &Step,
        contents: &Contents,
        previous: Option<Location>,
    ) -> Option<(Location<'a>, bool)> {
        match self.source.data[bound.datum] {
            Datum::Constant(ty, ref constant) => Some((Location::Constant(ty, constant, bound.addend), true)),
            Datum::Slot(slot, _) => {
                let address = self.addresses.of(SlotId::new(slot.index()), bound.addend);
                step.has_frame.then_some((Location::Address(address), true))
            }
            _ => {
                let found = self.views[bound.datum].iter().flat_map(|&(view, addend)| {
                    self.copies(view, addend.wrapping_add(bound.addend), bound.size, step, contents)
                });
                found.min_by_key(|&(location, lasts)| (!lasts, Some(location) != previous))
            }
        }
    }

    /// Each place that has `size` bytes of a register, and whether it keeps them throughout the step.
    fn copies(
        &self,
        view: View,
        addend: i64,
        size: u64,
        step: &Step,
        contents: &Contents,
    ) -> impl Iterator<Item = (Location<'a>, bool)> {
        let word = u64::from(self.target.pointer_size());
        let class = match view.vreg.class() {
            RegClass::Quad | RegClass::Double if size <= 4 => RegClass::Single,
            RegClass::Quad if size <= 8 => RegClass::Double,
            class => class,
        };
        // x86-64 clears the upper halves of its vector registers just before it leaves.
        let is_cleared = class == RegClass::Vector256 && step.is_compound;
        let destroyed = if step.is_compound { step.effect.written() } else { Clobbers::default() };
        let locate = move |place: Place| match place {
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
        contents.places(view).filter_map(locate)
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
