//! Debug information for the CPU targets, in DWARF 4 or 5.
//!
//! | Step | Module | Gives |
//! |---|---|---|
//! | While a function is emitted | `tracker`, `contents`, `bindings`, `variables` | Its [`CodeTrace`]: tokens and variables by offset |
//! | Once for each function | `function` | Its entries and lists, as fragments with holes |
//! | Whenever the module is written | `unit`, `types`, `lines` | The sections |
//!
//! Only the last step knows lines, so it is the only one that runs when code moves.

mod bindings;
mod contents;
mod expression;
mod files;
mod fragment;
mod function;
mod lines;
mod section;
mod tracker;
mod types;
mod unit;
mod variables;

use std::ops::Range;

use index_vec::IndexVec;
use vcc_lowering::ir::{FrameId, LocalId, SourceFrame, Span};

use self::expression::Expression;
pub use self::files::Files;
pub use self::function::FunctionEntries;
pub use self::lines::{Row, rows};
pub use self::section::{Field, Referent, Section};
pub use self::tracker::Tracker;
pub use self::unit::{Source, sections};

/// How a function's machine code relates to the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CodeTrace {
    pub frames: IndexVec<FrameId, SourceFrame>,
    /// In order. Each holds as far as the next. The first is the prologue, which may be empty.
    pub stretches: Vec<Stretch>,
    /// In order of frame and local.
    variables: Vec<Locations>,
}

/// Instructions that come from one token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    pub offset: u32,
    /// Missing for code that belongs to no one place.
    pub token: Option<(FrameId, Span)>,
}

/// Where a variable is, over the ranges of code in which that is known.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Locations {
    frame: FrameId,
    local: LocalId,
    ranges: Vec<(Range<u32>, Expression)>,
}
