//! The machine code of one function, and the buffer that assembles it.
//!
//! An [`EmittedFunction`] is position-free: it depends neither on where the function lands in its module nor on
//! its line in the source, so the module writers only concatenate, relocate and fill in line numbers.

mod arm_unwind;
mod buffer;
mod fixup;
mod layout;
mod listing;
mod unwind;

use vcc_lowering::Name;
use vcc_lowering::ir::{Origin, Symbol};

pub use arm_unwind::ArmUnwindStep;
pub use buffer::{CodeBuffer, Label};
pub use fixup::FixupKind;
pub use listing::{Listing, write_string, write_symbol};
pub use unwind::{FrameSection, UnwindStep, UnwindTables};

/// What a fixup refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent {
    /// A place in this function.
    Label(Label),
    Symbol(Symbol),
    /// A byte offset into this function's constant pool, from [`CodeBuffer::constant`].
    Pool(u32),
    /// The value of that function's `index`th `__LINE__`.
    Line {
        function: Name,
        index: u32,
    },
}

/// A field that the module writer or the linker fills in with `referent + addend`.
///
/// For a [`Referent::Label`], the addend already includes the label's offset from the start of the function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u32,
    pub kind: FixupKind,
    pub referent: Referent,
    pub addend: i64,
}

/// A jump table among the constants: for each target, its signed 32-bit distance from the table's start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PooledTable {
    pub label: Label,
    /// Where it starts in the pool.
    pub offset: u32,
    /// Each with its offset in the code.
    pub targets: Vec<(Label, u32)>,
}

/// Where the instructions with some origin start, in the code and in the listing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark {
    pub offset: u32,
    pub position: u32,
    pub origin: Origin,
}

/// A function ready to be copied into an object file or an assembly file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EmittedFunction {
    pub code: Vec<u8>,
    /// The strictest alignment asked for inside the code, in bytes.
    pub alignment: u32,
    pub relocations: Vec<Relocation>,
    /// Read-only constants, placed apart from the code.
    pub pool: Vec<u8>,
    pub pool_alignment: u32,
    /// The tables that end the pool, where their entries are zero.
    pub pooled_tables: Vec<PooledTable>,
    /// The start and end of each run of data among the instructions, in order.
    pub data_runs: Vec<(u32, u32)>,
    /// DWARF call frame instructions.
    pub unwind: Vec<u8>,
    /// The instructions for 32-bit ARM's own unwinder.
    pub arm_unwind: Vec<u8>,
    /// Labels with their offsets, in pairs: where a call returns to, and where an exception from it lands.
    pub call_sites: Vec<(Label, u32)>,
    /// The offsets of the blocks whose address static data may hold, by the number given to
    /// [`CodeBuffer::export_label`].
    pub exported_labels: Vec<(u32, u32)>,
    /// In order. Only a function with a trace has any.
    pub marks: Vec<Mark>,
    /// The same code as assembly text, if that was asked for.
    pub listing: Option<Listing>,
    /// The first line of inline assembly that is beyond the form tables. With one, only `listing` is of use.
    pub unassembled: Option<String>,
}
