//! Applies an edit that lies within function bodies or changes no token, at a cost that follows the edit.

use std::{ops::Range, path::Path};

use super::{Skeleton, number_lines};
use crate::{
    pp::{Expanded, FixedLine, Located},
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
            self.record.sole_inclusion(file).and_then(|inclusion| self.passage_begun_before(inclusion, edit.start));
        let last = preceding.map_or(0, |passage| self.bound_position(passage, 1).1);
        let edited = preceding.filter(|_| edit.old_end <= last);
        if edited.is_none() && (edit.start < last || !self.record.changes_no_token(file, last, edit, &text)) {
            return None;
        }
        self.wear += WEAR_PER_EDIT;
        if self.wear > WEAR_LIMIT || u32::try_from(text.len()).is_err() {
            return None;
        }
        let lines_moved = self.record.sources.edit(file, edit, text);
        let mut patch = Patch::default();
        if let Some(passage) = edited {
            self.replay(passage, true, &mut patch)?;
        }
        if lines_moved {
            self.are_current(&self.fixed_lines).then_some(())?;
            for passage in 0..self.passages.len() {
                if !self.are_current(&self.passages[passage].fixed_lines) {
                    self.replay(passage, false, &mut patch)?;
                }
            }
            for (index, body) in self.bodies.iter_mut().enumerate().filter(|(_, body)| !body.lines.is_empty()) {
                body.lines.iter_mut().for_each(|(origin, value)| *value = self.record.sources.line(*origin));
                patch.moved.push(index);
            }
        }
        Some(patch)
    }

    fn are_current(&self, lines: &[FixedLine]) -> bool {
        lines.iter().all(|line| self.record.sources.line(line.origin) == line.value)
    }

    fn bound_position(&self, passage: usize, side: usize) -> (InclusionId, usize) {
        self.record.sources.position(self.passages[passage].bounds[side].location)
    }

    /// The last passage of an inclusion that begins before `offset`.
    fn passage_begun_before(&mut self, inclusion: InclusionId, offset: usize) -> Option<usize> {
        if !self.passages_by_inclusion.contains_key(&inclusion) {
            let is_inside = |&passage: &usize| self.bound_position(passage, 0).0 == inclusion;
            self.passages_by_inclusion.insert(inclusion, (0..self.passages.len()).filter(is_inside).collect());
        }
        let candidates = &self.passages_by_inclusion[&inclusion];
        let earlier = candidates.partition_point(|&passage| self.bound_position(passage, 0).1 < offset);
        candidates[..earlier].last().copied()
    }

    fn replay(&mut self, passage: usize, was_edited: bool, patch: &mut Patch) -> Option<()> {
        let expanded = self.record.replay(&mut self.passages[passage].bounds)?;
        let ranges = self.bodies_in(&self.passages[passage], &expanded)?;
        let is_in_body = |token: usize| ranges.iter().any(|range| range.start < token && token < range.end);
        expanded.diagnostics.iter().all(|diagnostic| is_in_body(diagnostic.token as usize)).then_some(())?;
        for (body, range) in self.passages[passage].bodies.clone().zip(ranges) {
            let tokens = self.renew_body(body, &expanded, range);
            patch.replayed.push(Replayed { body, was_edited, head_length: self.bodies[body].head_length, tokens });
            patch.moved.push(body);
        }
        self.wear += expanded.tokens.len();
        self.passages[passage].fixed_lines = expanded.fixed_lines;
        Some(())
    }

    /// Gives a body a range of newly expanded tokens, and returns them as its function's text holds them.
    fn renew_body(&mut self, index: usize, expanded: &Expanded, range: Range<usize>) -> Vec<Token> {
        let body = &mut self.bodies[index];
        let (mut tokens, origins) = (expanded.tokens[range.clone()].to_vec(), &expanded.origins[range.clone()]);
        self.use_counts.count(&body.mentions, -1);
        body.mentions = self.use_counts.mentions(&tokens);
        self.use_counts.count(&body.mentions, 1);
        body.lines = number_lines(&mut tokens, origins);
        body.origins.splice(body.head_length.., origins.iter().copied());

        let (head_length, start, end) = (body.head_length as u32, range.start as u32, range.end as u32);
        let renumber = |token: u32| (start < token && token < end).then(|| token - start + head_length);
        let diagnostics = expanded.diagnostics.iter();
        body.diagnostics =
            diagnostics.filter_map(|it| Some(Located { token: renumber(it.token)?, ..it.clone() })).collect();
        body.warning_states.retain(|&mut (since, _)| since <= head_length);
        let changes = expanded.warning_changes.iter();
        body.warning_states.extend(changes.filter_map(|&(since, state)| Some((renumber(since)?, state))));
        tokens
    }
}
