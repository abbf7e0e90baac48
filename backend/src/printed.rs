//! What the outputs that are printed from the IR, PTX and LLVM text, have in common.

use vcc_lowering::Name;
use vcc_lowering::ir::{Span, Symbol};

/// The value of a function's `index`th `__LINE__`.
pub type LineNumbers<'a> = &'a dyn Fn(Name, u32) -> u32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PrintedFunction {
    pub symbol: Symbol,
    pub text: String,
    /// How to declare the function ahead of its definition.
    pub prototype: String,
    /// How to declare each function that the text calls, should the module not define it.
    pub declarations: Vec<(Name, String)>,
    /// In order. Only PTX with line information has any.
    pub marks: Vec<SourceMark>,
}

/// Says that the text from `position` on comes from a token of a function, which may have been inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceMark {
    pub position: usize,
    pub function: Name,
    pub token: Span,
}
