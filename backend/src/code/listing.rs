//! Assembly text for one function, and the quoting that keeps users' names and strings inert in it.

use std::io::Write;
use std::ops::Range;

use vcc_lowering::Name;

/// A function's body as assembly text: labels, instructions and unwind directives, without its symbol or its pool.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub text: Vec<u8>,
    /// The places where a line number is to be written, in order.
    pub line_holes: Vec<LineHole>,
}

/// A gap in a [`Listing`] for the bits `mask << shift` of the `index`th `__LINE__` of `function`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineHole {
    pub position: u32,
    pub function: Name,
    pub index: u32,
    pub shift: u32,
    pub mask: u32,
}

impl Listing {
    /// Appends the text with the numbers that `line_number` gives.
    pub fn write(&self, out: &mut Vec<u8>, line_number: impl Fn(Name, u32) -> u32) {
        self.write_part(0..self.text.len() as u32, out, line_number);
    }

    /// As [`Listing::write`], for some whole lines.
    pub fn write_part(&self, part: Range<u32>, out: &mut Vec<u8>, line_number: impl Fn(Name, u32) -> u32) {
        let mut copied = part.start as usize;
        let holes = &self.line_holes[self.line_holes.partition_point(|hole| hole.position < part.start)..];
        for hole in holes.iter().take_while(|hole| hole.position < part.end) {
            out.extend_from_slice(&self.text[copied..hole.position as usize]);
            copied = hole.position as usize;
            let line = line_number(hole.function, hole.index);
            let _ = write!(out, "{}", line >> hole.shift & hole.mask);
        }
        out.extend_from_slice(&self.text[copied..part.end as usize]);
    }
}

/// Appends the symbol that `parts` spell together, in quotes unless it is a plain identifier.
pub fn write_symbol(out: &mut Vec<u8>, parts: &[&[u8]]) {
    let bytes = || parts.iter().flat_map(|part| part.iter().copied());
    let plain = bytes().next().is_some_and(|first| !first.is_ascii_digit())
        && bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'));
    if plain {
        return parts.iter().for_each(|part| out.extend_from_slice(part));
    }
    out.push(b'"');
    for byte in bytes() {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            _ => out.push(byte),
        }
    }
    out.push(b'"');
}

/// Appends `bytes` as a quoted string of printable ASCII.
pub fn write_string(out: &mut Vec<u8>, bytes: &[u8]) {
    out.push(b'"');
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => out.extend([b'\\', byte]),
            b'\n' => out.extend(b"\\n"),
            b'\t' => out.extend(b"\\t"),
            b' '..=b'~' => out.push(byte),
            _ => out.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
        }
    }
    out.push(b'"');
}
