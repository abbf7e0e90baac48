//! Assignment, compound assignment, increment and decrement.

use super::{Assignment, Value};
use crate::hir::{ExprKind, Part, Update};
use crate::sema::{Checker, Result};
use crate::source::Span;
use crate::syntax::{self, BinaryOperator, Expr, UnaryOperator};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn assignment(
        &mut self,
        operator: Option<BinaryOperator>,
        target: &Expr,
        source: &Expr,
        span: Span,
    ) -> Result<Value> {
        let object = self.expr(target);
        let value = self.expr_for(source, object.ok().map(|object| object.ty));
        let (object, value) = (object?.at(span), value?);
        self.require_modifiable(object, target)?;
        if let Some(operator) = operator {
            let value = self.read(value)?;
            return self.update(object, operator, value, false);
        }
        let value = self.assign_convert(value.at(span), object.ty.unqualified(), Assignment::Assigning)?;
        Ok(self.store(object, value))
    }

    pub(super) fn increment(
        &mut self,
        operator: UnaryOperator,
        object: Value,
        written: &Expr,
        span: Span,
    ) -> Result<Value> {
        let is_up = matches!(operator, UnaryOperator::PreIncrement | UnaryOperator::PostIncrement);
        let is_postfix = matches!(operator, UnaryOperator::PostIncrement | UnaryOperator::PostDecrement);
        if !object.ty.is_scalar() && self.lane_type(object.ty).is_none() {
            bail!(self, span, "cannot {} value of type {}", if is_up { "increment" } else { "decrement" }, object.ty);
        }
        self.require_modifiable(object.at(span), written)?;
        let one = self.integer(1, Type::INT, span);
        self.update(
            object.at(span),
            if is_up { BinaryOperator::Add } else { BinaryOperator::Subtract },
            one,
            is_postfix,
        )
    }

    fn update(&mut self, object: Value, operator: BinaryOperator, value: Value, yields_old: bool) -> Result<Value> {
        let (ty, span) = (object.ty.unqualified(), object.span);
        let old = Value { width: object.width, ..self.make(ExprKind::UpdateOld, ty, span) };
        // The operand of half-precision arithmetic keeps its excess precision, as it does for a binary operator.
        let unrounded = self.unrounded(value).filter(|_| ty.same(value.ty));
        let operand = self.known_bits(value.id).is_none().then(|| unrounded.unwrap_or(value.id));
        let right = match (operand, unrounded) {
            (None, _) => value,
            (_, None) => Value { width: value.width, ..self.make(ExprKind::UpdateOperand, value.ty, value.span) },
            (_, Some(_)) => self.make(ExprKind::UpdateOperand, Type::FLOAT, value.span),
        };
        let result = self.binary(operator, old, right, span)?;
        if result.ty.is_pointer() != ty.is_pointer() || result.ty.is_vector() != ty.is_vector() {
            return Err(self.invalid_operands(old, value, span));
        }
        let compute = if ty.is_vector() { self.bitcast(result, ty) } else { self.convert(result, ty) }.id;
        let update = Update { place: self.place(object), operand, compute, yields_old };
        let width = object.width.filter(|_| !yields_old);
        Ok(Value { width, ..self.make(ExprKind::Update(Box::new(update)), ty, span) })
    }

    /// In C++ an assignment or a prefix increment designates its target. That is seldom wanted, so the address is kept
    /// only here, once it turns out to be.
    pub(super) fn assigned_object(&mut self, value: Value) -> Value {
        let mut kind = self.body.exprs[value.id].kind.clone();
        let place = match &mut kind {
            ExprKind::Store(place, _) => place,
            ExprKind::Update(update) if !update.yields_old => &mut update.place,
            _ => return value,
        };
        if !self.is_cxx() || value.place.is_some() || place.part != Part::Whole {
            return value;
        }
        let mut before = Vec::new();
        let kept =
            self.reusable(Value { id: place.address, ty: value.ty.pointer(), width: None, ..value }, &mut before);
        place.address = self.after(before, kept).id;
        let align = place.align;
        let assignment = self.make(kind, value.ty, value.span).id;
        Value::object(self.after(vec![assignment], kept).id, value.ty, align, value.span)
    }

    fn require_modifiable(&mut self, object: Value, written: &Expr) -> Result<()> {
        let Value { ty, span, .. } = object;
        let written = &written.without_parentheses().kind;
        if !object.is_lvalue() && matches!(written, syntax::ExprKind::Cast(..)) {
            bail!(self, span, "assignment to cast is illegal, lvalue casts are not supported");
        } else if !object.is_lvalue() {
            bail!(self, span, "expression is not assignable");
        } else if ty.is_array() {
            bail!(self, span, "array type {ty} is not assignable");
        } else if ty.is_function() {
            bail!(self, span, "non-object type {ty} is not assignable");
        } else if !self.is_complete(ty) {
            bail!(self, span, "incomplete type {ty} is not assignable");
        } else if self.record_of(ty).is_some_and(|record| record.has_const_member) && !ty.is_const() {
            bail!(self, span, "cannot assign to lvalue with const-qualified data member");
        }
        match written {
            _ if !ty.is_const() => Ok(()),
            syntax::ExprKind::Identifier(name) => {
                self.error(span, format!("cannot assign to variable '{}' with const-qualified type {ty}", name.name));
                Err(self.note(self.declaration_of(name.name), format!("variable '{}' declared const here", name.name)))
            }
            syntax::ExprKind::Member { member, .. } => {
                bail!(
                    self,
                    span,
                    "cannot assign to non-static data member '{}' with const-qualified type {ty}",
                    member.name
                )
            }
            _ => bail!(self, span, "read-only variable is not assignable"),
        }
    }
}
