//! Statements.

use super::{ExprId, LocalId, Place, Type};
use crate::Name;

index_vec::define_index_type! {
    pub struct StmtId = u32;
}

index_vec::define_index_type! {
    /// A named label or a `case`, numbered within its function.
    pub struct LabelId = u32;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stmt {
    /// Also how variables are initialised: by `Store`s, of `Zero` first where members are left out.
    Expr(ExprId),
    /// A scope. Leaving it in any way runs its `Cleanup`s and frees its `AllocateArray`s, last first.
    Block(Vec<StmtId>),
    /// Statements that open no scope, such as a label and what follows it, or one declaration's initialisers.
    Sequence(Vec<StmtId>),
    /// Conditions are scalars of any type, compared with zero.
    If {
        condition: ExprId,
        then: StmtId,
        otherwise: Option<StmtId>,
    },
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Break,
    Continue,
    Label(LabelId),
    /// It never enters the scope of a `Cleanup` or an `AllocateArray`.
    Goto(LabelId),
    /// `goto *address`.
    ComputedGoto(ExprId),
    Return(Option<ExprId>),
    /// Reserves `size` bytes (a `size_t`) until the scope ends, and stores their address in `pointer`.
    AllocateArray {
        pointer: LocalId,
        size: ExprId,
        align: u32,
    },
    /// Evaluates the expression when the scope ends.
    Cleanup(ExprId),
    Asm(Box<Asm>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    pub condition: Option<ExprId>,
    /// False for `do`.
    pub tests_first: bool,
    pub body: StmtId,
    pub step: Option<ExprId>,
    pub hints: LoopHints,
}

/// What loop pragmas ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoopHints {
    pub unroll: Option<Unroll>,
    pub vectorize: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unroll {
    Never,
    Full,
    By(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Switch {
    /// A promoted integer.
    pub value: ExprId,
    /// Disjoint and in any order. Their labels stand in the body as [`Stmt::Label`].
    pub cases: Vec<Case>,
    pub default: Option<LabelId>,
    pub body: StmtId,
}

/// The values from `low` to `high` inclusive (never none), by their bits in the switch's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub low: u128,
    pub high: u128,
    pub label: LabelId,
}

/// An `asm` statement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Asm {
    /// In extended syntax, with `%[name]` replaced by numbers; in a basic `asm`, each `%` is doubled. Labels are
    /// numbered after the operands.
    pub template: Vec<u8>,
    /// Outputs, then inputs.
    pub operands: Vec<AsmOperand>,
    pub clobbers: Vec<Name>,
    /// The targets of an `asm goto`.
    pub labels: Vec<LabelId>,
    /// Written `volatile`, or without outputs.
    pub is_volatile: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AsmOperand {
    /// As written (`=&r`, `+m`, `0`), with `[name]` replaced by a number.
    pub constraint: String,
    /// The register of a `register … asm("x0")` variable.
    pub register: Option<Name>,
    pub value: AsmValue,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum AsmValue {
    /// Every output, and an input whose constraint allows only memory.
    Place(Place, Type),
    /// Any other input. An integer constant expression is folded to a `Constant`.
    Value(ExprId),
}
