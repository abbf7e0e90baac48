//! The file, line and column of every token of every function, for debug information.
//!
//! No query reads these: they are applied when the output is written, so moving code compiles nothing.

use std::{path::Path, sync::Arc};

use rustc_hash::FxHashMap;

use super::Span;
use crate::Name;

/// Where a token, or the outermost use of a macro that produced it, is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TokenPlace {
    /// An index into [`Places::files`].
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Places {
    /// In no particular order.
    pub files: indexmap::IndexSet<Arc<Path>, rustc_hash::FxBuildHasher>,
    /// By link name. The functions of vcc's own headers are left out.
    pub functions: FxHashMap<Name, FunctionPlaces>,
    /// The last declarator of each file-scope object, by the name as written.
    pub objects: FxHashMap<Name, TokenPlace>,
}

#[derive(Clone, Debug)]
pub struct FunctionPlaces {
    /// As they were when the function was last edited.
    pub(crate) tokens: Arc<[TokenPlace]>,
    /// How far it has moved down since, modulo 2^32.
    pub(crate) shift: u32,
    /// Whether an edit outside it can only move it as a whole.
    pub(crate) is_rigid: bool,
}

impl Places {
    pub(crate) fn file(&mut self, path: &Path) -> u32 {
        self.files.get_index_of(path).unwrap_or_else(|| self.files.insert_full(path.into()).0) as u32
    }
}

impl FunctionPlaces {
    pub fn of(&self, token: Span) -> TokenPlace {
        let place = self.tokens[token.0 as usize];
        TokenPlace { line: place.line.wrapping_add(self.shift), ..place }
    }
}
