//! The preprocessor (C17 6.10, with C23's and GNU's additions).
//!
//! It runs over the whole unit before the parser sees anything and knows nothing of C's grammar. What it learns stays
//! in a [`Record`]: every macro with its history, and a checkpoint at each brace. From those, the text between two
//! checkpoints can be preprocessed again alone, exactly as it would be in place (see [`replay`]).

mod builtin;
mod condition;
mod directive;
mod embed;
mod expand;
mod include;
mod layout;
mod listing;
mod macros;
mod on_demand;
mod pragma;
mod reader;
mod replay;
mod report;
mod symbols;

use std::{path::Path, sync::Arc};

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

pub use listing::{Listing, Preprocessed, preprocess};
pub use replay::Checkpoint;
pub use report::{Located, StateId};

use self::{
    builtin::Time,
    include::Headers,
    macros::{Clock, MacroId, Macros},
    reader::{Group, GroupId, OpenFile},
    symbols::{PpToken, Symbol, Symbols},
};
use crate::{
    Options,
    diagnostics::{DiagnosticKind, Warning, WarningState},
    lex::Dialect,
    source::{Dependency, FileSystem, InclusionId, Location, Origin, SourceMap},
    token::{Punctuator, Token, TokenKind},
};

/// The most tokens that a unit may have after expansion.
const TOKEN_LIMIT: usize = 1 << 26;

/// What outlives a run of the preprocessor.
pub struct Record {
    options: Arc<Options>,
    dialect: Dialect,
    pub sources: SourceMap,
    symbols: Symbols,
    macros: Macros,
    headers: Headers,
    /// The command line's warning state, then the state after each diagnostic pragma.
    warning_states: Vec<Warnings>,
    /// Every conditional group that was opened.
    groups: IndexVec<GroupId, Group>,
    /// What was done that outlasts a body, besides defining macros. See [`Preprocessor::note_effect`].
    effects: Vec<Box<[PpToken]>>,
    /// The groups that conditionals left out, in order: the end of the line before each, and the directive after it.
    skipped_groups: FxHashMap<InclusionId, Vec<[Location; 2]>>,
    /// When `__DATE__` or `__TIME__` was first used.
    time: Option<Time>,
    /// Set by the rare pragmas that act on text before them or leave no history, which rules out patching.
    pub is_rigid: bool,
}

#[derive(Clone)]
struct Warnings {
    state: WarningState,
    /// What `#pragma GCC diagnostic pop` would restore.
    pushed: Option<StateId>,
}

/// The result of preprocessing a unit or one passage.
#[derive(Default)]
pub struct Expanded {
    pub tokens: Vec<Token>,
    /// One for each token.
    pub origins: Vec<Origin>,
    /// In order: a checkpoint before each `{`, or before the macro use that made it, and one after each `}` likewise.
    pub starts: Vec<Checkpoint>,
    pub ends: Vec<Checkpoint>,
    pub diagnostics: Vec<Located>,
    /// The warning state from each of these token indices on.
    pub warning_changes: Vec<(u32, StateId)>,
    pub fixed_lines: Vec<FixedLine>,
}

/// A value of `__LINE__` that became part of other tokens, which are wrong once the line moves.
#[derive(Clone, Copy, Debug)]
pub struct FixedLine {
    /// The index of the next token.
    pub token: u32,
    pub origin: Origin,
    pub value: u32,
}

struct Preprocessor<'a> {
    record: &'a mut Record,
    files: &'a dyn FileSystem,
    output: Expanded,
    /// The file being read, and those that include it.
    file: OpenFile,
    includers: Vec<OpenFile>,
    /// Tokens to read before any more of the file, the next one last.
    pending: Vec<PpToken>,
    spare_buffers: Vec<Vec<PpToken>>,
    /// The spacing of a macro that expanded to nothing, which the next token inherits.
    carried_spacing: u8,
    /// How deeply macro arguments and conditions nest here.
    depth: usize,
    /// How many tokens the outermost macro use has produced so far.
    produced: usize,
    clock: Clock,
    /// The checkpoint before the latest brace or macro use that is written in the file.
    start: Option<Checkpoint>,
    /// Whether a `}` is still to get its checkpoint.
    is_closing: bool,
    counter: u32,
    /// How many of the record's effects have happened.
    effects: u32,
    pushed_macros: FxHashMap<Symbol, Vec<Option<MacroId>>>,
    warning_state: StateId,
    mode: Mode,
    /// Set by a fatal error, after which the input ends.
    stopped: bool,
}

enum Mode {
    Compile,
    Replay,
    /// `-E`, with the changes of file that are not yet printed.
    List(Vec<listing::FileChange>),
}

impl Record {
    fn new(options: Arc<Options>) -> Self {
        let mut symbols = Symbols::new(options.language);
        let state = WarningState::new(&options.warnings.flags, options.warnings.suppress_all);
        Self {
            dialect: Dialect::new(&options.language),
            sources: SourceMap::default(),
            macros: Macros::new(&mut symbols, &options),
            symbols,
            headers: Headers::new(&options),
            warning_states: vec![Warnings { state, pushed: None }],
            groups: IndexVec::new(),
            effects: Vec::new(),
            skipped_groups: FxHashMap::default(),
            time: None,
            is_rigid: false,
            options,
        }
    }

    /// Preprocesses a whole unit. Its last token is an `End`.
    pub fn expand(files: &dyn FileSystem, options: Arc<Options>, main: &Path) -> (Self, Expanded) {
        let mut wanted = Vec::new();
        loop {
            let mut record = Self::new(options.clone());
            record.headers.demand.known.clone_from(&wanted);
            let mut preprocessor = Preprocessor::for_unit(&mut record, files, main, Mode::Compile);
            while preprocessor.advance() != TokenKind::End {}
            let output = preprocessor.output;
            match record.missing_declarations(0) {
                missing if missing.is_empty() => return (record, output),
                missing => wanted.extend(missing),
            }
        }
    }

    /// Frees all but the [`Self::dependencies`].
    pub fn shed(&mut self) {
        let dependencies = std::mem::take(&mut self.headers.dependencies);
        *self = Self::new(self.options.clone());
        self.headers.dependencies = dependencies;
    }

    pub fn dependencies(&self) -> &[Dependency] {
        &self.headers.dependencies
    }
}

impl<'a> Preprocessor<'a> {
    fn new(record: &'a mut Record, files: &'a dyn FileSystem, file: OpenFile, mode: Mode) -> Self {
        Self {
            clock: Clock::default(),
            start: None,
            is_closing: false,
            record,
            files,
            output: Expanded::default(),
            file,
            includers: Vec::new(),
            pending: Vec::new(),
            spare_buffers: Vec::new(),
            carried_spacing: 0,
            depth: 0,
            produced: 0,
            counter: 0,
            effects: 0,
            pushed_macros: FxHashMap::default(),
            warning_state: StateId::default(),
            mode,
            stopped: false,
        }
    }

    /// Appends at least one token to the output, and returns the kind of the last.
    #[inline]
    fn advance(&mut self) -> TokenKind {
        if self.is_at_rest() && !self.stopped {
            self.copy_plain_tokens();
        }
        let token = self.next();
        if token.is(Punctuator::OpenBrace) {
            if token.has(PpToken::DIRECT) {
                self.start = Some(self.checkpoint(token.origin.location));
            }
            self.output.starts.extend(self.start);
        }
        let entry = &self.record.symbols[token.symbol];
        let (kind, text) = (if token.kind == TokenKind::Identifier { entry.word_kind } else { token.kind }, entry.name);
        self.output.tokens.push(Token { kind, text });
        self.output.origins.push(token.origin);
        self.is_closing |= token.is(Punctuator::CloseBrace);
        if self.is_closing
            && self.is_at_rest()
            && let Some(last) = self.file.last_token
        {
            let end = self.checkpoint(last);
            self.output.ends.push(end);
            self.is_closing = false;
        }
        if self.output.tokens.len() >= TOKEN_LIMIT {
            self.fatal(token.origin, format!("translation unit is too large: the limit is {TOKEN_LIMIT} tokens"));
        }
        kind
    }

    fn spelling(&self, token: PpToken) -> &'static [u8] {
        self.record.symbols[token.symbol].name.as_bytes()
    }

    fn text(&self, token: PpToken) -> &'static str {
        self.record.symbols[token.symbol].name.as_str()
    }

    fn make_token(&mut self, kind: TokenKind, spelling: &[u8], origin: Origin) -> PpToken {
        PpToken::new(kind, self.record.symbols.intern(spelling), origin)
    }

    /// Notes that the token's spelling is about to matter, in case it is a line number.
    fn fix_line(&mut self, token: PpToken) {
        if token.kind == TokenKind::Line {
            let (origin, next) = (token.origin, self.output.tokens.len() as u32);
            self.output.fixed_lines.push(FixedLine { token: next, origin, value: self.record.sources.line(origin) });
        }
    }

    fn diagnose(&mut self, kind: DiagnosticKind, origin: Origin, message: String) {
        if !self.stopped {
            let (token, state) = (self.output.tokens.len() as u32, self.warning_state);
            self.output.diagnostics.push(Located::new(kind, message, origin, token, state));
        }
    }

    fn error(&mut self, origin: Origin, message: impl Into<String>) {
        self.diagnose(DiagnosticKind::Error, origin, message.into());
    }

    fn warning(&mut self, group: Warning, origin: Origin, message: impl Into<String>) {
        self.diagnose(DiagnosticKind::Warning(group), origin, message.into());
    }

    /// Adds a note to the diagnostic just given.
    fn note(&mut self, origin: Origin, message: impl Into<String>) {
        if let Some(last) = self.output.diagnostics.last_mut().filter(|_| !self.stopped) {
            last.notes.push((Some(origin), message.into()));
        }
    }

    fn fatal(&mut self, origin: Origin, message: impl Into<String>) {
        self.diagnose(DiagnosticKind::Fatal, origin, message.into());
        self.stop();
    }

    fn stop(&mut self) {
        self.stopped = true;
        self.pending.clear();
    }
}
