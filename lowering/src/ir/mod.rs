//! The typed SSA form that every target shares.
//!
//! Blocks take parameters in place of phi nodes. Constants belong to no block and dominate everything. The calling
//! convention is already applied: each parameter and result names its register or stack offset. The IR holds no source
//! positions and no names of locals, so moving or renaming code leaves it equal.

mod asm;
mod cfg;
mod data;
mod function;
mod op;
mod signature;
mod types;

pub use asm::*;
pub use cfg::*;
pub use data::*;
pub use function::*;
pub use op::*;
pub use signature::*;
pub use types::*;

pub use crate::symbol::{AddressSpace, Linkage, Symbol, SymbolKind, TlsModel, Visibility};
