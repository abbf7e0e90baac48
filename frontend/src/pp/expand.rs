//! Macro replacement (C17 6.10.3).
//!
//! A replacement is pushed onto the pending tokens above a marker, and its macro is switched off until the marker is
//! passed. Only the expansion of arguments recurses.

use std::ops::Range;

use smallvec::SmallVec;

use super::{
    Preprocessor,
    macros::{Macro, MacroId, MacroKind, parenthesized_length},
    symbols::{PpToken, Symbol},
};
use crate::{
    lex,
    options::Language,
    source::{Expansion, Location, Origin},
    token::{Punctuator, TokenKind},
};

/// The most tokens that one macro use may produce, counting every level of its expansion.
const EXPANSION_LIMIT: usize = 1 << 25;
/// The most uses of macros in a unit. Each is remembered, even if it produces nothing.
const USE_LIMIT: usize = 1 << 25;

#[derive(Default)]
struct Arguments {
    /// The arguments as written, followed by those that have been expanded.
    tokens: Vec<PpToken>,
    written: SmallVec<[Range<usize>; 8]>,
    expanded: SmallVec<[Option<Range<usize>>; 8]>,
    is_variadic: bool,
    /// Whether even the comma before the variable arguments is missing, which lets `, ## __VA_ARGS__` drop its own.
    variadic_omitted: bool,
}

/// An operand of `##` that is empty (C17 6.10.3.3). It exists only while a replacement is being built.
fn is_placemarker(token: &PpToken) -> bool {
    token.is_end()
}

impl Preprocessor<'_> {
    /// The next token after macro expansion.
    #[inline(always)]
    pub(super) fn next(&mut self) -> PpToken {
        loop {
            let mut token = self.next_unexpanded(false);
            token.flags |= std::mem::take(&mut self.carried_spacing);
            if token.kind != TokenKind::Identifier || token.has(PpToken::PAINTED) {
                return token;
            }
            let Some(id) = self.definition(token.symbol) else { return token };
            if self.record.symbols[token.symbol].is_expanding {
                token.flags |= PpToken::PAINTED;
                return token;
            }
            if !self.invoke(token, id) {
                return token;
            }
        }
    }

    /// Makes `tokens` the next to be read.
    pub(super) fn push_tokens(&mut self, tokens: &[PpToken]) {
        if !self.stopped {
            self.pending.extend(tokens.iter().rev());
        }
    }

    /// Makes `tokens` the next to be read, with an `End` after them that the reader must consume.
    pub(super) fn push_isolated(&mut self, tokens: &[PpToken], end: Origin) {
        self.push_tokens(&[PpToken::marker(TokenKind::End, end)]);
        self.push_tokens(tokens);
    }

    /// Expands `tokens` as if nothing followed them.
    pub(super) fn expand_isolated(&mut self, tokens: &[PpToken]) -> Vec<PpToken> {
        let mut expanded = Vec::new();
        self.push_isolated(tokens, self.file.here());
        self.drain_isolated(&mut expanded);
        expanded
    }

    fn drain_isolated(&mut self, output: &mut Vec<PpToken>) {
        let spacing = std::mem::take(&mut self.carried_spacing);
        if self.enter(self.pending.last().map_or(self.file.here(), |token| token.origin)) {
            output.extend(std::iter::from_fn(|| Some(self.next()).filter(|token| !token.is_end())));
            self.depth -= 1;
        }
        self.carried_spacing = spacing;
    }

    /// Goes one level deeper, unless that is too deep.
    pub(super) fn enter(&mut self, origin: Origin) -> bool {
        let has_room = !self.refuses_nesting(self.depth, origin);
        self.depth += usize::from(has_room);
        has_room
    }

    /// Ends the input if nothing may be opened at this depth.
    pub(super) fn refuses_nesting(&mut self, depth: usize, origin: Origin) -> bool {
        let is_too_deep = depth >= self.record.options.nesting_limit();
        if is_too_deep {
            self.fatal(origin, self.record.options.nested_too_deeply("preprocessor"));
        }
        is_too_deep
    }

    /// Replaces a use of a macro. Returns false if this is no use, since no arguments follow.
    #[inline(never)]
    fn invoke(&mut self, name: PpToken, id: MacroId) -> bool {
        let definition = self.record.macros.history[id].clone();
        if name.has(PpToken::DIRECT) {
            self.produced = 0;
            if !self.is_isolated() {
                self.start = Some(self.checkpoint(name.origin.location));
            }
        }
        let (mut arguments, last) = match definition.kind {
            MacroKind::Builtin(builtin) => return self.expand_builtin(builtin, name),
            MacroKind::Function { .. } if !self.next_is_open_paren() => return false,
            MacroKind::Function { parameters, is_variadic } => {
                match self.read_arguments(name, &definition, usize::from(parameters), is_variadic) {
                    Some(call) => call,
                    None => return true,
                }
            }
            MacroKind::Object if self.replace_plainly(name, definition.replacement()) => return true,
            MacroKind::Object | MacroKind::Undefined => (Arguments::default(), name.origin),
        };
        let place = self.add_expansion(name, last);
        let mut output = self.spare_buffers.pop().unwrap_or_default();
        self.substitute(definition.replacement(), &mut arguments, place, &mut output);
        output.retain(|token| !is_placemarker(token));
        self.count_use(name, output.len() + arguments.tokens.len());
        match output.first_mut() {
            Some(first) => {
                *first = first.spaced_like(name);
                self.record.symbols[name.symbol].is_expanding = true;
                self.push_tokens(&[PpToken { flags: PpToken::ENDS_MACRO, ..name }]);
                self.push_tokens(&output);
            }
            None => self.carried_spacing = name.flags & PpToken::SPACING,
        }
        for mut buffer in [output, arguments.tokens].into_iter().filter(|buffer| buffer.capacity() > 0) {
            buffer.clear();
            self.spare_buffers.push(buffer);
        }
        true
    }

    /// Replaces an object-like macro that has tokens and pastes none, as most do, or returns false.
    fn replace_plainly(&mut self, name: PpToken, replacement: Range<usize>) -> bool {
        let tokens = &self.record.macros.tokens[replacement.clone()];
        if tokens.is_empty() || tokens.iter().any(|token| token.is(Punctuator::HashHash)) {
            return false;
        }
        let place = self.add_expansion(name, name.origin);
        self.count_use(name, replacement.len());
        if !self.stopped {
            let placed = |token: &PpToken| PpToken { origin: place(token.origin.location), ..*token };
            let (first, rest) = (&self.record.macros.tokens[replacement.start], replacement.start + 1..replacement.end);
            self.record.symbols[name.symbol].is_expanding = true;
            self.pending.push(PpToken { flags: PpToken::ENDS_MACRO, ..name });
            self.pending.extend(self.record.macros.tokens[rest].iter().rev().map(placed));
            self.pending.push(placed(first).spaced_like(name));
        }
        true
    }

    /// Records a use that ends at `last`, and returns what gives its tokens their origins.
    fn add_expansion(&mut self, name: PpToken, last: Origin) -> impl Fn(Location) -> Origin + Copy + use<> {
        let sources = &mut self.record.sources;
        let (text, end) = (self.record.symbols[name.symbol].name, sources.use_end(last));
        sources.add_expansion(Expansion { name: text, call: name.origin, end })
    }

    /// Ends the input if one more use, of this many tokens, passes a limit.
    fn count_use(&mut self, name: PpToken, token_count: usize) {
        self.produced += token_count + 1;
        if self.produced > EXPANSION_LIMIT {
            let site = self.record.sources.use_site(name.origin).into();
            self.fatal(site, format!("macro expansion is too large: the limit is {EXPANSION_LIMIT} tokens"));
        } else if self.record.sources.expansion_count() > USE_LIMIT {
            let site = self.record.sources.use_site(name.origin).into();
            self.fatal(site, format!("macro expansion is too large: the limit is {USE_LIMIT} uses in a unit"));
        }
    }

    /// Reads from the `(` to the `)`, and returns the arguments with the origin of the `)`.
    fn read_arguments(
        &mut self,
        name: PpToken,
        definition: &Macro,
        count: usize,
        is_variadic: bool,
    ) -> Option<(Arguments, Origin)> {
        let tokens = self.spare_buffers.pop().unwrap_or_default();
        let mut arguments = Arguments { tokens, is_variadic, ..Arguments::default() };
        let (mut depth, mut start) = (0_usize, 0);
        self.next_unexpanded(true);
        let last = loop {
            let mut token = self.next_unexpanded(true);
            let takes_commas = is_variadic && arguments.written.len() + 1 == count;
            match token.kind {
                TokenKind::End => break token,
                TokenKind::Punctuator(Punctuator::CloseParen) if depth == 0 => break token,
                TokenKind::Punctuator(Punctuator::CloseParen) => depth -= 1,
                // Each level of calls would copy all those within it before the limit was met.
                TokenKind::Punctuator(Punctuator::OpenParen) if self.refuses_nesting(depth, token.origin) => {
                    return None;
                }
                TokenKind::Punctuator(Punctuator::OpenParen) => depth += 1,
                TokenKind::Punctuator(Punctuator::Comma) if depth == 0 && !takes_commas => {
                    arguments.written.push(start..arguments.tokens.len());
                    start = arguments.tokens.len();
                    continue;
                }
                TokenKind::Identifier if self.record.symbols[token.symbol].is_expanding => {
                    token.flags |= PpToken::PAINTED;
                }
                _ => {}
            }
            let space = if token.has(PpToken::SPACING) { PpToken::AFTER_SPACE } else { 0 };
            arguments.tokens.push(PpToken { flags: token.flags & PpToken::PAINTED | space, ..token });
        };
        let end = arguments.tokens.len();
        let is_empty = end == 0 && arguments.written.is_empty();
        if !(is_empty && count == 0) {
            arguments.written.push(start..end);
        }
        arguments.variadic_omitted = is_empty && count == 1 && !self.record.options.language.strict_iso;
        if is_variadic && arguments.written.len() + 1 == count {
            arguments.written.push(end..end);
            arguments.variadic_omitted = true;
        }
        if last.is_end() {
            self.push_tokens(&[last][..usize::from(self.is_isolated())]);
            self.error(name.origin, "unterminated function-like macro invocation");
        } else if arguments.written.len() != count {
            let (amount, culprit) = match arguments.written.get(count) {
                Some(excess) => ("many", arguments.tokens.get(excess.start).unwrap_or(&last).origin),
                None => ("few", last.origin),
            };
            self.error(culprit, format!("too {amount} arguments provided to function-like macro invocation"));
            self.push_tokens(&[PpToken { flags: name.flags & PpToken::SPACING | PpToken::PAINTED, ..name }]);
        } else {
            arguments.expanded.resize(count, None);
            return Some((arguments, last.origin));
        }
        self.note(definition.name.origin, format!("macro '{}' defined here", self.text(name)));
        None
    }

    /// Whether an `End` that was just read closes isolated tokens, and so must be put back, rather than a file.
    pub(super) fn is_isolated(&self) -> bool {
        self.depth > 0
    }

    fn expanded_argument(&mut self, arguments: &mut Arguments, index: usize) -> Range<usize> {
        if let Some(range) = &arguments.expanded[index] {
            return range.clone();
        }
        let mut range = arguments.written[index].clone();
        let written = &arguments.tokens[range.clone()];
        if written.iter().any(|token| token.kind == TokenKind::Identifier && self.definition(token.symbol).is_some()) {
            self.push_isolated(written, written[0].origin);
            let start = arguments.tokens.len();
            self.drain_isolated(&mut arguments.tokens);
            range = start..arguments.tokens.len();
        }
        arguments.expanded[index].insert(range).clone()
    }

    /// Appends part of a replacement list to `output`, with parameters replaced and `#` and `##` applied.
    fn substitute(
        &mut self,
        replacement: Range<usize>,
        arguments: &mut Arguments,
        place: impl Fn(Location) -> Origin + Copy,
        output: &mut Vec<PpToken>,
    ) {
        let mut at = replacement.start;
        let mut paste: Option<PpToken> = None;
        while at < replacement.end && !self.stopped {
            let written = self.record.macros.tokens[at];
            let token = PpToken { origin: place(written.origin.location), parameter: 0, ..written };
            let start = output.len();
            if token.is(Punctuator::HashHash) {
                paste = Some(token);
                at += 1;
                continue;
            }
            let operand = at + usize::from(token.is(Punctuator::Hash));
            let Some(end) = self.operand_end(operand..replacement.end, arguments) else {
                output.push(token);
                at += 1;
                if let Some(operator) = paste.take() {
                    self.paste(output, start, operator);
                }
                continue;
            };
            let is_quoted = operand != at;
            let is_pasted = end < replacement.end && self.record.macros.tokens[end].is(Punctuator::HashHash);
            match self.record.macros.tokens[operand].parameter.checked_sub(1).map(usize::from) {
                None => {
                    if !self.expanded_argument(arguments, arguments.written.len() - 1).is_empty() {
                        self.substitute(operand + 2..end - 1, arguments, place, output);
                    }
                }
                Some(index) if is_quoted || is_pasted || paste.is_some() => {
                    output.extend_from_slice(&arguments.tokens[arguments.written[index].clone()]);
                    // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma with the arguments.
                    let follows_comma = paste.is_some() && start > 0 && output[start - 1].is(Punctuator::Comma);
                    if follows_comma && !is_quoted && arguments.is_variadic && index + 1 == arguments.written.len() {
                        if arguments.variadic_omitted {
                            output[start - 1].kind = TokenKind::End;
                        }
                        (paste, at) = (None, end);
                        continue;
                    }
                }
                Some(index) => {
                    let range = self.expanded_argument(arguments, index);
                    output.extend_from_slice(&arguments.tokens[range]);
                }
            }
            if is_quoted {
                let string = self.stringize(&output[start..], token.origin);
                output.truncate(start);
                output.push(string);
            } else if output.len() == start {
                output.push(PpToken::marker(TokenKind::End, token.origin));
            }
            output[start] = output[start].spaced_like(token);
            if let Some(operator) = paste.take() {
                self.paste(output, start, operator);
            }
            at = end;
        }
        for index in 1..output.len() {
            if is_placemarker(&output[index - 1]) {
                output[index].flags |= output[index - 1].flags & PpToken::AFTER_SPACE;
            }
        }
    }

    /// The end of the parameter or `__VA_OPT__(…)` that this part of a replacement list starts with, if it does.
    #[inline]
    fn operand_end(&self, tokens: Range<usize>, arguments: &Arguments) -> Option<usize> {
        let (first, rest) = self.record.macros.tokens[tokens.clone()].split_first()?;
        if first.parameter != 0 {
            return Some(tokens.start + 1);
        }
        let is_optional = arguments.is_variadic && first.symbol == Symbol::VA_OPT;
        Some(tokens.start + 1 + is_optional.then(|| parenthesized_length(rest))??)
    }

    /// Joins `output[right]` to the token before it.
    fn paste(&mut self, output: &mut Vec<PpToken>, right: usize, operator: PpToken) {
        let (first, second) = (output[right - 1], output[right]);
        let joined = if is_placemarker(&first) {
            second
        } else if is_placemarker(&second) {
            first
        } else {
            self.fix_line(first);
            self.fix_line(second);
            let spelling = [self.spelling(first), self.spelling(second)].concat();
            let lexeme = lex::scan(&spelling, 0, self.record.dialect);
            if lexeme.end != spelling.len() || lexeme.kind == TokenKind::Unknown {
                if self.record.options.language.language != Language::Assembly {
                    let text = String::from_utf8_lossy(&spelling);
                    self.error(operator.origin, format!("pasting formed '{text}', an invalid preprocessing token"));
                }
                output[right].flags &= !PpToken::SPACING;
                return;
            }
            self.produced += spelling.len();
            self.make_token(lexeme.kind, &lexeme.spelling, operator.origin)
        };
        output[right - 1] = joined.spaced_like(first);
        output.remove(right);
    }

    /// The spelling of `tokens` with single spaces where they had any, and with literals escaped if `escape`.
    pub(super) fn spell(&mut self, tokens: &[PpToken], escape: bool) -> Vec<u8> {
        let mut text = Vec::new();
        for &token in tokens.iter().filter(|token| !is_placemarker(token)) {
            self.fix_line(token);
            if token.has(PpToken::SPACING) && !text.is_empty() {
                text.push(b' ');
            }
            match token.kind {
                TokenKind::String | TokenKind::Character if escape => push_escaped(&mut text, self.spelling(token)),
                _ => text.extend_from_slice(self.spelling(token)),
            }
        }
        text
    }

    fn stringize(&mut self, tokens: &[PpToken], origin: Origin) -> PpToken {
        let mut text = self.spell(tokens, true);
        if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            text.pop();
        }
        self.produced += text.len();
        self.make_token(TokenKind::String, &[b"\"", &text[..], b"\""].concat(), origin)
    }
}

/// Appends `bytes` as they would be written between double quotes.
pub fn push_escaped(text: &mut Vec<u8>, bytes: &[u8]) {
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => text.extend([b'\\', byte]),
            b'\n' => text.extend(b"\\n"),
            _ => text.push(byte),
        }
    }
}
