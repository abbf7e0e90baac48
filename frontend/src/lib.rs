//! From C source to checked functions.
//!
//! This crate is internal to vcc: its items may change in any release.

mod name;
pub mod options;
pub mod symbol;
pub mod target;

pub use name::Name;
pub use options::Options;
