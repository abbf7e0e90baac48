//! Cuts a bundle into smaller ones. Cuts fall between instructions, so the members of a tuple stay together.

use std::ops::Range;

use super::bundle::{Bundle, Segment, Segments};
use super::problem::{POINTS, Point, Problem};

/// One piece for each outermost loop that uses the bundle without holding all of it, and the rest.
pub(super) fn around_loops(bundle: &Bundle, problem: &Problem) -> (Vec<Segments>, Segments) {
    let cfg = problem.cfg;
    let outermost = |inst: u32| {
        cfg.loops_around(problem.block_at(inst * POINTS)).take_while(|&id| Some(id) != bundle.container).last()
    };
    let loops = bundle.uses(problem).filter_map(|(_, site)| outermost(site.inst));
    let mut windows: Vec<Range<Point>> = loops.map(|id| problem.points_of_all(cfg.loops[id].blocks.clone())).collect();
    windows.sort_unstable_by_key(|window| window.start);
    windows.dedup();
    carve(bundle, &windows, |_| true)
}

/// The parts before and after the prologue, if the bundle has both.
pub(super) fn at_prologue(bundle: &Bundle, problem: &Problem) -> Option<[Segments; 2]> {
    let windows: Vec<Range<Point>> = problem.frameless.blocks().map(|block| problem.points_of(block)).collect();
    if windows.last()?.end <= bundle.start() {
        return None;
    }
    let (before, after) = carve_region(bundle, &windows);
    (!before.is_empty() && !after.is_empty()).then_some([before, after])
}

/// What lies within any of `windows`, and the rest.
pub(super) fn carve_region(bundle: &Bundle, windows: &[Range<Point>]) -> (Segments, Segments) {
    let (pieces, rest) = carve(bundle, windows, |_| true);
    (pieces.into_iter().flatten().collect(), rest)
}

/// Runs of two or more uses within a block, each smaller than the bundle, and the rest.
///
/// Runs end where no register survives. If that leaves the bundle whole, they end at its longest gaps.
pub(super) fn between_uses(bundle: &Bundle, problem: &Problem) -> (Vec<Segments>, Segments) {
    let mut uses: Vec<Point> = bundle.uses(problem).map(|(_, site)| site.inst * POINTS).collect();
    uses.sort_unstable();
    uses.dedup();
    let is_passable = |&before: &Point, &after: &Point| {
        let between = Segment { from: before + POINTS - 2, to: after, ..bundle.segments[0] };
        problem.block_at(before) == problem.block_at(after)
            && bundle.allowed & !problem.reservations.blocked(&between) != 0
    };
    let window = |run: &[Point]| (run.len() > 1).then(|| run[0]..run[run.len() - 1] + POINTS);
    let mut windows: Vec<Range<Point>> = uses.chunk_by(is_passable).filter_map(window).collect();
    if windows.first().is_some_and(|window| window.start <= bundle.start() && bundle.end <= window.end) {
        let longest = uses.windows(2).map(|pair| pair[1] - pair[0]).max().unwrap_or(0);
        windows = uses.chunk_by(|before, after| (after - before) * 4 < longest * 3).filter_map(window).collect();
    }
    // A value that only passes by, beside the one that a run uses, stays on the stack.
    let is_wide = bundle.is_wide();
    carve(bundle, &windows, |segment| !is_wide || !problem.sites_within(segment.value, segment.points()).is_empty())
}

/// The parts of the bundle that are `wanted` in each of the sorted, disjoint `windows`, and the rest.
fn carve(bundle: &Bundle, windows: &[Range<Point>], wanted: impl Fn(&Segment) -> bool) -> (Vec<Segments>, Segments) {
    let mut pieces = vec![Segments::new(); windows.len()];
    let mut rest = Segments::new();
    for segment in &bundle.segments {
        let first = windows.partition_point(|window| window.end <= segment.from);
        let mut from = segment.from;
        for (window, piece) in windows[first..].iter().zip(&mut pieces[first..]) {
            let Some(inside) = segment.clipped(window.clone()) else { break };
            if wanted(&inside) {
                rest.extend(segment.clipped(from..inside.from));
                piece.push(inside);
                from = inside.to;
            }
        }
        rest.extend(segment.clipped(from..segment.to));
    }
    rest.sort_by_key(|segment| segment.from);
    (pieces, rest)
}
