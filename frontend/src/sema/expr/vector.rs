//! C's operators on GNU, NEON and SVE vectors, with clang's lax conversions.

use super::Value;
use super::operators::Operation;
use super::value::Location;
use crate::hir::{Comparison, ExprKind, Part};
use crate::sema::{Checker, Reported, Result};
use crate::source::Span;
use crate::syntax::{Expr, Identifier};
use crate::types::{IntKind, ScalableElement, ScalableType, Type, TypeKind, VectorFlavor};

impl Checker<'_> {
    /// The type of each lane of a fixed or scalable data vector.
    pub(in crate::sema) fn lane_type(&self, ty: Type) -> Option<Type> {
        match *ty.kind() {
            TypeKind::Vector(vector) => Some(vector.element),
            TypeKind::Scalable(ScalableType { element, count: 1 }) => self.scalable_element(element),
            _ => None,
        }
    }

    pub(in crate::sema) fn splat(&mut self, scalar: Value, ty: Type) -> Value {
        let lane = self.convert(scalar, self.lane_type(ty).unwrap_or(scalar.ty));
        self.make(ExprKind::Splat(lane.id), ty.unqualified(), scalar.span)
    }

    /// The vector of signed integers that comparing two of `ty` yields.
    fn mask_type(&mut self, ty: Type) -> Type {
        let bits = self.size_of(self.lane_type(ty).unwrap_or(ty)) as u32 * 8;
        match ty.as_vector() {
            Some(vector) => {
                let flavor = if vector.flavor == VectorFlavor::Extended { vector.flavor } else { VectorFlavor::Gnu };
                Type::int(self.model.int_of_width(bits, true).unwrap_or(IntKind::Int)).vector(vector.lanes, flavor)
            }
            None => {
                let element = ScalableElement::Int { bits: bits as u8, signed: true };
                Type::new(TypeKind::Scalable(ScalableType { element, count: 1 }))
            }
        }
    }

    /// Compares each lane with zero.
    pub(super) fn vector_truth(&mut self, vector: Value, comparison: Comparison) -> Result<Value> {
        let zero = self.make(ExprKind::Zero, vector.ty, vector.span);
        self.vector_binary(Operation::Compare(comparison), vector, zero, vector.span)
    }

    pub(super) fn vector_binary(
        &mut self,
        operation: Operation,
        left: Value,
        right: Value,
        span: Span,
    ) -> Result<Value> {
        let is_integer = |ty: Type| self.lane_type(ty).unwrap_or(ty).is_integer();
        if operation.needs_integers() && !(is_integer(left.ty) && is_integer(right.ty)) {
            return Err(self.invalid_operands(left, right, span));
        }
        let (left, right) = match operation.is_shift() {
            true => self.shift_operands(left, right, span)?,
            false => self.vector_operands(left, right, span)?,
        };
        Ok(match operation {
            Operation::Arithmetic(op) => self.make(ExprKind::Binary(op, left.id, right.id), left.ty, span),
            Operation::Compare(comparison) => {
                let ty = self.mask_type(left.ty);
                self.make(ExprKind::Compare(comparison, left.id, right.id), ty, span)
            }
        })
    }

    fn shift_operands(&mut self, left: Value, right: Value, span: Span) -> Result<(Value, Value)> {
        match (left.ty.as_vector(), right.ty.as_vector()) {
            _ if right.ty.is_integer() => Ok((left, self.splat(right, left.ty))),
            (Some(value), Some(count)) if value.lanes == count.lanes => Ok((left, self.convert(right, left.ty))),
            (Some(_), Some(_)) => {
                bail!(
                    self,
                    span,
                    "vector operands do not have the same number of elements ({} and {})",
                    left.ty,
                    right.ty
                )
            }
            (None, None) if left.ty.is_sizeless() && self.mask_type(left.ty) == self.mask_type(right.ty) => {
                Ok((left, self.convert(right, left.ty)))
            }
            _ => self.vector_operands(left, right, span),
        }
    }

    /// Two operands, at least one of them a vector, brought to one vector type.
    pub(super) fn vector_operands(&mut self, left: Value, right: Value, span: Span) -> Result<(Value, Value)> {
        let (first, second) = (left.ty, right.ty);
        match (self.lane_type(first), self.lane_type(second)) {
            _ if first.same(second) => Ok((left, right)),
            (Some(_), Some(_)) if first.is_vector() && self.size_of(first) == self.size_of(second) => {
                Ok((left, self.bitcast(right, first)))
            }
            (Some(_), Some(_)) => {
                bail!(self, span, "cannot convert between vector values of different size ({first} and {second})")
            }
            (Some(_), None) if second.is_real() => Ok((left, self.scalar_operand(right, first, span)?)),
            (None, Some(_)) if first.is_real() => Ok((self.scalar_operand(left, second, span)?, right)),
            _ => bail!(self, span, "cannot convert between vector and non-scalar values ({first} and {second})"),
        }
    }

    /// A scalar joins a vector operation only if the lanes can hold it.
    fn scalar_operand(&mut self, scalar: Value, vector: Type, span: Span) -> Result<Value> {
        let (from, lane) = (scalar.ty, self.lane_type(vector).ok_or(Reported)?);
        let is_extended = vector.as_vector().is_some_and(|vector| vector.flavor == VectorFlavor::Extended);
        let fits = match self.known_bits(scalar.id) {
            _ if from.is_float() && lane.is_integer() => false,
            _ if is_extended => true,
            Some(bits) if lane.is_integer() => matches!(bits.cast_signed() >> self.width(lane).min(127), 0 | -1),
            Some(bits) => {
                let there = self.convert(scalar, lane);
                let back = self.convert(there, from);
                self.known_bits(back.id) == Some(bits) || self.size_of(from) <= self.size_of(lane) && from.is_float()
            }
            None => self.size_of(from) <= self.size_of(lane),
        };
        if !fits {
            let reason = "as implicit conversion would cause truncation";
            bail!(self, span, "cannot convert between scalar type {from} and vector type {vector} {reason}");
        }
        Ok(self.splat(scalar, vector))
    }

    pub(super) fn vector_cast(&mut self, value: Value, to: Type) -> Result<Value> {
        let (from, span) = (value.ty, value.span);
        let (vector, other) = if to.is_vector() { (to, from) } else { (from, to) };
        if from.is_real() && to.as_vector().is_some_and(|vector| vector.flavor == VectorFlavor::Extended) {
            return Ok(self.splat(value, to));
        } else if !other.is_vector() && !other.is_integer() {
            bail!(self, span, "invalid conversion between vector type {vector} and scalar type {other}");
        } else if self.size_of(from) != self.size_of(to) {
            let kind = if other.is_vector() { "" } else { "integer type " };
            bail!(self, span, "invalid conversion between vector type {vector} and {kind}{other} of different size");
        }
        Ok(self.bitcast(value, to))
    }

    pub(super) fn convert_vector(&mut self, operand: &Expr, to: Type, span: Span) -> Result<Value> {
        let value = self.rvalue(operand)?;
        match (value.ty.as_vector(), to.as_vector()) {
            (Some(source), Some(target)) if source.lanes == target.lanes => Ok(self.convert(value, to)),
            (None, _) => bail!(self, span, "first argument to __builtin_convertvector must be a vector"),
            (_, None) => bail!(self, span, "second argument to __builtin_convertvector must be of vector type"),
            _ => bail!(
                self,
                span,
                "first two arguments to __builtin_convertvector must have the same number of elements"
            ),
        }
    }

    pub(super) fn lane(&mut self, vector: Value, index: Value, span: Span) -> Result<Value> {
        let (ty, index) = (self.lane_type(vector.ty).ok_or(Reported)?, self.promote(index).id);
        if !vector.is_lvalue() {
            let vector = self.load(vector).id;
            return Ok(self.make(ExprKind::Lane { vector, index }, ty, span));
        }
        let Some(fixed) = vector.ty.as_vector() else {
            // A scalable vector has no lane count, so its lanes are reached as an array in memory.
            let scale = self.size_of(ty) as i64;
            let address = self.make(ExprKind::Index { pointer: vector.id, index, scale }, ty.pointer(), span);
            let lane = self.dereference(address);
            return Ok(Value { place: lane.place.map(|place| Location { may_alias: true, ..place }), ..lane });
        };
        let part = Part::Lane { index, lanes: fixed.lanes as u16 };
        let place = vector.place.map(|place| Location { part, may_alias: true, variable: None, ..place });
        Ok(Value { ty: ty.qualified(vector.ty.qualifiers()), place, span, ..vector })
    }

    /// The components of an extended vector: `v.x`, `v.zyx`, `v.s01`, `v.lo` and the like.
    pub(super) fn swizzle(&mut self, value: Value, Identifier { name, span }: Identifier) -> Result<Value> {
        let Some(vector) = value.ty.as_vector().filter(|vector| vector.flavor == VectorFlavor::Extended) else {
            bail!(self, span, "member reference base type {} is not a structure or union", value.ty);
        };
        let half = vector.lanes.div_ceil(2);
        let positions =
            |letters: &str, text: &str| text.chars().map(|letter| Some(letters.find(letter)? as u32)).collect();
        let lanes: Option<Vec<u32>> = match name.as_str() {
            "lo" => Some((0..half).collect()),
            "hi" => Some((half..half * 2).collect()),
            "even" => Some((0..half).map(|lane| lane * 2).collect()),
            "odd" => Some((0..half).map(|lane| lane * 2 + 1).collect()),
            text if text.len() > 1 && text.starts_with(['s', 'S']) => {
                positions("0123456789abcdef", &text[1..].to_lowercase())
            }
            text => positions("xyzw", text).or_else(|| positions("rgba", text)),
        };
        let Some(lanes) = lanes else { bail!(self, span, "illegal vector component name '{name}'") };
        if !matches!(name.as_str(), "hi" | "odd") && lanes.iter().any(|&lane| lane >= vector.lanes) {
            bail!(self, span, "vector component access exceeds type {}", value.ty);
        }
        if let [only] = lanes[..] {
            let index = self.integer(only.into(), Type::INT, span);
            return self.lane(value, index, span);
        }
        let (first, second) = (self.load(value).id, self.make(ExprKind::Zero, value.ty, span).id);
        let ty = vector.element.vector(lanes.len() as u32, vector.flavor);
        Ok(self.make(
            ExprKind::Shuffle { first, second, lanes: lanes.into_iter().map(|lane| Some(lane as u16)).collect() },
            ty,
            span,
        ))
    }
}
