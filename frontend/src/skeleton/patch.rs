//! Applies an edit that lies within one function body, at a cost that follows the size of that body.

use std::path::Path;

use super::{Skeleton, number_lines};
use crate::{
    pp::{FixedLine, Located, ReplayedBody},
    source::{Edit, InclusionId, SourceBytes},
    token::Token,
};

/// Each replay leaves records behind and lengthens the log that locations pass through. After this much wear the
/// skeleton pass runs afresh, which keeps memory and look-ups bounded.
const WEAR_LIMIT: usize = 4 << 20;
const WEAR_PER_EDIT: usize = WEAR_LIMIT / 512;

/// What an edit did to the bodies.
#[derive(Default)]
pub struct Patch {
    pub replayed: Vec<Replayed>,
    /// The bodies whose `__LINE__` values may have changed.
    pub moved: Vec<usize>,
}

pub struct Replayed {
    pub body: usize,
    /// How many of the function's tokens, those before the opening brace, stay.
    pub head_length: usize,
    pub tokens: Vec<Token>,
}

impl Skeleton {
    /// Gives a file its new text. If that returns nothing, the skeleton is spoilt and must be built again.
    pub fn patch(&mut self, path: &Path, edit: Edit, text: SourceBytes) -> Option<Patch> {
        let file = self.record.loaded(path)??;
        let edited = self.body_containing(self.record.sole_inclusion(file)?, edit)?;
        self.wear += WEAR_PER_EDIT;
        if self.wear > WEAR_LIMIT || u32::try_from(text.len()).is_err() {
            return None;
        }
        let lines_moved = self.record.sources.edit(file, edit, text);
        let mut patch = Patch { replayed: vec![self.replay(edited)?], moved: vec![edited] };
        if lines_moved {
            if !self.are_current(&self.fixed_lines) {
                return None;
            }
            for body in (0..self.bodies.len()).filter(|&body| body != edited) {
                if !self.are_current(&self.bodies[body].fixed_lines) {
                    patch.replayed.push(self.replay(body)?);
                } else if self.bodies[body].lines.is_empty() {
                    continue;
                }
                patch.moved.push(body);
            }
        }
        Some(patch)
    }

    fn are_current(&self, lines: &[FixedLine]) -> bool {
        lines.iter().all(|line| self.record.sources.line(line.origin) == line.value)
    }

    /// The replayable body whose braces the edit lies between.
    fn body_containing(&mut self, inclusion: InclusionId, edit: Edit) -> Option<usize> {
        let (bodies, sources) = (&self.bodies, &self.record.sources);
        let position = |body: usize, side: usize| Some(sources.position(bodies[body].braces?[side].location));
        let candidates = self.bodies_by_inclusion.entry(inclusion).or_insert_with(|| {
            (0..bodies.len()).filter(|&body| position(body, 0).is_some_and(|(its, _)| its == inclusion)).collect()
        });
        let earlier = candidates.partition_point(|&body| position(body, 0).is_some_and(|(_, open)| open < edit.start));
        let &body = candidates[..earlier].last()?;
        (edit.old_end <= position(body, 1)?.1).then_some(body)
    }

    fn replay(&mut self, index: usize) -> Option<Replayed> {
        let body = &mut self.bodies[index];
        let ReplayedBody { mut expanded, braces } = self.record.replay(body.braces?)?;
        let head_length = body.head_length;
        self.wear += expanded.tokens.len();
        body.braces = Some(braces);
        body.lines = number_lines(&mut expanded.tokens, &expanded.origins);
        body.origins.splice(head_length.., expanded.origins);
        body.fixed_lines = expanded.fixed_lines;
        let renumber = |diagnostic: Located| Located { token: diagnostic.token + head_length as u32, ..diagnostic };
        body.diagnostics = expanded.diagnostics.into_iter().map(renumber).collect();
        Some(Replayed { body: index, head_length, tokens: expanded.tokens })
    }
}
