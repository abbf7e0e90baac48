//! Leaves out the declarations of a bundled header that the unit does not name, so that they cost nothing.
//!
//! In such a header each declaration starts a line with a word, and goes on in lines that are indented, close it or hold
//! a pragma. None defines a macro, so leaving one out changes no other token. The words of the main file are a first
//! guess at what is wanted. If the unit then spells a name that was left out, it is preprocessed once more.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Record;
use crate::{Name, source::SourceBytes};

pub const HEADERS: [&str; 2] = ["cuda/vcc_cuda_math.h", "cuda/vcc_cuda_vectors.h"];

#[derive(Default)]
pub struct Demand {
    pub main_text: Option<SourceBytes>,
    /// What an earlier run found to be missing.
    pub known: Vec<Name>,
    withheld: FxHashSet<&'static [u8]>,
}

fn words(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.split(|&byte| !byte.is_ascii_alphanumeric() && byte != b'_').filter(|word| !word.is_empty())
}

/// The declaration that a word calls for. An intrinsic such as `make_float4` needs the structure that it is named after.
fn wanted_by(word: &[u8]) -> &[u8] {
    word.strip_prefix(b"make_").unwrap_or(word)
}

/// The name that a line declares: a structure's tag comes before its brace, and a function's before its parenthesis.
fn declared_name(line: &[u8]) -> Option<&[u8]> {
    let end = memchr::memchr(if line.starts_with(b"struct ") { b'{' } else { b'(' }, line)?;
    words(&line[..end]).next_back()
}

type Declarations = FxHashMap<&'static [u8], SmallVec<[Range<usize>; 2]>>;

fn declarations(header: &'static [u8]) -> Declarations {
    let (mut declarations, mut current, mut start) = (Declarations::default(), None, 0);
    for end in memchr::memchr_iter(b'\n', header) {
        let line = &header[start..end];
        match line {
            [b'_' | b'a'..=b'z', ..] => {
                let ranges = declarations.entry(declared_name(line).expect("the line declares a name")).or_default();
                ranges.push(start..end);
                current = ranges.last_mut();
            }
            [b' ' | b'}', ..] | [b'#', b'p', ..] => current.iter_mut().for_each(|range| range.end = end),
            _ => current = None,
        }
        start = end + 1;
    }
    declarations
}

impl Demand {
    /// The header with blank lines in place of the declarations that nothing calls for.
    pub fn select(&mut self, header: &'static [u8]) -> SourceBytes {
        let Some(main_text) = &self.main_text else { return SourceBytes::new(header) };
        let mut unwanted = declarations(header);
        let mut texts: Vec<&[u8]> = self.known.iter().map(|name| name.as_bytes()).chain([&main_text[..]]).collect();
        while let Some(text) = texts.pop() {
            let wanted = words(text).filter_map(|word| unwanted.remove(wanted_by(word))).flatten();
            texts.extend(wanted.map(|range| &header[range]));
        }
        self.withheld.extend(unwanted.keys());
        let mut omitted: Vec<_> = unwanted.into_values().flatten().collect();
        omitted.sort_unstable_by_key(|range| range.start);
        let (mut text, mut copied) = (Vec::new(), 0);
        for range in omitted {
            text.extend_from_slice(&header[copied..range.start]);
            copied = range.end;
            text.resize(text.len() + memchr::memchr_iter(b'\n', &header[range]).count(), b'\n');
        }
        text.extend_from_slice(&header[copied..]);
        SourceBytes::new(text)
    }
}

impl Record {
    /// The spellings that call for a declaration which was left out, among those after the first `skipped`.
    pub(super) fn missing_declarations(&self, skipped: usize) -> Vec<Name> {
        let withheld = &self.headers.demand.withheld;
        let entries = if withheld.is_empty() { &[] } else { &self.symbols.entries()[skipped..] };
        entries.iter().map(|entry| entry.name).filter(|name| withheld.contains(wanted_by(name.as_bytes()))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declaration_brings_those_that_it_names_and_keeps_its_line() {
        let header = b"#define A\nstruct ALIGN(8) pair { int x; };\nint f(pair p) {\n  return 1;\n}\nint g() {\n}\n";
        let select = |main: &'static str| {
            let mut demand = Demand { main_text: Some(SourceBytes::new(main)), ..Demand::default() };
            String::from_utf8_lossy(&demand.select(header)).into_owned()
        };
        assert_eq!(select("g();"), "#define A\n\n\n\n\nint g() {\n}\n");
        assert_eq!(select("make_pair(1)"), "#define A\nstruct ALIGN(8) pair { int x; };\n\n\n\n\n\n");
        assert_eq!(select("f(g())").as_bytes(), header);
    }
}
