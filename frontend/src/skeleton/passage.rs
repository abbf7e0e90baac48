//! The stretches of text that can be preprocessed again alone, and the function bodies that each one yields.
//!
//! Most are one body, from brace to brace. Where a brace comes from a macro, the passage takes in the whole use of the
//! macro, with any other tokens and bodies that it makes.

use std::ops::Range;

use super::Skeleton;
use crate::{
    pp::{Checkpoint, Expanded, FixedLine},
    source::Origin,
    token::{Punctuator, Token, TokenKind},
};

pub struct Passage {
    pub bounds: [Checkpoint; 2],
    /// Indices of the skeleton's bodies.
    pub bodies: Range<usize>,
    /// The tokens before each body and after the last, which an edit must leave as they are.
    pub gaps: Vec<Vec<(Token, Origin)>>,
    pub fixed_lines: Vec<FixedLine>,
}

/// How many tokens the body that these start with has, if it is closed.
pub fn body_length(tokens: &[Token]) -> Option<usize> {
    tokens.first().filter(|first| first.is_open_brace())?;
    let (mut depth, mut in_pragma) = (0_usize, false);
    let closes = |token: &Token| {
        match token.kind {
            TokenKind::Pragma | TokenKind::PragmaEnd => in_pragma = token.kind == TokenKind::Pragma,
            TokenKind::Punctuator(Punctuator::OpenBrace) if !in_pragma => depth += 1,
            TokenKind::Punctuator(Punctuator::CloseBrace) if !in_pragma => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    tokens.iter().position(closes).map(|close| close + 1)
}

/// The nearest checkpoints around a range of tokens.
fn bounds(expanded: &Expanded, tokens: &Range<usize>) -> Option<[Checkpoint; 2]> {
    let started = expanded.starts.partition_point(|start| start.tokens as usize <= tokens.start);
    let ended = expanded.ends.partition_point(|end| (end.tokens as usize) < tokens.end);
    Some([*expanded.starts[..started].last()?, *expanded.ends.get(ended)?])
}

impl Skeleton {
    /// Groups the bodies into passages, and keeps those that can be replayed.
    pub(super) fn find_passages(&mut self, expanded: &Expanded) {
        let mut spans: Vec<([Checkpoint; 2], Range<usize>)> = Vec::new();
        for (index, body) in self.bodies.iter().enumerate() {
            let Some([mut start, end]) = bounds(expanded, &body.braces()) else { continue };
            let mut first = index;
            while let Some(([earlier, _], bodies)) = spans.pop_if(|([_, end], _)| end.tokens > start.tokens) {
                (start, first) = (earlier, bodies.start);
            }
            spans.push(([start, end], first..index + 1));
        }
        self.passages =
            spans.into_iter().filter_map(|(bounds, bodies)| self.passage(expanded, bounds, bodies)).collect();
    }

    fn passage(&self, expanded: &Expanded, [start, end]: [Checkpoint; 2], bodies: Range<usize>) -> Option<Passage> {
        let members = &self.bodies[bodies.clone()];
        let inclusion = |checkpoint: Checkpoint| self.record.sources.position(checkpoint.location).0;
        let diagnostics = &expanded.diagnostics[start.diagnostics as usize..end.diagnostics as usize];
        let is_replayable = members.iter().all(|body| body.is_self_contained)
            && inclusion(start) == inclusion(end)
            && diagnostics.iter().all(|diagnostic| self.body_around(diagnostic.token).is_some());
        is_replayable.then_some(())?;

        let mut gaps = Vec::new();
        if members[0].braces() != (start.tokens as usize..end.tokens as usize) {
            // An edit could move a pragma from one side of a brace to the other.
            (!start.has_effects_before(&end)).then_some(())?;
            let starts = std::iter::once(start.tokens as usize).chain(members.iter().map(|body| body.braces().end));
            let ends = members.iter().map(|body| body.braces().start).chain([end.tokens as usize]);
            let gap =
                |(start, end)| (start..end).map(|at: usize| (expanded.tokens[at], expanded.origins[at])).collect();
            gaps = starts.zip(ends).map(gap).collect();
        }
        Some(Passage { bounds: [start, end], bodies, gaps, fixed_lines: Vec::new() })
    }

    /// The passage that yields a body, if that can be replayed.
    pub(super) fn passage_of(&self, body: usize) -> Option<usize> {
        let index = self.passages.partition_point(|passage| passage.bodies.end <= body);
        self.passages.get(index)?.bodies.contains(&body).then_some(index)
    }

    /// Where each body is among a passage's new tokens, if all that lies between them is as it was.
    pub(super) fn bodies_in(&self, passage: &Passage, expanded: &Expanded) -> Option<Vec<Range<usize>>> {
        let pass_gap = |index: usize, start: usize| {
            let gap = passage.gaps.get(index).map_or(&[][..], Vec::as_slice);
            let is_same = |(&(token, origin), at): (&(Token, Origin), usize)| {
                expanded.tokens.get(at) == Some(&token) && self.record.sources.are_alike(origin, expanded.origins[at])
            };
            gap.iter().zip(start..).all(is_same).then_some(start + gap.len())
        };
        let (mut bodies, mut at) = (Vec::new(), pass_gap(0, 0)?);
        for index in 1..=passage.bodies.len() {
            let end = at + body_length(&expanded.tokens[at..])?;
            bodies.push(at..end);
            at = pass_gap(index, end)?;
        }
        (at == expanded.tokens.len()).then_some(bodies)
    }
}
