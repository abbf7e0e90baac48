//! From optimised SSA to object files, assembly, PTX and LLVM text.
//!
//! This crate is internal to vcc: its items may change in any release.

pub mod code;
pub mod cpu;
pub mod emit;
mod error;
pub mod frame;
pub mod legalize;
pub mod mir;
pub mod module;

pub use error::CodegenError;
