//! Where text comes from, and how the rest of the front end refers to a place in it.
//!
//! Syntax trees and diagnostics hold [`Span`]s, which count tokens within one item and so survive any edit that only
//! moves or reformats it. The source map turns them back into files and lines when something is shown to the user.

mod edit;
mod files;
mod map;
mod places;

pub(crate) use edit::Edit;
pub(crate) use files::is_absent;
pub use files::{Dependency, FileSystem, MemoryFileSystem, SourceBytes};
pub(crate) use map::{Expansion, FileId, Inclusion, InclusionId, LineDirective, Location, Origin, SourceMap};
pub use places::{FunctionPlaces, Places, TokenPlace};

/// A token of the current item, counted after macro expansion.
///
/// The item is a function definition, or for everything else the file-scope text as a whole. A span must not travel
/// from one item into the diagnostics of another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span(pub u32);

impl Span {
    /// The token before this one.
    pub fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
}
