//! Reads unexpanded tokens from the stack of open files, running each directive as it is met.

use super::{
    Preprocessor,
    symbols::{PpToken, Symbol},
};
use crate::{
    diagnostics::Warning,
    lex,
    options::Language,
    source::{InclusionId, Location, Origin, SourceBytes},
    token::{Punctuator, TokenKind},
};

pub struct OpenFile {
    pub text: SourceBytes,
    /// Reading stops here, which only in a replay is short of the end of the text.
    pub end: usize,
    pub offset: usize,
    /// The location that offset zero would have.
    base: u32,
    pub at_line_start: bool,
    pub inclusion: InclusionId,
    /// Which search directory the file was found in.
    pub directory: Option<usize>,
    pub conditionals: Vec<Conditional>,
    pub guard: Guard,
}

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    pub start: Origin,
    /// The directive that opened the current group.
    pub group: Location,
    pub was_taken: bool,
    pub has_else: bool,
}

/// Whether everything read so far lies within one `#ifndef`, so that a second inclusion can be skipped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    NothingRead,
    Candidate(Symbol),
    Absent,
}

impl OpenFile {
    /// Reads `text[start..end]`, whose first byte has the location `first`.
    pub fn new(text: SourceBytes, start: usize, end: usize, first: Location, inclusion: InclusionId) -> Self {
        const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";
        let offset = if start == 0 && text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { start };
        let (base, conditionals) = (first.0.wrapping_sub(start as u32), Vec::new());
        let guard = Guard::NothingRead;
        Self { text, end, offset, base, at_line_start: true, inclusion, directory: None, conditionals, guard }
    }

    pub fn location(&self, offset: usize) -> Location {
        Location(self.base.wrapping_add(offset as u32))
    }

    pub fn here(&self) -> Origin {
        self.location(self.offset).into()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.text[..self.end]
    }

    /// The first byte of the next token.
    pub fn peek(&self) -> Option<u8> {
        let text = self.bytes();
        text.get(lex::skip_gap(text, self.offset, false).end).copied()
    }
}

impl Preprocessor<'_> {
    /// The next token of the current file. Within a directive, the end of the line gives `End` and is not passed.
    #[inline]
    pub(super) fn lex(&mut self, in_directive: bool) -> PpToken {
        let file = &mut self.file;
        let text = &file.text[..file.end];
        let gap = lex::skip_gap(text, file.offset, in_directive);
        let origin = file.location(gap.end).into();
        if text.get(gap.end).is_none_or(|&byte| byte == b'\n') {
            file.offset = gap.end;
            if let Some(start) = gap.open_comment.map(|start| file.location(start)) {
                self.error(start.into(), "unterminated /* comment");
            }
            return PpToken::marker(TokenKind::End, origin);
        }
        let lexeme = lex::scan(text, gap.end, self.record.dialect);
        let symbol = match lexeme.kind {
            TokenKind::Punctuator(punctuator) if lexeme.spelling.len() == 1 => Symbol::of(punctuator),
            _ => self.record.symbols.intern(&lexeme.spelling),
        };
        let mut flags = PpToken::DIRECT;
        if gap.has_newline || file.at_line_start {
            flags |= PpToken::STARTS_LINE;
        }
        if gap.end > file.offset && !matches!(text[gap.end - 1], b'\n') {
            flags |= PpToken::AFTER_SPACE;
        }
        let token = PpToken { kind: lexeme.kind, flags, parameter: 0, symbol, origin };
        (file.offset, file.at_line_start) = (lexeme.end, false);
        if token.kind == TokenKind::Unknown || self.record.symbols[symbol].is_poisoned {
            self.diagnose_odd_token(token);
        }
        token
    }

    #[cold]
    fn diagnose_odd_token(&mut self, token: PpToken) {
        let quote = self.spelling(token).iter().find(|byte| matches!(byte, b'"' | b'\''));
        match quote {
            _ if token.kind != TokenKind::Unknown => self.error(token.origin, "attempt to use a poisoned identifier"),
            _ if self.record.options.language.language == Language::Assembly => {}
            Some(b'"') => self.warning(Warning::InvalidPpToken, token.origin, "missing terminating '\"' character"),
            Some(_) => self.warning(Warning::InvalidPpToken, token.origin, "missing terminating ' character"),
            None => {}
        }
    }

    /// The next token before macro expansion. The end of an included file is passed unless `within_file`.
    #[inline]
    pub(super) fn next_unexpanded(&mut self, within_file: bool) -> PpToken {
        loop {
            if let Some(token) = self.pending.pop() {
                if !token.has(PpToken::ENDS_MACRO) {
                    return token;
                }
                self.record.symbols[token.symbol].is_expanding = false;
                continue;
            }
            if self.stopped {
                return PpToken::marker(TokenKind::End, self.file.here());
            }
            let token = self.lex(false);
            if token.is(Punctuator::Hash) && token.has(PpToken::STARTS_LINE) {
                self.directive(token);
            } else if !token.is_end() {
                if self.file.conditionals.is_empty() {
                    self.file.guard = Guard::Absent;
                }
                return token;
            } else if within_file || !self.leave_file() {
                return token;
            }
        }
    }

    /// Whether the next token is `(`. Looking for it leaves the macros that end first, but never runs a directive.
    pub(super) fn next_is_open_paren(&mut self) -> bool {
        while let Some(marker) = self.pending.pop_if(|token| token.has(PpToken::ENDS_MACRO)) {
            self.record.symbols[marker.symbol].is_expanding = false;
        }
        match self.pending.last() {
            Some(token) => token.is(Punctuator::OpenParen),
            None => !self.stopped && self.file.peek() == Some(b'('),
        }
    }

    /// The unexpanded tokens up to the end of the directive.
    pub(super) fn rest_of_line(&mut self) -> Vec<PpToken> {
        let next = || Some(self.lex(true)).filter(|token| !token.is_end());
        std::iter::from_fn(next).map(|token| PpToken { flags: token.flags & !PpToken::DIRECT, ..token }).collect()
    }

    pub(super) fn skip_line(&mut self) {
        self.file.offset = lex::line_end(self.file.bytes(), self.file.offset);
    }

    /// Passes the end of a directive that should have nothing more in it.
    pub(super) fn expect_line_end(&mut self, directive: &str) {
        let token = self.lex(true);
        if !token.is_end() {
            self.warning(Warning::ExtraTokens, token.origin, format!("extra tokens at end of #{directive} directive"));
            self.skip_line();
        }
    }
}
