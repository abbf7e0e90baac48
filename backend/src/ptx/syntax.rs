//! How PTX spells names, types and constants.

use std::fmt::Write;

use vcc_lowering::Name;
use vcc_lowering::ir::{Linkage, Scalar};

use crate::CodegenError;

/// A symbol as an identifier. Bytes that PTX forbids, and `$` itself, become `$` and their code.
pub fn identifier(name: Name) -> String {
    let mut text = String::new();
    for (index, &byte) in name.as_bytes().iter().enumerate() {
        if byte.is_ascii_alphabetic() || byte == b'_' && name.len() > 1 || byte.is_ascii_digit() && index > 0 {
            text.push(byte.into());
        } else {
            write!(text, "${byte:02X}").expect("a string accepts any text");
        }
    }
    text
}

pub fn linkage(linkage: Linkage) -> &'static str {
    match linkage {
        Linkage::Internal => "",
        Linkage::External | Linkage::Common | Linkage::InlineOnly => ".visible ",
        Linkage::Weak | Linkage::LinkOnce => ".weak ",
    }
}

/// The user's inline PTX. ptxas reads nothing but ASCII.
pub fn ascii(text: &[u8]) -> Result<&str, CodegenError> {
    str::from_utf8(text)
        .ok()
        .filter(|text| text.is_ascii())
        .ok_or_else(|| CodegenError::new("inline PTX must be ASCII"))
}

/// A constant as its exact bit pattern. PTX has no literal for 16-bit floats, so those are plain bits.
pub fn literal(scalar: Scalar, bits: u128) -> String {
    match scalar {
        Scalar::F16 | Scalar::Bf16 => format!("0x{bits:04X}"),
        Scalar::F32 => format!("0f{bits:08X}"),
        Scalar::F64 => format!("0d{bits:016X}"),
        Scalar::Bool => bits.to_string(),
        _ => scalar.signed(bits).to_string(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Predicate,
    B16,
    B32,
    B64,
    F32,
    F64,
}

impl Class {
    pub const ALL: [Class; 6] = [Class::Predicate, Class::B16, Class::B32, Class::B64, Class::F32, Class::F64];

    /// Types wider than 64 bits are refused before anything is printed.
    pub fn of(scalar: Scalar) -> Class {
        match (scalar, scalar.bits()) {
            (Scalar::F32, _) => Class::F32,
            (Scalar::F64, _) => Class::F64,
            (_, 1) => Class::Predicate,
            (_, ..=16) => Class::B16,
            (_, 32) => Class::B32,
            _ => Class::B64,
        }
    }

    /// The type of the register, which is also that of a move.
    pub fn ty(self) -> &'static str {
        ["pred", "b16", "b32", "b64", "f32", "f64"][self as usize]
    }

    pub fn prefix(self) -> &'static str {
        ["%p", "%rs", "%r", "%rd", "%f", "%fd"][self as usize]
    }
}

/// The type of a load or store.
pub fn memory_type(scalar: Scalar) -> &'static str {
    if scalar.bits() <= 8 { "u8" } else { Class::of(scalar).ty() }
}

pub fn float_type(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::F16 => "f16",
        Scalar::Bf16 => "bf16",
        Scalar::F32 => "f32",
        _ => "f64",
    }
}

/// `s32`, `u8` and so on.
pub fn int_type(scalar: Scalar, signed: bool) -> String {
    format!("{}{}", if signed { 's' } else { 'u' }, scalar.bits())
}
