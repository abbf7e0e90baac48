//! The preprocessor's own table of spellings, which gives each a small index and a slot for its macro.

use std::{
    cell::Cell,
    ops::{Index, IndexMut, Range},
};

use rustc_hash::FxHashMap;

use super::macros::{Clock, MacroId};
use crate::{
    Name,
    options::LanguageOptions,
    source::Origin,
    token::{Punctuator, TokenKind, classify_word},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

pub struct Entry {
    pub name: Name,
    /// What the parser takes this for, if it is a word.
    pub word_kind: TokenKind,
    /// The latest `#define` or `#undef` of this name.
    pub definition: Option<MacroId>,
    /// The last moment at which it mattered whether, or how, this name was defined.
    pub last_asked: Cell<Clock>,
    /// Set while the macro's own replacement is being read (C17 6.10.3.4).
    pub is_expanding: bool,
    pub is_poisoned: bool,
}

impl Entry {
    #[inline]
    pub fn note_asked(&self, clock: Clock) {
        self.last_asked.set(self.last_asked.get().max(clock));
    }
}

pub struct Symbols {
    entries: Vec<Entry>,
    short: FxHashMap<ShortSpelling, Symbol>,
    long: FxHashMap<&'static [u8], Symbol>,
    language: LanguageOptions,
}

/// Up to 15 bytes and their count, which hash and compare without a loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ShortSpelling(u64, u64);

impl ShortSpelling {
    const ROOM: usize = 16;

    #[inline(always)]
    fn of_prefix(bytes: [u8; Self::ROOM], length: usize) -> Self {
        let bits = u128::from_le_bytes(bytes) & ((1 << (8 * length)) - 1);
        Self(bits as u64, (bits >> 64) as u64 | (length as u64) << 56)
    }

    fn of(spelling: &[u8]) -> Option<Self> {
        let mut bytes = [0; Self::ROOM];
        bytes[..Self::ROOM - 1].get_mut(..spelling.len())?.copy_from_slice(spelling);
        Some(Self::of_prefix(bytes, spelling.len()))
    }
}

impl Symbol {
    pub const EMPTY: Self = Self(Punctuator::SPELLINGS.len() as u32);
    pub const DEFINED: Self = Self(Self::EMPTY.0 + 1);
    pub const VA_ARGS: Self = Self(Self::EMPTY.0 + 2);
    pub const VA_OPT: Self = Self(Self::EMPTY.0 + 3);

    pub fn of(punctuator: Punctuator) -> Self {
        Self(punctuator as u32)
    }
}

impl Symbols {
    pub fn new(language: LanguageOptions) -> Self {
        const ROOM: usize = 400;
        let short = FxHashMap::with_capacity_and_hasher(ROOM, Default::default());
        let long = FxHashMap::with_capacity_and_hasher(ROOM, Default::default());
        let mut symbols = Self { entries: Vec::with_capacity(2 * ROOM), short, long, language };
        for spelling in Punctuator::SPELLINGS.iter().chain(&["", "defined", "__VA_ARGS__", "__VA_OPT__"]) {
            symbols.intern(spelling.as_bytes());
        }
        symbols
    }

    pub fn intern(&mut self, spelling: &[u8]) -> Symbol {
        self.find(spelling).unwrap_or_else(|| self.insert(spelling))
    }

    /// Interns part of a text, which is quicker since the bytes after it may be read too.
    #[inline(always)]
    pub fn intern_within(&mut self, text: &[u8], range: Range<usize>) -> Symbol {
        if range.len() < ShortSpelling::ROOM
            && let Some(&bytes) = text[range.start..].first_chunk()
            && let Some(&symbol) = self.short.get(&ShortSpelling::of_prefix(bytes, range.len()))
        {
            return symbol;
        }
        self.intern(&text[range])
    }

    fn insert(&mut self, spelling: &[u8]) -> Symbol {
        let (symbol, name) = (Symbol(self.entries.len() as u32), Name::from_bytes(spelling));
        let (word_kind, last_asked) = (classify_word(spelling, &self.language), Cell::default());
        self.entries.push(Entry {
            name,
            word_kind,
            definition: None,
            last_asked,
            is_expanding: false,
            is_poisoned: false,
        });
        match ShortSpelling::of(spelling) {
            Some(short) => self.short.insert(short, symbol),
            None => self.long.insert(name.as_bytes(), symbol),
        };
        symbol
    }

    pub fn find(&self, spelling: &[u8]) -> Option<Symbol> {
        ShortSpelling::of(spelling).map_or_else(|| self.long.get(spelling), |short| self.short.get(&short)).copied()
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }
}

impl Index<Symbol> for Symbols {
    type Output = Entry;

    fn index(&self, symbol: Symbol) -> &Entry {
        &self.entries[symbol.0 as usize]
    }
}

impl IndexMut<Symbol> for Symbols {
    fn index_mut(&mut self, symbol: Symbol) -> &mut Entry {
        &mut self.entries[symbol.0 as usize]
    }
}

/// A preprocessing token. Keywords are still identifiers.
#[derive(Clone, Copy, Debug)]
pub struct PpToken {
    pub kind: TokenKind,
    pub flags: u8,
    /// In a macro's replacement list, one more than the index of the parameter that this names; otherwise zero.
    pub parameter: u16,
    pub symbol: Symbol,
    pub origin: Origin,
}

impl PpToken {
    pub const AFTER_SPACE: u8 = 1;
    pub const STARTS_LINE: u8 = 2;
    pub const SPACING: u8 = Self::AFTER_SPACE | Self::STARTS_LINE;
    /// Names a macro that it may never invoke.
    pub const PAINTED: u8 = 4;
    /// Comes from the lexer without having been part of any macro use.
    pub const DIRECT: u8 = 8;
    /// Is no token, but marks where the replacement of the macro `symbol` ends.
    pub const ENDS_MACRO: u8 = 16;

    pub fn new(kind: TokenKind, symbol: Symbol, origin: Origin) -> Self {
        Self { kind, flags: 0, parameter: 0, symbol, origin }
    }

    pub fn marker(kind: TokenKind, origin: Origin) -> Self {
        Self::new(kind, Symbol::EMPTY, origin)
    }

    pub fn punctuator(punctuator: Punctuator, origin: Origin) -> Self {
        Self::new(punctuator.into(), Symbol::of(punctuator), origin)
    }

    pub fn is(self, punctuator: Punctuator) -> bool {
        self.kind == TokenKind::Punctuator(punctuator)
    }

    pub fn is_end(self) -> bool {
        self.kind == TokenKind::End
    }

    pub fn has(self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// This token, set off from the one before it as `other` is.
    pub fn spaced_like(self, other: Self) -> Self {
        Self { flags: self.flags & !Self::SPACING | other.flags & Self::SPACING, ..self }
    }
}
