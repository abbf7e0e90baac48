//! Representations: what is left of a C type once it has been checked.

use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntType {
    /// 8, 16, 32, 64 or 128.
    pub bits: u8,
    pub is_signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatType {
    /// `_Float16` and `__fp16`.
    F16,
    BF16,
    F32,
    F64,
    /// x87 extended precision, stored in 16 bytes.
    F80,
    F128,
}

impl FloatType {
    /// The bytes that a value occupies in memory.
    pub fn size(self) -> u32 {
        match self {
            Self::F16 | Self::BF16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
            Self::F80 | Self::F128 => 16,
        }
    }
}

/// A lane of a vector, or a part of a complex number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(IntType),
    Float(FloatType),
}

impl Scalar {
    /// The bytes that a value occupies in memory.
    pub fn size(self) -> u32 {
        match self {
            Self::Int(int) => u32::from(int.bits / 8),
            Self::Float(float) => float.size(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// One byte that holds 0 or 1. Arithmetic treats it as an unsigned 8-bit integer.
    Bool,
    Int(IntType),
    Float(FloatType),
    /// Any pointer; in CUDA, a generic one.
    Pointer,
    Complex(Scalar),
    /// A GNU, NEON or SSE vector. It occupies its lanes' size rounded up to a power of two.
    Vector {
        element: Scalar,
        lanes: u16,
    },
    /// An SVE vector (`count` is 1) or a tuple of them.
    Scalable {
        element: Scalar,
        count: u8,
    },
    /// `svbool_t` (`count` is 1) or a tuple of them.
    Predicate {
        count: u8,
    },
    /// `svcount_t`.
    PredicateCounter,
    /// A structure, union or array.
    Aggregate(Arc<Aggregate>),
}

impl Type {
    /// C's `int`.
    pub const INT: Self = Self::int(32, true);

    pub const fn int(bits: u8, is_signed: bool) -> Self {
        Self::Int(IntType { bits, is_signed })
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Int(int) => Self::Int(int),
            Scalar::Float(float) => Self::Float(float),
        }
    }
}

/// As much of a structure, union or array as copying it and passing it need.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Aggregate {
    pub size: u64,
    pub align: u32,
    /// The alignment without any `aligned` attribute on the type itself, which is what the Arm conventions go by.
    pub natural_align: u32,
    pub has_flexible_array: bool,
    /// It holds nothing but fixed-length SVE vectors and predicates, and few enough that registers might hold them:
    /// a Pure Scalable Type of AAPCS64 5.11.
    pub is_pure_scalable: bool,
    /// The largest array in it that the stack protector in force cares about.
    pub buffer: Option<Buffer>,
    /// Every member that is not itself an aggregate, through nested records, arrays and all arms of unions. A bit-field
    /// is one 8-bit integer for each byte it touches. A fixed-length SVE member has its sizeless type.
    /// Empty when `size` is above [`Self::LEAF_LIMIT`], unless it `is_pure_scalable`.
    pub leaves: Vec<Leaf>,
    /// The unions at any depth, itself included, in which something shares the bytes of an x87 `long double`. Only for
    /// these does System V care how leaves are grouped. Empty unless `size` is that of a `long double`.
    pub x87_unions: Vec<Union>,
}

impl Aggregate {
    /// No convention looks inside any other aggregate of more bytes than this.
    pub const LEAF_LIMIT: u64 = 64;
    /// The Z and P registers that carry arguments.
    pub const SCALABLE_LEAF_LIMIT: u64 = 8 + 4;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Buffer {
    Small,
    Large,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Leaf {
    pub offset: u32,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Union {
    /// The leaves of each member, in order.
    pub arms: Vec<Vec<Leaf>>,
}
