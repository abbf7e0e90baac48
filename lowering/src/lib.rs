//! From checked functions to optimised SSA.
//!
//! This crate is internal to vcc: its items may change in any release.

mod abi;
mod build;
pub mod exceptions;
pub mod expand;
pub mod flatten;
pub mod ir;
pub mod opt;
pub mod printf_buffer;
pub mod queries;
mod representation;

pub use vcc_frontend::{Name, Options, description, name, options, source, symbol, target, types};

/// Why a function cannot be turned into IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoweringError {
    pub function: Name,
    pub message: String,
}
