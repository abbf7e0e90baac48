//! Runs the pragmas that concern the preprocessor and diagnostics, and hands the parser those that concern it.

use rustc_hash::FxHashSet;

use super::{Mode, Preprocessor, StateId, Warnings, symbols::PpToken};
use crate::{
    diagnostics::{DiagnosticKind, Severity, Warning, is_known_warning_flag},
    lex, literal,
    source::{LineDirective, Origin},
    token::{Punctuator, TokenKind},
};

impl Preprocessor<'_> {
    /// `_Pragma("…")`. The tokens inside the string all take the operator's origin.
    pub(super) fn pragma_operator(&mut self, operator: PpToken) {
        let Some(operand) = self.parenthesized_operand(operator) else { return };
        let string = match self.expand_isolated(&operand)[..] {
            [string] if string.kind == TokenKind::String => self.spelling(string),
            _ => return self.error(operator.origin, "_Pragma takes a parenthesized string literal"),
        };
        let mut quoted = string[..string.len() - 1].iter().copied().skip_while(|&byte| byte != b'"').skip(1).peekable();
        let mut text = Vec::new();
        while let Some(byte) = quoted.next() {
            text.push(quoted.next_if(|next| byte == b'\\' && matches!(next, b'"' | b'\\')).unwrap_or(byte));
        }
        let (mut tokens, mut at) = (Vec::new(), 0);
        while let Some(start) = Some(lex::skip_gap(&text, at, false).end).filter(|&start| start < text.len()) {
            let lexeme = lex::scan(&text, start, self.record.dialect);
            let flags = if start > at { PpToken::AFTER_SPACE } else { 0 };
            tokens.push(PpToken { flags, ..self.make_token(lexeme.kind, &lexeme.spelling, operator.origin) });
            at = lexeme.end;
        }
        self.pragma(operator.origin, &tokens);
    }

    pub(super) fn pragma(&mut self, origin: Origin, tokens: &[PpToken]) {
        let word = |index: usize| tokens.get(index).map_or("", |&token| self.text(token));
        let (first, second) = (word(0), word(1));
        let is_listing = matches!(self.mode, Mode::List(_));
        // Loop hints act on one statement. Whatever else is understood outlasts the body that it is in.
        let names = match (first, second) {
            ("vcc", "line_values") => return self.restore_line_values(&tokens[2..]),
            ("unroll" | "nounroll", _) => return self.forward_pragma(origin, tokens, 1),
            ("GCC", "unroll" | "nounroll") | ("clang", "loop") => return self.forward_pragma(origin, tokens, 2),
            ("clang", "__debug") if cfg!(debug_assertions) => return self.forward_pragma(origin, tokens, tokens.len()),
            ("pack", _) => Some(1),
            ("clang", "attribute") => Some(2),
            ("weak", _) | ("GCC", "visibility") | ("vcc", _) | ("STDC", "FP_CONTRACT") | ("clang", "fp") => {
                Some(tokens.len())
            }
            _ => None,
        };
        if let Some(names) = names {
            let output = self.expand_pragma(origin, tokens, names);
            output.iter().for_each(|&token| self.fix_line(token));
            self.note_effect(&output);
            return self.push_tokens(&output);
        }
        let mut is_listed = is_listing;
        match (first, second) {
            ("once", _) | ("push_macro" | "pop_macro", _) | ("GCC" | "clang", "system_header" | "poison") => {
                self.note_unrepeatable_effect();
                self.preprocessor_pragma(tokens);
                is_listed = false;
            }
            ("GCC" | "clang", "diagnostic") => self.diagnostic_pragma(tokens[1], &tokens[2..]),
            ("message", _) | ("GCC", "warning" | "error") if is_listing => {}
            ("message", _) => self.message_pragma(tokens[0], &tokens[1..]),
            ("GCC", "warning" | "error") => self.message_pragma(tokens[1], &tokens[2..]),
            ("redefine_extname" | "ms_struct", _) | ("clang", "section") | ("STDC", "FENV_ACCESS")
                if !is_listing && word(2) != "OFF" =>
            {
                let name = if matches!(first, "clang" | "STDC") { format!("{first} {second}") } else { first.into() };
                self.error(tokens[0].origin, format!("'#pragma {name}' is not supported"));
            }
            ("" | "STDC" | "region" | "endregion" | "mark", _) => {}
            _ if is_listing => {}
            _ => self.warning(Warning::UnknownPragmas, tokens[0].origin, "unknown pragma ignored"),
        }
        if is_listed {
            self.forward_pragma(origin, tokens, tokens.len());
        }
    }

    /// Puts a pragma into the output, with macros expanded after its first `names` tokens.
    fn forward_pragma(&mut self, origin: Origin, tokens: &[PpToken], names: usize) {
        let output = self.expand_pragma(origin, tokens, names);
        self.push_tokens(&output);
    }

    fn expand_pragma(&mut self, origin: Origin, tokens: &[PpToken], names: usize) -> Vec<PpToken> {
        let mut output = vec![PpToken::marker(TokenKind::Pragma, origin)];
        output.extend_from_slice(&tokens[..names]);
        output.extend(self.expand_isolated(&tokens[names..]));
        output.push(PpToken::marker(TokenKind::PragmaEnd, tokens.last().map_or(origin, |last| last.origin)));
        output.iter_mut().for_each(|token| token.flags |= PpToken::PAINTED);
        output
    }

    /// `#pragma vcc line_values`, which ends a listing. It says which numbers were `__LINE__`, each by how many numbers
    /// follow it, so that they are data again and the listing compiles to the same code as its source.
    fn restore_line_values(&mut self, operands: &[PpToken]) {
        let wanted: FxHashSet<usize> = operands.iter().filter_map(|&operand| self.text(operand).parse().ok()).collect();
        self.record.is_rigid = true;
        let mut in_pragma = false;
        let numbers = self.output.tokens.iter_mut().rev().filter(|token| {
            in_pragma ^= matches!(token.kind, TokenKind::Pragma | TokenKind::PragmaEnd);
            token.kind == TokenKind::Number && !in_pragma
        });
        for (_, token) in numbers.enumerate().filter(|(later, _)| wanted.contains(later)) {
            if token.text.parse::<i32>().is_ok() && !token.text.starts_with('0') {
                token.kind = TokenKind::Line;
            }
        }
    }

    fn preprocessor_pragma(&mut self, tokens: &[PpToken]) {
        let words: Vec<&str> = tokens.iter().map(|&token| self.text(token)).collect();
        let origin = tokens[0].origin;
        match words[..] {
            ["once", ..] => {
                if self.includers.is_empty() {
                    self.warning(Warning::PragmaOnceOutsideHeader, origin, "#pragma once in main file");
                }
                self.include_only_once();
            }
            [_, "system_header", ..] if self.includers.is_empty() => {}
            [_, "system_header", ..] => {
                let location = self.file.here().location;
                let here = self.record.sources.presumed(location);
                let (next_line, path) = (here.line + 1, here.path.to_owned());
                self.output.fixed_lines.push(super::FixedLine { token: 0, origin: location.into(), value: here.line });
                self.rename_lines(LineDirective { location, next_line, path, is_system: true });
            }
            [_, "poison", ..] => {
                self.record.is_rigid = true;
                tokens[2..].iter().for_each(|name| self.record.symbols[name.symbol].is_poisoned = true);
            }
            [action, "(", string, ")"] if let Some(name) = literal::plain_string(string.as_bytes()) => {
                let name = self.make_token(TokenKind::Identifier, &name, tokens[2].origin);
                let current = self.definition(name.symbol);
                let stack = self.pushed_macros.entry(name.symbol).or_default();
                if action == "push_macro" {
                    stack.push(current);
                } else if let Some(old) = stack.pop() {
                    self.restore(name, old);
                } else {
                    let message =
                        format!("pragma pop_macro could not pop '{}', no matching push_macro", self.text(name));
                    self.warning(Warning::IgnoredPragmas, origin, message);
                }
            }
            _ => self.error(origin, format!("pragma {} requires a parenthesized string", words[0])),
        }
    }

    fn message_pragma(&mut self, name: PpToken, operand: &[PpToken]) {
        let operand = self.expand_isolated(operand);
        let strings = match &operand[..] {
            [open, inner @ .., close] if open.is(Punctuator::OpenParen) && close.is(Punctuator::CloseParen) => inner,
            all => all,
        };
        let parts: Option<Vec<_>> = strings.iter().map(|&token| literal::plain_string(self.spelling(token))).collect();
        let Some(parts) = parts.filter(|parts| !parts.is_empty()) else {
            return self.error(name.origin, format!("pragma {} requires parenthesized string", self.text(name)));
        };
        let message = String::from_utf8_lossy(&parts.concat()).into_owned();
        match self.text(name) {
            "error" => self.error(name.origin, message),
            _ => self.warning(Warning::PragmaMessages, name.origin, message),
        }
    }

    fn diagnostic_pragma(&mut self, name: PpToken, tokens: &[PpToken]) {
        self.note_effect(&[&[name], tokens].concat());
        let Warnings { mut state, pushed } = self.warnings().clone();
        let severity = match tokens.first().map_or("", |&action| self.text(action)) {
            "push" => return self.add_warning_state(Warnings { state, pushed: Some(self.warning_state) }),
            "pop" => {
                return match pushed {
                    Some(state) => self.set_warning_state(state),
                    None => {
                        let message = "pragma diagnostic pop could not pop, no matching push";
                        self.warning(Warning::UnknownPragmas, name.origin, message);
                    }
                };
            }
            "ignored" => None,
            "warning" => Some(Severity::Warning),
            "error" | "fatal" => Some(Severity::Error),
            _ => {
                let message = "pragma diagnostic expected 'error', 'warning', 'ignored', 'fatal', 'push', or 'pop'";
                return self.warning(Warning::UnknownPragmas, name.origin, message);
            }
        };
        let option = tokens[1..].iter().filter_map(|&token| literal::plain_string(self.spelling(token))).flatten();
        let option = String::from_utf8_lossy(&option.collect::<Vec<u8>>()).into_owned();
        let Some(flag) = option.strip_prefix("-W") else {
            let message = "pragma diagnostic expected option name (e.g. \"-Wundef\")";
            return self.warning(Warning::UnknownPragmas, name.origin, message);
        };
        // A group that only clang knows must not break a `-Werror` build, so an unknown name passes in silence.
        if is_known_warning_flag(flag) {
            state.apply_pragma(flag, severity);
            self.add_warning_state(Warnings { state, pushed });
        }
    }

    fn warnings(&self) -> &Warnings {
        &self.record.warning_states[self.warning_state.0 as usize]
    }

    fn add_warning_state(&mut self, warnings: Warnings) {
        self.record.warning_states.push(warnings);
        self.set_warning_state(StateId(self.record.warning_states.len() as u32 - 1));
    }

    fn set_warning_state(&mut self, state: StateId) {
        self.warning_state = state;
        self.output.warning_changes.push((self.output.tokens.len() as u32, state));
    }

    pub(super) fn is_enabled(&self, group: Warning) -> bool {
        self.warnings().state.severity(DiagnosticKind::Warning(group), false).is_some()
    }
}
