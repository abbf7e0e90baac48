//! From optimised SSA to object files, assembly, PTX and LLVM text.
//!
//! This crate is internal to vcc: its items may change in any release.

pub mod aarch64;
pub mod arm;
mod asm;
mod block_layout;
pub mod code;
pub mod cpu;
mod debug;
pub mod emit;
mod error;
pub mod forms;
pub mod frame;
mod harden;
pub mod inspect;
pub mod legalize;
mod llvm;
pub mod mir;
pub mod module;
mod pipeline;
mod printed;
mod ptx;
pub mod queries;
mod regalloc;
mod sample;
pub mod select;
pub mod x86_64;

pub use error::CodegenError;
pub use sample::sample_instructions;
