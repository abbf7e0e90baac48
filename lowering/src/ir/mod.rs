//! The typed SSA form that every target shares.
//!
//! Blocks take parameters in place of phi nodes. Constants belong to no block and dominate everything. The calling
//! convention is already applied: each parameter and result names its register or stack offset. The IR holds no lines
//! and no names of locals, so moving or renaming code leaves it equal.

mod asm;
mod cfg;
mod data;
mod edit;
mod function;
mod groups;
mod op;
mod parse;
mod print;
mod signature;
mod spelling;
mod trace;
mod types;
mod verify;

pub use asm::*;
pub use cfg::*;
pub use data::*;
pub use edit::*;
pub use function::*;
pub use groups::*;
pub use op::*;
pub use parse::*;
pub use signature::*;
pub use trace::*;
pub use types::*;
pub use verify::*;

pub use crate::symbol::{AddressSpace, Linkage, Symbol, SymbolKind, TlsModel, Visibility};
