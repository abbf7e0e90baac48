//! Primary expressions (C17 6.5.1), and the builtins that take a type.

use super::{Parser, Result};
use crate::{
    diagnostics::Diagnostic,
    literal::{self, Number, Problems},
    source::Span,
    syntax::{Designator, Expr, ExprKind, StringLiteral, TypeName, TypeOrExpr},
    token::{Punctuator, Reserved, TokenKind},
};

impl Parser<'_> {
    pub(super) fn primary_expression(&mut self) -> Result<Expr> {
        let span = self.span();
        let kind = match self.kind() {
            _ if self.is_cxx() && self.specifiers_are_at(0) => self.functional_cast()?,
            TokenKind::Identifier if self.at_misplaced_type() => {
                return self.fail(&format!("unexpected type name '{}': expected expression", self.text()));
            }
            _ if let Some(name) = self.optional_name() => ExprKind::Identifier(name),
            TokenKind::Line if self.in_body => {
                ExprKind::Line(self.take_name().name.parse().expect("a line token spells its index"))
            }
            TokenKind::Number | TokenKind::Line => match literal::number(self.take_name().name.as_bytes()) {
                Ok(Number::Integer(integer)) => ExprKind::Integer(integer),
                Ok(Number::Float(float)) => ExprKind::Float(float),
                Err(message) => {
                    self.diagnostics.push(Diagnostic::error(span, message));
                    ExprKind::Error
                }
            },
            TokenKind::Character => {
                let mut problems = Vec::new();
                let character = literal::character(self.take_name().name.as_bytes(), &mut problems);
                self.report_problems(span, problems);
                ExprKind::Character(character)
            }
            TokenKind::String => ExprKind::String(self.string_literal()?),
            TokenKind::Punctuator(Punctuator::OpenParen) => self.parenthesized("", |this| {
                Ok(match this.at(Punctuator::OpenBrace) {
                    true => ExprKind::Statement(Box::new(this.block()?)),
                    false => ExprKind::Parenthesized(Box::new(this.expression()?)),
                })
            })?,
            TokenKind::Punctuator(Punctuator::OpenBrace) if self.is_cxx() => ExprKind::Braced(self.initializer_list()?),
            TokenKind::Punctuator(Punctuator::OpenBracket) if self.is_cxx() => {
                let reported = self.unsupported("lambdas");
                self.skip_until(&[Punctuator::Semicolon, Punctuator::Comma, Punctuator::CloseParen]);
                return Err(reported);
            }
            TokenKind::Reserved(keyword) => self.keyword_expression(keyword)?,
            TokenKind::Unknown if !self.text().is_ascii() => {
                return self.fail(&format!("unexpected character '{}'", self.text()));
            }
            _ => return self.fail("expected expression"),
        };
        Ok(Expr { kind, span })
    }

    /// Whether this name is a type that a declarator may follow. Before any other token the parse can go on, and the
    /// checker reports it.
    #[inline]
    pub(super) fn at_misplaced_type(&self) -> bool {
        use Punctuator::{OpenBrace, OpenParen, Star};
        !matches!(self.nth(1), TokenKind::Punctuator(next) if !matches!(next, Star | OpenParen | OpenBrace))
            && self.specifiers_are_at(0)
    }

    fn keyword_expression(&mut self, keyword: Reserved) -> Result<ExprKind> {
        let operands: fn(&mut Self) -> Result<ExprKind> = match keyword {
            Reserved::True | Reserved::False | Reserved::Nullptr => {
                self.advance();
                let is_bool = keyword != Reserved::Nullptr;
                return Ok(if is_bool { ExprKind::Bool(keyword == Reserved::True) } else { ExprKind::Nullptr });
            }
            Reserved::NamedCast => return self.named_cast(),
            Reserved::Generic => Self::generic_selection,
            Reserved::VaArg => |this| Ok(ExprKind::VaArg(this.leading_expression()?, Box::new(this.type_name()?))),
            Reserved::ConvertVector => {
                |this| Ok(ExprKind::ConvertVector(this.leading_expression()?, Box::new(this.type_name()?)))
            }
            Reserved::BitCast => {
                |this| Ok(ExprKind::BitCast(this.leading_type()?, Box::new(this.assignment_expression()?)))
            }
            Reserved::TypesCompatible => {
                |this| Ok(ExprKind::TypesCompatible(this.leading_type()?, Box::new(this.type_name()?)))
            }
            Reserved::Offsetof => |this| {
                let (record, first) = (this.leading_type()?, Designator::Field(this.identifier()?));
                Ok(ExprKind::Offsetof(record, this.designators(vec![first])?))
            },
            _ => return self.fail("expected expression"),
        };
        let name = self.take_name().name;
        self.parenthesized(&name, operands)
    }

    /// An operand and the comma after it.
    fn leading_expression(&mut self) -> Result<Box<Expr>> {
        let operand = self.assignment_expression()?;
        self.expect(Punctuator::Comma, "").map(|_| Box::new(operand))
    }

    fn leading_type(&mut self) -> Result<Box<TypeName>> {
        let operand = self.type_name()?;
        self.expect(Punctuator::Comma, "").map(|_| Box::new(operand))
    }

    fn generic_selection(&mut self) -> Result<ExprKind> {
        let controlling = match self.type_name_is_at(0) {
            true => TypeOrExpr::Type(*self.leading_type()?),
            false => TypeOrExpr::Expr(*self.leading_expression()?),
        };
        let associations = self.separated(|this| {
            let type_name = (!this.eat(Reserved::Default)).then(|| this.type_name()).transpose()?;
            this.expect(Punctuator::Colon, "")?;
            Ok((type_name, this.assignment_expression()?))
        })?;
        Ok(ExprKind::Generic(Box::new(controlling), associations))
    }

    /// One or more adjacent string literals.
    pub(super) fn string_literal(&mut self) -> Result<StringLiteral> {
        let (span, start) = (self.span(), self.position);
        while self.eat(TokenKind::String) {}
        if self.position == start {
            return self.fail("expected string literal");
        }
        let mut problems = Vec::new();
        let string =
            literal::string(self.tokens[start..self.position].iter().map(|it| it.text.as_bytes()), &mut problems);
        self.report_problems(span, problems);
        Ok(string)
    }

    fn report_problems(&mut self, span: Span, problems: Problems) {
        self.diagnostics.extend(problems.into_iter().map(|(kind, message)| Diagnostic::new(kind, span, message)));
    }
}
