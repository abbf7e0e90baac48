//! `-E`: prints the tokens as text that compiles to the same code, on the lines that they came from.

use std::{
    io::Write,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::{Deserialize, Serialize};

use super::{
    Mode, Preprocessor, Record,
    expand::push_escaped,
    include::BUNDLED,
    macros::{Clock, Macro, MacroKind},
    symbols::{PpToken, Symbol},
};
use crate::{
    Options,
    diagnostics::Report,
    lex,
    options::Language,
    source::{Dependency, FileSystem, Location},
    token::TokenKind,
};

/// What `-E` prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Listing {
    #[default]
    WithLineMarkers,
    /// `-P`.
    Plain,
    /// `-dM`: the macros defined at the end of the file.
    Macros,
}

#[derive(Debug)]
pub struct Preprocessed {
    pub text: Vec<u8>,
    pub reports: Vec<Report>,
    pub paths: Vec<Dependency>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transition {
    Enter,
    Return,
    Rename,
}

pub struct FileChange {
    path: PathBuf,
    line: u32,
    is_system: bool,
    transition: Transition,
}

impl FileChange {
    fn is_bundled(&self) -> bool {
        self.path.starts_with(BUNDLED)
    }
}

/// Runs the preprocessor alone.
pub fn preprocess(files: &dyn FileSystem, options: &Options, main: &Path, listing: Listing) -> Preprocessed {
    let mut record = Record::new(Arc::new(options.clone()));
    let mut preprocessor = Preprocessor::for_unit(&mut record, files, main, Mode::List(Vec::new()));
    let current = FileChange { path: main.to_owned(), line: 1, is_system: false, transition: Transition::Rename };
    let has_markers = listing == Listing::WithLineMarkers;
    let mut writer = Writer {
        text: Vec::new(),
        current,
        has_markers,
        previous: None,
        in_pragma: false,
        implicit_header: None,
        numbers: 0,
        line_values: Vec::new(),
    };
    writer.marker();
    if options.language.language == Language::Cuda && !options.preprocessor.no_bundled_headers {
        writer.implicit_header = Some(writer.text.len());
    }
    while writer.write_next(&mut preprocessor) {}
    if has_markers && options.language.language != Language::Assembly {
        writer.list_line_values();
    }
    let diagnostics = preprocessor.output.diagnostics;
    let text = if listing == Listing::Macros { list_macros(&record) } else { writer.text };
    Preprocessed { text, reports: record.reports(diagnostics), paths: record.dependencies().to_vec() }
}

impl Record {
    /// If the main file is what `-E` printed, the source that its first line marker names.
    pub fn listed_source(&self) -> Option<&Path> {
        let main = self.sources.inclusions.iter().filter(|it| it.included_from.is_none()).nth(1)?;
        let is_listing = matches!(self.sources.text(main.file)[..], [b'#', b' ', b'0' | b'1', b' ', b'"', ..]);
        main.line_directives.first().filter(|_| is_listing).map(|marker| marker.path.as_path())
    }
}

impl Preprocessor<'_> {
    /// Notes, for a line marker, that reading goes on at `location` in what is or is called another file.
    pub(super) fn note_file_change(&mut self, location: Location, transition: Transition) {
        if let Mode::List(changes) = &mut self.mode {
            let here = self.record.sources.presumed(location);
            changes.push(FileChange {
                path: here.path.to_owned(),
                line: here.line,
                is_system: here.is_system,
                transition,
            });
        }
    }
}

struct Writer {
    text: Vec<u8>,
    /// The file and line that the end of the text stands for.
    current: FileChange,
    has_markers: bool,
    /// The last token on the current line.
    previous: Option<PpToken>,
    in_pragma: bool,
    /// Where the text of CUDA's implicit header starts, until it ends. It is dropped, as compiling a listing reads it anew.
    implicit_header: Option<usize>,
    /// How many numbers have been written outside pragmas, and which of them were `__LINE__`.
    numbers: usize,
    line_values: Vec<usize>,
}

impl Writer {
    fn write_next(&mut self, preprocessor: &mut Preprocessor) -> bool {
        let token = preprocessor.next();
        if let Mode::List(changes) = &mut preprocessor.mode {
            for mut change in changes.drain(..) {
                self.end_line();
                let has_left =
                    change.transition != Transition::Enter && !change.is_bundled() && self.current.is_bundled();
                if let Some(start) = self.implicit_header.take_if(|_| has_left) {
                    self.text.truncate(start);
                    change.transition = Transition::Rename;
                }
                self.current = change;
                self.marker();
            }
        }
        let sources = &preprocessor.record.sources;
        if token.is_end() || token.kind == TokenKind::PragmaEnd {
            self.end_line();
            self.in_pragma = false;
            return !token.is_end();
        }
        let is_pragma = token.kind == TokenKind::Pragma;
        let spelling = if is_pragma { b"#pragma" } else { preprocessor.spelling(token) };
        match self.previous.filter(|_| self.in_pragma || !is_pragma && !token.has(PpToken::STARTS_LINE)) {
            Some(previous) => {
                if token.has(PpToken::SPACING) || would_join(preprocessor, previous, token) {
                    self.text.push(b' ');
                }
            }
            None => {
                let place = sources.presumed(sources.use_site(token.origin));
                self.move_to_line(place.line);
                let indent = if token.has(PpToken::STARTS_LINE) && !is_pragma { place.column as usize - 1 } else { 0 };
                // A `#` that a macro produced must not become a directive.
                let least = usize::from(spelling == b"#" && token.origin.is_in_macro());
                self.text.extend(std::iter::repeat_n(b' ', indent.max(least)));
            }
        }
        self.text.extend_from_slice(spelling);
        self.current.line += memchr::memchr_iter(b'\n', spelling).count() as u32;
        self.in_pragma |= is_pragma;
        if matches!(token.kind, TokenKind::Number | TokenKind::Line) && !self.in_pragma {
            self.numbers += 1;
            self.line_values.extend((token.kind == TokenKind::Line).then_some(self.numbers));
        }
        self.previous = Some(token);
        true
    }

    fn list_line_values(&mut self) {
        if !self.line_values.is_empty() {
            let later_numbers: Vec<_> =
                self.line_values.iter().map(|index| (self.numbers - index).to_string()).collect();
            self.text.extend(format!("#pragma vcc line_values {}\n", later_numbers.join(" ")).bytes());
        }
    }

    fn end_line(&mut self) {
        if self.previous.take().is_some() {
            self.text.push(b'\n');
            self.current.line = self.current.line.wrapping_add(1);
        }
    }

    fn move_to_line(&mut self, line: u32) {
        const MOST_BLANK_LINES: u32 = 8;
        self.end_line();
        let gap = line.wrapping_sub(std::mem::replace(&mut self.current.line, line));
        if gap > MOST_BLANK_LINES {
            self.marker();
        } else if self.has_markers {
            self.text.extend(std::iter::repeat_n(b'\n', gap as usize));
        }
    }

    fn marker(&mut self) {
        let transition = std::mem::replace(&mut self.current.transition, Transition::Rename);
        if self.has_markers {
            write!(self.text, "# {} \"", self.current.line).expect("a vector takes any write");
            push_escaped(&mut self.text, self.current.path.as_os_str().as_bytes());
            self.text.extend(match transition {
                Transition::Enter => &b"\" 1"[..],
                Transition::Return => b"\" 2",
                Transition::Rename => b"\"",
            });
            self.text.extend(if self.current.is_system { &b" 3\n"[..] } else { b"\n" });
        }
    }
}

/// Whether two tokens would be read differently with nothing between them.
fn would_join(preprocessor: &Preprocessor, first: PpToken, second: PpToken) -> bool {
    let (left, right) = (preprocessor.spelling(first), preprocessor.spelling(second));
    if first.kind == TokenKind::Pragma {
        return true;
    }
    let were_adjacent = first.origin.location.0.wrapping_add(left.len() as u32) == second.origin.location.0;
    if were_adjacent && first.has(PpToken::DIRECT) && second.has(PpToken::DIRECT) || first.kind == TokenKind::Unknown {
        return false;
    }
    let joined = [left, &right[..right.len().min(4)]].concat();
    matches!(joined[..], [b'/', b'/' | b'*', ..] | [b'.', b'.'])
        || lex::scan(&joined, 0, preprocessor.record.dialect).end != left.len()
}

fn list_macros(record: &Record) -> Vec<u8> {
    let current = record
        .symbols
        .entries()
        .iter()
        .filter_map(|entry| Some((entry.name, &record.macros.history[record.macros.as_of(entry, Clock::END)?])));
    let mut current: Vec<(_, &Macro)> = current.filter(|(_, it)| !matches!(it.kind, MacroKind::Builtin(_))).collect();
    current.sort_by_key(|&(name, _)| name);
    let spelling = |token: &PpToken| record.symbols[token.symbol].name.as_bytes();
    let mut text = Vec::new();
    for (name, definition) in current {
        text.extend([b"#define ", name.as_bytes()].concat());
        if let MacroKind::Function { is_variadic, .. } = definition.kind {
            let parameters = record.macros.tokens[definition.parameters()].iter();
            let names: Vec<_> =
                parameters.map(|it| if it.symbol == Symbol::VA_ARGS { b"" } else { spelling(it) }).collect();
            text.extend([&b"("[..], &names.join(&b',')[..], if is_variadic { &b"...)"[..] } else { b")" }].concat());
        }
        text.push(b' ');
        for token in &record.macros.tokens[definition.replacement()] {
            text.extend(token.has(PpToken::AFTER_SPACE).then_some(b' '));
            text.extend(spelling(token));
        }
        text.push(b'\n');
    }
    text
}
