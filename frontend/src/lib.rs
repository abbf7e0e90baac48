//! From C source to checked functions.
//!
//! This crate is internal to vcc: its items may change in any release.

pub mod diagnostics;
pub mod hir;
pub mod intrinsics;
mod name;
pub mod options;
mod pp;
pub mod queries;
pub mod source;
pub mod symbol;
pub mod target;

pub use name::Name;
pub use options::Options;
pub use pp::{Listing, Preprocessed, preprocess};

/// The stack that a thread needs in order to compile the most deeply nested source that is accepted.
pub const STACK_SIZE: usize = 256 << 20;
