//! Declarators and parameter lists (C17 6.7.6 and 6.7.7).

use super::{Parser, Result, specifiers::is_qualifier};
use crate::{
    syntax::{ArrayLength, Declarator, Derivation, Keyword, Parameter, Parameters, QualifierList},
    token::{Punctuator, Reserved, TokenKind},
};

/// Whether a declarator has a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Named,
    Member,
    Optional,
    Abstract,
}

impl Parser<'_> {
    pub(super) fn declarator(&mut self, naming: Naming) -> Result<Declarator> {
        let mut declarator =
            Declarator { name: None, derivations: Vec::new(), attributes: Vec::new(), span: self.span() };
        self.declarator_level(naming, &mut declarator)?;
        if declarator.derivations.len() > self.options.nesting_limit() {
            return Err(self.nested_too_deeply("declarator"));
        }
        Ok(declarator)
    }

    /// The pointers, the name or a declarator in parentheses, and then the arrays and functions.
    fn declarator_level(&mut self, naming: Naming, declarator: &mut Declarator) -> Result<()> {
        let mut prefixes = Vec::new();
        loop {
            self.attributes(&mut declarator.attributes)?;
            if self.eat(Punctuator::Star) {
                prefixes.push(Derivation::Pointer(self.qualifiers(declarator)?));
            } else if self.is_cxx() && self.eat(Punctuator::Ampersand) {
                self.qualifiers(declarator)?;
                prefixes.push(Derivation::Reference);
            } else if self.is_cxx() && self.at(Punctuator::AndAnd) {
                return Err(self.unsupported("rvalue references"));
            } else if !self.eat(Reserved::Ignored) {
                break;
            }
        }
        declarator.span = self.span();
        let needs_name = matches!(naming, Naming::Named | Naming::Member);
        if naming != Naming::Abstract && self.at(TokenKind::Identifier) {
            declarator.name = self.optional_name();
        } else if self.at(Punctuator::OpenParen) && (needs_name || !self.parameters_follow()) {
            self.parenthesized("", |this| this.declarator_level(naming, declarator))?;
        } else if naming == Naming::Member && self.is_cxx() && !self.at(Reserved::Unsupported) {
            return Err(self.unsupported("constructors and destructors"));
        } else if naming == Naming::Member {
            return self.fail("expected member name or ';' after declaration specifiers");
        } else if needs_name {
            return self.fail("expected identifier or '('");
        }
        loop {
            self.attributes(&mut declarator.attributes)?;
            let derivation = if self.at(Punctuator::OpenBracket) {
                self.array(declarator)?
            } else if self.at(Punctuator::OpenParen) && !(naming == Naming::Named && self.direct_initializer_follows())
            {
                let parameters = self.scoped(|this| this.parenthesized("", Self::parameters))?;
                self.function_suffix()?;
                Derivation::Function(parameters)
            } else {
                break;
            };
            declarator.derivations.push(derivation);
        }
        prefixes.reverse();
        if declarator.derivations.is_empty() {
            declarator.derivations = prefixes;
        } else {
            declarator.derivations.append(&mut prefixes);
        }
        Ok(())
    }

    /// Whether the `(` here opens a parameter list, not a nested declarator.
    pub(super) fn parameters_follow(&self) -> bool {
        let first = self.after_attributes(1);
        self.nth_is(first, Punctuator::CloseParen)
            || self.nth_is(first, Punctuator::Ellipsis)
            || self.specifiers_are_at(first) && !self.nth_is(first, Reserved::Ignored)
    }

    fn qualifiers(&mut self, declarator: &mut Declarator) -> Result<QualifierList> {
        let mut qualifiers = QualifierList::new();
        loop {
            self.attributes(&mut declarator.attributes)?;
            match self.kind() {
                TokenKind::Specifier(keyword) if is_qualifier(keyword) => qualifiers.push(keyword),
                TokenKind::Reserved(Reserved::Ignored) => {}
                _ => return Ok(qualifiers),
            }
            self.advance();
        }
    }

    fn array(&mut self, declarator: &mut Declarator) -> Result<Derivation> {
        let open = self.advance();
        let mut is_static = self.eat(Keyword::Static);
        let qualifiers = self.qualifiers(declarator)?;
        is_static = is_static || self.eat(Keyword::Static);
        let length = if self.at(Punctuator::CloseBracket) && !is_static {
            ArrayLength::Unspecified
        } else if self.nth_is(1, Punctuator::CloseBracket) && self.eat(Punctuator::Star) {
            ArrayLength::Star
        } else {
            ArrayLength::Given(Box::new(self.nested(Self::assignment_expression)?))
        };
        self.close(Punctuator::CloseBracket, open)?;
        Ok(Derivation::Array { length, qualifiers, is_static })
    }

    fn parameters(&mut self) -> Result<Parameters> {
        if self.at(Punctuator::CloseParen) {
            return Ok(Parameters::Identifiers(Vec::new()));
        }
        let stands_alone = self.nth_is(1, Punctuator::Comma) || self.nth_is(1, Punctuator::CloseParen);
        if self.at(TokenKind::Identifier) && stands_alone && !self.is_cxx() && !self.specifiers_are_at(0) {
            return self.separated(Self::identifier).map(Parameters::Identifiers);
        }
        let mut parameters = Vec::new();
        loop {
            let variadic = self.eat(Punctuator::Ellipsis);
            if !variadic {
                parameters.push(self.parameter()?);
            }
            if variadic || !self.eat(Punctuator::Comma) {
                return Ok(Parameters::Prototype { parameters, variadic });
            }
        }
    }

    fn parameter(&mut self) -> Result<Parameter> {
        let start = self.position;
        let specifiers = self.specifiers(!self.at(Keyword::Register))?;
        if self.position == start {
            return self.fail("expected parameter declarator");
        }
        let declarator = self.declarator(Naming::Optional)?;
        self.declare(declarator.name, false);
        let has_default = self.is_cxx() && self.eat(Punctuator::Assign);
        let default = has_default.then(|| self.assignment_expression()).transpose()?;
        Ok(Parameter { specifiers, declarator, default })
    }
}
