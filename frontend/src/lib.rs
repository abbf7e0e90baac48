//! From C source to checked functions.
//!
//! This crate is internal to vcc: its items may change in any release.

pub mod description;
pub mod diagnostics;
pub mod format;
pub mod hir;
pub mod intrinsics;
mod lex;
mod literal;
mod name;
pub mod options;
mod parse;
mod pp;
pub mod queries;
mod sema;
mod skeleton;
pub mod source;
mod stack;
pub mod symbol;
mod syntax;
pub mod target;
mod token;
pub mod types;

pub use name::Name;
pub use options::Options;
pub use pp::{Listing, Preprocessed, preprocess};
pub use stack::with_stack_room;

/// Most functions declare no more names than this, so that tables of this size seldom grow.
const TYPICAL_LOCAL_COUNT: usize = 28;
