//! Turns a loop that tests at the top into a guard and a loop that tests at the bottom, with one branch an iteration.

use super::duplicate::{Duplicator, redirect};
use super::loops::LoopForest;
use super::{Context, block_size};
use crate::ir::{Cfg, Function, Terminator};

/// The largest header that is copied.
const HEADER_LIMIT: u32 = 16;

pub fn rotate_loops(function: &mut Function, cfg: &Cfg, context: &Context) -> bool {
    let Some(forest) = LoopForest::new(function, cfg) else { return false };
    let (mut duplicator, mut has_rotated) = (Duplicator::default(), false);
    // Outer loops first: the copy of a header can be one more way into the loop that it leads to.
    let mut copies = rustc_hash::FxHashMap::default();
    for shape in forest.shapes.iter().rev() {
        let header = &function.blocks[shape.header];
        let Terminator::Branch { edges, .. } = &header.terminator else { continue };
        let Some(body) = edges.iter().map(|edge| edge.target).find(|&target| forest.loops.contains(shape.id, target))
        else {
            continue;
        };
        let tests_at_bottom = shape.latches.iter().all(|latch| shape.exiting.contains(latch));
        if shape.exiting.first() != Some(&shape.header)
            || tests_at_bottom
            || body == shape.header
            || block_size(function, shape.header) > if context.prefers_size() { 2 } else { HEADER_LIMIT }
            || !context.can_duplicate(function, shape.header)
        {
            continue;
        }
        let unroll = function.blocks[shape.header].unroll.take();
        function.blocks[body].unroll = function.blocks[body].unroll.or(unroll);
        let guard = duplicator.copy_block(function, shape.header);
        for entry in &shape.entries {
            std::iter::once(entry)
                .chain(copies.get(entry))
                .for_each(|&entry| redirect(function, entry, shape.header, guard));
        }
        copies.insert(shape.header, guard);
        has_rotated = true;
    }
    duplicator.finish(function);
    has_rotated
}
