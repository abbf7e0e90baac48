//! Evaluates the expression of an `#if` (C17 6.10.1), in 64 bits.

use super::{
    Preprocessor,
    symbols::{PpToken, Symbol},
};
use crate::{
    diagnostics::Warning,
    literal::{self, Number},
    source::Origin,
    syntax::{BinaryOperator, Encoding},
    token::{Punctuator, Reserved, TokenKind},
};

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    is_unsigned: bool,
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self { bits: truth.into(), is_unsigned: false }
    }
}

/// Every method returns nothing once an error has been reported.
struct Evaluator<'a, 'b> {
    preprocessor: &'a mut Preprocessor<'b>,
    token: PpToken,
}

impl Preprocessor<'_> {
    pub(super) fn evaluate(&mut self, tokens: &[PpToken]) -> Option<i64> {
        let end = self.file.here();
        if !self.enter(end) {
            return None;
        }
        let spacing = std::mem::take(&mut self.carried_spacing);
        self.produced = 0;
        self.push_isolated(tokens, end);
        let mut evaluator = Evaluator { token: PpToken::marker(TokenKind::Unknown, end), preprocessor: self };
        evaluator.advance();
        let mut value = evaluator.expression(0, true);
        if value.is_some() && !evaluator.token.is_end() {
            value = evaluator.fail("token is not a valid binary operator in a preprocessor subexpression");
        }
        while !evaluator.token.is_end() {
            evaluator.advance_unexpanded();
        }
        self.carried_spacing = spacing;
        self.depth -= 1;
        value.map(|value| value.bits)
    }
}

impl Evaluator<'_, '_> {
    fn advance(&mut self) {
        self.token = self.preprocessor.next();
        if self.token.kind == TokenKind::Identifier
            && let operator @ TokenKind::Punctuator(_) = self.preprocessor.record.symbols[self.token.symbol].word_kind
        {
            self.token.kind = operator;
        }
    }

    fn advance_unexpanded(&mut self) {
        self.token = self.preprocessor.next_unexpanded(true);
    }

    fn fail<T>(&mut self, message: &str) -> Option<T> {
        self.preprocessor.error(self.token.origin, message);
        None
    }

    fn expect(&mut self, punctuator: Punctuator, message: &str) -> Option<()> {
        if !self.token.is(punctuator) {
            return self.fail(message);
        }
        self.advance();
        Some(())
    }

    fn nested(&mut self, evaluate: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        self.preprocessor.enter(self.token.origin).then_some(())?;
        let value = evaluate(self);
        self.preprocessor.depth -= 1;
        value
    }

    /// Operators of at least this precedence. An operand that is not `live` cannot divide by zero.
    fn expression(&mut self, least: u8, live: bool) -> Option<Value> {
        const CONDITIONAL: u8 = 2;
        let mut left = self.operand(live)?;
        loop {
            let (origin, truth) = (self.token.origin, left.bits != 0);
            if self.token.is(Punctuator::Question) && least <= CONDITIONAL {
                self.advance();
                let first = self.nested(|this| this.expression(0, live && truth))?;
                self.expect(Punctuator::Colon, "expected ':'")?;
                let second = self.nested(|this| this.expression(CONDITIONAL, live && !truth))?;
                let is_unsigned = first.is_unsigned || second.is_unsigned;
                left = Value { bits: if truth { first.bits } else { second.bits }, is_unsigned };
                continue;
            }
            let Some((operator, precedence)) = self.token.kind.binary_operator().filter(|&(_, level)| level >= least)
            else {
                return Some(left);
            };
            self.advance();
            let decided =
                matches!((operator, truth), (BinaryOperator::LogicalAnd, false) | (BinaryOperator::LogicalOr, true));
            let right = self.expression(precedence + 1, live && !decided)?;
            left = self.apply(operator, left, right, live, origin)?;
        }
    }

    fn apply(&mut self, operator: BinaryOperator, left: Value, right: Value, live: bool, at: Origin) -> Option<Value> {
        use BinaryOperator::*;
        let is_shift = matches!(operator, ShiftLeft | ShiftRight);
        let is_unsigned = left.is_unsigned || right.is_unsigned && !is_shift;
        let widen = |value: Value| if is_unsigned { i128::from(value.bits as u64) } else { i128::from(value.bits) };
        let (a, b) = (widen(left), widen(right));
        let count = (right.bits as u64).min(64);
        let result = match operator {
            Divide | Remainder if b == 0 && live => {
                let what = if operator == Divide { "division" } else { "remainder" };
                self.preprocessor.error(at, format!("{what} by zero in preprocessor expression"));
                return None;
            }
            Divide => a.checked_div(b).unwrap_or(0),
            Remainder => a.checked_rem(b).unwrap_or(0),
            Multiply => a.wrapping_mul(b),
            Add => a + b,
            Subtract => a - b,
            ShiftLeft => a << count,
            ShiftRight => a >> count,
            And => a & b,
            Xor => a ^ b,
            Or => a | b,
            Less => return Some((a < b).into()),
            Greater => return Some((a > b).into()),
            LessEqual => return Some((a <= b).into()),
            GreaterEqual => return Some((a >= b).into()),
            Equal => return Some((a == b).into()),
            NotEqual => return Some((a != b).into()),
            LogicalAnd => return Some((a != 0 && b != 0).into()),
            LogicalOr => return Some((a != 0 || b != 0).into()),
            Comma => return Some(right),
        };
        Some(Value { bits: result as i64, is_unsigned })
    }

    fn operand(&mut self, live: bool) -> Option<Value> {
        use Punctuator::{Bang, CloseParen, Minus, OpenParen, Plus, Tilde};
        let token = self.token;
        let value = match token.kind {
            TokenKind::Punctuator(operator @ (Plus | Minus | Tilde | Bang)) => {
                self.advance();
                let value = self.nested(|this| this.operand(live))?;
                return Some(match operator {
                    Minus => Value { bits: value.bits.wrapping_neg(), ..value },
                    Tilde => Value { bits: !value.bits, ..value },
                    Bang => (value.bits == 0).into(),
                    _ => value,
                });
            }
            TokenKind::Punctuator(OpenParen) => {
                self.advance();
                let value = self.nested(|this| this.expression(0, live))?;
                self.expect(CloseParen, "expected ')' in preprocessor expression")?;
                return Some(value);
            }
            TokenKind::Identifier if token.symbol == Symbol::DEFINED => self.defined()?,
            TokenKind::Identifier => self.undefined_name(live)?,
            TokenKind::Number | TokenKind::Line => self.number()?,
            TokenKind::Character => self.character()?,
            TokenKind::End | TokenKind::Punctuator(CloseParen) => return self.fail("expected value in expression"),
            _ => return self.fail("invalid token at start of a preprocessor expression"),
        };
        self.advance();
        Some(value)
    }

    fn defined(&mut self) -> Option<Value> {
        self.advance_unexpanded();
        let parenthesized = self.token.is(Punctuator::OpenParen);
        if parenthesized {
            self.advance_unexpanded();
        }
        if self.token.kind != TokenKind::Identifier {
            return self.fail(if self.token.is_end() {
                "macro name missing"
            } else {
                "macro name must be an identifier"
            });
        }
        let is_defined = self.preprocessor.definition(self.token.symbol).is_some();
        if parenthesized {
            self.advance_unexpanded();
            if !self.token.is(Punctuator::CloseParen) {
                return self.fail("missing ')' after 'defined'");
            }
        }
        Some(is_defined.into())
    }

    fn undefined_name(&mut self, live: bool) -> Option<Value> {
        let name = self.preprocessor.text(self.token);
        let kind = self.preprocessor.record.symbols[self.token.symbol].word_kind;
        match kind {
            TokenKind::Reserved(Reserved::True) => return Some(true.into()),
            TokenKind::Reserved(Reserved::False) => {}
            _ if self.preprocessor.next_is_open_paren() => {
                return self.fail(&format!("function-like macro '{name}' is not defined"));
            }
            _ if live && self.preprocessor.is_enabled(Warning::Undef) => {
                let message = format!("'{name}' is not defined, evaluates to 0");
                self.preprocessor.warning(Warning::Undef, self.token.origin, message);
            }
            _ => {}
        }
        Some(false.into())
    }

    fn number(&mut self) -> Option<Value> {
        self.preprocessor.fix_line(self.token);
        match literal::number(self.preprocessor.spelling(self.token)) {
            Ok(Number::Integer(integer)) if !integer.imaginary => {
                let bits = integer.value as i64;
                Some(Value { bits, is_unsigned: integer.unsigned || bits < 0 })
            }
            Ok(_) => self.fail("floating point literal in preprocessor expression"),
            Err(message) => self.fail(&message),
        }
    }

    fn character(&mut self) -> Option<Value> {
        let mut problems = Vec::new();
        let character = literal::character(self.preprocessor.spelling(self.token), &mut problems);
        for (kind, message) in problems {
            self.preprocessor.diagnose(kind, self.token.origin, message);
        }
        let options = &self.preprocessor.record.options;
        let (bits, is_unsigned) = match character.encoding {
            Encoding::Plain if character.multiple => (i64::from(character.value as i32), false),
            Encoding::Plain if options.char_is_signed() => (i64::from(character.value as i8), false),
            Encoding::Wide if options.target.wchar_is_signed() => (i64::from(character.value as i32), false),
            _ => (i64::from(character.value), true),
        };
        Some(Value { bits, is_unsigned })
    }
}
