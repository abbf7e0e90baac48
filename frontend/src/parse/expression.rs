//! Operators (C17 6.5.2 to 6.5.17). A chain of binary or postfix operators is a loop, however long it is.

use super::{Parser, Result};
use crate::{
    source::Span,
    syntax::{BinaryOperator, Expr, ExprKind, TypeName, TypeOrExpr, UnaryOperator},
    token::{Punctuator, Reserved, TokenKind},
};

/// The precedence of `||`.
const LOOSEST_BINARY: u8 = 3;

/// `=`, or the operator of a compound assignment.
fn assignment_operator(kind: TokenKind) -> Option<Option<BinaryOperator>> {
    let TokenKind::Punctuator(punctuator) = kind else { return None };
    Some(Some(match punctuator {
        Punctuator::Assign => return Some(None),
        Punctuator::PlusAssign => BinaryOperator::Add,
        Punctuator::MinusAssign => BinaryOperator::Subtract,
        Punctuator::StarAssign => BinaryOperator::Multiply,
        Punctuator::SlashAssign => BinaryOperator::Divide,
        Punctuator::PercentAssign => BinaryOperator::Remainder,
        Punctuator::AndAssign => BinaryOperator::And,
        Punctuator::OrAssign => BinaryOperator::Or,
        Punctuator::XorAssign => BinaryOperator::Xor,
        Punctuator::ShiftLeftAssign => BinaryOperator::ShiftLeft,
        Punctuator::ShiftRightAssign => BinaryOperator::ShiftRight,
        _ => return None,
    }))
}

fn prefix_operator(kind: TokenKind) -> Option<UnaryOperator> {
    Some(match kind {
        TokenKind::Punctuator(Punctuator::Plus) => UnaryOperator::Plus,
        TokenKind::Punctuator(Punctuator::Minus) => UnaryOperator::Minus,
        TokenKind::Punctuator(Punctuator::Tilde) => UnaryOperator::Complement,
        TokenKind::Punctuator(Punctuator::Bang) => UnaryOperator::Not,
        TokenKind::Punctuator(Punctuator::Star) => UnaryOperator::Dereference,
        TokenKind::Punctuator(Punctuator::Ampersand) => UnaryOperator::Address,
        TokenKind::Punctuator(Punctuator::PlusPlus) => UnaryOperator::PreIncrement,
        TokenKind::Punctuator(Punctuator::MinusMinus) => UnaryOperator::PreDecrement,
        TokenKind::Reserved(Reserved::Real) => UnaryOperator::Real,
        TokenKind::Reserved(Reserved::Imag) => UnaryOperator::Imaginary,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        let first = self.assignment_expression();
        if !self.at(Punctuator::Comma) {
            return first;
        }
        let mut left = first?;
        while self.at(Punctuator::Comma) {
            let (span, right) = (self.advance(), self.assignment_expression()?);
            left = Expr { kind: ExprKind::Binary(BinaryOperator::Comma, Box::new(left), Box::new(right)), span };
        }
        Ok(left)
    }

    pub(super) fn assignment_expression(&mut self) -> Result<Expr> {
        let first = self.cast_expression();
        if self.at_end_of_expression() {
            return first;
        }
        let left = self.conditional_operator(first?)?;
        let Some(operator) = assignment_operator(self.kind()) else { return Ok(left) };
        let span = self.advance();
        let right = self.nested(Self::assignment_expression)?;
        Ok(Expr { kind: ExprKind::Assign(operator, Box::new(left), Box::new(right)), span })
    }

    fn at_end_of_expression(&self) -> bool {
        use Punctuator::{CloseBracket, CloseParen, Comma, Semicolon};
        matches!(self.kind(), TokenKind::Punctuator(Comma | Semicolon | CloseParen | CloseBracket))
    }

    pub(super) fn conditional_expression(&mut self) -> Result<Expr> {
        let first = self.cast_expression()?;
        self.conditional_operator(first)
    }

    /// The rest of a conditional expression after its first operand.
    fn conditional_operator(&mut self, first: Expr) -> Result<Expr> {
        let condition = self.binary_operators(first, LOOSEST_BINARY)?;
        if !self.at(Punctuator::Question) {
            return Ok(condition);
        }
        let span = self.advance();
        self.nested(|this| {
            let first = (!this.at(Punctuator::Colon)).then(|| this.expression()).transpose()?;
            this.close(Punctuator::Colon, span)?;
            let second = if this.is_cxx() { this.assignment_expression() } else { this.conditional_expression() }?;
            Ok(Expr { kind: ExprKind::Conditional(Box::new(condition), first.map(Box::new), Box::new(second)), span })
        })
    }

    /// Applies the operators that follow, down to the precedence `least`.
    fn binary_operators(&mut self, mut left: Expr, least: u8) -> Result<Expr> {
        while let Some((operator, precedence)) = self.kind().binary_operator().filter(|&(_, level)| level >= least) {
            if operator == BinaryOperator::ShiftLeft && self.is_cxx() && self.nth_is(1, Punctuator::Less) {
                return self.fail("kernel launches are not supported in device code");
            }
            let (span, right) = (self.advance(), self.cast_expression()?);
            let binds_tighter = self.kind().binary_operator().is_some_and(|(_, next)| next > precedence);
            let right = if binds_tighter { self.binary_operators(right, precedence + 1)? } else { right };
            left = Expr { kind: ExprKind::Binary(operator, Box::new(left), Box::new(right)), span };
        }
        Ok(left)
    }

    fn at_parenthesized_type(&self) -> bool {
        self.at(Punctuator::OpenParen) && self.type_name_is_at(1)
    }

    #[inline]
    fn cast_expression(&mut self) -> Result<Expr> {
        // Half of all operands are names, and this spares them the general rule.
        if !self.at(TokenKind::Identifier) || self.is_cxx() || self.at_misplaced_type() {
            return self.any_cast_expression();
        }
        let name = self.take_name();
        self.postfix_operators(Expr { kind: ExprKind::Identifier(name), span: name.span })
    }

    fn any_cast_expression(&mut self) -> Result<Expr> {
        let span = self.span();
        let operand = |this: &mut Self| this.nested(Self::cast_expression).map(Box::new);
        let kind = match self.kind() {
            TokenKind::Punctuator(Punctuator::OpenParen) if self.type_name_is_at(1) => {
                let type_name = self.parenthesized("", Self::type_name)?;
                if self.at(Punctuator::OpenBrace) {
                    return self.compound_literal(type_name, span);
                }
                ExprKind::Cast(Box::new(type_name), operand(self)?)
            }
            TokenKind::Punctuator(Punctuator::AndAnd) => {
                self.advance();
                ExprKind::LabelAddress(self.identifier()?)
            }
            TokenKind::Reserved(Reserved::Extension) => {
                self.advance();
                return self.nested(Self::cast_expression);
            }
            TokenKind::Reserved(Reserved::Sizeof) => ExprKind::Sizeof(self.measured_operand()?),
            TokenKind::Reserved(Reserved::Alignof) => ExprKind::Alignof(self.measured_operand()?),
            kind if let Some(operator) = prefix_operator(kind) => {
                self.advance();
                ExprKind::Unary(operator, operand(self)?)
            }
            _ => {
                let primary = self.primary_expression()?;
                return self.postfix_operators(primary);
            }
        };
        Ok(Expr { kind, span })
    }

    fn compound_literal(&mut self, type_name: TypeName, span: Span) -> Result<Expr> {
        let kind = ExprKind::CompoundLiteral(Box::new(type_name), self.initializer_list()?);
        self.postfix_operators(Expr { kind, span })
    }

    /// What follows `sizeof` or `_Alignof`.
    fn measured_operand(&mut self) -> Result<Box<TypeOrExpr>> {
        self.advance();
        if !self.at_parenthesized_type() {
            return Ok(Box::new(TypeOrExpr::Expr(self.nested(Self::cast_expression)?)));
        }
        let (span, type_name) = (self.span(), self.parenthesized("", Self::type_name)?);
        if self.at(Punctuator::OpenBrace) {
            return Ok(Box::new(TypeOrExpr::Expr(self.compound_literal(type_name, span)?)));
        }
        Ok(Box::new(TypeOrExpr::Type(type_name)))
    }

    #[inline(always)]
    fn postfix_operators(&mut self, operand: Expr) -> Result<Expr> {
        use Punctuator::{Arrow, Dot, MinusMinus, OpenBracket, OpenParen, PlusPlus};
        match self.kind() {
            TokenKind::Punctuator(OpenParen | OpenBracket | Dot | Arrow | PlusPlus | MinusMinus) => {
                self.apply_postfix(operand)
            }
            _ => Ok(operand),
        }
    }

    fn apply_postfix(&mut self, mut operand: Expr) -> Result<Expr> {
        while let TokenKind::Punctuator(punctuator) = self.kind() {
            let span = self.span();
            let kind = match punctuator {
                Punctuator::OpenParen => {
                    let arguments = self.arguments()?;
                    ExprKind::Call { callee: Box::new(operand), arguments, close: self.span().previous() }
                }
                Punctuator::OpenBracket => {
                    self.advance();
                    let index = self.nested(Self::expression)?;
                    self.close(Punctuator::CloseBracket, span)?;
                    ExprKind::Index(Box::new(operand), Box::new(index))
                }
                Punctuator::Dot | Punctuator::Arrow => {
                    self.advance();
                    let arrow = punctuator == Punctuator::Arrow;
                    ExprKind::Member { base: Box::new(operand), member: self.identifier()?, arrow }
                }
                Punctuator::PlusPlus | Punctuator::MinusMinus => {
                    self.advance();
                    let is_increment = punctuator == Punctuator::PlusPlus;
                    let operator =
                        if is_increment { UnaryOperator::PostIncrement } else { UnaryOperator::PostDecrement };
                    ExprKind::Unary(operator, Box::new(operand))
                }
                _ => break,
            };
            operand = Expr { kind, span };
        }
        Ok(operand)
    }

    pub(super) fn arguments(&mut self) -> Result<Vec<Expr>> {
        self.parenthesized("", |this| match this.at(Punctuator::CloseParen) {
            true => Ok(Vec::new()),
            false => this.separated(Self::assignment_expression),
        })
    }
}
