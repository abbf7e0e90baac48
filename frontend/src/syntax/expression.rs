//! Expressions and decoded literals (C17 6.4.4, 6.4.5 and 6.5).

use super::{Block, Designator, Identifier, InitializerList, TypeName, TypeOrExpr};
use crate::source::Span;
use crate::with_stack_room;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr {
    pub kind: ExprKind,
    /// The token that diagnostics point at: the operator of an operation, the `(` of a call or cast, the `[` of a
    /// subscript, the `.` or `->` of a member access, and otherwise the first token.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExprKind {
    /// Also `__func__` and its relatives, and the name of every builtin whose arguments are all expressions.
    Identifier(Identifier),
    Integer(IntegerLiteral),
    Float(FloatLiteral),
    Character(CharacterLiteral),
    /// Adjacent literals are already joined.
    String(StringLiteral),
    /// The nth `__LINE__` of a function body, whose value is kept apart so that moving the body changes nothing.
    Line(u32),
    Bool(bool),
    Nullptr,
    Parenthesized(Box<Expr>),
    Unary(UnaryOperator, Box<Expr>),
    Binary(BinaryOperator, Box<Expr>, Box<Expr>),
    /// `a = b`, or `a op= b`.
    Assign(Option<BinaryOperator>, Box<Expr>, Box<Expr>),
    /// The middle operand is missing in `a ?: b`.
    Conditional(Box<Expr>, Option<Box<Expr>>, Box<Expr>),
    Call {
        callee: Box<Expr>,
        arguments: Vec<Expr>,
        close: Span,
    },
    Index(Box<Expr>, Box<Expr>),
    Member {
        base: Box<Expr>,
        member: Identifier,
        arrow: bool,
    },
    /// Also C++'s named casts and `T(e)`.
    Cast(Box<TypeName>, Box<Expr>),
    /// Also C++'s `T{...}` and `T()`.
    CompoundLiteral(Box<TypeName>, InitializerList),
    /// C++'s `{...}` as an argument, a returned value or the right side of an assignment.
    Braced(InitializerList),
    Sizeof(Box<TypeOrExpr>),
    Alignof(Box<TypeOrExpr>),
    /// The `default` association has no type.
    Generic(Box<TypeOrExpr>, Vec<(Option<TypeName>, Expr)>),
    Statement(Box<Block>),
    /// `&&label`.
    LabelAddress(Identifier),
    VaArg(Box<Expr>, Box<TypeName>),
    /// `__builtin_offsetof`; the first designator is a field.
    Offsetof(Box<TypeName>, Vec<Designator>),
    /// `__builtin_types_compatible_p`.
    TypesCompatible(Box<TypeName>, Box<TypeName>),
    /// `__builtin_convertvector`.
    ConvertVector(Box<Expr>, Box<TypeName>),
    /// `__builtin_bit_cast`.
    BitCast(Box<TypeName>, Box<Expr>),
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Plus,
    Minus,
    Complement,
    Not,
    Dereference,
    Address,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
    Real,
    Imaginary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    And,
    Xor,
    Or,
    LogicalAnd,
    LogicalOr,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntegerLiteral {
    pub value: u64,
    pub decimal: bool,
    /// Has a `u` suffix.
    pub unsigned: bool,
    /// The number of `l`s in the suffix.
    pub longs: u8,
    pub imaginary: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FloatLiteral {
    /// Decimal or hexadecimal, with any `0x` and exponent, without separators or suffix.
    pub digits: Box<str>,
    pub suffix: FloatSuffix,
    pub imaginary: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatSuffix {
    None,
    Float,
    Long,
    /// `f16`.
    Float16,
    /// `q`.
    Float128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Plain,
    Utf8,
    Utf16,
    Utf32,
    Wide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CharacterLiteral {
    pub encoding: Encoding,
    /// The code unit, zero-extended, or the bytes of a multi-character constant with the last one lowest.
    pub value: u32,
    pub multiple: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StringLiteral {
    pub encoding: Encoding,
    /// Code units of [`Encoding::unit_size`] bytes each, little-endian, without the terminator.
    pub bytes: Box<[u8]>,
}

impl Encoding {
    pub fn unit_size(self) -> usize {
        match self {
            Self::Plain | Self::Utf8 => 1,
            Self::Utf16 => 2,
            Self::Utf32 | Self::Wide => 4,
        }
    }
}

impl Drop for Expr {
    fn drop(&mut self) {
        if let ExprKind::Binary(_, left, _) = &mut self.kind
            && matches!(left.kind, ExprKind::Binary(..))
        {
            with_stack_room(|| left.kind = ExprKind::Error);
        }
    }
}

impl Expr {
    /// The expression's first token.
    pub fn start(&self) -> Span {
        use UnaryOperator::{PostDecrement, PostIncrement};
        let mut expr = self;
        while let ExprKind::Binary(_, first, _)
        | ExprKind::Assign(_, first, _)
        | ExprKind::Conditional(first, ..)
        | ExprKind::Call { callee: first, .. }
        | ExprKind::Index(first, _)
        | ExprKind::Member { base: first, .. }
        | ExprKind::Unary(PostIncrement | PostDecrement, first) = &expr.kind
        {
            expr = first;
        }
        expr.span
    }

    pub fn without_parentheses(&self) -> &Expr {
        let mut expr = self;
        while let ExprKind::Parenthesized(inner) = &expr.kind {
            expr = inner;
        }
        expr
    }
}
