//! From checked functions to optimised SSA.
//!
//! This crate is internal to vcc: its items may change in any release.

pub mod expand;
pub mod flatten;
pub mod ir;
pub mod opt;

pub use vcc_frontend::{Name, Options, name, options, symbol, target};
