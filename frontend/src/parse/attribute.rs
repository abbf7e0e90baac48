//! GNU attributes and C23's bracketed ones.

use super::{Parser, Result};
use crate::{
    Name, sema,
    syntax::{Attribute, Expr, ExprKind, Identifier},
    token::{Punctuator, Reserved, Token},
};

impl Parser<'_> {
    pub(super) fn attribute_is_at(&self, distance: usize) -> bool {
        self.nth_is(distance, Reserved::Attribute)
            || self.nth_is(distance, Punctuator::OpenBracket) && self.nth_is(distance + 1, Punctuator::OpenBracket)
    }

    /// The distance of the first token from `distance` on that is no part of an attribute.
    pub(super) fn after_attributes(&self, mut distance: usize) -> usize {
        while self.attribute_is_at(distance) {
            distance += usize::from(self.nth_is(distance, Reserved::Attribute));
            let mut depth = 0_isize;
            let closes = |token: &Token| {
                let is_any = |kinds: [Punctuator; 2]| isize::from(kinds.iter().any(|&kind| token.kind == kind.into()));
                depth += is_any([Punctuator::OpenParen, Punctuator::OpenBracket]);
                depth -= is_any([Punctuator::CloseParen, Punctuator::CloseBracket]);
                depth <= 0
            };
            let rest = &self.tokens[self.position + distance..];
            distance += rest.iter().position(closes).map_or(rest.len(), |close| close + 1);
        }
        distance
    }

    /// Any number of attribute specifiers.
    #[inline]
    pub(super) fn attributes(&mut self, attributes: &mut Vec<Attribute>) -> Result<()> {
        while self.attribute_is_at(0) {
            self.attribute_specifier(attributes)?;
        }
        Ok(())
    }

    fn attribute_specifier(&mut self, attributes: &mut Vec<Attribute>) -> Result<()> {
        if self.eat(Reserved::Attribute) {
            return self
                .parenthesized("attribute", |this| this.parenthesized("(", |this| this.attribute_list(attributes)));
        }
        self.position += 2;
        self.attribute_list(attributes)?;
        self.expect(Punctuator::CloseBracket, "")?;
        self.expect(Punctuator::CloseBracket, "").map(drop)
    }

    fn at_word(&self) -> bool {
        self.tokens.get(self.position).is_some_and(|token| token.is_word())
    }

    fn attribute_word(&mut self) -> Identifier {
        let word = self.take_name();
        let bare = word.name.strip_prefix("__").and_then(|name| name.strip_suffix("__"));
        Identifier { name: bare.map_or(word.name, Name::new), ..word }
    }

    fn attribute_list(&mut self, attributes: &mut Vec<Attribute>) -> Result<()> {
        loop {
            if self.at_word() {
                attributes.push(self.attribute()?);
            }
            if !self.eat(Punctuator::Comma) {
                return Ok(());
            }
        }
    }

    fn attribute(&mut self) -> Result<Attribute> {
        let mut name = self.attribute_word();
        if self.eat(Punctuator::ColonColon) {
            if !self.at_word() {
                return self.fail("expected identifier");
            }
            let (vendor, inner) = (name.name, self.attribute_word());
            name.name = match vendor.as_str() {
                "gnu" | "clang" | "_Clang" => inner.name,
                _ => Name::new(&format!("{vendor}::{}", inner.name)),
            };
        }
        let mut arguments = Vec::new();
        if self.at(Punctuator::OpenParen) {
            self.parenthesized(&name.name, |this| {
                if !sema::has_attribute(&name.name) {
                    // What an unknown attribute takes need not be expressions.
                    this.skip_until(&[Punctuator::CloseParen]);
                } else if !this.at(Punctuator::CloseParen) {
                    arguments = this.separated(Self::attribute_argument)?;
                }
                Ok(())
            })?;
        }
        Ok(Attribute { name, arguments })
    }

    fn attribute_argument(&mut self) -> Result<Expr> {
        let stands_alone = self.nth_is(1, Punctuator::Comma) || self.nth_is(1, Punctuator::CloseParen);
        if self.at_word() && stands_alone && !self.at(Reserved::True) && !self.at(Reserved::False) {
            let word = self.take_name();
            return Ok(Expr { kind: ExprKind::Identifier(word), span: word.span });
        }
        self.assignment_expression()
    }
}
