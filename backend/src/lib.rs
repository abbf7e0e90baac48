//! From optimised SSA to object files, assembly, PTX and LLVM text.
//!
//! This crate is internal to vcc: its items may change in any release.

pub mod code;
mod error;

pub use error::CodegenError;
