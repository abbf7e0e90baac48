//! Warnings about expressions that are valid but probably not what was meant. Each is given only where clang gives it.

use super::Value;
use crate::hir::{BinaryOp, ExprKind};
use crate::sema::Checker;
use crate::sema::attributes::Format;
use crate::sema::environment::Entity;
use crate::sema::scope::Variable;
use crate::source::Span;
use crate::syntax::{self, BinaryOperator, Expr, Identifier, UnaryOperator};
use crate::types::Type;

fn comparison_spelling(operator: BinaryOperator) -> Option<&'static str> {
    Some(match operator {
        BinaryOperator::Equal => "==",
        BinaryOperator::NotEqual => "!=",
        BinaryOperator::Less => "<",
        BinaryOperator::Greater => ">",
        BinaryOperator::LessEqual => "<=",
        BinaryOperator::GreaterEqual => ">=",
        _ => return None,
    })
}

fn top_operator(expr: &Expr) -> Option<BinaryOperator> {
    if let syntax::ExprKind::Binary(operator, ..) = expr.kind { Some(operator) } else { None }
}

impl Checker<'_> {
    /// Warns about the variables of a function that are never used, never read or never given a value.
    pub(in crate::sema) fn warn_about_variables(&mut self) {
        for variable in std::mem::take(&mut self.scopes.variables) {
            let Variable { name: Identifier { name, span }, ty, uses, is_parameter, .. } = variable;
            let is_plain = !ty.is_volatile() && ty.referent().is_none();
            match uses.first_read {
                _ if variable.may_be_unused => {}
                _ if uses.mentions == 0 && is_parameter => {
                    warning!(self, UnusedParameter, span, "unused parameter '{name}'")
                }
                _ if uses.mentions == 0 => warning!(self, UnusedVariable, span, "unused variable '{name}'"),
                _ if uses.writes == uses.mentions && is_plain && !is_parameter => {
                    warning!(self, UnusedButSetVariable, span, "variable '{name}' set but not used");
                }
                Some(read) if uses.reads == uses.mentions && is_plain && !variable.is_initialized => {
                    warning!(self, Uninitialized, read, "variable '{name}' is uninitialized when used here");
                }
                _ => {}
            }
        }
    }

    /// Warns about a discarded expression whose whole point is its result.
    pub(super) fn warn_about_unused_result(&mut self, written: &Expr, value: Value) {
        use BinaryOperator::{Comma, Equal, LogicalAnd, LogicalOr, NotEqual};
        use UnaryOperator::{Address, Complement, Minus, Not, Plus};
        use syntax::ExprKind as Syntax;
        if let Syntax::Assign(None, target, _) = &written.kind
            && let Some(index) = self.variable_index(target)
        {
            self.scopes.variables[index].uses.writes += 1;
        }
        if value.ty.is_void() || value.ty.is_volatile() || self.mode.dead {
            return;
        }
        match &written.kind {
            Syntax::Call { callee, .. } => {
                if let Syntax::Identifier(name) = &callee.kind
                    && let Some(Entity::Global(global)) = self.find(name.name)
                    && global.usage.must_use_result
                {
                    let message = "ignoring return value of function declared with 'warn_unused_result' attribute";
                    warning!(self, UnusedResult, name.span, "{message}");
                }
            }
            Syntax::Binary(Comma | LogicalAnd | LogicalOr, ..) => {}
            Syntax::Binary(operator, ..) if comparison_spelling(*operator).is_some() => {
                let kind = match operator {
                    Equal => "equality",
                    NotEqual => "inequality",
                    _ => "relational",
                };
                warning!(self, UnusedValue, written.span, "{kind} comparison result unused");
            }
            Syntax::Binary(..)
            | Syntax::Unary(Plus | Minus | Complement | Not | Address, _)
            | Syntax::Identifier(_)
            | Syntax::Member { .. }
            | Syntax::Index(..) => warning!(self, UnusedValue, written.span, "expression result unused"),
            _ => {}
        }
    }

    /// Warns when a `char *` that may hold anything is the format, with no arguments after it.
    pub(super) fn warn_about_insecure_format(&mut self, format: Format, arguments: &[Value]) {
        let is_alone = !format.scans && format.first_argument == Some(arguments.len());
        if let Some(string) = arguments.get(format.string).filter(|_| is_alone)
            && let ExprKind::Load(place) = self.body.exprs[string.id].kind
            && let ExprKind::LocalAddress(local) = self.body.exprs[place.address].kind
            && self.scopes.variables.iter().any(|variable| variable.local == local && !variable.ty.is_const())
            && !matches!(self.own_declaration(), Some(own) if own.usage.format.is_some())
        {
            warning!(self, FormatSecurity, string.span, "format string is not a string literal (potentially insecure)");
        }
    }

    /// `a & b == c` and `a << b + c`.
    pub(super) fn warn_about_precedence(&mut self, operator: BinaryOperator, left: &Expr, right: &Expr, span: Span) {
        use BinaryOperator::{Add, And, Or, ShiftLeft, ShiftRight, Subtract, Xor};
        let inner = [top_operator(left), top_operator(right)];
        let outer = match operator {
            And => "&",
            Or => "|",
            Xor => "^",
            ShiftLeft => "<<",
            ShiftRight => ">>",
            _ => return,
        };
        if matches!(operator, ShiftLeft | ShiftRight) {
            for (operand, inner) in [left, right].into_iter().zip(inner) {
                let Some(inner @ (Add | Subtract)) = inner else { continue };
                let inner = if inner == Add { '+' } else { '-' };
                let problem = format!("operator '{outer}' has lower precedence than '{inner}'");
                warning!(self, Parentheses, operand.span, "{problem}; '{inner}' will be evaluated first");
            }
        } else if let [Some(inner), None] | [None, Some(inner)] = inner.map(|inner| comparison_spelling(inner?))
            && !inner_is_bitwise(left, right)
        {
            warning!(
                self,
                Parentheses,
                span,
                "{outer} has lower precedence than {inner}; {inner} will be evaluated first"
            );
        }
    }

    /// Warns when a signed variable or call is compared as unsigned. Anything computed may be known to be positive.
    pub(super) fn warn_about_signs(&mut self, left: Value, right: Value, is_equality: bool, span: Span) {
        let common = self.common_type(left, right);
        let (signed, unsigned) = if self.is_signed(left.ty) { (left, right) } else { (right, left) };
        let is_opaque = |value: Value| {
            let is_plain_integer = value.ty.is_integer() && value.ty.tag().is_none() && value.width.is_none();
            is_plain_integer && matches!(self.body.exprs[value.id].kind, ExprKind::Load(_) | ExprKind::Call(_))
        };
        let can_be_huge = !is_equality || is_opaque(unsigned) && self.width(unsigned.ty) == self.width(common);
        let is_mixed = common.is_integer() && !self.is_signed(common) && self.is_signed(signed.ty);
        if is_mixed && is_opaque(signed) && can_be_huge && !self.mode.dead {
            warning!(
                self,
                SignCompare,
                span,
                "comparison of integers of different signs: {} and {}",
                left.ty,
                right.ty
            );
        }
    }

    /// Warns when signed constants give a result that their type cannot hold.
    pub(super) fn warn_about_overflow(&mut self, op: BinaryOp, left: Value, right: Value, ty: Type, span: Span) {
        let (Some(left), Some(right)) = (self.known_bits(left.id), self.known_bits(right.id)) else { return };
        let exact = match op {
            _ if !self.is_signed(ty) || self.mode.dead || self.options.code.signed_overflow_wraps => None,
            BinaryOp::Add => left.cast_signed().checked_add(right.cast_signed()),
            BinaryOp::Subtract => left.cast_signed().checked_sub(right.cast_signed()),
            BinaryOp::Multiply => left.cast_signed().checked_mul(right.cast_signed()),
            _ => None,
        };
        if let Some((exact, result)) = exact.map(|exact| (exact, self.wrapped(exact, ty).cast_signed()))
            && exact != result
        {
            warning!(self, IntegerOverflow, span, "overflow in expression; result is {result} with type {ty}");
        }
    }
}

/// A chain of bitwise operators over comparisons is meant as eager logic.
fn inner_is_bitwise(left: &Expr, right: &Expr) -> bool {
    use BinaryOperator::{And, Or, Xor};
    [left, right].into_iter().any(|operand| matches!(top_operator(operand), Some(And | Or | Xor)))
}
