//! GNU inline assembly.

use super::{Parser, Result};
use crate::{
    syntax::{AsmOperand, AsmStatement, Encoding, Keyword, StringLiteral},
    token::{Punctuator, Reserved, TokenKind},
};

impl Parser<'_> {
    pub(super) fn asm_statement(&mut self) -> Result<AsmStatement> {
        self.advance();
        let (mut volatile, mut is_goto) = (false, false);
        loop {
            match self.kind() {
                TokenKind::Specifier(Keyword::Volatile) => volatile = true,
                TokenKind::Specifier(Keyword::Inline) => {}
                TokenKind::Reserved(Reserved::Goto) => is_goto = true,
                TokenKind::Punctuator(Punctuator::OpenParen) => break,
                _ => return self.fail("expected 'volatile', 'inline', 'goto', or '('"),
            }
            self.advance();
        }
        let statement = self.parenthesized("asm", |this| {
            let template = this.asm_string()?;
            let extended = !this.at(Punctuator::CloseParen);
            let mut spare_colon = false;
            let outputs = this.asm_section(&mut spare_colon, Self::asm_operand)?;
            let inputs = this.asm_section(&mut spare_colon, Self::asm_operand)?;
            let clobbers = this.asm_section(&mut spare_colon, Self::asm_string)?;
            let labels = if is_goto { this.asm_section(&mut spare_colon, Self::identifier)? } else { Vec::new() };
            Ok(AsmStatement { template, extended, volatile, outputs, inputs, clobbers, labels })
        })?;
        self.expect_semicolon("after asm statement");
        Ok(statement)
    }

    /// A colon and a list, either of which may be missing. A `::` is two colons, and leaves one spare.
    fn asm_section<T>(&mut self, spare_colon: &mut bool, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        if !std::mem::take(spare_colon) && !self.eat(Punctuator::Colon) {
            *spare_colon = self.eat(Punctuator::ColonColon);
            return Ok(Vec::new());
        }
        match self.kind() {
            TokenKind::Punctuator(Punctuator::Colon | Punctuator::ColonColon | Punctuator::CloseParen) => {
                Ok(Vec::new())
            }
            _ => self.separated(item),
        }
    }

    fn asm_operand(&mut self) -> Result<AsmOperand> {
        let mut name = None;
        if self.at(Punctuator::OpenBracket) {
            let open = self.advance();
            name = Some(self.identifier()?);
            self.close(Punctuator::CloseBracket, open)?;
        }
        Ok(AsmOperand {
            name,
            constraint: self.asm_string()?,
            value: self.parenthesized("asm operand", Self::expression)?,
        })
    }

    pub(super) fn asm_string(&mut self) -> Result<StringLiteral> {
        if !self.at(TokenKind::String) {
            return self.fail("expected string literal in 'asm'");
        }
        let (span, string) = (self.span(), self.string_literal()?);
        if string.encoding != Encoding::Plain {
            return Err(self.error_at(span, "cannot use wide or unicode string literal in 'asm'"));
        }
        Ok(string)
    }
}
