//! C types, and their sizes and layouts on a target.
//!
//! A [`Type`] is a hash-consed handle that says nothing about where or when it was made, so the same declaration gives
//! an equal type in every run of the skeleton pass. Records and enumerations are only named here, by [`TagId`]; their
//! definitions are looked up. `==` also compares typedef names; C's notion of sameness is [`Type::same`].

mod compatible;
mod display;
mod intern;
mod model;
mod record;

pub use intern::Type;
pub use model::{DataModel, Layout};
pub use record::{Field, FieldRequest, Record, RecordRequest};

use crate::Name;
use crate::hir::Convention;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// The type of a declaration that was already reported as invalid.
    Error,
    Void,
    Int(IntKind),
    Float(FloatKind),
    /// Of a plain floating type or, as in GNU C, an integer type.
    Complex(Type),
    /// The underlying type is missing where the enumeration was mentioned before its definition.
    Enum(TagId, Option<IntKind>),
    Record(TagId),
    Pointer(Type),
    Reference(Type),
    Nullptr,
    /// The qualifiers of an array are those of its element.
    Array(Type, Length),
    Function(FunctionType),
    Vector(VectorType),
    Scalable(ScalableType),
}

/// In order of conversion rank, the signed type before the unsigned one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum IntKind {
    Bool,
    Char,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    UnsignedInt,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Int128,
    UnsignedInt128,
}

/// In order of conversion rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum FloatKind {
    BFloat16,
    Float16,
    /// A storage format: arithmetic on it is done in `float`.
    Fp16,
    Float,
    Double,
    LongDouble,
    Float128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Unknown,
    Fixed(u64),
    /// The index of the hidden local variable that holds the number of elements.
    Variable(u32),
    /// Variable, in a prototype, where it is never evaluated.
    Star,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub result: Type,
    /// Adjusted and unqualified. An old-style definition has its promoted parameter types here, and no prototype.
    pub parameters: Box<[Type]>,
    pub variadic: bool,
    pub prototyped: bool,
    pub convention: Convention,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VectorType {
    pub element: Type,
    pub lanes: u32,
    pub flavor: VectorFlavor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorFlavor {
    /// `vector_size`.
    Gnu,
    /// `ext_vector_type`, whose lane count need not be a power of two.
    Extended,
    Neon,
    NeonPolynomial,
    /// `arm_sve_vector_bits` on a data vector.
    FixedSve,
    /// `arm_sve_vector_bits` on `svbool_t`.
    FixedPredicate,
}

/// A sizeless SVE type: one register, or a tuple of two to four.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ScalableType {
    pub element: ScalableElement,
    pub count: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScalableElement {
    Predicate,
    Counter,
    Int { bits: u8, signed: bool },
    Float(FloatKind),
}

/// The identity of a struct, union or enumeration, which edits elsewhere in the file leave alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TagId {
    pub kind: TagKind,
    pub name: Option<Name>,
    pub origin: TagOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TagKind {
    Struct,
    Union,
    Enum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TagOrigin {
    /// Its name identifies it at file scope.
    File,
    /// Unnamed or inside a prototype: the nth such type of the file-scope declaration that introduces `owner`.
    Declaration { owner: Name, ordinal: u32 },
    /// The nth type declared in the function being checked.
    Block(u32),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Enumeration {
    pub ty: Type,
    pub enumerators: Vec<(Name, i128)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers(u8);

impl Qualifiers {
    pub const NONE: Self = Self(0);
    pub const CONST: Self = Self(1);
    pub const VOLATILE: Self = Self(2);
    pub const RESTRICT: Self = Self(4);
    pub const ATOMIC: Self = Self(8);

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl std::ops::BitOr for Qualifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl IntKind {
    const ALL: [Self; 14] = {
        use IntKind::*;
        [
            Bool,
            Char,
            SignedChar,
            UnsignedChar,
            Short,
            UnsignedShort,
            Int,
            UnsignedInt,
            Long,
            UnsignedLong,
            LongLong,
            UnsignedLongLong,
            Int128,
            UnsignedInt128,
        ]
    };

    pub fn to_unsigned(self) -> Self {
        match self {
            Self::Char | Self::SignedChar => Self::UnsignedChar,
            Self::Short => Self::UnsignedShort,
            Self::Int => Self::UnsignedInt,
            Self::Long => Self::UnsignedLong,
            Self::LongLong => Self::UnsignedLongLong,
            Self::Int128 => Self::UnsignedInt128,
            unsigned => unsigned,
        }
    }
}

impl Type {
    pub fn complex(self) -> Type {
        Type::new(TypeKind::Complex(self.plain()))
    }

    /// The type of each part of a complex type; any other type is its own.
    pub fn real(self) -> Type {
        if let TypeKind::Complex(part) = *self.kind() { part } else { self }
    }

    pub fn array(self, length: Length) -> Type {
        Type::new(TypeKind::Array(self, length))
    }

    pub fn vector(self, lanes: u32, flavor: VectorFlavor) -> Type {
        Type::new(TypeKind::Vector(VectorType { element: self.plain(), lanes, flavor }))
    }

    pub fn function(self, parameters: &[Type], variadic: bool) -> Type {
        let (parameters, convention) = (parameters.into(), Convention::C);
        Type::new(TypeKind::Function(FunctionType { result: self, parameters, variadic, prototyped: true, convention }))
    }

    /// Whether the two are the same C type, whatever typedefs name them.
    pub fn same(self, other: Type) -> bool {
        self.canonical() == other.canonical()
    }

    /// The canonical type without its own qualifiers.
    pub fn plain(self) -> Type {
        self.canonical().unqualified()
    }

    /// The integer type, or an enumeration's underlying one.
    pub fn int_kind(self) -> Option<IntKind> {
        match *self.kind() {
            TypeKind::Int(kind) => Some(kind),
            TypeKind::Enum(_, underlying) => Some(underlying.unwrap_or(IntKind::UnsignedInt)),
            _ => None,
        }
    }

    pub fn float_kind(self) -> Option<FloatKind> {
        if let TypeKind::Float(kind) = *self.kind() { Some(kind) } else { None }
    }

    pub fn pointee(self) -> Option<Type> {
        if let TypeKind::Pointer(pointee) = *self.kind() { Some(pointee) } else { None }
    }

    pub fn referent(self) -> Option<Type> {
        if let TypeKind::Reference(referent) = *self.kind() { Some(referent) } else { None }
    }

    pub fn as_array(self) -> Option<(Type, Length)> {
        if let TypeKind::Array(element, length) = *self.kind() { Some((element, length)) } else { None }
    }

    pub fn as_function(self) -> Option<&'static FunctionType> {
        if let TypeKind::Function(function) = self.kind() { Some(function) } else { None }
    }

    pub fn as_vector(self) -> Option<VectorType> {
        if let TypeKind::Vector(vector) = *self.kind() { Some(vector) } else { None }
    }

    pub fn as_scalable(self) -> Option<ScalableType> {
        if let TypeKind::Scalable(scalable) = *self.kind() { Some(scalable) } else { None }
    }

    pub fn as_record(self) -> Option<TagId> {
        if let TypeKind::Record(tag) = *self.kind() { Some(tag) } else { None }
    }

    pub fn tag(self) -> Option<TagId> {
        if let TypeKind::Record(tag) | TypeKind::Enum(tag, _) = *self.kind() { Some(tag) } else { None }
    }

    pub fn is_error(self) -> bool {
        matches!(self.kind(), TypeKind::Error)
    }

    pub fn is_void(self) -> bool {
        matches!(self.kind(), TypeKind::Void)
    }

    pub fn is_bool(self) -> bool {
        self.int_kind() == Some(IntKind::Bool)
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind(), TypeKind::Int(_) | TypeKind::Enum(..))
    }

    pub fn is_character(self) -> bool {
        matches!(self.kind(), TypeKind::Int(IntKind::Char | IntKind::SignedChar | IntKind::UnsignedChar))
    }

    pub fn is_float(self) -> bool {
        matches!(self.kind(), TypeKind::Float(_))
    }

    pub fn is_complex(self) -> bool {
        matches!(self.kind(), TypeKind::Complex(_))
    }

    pub fn is_real(self) -> bool {
        self.is_integer() || self.is_float()
    }

    pub fn is_arithmetic(self) -> bool {
        self.is_real() || self.is_complex()
    }

    pub fn is_pointer(self) -> bool {
        matches!(self.kind(), TypeKind::Pointer(_))
    }

    pub fn is_nullptr(self) -> bool {
        matches!(self.kind(), TypeKind::Nullptr)
    }

    pub fn is_scalar(self) -> bool {
        self.is_arithmetic() || self.is_pointer() || self.is_nullptr()
    }

    pub fn is_array(self) -> bool {
        matches!(self.kind(), TypeKind::Array(..))
    }

    pub fn is_function(self) -> bool {
        matches!(self.kind(), TypeKind::Function(_))
    }

    pub fn is_record(self) -> bool {
        matches!(self.kind(), TypeKind::Record(_))
    }

    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector(_))
    }

    pub fn is_sizeless(self) -> bool {
        matches!(self.kind(), TypeKind::Scalable(_))
    }

    /// Whether this is `svbool_t`.
    pub fn is_predicate(self) -> bool {
        self.as_scalable() == Some(ScalableType { element: ScalableElement::Predicate, count: 1 })
    }

    pub fn is_const(self) -> bool {
        self.qualifiers().contains(Qualifiers::CONST)
    }

    pub fn is_volatile(self) -> bool {
        self.qualifiers().contains(Qualifiers::VOLATILE)
    }

    pub fn is_atomic(self) -> bool {
        self.qualifiers().contains(Qualifiers::ATOMIC)
    }

    /// The element left once every array level is removed.
    pub fn innermost_element(self) -> Type {
        self.as_array().map_or(self, |(element, _)| element.innermost_element())
    }

    /// Whether the size of this type is known only at run time.
    pub fn is_variable_length(self) -> bool {
        self.as_array().is_some_and(|(element, length)| {
            matches!(length, Length::Variable(_) | Length::Star) || element.is_variable_length()
        })
    }

    /// Whether a variable length array appears anywhere in the declarator (C17 6.7.6p3).
    pub fn is_variably_modified(self) -> bool {
        match self.kind() {
            TypeKind::Array(_, Length::Variable(_) | Length::Star) => true,
            TypeKind::Array(inner, _) | TypeKind::Pointer(inner) | TypeKind::Reference(inner) => {
                inner.is_variably_modified()
            }
            TypeKind::Function(function) => function.result.is_variably_modified(),
            _ => false,
        }
    }
}
