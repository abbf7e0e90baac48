//! Finds preprocessing tokens in bytes (C17 5.1.1.2, phases 1 to 3).
//!
//! These are plain functions of a text and an offset. Line splices are rare inside a token, so a token is first
//! scanned as if there were none and scanned again from a clean copy only when a backslash could have mattered.

use std::borrow::Cow;

use memchr::{memchr, memmem};

use crate::{
    options::{Language, LanguageOptions, Standard},
    token::{Punctuator, TokenKind},
};

/// The ways in which the languages differ at this level.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    digit_separators: bool,
    raw_strings: bool,
    unicode_prefixes: bool,
    dollars: bool,
}

impl Dialect {
    pub fn new(options: &LanguageOptions) -> Self {
        let cxx = options.language.is_cxx();
        Self {
            digit_separators: cxx || options.standard >= Standard::C23,
            raw_strings: cxx,
            unicode_prefixes: options.standard >= Standard::C11,
            dollars: options.language != Language::Assembly,
        }
    }
}

/// White space and comments.
pub struct Gap {
    pub end: usize,
    pub has_newline: bool,
    /// Where a comment opens that the text never closes.
    pub open_comment: Option<usize>,
}

pub struct Lexeme<'a> {
    pub kind: TokenKind,
    pub end: usize,
    /// Without line splices, and with an identifier's universal character names decoded.
    pub spelling: Cow<'a, [u8]>,
}

const WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = (byte as u8).is_ascii_alphanumeric() || byte as u8 == b'_';
        byte += 1;
    }
    table
};

/// The newline, and the bytes that begin something that can hide one or hide a comment.
const MAY_END_LINE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte] = matches!(byte as u8, b'\n' | b'\\' | b'/' | b'"' | b'\'');
        byte += 1;
    }
    table
};

/// The punctuators that begin no longer token.
const SOLITARY: [Option<Punctuator>; 256] = {
    use Punctuator::*;
    let mut table = [None; 256];
    let mut rest = [OpenParen, CloseParen, OpenBracket, CloseBracket, Comma, Semicolon].as_slice();
    while let [punctuator, others @ ..] = rest {
        table[Punctuator::SPELLINGS[*punctuator as usize].as_bytes()[0] as usize] = Some(*punctuator);
        rest = others;
    }
    table
};

fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

/// The offset after the backslash-newline at `at`, if there is one. Spaces may come between the two.
fn splice_end(text: &[u8], at: usize) -> Option<usize> {
    if byte(text, at) != b'\\' {
        return None;
    }
    let blanks = text[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | 0xb | 0xc)).count();
    (byte(text, at + 1 + blanks) == b'\n').then_some(at + blanks + 2)
}

fn after_splices(text: &[u8], mut at: usize) -> usize {
    while let Some(end) = splice_end(text, at) {
        at = end;
    }
    at
}

/// The backslash of the splice that the newline at `newline` ends, if it ends one.
fn splice_start(text: &[u8], newline: usize) -> Option<usize> {
    let last = text[..newline].iter().rposition(|byte| !matches!(byte, b' ' | b'\t' | b'\r' | 0xb | 0xc))?;
    (text[last] == b'\\').then_some(last)
}

/// Skips white space and comments, stopping before a newline if `within_line`.
#[inline(always)]
pub fn skip_gap(text: &[u8], mut at: usize, within_line: bool) -> Gap {
    let mut gap = Gap { end: at, has_newline: false, open_comment: None };
    while let Some(&current) = text.get(at) {
        at = match current {
            b'0'..=b'[' | b']'.. | b'!'..=b'.' => break,
            b' ' | b'\t' | b'\r' | 0xb | 0xc | 0 => at + 1,
            b'\n' if !within_line => {
                gap.has_newline = true;
                at + 1 + text[at + 1..].first_chunk().map_or(0, |&bytes| leading_spaces(bytes))
            }
            b'\\' | b'/' => match splice_end(text, at).map(Ok).or_else(|| comment_end(text, at)) {
                Some(Ok(end)) => end,
                Some(Err(OpenComment)) => {
                    gap.open_comment = Some(at);
                    text.len()
                }
                None => break,
            },
            _ => break,
        };
    }
    gap.end = at;
    gap
}

#[inline(always)]
fn leading_spaces(bytes: [u8; 16]) -> usize {
    (u128::from_le_bytes(bytes) ^ u128::from_ne_bytes([b' '; 16])).trailing_zeros() as usize / 8
}

struct OpenComment;

/// The end of the comment that starts at `at`, if one does. A line comment leaves its newline.
fn comment_end(text: &[u8], at: usize) -> Option<Result<usize, OpenComment>> {
    if text[at] != b'/' {
        return None;
    }
    let second = after_splices(text, at + 1);
    let mut at = second + 1;
    match byte(text, second) {
        b'/' => loop {
            match memchr(b'\n', &text[at..]).map(|offset| at + offset) {
                Some(newline) if splice_start(text, newline).is_some() => at = newline + 1,
                end => return Some(Ok(end.unwrap_or(text.len()))),
            }
        },
        b'*' => loop {
            let Some(offset) = memchr(b'/', &text[at..]) else { return Some(Err(OpenComment)) };
            let mut before = at + offset - 1;
            at += offset + 1;
            while let Some(backslash) = (text[before] == b'\n').then(|| splice_start(text, before)).flatten() {
                before = backslash - 1;
            }
            if text[before] == b'*' && before > second {
                return Some(Ok(at));
            }
        },
        _ => None,
    }
}

/// The offset of the newline that ends the logical line at `at`, or the end of the text.
pub fn line_end(text: &[u8], mut at: usize) -> usize {
    loop {
        at += text[at..].iter().take_while(|&&byte| !MAY_END_LINE[usize::from(byte)]).count();
        at = match text.get(at) {
            None | Some(b'\n') => return at,
            Some(b'\\') => splice_end(text, at).unwrap_or(at + 1),
            Some(b'/') => comment_end(text, at).map_or(at + 1, |end| end.unwrap_or(text.len())),
            // A digit separator, or an apostrophe in prose that `#if 0` hides.
            Some(b'\'') if at > 0 && text[at - 1].is_ascii_hexdigit() && byte(text, at + 2) != b'\'' => at + 1,
            Some(_) => quoted_end(text, at).unwrap_or_else(|end| end),
        };
    }
}

/// Passes the lines after `at` that a conditional leaves out. Returns the offset of the name of the `#elif`, `#else` or
/// `#endif` that ends the group, or as an error where the text or its last closed comment ends.
pub fn skipped_group_end(text: &[u8], mut at: usize, dialect: Dialect) -> Result<usize, usize> {
    let mut depth = 0_usize;
    loop {
        let gap = skip_gap(text, line_end(text, at), false);
        at = gap.end;
        match text.get(at) {
            None => return Err(gap.open_comment.unwrap_or(at)),
            Some(b'#' | b'%') => {}
            Some(_) => continue,
        }
        let hash = scan(text, at, dialect);
        let name = skip_gap(text, hash.end, true).end;
        if hash.kind == Punctuator::Hash.into() && byte(text, name).is_ascii_lowercase() {
            match &*scan(text, name, dialect).spelling {
                b"if" | b"ifdef" | b"ifndef" => depth += 1,
                b"endif" if depth > 0 => depth -= 1,
                b"endif" | b"elif" | b"elifdef" | b"elifndef" | b"else" if depth == 0 => return Ok(name),
                _ => {}
            }
        }
    }
}

/// The end of the literal whose quote is at `at`, or as an error the end of its line.
fn quoted_end(text: &[u8], at: usize) -> Result<usize, usize> {
    let quote = text[at];
    let mut at = at + 1;
    loop {
        match text.get(at) {
            None | Some(b'\n') => return Err(at.min(text.len())),
            Some(b'\\') => at = splice_end(text, at).unwrap_or_else(|| escape_end(text, at)),
            Some(&current) if current == quote => return Ok(at + 1),
            Some(_) => at += 1,
        }
    }
}

fn escape_end(text: &[u8], backslash: usize) -> usize {
    let escaped = after_splices(text, backslash + 1);
    escaped + usize::from(byte(text, escaped) != b'\n')
}

/// Scans the token at `at`, which is not in a gap or at the end.
#[inline(always)]
pub fn scan(text: &[u8], at: usize, dialect: Dialect) -> Lexeme<'_> {
    match scan_unspliced(text, at, dialect) {
        Some((kind, end)) => Lexeme { kind, end, spelling: Cow::Borrowed(&text[at..end]) },
        None => scan_spliced(text, at, dialect),
    }
}

/// The kind and the end of the token at `at`, unless a backslash could matter to it.
#[inline(always)]
pub fn scan_unspliced(text: &[u8], at: usize, dialect: Dialect) -> Option<(TokenKind, usize)> {
    let (kind, end) = scan_plain(text, at, dialect);
    let may_be_spliced = match kind {
        TokenKind::String | TokenKind::Character | TokenKind::Unknown => text[at..end].contains(&b'\\'),
        TokenKind::Punctuator(Punctuator::Dot | Punctuator::Hash) => (end..end + 2).any(|at| byte(text, at) == b'\\'),
        _ => byte(text, end) == b'\\',
    };
    (!may_be_spliced).then_some((kind, end))
}

/// The end of the identifier at `at`, if it is all ASCII and nothing after it could join it. The text goes on after it.
#[inline(always)]
pub fn plain_word_end(text: &[u8], at: usize) -> Option<usize> {
    matches!(text[at], b'a'..=b'z' | b'A'..=b'Z' | b'_').then_some(())?;
    let mut end = at;
    loop {
        let (first, second) = text[end..].first_chunk::<16>()?.split_at(8);
        let [first, second] = [first, second].map(|half| word_bytes(half.try_into().expect("a half is eight bytes")));
        let length = first + first / 8 * second;
        end += length;
        if length < 16 {
            return (!matches!(text[end], b'"' | b'\'' | b'\\' | b'$' | 0x80..)).then_some(end);
        }
    }
}

/// The punctuator at `at` and its end, if it is spelt in the usual way and no backslash is near. The text goes on after it.
#[inline(always)]
pub fn plain_punctuator(text: &[u8], at: usize) -> Option<(Punctuator, usize)> {
    let bytes: &[u8; 5] = text[at..].first_chunk()?;
    if let Some(punctuator) = SOLITARY[usize::from(bytes[0])] {
        return Some((punctuator, at + 1));
    }
    let (punctuator, length) = punctuator(bytes)?;
    let is_number = bytes[0] == b'.' && bytes[1].is_ascii_digit();
    let is_digraph = punctuator.spelling().as_bytes()[0] != bytes[0];
    (!is_number && !is_digraph && !bytes.contains(&b'\\')).then_some((punctuator, at + length))
}

/// Scans a copy of the text without splices, in a window that doubles until the token ends well inside it.
#[cold]
fn scan_spliced(text: &[u8], start: usize, dialect: Dialect) -> Lexeme<'_> {
    let (mut clean, mut ends) = (Vec::new(), Vec::new());
    let mut at = start;
    let mut in_word = true;
    for window in (4..).map(|power| 1_usize << power) {
        while clean.len() < window && at < text.len() {
            match universal_character(text, at).filter(|_| in_word) {
                Some((character, end)) => {
                    clean.extend(character.encode_utf8(&mut [0; 4]).bytes());
                    at = end;
                }
                None => {
                    in_word &= WORD[usize::from(text[at])] || !text[at].is_ascii();
                    clean.push(text[at]);
                    at += 1;
                }
            }
            ends.resize(clean.len(), at);
            at = after_splices(text, at);
        }
        let (kind, length) = scan_plain(&clean, 0, dialect);
        if length + 4 < clean.len() || at >= text.len() {
            clean.truncate(length);
            return Lexeme { kind, end: ends[length - 1], spelling: Cow::Owned(clean) };
        }
    }
    unreachable!("the window reaches the end of the text")
}

/// A `\u` or `\U` escape that may be part of an identifier, and its end.
fn universal_character(text: &[u8], at: usize) -> Option<(char, usize)> {
    let digits = match text.get(at..at + 2)? {
        b"\\u" => 4,
        b"\\U" => 8,
        _ => return None,
    };
    let end = at + 2 + digits;
    let value =
        text.get(at + 2..end)?.iter().try_fold(0, |value, &digit| Some(value << 4 | char::from(digit).to_digit(16)?));
    char::from_u32(value?).filter(|&character| is_extended_letter(character)).map(|character| (character, end))
}

fn is_extended_letter(character: char) -> bool {
    character >= '\u{a8}' && !matches!(character, '×' | '÷' | '\u{2000}'..='\u{2bff}' | '\u{3000}' | '\u{feff}')
}

#[inline(always)]
fn scan_plain(text: &[u8], at: usize, dialect: Dialect) -> (TokenKind, usize) {
    match text[at] {
        b'0'..=b'9' => (TokenKind::Number, number_end(text, at, dialect)),
        b'.' if byte(text, at + 1).is_ascii_digit() => (TokenKind::Number, number_end(text, at, dialect)),
        b'"' | b'\'' => literal(text, at),
        b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | 0x80.. => {
            let end = word_end(text, at, dialect);
            if end > at && !matches!(byte(text, end), b'"' | b'\'') {
                return (TokenKind::Identifier, end);
            }
            match (&text[at..end], byte(text, end)) {
                ([], _) => (TokenKind::Unknown, at + first_character(&text[at..]).map_or(1, char::len_utf8)),
                (b"L", b'"' | b'\'') => literal(text, end),
                (b"u" | b"U" | b"u8", b'"' | b'\'') if dialect.unicode_prefixes => literal(text, end),
                (b"R" | b"LR" | b"uR" | b"UR" | b"u8R", b'"') if dialect.raw_strings => raw_string(text, end),
                _ => (TokenKind::Identifier, end),
            }
        }
        _ => match punctuator(&text[at..]) {
            Some((punctuator, length)) => (punctuator.into(), at + length),
            None => (TokenKind::Unknown, at + 1),
        },
    }
}

fn first_character(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// How many of eight bytes, from the first, are ASCII letters, digits or underscores. This takes no branch.
#[inline(always)]
fn word_bytes(bytes: [u8; 8]) -> usize {
    let (bytes, each) = (u64::from_le_bytes(bytes), |byte: u8| u64::from_ne_bytes([byte; 8]));
    // The top bit of each byte says whether its other seven are in the range.
    let within = |bits: u64, first: u8, last: u8| (bits + each(0x80 - first)) & !(bits + each(0x7f - last));
    let low = bytes & each(0x7f);
    let in_word = within(low | each(0x20), b'a', b'z') | within(low, b'0', b'9') | within(low, b'_', b'_');
    ((!in_word | bytes) & each(0x80)).trailing_zeros() as usize / 8
}

#[inline(always)]
fn word_end(text: &[u8], mut at: usize, dialect: Dialect) -> usize {
    loop {
        let length = match text[at..].first_chunk() {
            Some(&bytes) => word_bytes(bytes),
            None => text[at..].iter().take_while(|&&byte| WORD[usize::from(byte)]).count(),
        };
        at += length;
        if length == 8 {
            continue;
        }
        match byte(text, at) {
            b'$' if dialect.dollars => at += 1,
            0x80.. => match first_character(&text[at..]).filter(|&character| is_extended_letter(character)) {
                Some(character) => at += character.len_utf8(),
                None => return at,
            },
            _ => return at,
        }
    }
}

fn number_end(text: &[u8], mut at: usize, dialect: Dialect) -> usize {
    loop {
        at += match (byte(text, at), byte(text, at + 1)) {
            (b'e' | b'E' | b'p' | b'P', b'+' | b'-') => 2,
            (b'\'', next) if dialect.digit_separators && WORD[usize::from(next)] => 2,
            (current, _) if current == b'.' || WORD[usize::from(current)] => 1,
            _ => return at,
        };
    }
}

fn literal(text: &[u8], quote: usize) -> (TokenKind, usize) {
    match quoted_end(text, quote) {
        Ok(end) if text[quote] == b'"' => (TokenKind::String, end),
        Ok(end) => (TokenKind::Character, end),
        Err(end) => (TokenKind::Unknown, end - usize::from(text[end - 1] == b'\r')),
    }
}

fn raw_string(text: &[u8], quote: usize) -> (TokenKind, usize) {
    const LONGEST_DELIMITER: usize = 16;
    let rest = &text[quote + 1..];
    let Some(open) = rest.iter().take(LONGEST_DELIMITER + 1).position(|&byte| byte == b'(') else {
        return (TokenKind::Unknown, quote + 1);
    };
    let close = [b")", &rest[..open], b"\""].concat();
    match memmem::find(rest, &close) {
        Some(offset) => (TokenKind::String, quote + 1 + offset + close.len()),
        None => (TokenKind::Unknown, text.len()),
    }
}

#[inline(always)]
fn punctuator(text: &[u8]) -> Option<(Punctuator, usize)> {
    use Punctuator::*;
    Some(match text {
        [b'(', ..] => (OpenParen, 1),
        [b')', ..] => (CloseParen, 1),
        [b'[', ..] => (OpenBracket, 1),
        [b']', ..] => (CloseBracket, 1),
        [b'{', ..] => (OpenBrace, 1),
        [b'}', ..] => (CloseBrace, 1),
        [b',', ..] => (Comma, 1),
        [b';', ..] => (Semicolon, 1),
        [b'?', ..] => (Question, 1),
        [b'~', ..] => (Tilde, 1),
        [b'.', b'.', b'.', ..] => (Ellipsis, 3),
        [b'.', ..] => (Dot, 1),
        [b':', b':', ..] => (ColonColon, 2),
        [b':', b'>', ..] => (CloseBracket, 2),
        [b':', ..] => (Colon, 1),
        [b'-', b'>', ..] => (Arrow, 2),
        [b'-', b'-', ..] => (MinusMinus, 2),
        [b'-', b'=', ..] => (MinusAssign, 2),
        [b'-', ..] => (Minus, 1),
        [b'+', b'+', ..] => (PlusPlus, 2),
        [b'+', b'=', ..] => (PlusAssign, 2),
        [b'+', ..] => (Plus, 1),
        [b'*', b'=', ..] => (StarAssign, 2),
        [b'*', ..] => (Star, 1),
        [b'/', b'=', ..] => (SlashAssign, 2),
        [b'/', ..] => (Slash, 1),
        [b'%', b':', b'%', b':', ..] => (HashHash, 4),
        [b'%', b':', ..] => (Hash, 2),
        [b'%', b'>', ..] => (CloseBrace, 2),
        [b'%', b'=', ..] => (PercentAssign, 2),
        [b'%', ..] => (Percent, 1),
        [b'&', b'&', ..] => (AndAnd, 2),
        [b'&', b'=', ..] => (AndAssign, 2),
        [b'&', ..] => (Ampersand, 1),
        [b'|', b'|', ..] => (OrOr, 2),
        [b'|', b'=', ..] => (OrAssign, 2),
        [b'|', ..] => (Pipe, 1),
        [b'^', b'=', ..] => (XorAssign, 2),
        [b'^', ..] => (Caret, 1),
        [b'!', b'=', ..] => (NotEqual, 2),
        [b'!', ..] => (Bang, 1),
        [b'=', b'=', ..] => (EqualEqual, 2),
        [b'=', ..] => (Assign, 1),
        [b'<', b'<', b'=', ..] => (ShiftLeftAssign, 3),
        [b'<', b'<', ..] => (ShiftLeft, 2),
        [b'<', b'=', ..] => (LessEqual, 2),
        [b'<', b':', ..] => (OpenBracket, 2),
        [b'<', b'%', ..] => (OpenBrace, 2),
        [b'<', ..] => (Less, 1),
        [b'>', b'>', b'=', ..] => (ShiftRightAssign, 3),
        [b'>', b'>', ..] => (ShiftRight, 2),
        [b'>', b'=', ..] => (GreaterEqual, 2),
        [b'>', ..] => (Greater, 1),
        [b'#', b'#', ..] => (HashHash, 2),
        [b'#', ..] => (Hash, 1),
        _ => return None,
    })
}

/// The text with a newline for each carriage return that ends a line by itself, if it has any.
pub fn replace_bare_returns(text: &[u8]) -> Option<Vec<u8>> {
    let mut bare = memchr::memchr_iter(b'\r', text).filter(|&at| byte(text, at + 1) != b'\n').peekable();
    let mut replaced = bare.peek().map(|_| text.to_vec())?;
    bare.for_each(|at| replaced[at] = b'\n');
    Some(replaced)
}

/// The text with its trigraphs replaced, if it has any.
pub fn replace_trigraphs(text: &[u8]) -> Option<Vec<u8>> {
    let (mut replaced, mut copied, mut at) = (Vec::new(), 0, 0);
    while let Some(offset) = memmem::find(&text[at..], b"??") {
        at += offset + 1;
        if let Some(index) = memchr(byte(text, at + 1), b"=(/)'<!>-") {
            replaced.extend_from_slice(&text[copied..at - 1]);
            replaced.push(b"#[\\]^{|}~"[index]);
            at += 2;
            copied = at;
        }
    }
    (copied > 0).then(|| [&replaced, &text[copied..]].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spellings(text: &str) -> Vec<String> {
        let (text, dialect) = (text.as_bytes(), Dialect::new(&LanguageOptions::default()));
        let mut at = 0;
        let next = || {
            at = skip_gap(text, at, false).end;
            let lexeme = (at < text.len()).then(|| scan(text, at, dialect))?;
            at = lexeme.end;
            Some(String::from_utf8_lossy(&lexeme.spelling).into_owned())
        };
        std::iter::from_fn(next).collect()
    }

    #[test]
    fn the_longest_token_wins() {
        assert_eq!(spellings("a+++b>>=1e+5.x..L'\\''"), ["a", "++", "+", "b", ">>=", "1e+5.x..L", "'\\''"]);
    }

    #[test]
    fn a_word_ends_at_any_other_byte() {
        for (byte, &is_word) in (0..=u8::MAX).zip(&WORD) {
            assert_eq!(word_bytes([b'a', b'Z', b'_', byte, b'9', b'0', b'z', b'A']), if is_word { 8 } else { 3 });
        }
    }

    #[test]
    fn a_splice_may_fall_anywhere() {
        assert_eq!(spellings("fo\\\no -\\ \r\n> ..\\\n. \"a\\\\\nn\""), ["foo", "->", "...", "\"a\\n\""]);
        assert_eq!(spellings("a /\\\n* x *\\\n/ b // c \\\n d\n/*/ */e"), ["a", "b", "e"]);
    }

    #[test]
    fn universal_character_names_are_decoded_only_in_identifiers() {
        assert_eq!(spellings("caf\\u00e9 \"\\u00e9\""), ["café", "\"\\u00e9\""]);
    }

    #[test]
    fn trigraphs_are_replaced() {
        assert_eq!(replace_trigraphs(b"a???(??x??!").as_deref(), Some(&b"a?[??x|"[..]));
    }
}
