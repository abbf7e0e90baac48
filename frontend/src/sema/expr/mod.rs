//! Expressions (C17 6.5). Checking one appends its nodes to the tree and yields a [`Value`].

mod access;
mod assign;
mod call;
mod conditional;
mod convert;
mod fixed_sve;
mod intrinsic;
mod lint;
mod literal;
mod operators;
mod primary;
mod value;
mod vector;

pub(super) use convert::Assignment;
pub(super) use value::Value;

use super::{Checker, Reported, Result};
use crate::hir::{self, ExprId, ExprKind};
use crate::source::Span;
use crate::syntax::{self, BinaryOperator, Expr, TypeName, TypeOrExpr, UnaryOperator};
use crate::types::{Length, Type, TypeKind};
use crate::with_stack_room;

impl Checker<'_> {
    /// Checks an expression and leaves an lvalue as it is.
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Value> {
        match expr.kind {
            syntax::ExprKind::Identifier(name) => self.identifier(name),
            syntax::ExprKind::Integer(literal) => Ok(self.integer_literal(literal, expr.span)),
            _ => with_stack_room(|| self.expr_kind(expr)),
        }
    }

    #[inline(never)]
    fn expr_kind(&mut self, expr: &Expr) -> Result<Value> {
        use syntax::ExprKind as Syntax;
        let span = expr.span;
        match &expr.kind {
            Syntax::Identifier(name) => self.identifier(*name),
            Syntax::Integer(literal) => Ok(self.integer_literal(*literal, span)),
            Syntax::Float(literal) => self.float_literal(literal, span),
            Syntax::Character(literal) => Ok(self.character_literal(*literal, span)),
            Syntax::String(literal) => Ok(self.string_literal(literal, span)),
            Syntax::Line(index) => Ok(self.make(ExprKind::Line(*index), Type::INT, span)),
            Syntax::Bool(truth) => Ok(self.integer((*truth).into(), Type::BOOL, span)),
            Syntax::Nullptr => Ok(self.integer(0, Type::new(TypeKind::Nullptr), span)),
            Syntax::Parenthesized(inner) => self.expr(inner),
            Syntax::Unary(operator, operand) => self.unary(*operator, operand, span),
            Syntax::Binary(BinaryOperator::Comma, left, right) => {
                let (first, second) = (self.discarded(left), self.rvalue(right)?);
                Ok(Value { width: second.width, ..self.make(ExprKind::Comma(first?, second.id), second.ty, span) })
            }
            Syntax::Binary(BinaryOperator::LogicalAnd, left, right) => self.logical(true, left, right, span),
            Syntax::Binary(BinaryOperator::LogicalOr, left, right) => self.logical(false, left, right, span),
            Syntax::Binary(operator, left, right) => {
                self.warn_about_precedence(*operator, left, right, span);
                let (left, right) = (self.rvalue(left), self.rvalue(right));
                self.binary(*operator, left?, right?, span)
            }
            Syntax::Assign(operator, target, source) => self.assignment(*operator, target, source, span),
            Syntax::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then.as_deref(), otherwise, span)
            }
            Syntax::Call { callee, arguments, close } => self.call(callee, arguments, *close),
            Syntax::Index(base, index) => self.subscript(base, index, span),
            Syntax::Member { base, member, arrow } => self.member(base, *member, *arrow, span),
            Syntax::Cast(name, operand) => self.with_type(name, |checker, ty| {
                let operand = checker.expr(operand)?;
                checker.cast(operand, ty, span)
            }),
            Syntax::CompoundLiteral(name, list) => {
                self.with_type(name, |checker, ty| checker.compound_literal(ty, list, span))
            }
            Syntax::Braced(_) => {
                bail!(self, span, "cannot tell the type of this braced list; write the type before it")
            }
            Syntax::Sizeof(operand) => self.size_of_operand(operand, span),
            Syntax::Alignof(operand) => self.align_of_operand(operand, span),
            Syntax::Generic(selector, associations) => self.generic_selection(selector, associations, span),
            Syntax::Statement(block) => self.statement_expression(block, span),
            Syntax::LabelAddress(_) if self.function.is_none() => {
                bail!(self, span, "use of address-of-label extension outside of a function body")
            }
            Syntax::LabelAddress(name) => {
                let label = self.use_label(*name);
                Ok(self.make(ExprKind::LabelAddress(label), Type::VOID.pointer(), span))
            }
            Syntax::VaArg(list, name) => self.with_type(name, |checker, ty| checker.va_arg(list, ty, span)),
            Syntax::Offsetof(name, path) => self.with_type(name, |checker, ty| checker.offset_of(ty, path, span)),
            Syntax::TypesCompatible(first, second) => {
                let (first, second) = (self.type_name(first)?, self.type_name(second)?);
                Ok(self.integer(first.unqualified().compatible(second.unqualified()).into(), Type::INT, span))
            }
            Syntax::ConvertVector(operand, name) => {
                self.with_type(name, |checker, ty| checker.convert_vector(operand, ty, span))
            }
            Syntax::BitCast(name, operand) => self.with_type(name, |checker, ty| checker.bit_cast(operand, ty, span)),
            Syntax::Error => Err(Reported),
        }
    }

    /// Checks an expression that will be converted to `wanted`, which a braced list takes as its type.
    pub(super) fn expr_for(&mut self, expr: &Expr, wanted: Option<Type>) -> Result<Value> {
        match (&expr.kind, wanted) {
            (syntax::ExprKind::Braced(list), Some(ty)) => {
                self.compound_literal(ty.referent().unwrap_or(ty).unqualified(), list, expr.span)
            }
            _ => self.expr(expr),
        }
    }

    /// Checks an expression whose value is wanted.
    pub(super) fn rvalue(&mut self, expr: &Expr) -> Result<Value> {
        let value = self.expr(expr)?;
        self.read(value)
    }

    /// Checks an expression that is evaluated only for its effects.
    pub(super) fn discarded(&mut self, expr: &Expr) -> Result<ExprId> {
        let value = self.expr(expr)?;
        self.warn_about_unused_result(expr, value);
        Ok(self.discard(value))
    }

    /// Checks an operand of which only the type matters, and drops the literals that it made.
    pub(super) fn unevaluated(&mut self, expr: &Expr) -> Result<Value> {
        let literals = self.body.data.len();
        let value = self.dead_if(true, |checker| checker.expr(expr))?;
        if !value.ty.is_variably_modified() {
            self.body.data.truncate(literals);
        }
        Ok(value)
    }

    /// Checks an expression that names a type, and makes it compute that type's array lengths first.
    fn with_type(&mut self, name: &TypeName, check: impl FnOnce(&mut Self, Type) -> Result<Value>) -> Result<Value> {
        let outer = self.body.lengths.len();
        let ty = self.type_name(name);
        let statements = self.body.lengths.split_off(outer);
        let mut value = check(self, ty?)?;
        if !statements.is_empty() {
            let ty = self.body.exprs[value.id].ty.clone();
            value.id = self.node(ExprKind::Block { statements: statements.into(), value: Some(value.id) }, ty);
        }
        Ok(value)
    }

    fn unary(&mut self, operator: UnaryOperator, operand: &Expr, span: Span) -> Result<Value> {
        use UnaryOperator as U;
        let value = self.expr(operand)?;
        match operator {
            U::Address => self.take_address(value, operand, span),
            U::PreIncrement | U::PreDecrement | U::PostIncrement | U::PostDecrement => {
                self.increment(operator, value, operand, span)
            }
            U::Real | U::Imaginary => self.complex_part(value, operator == U::Imaginary, span),
            U::Dereference => match (self.read(value)?, value.ty) {
                (pointer, _) if pointer.ty.is_pointer() => Ok(self.dereference(pointer).at(span)),
                (_, ty) => bail!(self, span, "indirection requires pointer operand ({ty} invalid)"),
            },
            U::Plus | U::Minus | U::Complement | U::Not => {
                let value = self.read(value)?;
                self.arithmetic_unary(operator, value, span)
            }
        }
    }

    fn size_of_operand(&mut self, operand: &TypeOrExpr, span: Span) -> Result<Value> {
        let size = |checker: &mut Self, ty: Type| {
            let ty = ty.referent().unwrap_or(ty);
            checker.require_measurable("sizeof", ty, span)?;
            Ok(checker.size_value(ty, span))
        };
        let written = match operand {
            TypeOrExpr::Type(name) => return self.with_type(name, size),
            TypeOrExpr::Expr(written) => written,
        };
        let value = self.unevaluated(written)?;
        if value.width.is_some() && value.is_lvalue() {
            bail!(self, span, "invalid application of 'sizeof' to bit-field");
        }
        let size = size(self, value.ty)?;
        Ok(if value.ty.is_variable_length() {
            self.make(ExprKind::Comma(value.id, size.id), size.ty, span)
        } else {
            size
        })
    }

    fn align_of_operand(&mut self, operand: &TypeOrExpr, span: Span) -> Result<Value> {
        let (ty, declared) = match operand {
            TypeOrExpr::Type(name) => (self.type_name(name)?, None),
            TypeOrExpr::Expr(written) => {
                let value = self.unevaluated(written)?;
                (value.ty, self.declared_alignment(written, value))
            }
        };
        self.require_measurable("alignof", ty.innermost_element(), span)?;
        let align = declared.unwrap_or_else(|| self.align_of(ty.referent().unwrap_or(ty)));
        Ok(self.integer(align.into(), self.model.size_type(), span))
    }

    fn require_measurable(&mut self, operator: &str, ty: Type, span: Span) -> Result<()> {
        if ty.is_sizeless() {
            bail!(self, span, "invalid application of '{operator}' to sizeless type {ty}");
        } else if !ty.is_void() && !ty.is_function() && !self.is_complete(ty) {
            bail!(self, span, "invalid application of '{operator}' to an incomplete type {ty}");
        }
        Ok(())
    }

    /// The size of a type as a `size_t`, which for a variable length array is computed. As in GNU C, `void` and
    /// functions have size 1.
    pub(super) fn size_value(&mut self, ty: Type, span: Span) -> Value {
        let size_type = self.model.size_type();
        let (element, count) = match ty.as_array() {
            Some((element, Length::Variable(local))) => {
                let count = self.local_object(hir::LocalId::from_raw(local), size_type, span);
                (element, self.load(count))
            }
            Some((element, Length::Fixed(count))) if element.is_variable_length() => {
                (element, self.integer(count.into(), size_type, span))
            }
            _ => {
                let size = self.layout(ty).map_or(1, |layout| layout.size);
                return self.integer(size.into(), size_type, span);
            }
        };
        let element = self.size_value(element, span);
        self.make(ExprKind::Binary(hir::BinaryOp::Multiply, count.id, element.id), size_type, span)
    }

    fn generic_selection(
        &mut self,
        selector: &TypeOrExpr,
        associations: &[(Option<TypeName>, Expr)],
        span: Span,
    ) -> Result<Value> {
        let controlling = match selector {
            TypeOrExpr::Type(name) => self.type_name(name)?,
            TypeOrExpr::Expr(written) => super::decl::decayed(self.unevaluated(written)?.ty).unqualified(),
        };
        let (mut types, mut chosen) = (Vec::<Type>::new(), None);
        for (index, (name, _)) in associations.iter().enumerate() {
            let Some(name) = name else { continue };
            let ty = self.type_name(name)?;
            if let Some(earlier) = types.iter().find(|earlier| earlier.compatible(ty)) {
                let span = name.specifiers.span;
                bail!(
                    self,
                    span,
                    "type {ty} in generic association compatible with previously specified type {earlier}"
                );
            }
            types.push(ty);
            chosen = chosen.or(ty.compatible(controlling).then_some(index));
        }
        let Some(chosen) = chosen.or_else(|| associations.iter().position(|(name, _)| name.is_none())) else {
            bail!(
                self,
                span,
                "controlling expression type {controlling} not compatible with any generic association type"
            );
        };
        for (_, (_, other)) in associations.iter().enumerate().filter(|&(index, _)| index != chosen) {
            self.unevaluated(other)?;
        }
        self.expr(&associations[chosen].1)
    }
}
