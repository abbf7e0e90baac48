//! Physical registers, described the same way on every CPU.
//!
//! A register occupies one or more *units*, and two registers overlap exactly when they share a unit. Units 0..32 are
//! the general bank, 32..96 the vector bank and 96..128 the predicate bank.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use vcc_lowering::ir::Convention;

/// A set of registers between which a plain move is possible.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bank {
    General,
    Vector,
    Predicate,
}

impl Bank {
    pub const ALL: [Bank; 3] = [Bank::General, Bank::Vector, Bank::Predicate];

    pub const fn first_unit(self) -> u8 {
        match self {
            Bank::General => 0,
            Bank::Vector => 32,
            Bank::Predicate => 96,
        }
    }
}

/// The bank that holds a value and how much of a register it fills, which decides how it is moved and spilled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum RegClass {
    /// A whole general register, whatever the width of the integer in it.
    General,
    /// The low 64 bits of a V or XMM register: scalar floats and short vectors.
    Vector64,
    Vector128,
    Vector256,
    Vector512,
    /// An SVE Z register.
    ScalableVector,
    /// An SVE P or PN register.
    ScalablePredicate,
    /// An AVX-512 K register.
    Mask,
    /// An ARM S register: one unit.
    Single,
    /// An ARM D register: two units.
    Double,
    /// An ARM Q register: four units.
    Quad,
}

impl RegClass {
    pub const ALL: [RegClass; 11] = {
        use RegClass::*;
        [
            General,
            Vector64,
            Vector128,
            Vector256,
            Vector512,
            ScalableVector,
            ScalablePredicate,
            Mask,
            Single,
            Double,
            Quad,
        ]
    };

    pub const fn bank(self) -> Bank {
        match self {
            RegClass::General => Bank::General,
            RegClass::ScalablePredicate | RegClass::Mask => Bank::Predicate,
            _ => Bank::Vector,
        }
    }

    /// The number of units in one register.
    pub const fn width(self) -> u8 {
        match self {
            RegClass::Double => 2,
            RegClass::Quad => 4,
            _ => 1,
        }
    }

    pub const fn is_scalable(self) -> bool {
        matches!(self, RegClass::ScalableVector | RegClass::ScalablePredicate)
    }

    /// The size of a spilled register. For scalable classes, the size per 128 bits of vector length.
    pub const fn bytes(self, word_bytes: u32) -> u32 {
        match self {
            RegClass::General => word_bytes,
            RegClass::ScalablePredicate => 2,
            RegClass::Single => 4,
            RegClass::Vector64 | RegClass::Double | RegClass::Mask => 8,
            RegClass::Vector128 | RegClass::Quad | RegClass::ScalableVector => 16,
            RegClass::Vector256 => 32,
            RegClass::Vector512 => 64,
        }
    }

    /// Whether values reach beyond the low 64 bits of a unit, which is all that AAPCS64 preserves of v8 to v15.
    pub const fn uses_upper_bits(self) -> bool {
        matches!(self, RegClass::Vector128 | RegClass::Vector256 | RegClass::Vector512 | RegClass::ScalableVector)
    }
}

/// A physical register. `number` is what the manual calls it within its class: 3 for `x3`, `q3` or `d3`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reg {
    pub class: RegClass,
    pub number: u8,
}

impl Reg {
    pub const fn new(class: RegClass, number: u8) -> Reg {
        Reg { class, number }
    }

    pub const fn general(number: u8) -> Reg {
        Reg::new(RegClass::General, number)
    }

    /// The register of `class` that starts at `unit`.
    pub const fn at_unit(class: RegClass, unit: u8) -> Reg {
        Reg::new(class, (unit - class.bank().first_unit()) / class.width())
    }

    pub const fn first_unit(self) -> u8 {
        self.class.bank().first_unit() + self.number * self.class.width()
    }

    pub const fn units(self) -> Units {
        Units(((1 << self.class.width()) - 1) << self.first_unit())
    }
}

impl fmt::Debug for Reg {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}#{}", self.class, self.number)
    }
}

/// A set of register units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Units(pub u128);

impl Units {
    pub const EMPTY: Units = Units(0);
    pub const COUNT: usize = u128::BITS as usize;

    pub const fn one(unit: u8) -> Units {
        Units(1 << unit)
    }

    /// The units of the registers of `class` whose numbers are the set bits of `numbers`.
    pub const fn of(class: RegClass, numbers: u32) -> Units {
        let mut units = 0;
        let mut rest = numbers;
        while rest != 0 {
            units |= Reg::new(class, rest.trailing_zeros() as u8).units().0;
            rest &= rest - 1;
        }
        Units(units)
    }

    pub const fn union(self, other: Units) -> Units {
        Units(self.0 | other.0)
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn overlaps(self, other: Units) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn contains(self, other: Units) -> bool {
        self.0 & other.0 == other.0
    }

    /// The units, lowest first.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let unit = (rest != 0).then(|| rest.trailing_zeros() as u8)?;
            rest &= rest - 1;
            Some(unit)
        })
    }

    /// Those of the first `count` registers of `class` that overlap this set, lowest first.
    pub fn registers(self, class: RegClass, count: u8) -> impl DoubleEndedIterator<Item = Reg> {
        let in_bank = self.0 >> class.bank().first_unit();
        let count = count.min((u128::BITS - in_bank.leading_zeros()).div_ceil(class.width().into()) as u8);
        (0..count).map(move |number| Reg::new(class, number)).filter(move |reg| self.overlaps(reg.units()))
    }
}

impl BitOr for Units {
    type Output = Units;
    fn bitor(self, other: Units) -> Units {
        self.union(other)
    }
}

impl BitOrAssign for Units {
    fn bitor_assign(&mut self, other: Units) {
        self.0 |= other.0;
    }
}

impl BitAnd for Units {
    type Output = Units;
    fn bitand(self, other: Units) -> Units {
        Units(self.0 & other.0)
    }
}

impl Not for Units {
    type Output = Units;
    fn not(self) -> Units {
        Units(!self.0)
    }
}

/// The registers that an instruction destroys after reading its inputs. Its own results may be among them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Clobbers {
    pub whole: Units,
    /// Units that keep their low 64 bits and lose the rest.
    pub upper: Units,
}

impl Clobbers {
    pub const fn whole(whole: Units) -> Clobbers {
        Clobbers { whole, upper: Units::EMPTY }
    }

    /// The units that count as written in a function of this convention. Only the C one may lose upper halves.
    pub fn written(self, convention: Convention) -> Units {
        if convention == Convention::C { self.whole } else { self.whole | self.upper }
    }
}
