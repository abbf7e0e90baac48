//! Joins values into groups, each of which starts out as one bundle.
//!
//! Tuples come first, since their members must be joined; a member that cannot be gets a temporary. Then copies join
//! their two sides where those are never live together, the most frequent first.

use index_vec::IndexVec;
use smallvec::SmallVec;

use super::bundle::{Segment, Segments};
use super::problem::{Mask, Place, Problem, Recovery, SiteId, Value, ValueId};
use crate::mir::Role;

/// The most registers that a group may stretch over. Chains of overlapping tuples would otherwise never fit.
const WIDEST_GROUP: u32 = 8;
/// Up to this many segments join a group one by one, since sorting it each time would be quadratic.
const MOST_INSERTIONS: usize = 8;
/// A group of this many segments takes no more, since each insertion moves the later ones.
const MOST_SEGMENTS: usize = 4096;

/// The result of coalescing. A group is named after one of its values.
pub(super) struct Groups {
    /// Empty for values that name no group.
    pub segments: IndexVec<ValueId, Segments>,
    /// Each value's group, and its offset there.
    pub membership: IndexVec<ValueId, (ValueId, u8)>,
    /// The copies that remain, as two values and their weight.
    pub copies: Vec<Affinity>,
}

/// A wish that `first`'s register start `distance` units after `second`'s.
#[derive(Clone, Copy)]
pub(super) struct Affinity {
    pub first: ValueId,
    pub second: ValueId,
    pub distance: i8,
    pub weight: f32,
}

#[derive(Clone, Copy)]
struct Shape {
    allowed: Mask,
    footprint: Mask,
    /// Segments may overlap in time.
    is_wide: bool,
}

struct Coalescer<'a, 'p> {
    problem: &'a mut Problem<'p>,
    groups: Groups,
    shapes: IndexVec<ValueId, Shape>,
}

pub(super) fn coalesce(problem: &mut Problem, segments: IndexVec<ValueId, Segments>) -> Groups {
    let membership = problem.values.indices().map(|value| (value, 0)).collect();
    let shape =
        |value: &Value| Shape { allowed: value.allowed, footprint: (1 << value.class.width()) - 1, is_wide: false };
    let shapes = problem.values.iter().map(shape).collect();
    let mut coalescer = Coalescer { problem, groups: Groups { segments, membership, copies: Vec::new() }, shapes };
    coalescer.apply_restrictions();
    coalescer.join_tuples();
    coalescer.join_copies();
    coalescer.groups
}

impl Coalescer<'_, '_> {
    /// Narrows each value's registers to those that its operands allow. An operand that would leave none, or whose
    /// value is undefined, gets a temporary.
    fn apply_restrictions(&mut self) {
        for id in self.problem.sites.indices() {
            let site = &self.problem.sites[id];
            let Some(demand) = site.demand_on(site.value).filter(|_| site.tuple.is_none()) else { continue };
            let allowed = &mut self.shapes[site.value].allowed;
            let value = &self.problem.values[site.value];
            if *allowed & demand != 0 && value.recovery != Recovery::Undefined {
                *allowed &= demand;
            } else if site.role == Role::Use || !value.is_recomputed() {
                self.temporary(id);
            }
        }
    }

    fn temporary(&mut self, site: SiteId) -> ValueId {
        let value = self.problem.hold_in_temporary(&[site]);
        let (site, class) = (&self.problem.sites[site], self.problem.values[value].class);
        let segment = Segment { from: site.points().start, to: site.points().end, value, offset: 0, class };
        let allowed = self.problem.values[value].allowed & site.demand_on(value).expect("the temporary holds the site");
        self.groups.segments.push(smallvec::smallvec![segment]);
        self.groups.membership.push((value, 0));
        self.shapes.push(Shape { allowed, footprint: segment.footprint(), is_wide: false })
    }

    fn join_tuples(&mut self) {
        let mut order: Vec<usize> = (0..self.problem.tuples.len()).collect();
        let first_site = |tuple: usize| &self.problem.sites[self.problem.tuples[tuple][0].0];
        order.sort_by_key(|&tuple| {
            let block = self.problem.block_at(first_site(tuple).points().start);
            (first_site(tuple).role == Role::Use, std::cmp::Reverse(self.problem.cfg.frequency[block].to_bits()))
        });
        for tuple in order {
            self.join_tuple(tuple);
        }
    }

    /// Lines up a temporary for each member, then replaces as many as possible by the members' own values.
    fn join_tuple(&mut self, tuple: usize) {
        let mut members: SmallVec<[(SiteId, ValueId); 4]> = SmallVec::new();
        for (site, distance) in self.problem.tuples[tuple].clone() {
            let temporary = self.temporary(site);
            if let Some(&(_, first)) = members.first() {
                let joined = self.join(temporary, first, distance as i8, &[]);
                assert!(joined, "no registers can hold a tuple");
            }
            members.push((site, temporary));
        }
        while let Some(&(site, temporary)) = members.first() {
            // Members that already sit side by side in one group replace their temporaries together.
            let shift_of = |&(site, temporary): &(SiteId, ValueId)| {
                let site = &self.problem.sites[site];
                let (group, offset) = self.groups.membership[site.value];
                (group, i32::from(offset + site.part) - i32::from(self.groups.membership[temporary].1))
            };
            let shift = shift_of(&(site, temporary));
            let (together, rest): (SmallVec<[_; 4]>, _) =
                members.into_iter().partition(|member| shift_of(member) == shift);
            members = rest;
            let replaced: SmallVec<[ValueId; 4]> = together.iter().map(|&(_, temporary)| temporary).collect();
            let (value, part) = (self.problem.sites[site].value, self.problem.sites[site].part);
            if self.join(temporary, value, part as i8, &replaced) {
                let group = self.groups.membership[value].0;
                self.groups.segments[group].retain(|segment| !replaced.contains(&segment.value));
                for (site, _) in together {
                    let site = &mut self.problem.sites[site];
                    site.place = Place::Held { holder: site.value, part: site.part };
                }
            }
        }
    }

    fn join_copies(&mut self) {
        let mut copies: Vec<(SiteId, Affinity)> = Vec::new();
        for (id, site) in self.problem.sites.iter_enumerated() {
            let (first, part) = match site.place {
                Place::Argument(param) => (param, 0),
                Place::Into { result, part } => match self.problem.sites[result].place {
                    Place::Held { holder, .. } => (holder, part),
                    _ => continue,
                },
                _ => continue,
            };
            if !self.problem.values[site.value].is_recomputed() {
                let distance = site.part as i8 - part as i8;
                copies.push((id, Affinity { first, second: site.value, distance, weight: site.weight }));
            }
        }
        copies.sort_by(|(_, left), (_, right)| right.weight.total_cmp(&left.weight));
        for (site, copy) in copies {
            if !self.join(copy.first, copy.second, copy.distance, &[]) {
                self.groups.copies.push(copy);
            } else if let Place::Argument(_) = self.problem.sites[site].place {
                // The two share a stack slot as well, so passing the value costs nothing wherever it is.
                self.problem.sites[site].weight = 0.0;
            }
        }
    }

    /// Puts `first` at `distance` units after `second`, unless they conflict other than through `ignored` values.
    fn join(&mut self, first: ValueId, second: ValueId, distance: i8, ignored: &[ValueId]) -> bool {
        let (first_group, first_offset) = self.groups.membership[first];
        let (second_group, second_offset) = self.groups.membership[second];
        let shift = second_offset as i8 + distance - first_offset as i8;
        if first_group == second_group {
            return shift == 0;
        }
        let mut sides = [(first_group, shift.max(0) as u8), (second_group, (-shift).max(0) as u8)];
        sides.sort_by_key(|&(group, _)| self.groups.segments[group].len());
        let [(small, small_shift), (large, large_shift)] = sides;
        let (small_shape, large_shape) = (self.shapes[small], self.shapes[large]);
        let footprints = [small_shape.footprint << small_shift, large_shape.footprint << large_shift];
        let shape = Shape {
            allowed: small_shape.allowed >> small_shift & large_shape.allowed >> large_shift,
            footprint: footprints[0] | footprints[1],
            is_wide: small_shape.is_wide || large_shape.is_wide || footprints[0] != footprints[1],
        };
        let register_width = self.problem.values[first].class.width().max(self.problem.values[second].class.width());
        let is_too_wide = shape.footprint.ilog2() >= WIDEST_GROUP * u32::from(register_width.min(2));
        let is_full = self.groups.segments[large].len() >= MOST_SEGMENTS;
        if shape.allowed == 0 || is_too_wide || is_full || self.groups.segments[small].is_empty() {
            return false;
        }

        let others = &self.groups.segments[large];
        let conflicts = |segment: &Segment| {
            let earlier = others[..others.partition_point(|other| other.from < segment.to)].iter().rev();
            earlier.take(if large_shape.is_wide { usize::MAX } else { 1 }).any(|other| {
                other.to > segment.from
                    && other.footprint() << large_shift & segment.footprint() << small_shift != 0
                    && !ignored.contains(&other.value)
                    && !ignored.contains(&segment.value)
            })
        };
        if self.groups.segments[small].iter().any(conflicts) {
            return false;
        }

        let mut added = std::mem::take(&mut self.groups.segments[small]);
        let segments = &mut self.groups.segments[large];
        let shifted = segments.iter_mut().take_while(|_| large_shift != 0).map(|segment| (segment, large_shift));
        for (segment, shift) in added.iter_mut().map(|segment| (segment, small_shift)).chain(shifted) {
            segment.offset += shift;
            self.groups.membership[segment.value] = (large, segment.offset);
        }
        if added.len() <= MOST_INSERTIONS {
            for segment in added {
                segments.insert(segments.partition_point(|other| other.from <= segment.from), segment);
            }
        } else {
            segments.extend(added);
            segments.sort_by_key(|segment| segment.from);
        }
        self.shapes[large] = shape;
        true
    }
}
