//! Gives each bundle a base unit, or evicts, splits or spills until every piece has one or is on the stack.

use std::collections::BinaryHeap;

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use super::bundle::{Bundle, BundleId, Segment, Segments, bits};
use super::coalesce::{Affinity, Groups};
use super::occupancy::Occupancy;
use super::problem::{Mask, POINTS, Place, Problem, Recovery, Site, SiteId, ValueId, mask_of};
use super::{region, split};
use crate::CodegenError;
use crate::mir::{Role, Units};

/// A bundle whose spilling costs no more than this is not worth saving and restoring another register for.
const CALLEE_SAVE_COST: f32 = 1.0;
/// Bounds on the effort spent on one bundle.
const MOST_REGION_SPLITS: u8 = 3;
const MOST_VICTIMS: usize = 24;
const MOST_AFFINITIES: usize = 256;
/// How many blocks the searches for regions may visit in all, for each instruction. Without a bound, thousands of
/// values that live through thousands of blocks would cost their product.
const REGION_VISITS: usize = 64;

/// Where every segment ended up.
pub(super) struct Assignment {
    /// Each with the first unit of its value, or `None` on the stack.
    pub pieces: Vec<(Segment, Option<u8>)>,
    pub occupancy: Occupancy,
    pub membership: IndexVec<ValueId, (ValueId, u8)>,
    pub written: Units,
}

/// The order in which bundles are tried, last first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Round {
    /// Only a register that nothing else wants is of use.
    Unused,
    /// The heaviest first, once the interference that shapes a split is known.
    Waiting,
    /// In the order of the code, which needs the fewest registers.
    Local,
    /// The longest first, while there is room.
    Global,
    /// The most constrained first.
    Minimal,
}

type Victims = SmallVec<[BundleId; 4]>;

struct Assigner<'a, 'p> {
    problem: &'a mut Problem<'p>,
    bundles: IndexVec<BundleId, Bundle>,
    queue: BinaryHeap<(Round, u32, BundleId)>,
    occupancy: Occupancy,
    spilled: Vec<(Segment, Option<u8>)>,
    /// Each remaining copy in both directions, sorted by `first` and then the heaviest first.
    affinities: Vec<Affinity>,
    /// The unit, within its bank, that a piece of each value got last.
    last_unit: IndexVec<ValueId, Option<u8>>,
    /// Callee-saved units that nothing has used yet.
    unsaved: Units,
    eviction_count: u32,
    region_visits_left: usize,
    reuse_distance: u32,
}

pub(super) fn assign(problem: &mut Problem, groups: Groups, reuse_distance: u32) -> Result<Assignment, CodegenError> {
    let reversed =
        |copy: &Affinity| Affinity { first: copy.second, second: copy.first, distance: -copy.distance, ..*copy };
    let mut affinities: Vec<Affinity> = groups.copies.iter().flat_map(|copy| [*copy, reversed(copy)]).collect();
    affinities.sort_by_key(|affinity| affinity.first);
    let mut assigner = Assigner {
        bundles: IndexVec::with_capacity(problem.values.len()),
        queue: BinaryHeap::with_capacity(problem.values.len()),
        occupancy: Occupancy::new(problem.inst_count() * POINTS),
        spilled: Vec::new(),
        affinities,
        last_unit: index_vec![None; problem.values.len()],
        unsaved: problem.registers.callee_saved & !problem.written,
        eviction_count: 0,
        region_visits_left: REGION_VISITS * problem.inst_count() as usize,
        reuse_distance,
        problem,
    };
    for segments in groups.segments {
        assigner.add(segments, 0);
    }
    while let Some((_, _, bundle)) = assigner.queue.pop() {
        assigner.place(bundle)?;
    }

    let mut pieces = assigner.spilled;
    pieces.reserve(assigner.bundles.iter().map(|bundle| bundle.segments.len()).sum());
    let mut written = assigner.problem.written;
    for bundle in &assigner.bundles {
        let Some(base) = bundle.base.map(|base| bundle.bank.first_unit() + base) else { continue };
        pieces.extend(bundle.segments.iter().map(|segment| (*segment, Some(base + segment.offset))));
        written |= Units(u128::from(bundle.footprint) << base);
    }
    Ok(Assignment { pieces, occupancy: assigner.occupancy, membership: groups.membership, written })
}

/// Orders temporaries by how hard they are to place.
fn difficulty(bundle: &Bundle) -> u32 {
    bundle.footprint.ilog2() << 8 | bundle.allowed.count_zeros()
}

impl Assigner<'_, '_> {
    fn add(&mut self, segments: Segments, region_splits: u8) {
        if !segments.is_empty() {
            let bundle = self.bundles.push(Bundle { region_splits, ..Bundle::new(segments, self.problem) });
            self.enqueue(bundle);
        }
    }

    fn enqueue(&mut self, id: BundleId) {
        let bundle = &self.bundles[id];
        let is_local = self.problem.block_at(bundle.start()) == self.problem.block_at(bundle.end - 1);
        let (round, rank) = if bundle.is_minimal {
            (Round::Minimal, difficulty(bundle))
        } else if bundle.has_waited {
            (Round::Waiting, bundle.weight.to_bits())
        } else if bundle.cost == 0.0 {
            (Round::Unused, bundle.size)
        } else if is_local && !bundle.is_wide() {
            (Round::Local, !bundle.start())
        } else {
            (Round::Global, bundle.size)
        };
        self.queue.push((round, rank, id));
    }

    fn place(&mut self, id: BundleId) -> Result<(), CodegenError> {
        let bundle = &self.bundles[id];
        if bundle.cost == 0.0
            && bundle.segments.iter().all(|segment| self.problem.values[segment.value].is_recomputed())
        {
            let segments = std::mem::take(&mut self.bundles[id].segments);
            self.spill(&segments);
            return Ok(());
        }
        let candidates = self.candidates(bundle);
        let unreserved = narrow(candidates, bundle, |segment| self.problem.reservations.blocked(segment));
        let free = narrow(unreserved, bundle, |segment| self.occupancy.blocked(segment));
        if free != 0 {
            self.settle(id, self.choose(bundle, free));
        } else if unreserved == 0
            && let Some(pieces) = split::at_prologue(bundle, self.problem)
        {
            pieces.into_iter().for_each(|piece| self.add(piece, 0));
        } else if let Some((base, victims)) = self.cheapest_eviction(id, unreserved) {
            self.evict(id, &victims);
            self.settle(id, base);
        } else if self.bundles[id].is_minimal {
            return Err(CodegenError::new("inline assembly requires more registers than available"));
        } else if self.bundles[id].has_waited || self.bundles[id].spans_loops {
            self.split(id, candidates);
        } else {
            self.bundles[id].has_waited = true;
            self.enqueue(id);
        }
        Ok(())
    }

    fn candidates(&self, bundle: &Bundle) -> Mask {
        if bundle.is_minimal || bundle.cost > CALLEE_SAVE_COST {
            bundle.allowed
        } else {
            bundle.allowed & !bundle.bases_touching(mask_of(self.unsaved, bundle.bank))
        }
    }

    /// The base among `free` that saves the most copies, or else the first in the target's order that costs no save.
    fn choose(&self, bundle: &Bundle, free: Mask) -> u8 {
        let first_unit = bundle.bank.first_unit();
        let mut votes: SmallVec<[(u8, f32); 4]> = SmallVec::new();
        let mut vote = |base: i32, weight: f32| {
            let Some(base) = u8::try_from(base).ok().filter(|&base| base < 64 && free >> base & 1 != 0) else { return };
            match votes.iter_mut().find(|(known, _)| *known == base) {
                Some((_, total)) => *total += weight,
                None => votes.push((base, weight)),
            }
        };
        for segment in bundle.segments.iter().filter(|_| !(bundle.is_minimal && bundle.is_wide())) {
            let offset = i32::from(segment.offset);
            for &site in self.problem.sites_within(segment.value, segment.points()) {
                let site = &self.problem.sites[site];
                if let Place::Fixed(unit) = site.place {
                    vote(i32::from(unit - first_unit) - i32::from(site.part) - offset, site.weight);
                }
            }
            if let Some(&Some(unit)) = self.last_unit.get(segment.value) {
                vote(i32::from(unit) - offset, self.problem.cfg.frequency[self.problem.block_at(segment.from)] / 2.0);
            }
            let affinities = &self.affinities[self.affinities.partition_point(|other| other.first < segment.value)..];
            for affinity in
                affinities.iter().take_while(|affinity| affinity.first == segment.value).take(MOST_AFFINITIES)
            {
                if let Some(unit) = self.last_unit[affinity.second] {
                    vote(i32::from(unit) + i32::from(affinity.distance) - offset, affinity.weight);
                }
            }
        }
        if let Some(&(base, _)) = votes.iter().max_by(|left, right| left.1.total_cmp(&right.1)) {
            return base;
        }
        let avoiding = |units: Units| free & !bundle.bases_touching(mask_of(units, bundle.bank));
        let just_before = bundle.start().saturating_sub(self.reuse_distance * POINTS)..bundle.start();
        let recent = bundle.bases_touching(self.occupancy.during(bundle.bank, just_before));
        let unsaving = avoiding(self.problem.registers.callee_saved);
        let choices = [unsaving & !recent, unsaving, avoiding(self.unsaved), free];
        let choice = choices.into_iter().find(|&bases| bases != 0).unwrap_or(free);
        let mut order = self.problem.registers.order.iter().map(|unit| unit.wrapping_sub(first_unit));
        order.find(|&base| base < 64 && choice >> base & 1 != 0).unwrap_or(choice.trailing_zeros() as u8)
    }

    fn settle(&mut self, id: BundleId, base: u8) {
        let bundle = &mut self.bundles[id];
        bundle.base = Some(base);
        self.occupancy.insert(id, bundle, base);
        self.unsaved = self.unsaved & !Units(u128::from(bundle.footprint) << (bundle.bank.first_unit() + base));
        for segment in &bundle.segments {
            if let Some(last) = self.last_unit.get_mut(segment.value) {
                *last = Some(base + segment.offset);
            }
        }
    }

    fn may_evict(&self, bundle: &Bundle, victim: &Bundle) -> bool {
        if victim.is_minimal || bundle.is_minimal {
            return bundle.is_minimal && (!victim.is_minimal || difficulty(bundle) > difficulty(victim));
        }
        if bundle.eviction != 0 && victim.eviction >= bundle.eviction {
            return false;
        }
        // An average over several loops says nothing of a bundle's worth in one of them. It gives way, and is split.
        let depth = |bundle: &Bundle| bundle.container.map_or(0, |id| self.problem.cfg.loops[id].depth);
        if victim.spans_loops && depth(victim) < depth(bundle) {
            return bundle.cost > 0.0;
        }
        !(bundle.spans_loops && depth(bundle) < depth(victim)) && bundle.weight > victim.weight
    }

    fn cheapest_eviction(&mut self, id: BundleId, bases: Mask) -> Option<(u8, Victims)> {
        let bundle = &self.bundles[id];
        if bases == 0 || bundle.cost == 0.0 && !bundle.is_minimal {
            return None;
        }
        self.occupancy.list_holders(bundle.bank, &self.bundles);
        let mut best = None;
        let mut least_cost = f32::INFINITY;
        'bases: for base in bits(bases) {
            let mut victims = Victims::new();
            let mut cost = 0.0;
            for holder in bundle.segments.iter().flat_map(|segment| self.occupancy.holders(*segment, base)) {
                if victims.contains(&holder) {
                    continue;
                }
                let victim = &self.bundles[holder];
                cost += if victim.is_minimal { 1e30 } else { victim.weight };
                let is_too_many = victims.len() == MOST_VICTIMS && !bundle.is_minimal;
                if cost >= least_cost || is_too_many || !self.may_evict(bundle, victim) {
                    continue 'bases;
                }
                victims.push(holder);
            }
            least_cost = cost;
            best = Some((base, victims));
        }
        best
    }

    fn evict(&mut self, id: BundleId, victims: &[BundleId]) {
        if self.bundles[id].eviction == 0 {
            self.eviction_count += 1;
            self.bundles[id].eviction = self.eviction_count;
        }
        let eviction = self.bundles[id].eviction;
        for &id in victims {
            let victim = &mut self.bundles[id];
            let base = victim.base.take().expect("a victim has a register");
            self.occupancy.remove(victim, base);
            victim.eviction = victim.eviction.max(eviction);
            self.enqueue(id);
        }
    }

    fn split(&mut self, id: BundleId, candidates: Mask) {
        let bundle = &self.bundles[id];
        let region_splits = bundle.region_splits;
        let blocks = |segment: &Segment| {
            self.problem.block_at(segment.to - 1).index() - self.problem.block_at(segment.from).index()
        };
        self.region_visits_left = self.region_visits_left.saturating_sub(bundle.segments.iter().map(blocks).sum());
        if bundle.spans_loops {
            let (loops, rest) = split::around_loops(bundle, self.problem);
            loops.into_iter().chain([rest]).for_each(|piece| self.add(piece, region_splits));
        } else if region_splits < MOST_REGION_SPLITS
            && self.region_visits_left > 0
            && let Some(windows) = region::best_region(bundle, candidates, self.problem, &self.occupancy)
        {
            let (region, rest) = split::carve_region(bundle, &windows);
            [region, rest].into_iter().for_each(|piece| self.add(piece, region_splits + 1));
        } else {
            let (runs, rest) = split::between_uses(bundle, self.problem);
            runs.into_iter().for_each(|piece| self.add(piece, MOST_REGION_SPLITS));
            self.spill(&rest);
        }
        self.bundles[id].segments = Segments::new();
    }

    /// Leaves `segments` on the stack, and gives temporaries to the operands that need them in registers.
    fn spill(&mut self, segments: &[Segment]) {
        let mut held: Vec<SiteId> = Vec::new();
        for segment in segments {
            let value = &self.problem.values[segment.value];
            let needs_register = |&site: &SiteId| {
                let site = &self.problem.sites[site];
                site.demand_on(segment.value).is_some() && (site.role == Role::Use || !value.is_recomputed())
            };
            held.extend(
                self.problem.sites_within(segment.value, segment.points()).iter().copied().filter(needs_register),
            );
            if value.recovery != Recovery::Never {
                self.spilled.push((*segment, None));
            }
        }

        let mut rest = &held[..];
        while let Some(&id) = rest.first() {
            let site = self.problem.sites[id].clone();
            let mut count = 1;
            let mut members = Segments::new();
            if let Some(tuple) = site.tuple {
                let tuple = self.problem.tuples[tuple as usize].clone();
                if tuple[0].0 == id {
                    members.extend(tuple.into_iter().map(|(member, offset)| self.temporary(&[member], offset)));
                }
            } else {
                let view = |site: &Site| (site.inst, site.value, site.class, site.part, site.allowed, site.tuple);
                count = rest.iter().take_while(|&&other| view(&self.problem.sites[other]) == view(&site)).count();
                members.push(self.temporary(&rest[..count], 0));
            }
            self.add(members, 0);
            rest = &rest[count..];
        }
    }

    fn temporary(&mut self, sites: &[SiteId], offset: u8) -> Segment {
        let value = self.problem.hold_in_temporary(sites);
        let points = self.problem.sites[sites[0]].points();
        Segment { from: points.start, to: points.end, value, offset, class: self.problem.values[value].class }
    }
}

/// Removes from `bases` those that `blocked` rules out for any segment.
fn narrow(bases: Mask, bundle: &Bundle, blocked: impl Fn(&Segment) -> Mask) -> Mask {
    bundle.segments.iter().fold(bases, |bases, segment| if bases == 0 { 0 } else { bases & !blocked(segment) })
}
