//! Finds, enters and leaves files, and remembers every path that was tried.

use std::{
    ffi::OsStr,
    io,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Mode, Preprocessor, Record,
    listing::Transition,
    on_demand::{self, Demand},
    reader::{Guard, OpenFile},
    symbols::{PpToken, Symbol},
};
use crate::{
    diagnostics::{DiagnosticKind, Warning},
    intrinsics, lex,
    options::{Language, MacroOption, Options, Standard},
    source::{Dependency, Edit, FileId, FileSystem, Inclusion, Location, Origin, SourceBytes, is_absent},
    target,
    token::{Punctuator, TokenKind},
};

const DEPTH_LIMIT: usize = 200;
/// Counts each reading, since a file that includes itself twice can run away without nesting deeply.
const INCLUSION_LIMIT: usize = 1 << 18;
/// The folder that the bundled headers appear to be in.
pub const BUNDLED: &str = "<vcc>";

pub struct Headers {
    /// The search path, each folder with whether it holds system headers.
    directories: Vec<(PathBuf, bool)>,
    first_angled: usize,
    loaded: FxHashMap<PathBuf, Option<FileId>>,
    pub dependencies: Vec<Dependency>,
    guards: FxHashMap<FileId, Symbol>,
    /// The identities of the files that said `#pragma once`.
    once: FxHashSet<PathBuf>,
    identities: FxHashMap<FileId, PathBuf>,
    /// Files that were embedded, or translated before the lexer read them.
    pub opaque: FxHashSet<FileId>,
    pub demand: Demand,
}

/// The operand of `#include`.
pub struct HeaderName {
    pub name: Vec<u8>,
    is_angled: bool,
    pub origin: Origin,
}

pub struct Found {
    pub file: FileId,
    directory: Option<usize>,
    is_system: bool,
}

impl Headers {
    pub fn new(options: &Options) -> Self {
        let (is_cuda, options) = (options.language.language == Language::Cuda, &options.preprocessor);
        let bundled = [PathBuf::from(BUNDLED), Path::new(BUNDLED).join("cuda")];
        let bundled = &bundled[..if options.no_bundled_headers { 0 } else { 1 + usize::from(is_cuda) }];
        let system = [&options.system_paths, bundled, &options.default_paths].concat();
        let mut directories: Vec<_> = options.quote_paths.iter().map(|path| (path.clone(), false)).collect();
        let first_angled = directories.len();
        let user = options.include_paths.iter().filter(|path| !system.contains(path)).map(|path| (path.clone(), false));
        for directory in user.chain(system.iter().map(|path| (path.clone(), true))) {
            if !directories[first_angled..].contains(&directory) {
                directories.push(directory);
            }
        }
        Self {
            directories,
            first_angled,
            loaded: FxHashMap::default(),
            dependencies: Vec::new(),
            guards: FxHashMap::default(),
            once: FxHashSet::default(),
            identities: FxHashMap::default(),
            opaque: FxHashSet::default(),
            demand: Demand::default(),
        }
    }
}

/// The predefined macros, then `-D`, `-U` and `-include`, as directives.
fn prelude(options: &Options) -> Vec<u8> {
    let mut text = target::predefined_macros(options).into_bytes();
    // In assembly a line marker is only text, and would be listed.
    let marker = if options.language.language == Language::Assembly { "#line" } else { "#" };
    text.extend(format!("\n{marker} 1 \"<command line>\"\n").bytes());
    for option in &options.preprocessor.macros {
        let (MacroOption::Define(operand) | MacroOption::Undefine(operand)) = option;
        let line = operand.split(|byte| matches!(byte, b'\n' | b'\r')).next().unwrap_or_default();
        let mut parts = line.splitn(2, |&byte| byte == b'=');
        let (name, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or(b"1"));
        // The comment keeps a final backslash from joining the next line.
        text.extend(match option {
            MacroOption::Define(_) => [b"#define ", name, b" ", value, b" /**/\n"].concat(),
            MacroOption::Undefine(_) => [b"#undef ", name, b" /**/\n"].concat(),
        });
    }
    if options.language.language == Language::Cuda && !options.preprocessor.no_bundled_headers {
        text.extend(b"#include <vcc_cuda.h>\n");
    }
    for path in &options.preprocessor.forced_includes {
        text.extend([b"#include \"", path.as_os_str().as_bytes(), b"\"\n"].concat());
    }
    text
}

impl Record {
    /// The file that was read from this path, or `Some(None)` if the path was tried and is absent.
    pub fn loaded(&self, path: &Path) -> Option<Option<FileId>> {
        self.headers.loaded.get(path).copied()
    }

    /// Whether a path is among the [`Self::dependencies`].
    pub fn depends_on(&self, path: &Path) -> bool {
        // One that could not be read is not among those loaded.
        !path.starts_with(BUNDLED)
            && (self.loaded(path).is_some() || self.dependencies().iter().any(|dependency| dependency.path == path))
    }

    pub fn is_bundled(&self, origin: Origin) -> bool {
        let (inclusion, _) = self.sources.position(self.sources.use_site(origin));
        let inclusion = &self.sources.inclusions[inclusion];
        inclusion.is_system && self.sources.path(inclusion.file).starts_with(BUNDLED)
    }

    /// Whether a token is in the main file, and not by way of a macro or under another file's name.
    pub fn is_written_in_main_file(&self, origin: Origin) -> bool {
        let inclusion = &self.sources.inclusions[self.sources.position(origin.location).0];
        !origin.is_in_macro() && inclusion.included_from.is_none() && inclusion.line_directives.is_empty()
    }

    /// Whether `#pragma once` would now take this path for another file than it did.
    pub fn identity_has_changed(&self, files: &dyn FileSystem, path: &Path) -> bool {
        let known = self.loaded(path).flatten().and_then(|file| self.headers.identities.get(&file));
        known.is_some_and(|identity| *identity != files.identity(path))
    }

    fn load(&mut self, files: &dyn FileSystem, path: &Path, is_system: bool) -> io::Result<Option<FileId>> {
        if let Some(known) = self.loaded(path) {
            return Ok(known);
        }
        let text = if let Ok(name) = path.strip_prefix(BUNDLED) {
            let name = name.to_str().unwrap_or_default();
            intrinsics::bundled_header(name).map(|text| match on_demand::HEADERS.contains(&name) {
                true => self.headers.demand.select(text),
                false => SourceBytes::new(text),
            })
        } else {
            let result = files.read(path);
            self.headers.dependencies.push(Dependency { path: path.to_owned(), exists: result.is_ok(), is_system });
            match result {
                Err(error) if is_absent(&error) => None,
                result => Some(result?),
            }
        };
        let file = text.map(|text| self.sources.add_file(path.to_owned(), text));
        self.headers.loaded.insert(path.to_owned(), file);
        Ok(file)
    }

    /// What the lexer reads in place of this text, if that differs (C17 5.1.1.2, phase 1).
    fn translate(&self, text: &[u8]) -> Option<Vec<u8>> {
        let options = self.options.language;
        let has_trigraphs = options.strict_iso && options.standard < Standard::C23 && !options.language.is_cxx();
        let replaced = lex::replace_bare_returns(text);
        has_trigraphs.then(|| lex::replace_trigraphs(replaced.as_deref().unwrap_or(text))).flatten().or(replaced)
    }

    /// Whether the lexer alone reads a file, just as it is, both before and after an edit.
    pub fn is_read_as_written(&self, file: FileId, edit: Edit, new: &[u8]) -> bool {
        let line_end =
            new[edit.new_end..].iter().position(|&byte| byte == b'\n').map_or(new.len(), |at| edit.new_end + at + 1);
        !self.headers.opaque.contains(&file) && self.translate(&new[edit.start.saturating_sub(2)..line_end]).is_none()
    }

    fn open(&mut self, mut file: FileId, included_from: Option<Location>, is_system: bool) -> Result<OpenFile, String> {
        let mut text = self.sources.text(file).clone();
        if let Some(order) = [(b"\xff\xfe", "LE"), (b"\xfe\xff", "BE")].iter().find(|(mark, _)| text.starts_with(*mark))
        {
            let (order, path) = (order.1, self.sources.path(file).display());
            return Err(format!(
                "UTF-16 ({order}) byte order mark detected in '{path}', but encoding is not supported"
            ));
        }
        if let [(1..), 0, (1..), 0, (1..), 0, ..] | [0, (1..), 0, (1..), 0, (1..), ..] = text[..] {
            return Err(format!("'{}' looks like UTF-16, which is not supported", self.sources.path(file).display()));
        }
        if self.sources.inclusions.len() == INCLUSION_LIMIT {
            return Err(format!("too many files are included: the limit is {INCLUSION_LIMIT}"));
        }
        if let Some(translated) = self.translate(&text) {
            self.headers.opaque.insert(file);
            text = SourceBytes::new(translated);
            file = self.sources.add_file(self.sources.path(file).to_owned(), text.clone());
        }
        let inclusion =
            self.sources.inclusions.push(Inclusion { file, included_from, is_system, line_directives: Vec::new() });
        let length = text.len();
        let first = self.sources.add_region(inclusion, 0, length);
        let first = first.ok_or("translation unit is too large: the limit is 4 GB of text")?;
        Ok(OpenFile::new(text, 0, length, first, inclusion))
    }
}

impl<'a> Preprocessor<'a> {
    /// Starts on the prelude, with the main file to follow.
    pub(super) fn for_unit(record: &'a mut Record, files: &'a dyn FileSystem, main: &Path, mode: Mode) -> Self {
        let prelude = record.sources.add_file("<built-in>".into(), SourceBytes::new(prelude(&record.options)));
        let prelude = record.open(prelude, None, true).expect("the prelude is short and starts with a directive");
        let opened = match record.load(files, main, false) {
            Ok(Some(file)) => record.open(file, None, false),
            Ok(None) => Err(format!("no such file or directory: '{}'", main.display())),
            Err(error) => Err(format!("error reading '{}': {error}", main.display())),
        };
        let mut preprocessor = Self::new(record, files, prelude, mode);
        match opened {
            Ok(main) => {
                if matches!(preprocessor.mode, Mode::Compile) {
                    preprocessor.record.headers.demand.main_text = Some(main.text.clone());
                }
                // Real code has about one token in ten bytes.
                preprocessor.output.tokens.reserve(main.end / 8);
                preprocessor.output.origins.reserve(main.end / 8);
                preprocessor.includers.push(main);
            }
            Err(message) => {
                preprocessor.diagnose(DiagnosticKind::Error, Origin::default(), message);
                preprocessor.output.diagnostics[0].origin = None;
                preprocessor.stopped = true;
            }
        }
        preprocessor
    }

    /// `#include`, `#include_next` or `#import`.
    pub(super) fn include(&mut self, directive: PpToken) {
        let word = self.text(directive);
        self.note_effect(&[directive][..usize::from(word == "include")]);
        let Some((header, rest)) = self.read_header_name() else { return };
        if let Some(extra) = rest.first() {
            self.warning(Warning::ExtraTokens, extra.origin, format!("extra tokens at end of #{word} directive"));
        }
        if word == "include_next" && self.includers.is_empty() {
            self.warning(Warning::IncludeNextOutsideHeader, directive.origin, "#include_next in primary source file");
        }
        let Some(found) = self.find_or_report(&header, word == "include_next") else { return };
        let is_guarded =
            self.record.headers.guards.get(&found.file).is_some_and(|&name| self.definition(name).is_some());
        if !self.is_replay() && self.was_included_once(found.file) {
            return self.note_unrepeatable_effect();
        } else if is_guarded {
            return;
        }
        if self.includers.len() >= DEPTH_LIMIT {
            return self.fatal(header.origin, format!("#include nested too deeply: the limit is {DEPTH_LIMIT}"));
        }
        let from = self.record.sources.use_site(header.origin);
        match self.record.open(found.file, Some(from), found.is_system) {
            Ok(mut file) => {
                file.directory = found.directory;
                self.includers.push(std::mem::replace(&mut self.file, file));
                self.note_file_change(self.file.location(0), Transition::Enter);
                if word == "import" {
                    self.include_only_once();
                }
            }
            Err(message) => self.fatal(header.origin, message),
        }
    }

    /// Goes back to the including file. Returns false at the end of the main file.
    pub(super) fn leave_file(&mut self) -> bool {
        if self.file.group.is_none()
            && let Guard::Candidate(name) = self.file.guard
        {
            self.record.headers.guards.insert(self.current_file(), name);
        }
        let open_groups: Vec<_> = std::iter::from_fn(|| self.leave_group()).collect();
        for group in open_groups.into_iter().rev() {
            self.error(group.start, "unterminated conditional directive");
        }
        let Some(includer) = self.includers.pop() else { return false };
        self.file = includer;
        let at_start = self.file.at_line_start;
        let next_line = if at_start { 0 } else { (self.file.offset + 1).min(self.file.end) };
        self.note_file_change(
            self.file.location(next_line),
            if at_start { Transition::Rename } else { Transition::Return },
        );
        true
    }

    fn current_file(&self) -> FileId {
        self.record.sources.inclusions[self.file.inclusion].file
    }

    fn identity(&mut self, file: FileId) -> PathBuf {
        let path = self.record.sources.path(file);
        let identity = || if path.starts_with(BUNDLED) { path.to_owned() } else { self.files.identity(path) };
        self.record.headers.identities.entry(file).or_insert_with(identity).clone()
    }

    fn was_included_once(&mut self, file: FileId) -> bool {
        !self.record.headers.once.is_empty() && {
            let identity = self.identity(file);
            self.record.headers.once.contains(&identity)
        }
    }

    pub(super) fn include_only_once(&mut self) {
        let identity = self.identity(self.current_file());
        self.record.headers.once.insert(identity);
    }

    /// Reads a directive's header name, and the expanded tokens that follow it on the line.
    pub(super) fn read_header_name(&mut self) -> Option<(HeaderName, Vec<PpToken>)> {
        let text = self.file.bytes();
        let start = lex::skip_gap(text, self.file.offset, true).end;
        let line = text[start..].split(|&byte| byte == b'\n').next().unwrap_or_default();
        if let [b'<', name @ ..] = line
            && let Some(length) = name.iter().position(|&byte| byte == b'>').filter(|&length| length > 0)
        {
            let (name, origin) = (name[..length].to_vec(), self.file.location(start).into());
            self.file.offset = start + length + 2;
            let rest = self.rest_of_line();
            return Some((HeaderName { name, is_angled: true, origin }, self.expand_isolated(&rest)));
        }
        let tokens = self.rest_of_line();
        let tokens = self.expand_isolated(&tokens);
        self.header_name(&tokens, self.file.here()).map(|(header, rest)| (header, rest.to_vec()))
    }

    /// Splits a header name off the front of `tokens`.
    pub(super) fn header_name<'t>(
        &mut self,
        tokens: &'t [PpToken],
        end: Origin,
    ) -> Option<(HeaderName, &'t [PpToken])> {
        let first = tokens.first().copied().unwrap_or(PpToken::marker(TokenKind::End, end));
        let close = tokens.iter().position(|token| token.is(Punctuator::Greater));
        let (name, is_angled, length) = match (self.spelling(first), close) {
            ([b'"', name @ .., b'"'], _) => (name.to_vec(), false, 1),
            (b"<", Some(close)) => (self.spell(&tokens[1..close], false), true, close + 1),
            _ => {
                self.error(first.origin, "expected \"FILENAME\" or <FILENAME>");
                return None;
            }
        };
        if name.is_empty() {
            self.error(first.origin, "empty filename");
            return None;
        }
        Some((HeaderName { name, is_angled, origin: first.origin }, &tokens[length..]))
    }

    pub(super) fn find_or_report(&mut self, header: &HeaderName, is_next: bool) -> Option<Found> {
        let found = self.find(header, is_next);
        if found.is_none() && self.record.options.preprocessor.missing_headers_are_generated {
            let (path, dependencies) =
                (Path::new(OsStr::from_bytes(&header.name)), &mut self.record.headers.dependencies);
            if !dependencies.iter().any(|file| file.exists && file.path == path) {
                dependencies.push(Dependency { path: path.into(), exists: true, is_system: header.is_angled });
            }
        } else if found.is_none() {
            self.fatal(header.origin, format!("'{}' file not found", String::from_utf8_lossy(&header.name)));
        }
        found
    }

    /// Searches for a header; if `is_next`, only in the folders after the one that held the current file.
    pub(super) fn find(&mut self, header: &HeaderName, is_next: bool) -> Option<Found> {
        let kind = if header.is_angled { TokenKind::Unknown } else { TokenKind::String };
        let name = self.make_token(kind, &header.name, header.origin);
        self.note_effect(&[name][..usize::from(!is_next)]);
        let name = Path::new(OsStr::from_bytes(&header.name));
        let resumed = self.file.directory.filter(|_| is_next).map(|directory| directory + 1);
        let current = &self.record.sources.inclusions[self.file.inclusion];
        let is_system = current.is_system && current.included_from.is_some();
        if name.is_absolute() || !header.is_angled && resumed.is_none() {
            let beside = self.record.sources.path(current.file).parent().unwrap_or(Path::new("")).join(name);
            let file = self.try_path(&beside, is_system, header.origin);
            if file.is_some() || name.is_absolute() {
                return Some(Found { file: file?, directory: self.file.directory, is_system });
            }
        }
        let first = resumed.unwrap_or(if header.is_angled { self.record.headers.first_angled } else { 0 });
        (first..self.record.headers.directories.len()).find_map(|index| {
            let (directory, holds_system_headers) = &self.record.headers.directories[index];
            let (path, is_system) = (directory.join(name), is_system || *holds_system_headers);
            Some(Found { file: self.try_path(&path, is_system, header.origin)?, directory: Some(index), is_system })
        })
    }

    fn try_path(&mut self, path: &Path, is_system: bool, origin: Origin) -> Option<FileId> {
        if self.is_replay() {
            return self.record.loaded(path)?;
        }
        self.record.load(self.files, path, is_system).unwrap_or_else(|error| {
            self.fatal(origin, format!("cannot open file '{}': {error}", path.display()));
            None
        })
    }
}
