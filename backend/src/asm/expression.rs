//! The assembler's integer expressions, and its references to labels and symbols.
//!
//! Each function reads a prefix of the text, and returns the value with the rest.

use std::cell::RefCell;

use vcc_lowering::Name;
use vcc_lowering::ir::Symbol;

use crate::mir::{Operand, SymbolId};

/// As in the GNU assembler, shifts bind like products and bitwise operators tighter than sums.
const OPERATORS: [(&str, u8); 10] =
    [("<<", 3), (">>", 3), ("*", 3), ("/", 3), ("%", 3), ("|", 2), ("&", 2), ("^", 2), ("+", 1), ("-", 1)];

/// Deeper expressions are left to the system's assembler.
const DEPTH_LIMIT: u32 = 64;

pub(super) fn integer(text: &str) -> Option<(i64, &str)> {
    binary(text, 0, 0)
}

fn binary(text: &str, loosest: u8, depth: u32) -> Option<(i64, &str)> {
    let (mut left, mut rest) = primary(text, depth)?;
    while let Some(&(operator, precedence)) =
        OPERATORS.iter().find(|(operator, _)| rest.trim_start().starts_with(operator))
        && precedence > loosest
        && let Some((right, after)) = binary(&rest.trim_start()[operator.len()..], precedence, depth)
    {
        left = match operator {
            "<<" => left.checked_shl(right.try_into().ok()?)?,
            ">>" => (left as u64).checked_shr(right.try_into().ok()?)? as i64,
            "*" => left.wrapping_mul(right),
            "/" => left.checked_div(right)?,
            "%" => left.checked_rem(right)?,
            "|" => left | right,
            "&" => left & right,
            "^" => left ^ right,
            "+" => left.wrapping_add(right),
            _ => left.wrapping_sub(right),
        };
        rest = after;
    }
    Some((left, rest))
}

fn primary(text: &str, depth: u32) -> Option<(i64, &str)> {
    let text = text.trim_start();
    let (first, after_first) = text.split_at_checked(1).filter(|_| depth < DEPTH_LIMIT)?;
    match first {
        "-" => primary(after_first, depth + 1).map(|(value, rest)| (value.wrapping_neg(), rest)),
        "~" => primary(after_first, depth + 1).map(|(value, rest)| (!value, rest)),
        "+" => primary(after_first, depth + 1),
        "(" => binary(after_first, 0, depth + 1)
            .and_then(|(value, rest)| Some((value, rest.trim_start().strip_prefix(')')?))),
        _ => {
            let (word, rest) = split_word(text);
            let (digits, radix) = match word.as_bytes() {
                [b'0', b'x' | b'X', ..] => (&word[2..], 16),
                [b'0', b'b' | b'B', _, ..] => (&word[2..], 2),
                [b'0', ..] => (word, 8),
                _ => (word, 10),
            };
            Some((u64::from_str_radix(digits, radix).ok()? as i64, rest))
        }
    }
}

pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '.')
}

pub(super) fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|character| !is_word_character(character)).unwrap_or(text.len()))
}

/// The labels that one `asm` statement defines, and the symbols that it names.
#[derive(Default)]
pub(super) struct Scope {
    /// Each label's name, and how many lines precede it.
    pub labels: Vec<(String, usize)>,
    pub symbols: RefCell<Vec<Symbol>>,
}

impl Scope {
    /// A label of this statement as seen from a line: `1b`, `2f` or a name.
    pub(super) fn label<'a>(&self, text: &'a str, line: usize) -> Option<(Operand, &'a str)> {
        let (word, rest) = split_word(text.trim_start());
        let named = |name: &str, label: &(String, usize)| label.0 == name;
        let index = match word.as_bytes() {
            [b'0'..=b'9', .., b'b'] => {
                self.labels.iter().rposition(|label| named(&word[..word.len() - 1], label) && label.1 <= line)
            }
            [b'0'..=b'9', .., b'f'] => {
                self.labels.iter().position(|label| named(&word[..word.len() - 1], label) && label.1 > line)
            }
            [b'0'..=b'9', ..] => None,
            _ => self.labels.iter().position(|label| named(word, label)),
        };
        Some((Operand::Label(index? as u32), rest))
    }

    /// A symbol from outside the statement, with `suffix` (such as `@GOTPCREL`) and perhaps an addend after it.
    pub(super) fn symbol<'a>(&self, text: &'a str, suffix: &str) -> Option<(Operand, &'a str)> {
        let (name, rest) = split_word(text.trim_start());
        if name.starts_with(|first: char| first.is_ascii_digit()) || name.is_empty() || self.label(name, 0).is_some() {
            return None;
        }
        let rest = match rest.split_at_checked(suffix.len()) {
            Some((written, rest)) if written.eq_ignore_ascii_case(suffix) => rest,
            _ if suffix == "@PLT" => rest,
            _ => return None,
        };
        let (addend, rest) = if rest.trim_start().starts_with(['+', '-']) { integer(rest)? } else { (0, rest) };
        let mut symbols = self.symbols.borrow_mut();
        let index = match symbols.iter().position(|symbol| symbol.name.as_str() == name) {
            Some(index) => index,
            // `.` and other statements' local labels mean something only in the whole text.
            None if name.starts_with('.') => return None,
            None => {
                symbols.push(Symbol::runtime_function(Name::new(name)));
                symbols.len() - 1
            }
        };
        Some((Operand::Symbol { symbol: SymbolId::new(index), addend }, rest))
    }
}
