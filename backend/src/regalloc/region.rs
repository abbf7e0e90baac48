//! Finds the part of a bundle that is worth keeping in a register which is not free for all of it.
//!
//! At each junction between blocks the bundle is either in the register or on the stack. Blocks that use it pull their
//! junctions towards the register and blocks where the register is taken push them away, as strongly as they are
//! frequent; blocks that do neither pass the pull on. The cuts therefore settle where the code runs least.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};

use super::bundle::{Bundle, Segment, bits};
use super::occupancy::Occupancy;
use super::problem::{Mask, POINTS, Point, Problem};
use crate::mir::BlockId;

const CANDIDATES_TRIED: usize = 3;
const MOST_SWEEPS: usize = 8;

index_vec::define_index_type! { struct Junction = u32; }

/// The bundle's passage through one block.
struct Visit {
    block: BlockId,
    frequency: f32,
    segments: Range<u32>,
    /// The `ENTER` points of the instructions that use the bundle.
    uses: Range<u32>,
    /// The junctions through which the bundle enters and leaves, if it does.
    entry: Option<Junction>,
    exit: Option<Junction>,
    /// The bases that are taken anywhere, up to the end of the first use, and from the start of the last.
    blocked: Mask,
    blocked_early: Mask,
    blocked_late: Mask,
}

struct Map<'a> {
    problem: &'a Problem<'a>,
    occupancy: &'a Occupancy,
    segments: Vec<Segment>,
    uses: Vec<Point>,
    visits: Vec<Visit>,
    junction_count: usize,
    /// What a store costs beside a load. A lone value is stored once, however often it leaves its register.
    store_cost: f32,
}

/// The sorted windows in which the bundle should take one of `candidates`, if that beats the stack between blocks.
pub(super) fn best_region(
    bundle: &Bundle,
    candidates: Mask,
    problem: &Problem,
    occupancy: &Occupancy,
) -> Option<Vec<Range<Point>>> {
    if bundle.cost == 0.0 || problem.block_at(bundle.start()) == problem.block_at(bundle.end - 1) {
        return None;
    }
    let map = Map::new(bundle, problem, occupancy);
    let mut best = None;
    let mut least_cost = map.cost(0, &index_vec![0; map.junction_count]) * 0.95;
    for base in map.promising_bases(candidates) {
        let choices = map.settle(base);
        let cost = map.cost(base, &choices);
        if cost < least_cost {
            least_cost = cost;
            best = Some((base, choices));
        }
    }
    best.map(|(base, choices)| map.windows(base, &choices)).filter(|windows| !windows.is_empty())
}

fn indices(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

impl<'a> Map<'a> {
    fn new(bundle: &Bundle, problem: &'a Problem<'a>, occupancy: &'a Occupancy) -> Self {
        let blocks =
            |segment: &Segment| problem.block_at(segment.from).index()..problem.block_at(segment.to - 1).index() + 1;
        let mut segments = Vec::with_capacity(bundle.segments.iter().map(|segment| blocks(segment).len()).sum());
        for segment in &bundle.segments {
            segments.extend(blocks(segment).map(|block| {
                let points = problem.points_of(BlockId::new(block));
                Segment { from: segment.from.max(points.start), to: segment.to.min(points.end), ..*segment }
            }));
        }
        if !segments.is_sorted_by_key(|segment| segment.from) {
            segments.sort_by_key(|segment| segment.from);
        }
        let mut uses: Vec<Point> = bundle.uses(problem).map(|(_, site)| site.inst * POINTS).collect();
        uses.sort_unstable();
        uses.dedup();
        let is_lone = segments.iter().all(|segment| segment.value == segments[0].value);
        let store_cost = if is_lone { 0.25 } else { 1.0 };
        let visits = Vec::with_capacity(segments.len());
        let mut map = Map { problem, occupancy, segments, uses, visits, junction_count: 0, store_cost };

        // No edge joins a fork to a join, so a junction is the end of one fork or the start of one other block.
        let mut junctions = vec![[u32::MAX; 2]; problem.forks.len()];
        let mut junction_count = 0;
        let mut junction = |(block, is_end): (BlockId, bool)| {
            let number = &mut junctions[block.index()][usize::from(is_end)];
            if *number == u32::MAX {
                (*number, junction_count) = (junction_count, junction_count + 1);
            }
            Junction::from_raw(*number)
        };
        let (mut next_segment, mut next_use) = (0, 0);
        while let Some(first) = map.segments.get(next_segment) {
            let block = problem.block_at(first.from);
            let points = problem.points_of(block);
            let segment_count = map.segments[next_segment..].iter().take_while(|next| next.from < points.end).count();
            let use_count = map.uses[next_use..].iter().take_while(|&&next| next < points.end).count();
            let (segments, uses) = (next_segment..next_segment + segment_count, next_use..next_use + use_count);
            (next_segment, next_use) = (segments.end, uses.end);

            let entry = (first.from == points.start).then(|| match problem.cfg.predecessors[block][..] {
                [fork] if problem.forks[fork] => junction((fork, true)),
                _ => junction((block, false)),
            });
            let leaves = map.segments[segments.clone()].iter().any(|segment| segment.to == points.end);
            let exit = leaves.then(|| match problem.cfg.successors[block][..] {
                [next] if !problem.forks[block] => junction((next, false)),
                _ => junction((block, true)),
            });
            let blocked = map.blocked(segments.clone(), points.clone());
            let (blocked_early, blocked_late) = match map.uses[uses.clone()] {
                [] => (blocked, blocked),
                [first, ..] => (
                    map.blocked(segments.clone(), points.start..first + POINTS),
                    map.blocked(segments.clone(), map.uses[uses.end - 1]..points.end),
                ),
            };
            let frequency = problem.cfg.frequency[block];
            map.visits.push(Visit {
                block,
                frequency,
                segments: segments.start as u32..segments.end as u32,
                uses: uses.start as u32..uses.end as u32,
                entry,
                exit,
                blocked,
                blocked_early,
                blocked_late,
            });
        }
        map.junction_count = junction_count as usize;
        map
    }

    #[inline]
    fn blocked(&self, segments: Range<usize>, points: Range<Point>) -> Mask {
        let inside = self.segments[segments].iter().filter_map(|segment| segment.clipped(points.clone()));
        inside.fold(0, |bases, segment| {
            bases | self.problem.reservations.blocked(&segment) | self.occupancy.blocked(&segment)
        })
    }

    /// The few bases that are free at the most frequent uses, and otherwise taken least often.
    fn promising_bases(&self, candidates: Mask) -> impl Iterator<Item = u8> {
        let mut gains = [0.0f32; Mask::BITS as usize];
        let is_alike = |left: &Visit, right: &Visit| {
            (left.blocked_early, left.blocked_late) == (right.blocked_early, right.blocked_late)
        };
        for run in self.visits.chunk_by(is_alike) {
            let gain = run.iter().map(|visit| visit.frequency * if visit.uses.is_empty() { 0.125 } else { 1.0 });
            let gain: f32 = gain.sum();
            for blocked in [run[0].blocked_early, run[0].blocked_late] {
                bits(!blocked & candidates).for_each(|base| gains[usize::from(base)] += gain);
            }
        }
        let mut ranked: Vec<(u32, u8)> =
            bits(candidates).map(|base| (!gains[usize::from(base)].to_bits(), base)).collect();
        ranked.sort_unstable();
        ranked.dedup_by_key(|(rank, _)| *rank);
        ranked.into_iter().take(CANDIDATES_TRIED).map(|(_, base)| base)
    }

    /// For each junction: positive for the register, negative for the stack, zero if nothing decides.
    fn settle(&self, base: u8) -> IndexVec<Junction, i8> {
        let mut bias: IndexVec<Junction, f32> = index_vec![0.0; self.junction_count];
        // Each junction's links form a list: the other junction, the strength and the next link.
        let mut links: Vec<(Junction, f32, Option<u32>)> = Vec::with_capacity(2 * self.visits.len());
        let mut first_link: IndexVec<Junction, Option<u32>> = index_vec![None; self.junction_count];
        for visit in &self.visits {
            let is_free = |blocked: Mask| blocked >> base & 1 == 0;
            if visit.uses.is_empty() && is_free(visit.blocked) {
                if let (Some(entry), Some(exit)) = (visit.entry, visit.exit) {
                    for (junction, other) in [(entry, exit), (exit, entry)] {
                        links.push((other, visit.frequency, first_link[junction].replace(links.len() as u32)));
                    }
                }
                continue;
            }
            if let Some(entry) = visit.entry {
                bias[entry] += visit.frequency * if is_free(visit.blocked_early) { 1.0 } else { -self.store_cost };
            }
            if let Some(exit) = visit.exit {
                bias[exit] += visit.frequency * if is_free(visit.blocked_late) { self.store_cost } else { -1.0 };
            }
        }

        let mut choices: IndexVec<Junction, i8> = index_vec![0; self.junction_count];
        // Whether a junction's pull has changed since it last chose.
        let mut is_stale: IndexVec<Junction, bool> = bias.iter().map(|&bias| bias != 0.0).collect();
        for sweep in 0..MOST_SWEEPS {
            let mut changed = false;
            for step in 0..self.junction_count {
                let junction = Junction::new(if sweep % 2 == 0 { self.junction_count - 1 - step } else { step });
                if !std::mem::take(&mut is_stale[junction]) {
                    continue;
                }
                let link = |index: Option<u32>| index.map(|index| links[index as usize]);
                let neighbours = || std::iter::successors(link(first_link[junction]), |&(.., next)| link(next));
                let pulls = neighbours().map(|(other, strength, _)| strength * f32::from(choices[other]));
                let pull = bias[junction] + pulls.sum::<f32>();
                let choice = i8::from(pull > 0.0) - i8::from(pull < 0.0);
                if std::mem::replace(&mut choices[junction], choice) != choice {
                    neighbours().for_each(|(other, ..)| is_stale[other] = true);
                    changed = true;
                }
            }
            if !changed {
                break;
            }
        }
        choices
    }

    /// The loads and stores that the junctions' choices cause.
    fn cost(&self, base: u8, choices: &IndexVec<Junction, i8>) -> f32 {
        let cost_of = |visit: &Visit| {
            let is_free = |blocked: Mask| blocked >> base & 1 == 0;
            let is_held = |junction: Junction| choices[junction] > 0;
            let (enters, leaves) = (visit.entry.map(is_held), visit.exit.map(is_held));
            if visit.uses.is_empty() {
                let (enters, leaves) = (enters == Some(true), leaves == Some(true));
                let passes = enters && leaves && is_free(visit.blocked);
                return if passes { 0.0 } else { f32::from(enters) * self.store_cost + f32::from(leaves) };
            }
            let before = match enters {
                Some(true) if !is_free(visit.blocked_early) => self.store_cost + 1.0,
                Some(false) => 1.0,
                _ => 0.0,
            };
            let after = match leaves {
                Some(true) if !is_free(visit.blocked_late) => self.store_cost + 1.0,
                Some(false) => self.store_cost,
                _ => 0.0,
            };
            before + after
        };
        self.visits.iter().map(|visit| visit.frequency * cost_of(visit)).sum()
    }

    fn windows(&self, base: u8, choices: &IndexVec<Junction, i8>) -> Vec<Range<Point>> {
        let mut windows: Vec<Range<Point>> = Vec::new();
        let mut add = |window: Range<Point>| match windows.last_mut() {
            Some(last) if last.end >= window.start => last.end = window.end,
            _ => windows.push(window),
        };
        for visit in &self.visits {
            let is_held = |junction: Junction| choices[junction] > 0;
            let (enters, leaves) = (visit.entry.is_some_and(is_held), visit.exit.is_some_and(is_held));
            let points = self.problem.points_of(visit.block);
            if enters && leaves && visit.blocked >> base & 1 == 0 {
                add(points);
                continue;
            }
            let is_free = |points| self.blocked(indices(&visit.segments), points) >> base & 1 == 0;
            let uses = &self.uses[indices(&visit.uses)];
            if enters && let Some(last) = uses[..uses.partition_point(|&at| is_free(points.start..at + POINTS))].last()
            {
                add(points.start..last + POINTS);
            }
            if leaves {
                // With no use to start from, one load before a fork serves all of its successors.
                let branch = self.problem.forks[visit.block].then_some(points.end - POINTS);
                let first = uses.get(uses.partition_point(|&at| !is_free(at..points.end))).copied();
                if let Some(first) = first.or(branch.filter(|&at| is_free(at..points.end))) {
                    add(first..points.end);
                }
            }
        }
        windows
    }
}
