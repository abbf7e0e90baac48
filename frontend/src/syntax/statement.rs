//! Statements (C17 6.8) and GNU inline assembly.

use super::{Attribute, Declaration, Expr, Identifier, StaticAssert, StringLiteral};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub statements: Vec<Statement>,
    /// The closing brace.
    pub close: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    pub kind: StatementKind,
    /// The first token.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatementKind {
    Empty,
    Expr(Expr),
    Declaration(Box<Declaration>),
    StaticAssert(Box<StaticAssert>),
    /// `__label__ a, b;`.
    LocalLabels(Vec<Identifier>),
    Block(Block),
    If(Expr, Box<Statement>, Option<Box<Statement>>),
    Switch(Expr, Box<Statement>),
    While(Expr, Box<Statement>),
    DoWhile(Box<Statement>, Expr),
    For {
        /// `Empty`, `Expr` or `Declaration`.
        start: Box<Statement>,
        condition: Option<Box<Expr>>,
        step: Option<Box<Expr>>,
        body: Box<Statement>,
    },
    /// Consecutive labels share one node, so that long runs of `case` do not nest.
    Labeled(Vec<Label>, Box<Statement>),
    Goto(Identifier),
    /// `goto *e;`.
    ComputedGoto(Expr),
    Continue,
    Break,
    Return(Option<Expr>),
    Asm(Box<AsmStatement>),
    /// Such as `__attribute__((fallthrough));`.
    Attributed(Vec<Attribute>, Box<Statement>),
    /// A loop after `#pragma unroll`, `nounroll`, `GCC unroll` or `clang loop unroll…`.
    Unrolled(Unroll, Box<Statement>),
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Label {
    Named(Identifier, Vec<Attribute>),
    /// `case first:` or `case first ... last:`, and the keyword.
    Case(Expr, Option<Box<Expr>>, Span),
    Default(Span),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unroll {
    Full,
    Disable,
    Count(Expr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AsmStatement {
    pub template: StringLiteral,
    /// False when there is no colon, in which case `%` is not special.
    pub extended: bool,
    pub volatile: bool,
    pub outputs: Vec<AsmOperand>,
    pub inputs: Vec<AsmOperand>,
    pub clobbers: Vec<StringLiteral>,
    pub labels: Vec<Identifier>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AsmOperand {
    pub name: Option<Identifier>,
    pub constraint: StringLiteral,
    pub value: Expr,
}
