//! The `bits` clause: Arm's fields and x86's prefixes, opcode and ModRM.

use crate::arithmetic::{linear, number};
use crate::form::Form;
use crate::records::{ArmPiece, NONE, PieceTag, X86Encoding};

fn operand(form: &Form, name: &str) -> Result<u8, String> {
    form.find(name).map(|index| index as u8).ok_or_else(|| format!("the bits name `{name}`, which is not an operand"))
}

pub fn arm(text: &str, form: &Form) -> Result<Vec<ArmPiece>, String> {
    let mut pieces: Vec<ArmPiece> = Vec::new();
    let (mut word, mut word_count, mut remaining) = (0, 0, 0);
    for token in text.split_ascii_whitespace() {
        if remaining == 0 {
            (word, remaining) = (pieces.len(), 32);
            pieces.push(ArmPiece::default());
            for (first, kind) in form.fixups_of_line(word_count) {
                pieces.push(ArmPiece { tag: PieceTag::Fixup, first, constant: kind.into(), ..ArmPiece::default() });
            }
            word_count += 1;
        }
        let literal = u32::from_str_radix(token, 2).ok();
        let field = if literal.is_some() { None } else { Some(arm_field(token, form)?) };
        let width = field.map_or(token.len(), |field| field.width.into());
        if width > remaining {
            return Err(format!("the bits overrun the word by {} at `{token}`", width - remaining));
        }
        remaining -= width;
        pieces[word].constant |= literal.unwrap_or(0) << remaining;
        pieces.extend(field.map(|field| ArmPiece { position: remaining as u8, ..field }));
    }
    if remaining == 0 { Ok(pieces) } else { Err(format!("the word has {} bits, not 32", 32 - remaining)) }
}

fn arm_field(token: &str, form: &Form) -> Result<ArmPiece, String> {
    let malformed = || format!("cannot read the field `{token}`");
    let (source, high, low) = match token.strip_suffix(']').and_then(|rest| rest.split_once('[')) {
        Some((source, slice)) => {
            let (high, low) = slice.split_once(':').unwrap_or((slice, slice));
            (source, number(high), number(low))
        }
        None => token
            .split_once(':')
            .map(|(source, width)| (source, number(width).map(|width| width - 1), Some(0)))
            .ok_or_else(malformed)?,
    };
    let (high, low) = high.zip(low).filter(|(high, low)| high >= low).ok_or_else(malformed)?;
    let (low, width) = (low as u8, (high - low + 1) as u8);
    let mut piece = ArmPiece { tag: PieceTag::Field, first: NONE, second: NONE, low, width, ..ArmPiece::default() };
    if let Some(index) = form.find(source) {
        return Ok(ArmPiece { first: index as u8, first_factor: 1, ..piece });
    }
    let (constant, terms) = linear(source)?;
    piece.constant = constant as u32;
    if let Some((name, factor)) = terms.first() {
        (piece.first, piece.first_factor) = (operand(form, name)?, *factor as i16);
    }
    if let Some((name, factor)) = terms.get(1) {
        (piece.second, piece.second_factor) = (operand(form, name)?, *factor as i16);
    }
    if terms.len() > 2 { Err(format!("`{token}` sums more than two operands")) } else { Ok(piece) }
}

pub fn x86(text: &str, form: &Form) -> Result<Vec<X86Encoding>, String> {
    text.split(';').map(|instruction| x86_instruction(instruction, form)).collect()
}

fn x86_instruction(text: &str, form: &Form) -> Result<X86Encoding, String> {
    let mut encoding = X86Encoding {
        vvvv: NONE,
        added_to_opcode: NONE,
        reg: NONE,
        rm: NONE,
        immediate: NONE,
        ..X86Encoding::default()
    };
    let mut prefix_count = 0;
    let mut tokens = text.split_ascii_whitespace().peekable();
    while let Some(token) = tokens.next() {
        let (head, argument) =
            token.split_once([':', '+', ',']).map_or((token, None), |(head, rest)| (head, Some(rest)));
        let argument = argument.map_or(Ok(NONE), |name| operand(form, name))?;
        match head {
            "VEX128" | "VEX256" => (encoding.vex, encoding.vvvv) = (if head == "VEX128" { 1 } else { 2 }, argument),
            "W" => encoding.wide = 1,
            "W0" => {}
            "ib" | "is4" | "iw" | "id" | "iq" | "rel" => {
                encoding.immediate = argument;
                encoding.immediate_bytes = [("iw", 2), ("id", 4), ("rel", 4), ("iq", 8)]
                    .into_iter()
                    .find(|size| size.0 == head)
                    .map_or(1, |size| size.1);
            }
            "66" | "F2" | "F3" | "F0" | "64" | "65" if encoding.opcode_length == 0 && tokens.peek().is_some() => {
                encoding.prefixes |= hex_byte(head)? << (8 * prefix_count);
                prefix_count += 1;
            }
            _ if head.starts_with('/') => {
                match number(&head[1..]) {
                    Some(extension) => encoding.extension = extension as u8,
                    None => encoding.reg = operand(form, &head[1..])?,
                }
                encoding.rm = argument;
                if argument == NONE {
                    return Err(format!("`{token}` lacks its r/m operand"));
                }
            }
            _ if encoding.opcode_length == 4 => return Err("an opcode has at most four bytes".into()),
            _ => {
                encoding.opcode |= hex_byte(head)? << (8 * encoding.opcode_length);
                encoding.opcode_length += 1;
                encoding.added_to_opcode = argument;
            }
        }
    }
    if encoding.opcode_length == 0 { Err("the bits have no opcode".into()) } else { Ok(encoding) }
}

fn hex_byte(token: &str) -> Result<u32, String> {
    u32::from_str_radix(token, 16)
        .ok()
        .filter(|_| token.len() == 2)
        .ok_or_else(|| format!("cannot read `{token}` in the bits"))
}
