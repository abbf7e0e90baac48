//! Reads unexpanded tokens from the stack of open files, running each directive as it is met.

use super::{
    Preprocessor, TOKEN_LIMIT,
    macros::Clock,
    symbols::{PpToken, Symbol, Symbols},
};
use crate::{
    diagnostics::Warning,
    lex::{self, Dialect},
    options::Language,
    source::{InclusionId, Location, Origin, SourceBytes},
    token::{Punctuator, Token, TokenKind},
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
    /// The innermost conditional group.
    pub group: Option<GroupId>,
    /// The token that was read last, unless a directive or the end of the text has been met since.
    pub last_token: Option<Location>,
    pub guard: Guard,
}

index_vec::define_index_type! {
    pub struct GroupId = u32;
}

/// The state of a conditional from one of its directives to the next.
#[derive(Clone, Copy)]
pub struct Group {
    pub outer: Option<GroupId>,
    /// The conditional's `#if`.
    pub start: Origin,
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
        let (base, guard) = (first.0.wrapping_sub(start as u32), Guard::NothingRead);
        let (directory, group, last_token) = Default::default();
        Self { text, end, offset, base, at_line_start: true, inclusion, directory, group, last_token, guard }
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

    /// The first byte of the next token, even if reading stops before it.
    pub fn peek(&self) -> Option<u8> {
        self.text.get(lex::skip_gap(&self.text, self.offset, false).end).copied()
    }

    /// Notes that the file holds a token or a directive here.
    pub fn note_content(&mut self) {
        if self.group.is_none() {
            self.guard = Guard::Absent;
        }
    }
}

/// The token at `at` and its end, if it needs no preprocessing and is not the last.
#[inline(always)]
fn plain_token(
    text: &[u8],
    at: usize,
    dialect: Dialect,
    symbols: &mut Symbols,
    clock: Clock,
) -> Option<(Token, usize)> {
    let (literal, end) = if let Some(end) = lex::plain_word_end(text, at) {
        (None, end)
    } else if let Some((punctuator, end)) = lex::plain_punctuator(text, at) {
        let token = Token { kind: punctuator.into(), text: symbols[Symbol::of(punctuator)].name };
        let is_plain = !matches!(punctuator, Punctuator::Hash | Punctuator::OpenBrace | Punctuator::CloseBrace);
        return is_plain.then_some((token, end));
    } else {
        let (kind, end) = lex::scan_unspliced(text, at, dialect)?;
        let is_literal = matches!(kind, TokenKind::Number | TokenKind::String | TokenKind::Character);
        (is_literal && end < text.len()).then_some((Some(kind), end))?
    };
    let symbol = symbols.intern_within(text, at..end);
    let entry = &symbols[symbol];
    (entry.definition.is_none() && !entry.is_poisoned).then_some(())?;
    entry.note_asked(clock);
    Some((Token { kind: literal.unwrap_or(entry.word_kind), text: entry.name }, end))
}

impl Preprocessor<'_> {
    /// Moves the tokens that need no preprocessing, which most are, straight from the file to the output. It stops before
    /// a directive, a macro, a brace, anything unusual and the last token.
    pub(super) fn copy_plain_tokens(&mut self) {
        let Self { file, output, record, clock, .. } = self;
        let (text, symbols, dialect) = (&file.text[..file.end], &mut record.symbols, record.dialect);
        let (mut at, mut at_line_start, length) = (file.offset, file.at_line_start, output.tokens.len());
        while output.tokens.len() < TOKEN_LIMIT {
            let gap = lex::skip_gap(text, at, false);
            if gap.end == text.len() {
                break;
            }
            (at, at_line_start) = (gap.end, at_line_start || gap.has_newline);
            let Some((token, end)) = plain_token(text, at, dialect, symbols, *clock) else { break };
            output.tokens.push(token);
            output.origins.push(file.location(at).into());
            (at, at_line_start) = (end, false);
        }
        (file.offset, file.at_line_start) = (at, at_line_start);
        if output.tokens.len() > length {
            file.note_content();
        }
    }

    /// The next token of the current file. Within a directive, the end of the line gives `End` and is not passed.
    #[inline(always)]
    pub(super) fn lex(&mut self, in_directive: bool) -> PpToken {
        self.lex_plain_token().unwrap_or_else(|| self.lex_any_token(in_directive))
    }

    /// A word or a punctuator that follows at most one space.
    #[inline]
    fn lex_plain_token(&mut self) -> Option<PpToken> {
        let (file, symbols) = (&mut self.file, &mut self.record.symbols);
        let text = &file.text[..file.end];
        let is_after_space = *text.get(file.offset..)?.first_chunk::<2>()?.first()? == b' ';
        let at = file.offset + usize::from(is_after_space);
        let (kind, symbol, end) = match lex::plain_word_end(text, at) {
            Some(end) => (TokenKind::Identifier, symbols.intern_within(text, at..end), end),
            None => {
                let (punctuator, end) = lex::plain_punctuator(text, at).filter(|_| text[at] != b'/')?;
                (punctuator.into(), Symbol::of(punctuator), end)
            }
        };
        (!symbols[symbol].is_poisoned && !file.at_line_start).then_some(())?;
        file.offset = end;
        let flags = PpToken::DIRECT | if is_after_space { PpToken::AFTER_SPACE } else { 0 };
        Some(PpToken { kind, flags, parameter: 0, symbol, origin: file.location(at).into() })
    }

    #[inline(never)]
    fn lex_any_token(&mut self, in_directive: bool) -> PpToken {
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
            _ if lexeme.spelling.len() == lexeme.end - gap.end => {
                self.record.symbols.intern_within(text, gap.end..lexeme.end)
            }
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
    #[inline(always)]
    pub(super) fn next_unexpanded(&mut self, within_file: bool) -> PpToken {
        self.pending.pop_if(|token| !token.has(PpToken::ENDS_MACRO)).unwrap_or_else(|| self.read_on(within_file))
    }

    #[inline(never)]
    fn read_on(&mut self, within_file: bool) -> PpToken {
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
            self.file.last_token = None;
            if token.is(Punctuator::Hash) && token.has(PpToken::STARTS_LINE) {
                self.directive(token);
            } else if !token.is_end() {
                self.file.note_content();
                self.file.last_token = Some(token.origin.location);
                return token;
            } else if within_file || !self.leave_file() {
                return token;
            }
        }
    }

    /// Leaves the macros that have been read to their ends, and says whether the next token comes from the file.
    #[inline]
    pub(super) fn is_at_rest(&mut self) -> bool {
        while let Some(marker) = self.pending.pop_if(|token| token.has(PpToken::ENDS_MACRO)) {
            self.record.symbols[marker.symbol].is_expanding = false;
        }
        self.pending.is_empty()
    }

    /// Whether the next token is `(`. Looking for it leaves the macros that end first, but never runs a directive.
    pub(super) fn next_is_open_paren(&mut self) -> bool {
        match self.is_at_rest() {
            true => !self.stopped && self.file.peek() == Some(b'('),
            false => self.pending.last().is_some_and(|token| token.is(Punctuator::OpenParen)),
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
