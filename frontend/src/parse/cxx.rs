//! The C++ syntax that C-like code uses, and errors that name the rest.

use super::{Parser, Reported, Result, specifiers::is_type_keyword};
use crate::{
    Name,
    syntax::{
        Declaration, Declarator, Expr, ExprKind, ExternalDeclaration, Identifier, InitDeclarator, InitializerList,
        Keyword, Language, Specifiers, TypeName, TypeSpecifier,
    },
    token::{Punctuator, Reserved, TokenKind},
};

impl Parser<'_> {
    pub(super) fn unsupported(&mut self, features: &str) -> Reported {
        self.error_at(self.span(), format!("C++ {features} are not supported"))
    }

    pub(super) fn unsupported_keyword(&mut self) -> Reported {
        let features = match self.text() {
            "template" | "typename" => "templates",
            "try" | "catch" | "throw" => "exceptions",
            "new" | "delete" => "'new' and 'delete' expressions",
            "operator" => "overloaded operators",
            "dynamic_cast" | "typeid" => "run-time type queries",
            keyword if keyword.starts_with('_') => {
                return self.error_at(self.span(), format!("'{keyword}' is not supported"));
            }
            _ => "classes",
        };
        self.unsupported(features)
    }

    /// The name that starts this far ahead, which in C++ may be qualified, and how many tokens it takes.
    #[inline(always)]
    pub(super) fn name_at(&self, distance: usize) -> Option<(Name, usize)> {
        if self.is_cxx() {
            return self.qualified_name_at(distance);
        }
        let token = self.tokens.get(self.position + distance)?;
        (token.kind == TokenKind::Identifier).then_some((token.text, 1))
    }

    #[cold]
    fn qualified_name_at(&self, distance: usize) -> Option<(Name, usize)> {
        let mut length = usize::from(self.nth_is(distance, Punctuator::ColonColon)) + 1;
        if !self.nth_is(distance + length - 1, TokenKind::Identifier) {
            return None;
        }
        while self.nth_is(distance + length, Punctuator::ColonColon)
            && self.nth_is(distance + length + 1, TokenKind::Identifier)
        {
            length += 2;
        }
        let name = match &self.tokens[self.position + distance..][..length] {
            [single] => single.text,
            parts => Name::new(&parts.iter().map(|part| part.text.as_str()).collect::<String>()),
        };
        Some((name, length))
    }

    #[inline]
    pub(super) fn optional_name(&mut self) -> Option<Identifier> {
        let (span, (name, length)) = (self.span(), self.name_at(0)?);
        self.position += length;
        Some(Identifier { name, span })
    }

    /// Whether `T(value)` or `T{…}` starts this far ahead, rather than a declaration or a type name.
    #[inline]
    pub(super) fn functional_cast_is_at(&self, distance: usize) -> bool {
        self.is_cxx() && self.type_with_operand_is_at(distance)
    }

    fn type_with_operand_is_at(&self, distance: usize) -> bool {
        let open = match self.nth(distance) {
            TokenKind::Specifier(keyword) if is_type_keyword(keyword) => distance + 1,
            _ if let Some((name, length)) = self.name_at(distance)
                && self.is_type_name(name) =>
            {
                distance + length
            }
            _ => return false,
        };
        if !self.nth_is(open, Punctuator::OpenParen) {
            return self.nth_is(open, Punctuator::OpenBrace);
        }
        // `T(*p)` is a declarator only if it goes on as in `T (*p)[4]`, `T (*p)(int)` or `T (*p) = q`.
        let is_pointer = self.nth_is(open + 1, Punctuator::Star) || self.nth_is(open + 1, Punctuator::Ampersand);
        let close = (open..).find(|&at| self.nth_is(at, Punctuator::CloseParen) || self.nth_is(at, TokenKind::End));
        let goes_on = |close: usize| {
            use Punctuator::{Assign, OpenBracket, OpenParen};
            matches!(self.nth(close + 1), TokenKind::Punctuator(OpenBracket | OpenParen | Assign))
        };
        !(is_pointer && close.is_some_and(goes_on))
    }

    pub(super) fn functional_cast(&mut self) -> Result<ExprKind> {
        if !self.functional_cast_is_at(0) {
            return self.fail("expected '(' for function-style cast or type construction");
        }
        let span = self.span();
        let mut specifiers = Specifiers::new(span);
        match self.kind() {
            TokenKind::Specifier(keyword) => specifiers.keywords.push((keyword, self.advance())),
            _ => specifiers.named = self.optional_name().map(TypeSpecifier::Name),
        }
        let declarator = Declarator { name: None, derivations: Vec::new(), attributes: Vec::new(), span };
        let type_name = Box::new(TypeName { specifiers, declarator });
        Ok(if self.at(Punctuator::OpenBrace) {
            ExprKind::CompoundLiteral(type_name, self.initializer_list()?)
        } else if self.nth_is(1, Punctuator::CloseParen) {
            self.position += 2;
            ExprKind::CompoundLiteral(type_name, InitializerList { items: Vec::new(), span })
        } else {
            ExprKind::Cast(type_name, Box::new(self.single_argument()?))
        })
    }

    /// The `(value)` of a functional cast or a direct initialisation.
    pub(super) fn single_argument(&mut self) -> Result<Expr> {
        self.parenthesized("", |this| {
            let value = this.assignment_expression()?;
            if this.at(Punctuator::Comma) { Err(this.unsupported("constructors")) } else { Ok(value) }
        })
    }

    /// Whether the `(` after a declarator's name starts its value.
    pub(super) fn direct_initializer_follows(&self) -> bool {
        let has_unknown_type = self.nth_is(1, TokenKind::Identifier) && self.nth_is(2, TokenKind::Identifier);
        self.is_cxx() && (!self.parameters_follow() || self.functional_cast_is_at(1)) && !has_unknown_type
    }

    pub(super) fn named_cast(&mut self) -> Result<ExprKind> {
        let keyword = self.take_name().name;
        let open = self.expect(Punctuator::Less, &format!("after '{keyword}'"))?;
        let type_name = self.nested(Self::type_name)?;
        self.close(Punctuator::Greater, open)?;
        Ok(ExprKind::Cast(Box::new(type_name), Box::new(self.parenthesized(&keyword, Self::expression)?)))
    }

    /// Passes an exception specification, which says nothing where there are no exceptions.
    pub(super) fn function_suffix(&mut self) -> Result<()> {
        if !self.is_cxx() {
            return Ok(());
        }
        if self.at(Reserved::Noexcept) || self.text() == "throw" {
            self.advance();
            if self.at(Punctuator::OpenParen) {
                self.arguments()?;
            }
        }
        if self.at(Punctuator::Arrow) { Err(self.unsupported("trailing return types")) } else { Ok(()) }
    }

    /// `using name = type;`, as a typedef.
    pub(super) fn alias_declaration(&mut self) -> Result<Declaration> {
        if !self.nth_is(2, Punctuator::Assign) {
            let is_directive = self.nth_is(1, Reserved::Namespace);
            return Err(self.unsupported(if is_directive {
                "using-directives in blocks"
            } else {
                "using-declarations"
            }));
        }
        let (keyword, name) = (self.advance(), self.identifier()?);
        self.advance();
        let TypeName { mut specifiers, declarator } = self.type_name()?;
        specifiers.keywords.push((Keyword::Typedef, keyword));
        self.declare(Some(name), true);
        self.expect_semicolon("after alias declaration");
        let declarator = Declarator { name: Some(name), span: name.span, ..declarator };
        Ok(Declaration {
            specifiers,
            declarators: vec![InitDeclarator { declarator, asm_label: None, initializer: None }],
        })
    }

    pub(super) fn namespace_opening(&mut self) -> Result<ExternalDeclaration> {
        self.advance();
        let name = self.optional_identifier();
        match self.kind() {
            TokenKind::Punctuator(Punctuator::Assign) => Err(self.unsupported("namespace aliases")),
            TokenKind::Punctuator(Punctuator::ColonColon) => Err(self.unsupported("nested namespace definitions")),
            _ => self.expect(Punctuator::OpenBrace, "").map(|_| ExternalDeclaration::OpenNamespace(name)),
        }
    }

    pub(super) fn using_directive(&mut self) -> Result<ExternalDeclaration> {
        self.position += 2;
        let Some(name) = self.optional_name() else { return self.fail("expected namespace name") };
        self.expect_semicolon("after namespace name");
        Ok(ExternalDeclaration::UsingNamespace(name))
    }

    /// Passes `extern "C"` or `extern "C++"`, if it is here.
    pub(super) fn linkage(&mut self) -> Result<Option<Language>> {
        if !(self.is_cxx() && self.at(Keyword::Extern) && self.nth_is(1, TokenKind::String)) {
            return Ok(None);
        }
        self.advance();
        let span = self.span();
        match &*self.string_literal()?.bytes {
            b"C" => Ok(Some(Language::C)),
            b"C++" => Ok(Some(Language::Cxx)),
            _ => Err(self.error_at(span, "unknown linkage language")),
        }
    }
}
