//! Statements and blocks (C17 6.8).

use super::{Parser, Result, pragma::Pragma};
use crate::{
    diagnostics::Warning,
    source::Span,
    syntax::{Block, Expr, ExprKind, Label, Statement, StatementKind},
    token::{Punctuator, Reserved, TokenKind},
};

/// Where a statement stands, which decides whether it may be a declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Slot {
    BlockItem,
    Substatement,
}

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Block> {
        let open = self.advance();
        let statements = self.nested(|this| {
            let mut statements = Vec::new();
            this.scoped(|this| {
                while !this.at(Punctuator::CloseBrace) && !this.at(TokenKind::End) {
                    statements.push(this.statement(Slot::BlockItem));
                }
            });
            Ok(statements)
        })?;
        // An unclosed block still has its statements checked.
        let close = self.close(Punctuator::CloseBrace, open).unwrap_or(self.span());
        Ok(Block { statements, close })
    }

    fn statement(&mut self, slot: Slot) -> Statement {
        let (span, start) = (self.span(), self.position);
        let kind = self.statement_kind(slot).unwrap_or_else(|_| {
            self.recover();
            StatementKind::Error
        });
        if self.position == start && !self.at(Punctuator::CloseBrace) {
            self.advance();
        }
        Statement { kind, span }
    }

    /// The statement that another one governs, which is a scope of its own.
    fn substatement(&mut self) -> Result<Box<Statement>> {
        if self.at(Punctuator::OpenBrace) {
            return Ok(Box::new(self.statement(Slot::Substatement)));
        }
        self.nested(|this| Ok(Box::new(this.scoped(|this| this.statement(Slot::Substatement)))))
    }

    fn at_label(&self) -> bool {
        self.at(Reserved::Case)
            || self.at(Reserved::Default)
            || self.at(TokenKind::Identifier) && self.nth_is(1, Punctuator::Colon)
    }

    fn at_declaration(&self) -> bool {
        let mut first = self.after_attributes(0);
        while self.nth_is(first, Reserved::Extension) {
            first = self.after_attributes(first + 1);
        }
        let has_unknown_type =
            self.nth_is(first, TokenKind::Identifier) && self.nth_is(first + 1, TokenKind::Identifier);
        self.specifiers_are_at(first) && !self.functional_cast_is_at(first) || has_unknown_type
    }

    fn statement_kind(&mut self, slot: Slot) -> Result<StatementKind> {
        let may_declare = slot == Slot::BlockItem || self.is_cxx();
        Ok(match self.kind() {
            TokenKind::Punctuator(Punctuator::OpenBrace) => StatementKind::Block(self.block()?),
            TokenKind::Punctuator(Punctuator::Semicolon) => {
                self.advance();
                StatementKind::Empty
            }
            TokenKind::Punctuator(Punctuator::CloseBrace) | TokenKind::End => return self.fail("expected statement"),
            TokenKind::Pragma => self.statement_after_pragma(slot)?,
            _ if self.at_label() => self.labeled_statement(slot)?,
            _ if may_declare && self.at_declaration() => StatementKind::Declaration(Box::new(self.declaration()?)),
            _ if self.attribute_is_at(0) => {
                let mut attributes = Vec::new();
                self.attributes(&mut attributes)?;
                StatementKind::Attributed(attributes, Box::new(self.nested(|this| Ok(this.statement(slot)))?))
            }
            TokenKind::Reserved(Reserved::Extension) if self.nth_is(1, Reserved::StaticAssert) => {
                self.advance();
                self.statement_kind(slot)?
            }
            TokenKind::Reserved(Reserved::StaticAssert) => StatementKind::StaticAssert(Box::new(self.static_assert()?)),
            TokenKind::Reserved(Reserved::Using) => StatementKind::Declaration(Box::new(self.alias_declaration()?)),
            TokenKind::Reserved(Reserved::If) => self.if_statement()?,
            TokenKind::Reserved(Reserved::Switch) => StatementKind::Switch(self.condition()?, self.substatement()?),
            TokenKind::Reserved(Reserved::While) => StatementKind::While(self.condition()?, self.substatement()?),
            TokenKind::Reserved(Reserved::Do) => self.do_statement()?,
            TokenKind::Reserved(Reserved::For) => self.scoped(Self::for_statement)?,
            TokenKind::Reserved(Reserved::Asm) => StatementKind::Asm(Box::new(self.asm_statement()?)),
            TokenKind::Reserved(
                keyword @ (Reserved::Goto | Reserved::Continue | Reserved::Break | Reserved::Return | Reserved::Label),
            ) => self.simple_statement(keyword)?,
            _ => self.expression_statement()?,
        })
    }

    fn expression_statement(&mut self) -> Result<StatementKind> {
        let expression = self.expression()?;
        self.expect_semicolon("after expression");
        Ok(StatementKind::Expr(expression))
    }

    /// A keyword, perhaps an operand, and a semicolon.
    fn simple_statement(&mut self, keyword: Reserved) -> Result<StatementKind> {
        self.advance();
        let (kind, context) = match keyword {
            Reserved::Continue => (StatementKind::Continue, "after continue statement"),
            Reserved::Break => (StatementKind::Break, "after break statement"),
            Reserved::Goto if self.eat(Punctuator::Star) => {
                (StatementKind::ComputedGoto(self.expression()?), "after goto statement")
            }
            Reserved::Goto => (StatementKind::Goto(self.identifier()?), "after goto statement"),
            Reserved::Label => (StatementKind::LocalLabels(self.separated(Self::identifier)?), "at end of declaration"),
            _ => {
                let value = (!self.at(Punctuator::Semicolon)).then(|| self.expression()).transpose()?;
                (StatementKind::Return(value), "after return statement")
            }
        };
        self.expect_semicolon(context);
        Ok(kind)
    }

    fn statement_after_pragma(&mut self, slot: Slot) -> Result<StatementKind> {
        let mut unroll = None;
        while self.at(TokenKind::Pragma) {
            if let Pragma::Unroll(hint) = self.pragma() {
                unroll = Some(hint);
            }
        }
        let is_loop = [Reserved::For, Reserved::While, Reserved::Do].into_iter().any(|keyword| self.at(keyword));
        match unroll {
            Some(hint) if is_loop => Ok(StatementKind::Unrolled(hint, Box::new(self.statement(slot)))),
            Some(_) => self.fail("expected a for, while, or do-while loop to follow '#pragma unroll'"),
            None if self.at(Punctuator::CloseBrace) && slot == Slot::BlockItem => Ok(StatementKind::Empty),
            None if self.at_label() => self.nested(|this| this.statement_kind(slot)),
            None => self.statement_kind(slot),
        }
    }

    fn labeled_statement(&mut self, slot: Slot) -> Result<StatementKind> {
        let mut labels = Vec::new();
        while self.at_label() {
            let span = self.span();
            labels.push(if self.eat(Reserved::Case) {
                let first = self.conditional_expression()?;
                let last = self.eat(Punctuator::Ellipsis).then(|| self.conditional_expression()).transpose()?;
                self.expect(Punctuator::Colon, "after 'case'")?;
                Label::Case(first, last.map(Box::new), span)
            } else if self.eat(Reserved::Default) {
                self.expect(Punctuator::Colon, "after 'default'")?;
                Label::Default(span)
            } else {
                let (name, mut attributes) = (self.take_name(), Vec::new());
                self.advance();
                if self.at(Reserved::Attribute) && !self.at_declaration() {
                    self.attributes(&mut attributes)?;
                }
                Label::Named(name, attributes)
            });
        }
        let span = self.span();
        let statement = if self.at(Punctuator::CloseBrace) {
            self.c23_extension(span, "label at end of compound statement");
            Statement { kind: StatementKind::Empty, span }
        } else {
            if self.at_declaration() && !self.at_label() {
                self.c23_extension(span, "label followed by a declaration");
            }
            self.statement(slot)
        };
        Ok(StatementKind::Labeled(labels, Box::new(statement)))
    }

    fn c23_extension(&mut self, span: Span, what: &str) {
        if self.options.language.standard < crate::options::Standard::C23 && !self.is_cxx() {
            self.warn(Warning::C23Extensions, span, format!("{what} is a C23 extension"));
        }
    }

    /// A keyword and the expression in parentheses after it. A broken one leaves the body to be parsed.
    fn condition(&mut self) -> Result<Expr> {
        let keyword = self.take_name();
        if self.is_cxx() && self.at(crate::syntax::Keyword::Constexpr) {
            return Err(self.unsupported("'if constexpr' statements"));
        }
        let condition = self.parenthesized(&keyword.name, |this| match this.is_cxx() && this.at_declaration() {
            true => Err(this.unsupported("declarations in conditions")),
            false => this.expression(),
        });
        match condition {
            Err(_)
                if self
                    .tokens
                    .get(self.position - 1)
                    .is_some_and(|last| last.kind == Punctuator::CloseParen.into()) =>
            {
                Ok(Expr { kind: ExprKind::Error, span: keyword.span })
            }
            condition => condition,
        }
    }

    /// A whole `if … else if …` chain, as a loop.
    fn if_statement(&mut self) -> Result<StatementKind> {
        let mut earlier = Vec::new();
        let mut rest = loop {
            let (span, condition, then) = (self.span(), self.condition()?, self.substatement()?);
            let has_else = self.eat(Reserved::Else);
            if !has_else || !self.at(Reserved::If) {
                let otherwise = has_else.then(|| self.substatement()).transpose()?;
                break Statement { kind: StatementKind::If(condition, then, otherwise), span };
            }
            earlier.push((span, condition, then));
        };
        for (span, condition, then) in earlier.into_iter().rev() {
            rest = Statement { kind: StatementKind::If(condition, then, Some(Box::new(rest))), span };
        }
        Ok(rest.kind)
    }

    fn do_statement(&mut self) -> Result<StatementKind> {
        self.advance();
        let body = self.substatement()?;
        if !self.at(Reserved::While) {
            return self.fail("expected 'while' in do/while loop");
        }
        let condition = self.condition()?;
        self.expect_semicolon("after do/while statement");
        Ok(StatementKind::DoWhile(body, condition))
    }

    fn for_statement(&mut self) -> Result<StatementKind> {
        self.advance();
        let open = self.expect(Punctuator::OpenParen, "after 'for'")?;
        let clauses = self.for_clauses(open);
        if clauses.is_err() {
            self.skip_until(&[Punctuator::CloseParen, Punctuator::OpenBrace]);
        }
        let (start, [condition, step]) = clauses?;
        Ok(StatementKind::For { start: Box::new(start), condition, step, body: self.substatement()? })
    }

    fn for_clauses(&mut self, open: Span) -> Result<(Statement, [Option<Box<Expr>>; 2])> {
        let mut clause = (0..).map(|distance| self.nth(distance)).take_while(|&kind| {
            !matches!(
                kind,
                TokenKind::End
                    | TokenKind::Punctuator(Punctuator::Semicolon | Punctuator::Assign | Punctuator::Question)
            )
        });
        if self.is_cxx() && clause.any(|kind| kind == Punctuator::Colon.into()) {
            return Err(self.unsupported("range-based for loops"));
        }
        let span = self.span();
        let kind = if self.eat(Punctuator::Semicolon) {
            StatementKind::Empty
        } else if self.at_declaration() {
            StatementKind::Declaration(Box::new(self.declaration()?))
        } else {
            self.expression_statement()?
        };
        let condition = (!self.at(Punctuator::Semicolon)).then(|| self.expression()).transpose()?;
        self.expect(Punctuator::Semicolon, "in 'for' statement specifier")?;
        let step = (!self.at(Punctuator::CloseParen)).then(|| self.expression()).transpose()?;
        self.close(Punctuator::CloseParen, open)?;
        Ok((Statement { kind, span }, [condition.map(Box::new), step.map(Box::new)]))
    }
}
