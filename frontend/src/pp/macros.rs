//! Macro definitions, kept with their whole history so that any earlier state can be looked at again.

use std::ops::Range;

use index_vec::IndexVec;

use super::{
    Preprocessor, Record,
    builtin::Builtin,
    symbols::{Entry, PpToken, Symbol, Symbols},
};
use crate::{
    Name, Options,
    diagnostics::Warning,
    options::Language,
    source::Origin,
    token::{Punctuator, TokenKind},
};

index_vec::define_index_type! {
    /// A `#define` or `#undef`.
    pub struct MacroId = u32;
}

/// A moment of the unit's preprocessing. Each checkpoint begins a new one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Clock(pub u32);

impl Clock {
    pub const END: Self = Self(u32::MAX);

    pub fn previous(self) -> Self {
        Self(self.0 - 1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MacroKind {
    Undefined,
    Builtin(Builtin),
    Object,
    /// The count includes the parameter that takes the variable arguments.
    Function {
        parameters: u16,
        is_variadic: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Macro {
    pub kind: MacroKind,
    pub name: PpToken,
    /// The parameters' names and then the replacement list, in [`Macros::tokens`].
    tokens: Range<usize>,
    since: Clock,
    pub previous: Option<MacroId>,
}

pub struct Macros {
    pub history: IndexVec<MacroId, Macro>,
    pub tokens: Vec<PpToken>,
}

impl Macro {
    fn new(kind: MacroKind, name: PpToken, tokens: Range<usize>) -> Self {
        Self { kind, name, tokens, since: Clock::default(), previous: None }
    }

    pub fn parameters(&self) -> Range<usize> {
        let count = if let MacroKind::Function { parameters, .. } = self.kind { parameters } else { 0 };
        self.tokens.start..self.tokens.start + usize::from(count)
    }

    pub fn replacement(&self) -> Range<usize> {
        self.parameters().end..self.tokens.end
    }
}

impl Macros {
    pub fn new(symbols: &mut Symbols, options: &Options) -> Self {
        let mut history = IndexVec::new();
        for (name, builtin) in Builtin::all(options) {
            let name = PpToken::new(TokenKind::Identifier, symbols.intern(name.as_bytes()), Origin::default());
            let definition = Macro::new(MacroKind::Builtin(builtin), name, 0..0);
            symbols[name.symbol].definition = Some(history.push(definition));
        }
        Self { history, tokens: Vec::new() }
    }

    pub fn next_id(&self) -> MacroId {
        self.history.next_idx()
    }

    pub fn tokens_of(&self, definition: &Macro) -> &[PpToken] {
        &self.tokens[definition.tokens.clone()]
    }

    /// A name's last `#define` or `#undef` up to `clock`, given its last of all.
    #[inline]
    pub fn latest(&self, mut last: Option<MacroId>, clock: Clock) -> Option<MacroId> {
        while let Some(future) = last.filter(|&id| self.history[id].since > clock) {
            last = self.history[future].previous;
        }
        last
    }

    #[inline]
    pub fn defined(&self, id: Option<MacroId>) -> Option<MacroId> {
        id.filter(|&id| self.history[id].kind != MacroKind::Undefined)
    }

    /// The definition that a name has at `clock`.
    #[inline]
    pub fn as_of(&self, entry: &Entry, clock: Clock) -> Option<MacroId> {
        self.defined(self.latest(entry.definition, clock))
    }

    /// Makes `new` a name's [`Self::latest`] at `clock`, and returns the one that was.
    fn relink(&mut self, entry: &mut Entry, clock: Clock, new: Option<MacroId>) -> Option<MacroId> {
        let chain = std::iter::successors(entry.definition, |&id| self.history[id].previous);
        let next = chain.take_while(|&id| self.history[id].since > clock).last();
        std::mem::replace(next.map_or(&mut entry.definition, |id| &mut self.history[id].previous), new)
    }

    /// Whether two definitions are the same in the sense of C17 6.10.3.
    pub fn are_identical(&self, first: &Macro, second: &Macro) -> bool {
        let key = |token: &PpToken| (token.symbol, token.has(PpToken::AFTER_SPACE));
        let keys = |definition: &Macro| self.tokens_of(definition).iter().map(key);
        first.kind == second.kind && keys(first).eq(keys(second))
    }
}

impl Record {
    /// Takes the last definitions before `clock` out of their names' histories.
    pub(super) fn withdraw_definitions(&mut self, ids: Range<MacroId>, clock: Clock) {
        for id in (ids.start.index()..ids.end.index()).rev() {
            let Macro { name, previous, .. } = self.macros.history[id];
            self.macros.relink(&mut self.symbols[name.symbol], clock, previous);
        }
    }

    /// The spelling of the parameters and replacement that `name` had at `clock`.
    pub(super) fn definition_text(&self, name: Name, clock: Clock) -> Option<Vec<Name>> {
        let id = self.macros.as_of(&self.symbols[self.symbols.find(name.as_bytes())?], clock)?;
        let tokens = self.macros.tokens_of(&self.macros.history[id]);
        Some(tokens.iter().map(|token| self.symbols[token.symbol].name).collect())
    }
}

impl Preprocessor<'_> {
    #[inline]
    pub(super) fn definition(&self, symbol: Symbol) -> Option<MacroId> {
        let entry = &self.record.symbols[symbol];
        entry.note_asked(self.clock);
        self.record.macros.as_of(entry, self.clock)
    }

    /// Reads the name after `#define`, `#undef` or `#ifdef`, or reports its absence and passes the line.
    pub(super) fn macro_name(&mut self) -> Option<PpToken> {
        let name = self.lex(true);
        match name.kind {
            TokenKind::Identifier => return Some(name),
            TokenKind::End => self.error(name.origin, "macro name missing"),
            _ => self.error(name.origin, "macro name must be an identifier"),
        }
        self.skip_line();
        None
    }

    pub(super) fn define(&mut self) {
        let Some(name) = self.macro_name() else { return };
        let start = self.record.macros.tokens.len();
        let kind = match self.read_definition(name, start) {
            Ok(kind) => kind,
            Err((origin, message)) => {
                self.record.macros.tokens.truncate(start);
                self.error(origin, message);
                return self.skip_line();
            }
        };
        let definition = Macro::new(kind, name, start..self.record.macros.tokens.len());
        if let Some(old) = self.definition(name.symbol).map(|id| self.record.macros.history[id].clone()) {
            if matches!(old.kind, MacroKind::Builtin(_)) {
                self.warning(Warning::BuiltinMacroRedefined, name.origin, "redefining builtin macro");
            } else if !self.record.macros.are_identical(&old, &definition) {
                self.warning(Warning::MacroRedefined, name.origin, format!("'{}' macro redefined", self.text(name)));
                self.note(old.name.origin, "previous definition is here");
            }
        }
        self.install(definition);
    }

    pub(super) fn undefine(&mut self) {
        let Some(name) = self.macro_name() else { return };
        self.expect_line_end("undef");
        if let Some(old) = self.definition(name.symbol) {
            if matches!(self.record.macros.history[old].kind, MacroKind::Builtin(_)) {
                self.warning(Warning::BuiltinMacroRedefined, name.origin, "undefining builtin macro");
            }
            self.restore(name, None);
        }
    }

    /// Gives `name` the definition that it once had, or none.
    pub(super) fn restore(&mut self, name: PpToken, old: Option<MacroId>) {
        let undefined = Macro::new(MacroKind::Undefined, name, 0..0);
        self.install(old.map_or(undefined, |id| self.record.macros.history[id].clone()));
    }

    fn install(&mut self, definition: Macro) {
        let Record { macros, symbols, .. } = &mut *self.record;
        let previous = macros.relink(&mut symbols[definition.name.symbol], self.clock, Some(macros.next_id()));
        macros.history.push(Macro { since: self.clock, previous, ..definition });
    }

    /// Reads the parameters and the replacement list into the arena, from `start`.
    fn read_definition(&mut self, name: PpToken, start: usize) -> Result<MacroKind, (Origin, String)> {
        if name.symbol == Symbol::DEFINED {
            return Err((name.origin, "'defined' cannot be used as a macro name".into()));
        }
        let mut token = self.lex(true);
        let mut kind = MacroKind::Object;
        if token.is(Punctuator::OpenParen) && !token.has(PpToken::AFTER_SPACE) {
            kind = self.read_parameters(start)?;
            token = self.lex(true);
        }
        let body = self.record.macros.tokens.len();
        token.flags = 0;
        while !token.is_end() {
            let tokens = &mut self.record.macros.tokens;
            let parameter = tokens[start..body].iter().position(|parameter| parameter.symbol == token.symbol);
            let parameter = parameter.map_or(0, |index| index as u16 + 1);
            tokens.push(PpToken { flags: token.flags & PpToken::AFTER_SPACE, parameter, ..token });
            token = self.lex(true);
        }
        self.check_replacement(kind, &self.record.macros.tokens[body..])?;
        Ok(kind)
    }

    fn read_parameters(&mut self, start: usize) -> Result<MacroKind, (Origin, String)> {
        let mut parameters = 0;
        loop {
            let mut name = PpToken { flags: 0, ..self.lex(true) };
            let mut is_variadic = name.is(Punctuator::Ellipsis);
            let is_duplicate = self.record.macros.tokens[start..].iter().any(|other| other.symbol == name.symbol);
            match name.kind {
                _ if parameters == 0 && name.is(Punctuator::CloseParen) => {
                    return Ok(MacroKind::Function { parameters, is_variadic });
                }
                _ if parameters == u16::MAX => return Err((name.origin, "too many macro parameters".into())),
                _ if is_variadic => name.symbol = Symbol::VA_ARGS,
                _ if is_duplicate => {
                    return Err((name.origin, format!("duplicate macro parameter name '{}'", self.text(name))));
                }
                TokenKind::Identifier => {}
                TokenKind::End => return Err((name.origin, "missing ')' in macro parameter list".into())),
                _ => return Err((name.origin, "invalid token in macro parameter list".into())),
            }
            self.record.macros.tokens.push(name);
            parameters += 1;
            let mut next = self.lex(true);
            if !is_variadic && next.is(Punctuator::Ellipsis) {
                (is_variadic, next) = (true, self.lex(true));
            }
            if next.is(Punctuator::CloseParen) {
                return Ok(MacroKind::Function { parameters, is_variadic });
            } else if is_variadic || next.is_end() {
                return Err((next.origin, "missing ')' in macro parameter list".into()));
            } else if !next.is(Punctuator::Comma) {
                return Err((next.origin, "expected comma in macro parameter list".into()));
            }
        }
    }

    fn check_replacement(&self, kind: MacroKind, tokens: &[PpToken]) -> Result<(), (Origin, String)> {
        let check_ends = |tokens: &[PpToken], within: &str| {
            let ends = [(tokens.first(), "start"), (tokens.last(), "end")];
            match ends.into_iter().find_map(|(token, end)| Some((token.filter(|t| t.is(Punctuator::HashHash))?, end))) {
                Some((token, end)) => Err((token.origin, format!("'##' cannot appear at {end} of {within}"))),
                None => Ok(()),
            }
        };
        check_ends(tokens, "macro expansion")?;
        let MacroKind::Function { is_variadic, .. } = kind else { return Ok(()) };
        let is_optional = |token: &PpToken| is_variadic && token.symbol == Symbol::VA_OPT;
        for (index, token) in tokens.iter().enumerate() {
            let rest = &tokens[index + 1..];
            if token.is(Punctuator::Hash)
                && !rest.first().is_some_and(|next| next.parameter != 0 || is_optional(next))
                && self.record.options.language.language != Language::Assembly
            {
                return Err((token.origin, "'#' is not followed by a macro parameter".into()));
            }
            if is_optional(token) {
                let Some(length) = parenthesized_length(rest) else {
                    return Err((token.origin, "__VA_OPT__ must be followed by tokens in parentheses".into()));
                };
                check_ends(&rest[1..length - 1], "__VA_OPT__ argument")?;
                if let Some(nested) = rest[..length].iter().find(|token| is_optional(token)) {
                    return Err((
                        nested.origin,
                        "__VA_OPT__ cannot be nested within its own replacement tokens".into(),
                    ));
                }
            }
        }
        Ok(())
    }
}

/// How many tokens the `(` that `tokens` starts with encloses, counting it and its `)`.
pub fn parenthesized_length(tokens: &[PpToken]) -> Option<usize> {
    tokens.first().filter(|first| first.is(Punctuator::OpenParen))?;
    let mut depth = 0;
    let closes = |token: &PpToken| {
        depth += isize::from(token.is(Punctuator::OpenParen)) - isize::from(token.is(Punctuator::CloseParen));
        depth == 0
    };
    tokens.iter().position(closes).map(|close| close + 1)
}
