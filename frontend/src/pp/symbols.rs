//! The preprocessor's own table of spellings, which gives each a small index and a slot for its macro.

use std::{
    hash::BuildHasher,
    ops::{Index, IndexMut},
};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::macros::MacroId;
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
    /// Set while the macro's own replacement is being read (C17 6.10.3.4).
    pub is_expanding: bool,
    pub is_poisoned: bool,
}

pub struct Symbols {
    entries: Vec<Entry>,
    /// Each spelling beside its symbol, so that a look-up does not pass through the entry.
    table: HashTable<(&'static [u8], Symbol)>,
    language: LanguageOptions,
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
        const ROOM: usize = 1024;
        let mut symbols = Self { entries: Vec::with_capacity(ROOM), table: HashTable::with_capacity(ROOM), language };
        for spelling in Punctuator::SPELLINGS.iter().chain(&["", "defined", "__VA_ARGS__", "__VA_OPT__"]) {
            symbols.intern(spelling.as_bytes());
        }
        symbols
    }

    #[inline]
    pub fn intern(&mut self, spelling: &[u8]) -> Symbol {
        let hash = FxBuildHasher.hash_one(spelling);
        match self.table.find(hash, |&(known, _)| known == spelling) {
            Some(&(_, symbol)) => symbol,
            None => self.insert(hash, spelling),
        }
    }

    fn insert(&mut self, hash: u64, spelling: &[u8]) -> Symbol {
        let (symbol, name) = (Symbol(self.entries.len() as u32), Name::from_bytes(spelling));
        let word_kind = classify_word(spelling, &self.language);
        self.entries.push(Entry { name, word_kind, definition: None, is_expanding: false, is_poisoned: false });
        self.table.insert_unique(hash, (name.as_bytes(), symbol), |(known, _)| FxBuildHasher.hash_one(known));
        symbol
    }

    pub fn find(&self, name: Name) -> Option<Symbol> {
        let spelling = name.as_bytes();
        self.table.find(FxBuildHasher.hash_one(spelling), |&(known, _)| known == spelling).map(|&(_, symbol)| symbol)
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
