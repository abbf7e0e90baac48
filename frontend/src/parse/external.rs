//! The parser's two entry points: a file-scope declaration (C17 6.9), and a function definition.

use std::ops::Range;

use super::{FilePragmas, Parser, Pragmas, Result, declarator::Naming, pragma::Pragma};
use crate::{
    Name, Options,
    diagnostics::Diagnostic,
    syntax::{Block, Declaration, ExternalDeclaration, FunctionHead, Parameters},
    token::{Punctuator, Reserved, Token, TokenKind},
};

/// One step through the file scope.
#[derive(Default)]
pub struct External {
    /// Usually one; none after an error, and more if a body holds a pragma that declares something.
    pub declarations: Vec<ExternalDeclaration>,
    /// The tokens of a function's body, braces included.
    pub body: Option<Range<usize>>,
    /// The first token of the next step.
    pub end: usize,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ParsedFunction {
    /// Missing if the nesting is too deep.
    pub syntax: Option<(FunctionHead, Block)>,
    pub forbids_contraction: bool,
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses from the token at `start`, and always gets past it.
pub fn external_declaration(
    tokens: &[Token],
    start: usize,
    options: &Options,
    file: &mut FilePragmas,
    is_type_name: &dyn Fn(Name) -> bool,
) -> External {
    let mut shared = std::mem::take(&mut file.shared);
    let mut parser = Parser::new(tokens, start, options, &mut shared, is_type_name);
    let mut step = External::default();
    if parser.at(TokenKind::Pragma) {
        parser.file_pragma(file, &mut step);
    } else {
        match parser.external_declaration() {
            Ok(declaration) => step.declarations.extend(declaration),
            Err(_) => parser.recover(),
        }
    }
    match step.declarations.first_mut() {
        Some(ExternalDeclaration::Function(head)) => {
            file.apply(&mut head.specifiers, &head.declarator);
            parser.pass_body(file, &mut step);
        }
        Some(ExternalDeclaration::Declaration(Declaration { specifiers, declarators })) if !declarators.is_empty() => {
            file.apply(specifiers, &declarators[0].declarator);
        }
        _ => {}
    }
    (step.end, step.diagnostics) = (parser.position.max(start + 1), parser.diagnostics);
    file.shared = shared;
    step
}

/// Parses the tokens that [`external_declaration`] took for a function definition.
pub fn function(
    tokens: &[Token],
    options: &Options,
    pragmas: &Pragmas,
    is_type_name: &dyn Fn(Name) -> bool,
) -> ParsedFunction {
    let mut pragmas = pragmas.clone();
    let mut parser = Parser::new(tokens, 0, options, &mut pragmas, is_type_name);
    parser.names.reserve(crate::TYPICAL_LOCAL_COUNT);
    parser.hidden.reserve(crate::TYPICAL_LOCAL_COUNT);
    let syntax = parser.function_definition().ok();
    ParsedFunction { syntax, diagnostics: parser.diagnostics, forbids_contraction: pragmas.forbids_contraction }
}

impl Parser<'_> {
    fn external_declaration(&mut self) -> Result<Option<ExternalDeclaration>> {
        while self.eat(Reserved::Extension) {}
        let language = self.linkage()?;
        if let Some(language) = language.filter(|_| self.eat(Punctuator::OpenBrace)) {
            return Ok(Some(ExternalDeclaration::OpenLinkage(language)));
        }
        if self.eat(Punctuator::Semicolon) {
            return Ok(None);
        }
        Ok(Some(match self.kind() {
            TokenKind::Punctuator(Punctuator::CloseBrace) => {
                self.advance();
                ExternalDeclaration::Close
            }
            TokenKind::Reserved(Reserved::StaticAssert) => ExternalDeclaration::StaticAssert(self.static_assert()?),
            TokenKind::Reserved(Reserved::Namespace) => self.namespace_opening()?,
            TokenKind::Reserved(Reserved::Using) if self.nth_is(1, Reserved::Namespace) => self.using_directive()?,
            TokenKind::Reserved(Reserved::Using) => ExternalDeclaration::Declaration(self.alias_declaration()?),
            TokenKind::Reserved(Reserved::Asm) => {
                let (span, text) = (self.advance(), self.parenthesized("asm", Self::asm_string)?);
                self.expect_semicolon("after top-level asm block");
                ExternalDeclaration::Asm(text, span)
            }
            _ => self.declaration_or_head(language)?,
        }))
    }

    fn declaration_or_head(&mut self, language: Option<crate::syntax::Language>) -> Result<ExternalDeclaration> {
        let specifiers = crate::syntax::Specifiers { language, ..self.specifiers(false)? };
        if self.declares_nothing() {
            return Ok(ExternalDeclaration::Declaration(Declaration { specifiers, declarators: Vec::new() }));
        }
        let declarator = self.declarator(Naming::Named)?;
        let is_old_style = matches!(declarator.parameters(), Some(Parameters::Identifiers(names)) if !names.is_empty());
        let mut parameter_declarations = Vec::new();
        while is_old_style && self.specifiers_are_at(0) {
            parameter_declarations.push(self.declaration()?);
        }
        if declarator.parameters().is_some() && self.at(Punctuator::OpenBrace) {
            return Ok(ExternalDeclaration::Function(FunctionHead { specifiers, declarator, parameter_declarations }));
        }
        if !parameter_declarations.is_empty() {
            return self.fail("expected function body after function declarator");
        }
        Ok(ExternalDeclaration::Declaration(self.init_declarators(
            specifiers,
            declarator,
            "after top level declarator",
        )))
    }

    fn file_pragma(&mut self, file: &mut FilePragmas, step: &mut External) {
        let span = self.span();
        match self.pragma() {
            Pragma::Declaration(declaration) => step.declarations.push(declaration),
            Pragma::Attribute { namespace, action, applied } => {
                if !file.change(namespace, action, applied) {
                    self.error_at(span, "'#pragma clang attribute' with no matching '#pragma clang attribute push'");
                }
            }
            Pragma::Done | Pragma::Unroll(_) => {}
        }
    }

    /// Finds the end of a body by its braces, acting only on the pragmas that outlast it.
    fn pass_body(&mut self, file: &mut FilePragmas, step: &mut External) {
        let (start, reported, contraction) = (self.position, self.diagnostics.len(), self.pragmas.forbids_contraction);
        let mut depth = 0_usize;
        let matters = |token: &Token| {
            use Punctuator::{CloseBrace, OpenBrace};
            matches!(token.kind, TokenKind::Punctuator(OpenBrace | CloseBrace) | TokenKind::Pragma | TokenKind::End)
        };
        while self.position == start || depth > 0 {
            self.position += self.tokens.iter().skip(self.position).take_while(|token| !matters(token)).count();
            match self.kind() {
                TokenKind::End => break,
                TokenKind::Punctuator(Punctuator::OpenBrace) => depth += 1,
                TokenKind::Punctuator(Punctuator::CloseBrace) => depth -= 1,
                TokenKind::Pragma => {
                    self.file_pragma(file, step);
                    continue;
                }
                _ => {}
            }
            self.position += 1;
        }
        self.diagnostics.truncate(reported);
        self.pragmas.forbids_contraction = contraction;
        step.body = Some(start..self.position);
    }

    fn function_definition(&mut self) -> Result<(FunctionHead, Block)> {
        let Some(ExternalDeclaration::Function(head)) = self.external_declaration()? else {
            return self.fail("expected function body after function declarator");
        };
        // What is wrong with the head was reported when it was declared.
        self.diagnostics.clear();
        self.in_body = true;
        match head.declarator.parameters() {
            Some(Parameters::Prototype { parameters, .. }) => {
                parameters.iter().for_each(|parameter| self.declare(parameter.declarator.name, false));
            }
            Some(Parameters::Identifiers(names)) => names.iter().for_each(|&name| self.declare(Some(name), false)),
            None => {}
        }
        Ok((head, self.block()?))
    }
}
