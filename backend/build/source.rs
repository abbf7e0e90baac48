//! Reads a table file into logical lines, and the errors that point back at them.

use std::fmt;
use std::rc::Rc;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, PartialEq)]
pub struct Place {
    pub file: Rc<str>,
    pub line: usize,
}

impl Place {
    pub fn error(&self, message: impl fmt::Display) -> Error {
        Error(format!("{}:{}: {message}", self.file, self.line))
    }
}

/// One message to a line.
pub struct Error(pub String);

/// A line without its comment. Blank lines are kept, with empty text, because they end scopes.
pub struct Line {
    pub place: Place,
    pub indent: usize,
    pub text: String,
    /// Trailing `for …` and `if …` controls, outermost first.
    pub suffixes: Vec<String>,
}

pub fn read_lines(file: &str, contents: &str) -> Vec<Line> {
    let file: Rc<str> = file.into();
    let mut lines = Vec::new();
    let mut physical = contents.lines().enumerate();
    while let Some((number, first)) = physical.next() {
        if first.trim_start().starts_with('#') {
            continue;
        }
        let mut text = without_comment(first).to_owned();
        while text.ends_with('\\') {
            text.pop();
            text.push_str(physical.next().map_or("", |(_, next)| without_comment(next)));
        }
        let mut suffixes = Vec::new();
        while let Some(at) = unquoted(&text).filter(|&at| starts_suffix(&text, at)).last() {
            suffixes.insert(0, text[at + 1..].trim().to_owned());
            text.truncate(at);
        }
        let indent = first.len() - first.trim_start().len();
        let place = Place { file: file.clone(), line: number + 1 };
        lines.push(Line { place, indent, text: text.trim().to_owned(), suffixes });
    }
    lines
}

fn starts_suffix(text: &str, at: usize) -> bool {
    let rest = &text.as_bytes()[at..];
    rest[0] == b' ' && (rest.starts_with(b" for ") || rest.starts_with(b" if ")) && !text[..at].trim().is_empty()
}

/// The offsets of the bytes that are outside double quotes.
fn unquoted(text: &str) -> impl Iterator<Item = usize> {
    let mut quoted = false;
    text.bytes().enumerate().filter_map(move |(at, byte)| {
        quoted ^= byte == b'"';
        (!quoted).then_some(at)
    })
}

fn without_comment(line: &str) -> &str {
    let end = unquoted(line).find(|&at| line.as_bytes()[at] == b'#');
    line[..end.unwrap_or(line.len())].trim_end()
}

/// Splits at white space, keeping quoted cells whole.
pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for (index, part) in text.split('"').enumerate() {
        if index % 2 == 1 {
            words.push(part.to_owned());
        } else {
            words.extend(part.split_ascii_whitespace().map(str::to_owned));
        }
    }
    words
}
