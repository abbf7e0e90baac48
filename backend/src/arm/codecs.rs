//! The immediates of A32 that are more than a range.

use std::io::Write;

use crate::forms::Codec;

/// A byte rotated right by an even amount.
pub const ROTATED: Codec = Codec {
    print: |value, out| _ = write!(out, "{}", if (-256..0).contains(&value) { value } else { value & 0xffff_ffff }),
    ..Codec::new(|value| rotated(word(value)?))
};

/// Offsets whose field has the U bit above the magnitude.
pub const OFFSET12: Codec = Codec::new(|value| offset(value, 12));
pub const OFFSET8: Codec = Codec::new(|value| offset(value, 8));
pub const OFFSET8X4: Codec = Codec::new(|value| offset(value / 4, 8).filter(|_| value % 4 == 0));

/// One bit for each of several general registers other than `sp`.
pub const REGISTER_LIST: Codec = Codec {
    print: |mask, out| {
        let name = |number| {
            ["sp", "lr", "pc"].get((number as usize).wrapping_sub(13)).map_or(format!("r{number}"), |&name| name.into())
        };
        let names: Vec<String> = (0..16).filter(|number| mask >> number & 1 != 0).map(name).collect();
        out.extend(names.join(", ").bytes());
    },
    parse: Some(|_| None),
    ..Codec::new(|mask| {
        u16::try_from(mask).ok().filter(|mask| mask.count_ones() > 1 && mask >> 13 & 1 == 0).map(u32::from)
    })
};

/// The first of some consecutive D registers, plus 32 times their number.
pub const DOUBLE_LIST: Codec = Codec {
    print: |list, out| {
        let names: Vec<String> = (0..list / 32).map(|index| format!("d{}", list % 32 + index)).collect();
        out.extend(names.join(", ").bytes());
    },
    parse: Some(|_| None),
    ..Codec::new(|list| ((1..=16).contains(&(list / 32)) && list % 32 + list / 32 <= 32).then_some(list as u32))
};

/// The value of a floating-point immediate is its bit pattern.
pub const FLOAT16: Codec = float_codec::<16, 10>();
pub const FLOAT32: Codec = float_codec::<32, 23>();
pub const FLOAT64: Codec = float_codec::<64, 52>();

/// NEON's modified immediates: the eight bits and, above them, the bits of `cmode` that say where they go.
pub const BYTE: Codec = hexadecimal(|value| u8::try_from(value).ok().map(u32::from));
pub const SHIFTED16: Codec = hexadecimal(|value| shifted_byte(u16::try_from(value).ok()?.into()));
pub const SHIFTED32: Codec = hexadecimal(|value| shifted_byte(u32::try_from(value).ok()?));
/// A byte with one or two bytes of ones below it.
pub const SHIFTED_ONES: Codec = hexadecimal(|value| match u32::try_from(value).ok()?.to_le_bytes() {
    [0xff, byte, 0, 0] => Some(byte.into()),
    [0xff, 0xff, byte, 0] => Some(0x100 | u32::from(byte)),
    _ => None,
});
/// Eight bytes that are each all ones or all zeros.
pub const BYTE_MASK: Codec = hexadecimal(|value| {
    let mut bytes = value.to_be_bytes().into_iter();
    bytes.try_fold(0, |field, byte| matches!(byte, 0 | 0xff).then_some(field << 1 | u32::from(byte & 1)))
});

/// The twelve-bit field for `value`, with the least rotation.
pub fn rotated(value: u32) -> Option<u32> {
    (0..16).find_map(|rotation| {
        let byte = value.rotate_left(2 * rotation);
        (byte < 256).then_some(rotation << 8 | byte)
    })
}

/// Splits a number into rotated bytes that add up to it, lowest first.
pub fn rotated_parts(mut value: u32) -> impl Iterator<Item = i64> {
    std::iter::from_fn(move || {
        let part = value & 0xff_u32.checked_shl(value.trailing_zeros() & !1)?;
        value -= part;
        Some(part.into())
    })
}

fn word(value: i64) -> Option<u32> {
    u32::try_from(value).ok().or_else(|| i32::try_from(value).ok().map(i32::cast_unsigned))
}

fn offset(value: i64, width: u32) -> Option<u32> {
    (value.unsigned_abs() >> width == 0).then(|| u32::from(value >= 0) << width | value.unsigned_abs() as u32)
}

fn shifted_byte(value: u32) -> Option<u32> {
    (0..4).find(|index| value & !(0xff << (8 * index)) == 0).map(|index| index << 8 | value >> (8 * index))
}

const fn hexadecimal(encode: fn(i64) -> Option<u32>) -> Codec {
    Codec { print: |value, out| _ = write!(out, "{value:#x}"), ..Codec::new(encode) }
}

const fn float_codec<const WIDTH: u32, const FRACTION: u32>() -> Codec {
    Codec {
        encode: float_field::<WIDTH, FRACTION>,
        print: |bits, out| _ = write!(out, "{:?}", float_field::<WIDTH, FRACTION>(bits).map_or(f64::NAN, float_value)),
        parse: Some(|text| {
            let number: f64 = text.parse().ok().filter(|_| text.contains(['.', 'e']))?;
            let field = float_field::<64, 52>(number.to_bits().cast_signed())?;
            Some(float_bits(field, WIDTH, FRACTION).cast_signed())
        }),
    }
}

/// The Arm ARM's `VFPExpandImm`: a sign, three bits of exponent and four of fraction.
fn float_bits(field: u32, width: u32, fraction: u32) -> u64 {
    let bias = (1 << (width - fraction - 2)) - 1;
    let exponent = bias + u64::from(field >> 4 & 7 ^ 4) - 3;
    u64::from(field >> 7) << (width - 1) | exponent << fraction | u64::from(field & 15) << (fraction - 4)
}

fn float_field<const WIDTH: u32, const FRACTION: u32>(bits: i64) -> Option<u32> {
    let bits = bits.cast_unsigned() & u64::MAX >> (64 - WIDTH);
    let field = (bits >> (WIDTH - 1) << 7 | bits >> (FRACTION - 4) & 0x7f) as u32;
    (float_bits(field, WIDTH, FRACTION) == bits).then_some(field)
}

fn float_value(field: u32) -> f64 {
    f64::from_bits(float_bits(field, 64, 52))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn float_immediates_span_an_eighth_to_thirty_one() {
        let field = |number: f32| (FLOAT32.encode)(number.to_bits().into());
        assert_eq!([2.0, 1.0, 0.125, -31.0].map(field), [Some(0), Some(0x70), Some(0x40), Some(0xbf)]);
        assert_eq!([0.0, 32.0, 0.1].map(field), [None; 3]);
    }

    #[test]
    fn rotated_parts_add_up() {
        for value in [0, 255, 4100, 0x1234_5678, u32::MAX] {
            assert!(rotated_parts(value).all(|part| rotated(part as u32).is_some()));
            assert_eq!(rotated_parts(value).sum::<i64>(), value.into());
        }
    }
}
