//! Interned identifiers, shared by every thread and every compilation in the process.
//!
//! A name is four bytes, and compares and hashes in one instruction. It orders by its text, so that interning order
//! never reaches the output; the order of a hash map's names does depend on it. Names are never freed: keep them to
//! tokens and symbols.

use std::cmp::Ordering;
use std::fmt;
use std::hash::BuildHasher;
use std::num::NonZeroU32;
use std::ops::Deref;
use std::sync::Mutex;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

/// One more than an index of [`SPELLINGS`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Name(NonZeroU32);

struct Spelling {
    bytes: &'static [u8],
    /// The same memory as `bytes`, unless those are not UTF-8.
    text: &'static str,
}

static SPELLINGS: boxcar::Vec<Spelling> = boxcar::Vec::new();

const SHARD_COUNT: usize = 4;
/// Each name with the hash of its spelling, so that a table can grow without reading any.
static SHARDS: [Mutex<HashTable<(u32, Name)>>; SHARD_COUNT] = [const { Mutex::new(HashTable::new()) }; SHARD_COUNT];

impl Name {
    pub fn new(text: &str) -> Name {
        Name::from_bytes(text.as_bytes())
    }

    /// Interns the spelling of a token, which need not be UTF-8 if it is a literal.
    pub fn from_bytes(bytes: &[u8]) -> Name {
        let hash = FxBuildHasher.hash_one(bytes);
        let mut shard = SHARDS[(hash >> 32) as usize % SHARD_COUNT].lock().expect("interning does not panic");
        let (hash, widen) = (hash as u32, |hash: u32| u64::from(hash) << 32 | u64::from(hash));
        let create = || {
            let bytes: &'static [u8] = Box::leak(bytes.into());
            let text = str::from_utf8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned().leak());
            let number = u32::try_from(SPELLINGS.push(Spelling { bytes, text }) + 1).ok().and_then(NonZeroU32::new);
            (hash, Name(number.expect("memory runs out before the names do")))
        };
        let is_same = |&(other, name): &(u32, Name)| other == hash && name.as_bytes() == bytes;
        shard.entry(widen(hash), is_same, |&(hash, _)| widen(hash)).or_insert_with(create).get().1
    }

    #[inline]
    fn spelling(self) -> &'static Spelling {
        &SPELLINGS[self.0.get() as usize - 1]
    }

    #[inline]
    pub fn as_bytes(self) -> &'static [u8] {
        self.spelling().bytes
    }

    #[inline]
    pub fn as_str(self) -> &'static str {
        self.spelling().text
    }
}

/// The [`Name`] of a string literal, interned on first use.
#[macro_export]
macro_rules! name {
    ($text:literal) => {{
        static NAME: std::sync::LazyLock<$crate::Name> = std::sync::LazyLock::new(|| $crate::Name::new($text));
        *NAME
    }};
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Name) -> Ordering {
        if self == other { Ordering::Equal } else { self.as_bytes().cmp(other.as_bytes()) }
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
