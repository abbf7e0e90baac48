//! The types of IR values. Integers have no sign: operations do.

/// A scalar type, or the element of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Scalar {
    /// The result of a scalar comparison. It is never loaded or stored, and is never a lane.
    Bool,
    I8,
    I16,
    I32,
    I64,
    I128,
    F16,
    Bf16,
    F32,
    F64,
    /// x87 extended precision; sixteen bytes in memory.
    F80,
    F128,
    /// A pointer on a 32-bit target. Pointers are never lanes.
    Ptr32,
    Ptr64,
}

impl Scalar {
    pub fn bits(self) -> u32 {
        match self {
            Scalar::Bool => 1,
            Scalar::I8 => 8,
            Scalar::I16 | Scalar::F16 | Scalar::Bf16 => 16,
            Scalar::I32 | Scalar::F32 | Scalar::Ptr32 => 32,
            Scalar::I64 | Scalar::F64 | Scalar::Ptr64 => 64,
            Scalar::F80 => 80,
            Scalar::I128 | Scalar::F128 => 128,
        }
    }

    /// The size in memory.
    pub fn bytes(self) -> u32 {
        match self {
            Scalar::Bool | Scalar::I8 => 1,
            Scalar::I16 | Scalar::F16 | Scalar::Bf16 => 2,
            Scalar::I32 | Scalar::F32 | Scalar::Ptr32 => 4,
            Scalar::I64 | Scalar::F64 | Scalar::Ptr64 => 8,
            Scalar::I128 | Scalar::F80 | Scalar::F128 => 16,
        }
    }

    pub fn int(bits: u32) -> Scalar {
        match bits {
            1 => Scalar::Bool,
            8 => Scalar::I8,
            16 => Scalar::I16,
            32 => Scalar::I32,
            64 => Scalar::I64,
            128 => Scalar::I128,
            _ => panic!("the IR has no {bits}-bit integer"),
        }
    }

    /// Includes `Bool`, but not pointers.
    pub fn is_int(self) -> bool {
        self <= Scalar::I128
    }

    pub fn is_float(self) -> bool {
        (Scalar::F16..=Scalar::F128).contains(&self)
    }

    pub fn is_pointer(self) -> bool {
        self >= Scalar::Ptr32
    }

    /// All bits set.
    pub fn mask(self) -> u128 {
        u128::MAX >> (128 - self.bits())
    }

    /// Only the highest bit set.
    pub fn sign_bit(self) -> u128 {
        1 << (self.bits() - 1)
    }

    /// Reads `bits` as a two's complement number of this width.
    pub fn signed(self, bits: u128) -> i128 {
        let unused = 128 - self.bits();
        (bits << unused) as i128 >> unused
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Scalar(Scalar),
    /// A fixed number of lanes. Lane `i` is at the `i`th lowest address in either byte order.
    Vector(Scalar, u16),
    /// One SVE data register full of lanes.
    Scalable(Scalar),
    /// `svbool_t`: one bit for each byte of a scalable vector.
    Predicate,
    /// `svcount_t`.
    Counter,
    /// Two to four registers of one type. Tuples exist only until flattening.
    Tuple(TuplePart, u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TuplePart {
    Vector(Scalar, u8),
    Scalable(Scalar),
    Predicate,
}

impl From<TuplePart> for Type {
    fn from(part: TuplePart) -> Type {
        match part {
            TuplePart::Vector(lane, count) => Type::Vector(lane, count.into()),
            TuplePart::Scalable(lane) => Type::Scalable(lane),
            TuplePart::Predicate => Type::Predicate,
        }
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Type {
        Type::Scalar(scalar)
    }
}

/// A size in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Size {
    Fixed(u64),
    /// Bytes for each 128 bits of the SVE vector length: 16 for a vector, 2 for a predicate.
    Scalable(u64),
}

impl Type {
    pub const BOOL: Type = Type::Scalar(Scalar::Bool);
    pub const I8: Type = Type::Scalar(Scalar::I8);
    pub const I16: Type = Type::Scalar(Scalar::I16);
    pub const I32: Type = Type::Scalar(Scalar::I32);
    pub const I64: Type = Type::Scalar(Scalar::I64);
    pub const I128: Type = Type::Scalar(Scalar::I128);
    pub const F16: Type = Type::Scalar(Scalar::F16);
    pub const BF16: Type = Type::Scalar(Scalar::Bf16);
    pub const F32: Type = Type::Scalar(Scalar::F32);
    pub const F64: Type = Type::Scalar(Scalar::F64);
    pub const F80: Type = Type::Scalar(Scalar::F80);
    pub const F128: Type = Type::Scalar(Scalar::F128);

    pub fn int(bits: u32) -> Type {
        Type::Scalar(Scalar::int(bits))
    }

    pub fn pointer(target: &crate::target::Target) -> Type {
        Type::Scalar(if target.pointer_size() == 4 { Scalar::Ptr32 } else { Scalar::Ptr64 })
    }

    /// The scalar itself, or the type of each lane; `Bool` for predicates and counters.
    pub fn lane(self) -> Scalar {
        match self {
            Type::Scalar(lane) | Type::Vector(lane, _) | Type::Scalable(lane) => lane,
            Type::Predicate | Type::Counter => Scalar::Bool,
            Type::Tuple(TuplePart::Vector(lane, _) | TuplePart::Scalable(lane), _) => lane,
            Type::Tuple(TuplePart::Predicate, _) => Scalar::Bool,
        }
    }

    /// The number of lanes of a fixed vector, and 1 for any other type.
    pub fn lane_count(self) -> u32 {
        if let Type::Vector(_, count) = self { count.into() } else { 1 }
    }

    /// The same shape with another lane type.
    pub fn with_lane(self, lane: Scalar) -> Type {
        match self {
            Type::Scalar(_) => Type::Scalar(lane),
            Type::Vector(_, count) => Type::Vector(lane, count),
            Type::Scalable(_) => Type::Scalable(lane),
            _ => panic!("{self:?} has no lane type to replace"),
        }
    }

    /// The same shape with integer lanes of the same width.
    pub fn as_int(self) -> Type {
        self.with_lane(Scalar::int(self.lane().bits()))
    }

    /// What comparing two values of this type gives: a `Bool`, lanes of all ones or zeros, or a predicate.
    pub fn comparison(self) -> Type {
        match self {
            Type::Vector(..) => self.as_int(),
            Type::Scalable(_) => Type::Predicate,
            _ => Type::BOOL,
        }
    }

    pub fn is_scalar(self) -> bool {
        matches!(self, Type::Scalar(_))
    }

    /// Whether this is a vector of fixed length.
    pub fn is_vector(self) -> bool {
        matches!(self, Type::Vector(..))
    }

    #[inline]
    pub fn size(self) -> Size {
        match self {
            Type::Scalar(lane) | Type::Vector(lane, _) => Size::Fixed((lane.bytes() * self.lane_count()).into()),
            Type::Scalable(_) => Size::Scalable(16),
            Type::Predicate | Type::Counter => Size::Scalable(2),
            Type::Tuple(TuplePart::Vector(lane, lanes), count) => {
                Size::Fixed(u64::from(lane.bytes()) * u64::from(lanes) * u64::from(count))
            }
            Type::Tuple(TuplePart::Scalable(_), count) => Size::Scalable(16 * u64::from(count)),
            Type::Tuple(TuplePart::Predicate, count) => Size::Scalable(2 * u64::from(count)),
        }
    }

    /// The size in bytes, unless it depends on the SVE vector length.
    pub fn fixed_size(self) -> Option<u64> {
        if let Size::Fixed(bytes) = self.size() { Some(bytes) } else { None }
    }
}
