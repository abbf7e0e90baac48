//! The checked tree: what a function or a file-scope object means, with nothing of C left to work out.
//!
//! Every conversion is explicit, members are offsets, pointer arithmetic is scaled, initialisers are flat and types are
//! reduced to representations. The tree holds no line and no local name, so a reformat or a renamed variable gives an
//! equal tree and nothing after it runs again.

mod builtin;
mod data;
mod expr;
mod stmt;
mod symbol;
mod types;

use index_vec::IndexVec;

pub use builtin::{Atomic, AtomicOp, Builtin, FloatTest, MemoryOrder, Reduction, Rounding};
pub use data::{Alias, Data, Initializer, Piece, PieceValue};
pub use expr::{BinaryOp, BitField, Call, Comparison, Expr, ExprId, ExprKind, Part, Place, UnaryOp, Update};
pub use stmt::{Asm, AsmOperand, AsmValue, Case, LabelId, Loop, LoopHints, Stmt, StmtId, Switch, Unroll};
pub use types::{Aggregate, Buffer, FloatType, IntType, Leaf, Scalar, Type, Union};

use crate::Name;
use crate::source::Span;
pub use crate::symbol::{AddressSpace, Linkage, Symbol, SymbolKind, TlsModel, Visibility};

index_vec::define_index_type! {
    /// An automatic object of a function: a parameter, a variable or a temporary.
    pub struct LocalId = u32;
}

/// A function definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Function {
    pub symbol: Symbol,
    pub attributes: FunctionAttributes,
    pub convention: Convention,
    /// Each local's type is the type passed: an old-style definition copies promoted parameters into other locals.
    pub parameters: Vec<LocalId>,
    pub is_variadic: bool,
    pub result: Type,
    /// Falling off its end returns an unspecified value; `main` has its `return 0` written out.
    pub body: StmtId,
    pub locals: IndexVec<LocalId, Local>,
    pub exprs: IndexVec<ExprId, Expr>,
    pub stmts: IndexVec<StmtId, Stmt>,
    /// Every [`LabelId`] is below this.
    pub label_count: u32,
    /// Static locals, string literals and constant images, whose symbols have this function as their owner. Their
    /// names depend on this function alone: `OWNER.count`, `.LOWNER.str.0`.
    pub data: Vec<Data>,
    /// Present if the options trace the source.
    pub tokens: Option<Box<Tokens>>,
}

/// The token that each node comes from. A node without one belongs to the node around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tokens {
    /// The function's name and its closing brace.
    pub head: Span,
    pub end: Span,
    /// Either may stop short of the last node.
    pub exprs: IndexVec<ExprId, Option<Span>>,
    pub stmts: IndexVec<StmtId, Option<Span>>,
}

impl Function {
    /// Makes a debugger see the body as part of whatever calls it.
    pub fn conceal(&mut self) {
        self.tokens = None;
        self.locals.iter_mut().for_each(|local| local.is_named = false);
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    /// An array is an [`Aggregate`]; a variable-length array is a pointer, set by [`Stmt::AllocateArray`].
    pub ty: Type,
    pub align: u32,
    /// Whether this is a `restrict` pointer.
    pub is_restrict: bool,
    /// Whether a debugger shows it: a variable, a parameter or the length of an array.
    pub is_named: bool,
}

/// The variant of the target's calling convention.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Convention {
    #[default]
    C,
    /// `aarch64_vector_pcs`. The SVE convention follows from the signature's types.
    VectorPcs,
    /// `pcs("aapcs")`: floats in core registers, whatever the target's default.
    SoftFloat,
    /// A CUDA `__global__` function.
    Kernel,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    #[default]
    Default,
    /// Declared `inline`.
    Hint,
    Always,
    Never,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FunctionAttributes {
    pub inlining: Inlining,
    /// The features in force, where a `target` attribute changes those of the command line.
    pub features: Option<crate::target::Features>,
    pub section: Option<Name>,
    pub align: Option<u32>,
    /// Emitted even if nothing refers to it.
    pub is_used: bool,
    pub is_cold: bool,
    pub is_noreturn: bool,
    pub no_stack_protector: bool,
    /// `#pragma STDC FP_CONTRACT OFF`.
    pub forbids_contraction: bool,
    /// The priority of a `constructor`; 65535 when none is written.
    pub constructor: Option<u16>,
    pub destructor: Option<u16>,
    /// CUDA's `__launch_bounds__`: the most threads per block, and the fewest blocks per multiprocessor.
    pub launch_bounds: Option<(u32, Option<u32>)>,
}
