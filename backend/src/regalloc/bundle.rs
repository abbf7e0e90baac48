//! Bundles: pieces of values' lives that get their registers together, at fixed distances from one base unit.

use std::ops::Range;

use smallvec::SmallVec;

use super::problem::{Mask, POINTS, Point, Problem, Recovery, Site, ValueId};
use crate::mir::{Bank, LoopId, RegClass};

index_vec::define_index_type! { pub(super) struct BundleId = u32; }

/// Splitting around loops peels one level at a time, so it stops at this depth.
const DEEPEST_SPLIT_LOOP: u32 = 16;

/// A stretch of a value's life.
#[derive(Clone, Copy, Debug)]
pub(super) struct Segment {
    pub from: Point,
    pub to: Point,
    pub value: ValueId,
    /// The distance of the value's first unit from its bundle's base.
    pub offset: u8,
    pub class: RegClass,
}

/// Sorted by `from`. Two of them overlap in time only if they take different units.
pub(super) type Segments = SmallVec<[Segment; 2]>;

impl Segment {
    pub fn points(&self) -> Range<Point> {
        self.from..self.to
    }

    /// The units that it takes when the base is unit 0.
    pub fn footprint(&self) -> Mask {
        ((1 << self.class.width()) - 1) << self.offset
    }

    /// The bases at which it would take one of `units`.
    pub fn bases_touching(&self, units: Mask) -> Mask {
        (1..self.class.width()).fold(units, |bases, unit| bases | units >> unit) >> self.offset
    }

    pub fn clipped(&self, points: Range<Point>) -> Option<Segment> {
        let (from, to) = (self.from.max(points.start), self.to.min(points.end));
        (from < to).then_some(Segment { from, to, ..*self })
    }
}

#[derive(Debug)]
pub(super) struct Bundle {
    pub segments: Segments,
    pub bank: Bank,
    /// The bases that satisfy every operand.
    pub allowed: Mask,
    /// The units that it takes at some time, when the base is unit 0.
    pub footprint: Mask,
    /// What leaving it on the stack would cost.
    pub cost: f32,
    /// The cost for each instruction that it covers. A bundle evicts only lighter ones.
    pub weight: f32,
    pub size: u32,
    pub end: Point,
    /// It holds only temporaries, so it can be neither split nor spilled.
    pub is_minimal: bool,
    /// The innermost loop around all of it.
    pub container: Option<LoopId>,
    /// It is used in a loop that does not hold all of it.
    pub spans_loops: bool,
    /// Its last eviction, given or suffered. It evicts only bundles with older ones, so that evictions end.
    pub eviction: u32,
    /// How many splits around interference led to it.
    pub region_splits: u8,
    /// It has failed once, and waited for the other bundles to settle.
    pub has_waited: bool,
    pub base: Option<u8>,
}

impl Bundle {
    pub fn new(mut segments: Segments, problem: &Problem) -> Bundle {
        let lowest = segments.iter().map(|segment| segment.offset).min().expect("a bundle is not empty");
        segments.iter_mut().for_each(|segment| segment.offset -= lowest);
        let end = segments.iter().map(|segment| segment.to).max().expect("a bundle is not empty");
        let (cfg, last_block) = (problem.cfg, problem.block_at(end - 1));
        let container =
            cfg.loops_around(problem.block_at(segments[0].from)).find(|&id| cfg.loops[id].blocks.contains(&last_block));

        let (mut allowed, mut footprint, mut cost, mut size) = (Mask::MAX, 0, 0.0, 0);
        let (mut is_minimal, mut spans_loops) = (true, false);
        for segment in &segments {
            let value = &problem.values[segment.value];
            allowed &= value.allowed >> segment.offset;
            footprint |= segment.footprint();
            size += segment.to - segment.from;
            is_minimal &= value.recovery == Recovery::Never;
            for &site in problem.sites_within(segment.value, segment.points()) {
                let site = &problem.sites[site];
                allowed &= site.demand_on(segment.value).map_or(Mask::MAX, |demand| demand >> segment.offset);
                cost += site.weight;
                spans_loops |= site.weight > 0.0 && cfg.loop_of[problem.block_at(site.inst * POINTS)] != container;
            }
        }
        Bundle {
            bank: segments[0].class.bank(),
            segments,
            allowed,
            footprint,
            cost,
            weight: cost / (size / POINTS + 4) as f32,
            size,
            end,
            is_minimal,
            container,
            spans_loops: spans_loops && container.is_none_or(|id| cfg.loops[id].depth < DEEPEST_SPLIT_LOOP),
            eviction: 0,
            region_splits: 0,
            has_waited: false,
            base: None,
        }
    }

    pub fn start(&self) -> Point {
        self.segments[0].from
    }

    /// Whether it holds several values side by side.
    pub fn is_wide(&self) -> bool {
        self.segments.iter().any(|segment| segment.footprint() != self.footprint)
    }

    /// The sites at which it is better in a register, with the segment of each.
    pub fn uses<'a>(&'a self, problem: &'a Problem) -> impl Iterator<Item = (&'a Segment, &'a Site)> {
        let sites = self.segments.iter().flat_map(move |segment| {
            problem
                .sites_within(segment.value, segment.points())
                .iter()
                .map(move |&site| (segment, &problem.sites[site]))
        });
        sites.filter(|(_, site)| site.weight > 0.0)
    }

    /// The bases at which it would at some time take one of `units`.
    pub fn bases_touching(&self, units: Mask) -> Mask {
        bits(self.footprint).fold(0, |bases, unit| bases | units >> unit)
    }
}

/// The positions of the set bits, lowest first.
pub(super) fn bits(mut mask: Mask) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as u8)?;
        mask &= mask - 1;
        Some(bit)
    })
}
