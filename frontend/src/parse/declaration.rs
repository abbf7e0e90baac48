//! Declarations and initialisers (C17 6.7, 6.7.9 and 6.7.10).

use super::{Parser, Result, declarator::Naming};
use crate::{
    diagnostics::Warning,
    syntax::{
        Declaration, Declarator, Designator, Expr, ExprKind, InitDeclarator, Initializer, InitializerItem,
        InitializerList, Keyword, Specifiers, StaticAssert,
    },
    token::{Punctuator, Reserved, TokenKind},
};

impl Parser<'_> {
    /// A declaration that cannot be a function definition.
    pub(super) fn declaration(&mut self) -> Result<Declaration> {
        let specifiers = self.specifiers(false)?;
        if self.declares_nothing() {
            return Ok(Declaration { specifiers, declarators: Vec::new() });
        }
        let first = self.declarator(Naming::Named)?;
        if first.parameters().is_some() && self.at(Punctuator::OpenBrace) {
            return self.fail("function definition is not allowed here");
        }
        Ok(self.init_declarators(specifiers, first, "at end of declaration"))
    }

    /// Passes the `;` of a declaration that has only specifiers, also if its absence has just been reported.
    pub(super) fn declares_nothing(&mut self) -> bool {
        self.eat(Punctuator::Semicolon) || self.last_error == Some(self.position)
    }

    /// The rest of a declaration after its first declarator. What was declared before an error is kept.
    pub(super) fn init_declarators(&mut self, specifiers: Specifiers, first: Declarator, context: &str) -> Declaration {
        let mut declarators = Vec::with_capacity(1);
        let mut next = Ok(first);
        loop {
            match next.and_then(|declarator| self.init_declarator(declarator, specifiers.has(Keyword::Typedef))) {
                Ok(declarator) => declarators.push(declarator),
                Err(_) => break self.recover(),
            }
            if !self.eat(Punctuator::Comma) {
                self.expect_semicolon(context);
                break;
            }
            next = self.declarator(Naming::Named);
        }
        Declaration { specifiers, declarators }
    }

    fn init_declarator(&mut self, mut declarator: Declarator, is_typedef: bool) -> Result<InitDeclarator> {
        self.declare(declarator.name, is_typedef);
        let asm_label = self.eat(Reserved::Asm).then(|| self.parenthesized("asm", Self::asm_string)).transpose()?;
        self.attributes(&mut declarator.attributes)?;
        let span = self.span();
        let is_list = self.at(Punctuator::OpenBrace) || self.nth_is(1, Punctuator::OpenBrace);
        let initializer = if self.eat(Punctuator::Assign) || self.is_cxx() && self.at(Punctuator::OpenBrace) {
            Some(self.initializer())
        } else if self.is_cxx() && self.at(Punctuator::OpenParen) {
            Some(self.single_argument().map(Initializer::Expr))
        } else {
            None
        };
        let initializer = initializer.transpose().unwrap_or_else(|_| {
            self.skip_until(&[Punctuator::Comma, Punctuator::Semicolon]);
            let value = Initializer::Expr(Expr { kind: ExprKind::Error, span });
            let list =
                |value| InitializerList { items: vec![InitializerItem { designators: Vec::new(), value }], span };
            Some(if is_list { Initializer::List(list(value)) } else { value })
        });
        Ok(InitDeclarator { declarator, asm_label, initializer })
    }

    fn initializer(&mut self) -> Result<Initializer> {
        if self.at(Punctuator::OpenBrace) {
            return self.initializer_list().map(Initializer::List);
        }
        self.assignment_expression().map(Initializer::Expr)
    }

    pub(super) fn initializer_list(&mut self) -> Result<InitializerList> {
        let span = self.advance();
        let items = self.nested(|this| {
            let mut items = Vec::new();
            loop {
                while this.at(TokenKind::Pragma) {
                    this.pragma();
                }
                if this.at(Punctuator::CloseBrace) {
                    break;
                }
                items.push(InitializerItem { designators: this.designation()?, value: this.initializer()? });
                if !this.eat(Punctuator::Comma) {
                    break;
                }
            }
            this.close(Punctuator::CloseBrace, span).map(|_| items)
        });
        if items.is_err() {
            self.skip_until(&[Punctuator::Semicolon]);
            self.eat(Punctuator::CloseBrace);
        }
        Ok(InitializerList { items: items?, span })
    }

    fn designation(&mut self) -> Result<Vec<Designator>> {
        if self.at(TokenKind::Identifier) && self.nth_is(1, Punctuator::Colon) {
            let field = self.take_name();
            self.warn(Warning::GnuDesignator, field.span, "use of GNU old-style field designator extension");
            self.advance();
            return Ok(vec![Designator::Field(field)]);
        }
        let designators = self.designators(Vec::new())?;
        match designators[..] {
            [] => {}
            _ if self.eat(Punctuator::Assign) => {}
            [Designator::Index(_) | Designator::Range(..)] => {
                self.warn(Warning::GnuDesignator, self.span(), "use of GNU 'missing =' extension in designator");
            }
            _ => return self.fail("expected '=' or another designator"),
        }
        Ok(designators)
    }

    /// Appends any number of `.field` and `[index]`.
    pub(super) fn designators(&mut self, mut designators: Vec<Designator>) -> Result<Vec<Designator>> {
        loop {
            if self.eat(Punctuator::Dot) {
                designators.push(Designator::Field(self.identifier()?));
            } else if self.at(Punctuator::OpenBracket) {
                let open = self.advance();
                let first = self.nested(Self::assignment_expression)?;
                designators.push(match self.eat(Punctuator::Ellipsis) {
                    true => Designator::Range(first, self.nested(Self::conditional_expression)?),
                    false => Designator::Index(first),
                });
                self.close(Punctuator::CloseBracket, open)?;
            } else {
                return Ok(designators);
            }
        }
    }

    pub(super) fn static_assert(&mut self) -> Result<StaticAssert> {
        let keyword = self.text();
        self.advance();
        let assertion = self.parenthesized(keyword, |this| {
            let condition = this.conditional_expression()?;
            let message = this.eat(Punctuator::Comma).then(|| this.string_literal()).transpose()?;
            Ok(StaticAssert { condition, message })
        })?;
        self.expect_semicolon(&format!("after '{keyword}'"));
        Ok(assertion)
    }
}
