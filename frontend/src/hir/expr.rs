//! Expressions. Each yields a value; an lvalue is its address, or a [`Place`] where it is read or written.
//!
//! Operands are evaluated from left to right. A node that is reached twice is evaluated twice.

use super::{Atomic, Builtin, Convention, LabelId, LocalId, StmtId, Symbol, Type};

index_vec::define_index_type! {
    pub struct ExprId = u32;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
}

// There is about one node for each token, and lowering reads them while they are still in the cache.
const _: () = assert!(size_of::<Expr>() <= 48);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// An integer, `Bool`, pointer or float, by its bits. Bits beyond the type's width are ignored.
    Constant(u128),
    /// All bits zero, in any type; of type `Void`, an expression that does nothing.
    Zero,
    /// An indeterminate scalar or vector.
    Undefined,
    /// The function's `n`th `__LINE__` that is only data, as an `int`. Its value is filled in when the module is written.
    Line(u32),
    LocalAddress(LocalId),
    SymbolAddress(Symbol),
    LabelAddress(LabelId),
    /// The address of a temporary that holds the value, as `f().member` needs.
    Materialize(ExprId),
    /// A pointer plus a constant number of bytes.
    Offset(ExprId, i64),
    /// `pointer + index * scale` bytes. The index is an integer of any width, extended as its type says.
    Index {
        pointer: ExprId,
        index: ExprId,
        scale: i64,
    },

    /// The value, of this node's type, in a place.
    Load(Place),
    /// Stores a value of this node's type and yields it (for a bit-field, as narrowed).
    Store(Place, ExprId),
    /// Compound assignment, increment or decrement of a place of this node's type.
    Update(Box<Update>),
    /// In [`Update::compute`]: the value that the place held.
    UpdateOld,
    /// In [`Update::compute`]: the value of [`Update::operand`].
    UpdateOperand,

    /// Converts a value as C does: between `Bool`, integers, floats, pointers and complex numbers, lane by lane between
    /// vectors of one length, or from anything to `Void`.
    Convert(ExprId),
    /// The same bytes as another type of the same size.
    Bitcast(ExprId),
    Unary(UnaryOp, ExprId),
    /// Both operands have this node's type, except that a scalar shift count is any integer, and that one operand of
    /// complex arithmetic may be real.
    Binary(BinaryOp, ExprId, ExprId),
    /// Compares operands of one type. Yields 0 or 1 in this node's type; for vectors, 0 or -1 in each lane.
    Compare(Comparison, ExprId, ExprId),
    /// `!`, `&&` and `||` take scalars of any type, compare them with zero and yield 0 or 1 in this node's type.
    Not(ExprId),
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    /// `?:`. The condition is any scalar, and the arms have this node's type.
    Conditional {
        condition: ExprId,
        then: ExprId,
        otherwise: ExprId,
    },
    /// Discards the first value and yields the second.
    Comma(ExprId, ExprId),
    /// Runs the statements and yields the value, all in one scope: a statement expression, or a compound literal.
    Block {
        statements: Box<[StmtId]>,
        value: Option<ExprId>,
    },

    /// A vector from all its lanes, or a complex number from its two parts.
    Compose(Vec<ExprId>),
    /// A vector with the value in every lane.
    Splat(ExprId),
    Lane {
        vector: ExprId,
        index: ExprId,
    },
    /// Lanes picked from two vectors of one type, numbered through both; `None` is any value.
    Shuffle {
        first: ExprId,
        second: ExprId,
        lanes: Box<[Option<u16>]>,
    },

    Call(Box<Call>),
    Builtin(Builtin, Box<[ExprId]>),
    Atomic(Box<Atomic>),
    /// Arguments have the parameters' types; immediates are `Constant`s.
    Intrinsic(crate::intrinsics::IntrinsicId, Vec<ExprId>),
}

/// Memory that is read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub address: ExprId,
    /// What the address is known to be a multiple of.
    pub align: u32,
    pub is_volatile: bool,
    /// An `_Atomic` object: accesses are sequentially consistent.
    pub is_atomic: bool,
    /// Whether the object may have another type than the access: through a union member, or a `may_alias` type.
    pub may_alias: bool,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Whole,
    BitField(BitField),
    /// One lane of the vector of `lanes` lanes at the address.
    Lane {
        index: ExprId,
        lanes: u16,
    },
}

/// Some bits of the `size` bytes at a place's address, which are all that an access may touch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// From 1 to 17; best a power of two.
    pub size: u8,
    /// The bits allocated before this field: from the low end on little-endian targets, else from the high end.
    pub offset: u8,
    pub width: u8,
}

/// Evaluates `operand`, then the place's address, then stores `compute`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Update {
    pub place: Place,
    pub operand: Option<ExprId>,
    /// The new value, from `UpdateOld` and `UpdateOperand`. It has no effects: an atomic update may repeat it.
    pub compute: ExprId,
    /// Whether the expression yields the old value, as postfix operators do.
    pub yields_old: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    /// `~`: of a complex number, its conjugate.
    Complement,
    RealPart,
    ImaginaryPart,
}

/// Signedness comes from the operands' type. Signed scalar overflow is undefined unless `-fwrapv` is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// A division known to leave no remainder, as in a difference of pointers.
    DivideExact,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// `isunordered`.
    Unordered,
    /// `islessgreater`.
    LessGreater,
}

/// A call, whose result has the node's type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    /// A pointer; a direct call has a `SymbolAddress`.
    pub callee: ExprId,
    /// Converted to the parameters' types, or promoted. A transparent union is passed as its first member.
    pub arguments: Vec<ExprId>,
    /// For a variadic callee, how many parameters it names. Without a prototype, this is `None`.
    pub fixed_arguments: Option<u32>,
    pub has_prototype: bool,
    pub convention: Convention,
    pub is_noreturn: bool,
    /// `setjmp` and its kin.
    pub returns_twice: bool,
}
