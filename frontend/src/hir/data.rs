//! Objects with static storage, and aliases.

use super::{LabelId, Symbol};
use crate::Name;

/// The definition of an object with static or thread storage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Data {
    pub symbol: Symbol,
    pub size: u64,
    pub align: u32,
    /// Whether the program never writes to it.
    pub is_constant: bool,
    /// Emitted even if nothing refers to it.
    pub is_used: bool,
    pub section: Option<Name>,
    pub initializer: Initializer,
    /// For a file-scope object, the string and compound literals that it reaches; their own lists are empty.
    pub literals: Vec<Data>,
}

/// Pieces in increasing order of offset that do not overlap. Every other byte is zero.
pub type Initializer = Vec<Piece>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u64,
    pub value: PieceValue,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PieceValue {
    /// In the target's byte order.
    Bytes(Vec<u8>),
    /// A pointer.
    Address { symbol: Symbol, addend: i64 },
    /// `&&label`, of the function that owns this object.
    LabelAddress(LabelId),
    /// `&&label - &&base`, as an integer of `size` bytes.
    LabelDifference { label: LabelId, base: LabelId, size: u8 },
}

/// A second name for a definition of this unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alias {
    pub symbol: Symbol,
    pub target: Name,
}
