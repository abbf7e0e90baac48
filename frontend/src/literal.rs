//! Decodes the spelling of numbers, characters and strings (C17 6.4.4 and 6.4.5).

use crate::{
    diagnostics::{DiagnosticKind, Warning},
    syntax::{CharacterLiteral, Encoding, FloatLiteral, FloatSuffix, IntegerLiteral, StringLiteral},
};

pub enum Number {
    Integer(IntegerLiteral),
    Float(FloatLiteral),
}

/// What is wrong with a literal that still has a value.
pub type Problems = Vec<(DiagnosticKind, String)>;

pub fn number(spelling: &[u8]) -> Result<Number, String> {
    let (radix, start) = match spelling {
        &[digit @ b'0'..=b'9'] => {
            let (value, decimal) = ((digit - b'0').into(), digit != b'0');
            return Ok(Number::Integer(IntegerLiteral { value, decimal, unsigned: false, longs: 0, imaginary: false }));
        }
        [b'0', b'x' | b'X', next, ..] if next.is_ascii_hexdigit() || *next == b'.' => (16, 2),
        [b'0', b'b' | b'B', b'0' | b'1', ..] => (2, 2),
        [b'0', ..] => (8, 0),
        _ => (10, 0),
    };
    let digits_end = |from: usize, hexadecimal: bool| {
        let is_digit = |&&byte: &&u8| byte == b'\'' || byte.is_ascii_digit() || hexadecimal && byte.is_ascii_hexdigit();
        from + spelling[from..].iter().take_while(is_digit).count()
    };
    let whole_end = digits_end(start, radix == 16);
    let mut end = whole_end;
    if radix != 2 && spelling.get(end) == Some(&b'.') {
        end = digits_end(end + 1, radix == 16);
    }
    let exponent_letter = if radix == 16 { b'p' } else { b'e' };
    if radix != 2 && spelling.get(end).map(u8::to_ascii_lowercase) == Some(exponent_letter) {
        let digits = end + 1 + usize::from(matches!(spelling.get(end + 1), Some(b'+' | b'-')));
        end = digits_end(digits, false);
        if !spelling.get(digits).is_some_and(u8::is_ascii_digit) {
            return Err("exponent has no digits".into());
        }
    } else if radix == 16 && end > whole_end {
        return Err("hexadecimal floating constant requires an exponent".into());
    }
    let (digits, suffix) = spelling.split_at(end);
    if digits.ends_with(b"'") {
        return Err("digit separator cannot appear at end of digit sequence".into());
    }
    if end == whole_end {
        return integer(&digits[start..], radix, suffix).map(Number::Integer);
    }
    if radix == 16 && !digits[start..].iter().take(2).any(u8::is_ascii_hexdigit) {
        return Err("hexadecimal floating constant requires a significand".into());
    }
    float(digits, suffix).map(Number::Float)
}

fn invalid_suffix(suffix: &[u8], kind: &str) -> String {
    format!("invalid suffix '{}' on {kind} constant", String::from_utf8_lossy(suffix))
}

fn integer(digits: &[u8], radix: u32, suffix: &[u8]) -> Result<IntegerLiteral, String> {
    let mut literal = IntegerLiteral { value: 0, decimal: radix == 10, unsigned: false, longs: 0, imaginary: false };
    let mut rest = suffix;
    while !rest.is_empty() {
        rest = match rest {
            [b'u' | b'U', rest @ ..] if !literal.unsigned => {
                literal.unsigned = true;
                rest
            }
            [first @ (b'l' | b'L'), tail @ ..] if literal.longs == 0 => {
                literal.longs = 1 + u8::from(tail.first() == Some(first));
                &rest[usize::from(literal.longs)..]
            }
            [b'i' | b'I' | b'j' | b'J', rest @ ..] if !literal.imaginary => {
                literal.imaginary = true;
                rest
            }
            _ => return Err(invalid_suffix(suffix, "integer")),
        };
    }
    for digit in digits.iter().filter(|&&byte| byte != b'\'').map(|&byte| char::from(byte)) {
        let base = if radix == 8 { "octal" } else { "binary" };
        let digit = digit.to_digit(radix).ok_or_else(|| format!("invalid digit '{digit}' in {base} constant"))?;
        literal.value = (literal.value.checked_mul(radix.into()).and_then(|value| value.checked_add(digit.into())))
            .ok_or("integer literal is too large to be represented in any integer type")?;
    }
    Ok(literal)
}

fn float(digits: &[u8], written: &[u8]) -> Result<FloatLiteral, String> {
    let (imaginary, letters) = match written {
        [b'i' | b'I' | b'j' | b'J', rest @ ..] | [rest @ .., b'i' | b'I' | b'j' | b'J'] => (true, rest),
        _ => (false, written),
    };
    let suffix = match letters {
        b"" => FloatSuffix::None,
        b"f" | b"F" => FloatSuffix::Float,
        b"l" | b"L" => FloatSuffix::Long,
        b"f16" | b"F16" => FloatSuffix::Float16,
        b"q" | b"Q" => FloatSuffix::Float128,
        _ => return Err(invalid_suffix(written, "floating")),
    };
    let digits = digits.iter().filter(|&&byte| byte != b'\'').map(|&byte| char::from(byte)).collect();
    Ok(FloatLiteral { digits, suffix, imaginary })
}

fn encoding(spelling: &[u8]) -> Encoding {
    match spelling {
        [b'u', b'8', ..] => Encoding::Utf8,
        [b'u', ..] => Encoding::Utf16,
        [b'U', ..] => Encoding::Utf32,
        [b'L', ..] => Encoding::Wide,
        _ => Encoding::Plain,
    }
}

fn error(problems: &mut Problems, message: &str) {
    problems.push((DiagnosticKind::Error, message.into()));
}

pub fn character(spelling: &[u8], problems: &mut Problems) -> CharacterLiteral {
    let encoding = encoding(spelling);
    let mut units = Vec::new();
    let characters = decode(spelling, encoding, &mut units, problems);
    match units.len() {
        0 => error(problems, "empty character constant"),
        1 => {}
        _ if characters < units.len() => error(problems, "character too large for enclosing character literal type"),
        _ if encoding != Encoding::Plain => {
            error(problems, "wide character literals may not contain multiple characters");
        }
        _ => problems.push((DiagnosticKind::Warning(Warning::Multichar), "multi-character character constant".into())),
    }
    let value = units.iter().fold(0, |value: u32, unit| value << 8 | unit);
    CharacterLiteral { encoding, value, multiple: units.len() > 1 }
}

/// Joins adjacent string literals.
pub fn string<'a>(spellings: impl Iterator<Item = &'a [u8]> + Clone, problems: &mut Problems) -> StringLiteral {
    let mut prefixes = spellings.clone().map(encoding).filter(|&encoding| encoding != Encoding::Plain);
    let encoding = prefixes.next().unwrap_or(Encoding::Plain);
    if prefixes.any(|other| other != encoding) {
        error(problems, "unsupported non-standard concatenation of string literals");
    }
    let mut units = Vec::new();
    for spelling in spellings {
        decode(spelling, encoding, &mut units, problems);
    }
    let bytes = units.iter().flat_map(|unit| unit.to_le_bytes().into_iter().take(encoding.unit_size())).collect();
    StringLiteral { encoding, bytes }
}

/// The value of a string literal without a prefix, as directives take.
pub fn plain_string(spelling: &[u8]) -> Option<Vec<u8>> {
    let [b'"', .., b'"'] = spelling else { return None };
    Some(string([spelling].into_iter(), &mut Vec::new()).bytes.into())
}

/// Appends the code units between a literal's quotes, and returns how many characters they stand for.
fn decode(spelling: &[u8], encoding: Encoding, units: &mut Vec<u32>, problems: &mut Problems) -> usize {
    let quote = spelling.iter().position(|byte| matches!(byte, b'"' | b'\'')).expect("a literal has quotes");
    let is_raw = spelling[..quote].ends_with(b"R");
    let mut rest = &spelling[quote + 1..spelling.len() - 1];
    if let Some(open) = rest.iter().position(|&byte| byte == b'(').filter(|_| is_raw) {
        rest = &rest[open + 1..rest.len() - open - 1];
    }
    let mut characters = 0;
    while let Some((&first, tail)) = rest.split_first() {
        characters += 1;
        let decoded = || rest[..rest.len().min(4)].utf8_chunks().next()?.valid().chars().next();
        rest = match first {
            b'\\' if !is_raw && !tail.is_empty() => escape(tail, encoding, units, problems),
            b'\r' if is_raw && tail.starts_with(b"\n") => tail,
            0x80.. if let Some(character) = decoded() => {
                push_character(character, encoding, units);
                &rest[character.len_utf8()..]
            }
            _ => {
                if !first.is_ascii() && encoding != Encoding::Plain {
                    error(problems, "illegal character encoding in string literal");
                } else if !first.is_ascii() && problems.is_empty() {
                    let kind = DiagnosticKind::Warning(Warning::InvalidSourceEncoding);
                    problems.push((kind, "illegal character encoding in string literal".into()));
                }
                units.push(first.into());
                tail
            }
        };
    }
    characters
}

fn push_character(character: char, encoding: Encoding, units: &mut Vec<u32>) {
    match encoding.unit_size() {
        1 => units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
        2 => units.extend(character.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit))),
        _ => units.push(character.into()),
    }
}

/// Decodes the escape sequence whose backslash has been read, and returns the text after it.
fn escape<'a>(text: &'a [u8], encoding: Encoding, units: &mut Vec<u32>, problems: &mut Problems) -> &'a [u8] {
    let (radix, digits, most) = match text[0] {
        b'0'..=b'7' => (8, text, 3),
        b'x' => (16, &text[1..], usize::MAX),
        b'u' => (16, &text[1..], 4),
        b'U' => (16, &text[1..], 8),
        letter => {
            let known = b"abefnrtvE\\'\"?({[%".iter().position(|&known| known == letter);
            if known.is_none() {
                let message = format!("unknown escape sequence '\\{}'", letter.escape_ascii());
                problems.push((DiagnosticKind::Warning(Warning::UnknownEscapeSequence), message));
            }
            units.push(
                known.and_then(|index| b"\x07\x08\x1b\x0c\n\r\t\x0b\x1b".get(index)).map_or(letter, |&b| b).into(),
            );
            return &text[1..];
        }
    };
    let values = digits.iter().take(most).map_while(|&digit| char::from(digit).to_digit(radix));
    let (count, value) = values.fold((0, 0_u64), |(count, value), digit| {
        (count + 1, value.saturating_mul(radix.into()).saturating_add(digit.into()))
    });
    if matches!(text[0], b'u' | b'U') {
        match char::from_u32(value as u32) {
            _ if count < most => error(problems, "incomplete universal character name"),
            Some(character) => push_character(character, encoding, units),
            None => error(problems, "invalid universal character"),
        }
    } else {
        if count == 0 {
            error(problems, "\\x used with no following hex digits");
        } else if value >> (8 * encoding.unit_size()) != 0 {
            error(
                problems,
                if radix == 8 { "octal escape sequence out of range" } else { "hex escape sequence out of range" },
            );
        }
        units.push(value as u32);
    }
    &digits[count..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_take_their_radix_and_suffix() {
        let decode = |text: &str| match number(text.as_bytes()) {
            Ok(Number::Integer(literal)) => Ok((literal.value, literal.unsigned, literal.longs)),
            Ok(Number::Float(literal)) => Err(literal.digits.into()),
            Err(message) => Err(message),
        };
        assert_eq!(decode("0x1e'FFllU"), Ok((0x1eff, true, 2)));
        assert_eq!(decode("0b101"), Ok((5, false, 0)));
        assert_eq!(decode("089"), Err("invalid digit '8' in octal constant".into()));
        assert_eq!(decode("089.5f"), Err("089.5".into()));
        assert_eq!(decode("1lL"), Err("invalid suffix 'lL' on integer constant".into()));
    }

    #[test]
    fn joined_strings_share_the_widest_encoding() {
        let mut problems = Vec::new();
        let joined = string(["\"é\\x41\"".as_bytes(), b"u\"\\U0001F600\""].into_iter(), &mut problems);
        assert_eq!(*joined.bytes, [0xe9, 0, 0x41, 0, 0x3d, 0xd8, 0, 0xde]);
        assert!(problems.is_empty());
    }
}
