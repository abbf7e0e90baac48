//! A recursive-descent parser over the preprocessor's tokens, with one method for each rule of the grammar.
//!
//! [`external_declaration`] takes one file-scope declaration at a time and passes over function bodies, which
//! [`function`] parses later and alone. Of the file scope, the parser knows only which names are types. It always
//! returns a tree: a rule that fails has reported why, and the enclosing statement or declaration recovers.

mod asm;
mod attribute;
mod cxx;
mod declaration;
mod declarator;
mod expression;
mod external;
mod pragma;
mod primary;
mod specifiers;
mod statement;

use rustc_hash::FxHashMap;

pub use external::{ParsedFunction, external_declaration, function};
pub use pragma::{FilePragmas, Pragmas};

use crate::{
    Name, Options,
    diagnostics::{Anchor, Diagnostic, DiagnosticKind, Warning},
    source::Span,
    syntax::Identifier,
    token::{Punctuator, Reserved, Token, TokenKind},
};

/// Proof that an error has been reported.
struct Reported;

type Result<T> = std::result::Result<T, Reported>;

struct Parser<'a> {
    tokens: &'a [Token],
    position: usize,
    options: &'a Options,
    is_file_scope_type: &'a dyn Fn(Name) -> bool,
    /// Whether each name that the parser has seen declared is a type.
    names: FxHashMap<Name, bool>,
    /// What each of those declarations hid, so that leaving a scope can undo them.
    hidden: Vec<(Name, Option<bool>)>,
    pragmas: &'a mut Pragmas,
    depth: usize,
    /// Whether this is a function's body, where `__LINE__` stands for a value that is filled in later.
    in_body: bool,
    diagnostics: Vec<Diagnostic>,
    /// Where the last error was found; a second one there would be its consequence.
    last_error: Option<usize>,
}

impl<'a> Parser<'a> {
    fn new(
        tokens: &'a [Token],
        position: usize,
        options: &'a Options,
        pragmas: &'a mut Pragmas,
        is_file_scope_type: &'a dyn Fn(Name) -> bool,
    ) -> Self {
        let (names, hidden, diagnostics) = (FxHashMap::default(), Vec::new(), Vec::new());
        Self {
            tokens,
            position,
            options,
            is_file_scope_type,
            names,
            hidden,
            pragmas,
            depth: 0,
            in_body: false,
            diagnostics,
            last_error: None,
        }
    }

    fn is_cxx(&self) -> bool {
        self.options.language.language.is_cxx()
    }

    /// The kind of the token this far ahead.
    fn nth(&self, distance: usize) -> TokenKind {
        self.tokens.get(self.position + distance).map_or(TokenKind::End, |token| token.kind)
    }

    fn kind(&self) -> TokenKind {
        self.nth(0)
    }

    fn nth_is(&self, distance: usize, kind: impl Into<TokenKind>) -> bool {
        self.nth(distance) == kind.into()
    }

    fn at(&self, kind: impl Into<TokenKind>) -> bool {
        self.nth_is(0, kind)
    }

    fn nth_text(&self, distance: usize) -> &'static str {
        self.tokens.get(self.position + distance).map_or("", |token| token.text.as_str())
    }

    fn text(&self) -> &'static str {
        self.nth_text(0)
    }

    fn span(&self) -> Span {
        Span(self.position as u32)
    }

    /// Passes the current token, unless it is the end.
    fn advance(&mut self) -> Span {
        let span = self.span();
        self.position += usize::from(!self.at(TokenKind::End));
        span
    }

    fn eat(&mut self, kind: impl Into<TokenKind>) -> bool {
        let found = self.at(kind);
        self.position += usize::from(found);
        found
    }

    fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        if self.last_error.replace(self.position) != Some(self.position) {
            self.diagnostics.push(diagnostic);
        }
        Reported
    }

    #[cold]
    fn error_at(&mut self, anchor: impl Into<Anchor>, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(anchor, message))
    }

    /// Reports that the current token does not fit. If it is a keyword of a missing feature, that is the real reason.
    #[cold]
    fn fail<T>(&mut self, message: &str) -> Result<T> {
        Err(match self.kind() {
            TokenKind::Reserved(Reserved::Unsupported) => self.unsupported_keyword(),
            _ => self.error_at(self.span(), message),
        })
    }

    fn warn(&mut self, group: Warning, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::warning(group, span, message));
    }

    fn expect(&mut self, punctuator: Punctuator, context: &str) -> Result<Span> {
        if self.at(punctuator) {
            return Ok(self.advance());
        }
        self.fail(format!("expected '{}' {context}", punctuator.spelling()).trim_end())
    }

    /// Passes a `;`, or reports that it is missing and goes on as if it were there.
    fn expect_semicolon(&mut self, context: &str) {
        if self.eat(Punctuator::Semicolon) {
            return;
        }
        let is_stray = self.at(Punctuator::CloseParen) || self.at(Punctuator::CloseBracket);
        if is_stray && self.nth_is(1, Punctuator::Semicolon) {
            self.error_at(self.span(), format!("extraneous '{}' before ';'", self.text()));
            self.position += 2;
        } else {
            self.error_at(Anchor::After(self.span().previous()), format!("expected ';' {context}"));
        }
    }

    /// Passes the bracket that matches the one at `open`.
    fn close(&mut self, punctuator: Punctuator, open: Span) -> Result<Span> {
        if self.at(punctuator) {
            return Ok(self.advance());
        }
        Err(self.unmatched(punctuator, open))
    }

    #[cold]
    fn unmatched(&mut self, punctuator: Punctuator, open: Span) -> Reported {
        let note = format!("to match this '{}'", self.tokens[open.0 as usize].text);
        let error = Diagnostic::error(self.span(), format!("expected '{}'", punctuator.spelling()));
        self.report(error.with_note(open, note))
    }

    /// Parses `( … )`, where the `(` must follow what `context` names.
    fn parenthesized<T>(&mut self, context: &str, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if !self.at(Punctuator::OpenParen) {
            return self.fail(&format!("expected '(' after '{context}'"));
        }
        let open = self.advance();
        let result = self.nested(parse).and_then(|inner| self.close(Punctuator::CloseParen, open).map(|_| inner));
        if result.is_err() {
            self.skip_until(&[Punctuator::CloseParen, Punctuator::Semicolon]);
            self.eat(Punctuator::CloseParen);
        }
        result
    }

    /// One or more items with commas between them.
    fn separated<T>(&mut self, mut parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            items.push(parse(self)?);
            if !self.eat(Punctuator::Comma) {
                return Ok(items);
            }
        }
    }

    /// Runs a rule that may recurse, unless the nesting is already too deep; then the input ends.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth > self.options.nesting_limit() {
            return Err(self.nested_too_deeply("bracket, operator or statement"));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    #[cold]
    fn nested_too_deeply(&mut self, what: &str) -> Reported {
        let message = self.options.nested_too_deeply(what);
        self.diagnostics.push(Diagnostic::new(DiagnosticKind::Fatal, self.span(), message));
        self.position = self.tokens.len();
        self.last_error = Some(self.position);
        Reported
    }

    /// Passes tokens up to one of `stops` outside any brackets that open on the way, or up to an unmatched `}`.
    /// A `;` also counts within parentheses, which the user may have forgotten to close.
    fn skip_until(&mut self, stops: &[Punctuator]) {
        let (mut braces, mut others) = (0_usize, 0_usize);
        loop {
            match self.kind() {
                TokenKind::End => return,
                TokenKind::Punctuator(punctuator) => match punctuator {
                    _ if braces == 0
                        && (others == 0 || punctuator == Punctuator::Semicolon)
                        && stops.contains(&punctuator) =>
                    {
                        return;
                    }
                    Punctuator::CloseBrace if braces == 0 => return,
                    Punctuator::CloseBrace => braces -= 1,
                    Punctuator::OpenBrace => braces += 1,
                    Punctuator::OpenParen | Punctuator::OpenBracket => others += 1,
                    Punctuator::CloseParen | Punctuator::CloseBracket => others = others.saturating_sub(1),
                    _ => {}
                },
                _ => {}
            }
            self.position += 1;
        }
    }

    /// Passes what is left of a statement or declaration: up to a `;`, or through a block.
    fn recover(&mut self) {
        self.skip_until(&[Punctuator::Semicolon, Punctuator::OpenBrace]);
        if self.eat(Punctuator::OpenBrace) {
            self.skip_until(&[]);
            self.eat(Punctuator::CloseBrace);
        }
        self.eat(Punctuator::Semicolon);
    }

    /// Takes the current token as a name, whatever its kind.
    fn take_name(&mut self) -> Identifier {
        Identifier { name: self.tokens[self.position].text, span: self.advance() }
    }

    fn optional_identifier(&mut self) -> Option<Identifier> {
        self.at(TokenKind::Identifier).then(|| self.take_name())
    }

    fn identifier(&mut self) -> Result<Identifier> {
        self.optional_identifier().map_or_else(|| self.fail("expected identifier"), Ok)
    }

    fn is_type_name(&self, name: Name) -> bool {
        self.names.get(&name).copied().unwrap_or_else(|| (self.is_file_scope_type)(name))
    }

    fn declare(&mut self, name: Option<Identifier>, is_type: bool) {
        if let Some(Identifier { name, .. }) = name {
            self.hidden.push((name, self.names.insert(name, is_type)));
        }
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.hidden.len();
        let result = parse(self);
        for (name, meaning) in self.hidden.drain(outer..).rev() {
            match meaning {
                Some(is_type) => self.names.insert(name, is_type),
                None => self.names.remove(&name),
            };
        }
        result
    }
}
