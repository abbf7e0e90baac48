//! Finds where each value is live, by walking back from its uses to its definition.
//!
//! A value that can be recomputed is live only as far as the operands that gain from it: most that would copy it
//! compute it afresh instead.

use index_vec::{IndexVec, index_vec};

use super::bundle::{Segment, Segments};
use super::problem::{POINTS, Place, Point, Problem, READ, Recovery, Site, ValueId, WRITE};
use crate::mir::{BlockId, Role};

/// The segments of each value, in order, unless the values together live in more than `most_blocks` blocks.
pub(super) fn live_segments(problem: &Problem, most_blocks: usize) -> Option<IndexVec<ValueId, Segments>> {
    let mut walk = Walk {
        problem,
        block_count: 0,
        live_until: index_vec![0; problem.cfg.successors.len()],
        touched: Vec::new(),
        pending: Vec::new(),
    };
    let mut segments = IndexVec::with_capacity(problem.values.len());
    for value in problem.values.indices() {
        segments.push(walk.segments(value));
        (walk.block_count <= most_blocks).then_some(())?;
    }
    Some(segments)
}

struct Walk<'a> {
    problem: &'a Problem<'a>,
    /// In how many blocks the values so far live.
    block_count: usize,
    /// For each block, the end of the current value's life in it, or zero.
    live_until: IndexVec<BlockId, Point>,
    touched: Vec<BlockId>,
    pending: Vec<(BlockId, Point)>,
}

impl Walk<'_> {
    fn segments(&mut self, id: ValueId) -> Segments {
        let problem = self.problem;
        let value = &problem.values[id];
        let mut segments = Segments::new();
        if value.recovery == Recovery::Undefined {
            return segments;
        }
        let end_of = |site: &Site| match (site.role, site.place) {
            (Role::Use, Place::Held { .. }) => Some(site.inst * POINTS + WRITE),
            _ if value.is_recomputed() && site.weight == 0.0 => None,
            (Role::Use, Place::Argument(_)) => Some((site.inst + 1) * POINTS),
            (Role::Use, _) => Some(site.inst * POINTS + READ),
            (_, Place::Held { .. }) => Some(site.points().end),
            _ => None,
        };
        let home = problem.block_at(value.defined);
        let home_points = problem.points_of(home);
        let mut home_end = 0;
        for end in problem.sites_of(id).iter().filter_map(|&site| end_of(&problem.sites[site])) {
            if home_points.contains(&(end - 1)) {
                home_end = end.max(home_end);
            } else {
                self.pending.push((problem.block_at(end - 1), end));
            }
        }
        let segment = |from, to| Segment { from, to, value: id, offset: 0, class: value.class };
        if self.pending.is_empty() {
            segments.extend((home_end != 0).then(|| segment(value.defined, home_end)));
            return segments;
        }

        while let Some((block, end)) = self.pending.pop() {
            if self.live_until[block] == 0 {
                self.touched.push(block);
                if block != home {
                    let predecessors = &problem.cfg.predecessors[block];
                    debug_assert!(!predecessors.is_empty(), "{id:?} is used where its definition does not dominate");
                    self.pending.extend(predecessors.iter().map(|&before| (before, problem.points_of(before).end)));
                }
            }
            self.live_until[block] = self.live_until[block].max(end);
        }
        self.block_count += self.touched.len();
        self.sort_touched();
        for block in self.touched.drain(..) {
            let from = if block == home { value.defined } else { problem.points_of(block).start };
            let to = std::mem::take(&mut self.live_until[block]);
            match segments.last_mut() {
                Some(last) if last.to == from => last.to = to,
                _ => segments.push(segment(from, to)),
            }
        }
        segments
    }

    /// The blocks of a long life are mostly consecutive, so listing them again is quicker than comparing them.
    fn sort_touched(&mut self) {
        let (Some(&first), Some(&last)) = (self.touched.iter().min(), self.touched.iter().max()) else { return };
        if last.index() - first.index() > 8 * self.touched.len() {
            return self.touched.sort_unstable();
        }
        self.touched.clear();
        let between = (first.index()..=last.index()).map(BlockId::new);
        self.touched.extend(between.filter(|&block| self.live_until[block] != 0));
    }
}
