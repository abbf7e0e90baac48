//! The byte format of the intrinsic index. The build script writes it and the catalogue reads it, both through
//! this file, so a record that cannot be read is a bug.

use super::meaning::{Effects, Formula, Meaning, OPERATORS, Operator};
use super::types::{ELEMENTS, Element, Immediate, Parameter, Signature, Type};

pub trait Codec: Sized {
    #[allow(dead_code, reason = "only the build script writes")]
    fn write(&self, bytes: &mut Vec<u8>);
    #[allow(dead_code, reason = "only the compiler reads")]
    fn read(bytes: &mut &[u8]) -> Self;
}

impl Codec for u8 {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.push(*self);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        *bytes.split_off_first().expect("the intrinsic index is complete")
    }
}

/// Seven bits to a byte, lowest first; the top bit says that more follow.
impl Codec for i64 {
    fn write(&self, bytes: &mut Vec<u8>) {
        let mut rest = self.cast_unsigned();
        while rest > 0x7f {
            bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        bytes.push(rest as u8);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        let byte = i64::from(u8::read(bytes));
        if byte > 0x7f { byte & 0x7f | i64::read(bytes) << 7 } else { byte }
    }
}

impl Codec for bool {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.push((*self).into());
    }

    fn read(bytes: &mut &[u8]) -> Self {
        u8::read(bytes) != 0
    }
}

impl Codec for Element {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.push(*self as u8);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        ELEMENTS[usize::from(u8::read(bytes))].0
    }
}

impl Codec for Operator {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.push(*self as u8);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        OPERATORS[usize::from(u8::read(bytes))].0
    }
}

impl<T: Codec> Codec for Box<T> {
    fn write(&self, bytes: &mut Vec<u8>) {
        T::write(self, bytes);
    }

    fn read(bytes: &mut &[u8]) -> Self {
        Box::new(T::read(bytes))
    }
}

impl<T: Codec> Codec for Option<T> {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.is_some().write(bytes);
        self.iter().for_each(|value| value.write(bytes));
    }

    fn read(bytes: &mut &[u8]) -> Self {
        bool::read(bytes).then(|| T::read(bytes))
    }
}

impl<T: Codec> Codec for Vec<T> {
    fn write(&self, bytes: &mut Vec<u8>) {
        (self.len() as i64).write(bytes);
        self.iter().for_each(|item| item.write(bytes));
    }

    fn read(bytes: &mut &[u8]) -> Self {
        (0..i64::read(bytes)).map(|_| T::read(bytes)).collect()
    }
}

impl Codec for Box<str> {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.push(u8::try_from(self.len()).expect("names are short"));
        bytes.extend(self.as_bytes());
    }

    fn read(bytes: &mut &[u8]) -> Self {
        String::from_utf8(Vec::read(bytes)).expect("names are ASCII").into()
    }
}

/// A struct is its fields in order; an enum is a tag and then the variant's fields.
macro_rules! codec {
    (struct $name:ident { $($field:ident),* }) => {
        impl Codec for $name {
            fn write(&self, bytes: &mut Vec<u8>) {
                $(self.$field.write(bytes);)*
            }

            fn read(bytes: &mut &[u8]) -> Self {
                $name { $($field: Codec::read(bytes)),* }
            }
        }
    };
    (enum $name:ident { $($tag:literal $variant:ident $(($($item:ident),*))? $({ $($field:ident),* })?),* $(,)? }) => {
        impl Codec for $name {
            fn write(&self, bytes: &mut Vec<u8>) {
                match self {
                    $($name::$variant $(($($item),*))? $({ $($field),* })? => {
                        bytes.push($tag);
                        $($($item.write(bytes);)*)?
                        $($($field.write(bytes);)*)?
                    })*
                }
            }

            fn read(bytes: &mut &[u8]) -> Self {
                match u8::read(bytes) {
                    $($tag => {
                        $($(let $item = Codec::read(bytes);)*)?
                        $($(let $field = Codec::read(bytes);)*)?
                        $name::$variant $(($($item),*))? $({ $($field),* })?
                    })*
                    tag => unreachable!("the intrinsic index has no tag {tag} for {}", stringify!($name)),
                }
            }
        }
    };
}

codec!(enum Type {
    0 Void, 1 Scalar(element), 2 Vector(element, lanes), 3 Scalable(element), 4 Predicate, 5 Counter,
    6 Tuple(member, count), 7 Record(tag, contents), 8 Pointer { pointee, is_const },
});
codec!(enum Immediate { 0 Any, 1 Range { low, high, step }, 2 OneOf(values) });
codec!(struct Parameter { ty, immediate });
codec!(struct Signature { parameters, result });
codec!(enum Effects { 0 Pure, 1 Reads, 2 Writes, 3 Convergent });
codec!(enum Formula {
    0 Number(value), 1 Immediate(position), 2 Lane, 3 IsAarch64, 4 IsBigEndian, 5 Binary(operator, left, right),
    6 Choose(condition, yes, no),
});
codec!(enum Meaning {
    0 Variable(index), 1 Let(variable, value, body), 2 Choose(condition, yes, no), 3 Constant(ty, bits),
    4 Generic { name, ty, operands }, 5 Target { name, ty, effects, operands }, 6 Extract(ty, whole, index),
    7 Insert(whole, index, part), 8 Shuffle(ty, operands, source), 9 Each(ty, part),
});
codec!(struct Availability { catalogue, architecture, features, refusal });

/// Where an intrinsic may be used.
///
/// A record of the index is the intrinsic's full name, this, its [`Signature`] and its [`Meaning`].
pub struct Availability {
    /// A position in the list of catalogue names.
    pub catalogue: u8,
    /// The only architecture that has the intrinsic, if its catalogue serves several.
    pub architecture: Option<Box<str>>,
    /// All that the architecture knows are needed. `sm_80` asks for a GPU generation.
    pub features: Vec<Box<str>>,
    /// Why no target has it, for a name that is known only so that a call can be explained.
    pub refusal: Option<Box<str>>,
}
