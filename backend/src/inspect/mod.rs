//! A function's code as a person studies it: lines with their places in the source, and figures for each loop.
//!
//! Only `--show-asm` and the spill diagnostics ask for this. A [`Survey`] looks on while the function is compiled, and
//! changes nothing. Places are tokens, so an [`Inspection`] stays the same when its function moves.

mod device;
mod flow;
mod machine;
mod survey;

use smallvec::SmallVec;
use vcc_lowering::Name;
use vcc_lowering::ir::{LocalId, Span};

pub(crate) use self::machine::Pool;
pub(crate) use self::survey::Survey;
pub use crate::mir::Bank;

/// A token of a function, and then that of each inlined call that it is inside. Empty if the code has no place.
pub type Frames = SmallVec<[(Name, Span); 2]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inspection {
    /// The labels and instructions, and then the constants.
    pub lines: Vec<Line>,
    pub figures: Figures,
    /// Outer ones first.
    pub loops: Vec<Loop>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub text: Vec<u8>,
    pub kind: LineKind,
    pub frames: Frames,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Label,
    Instruction,
    Spill,
    Reload,
    Data,
}

/// Those of a loop leave out the code of its inner loops, but not their pressure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Figures {
    pub instructions: u32,
    /// Missing where another program allocates the registers.
    pub traffic: Option<Traffic>,
    /// One for each bank that the function uses.
    pub pressure: Vec<Pressure>,
}

/// How many registers are stored to spill slots, and loaded from them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub spills: u32,
    pub reloads: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pressure {
    pub bank: Bank,
    /// The most registers that values need at once. A loop counts only the values that it reads or writes.
    pub peak: u32,
    pub available: Option<u32>,
    /// Where the peak is first reached.
    pub frames: Frames,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    /// The place of its condition.
    pub frames: Frames,
    pub is_innermost: bool,
    pub figures: Figures,
    pub spilled: Vec<Spilled>,
    /// The place of its first call.
    pub call: Option<Frames>,
}

/// A value that a loop stores to a spill slot or loads from one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spilled {
    pub bank: Bank,
    /// The variables that hold it: each as its function, its local there and the offset of the value within it.
    pub variables: Vec<(Name, LocalId, u64)>,
    /// Where it is computed.
    pub frames: Frames,
}

impl Bank {
    pub fn name(self) -> &'static str {
        match self {
            Bank::General => "general",
            Bank::Vector => "vector",
            Bank::Predicate => "predicate",
        }
    }
}

impl Figures {
    pub fn peak(&self, bank: Bank) -> u32 {
        self.pressure.iter().find(|pressure| pressure.bank == bank).map_or(0, |pressure| pressure.peak)
    }
}
