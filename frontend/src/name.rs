//! Interned identifiers, shared by every thread and every compilation in the process.
//!
//! A name compares and hashes in one instruction. It orders by its text, so that interning order never reaches the
//! output. Names are never freed: keep them to tokens and symbols.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Mutex;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy)]
pub struct Name(&'static Entry);

struct Entry {
    hash: u64,
    bytes: &'static [u8],
    /// The same memory as `bytes`, unless those are not UTF-8.
    text: &'static str,
}

const SHARD_COUNT: usize = 16;
static SHARDS: [Mutex<HashTable<Name>>; SHARD_COUNT] = [const { Mutex::new(HashTable::new()) }; SHARD_COUNT];

impl Name {
    pub fn new(text: &str) -> Name {
        Name::from_bytes(text.as_bytes())
    }

    /// Interns the spelling of a token, which need not be UTF-8 if it is a literal.
    pub fn from_bytes(bytes: &[u8]) -> Name {
        let hash = FxBuildHasher.hash_one(bytes);
        let mut shard = SHARDS[(hash >> 32) as usize % SHARD_COUNT].lock().expect("interning does not panic");
        let create = || {
            let bytes: &'static [u8] = Box::leak(bytes.into());
            let text = str::from_utf8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes).into_owned().leak());
            Name(Box::leak(Box::new(Entry { hash, bytes, text })))
        };
        *shard.entry(hash, |name| name.0.bytes == bytes, |name| name.0.hash).or_insert_with(create).get()
    }

    pub fn as_bytes(self) -> &'static [u8] {
        self.0.bytes
    }

    pub fn as_str(self) -> &'static str {
        self.0.text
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

    fn deref(&self) -> &str {
        self.0.text
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Name) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Name) -> Ordering {
        self.0.bytes.cmp(other.0.bytes)
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.0.text)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.text.fmt(f)
    }
}
