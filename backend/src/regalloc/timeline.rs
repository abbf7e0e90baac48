//! A set of units for each point of a function. Long stretches are set and searched through a tree of summaries.

use std::ops::Range;

use super::problem::{Mask, Point};

const FAN_OUT: usize = 64;

/// Stands for [`FAN_OUT`] points, or as many summaries of the level below.
#[derive(Clone, Copy, Default)]
struct Summary {
    /// The units that were set for all of its points at once. What lies below lacks them.
    throughout: Mask,
    /// The units that are set here or anywhere below.
    somewhere: Mask,
}

/// It takes no memory until a unit is set.
pub(super) struct Timeline {
    points: Vec<Mask>,
    /// The finest first. The last has fewer than [`FAN_OUT`] summaries in use.
    levels: Vec<Vec<Summary>>,
    length: usize,
}

/// A stretch that climbs the tree, leaving on each level the ends that fill no summary of the next.
struct Climb {
    rest: Range<usize>,
    /// What holds its first point on this level, and its last.
    edges: [usize; 2],
}

impl Climb {
    fn new(points: Range<Point>) -> Climb {
        let rest = points.start as usize..points.end as usize;
        Climb { edges: [rest.start, rest.end - 1], rest }
    }

    #[inline]
    fn ascend(&mut self) -> [Range<usize>; 2] {
        let Range { start, end } = self.rest;
        let head_end = start.next_multiple_of(FAN_OUT).min(end);
        let tail_start = (end - end % FAN_OUT).max(head_end);
        self.rest = head_end / FAN_OUT..tail_start / FAN_OUT;
        self.edges = self.edges.map(|edge| edge / FAN_OUT);
        [start..head_end, tail_start..end]
    }
}

fn union(masks: impl IntoIterator<Item = Mask>) -> Mask {
    masks.into_iter().fold(0, |all, mask| all | mask)
}

impl Timeline {
    pub fn new(length: Point) -> Timeline {
        Timeline { points: Vec::new(), levels: Vec::new(), length: length as usize + 1 }
    }

    fn allocate(&mut self) {
        self.points = vec![0; self.length.next_multiple_of(FAN_OUT)];
        let mut count = self.length;
        while count >= FAN_OUT {
            count = count.div_ceil(FAN_OUT);
            self.levels.push(vec![Summary::default(); count.next_multiple_of(FAN_OUT)]);
        }
    }

    /// The units that are set at any of `points`.
    #[inline]
    pub fn during(&self, points: Range<Point>) -> Mask {
        if self.points.is_empty() || points.is_empty() {
            return 0;
        }
        let mut climb = Climb::new(points);
        let mut units = union(climb.ascend().map(|part| union(self.points[part].iter().copied())));
        for level in &self.levels {
            units |= union(climb.edges.map(|edge| level[edge].throughout));
            units |= union(climb.ascend().map(|part| union(level[part].iter().map(|summary| summary.somewhere))));
        }
        units
    }

    pub fn set(&mut self, points: Range<Point>, units: Mask) {
        if units == 0 || points.is_empty() {
            return;
        } else if self.points.is_empty() {
            self.allocate();
        }
        let mut climb = Climb::new(points);
        for part in climb.ascend() {
            self.points[part].iter_mut().for_each(|mask| *mask |= units);
        }
        for level in &mut self.levels {
            climb.edges.into_iter().for_each(|edge| level[edge].somewhere |= units);
            for part in climb.ascend() {
                for summary in &mut level[part] {
                    *summary = Summary { throughout: summary.throughout | units, somewhere: summary.somewhere | units };
                }
            }
        }
    }

    /// Undoes a [`Timeline::set`] that overlapped no other.
    pub fn clear(&mut self, points: Range<Point>, units: Mask) {
        if points.is_empty() {
            return;
        }
        let below = |edge: usize| edge * FAN_OUT..(edge + 1) * FAN_OUT;
        let mut climb = Climb::new(points);
        for part in climb.ascend() {
            self.points[part].iter_mut().for_each(|mask| *mask &= !units);
        }
        let mut remaining = climb.edges.map(|edge| union(self.points[below(edge)].iter().copied()));
        for level in &mut self.levels {
            let edges = climb.edges;
            for part in climb.ascend() {
                for summary in &mut level[part] {
                    *summary =
                        Summary { throughout: summary.throughout & !units, somewhere: summary.somewhere & !units };
                }
            }
            for (edge, units) in edges.into_iter().zip(remaining) {
                level[edge].somewhere = level[edge].throughout | units;
            }
            remaining = climb.edges.map(|edge| union(level[below(edge)].iter().map(|summary| summary.somewhere)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_list_of_stretches() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in [5, 62, 63, 64, 4095, 4096, 300_000] {
            let (mut timeline, mut stretches) = (Timeline::new(length), [const { 0..0 }; 8]);
            for _ in 0..3000 {
                let mut point = || random.u32(..=length + 1) & Point::MAX << [0, 0, 6, 12][random.usize(..4)];
                let [changed, asked] = [0; 2].map(|_| (point(), point())).map(|(a, b)| a.min(b)..a.max(b));
                let unit = random.usize(..stretches.len());
                timeline.clear(std::mem::replace(&mut stretches[unit], changed.clone()), 1 << unit);
                timeline.set(changed, 1 << unit);
                for asked in [asked.start..asked.end.min(asked.start + 3), asked] {
                    let meets = |stretch: &Range<Point>| stretch.start.max(asked.start) < stretch.end.min(asked.end);
                    let met = stretches.iter().enumerate().filter(|(_, stretch)| meets(stretch));
                    assert_eq!(timeline.during(asked.clone()), union(met.map(|(unit, _)| 1 << unit)));
                }
            }
        }
    }
}
