//! A set of units for each point of a function. Long stretches are set and searched a chunk at a time.

use std::ops::Range;

use super::problem::{Mask, Point};

const CHUNK: usize = 64;

#[derive(Clone, Copy, Default)]
struct Chunk {
    /// The units that were set for all of its points at once. The points' own masks lack them.
    throughout: Mask,
    /// The units that are set at any of its points.
    somewhere: Mask,
}

/// It takes no memory until a unit is set.
pub(super) struct Timeline {
    points: Vec<Mask>,
    chunks: Vec<Chunk>,
    length: usize,
}

/// A stretch of points, as the chunks that it fills and what it has of a chunk on either side.
fn divide(points: Range<Point>) -> (Range<usize>, impl Iterator<Item = Range<usize>>) {
    let (start, end) = (points.start as usize, points.end as usize);
    let head_end = start.next_multiple_of(CHUNK).min(end);
    let tail_start = (end - end % CHUNK).max(head_end);
    (
        head_end / CHUNK..tail_start / CHUNK,
        [start..head_end, tail_start..end].into_iter().filter(|part| !part.is_empty()),
    )
}

/// The chunk that holds all of a stretch, which is not empty.
fn only_chunk(points: &Range<Point>) -> Option<usize> {
    let chunk = points.start as usize / CHUNK;
    ((points.end as usize - 1) / CHUNK == chunk).then_some(chunk)
}

fn union(masks: &[Mask]) -> Mask {
    masks.iter().fold(0, |all, mask| all | mask)
}

impl Timeline {
    pub fn new(length: Point) -> Timeline {
        Timeline { points: Vec::new(), chunks: Vec::new(), length: (length as usize + 1).next_multiple_of(CHUNK) }
    }

    /// The units that are set at any of `points`.
    #[inline]
    pub fn during(&self, points: Range<Point>) -> Mask {
        if self.points.is_empty() || points.is_empty() {
            return 0;
        }
        match only_chunk(&points) {
            Some(chunk) => {
                self.chunks[chunk].throughout | union(&self.points[points.start as usize..points.end as usize])
            }
            None => self.during_chunks(points),
        }
    }

    fn during_chunks(&self, points: Range<Point>) -> Mask {
        let (whole, parts) = divide(points);
        let units = self.chunks[whole].iter().fold(0, |all, chunk| all | chunk.somewhere);
        parts.fold(units, |all, part| all | self.chunks[part.start / CHUNK].throughout | union(&self.points[part]))
    }

    pub fn set(&mut self, points: Range<Point>, units: Mask) {
        if units == 0 || points.is_empty() {
            return;
        } else if self.points.is_empty() {
            (self.points, self.chunks) = (vec![0; self.length], vec![Chunk::default(); self.length / CHUNK]);
        }
        if points.len() < CHUNK
            && let Some(chunk) = only_chunk(&points)
        {
            self.chunks[chunk].somewhere |= units;
            return self.points[points.start as usize..points.end as usize].iter_mut().for_each(|mask| *mask |= units);
        }
        let (whole, parts) = divide(points);
        for chunk in &mut self.chunks[whole] {
            *chunk = Chunk { throughout: chunk.throughout | units, somewhere: chunk.somewhere | units };
        }
        for part in parts {
            self.chunks[part.start / CHUNK].somewhere |= units;
            self.points[part].iter_mut().for_each(|mask| *mask |= units);
        }
    }

    /// Undoes a [`Timeline::set`] that overlapped no other.
    pub fn clear(&mut self, points: Range<Point>, units: Mask) {
        let (whole, parts) = divide(points);
        for chunk in &mut self.chunks[whole] {
            *chunk = Chunk { throughout: chunk.throughout & !units, somewhere: chunk.somewhere & !units };
        }
        for part in parts {
            let index = part.start / CHUNK;
            self.points[part].iter_mut().for_each(|mask| *mask &= !units);
            let chunk = &mut self.chunks[index];
            chunk.somewhere = chunk.throughout | union(&self.points[index * CHUNK..][..CHUNK]);
        }
    }
}
