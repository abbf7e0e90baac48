//! Preprocesses a passage of a file again, after an edit there, without the rest of the unit.
//!
//! A replay starts from one checkpoint. It stands only if it reaches the next in the state that was recorded there: with
//! the same lasting effects behind it, and the same definition for every macro that later text has asked about. Then
//! everything after the passage would be preprocessed just as it was. A replay that fails spoils the record.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{
    Expanded, Mode, Preprocessor, Record, StateId,
    macros::{Clock, MacroId},
    reader::{GroupId, Guard, OpenFile},
    symbols::PpToken,
};
use crate::{
    Name, lex,
    source::{FileId, InclusionId, Location, MemoryFileSystem, Origin},
    token::TokenKind,
};

/// The preprocessor's state just before or just after a token of a file, at a moment when no macro use is under way.
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    /// Where that token starts.
    pub location: Location,
    /// How many tokens and diagnostics had been produced.
    pub tokens: u32,
    pub diagnostics: u32,
    clock: Clock,
    macros: MacroId,
    counter: u32,
    effects: u32,
    warning_state: StateId,
    group: Option<GroupId>,
}

impl Checkpoint {
    /// Whether anything but macro definitions outlasts the text from here to `end`.
    pub fn has_effects_before(&self, end: &Self) -> bool {
        self.effects != end.effects
    }
}

impl Preprocessor<'_> {
    pub(super) fn checkpoint(&mut self, location: Location) -> Checkpoint {
        // All of a replay happens at the moment of its start.
        if !self.is_replay() {
            self.clock.0 += 1;
        }
        Checkpoint {
            location,
            tokens: self.output.tokens.len() as u32,
            diagnostics: self.output.diagnostics.len() as u32,
            clock: self.clock,
            macros: self.record.macros.next_id(),
            counter: self.counter,
            effects: self.effects,
            warning_state: self.warning_state,
            group: self.file.group,
        }
    }

    pub(super) fn is_replay(&self) -> bool {
        matches!(self.mode, Mode::Replay)
    }

    /// Notes something that outlasts a body, such as an `#include`, by the tokens that decide what it does. A replay
    /// must meet the same tokens in the same places.
    pub(super) fn note_effect(&mut self, tokens: &[PpToken]) {
        let record = &mut *self.record;
        if !matches!(self.mode, Mode::Replay) {
            record.effects.push(tokens.into());
        } else if tokens.is_empty()
            || !record.effects.get(self.effects as usize).is_some_and(|old| record.are_in_place(old, tokens))
        {
            self.stop();
        }
        self.effects += 1;
    }

    /// Notes something that depends on state which no checkpoint holds, and so fails every replay across it.
    pub(super) fn note_unrepeatable_effect(&mut self) {
        self.note_effect(&[]);
    }
}

impl Record {
    /// The inclusion of a file, if it has only one, so that an edit there affects nothing else.
    pub fn sole_inclusion(&self, file: FileId) -> Option<InclusionId> {
        let mut inclusions = self.sources.inclusions.iter_enumerated().filter(|(_, inclusion)| inclusion.file == file);
        let (first, _) = inclusions.next()?;
        inclusions.next().is_none().then_some(first)
    }

    /// Preprocesses the present text between two checkpoints of one inclusion, and renews them. The result's tokens are
    /// numbered from zero.
    pub fn replay(&mut self, [start, end]: &mut [Checkpoint; 2]) -> Option<Expanded> {
        let (inclusion, first) = self.sources.position(start.location);
        let (_, last) = self.sources.position(end.location);
        let text = self.sources.text(self.sources.inclusions[inclusion].file).clone();
        (first <= last && last < text.len()).then_some(())?;
        let limit = lex::scan(&text, last, self.dialect).end;
        let region = self.sources.add_region(inclusion, first, limit - first)?;
        let mut file = OpenFile::new(text, first, limit, region, inclusion);
        (file.group, file.guard) = (start.group, Guard::Absent);
        let last_location = file.location(last);

        let old_macros = start.macros..end.macros;
        self.withdraw_definitions(old_macros.clone(), end.clock.previous());
        let spellings = self.symbols.entries().len();
        let (no_files, time, first_macro) = (MemoryFileSystem::default(), self.time, self.macros.next_id());
        let mut preprocessor = Preprocessor::new(self, &no_files, file, Mode::Replay);
        (preprocessor.clock, preprocessor.counter) = (start.clock, start.counter);
        (preprocessor.effects, preprocessor.warning_state) = (start.effects, start.warning_state);
        while !(preprocessor.is_at_rest() && preprocessor.file.last_token == Some(last_location)) {
            (preprocessor.advance() != TokenKind::End).then_some(())?;
        }
        let arrival = preprocessor.checkpoint(last_location);
        let Preprocessor { output, stopped, .. } = preprocessor;
        let stands = !stopped
            && (arrival.counter, arrival.effects, self.time) == (end.counter, end.effects, time)
            && self.missing_declarations(spellings).is_empty()
            && self.are_same_groups(arrival.group, end.group)
            && self.leaves_same_macros(old_macros, first_macro..arrival.macros, end.clock);
        *start = Checkpoint { location: region, macros: first_macro, ..*start };
        *end = Checkpoint { clock: end.clock, ..arrival };
        stands.then_some(output)
    }

    /// Whether two runs of tokens are spelt alike and would be shown at the same places.
    fn are_in_place(&self, old: &[PpToken], new: &[PpToken]) -> bool {
        let is_same = |(old, new): (&PpToken, &PpToken)| {
            (old.kind, old.symbol) == (new.kind, new.symbol) && self.sources.are_alike(old.origin, new.origin)
        };
        old.len() == new.len() && old.iter().zip(new).all(is_same)
    }

    fn are_same_groups(&self, first: Option<GroupId>, second: Option<GroupId>) -> bool {
        let states = |innermost: Option<GroupId>| {
            let groups = std::iter::successors(innermost, |&id| self.groups[id].outer).map(|id| self.groups[id]);
            groups.map(|group| (self.sources.position(group.start.location), group.was_taken, group.has_else))
        };
        first == second || states(first).eq(states(second))
    }

    /// Whether nothing from `end` on can tell that the `new` definitions have taken the place of the `old`.
    fn leaves_same_macros(&self, old: Range<MacroId>, new: Range<MacroId>, end: Clock) -> bool {
        let macros = &self.macros;
        let (old_definitions, new_definitions) = (&macros.history[old.clone()], &macros.history[new.clone()]);
        let mut symbols = old_definitions.iter().chain(new_definitions).map(|definition| definition.name.symbol);
        symbols.all(|symbol| {
            let entry = &self.symbols[symbol];
            if entry.last_asked.get() < end {
                return true;
            }
            let now = macros.latest(entry.definition, end.previous());
            let mut since_start = std::iter::successors(now, |&id| macros.history[id].previous);
            let withdrawn = old_definitions.iter().rposition(|definition| definition.name.symbol == symbol);
            let before = withdrawn.map(|index| old.start + index).or_else(|| since_start.find(|id| !new.contains(id)));
            match [before, now].map(|id| macros.defined(id).map(|id| &macros.history[id])) {
                [Some(before), Some(now)] => {
                    macros.are_identical(before, now)
                        && self.are_in_place(&[before.name], &[now.name])
                        && self.are_in_place(macros.tokens_of(before), macros.tokens_of(now))
                }
                [before, now] => before.is_none() && now.is_none(),
            }
        })
    }

    /// A macro behind one of these tokens that `other` defines differently, each as at a checkpoint or else at its end.
    pub fn changed_macro(
        &self,
        at: Option<Checkpoint>,
        origins: &[Origin],
        other: &Self,
        other_at: Option<Checkpoint>,
    ) -> Option<Name> {
        let text = |record: &Self, at: Option<Checkpoint>, name| {
            record.definition_text(name, at.map_or(Clock::END, |checkpoint| checkpoint.clock.previous()))
        };
        let mut compared = FxHashSet::default();
        let mut names = origins.iter().flat_map(|&origin| self.sources.backtrace(origin)).map(|(_, used)| used.name);
        names.find(|&name| compared.insert(name) && text(self, at, name) != text(other, other_at, name))
    }
}
