//! Dispatches directives, and runs the conditional, line and message ones.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt, path::PathBuf};

use super::{
    Mode, Preprocessor,
    listing::Transition,
    reader::{Group, Guard},
    symbols::PpToken,
};
use crate::{diagnostics::Warning, lex, literal, options::Language, source::LineDirective, token::TokenKind};

impl Preprocessor<'_> {
    /// Runs the directive that `hash` begins, leaving the file at the end of its line or at the start of another file.
    pub(super) fn directive(&mut self, hash: PpToken) {
        let after_hash = self.file.offset;
        let name = self.lex(true);
        let word = if name.kind == TokenKind::Identifier { self.text(name) } else { "" };
        let is_first = self.file.guard == Guard::NothingRead;
        self.file.note_content();
        match word {
            "define" => self.define(),
            "undef" => self.undefine(),
            "if" | "ifdef" | "ifndef" => self.open_conditional(name, is_first),
            "elif" | "elifdef" | "elifndef" | "else" => {
                if !self.next_group(name) {
                    self.skip_groups();
                }
            }
            "endif" => self.close_conditional(name),
            "include" | "include_next" | "import" => self.include(name),
            "embed" => self.embed(name),
            "pragma" => {
                let tokens = self.rest_of_line();
                self.pragma(hash.origin, &tokens);
            }
            "line" => {
                let tokens = self.rest_of_line();
                let tokens = self.expand_isolated(&tokens);
                self.line_directive(name, &tokens);
            }
            "error" | "warning" => self.message_directive(name),
            "ident" | "sccs" => self.skip_line(),
            _ if name.is_end() => {}
            _ if self.record.options.language.language == Language::Assembly => {
                self.file.offset = after_hash;
                self.push_tokens(&[hash]);
            }
            _ if name.kind == TokenKind::Number => {
                let tokens = [vec![name], self.rest_of_line()].concat();
                self.line_directive(name, &tokens);
            }
            _ => {
                self.error(name.origin, "invalid preprocessing directive");
                self.skip_line();
            }
        }
    }

    fn open_conditional(&mut self, directive: PpToken, is_first_in_file: bool) {
        let start = self.file.offset;
        if is_first_in_file && self.text(directive) == "ifndef" {
            self.file.guard = Guard::Candidate(self.lex(true).symbol);
            self.file.offset = start;
        }
        let was_taken = self.test(directive);
        let group = Group { outer: self.file.group, start: directive.origin, was_taken, has_else: false };
        self.file.group = Some(self.record.groups.push(group));
        if !was_taken {
            self.skip_groups();
        }
    }

    /// Reads and evaluates the rest of an `#if`, `#ifdef`, `#ifndef` or their `#elif` forms.
    fn test(&mut self, directive: PpToken) -> bool {
        let word = self.text(directive);
        if word.ends_with("if") {
            let tokens = self.rest_of_line();
            return self.evaluate(&tokens).is_some_and(|value| value != 0);
        }
        let Some(name) = self.macro_name() else { return false };
        self.expect_line_end(word);
        self.definition(name.symbol).is_some() != word.ends_with("ndef")
    }

    /// Handles `#else` or an `#elif`, and returns whether the lines after it count.
    fn next_group(&mut self, directive: PpToken) -> bool {
        let word = self.text(directive);
        let Some(mut conditional) = self.leave_group() else {
            self.unmatched(directive);
            return true;
        };
        self.file.note_content();
        if conditional.has_else {
            self.error(directive.origin, format!("#{word} after #else"));
        }
        let is_taken = if word == "else" {
            self.expect_line_end(word);
            conditional.has_else = true;
            !conditional.was_taken
        } else {
            !conditional.was_taken && self.test(directive)
        };
        conditional.was_taken |= is_taken;
        self.file.group = Some(self.record.groups.push(conditional));
        is_taken
    }

    pub(super) fn leave_group(&mut self) -> Option<Group> {
        let group = self.record.groups[self.file.group?];
        self.file.group = group.outer;
        Some(group)
    }

    fn close_conditional(&mut self, directive: PpToken) {
        match self.leave_group() {
            Some(_) => self.expect_line_end("endif"),
            None => self.unmatched(directive),
        }
    }

    fn unmatched(&mut self, directive: PpToken) {
        self.error(directive.origin, format!("#{} without #if", self.text(directive)));
        self.skip_line();
    }

    /// Passes lines until a group of the innermost conditional is taken or the conditional ends.
    fn skip_groups(&mut self) {
        loop {
            let start = lex::line_end(self.file.bytes(), self.file.offset);
            let end = lex::skipped_group_end(self.file.bytes(), start, self.record.dialect);
            self.file.offset = end.unwrap_or_else(|end| end);
            if end.is_err() {
                return;
            }
            let name = self.lex(true);
            if matches!(self.mode, Mode::Compile) {
                let groups = self.record.skipped_groups.entry(self.file.inclusion).or_default();
                groups.push([self.file.location(start), name.origin.location]);
            }
            if self.text(name) == "endif" {
                return self.close_conditional(name);
            } else if self.next_group(name) {
                return;
            }
        }
    }

    fn message_directive(&mut self, directive: PpToken) {
        let text = self.file.bytes();
        let start = lex::skip_gap(text, self.file.offset, true).end;
        let end = lex::line_end(text, start);
        let message = String::from_utf8_lossy(&text[start..end]).replace("\r\n", "\n").replace("\\\n", "");
        self.file.offset = end;
        match self.text(directive) {
            "error" => self.error(directive.origin, message.trim_end()),
            _ => self.warning(Warning::UserWarnings, directive.origin, message.trim_end()),
        }
    }

    /// `#line 12 "file"`, or the line marker `# 12 "file" 1 3`.
    fn line_directive(&mut self, directive: PpToken, tokens: &[PpToken]) {
        self.note_effect(&[&[directive, PpToken::marker(TokenKind::End, self.file.here())], tokens].concat());
        tokens.iter().for_each(|&token| self.fix_line(token));
        let Some(next_line) = tokens.first().and_then(|&number| self.text(number).parse::<u32>().ok()) else {
            let origin = tokens.first().unwrap_or(&directive).origin;
            return self.error(origin, "#line directive requires a positive integer argument");
        };
        let location = self.file.here().location;
        let current = self.record.sources.presumed(location);
        let (mut path, mut is_system) = (current.path.to_owned(), current.is_system);
        if let Some(&name) = tokens.get(1) {
            let Some(bytes) = literal::plain_string(self.spelling(name)) else {
                return self.error(name.origin, "invalid filename for #line directive");
            };
            path = PathBuf::from(OsStr::from_bytes(&bytes));
            if directive.kind == TokenKind::Number {
                is_system = tokens[2..].iter().any(|&flag| self.text(flag) == "3");
            }
        }
        self.rename_lines(LineDirective { location, next_line, path, is_system });
    }

    pub(super) fn rename_lines(&mut self, directive: LineDirective) {
        // A replay's own inclusion has the directive already.
        if !(self.is_replay() && self.includers.is_empty()) {
            self.record.sources.inclusions[self.file.inclusion].line_directives.push(directive);
        }
        let next_line = (self.file.offset + 1).min(self.file.end);
        self.note_file_change(self.file.location(next_line), Transition::Rename);
    }
}
