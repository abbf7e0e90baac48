//! Objects with static storage, and how definitions are placed in the output.

use super::{BlockId, Symbol};
use crate::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Data {
    pub symbol: Symbol,
    pub size: u64,
    pub align: u32,
    pub read_only: bool,
    /// In order of offset, without overlap. Every other byte is zero.
    pub pieces: Vec<(u64, DataPiece)>,
    pub placement: Placement,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum DataPiece {
    /// In the target's byte order.
    Bytes(Vec<u8>),
    /// A pointer to a symbol, plus a number of bytes.
    Address(Symbol, i64),
    /// A pointer to the block that is at this index of the owning function's `address_taken`.
    Label(LabelId),
    /// The bytes from `base` to `label`, as an integer of `size` bytes.
    LabelDistance { label: LabelId, base: LabelId, size: u8 },
}

impl DataPiece {
    pub fn size(&self, pointer_size: u8) -> u64 {
        match self {
            DataPiece::Bytes(bytes) => bytes.len() as u64,
            DataPiece::Address(..) | DataPiece::Label(_) => pointer_size.into(),
            DataPiece::LabelDistance { size, .. } => (*size).into(),
        }
    }
}

index_vec::define_index_type! {
    /// A label whose address is taken. Unlike a [`BlockId`], it survives optimisation.
    pub struct LabelId = u32;
}

pub type AddressTaken = index_vec::IndexVec<LabelId, BlockId>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Placement {
    pub section: Option<Name>,
    /// Emitted even if nothing refers to it.
    pub used: bool,
}
