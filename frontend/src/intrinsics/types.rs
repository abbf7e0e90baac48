//! The types in intrinsic signatures. The checker maps them to and from C types, and lowering to IR types.
//!
//! The build script shares this file, so it depends on nothing else in the crate.

use std::fmt;

/// A scalar type, or the type of a vector's lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Bool,
    S8,
    S16,
    S32,
    /// `int64_t`, whichever C type that is.
    S64,
    S128,
    U8,
    U16,
    U32,
    U64,
    U128,
    /// The polynomial types are unsigned integers in C; only their vectors are distinct.
    P8,
    P16,
    P64,
    P128,
    F16,
    Bf16,
    F32,
    F64,
    /// Plain `char`.
    Char,
    LongLong,
    UnsignedLongLong,
}

/// How the bits of an [`Element`] are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Bool,
    Signed,
    Unsigned,
    Polynomial,
    Float,
    BrainFloat,
}

/// Each element in declaration order, with its name in the tables, its class and its width.
pub const ELEMENTS: [(Element, &str, Class, u32); 22] = [
    (Element::Bool, "bool", Class::Bool, 8),
    (Element::S8, "s8", Class::Signed, 8),
    (Element::S16, "s16", Class::Signed, 16),
    (Element::S32, "s32", Class::Signed, 32),
    (Element::S64, "s64", Class::Signed, 64),
    (Element::S128, "s128", Class::Signed, 128),
    (Element::U8, "u8", Class::Unsigned, 8),
    (Element::U16, "u16", Class::Unsigned, 16),
    (Element::U32, "u32", Class::Unsigned, 32),
    (Element::U64, "u64", Class::Unsigned, 64),
    (Element::U128, "u128", Class::Unsigned, 128),
    (Element::P8, "p8", Class::Polynomial, 8),
    (Element::P16, "p16", Class::Polynomial, 16),
    (Element::P64, "p64", Class::Polynomial, 64),
    (Element::P128, "p128", Class::Polynomial, 128),
    (Element::F16, "f16", Class::Float, 16),
    (Element::Bf16, "bf16", Class::BrainFloat, 16),
    (Element::F32, "f32", Class::Float, 32),
    (Element::F64, "f64", Class::Float, 64),
    (Element::Char, "char", Class::Signed, 8),
    (Element::LongLong, "llong", Class::Signed, 64),
    (Element::UnsignedLongLong, "ullong", Class::Unsigned, 64),
];

impl Element {
    pub fn class(self) -> Class {
        ELEMENTS[self as usize].2
    }

    pub fn bits(self) -> u32 {
        ELEMENTS[self as usize].3
    }

    pub fn is_float(self) -> bool {
        matches!(self.class(), Class::Float | Class::BrainFloat)
    }

    /// The stem of Arm's type names: `int8`, `float32`.
    fn stem(self) -> String {
        let class = match self.class() {
            Class::Bool => return "bool".into(),
            Class::Signed => "int",
            Class::Unsigned => "uint",
            Class::Polynomial => "poly",
            Class::Float => "float",
            Class::BrainFloat => "bfloat",
        };
        format!("{class}{}", self.bits())
    }
}

/// The type of an intrinsic's parameter or result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Scalar(Element),
    /// A fixed vector with this many lanes.
    Vector(Element, u8),
    /// An SVE data vector.
    Scalable(Element),
    /// `svbool_t`.
    Predicate,
    /// `svcount_t`.
    Counter,
    /// Several values of one type. In C, a tuple of scalable vectors or predicates is a built-in type, and a tuple
    /// of fixed vectors is the struct that [`Type::tag`] names.
    Tuple(Box<Type>, u8),
    /// The C struct with this tag, whose memory holds a value of the inner type.
    Record(Box<str>, Box<Type>),
    Pointer {
        pointee: Box<Type>,
        is_const: bool,
    },
}

impl Type {
    /// The tag of the struct that stands for this type in C, if one does.
    pub fn tag(&self) -> Option<String> {
        match self {
            Type::Record(tag, _) => Some(tag.to_string()),
            Type::Tuple(member, _) if matches!(**member, Type::Vector(..)) => Some(self.to_string()),
            _ => None,
        }
    }

    fn stem(&self) -> String {
        match self {
            Type::Scalar(element) => element.stem(),
            Type::Vector(element, lanes) => format!("{}x{lanes}", element.stem()),
            Type::Scalable(element) => format!("sv{}", element.stem()),
            Type::Predicate => "svbool".into(),
            Type::Counter => "svcount".into(),
            Type::Tuple(member, count) => format!("{}x{count}", member.stem()),
            Type::Void | Type::Record(..) | Type::Pointer { .. } => self.to_string(),
        }
    }
}

/// Spells the type in C, with the names of Arm's headers for vectors.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Void => f.write_str("void"),
            Type::Scalar(Element::Bool) => f.write_str("bool"),
            Type::Scalar(Element::Char) => f.write_str("char"),
            Type::Scalar(Element::F32) => f.write_str("float"),
            Type::Scalar(Element::F64) => f.write_str("double"),
            Type::Scalar(Element::LongLong) => f.write_str("long long"),
            Type::Scalar(Element::UnsignedLongLong) => f.write_str("unsigned long long"),
            Type::Record(tag, _) => f.write_str(tag),
            Type::Pointer { pointee, is_const } => write!(f, "{}{pointee} *", if *is_const { "const " } else { "" }),
            _ => write!(f, "{}_t", self.stem()),
        }
    }
}

/// The values that a constant parameter accepts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Immediate {
    Any,
    /// The multiples of `step` from `low` to `high`, inclusive.
    Range {
        low: i64,
        high: i64,
        step: i64,
    },
    OneOf(Vec<i64>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Parameter {
    pub ty: Type,
    /// Present if the argument must be an integer constant expression.
    pub immediate: Option<Immediate>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub result: Type,
}
