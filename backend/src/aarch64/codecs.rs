//! The immediates that are more than a range.

use std::io::Write;

use crate::forms::Codec;

/// Twelve bits, perhaps shifted left by twelve.
pub const ARITHMETIC: Codec = Codec::new(|value| match value {
    0..0x1000 => Some(value as u32),
    0..0x100_0000 if value & 0xfff == 0 => Some(0x1000 | value as u32 >> 12),
    _ => None,
});

pub const LOGICAL32: Codec = Codec {
    print: |value, out| hexadecimal(i64::from(value as u32), out),
    ..Codec::new(|value| logical(word(value)? * 0x1_0000_0001))
};
pub const LOGICAL64: Codec = Codec { print: hexadecimal, ..Codec::new(|value| logical(value as u64)) };

pub const WIDE32: Codec = Codec::new(|value| halfword(word(value)?));
pub const WIDE64: Codec = Codec::new(|value| halfword(value as u64));
pub const INVERTED32: Codec = Codec::new(|value| halfword(word(value)? ^ 0xffff_ffff));
pub const INVERTED64: Codec = Codec::new(|value| halfword(!value as u64));

/// The logical immediates that `mov` stands for: those that neither of the kinds above can hold.
pub const REPEATED32: Codec = Codec { encode: |value| only(LOGICAL32, [WIDE32, INVERTED32], value), ..LOGICAL32 };
pub const REPEATED64: Codec = Codec { encode: |value| only(LOGICAL64, [WIDE64, INVERTED64], value), ..LOGICAL64 };

pub const FLOAT16: Codec = float::<5, 10>();
pub const FLOAT32: Codec = float::<8, 23>();
pub const FLOAT64: Codec = float::<11, 52>();

/// Eight bytes, each all zeros or all ones.
pub const BYTE_MASK: Codec = Codec {
    print: hexadecimal,
    ..Codec::new(|value| {
        let bytes = value.to_be_bytes();
        bytes.iter().try_fold(0, |bits, &byte| matches!(byte, 0 | 0xff).then_some(bits << 1 | u32::from(byte & 1)))
    })
};

/// SVE's logical immediates, which are written as one lane.
pub const SVE_MASK_B: Codec = lane_mask::<8>();
pub const SVE_MASK_H: Codec = lane_mask::<16>();
pub const SVE_MASK_S: Codec = LOGICAL32;
pub const SVE_MASK_D: Codec = LOGICAL64;

const fn lane_mask<const BITS: u32>() -> Codec {
    let encode = |value| {
        u64::try_from(value)
            .ok()
            .filter(|lane| lane >> BITS == 0)
            .and_then(|lane| logical(u64::MAX / ((1 << BITS) - 1) * lane))
    };
    Codec { print: hexadecimal, ..Codec::new(encode) }
}

fn only(codec: Codec, preferred: [Codec; 2], value: i64) -> Option<u32> {
    (codec.encode)(value).filter(|_| preferred.iter().all(|other| (other.encode)(value).is_none()))
}

fn hexadecimal(value: i64, out: &mut Vec<u8>) {
    let _ = write!(out, "{value:#x}");
}

/// The bits of a 32-bit operand, which may be written signed or unsigned.
fn word(value: i64) -> Option<u64> {
    (i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&value).then_some(u64::from(value as u32))
}

/// The position and the bits of the only halfword that is not zero.
fn halfword(value: u64) -> Option<u32> {
    let position = (0..4).find(|position| value & !(0xffff << (16 * position)) == 0)?;
    Some(position << 16 | (value >> (16 * position)) as u32)
}

/// The fields N, immr and imms of a rotated run of ones that repeats every 2, 4, 8, 16, 32 or 64 bits.
fn logical(value: u64) -> Option<u32> {
    if value == 0 || value == u64::MAX {
        return None;
    }
    let rotation = (value & value.wrapping_add(1)).trailing_zeros() % 64;
    let aligned = value.rotate_right(rotation);
    let ones = aligned.trailing_ones();
    let period = ones + aligned.leading_zeros();
    (value.rotate_right(period % 64) == value).then(|| {
        (period >> 6) << 12
            | (rotation.wrapping_neg() & (period - 1)) << 6
            | ((2 * period).wrapping_neg() | (ones - 1)) & 0x3f
    })
}

/// A float, given by its bits, with a four-bit fraction and an exponent from -3 to 4.
const fn float<const EXPONENT: u32, const FRACTION: u32>() -> Codec {
    Codec {
        encode: |bits| small_float(bits, EXPONENT, FRACTION),
        print: |bits, out| {
            let field = small_float(bits, EXPONENT, FRACTION).unwrap_or(0);
            let _ = write!(out, "{:?}", f64::from_bits(expand_float(field, 11, 52) as u64));
        },
        parse: Some(|text| {
            let field = small_float(text.parse::<f64>().ok()?.to_bits() as i64, 11, 52)?;
            Some(expand_float(field, EXPONENT, FRACTION))
        }),
    }
}

fn small_float(bits: i64, exponent_bits: u32, fraction_bits: u32) -> Option<u32> {
    let exponent = (bits >> fraction_bits & ((1 << exponent_bits) - 1)) - ((1 << (exponent_bits - 1)) - 1);
    let fits = (-3..=4).contains(&exponent) && bits.trailing_zeros() >= fraction_bits - 4;
    let sign = bits >> (exponent_bits + fraction_bits) & 1;
    fits.then_some((sign << 7 | ((exponent - 1) & 7) << 4 | bits >> (fraction_bits - 4) & 15) as u32)
}

fn expand_float(field: u32, exponent_bits: u32, fraction_bits: u32) -> i64 {
    let field = i64::from(field);
    let exponent = ((field >> 4 & 7) ^ 4) - 3 + ((1 << (exponent_bits - 1)) - 1);
    ((field >> 7) << exponent_bits | exponent) << fraction_bits | (field & 15) << (fraction_bits - 4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_logical_immediate_round_trips() {
        for period in [2u32, 4, 8, 16, 32, 64] {
            for (ones, rotation) in (1..period).flat_map(|ones| (0..period).map(move |rotation| (ones, rotation))) {
                let repeated = (0..64 / period).fold(0, |all, index| all | ((1u64 << ones) - 1) << (index * period));
                let size_field = (!(2 * period - 1) | (ones - 1)) & 0x3f;
                assert_eq!(
                    logical(repeated.rotate_right(rotation)),
                    Some((period / 64) << 12 | rotation << 6 | size_field)
                );
            }
        }
        assert_eq!([0, u64::MAX, 0b101, 0x1234].map(logical), [None; 4]);
    }
}
