//! Applies an edit that lies within one function body or changes no token, at a cost that follows the edit.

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
    /// Otherwise it only moved.
    pub was_edited: bool,
    /// How many of the function's tokens, those before the opening brace, stay.
    pub head_length: usize,
    pub tokens: Vec<Token>,
}

impl Skeleton {
    /// Gives a file its new text. If that returns nothing, the skeleton is spoilt and must be built again.
    pub fn patch(&mut self, path: &Path, edit: Edit, text: SourceBytes) -> Option<Patch> {
        let file = self
            .record
            .loaded(path)?
            .filter(|&file| !self.record.is_rigid && self.record.is_read_as_written(file, edit, &text))?;
        let preceding =
            self.record.sole_inclusion(file).and_then(|inclusion| self.body_opened_before(inclusion, edit.start));
        let close = preceding.and_then(|body| self.brace_position(body, 1)).map_or(0, |(_, close)| close);
        let edited = preceding.filter(|_| edit.old_end <= close);
        if edited.is_none() && (edit.start < close || !self.record.changes_no_token(file, close, edit, &text)) {
            return None;
        }
        self.wear += WEAR_PER_EDIT;
        if self.wear > WEAR_LIMIT || u32::try_from(text.len()).is_err() {
            return None;
        }
        let lines_moved = self.record.sources.edit(file, edit, text);
        let mut patch = Patch::default();
        if let Some(body) = edited {
            patch = Patch { replayed: vec![self.replay(body, true)?], moved: vec![body] };
        }
        if lines_moved {
            if !self.are_current(&self.fixed_lines) {
                return None;
            }
            for body in (0..self.bodies.len()).filter(|&body| Some(body) != edited) {
                if !self.are_current(&self.bodies[body].fixed_lines) {
                    patch.replayed.push(self.replay(body, false)?);
                } else if self.bodies[body].lines.is_empty() {
                    continue;
                }
                for (origin, value) in &mut self.bodies[body].lines {
                    *value = self.record.sources.line(*origin);
                }
                patch.moved.push(body);
            }
        }
        Some(patch)
    }

    fn are_current(&self, lines: &[FixedLine]) -> bool {
        lines.iter().all(|line| self.record.sources.line(line.origin) == line.value)
    }

    fn brace_position(&self, body: usize, side: usize) -> Option<(InclusionId, usize)> {
        Some(self.record.sources.position(self.bodies[body].braces?[side].location))
    }

    /// The last replayable body of an inclusion that opens before `offset`.
    fn body_opened_before(&mut self, inclusion: InclusionId, offset: usize) -> Option<usize> {
        if !self.bodies_by_inclusion.contains_key(&inclusion) {
            let is_inside = |&body: &usize| self.brace_position(body, 0).is_some_and(|(its, _)| its == inclusion);
            self.bodies_by_inclusion.insert(inclusion, (0..self.bodies.len()).filter(is_inside).collect());
        }
        let candidates = &self.bodies_by_inclusion[&inclusion];
        let earlier =
            candidates.partition_point(|&body| self.brace_position(body, 0).is_some_and(|(_, open)| open < offset));
        candidates[..earlier].last().copied()
    }

    fn replay(&mut self, index: usize, was_edited: bool) -> Option<Replayed> {
        let body = &mut self.bodies[index];
        let ReplayedBody { mut expanded, braces } = self.record.replay(body.braces?)?;
        let head_length = body.head_length;
        self.wear += expanded.tokens.len();
        body.braces = Some(braces);
        self.use_counts.count(&body.mentions, -1);
        body.mentions = self.use_counts.mentions(&expanded.tokens);
        self.use_counts.count(&body.mentions, 1);
        body.lines = number_lines(&mut expanded.tokens, &expanded.origins);
        body.origins.splice(head_length.., expanded.origins);
        body.fixed_lines = expanded.fixed_lines;
        let renumber = |diagnostic: Located| Located { token: diagnostic.token + head_length as u32, ..diagnostic };
        body.diagnostics = expanded.diagnostics.into_iter().map(renumber).collect();
        Some(Replayed { body: index, was_edited, head_length, tokens: expanded.tokens })
    }
}
