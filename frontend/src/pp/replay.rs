//! Preprocesses the text between two braces again, after an edit there, without the rest of the unit.
//!
//! A replay starts from the checkpoint at the opening brace. It stands only if it reaches the closing brace in the
//! very state that was recorded there, having repeated the same macro definitions and done nothing else that lasts.
//! Then everything after the brace would be preprocessed just as it was. A replay that fails spoils the record.

use rustc_hash::FxHashSet;

use super::{Expanded, Mode, Preprocessor, Record, StateId, macros::MacroId, reader::OpenFile, symbols::PpToken};
use crate::{
    Name,
    source::{FileId, InclusionId, Location, MemoryFileSystem, Origin},
    token::{Punctuator, TokenKind},
};

/// A brace that is written in a file and is no part of a macro use, with the preprocessor's state at it.
#[derive(Clone, Copy, Debug)]
pub struct Brace {
    pub token: u32,
    pub location: Location,
    clock: MacroId,
    counter: u32,
    effects: u32,
    warning_state: StateId,
    /// The directive that opened the innermost conditional group.
    group: Option<Location>,
}

/// A body's tokens from its opening brace to its closing one, numbered from zero.
pub struct ReplayedBody {
    pub expanded: Expanded,
    pub braces: [Brace; 2],
}

impl Brace {
    /// Whether the text from this brace to `close` can be replayed.
    pub fn pairs_with(&self, close: &Self) -> bool {
        self.effects == close.effects && self.group == close.group
    }
}

impl Preprocessor<'_> {
    pub(super) fn mark_brace(&mut self, brace: PpToken) {
        self.output.braces.push(Brace {
            token: self.output.tokens.len() as u32,
            location: brace.origin.location,
            clock: self.clock,
            counter: self.counter,
            effects: self.effects,
            warning_state: self.warning_state,
            group: self.file.conditionals.last().map(|conditional| conditional.group),
        });
    }
}

impl Record {
    /// The inclusion of a file, if it has only one, so that an edit there affects nothing else.
    pub fn sole_inclusion(&self, file: FileId) -> Option<InclusionId> {
        let mut inclusions = self.sources.inclusions.iter_enumerated().filter(|(_, inclusion)| inclusion.file == file);
        let (first, _) = inclusions.next()?;
        inclusions.next().is_none().then_some(first)
    }

    /// Replays a pair of braces in the present text of their file.
    pub fn replay(&mut self, [open, close]: [Brace; 2]) -> Option<ReplayedBody> {
        let (inclusion, start) = self.sources.position(open.location);
        let (_, last) = self.sources.position(close.location);
        let text = self.sources.text(self.sources.inclusions[inclusion].file).clone();
        let is_plain = text.get(start) == Some(&b'{') && text.get(last) == Some(&b'}');
        if !is_plain {
            return None;
        }
        let first = self.sources.add_region(inclusion, start, last + 1 - start)?;
        let file = OpenFile::new(text, start, last + 1, first, inclusion);
        let end = file.location(last);
        let (no_files, had_time) = (MemoryFileSystem::default(), self.time.is_some());
        let mut preprocessor = Preprocessor::new(self, &no_files, file, Mode::Replay);
        (preprocessor.clock, preprocessor.counter) = (open.clock, open.counter);
        (preprocessor.effects, preprocessor.warning_state) = (open.effects, open.warning_state);
        let mut depth = 0_usize;
        loop {
            match preprocessor.step() {
                TokenKind::Punctuator(Punctuator::OpenBrace) => depth += 1,
                TokenKind::Punctuator(Punctuator::CloseBrace) if depth == 1 => break,
                TokenKind::Punctuator(Punctuator::CloseBrace) => depth -= 1,
                TokenKind::End => return None,
                _ => {}
            }
        }
        let expanded = preprocessor.output;
        let (&new_open, &new_close) = (expanded.braces.first()?, expanded.braces.last()?);
        let state = |brace: Brace| (brace.clock, brace.counter, brace.effects);
        let arrived = new_close.location == end && new_close.token as usize + 1 == expanded.tokens.len();
        (arrived && state(new_close) == state(close) && new_close.group.is_none() && had_time == self.time.is_some())
            .then_some(ReplayedBody { expanded, braces: [new_open, new_close] })
    }

    /// A macro behind one of these tokens that `other` defines differently, each as at a brace or else at its end.
    pub fn changed_macro(
        &self,
        at: Option<Brace>,
        origins: &[Origin],
        other: &Self,
        other_at: Option<Brace>,
    ) -> Option<Name> {
        let text = |record: &Self, at: Option<Brace>, name| {
            record.definition_text(name, at.map_or(record.macros.next_id(), |brace| brace.clock))
        };
        let mut compared = FxHashSet::default();
        let mut names = origins.iter().flat_map(|&origin| self.sources.backtrace(origin)).map(|(_, used)| used.name);
        names.find(|&name| compared.insert(name) && text(self, at, name) != text(other, other_at, name))
    }
}
