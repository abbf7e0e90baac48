//! What an intrinsic does: a typed expression that lowering turns into IR.
//!
//! The build script has already applied the axes and macros of the family, so only immediates, lane numbers and the
//! target are left to fill in. It shares this file, which therefore depends only on the signature types.

use super::types::Type;

/// An expression that gives an IR value, or nothing if its type is `void`.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// The parameters are numbered first, then each `Let`.
    Variable(u8),
    /// Gives a variable the first meaning's value, then evaluates the second.
    Let(u8, Box<Meaning>, Box<Meaning>),
    /// The first meaning if the formula is not zero.
    Choose(Formula, Box<Meaning>, Box<Meaning>),
    /// The formula gives the bits of each lane.
    Constant(Type, Formula),
    /// A generic opcode or one of the notation's own operations, such as `load`.
    Generic {
        name: Box<str>,
        ty: Type,
        operands: Vec<Meaning>,
    },
    Target {
        name: Box<str>,
        ty: Type,
        effects: Effects,
        operands: Vec<Meaning>,
    },
    /// A lane of a vector or a member of a tuple.
    Extract(Type, Box<Meaning>, Formula),
    /// The first meaning, with one lane or member replaced by the second.
    Insert(Box<Meaning>, Formula, Box<Meaning>),
    /// The formula gives the source of each lane among those of one or two operands.
    Shuffle(Type, Vec<Meaning>, Formula),
    /// A vector or tuple, evaluating the meaning for each lane or member.
    Each(Type, Box<Meaning>),
}

/// What a target operation does besides computing its result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effects {
    #[default]
    Pure,
    Reads,
    Writes,
    Convergent,
}

/// An integer that is known when a call is expanded.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Number(i64),
    /// The argument at this position.
    Immediate(u8),
    /// The number of the lane or member being computed.
    Lane,
    IsAarch64,
    IsBigEndian,
    Binary(Operator, Box<Formula>, Box<Formula>),
    Choose(Box<Formula>, Box<Formula>, Box<Formula>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Both,
    Either,
    Minimum,
    Maximum,
}

/// Each operator in declaration order, with its spelling and its precedence; 0 marks a function.
pub const OPERATORS: [(Operator, &str, u8); 20] = [
    (Operator::Add, "+", 9),
    (Operator::Subtract, "-", 9),
    (Operator::Multiply, "*", 10),
    (Operator::Divide, "/", 10),
    (Operator::Remainder, "%", 10),
    (Operator::ShiftLeft, "<<", 8),
    (Operator::ShiftRight, ">>", 8),
    (Operator::And, "&", 5),
    (Operator::Or, "|", 3),
    (Operator::Xor, "^", 4),
    (Operator::Equal, "==", 6),
    (Operator::NotEqual, "!=", 6),
    (Operator::Less, "<", 7),
    (Operator::LessOrEqual, "<=", 7),
    (Operator::Greater, ">", 7),
    (Operator::GreaterOrEqual, ">=", 7),
    (Operator::Both, "&&", 2),
    (Operator::Either, "||", 1),
    (Operator::Minimum, "min", 0),
    (Operator::Maximum, "max", 0),
];

impl Operator {
    pub fn apply(self, left: i64, right: i64) -> i64 {
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        match self {
            Operator::Add => left.wrapping_add(right),
            Operator::Subtract => left.wrapping_sub(right),
            Operator::Multiply => left.wrapping_mul(right),
            Operator::Divide => left / right,
            Operator::Remainder => left % right,
            Operator::ShiftLeft => left.unbounded_shl(count),
            Operator::ShiftRight => left.unbounded_shr(count),
            Operator::And => left & right,
            Operator::Or => left | right,
            Operator::Xor => left ^ right,
            Operator::Equal => (left == right).into(),
            Operator::NotEqual => (left != right).into(),
            Operator::Less => (left < right).into(),
            Operator::LessOrEqual => (left <= right).into(),
            Operator::Greater => (left > right).into(),
            Operator::GreaterOrEqual => (left >= right).into(),
            Operator::Both => (left != 0 && right != 0).into(),
            Operator::Either => (left != 0 || right != 0).into(),
            Operator::Minimum => left.min(right),
            Operator::Maximum => left.max(right),
        }
    }
}
