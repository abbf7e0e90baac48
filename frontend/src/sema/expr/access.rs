//! Reaching into objects: members, subscripts, parts of complex numbers, addresses and `offsetof`.

use super::Value;
use super::value::Location;
use crate::Name;
use crate::hir::{ExprKind, Part, UnaryOp};
use crate::sema::{Checker, Reported, Result};
use crate::source::Span;
use crate::syntax::{Designator, Expr, Identifier};
use crate::types::{Field, Length, Qualifiers, Record, Type, TypeKind};

/// The alignment left at `offset` bytes past an address with alignment `align`.
pub(in crate::sema) fn alignment_at(align: u32, offset: u64) -> u32 {
    1 << (u64::from(align) | offset).trailing_zeros()
}

impl Checker<'_> {
    /// The member with this name, which may be inside anonymous ones.
    pub(in crate::sema) fn find_field(&mut self, ty: Type, name: Name) -> Option<Field> {
        let record = self.record_of(ty)?;
        let mut anonymous = record.fields.iter().filter(|field| field.name.is_none());
        let named = record.fields.iter().find(|field| field.name == Some(name)).copied();
        named.or_else(|| anonymous.find_map(|field| self.find_field(field.ty, name)))
    }

    /// The member with this name, or the anonymous one that holds it.
    fn field_towards<'r>(&mut self, record: &'r Record, name: Name) -> Option<&'r Field> {
        let holds_it = |field: &&Field| field.name.is_none() && self.find_field(field.ty, name).is_some();
        record.fields.iter().find(|field| field.name == Some(name)).or_else(|| record.fields.iter().find(holds_it))
    }

    fn named_member(&mut self, object: Value, member: Identifier) -> Result<Value> {
        let (Identifier { name, span }, ty) = (member, object.ty);
        let Some(record) = self.record_of(ty) else {
            bail!(self, span, "incomplete definition of type {}", ty.plain())
        };
        let Some(field) = self.field_towards(&record, name) else {
            let names = record.fields.iter().filter_map(|field| Some(field.name?.as_str()));
            let similar = crate::target::suggestion(&name, names).filter(|_| name.len() > 3);
            let hint = similar.map_or(String::new(), |similar| format!("; did you mean '{similar}'?"));
            bail!(self, span, "no member named '{name}' in {}{hint}", ty.plain())
        };
        let inner = self.field(object, &record, field);
        if field.name.is_some() { Ok(inner) } else { self.named_member(inner, member) }
    }

    pub(super) fn member(&mut self, base: &Expr, member: Identifier, arrow: bool, span: Span) -> Result<Value> {
        let mut object = self.expr(base)?;
        let written = object.ty;
        if arrow && written.is_record() {
            bail!(self, span, "member reference type {written} is not a pointer; did you mean to use '.'?");
        } else if arrow {
            let pointer = self.read(object)?;
            if !pointer.ty.is_pointer() {
                bail!(self, span, "member reference type {written} is not a pointer");
            }
            object = self.dereference(pointer);
        }
        if !arrow && written.pointee().is_some_and(Type::is_record) {
            bail!(self, span, "member reference type {written} is a pointer; did you mean to use '->'?");
        } else if object.ty.is_vector() {
            return self.swizzle(object, member);
        } else if !object.ty.is_record() {
            bail!(self, span, "member reference base type {} is not a structure or union", object.ty);
        }
        let object = self.named_member(object, member)?;
        if object.ty.is_error() {
            return Err(Reported);
        }
        Ok(self.through_reference(object.at(member.span)))
    }

    fn field(&mut self, object: Value, record: &Record, field: &Field) -> Value {
        let inherited = object.ty.qualifiers().without(Qualifiers::ATOMIC);
        let mut member = self.subobject(object, self.completed(field.ty).qualified(inherited), field.offset);
        if let Some(place) = &mut member.place {
            place.part = field.bits.map_or(Part::Whole, Part::BitField);
            place.may_alias |= field.bits.is_some() || record.may_alias;
        }
        Value { width: field.bits.map(|bits| bits.width), ..member }
    }

    /// The part of an object or value that has type `ty` and lies `offset` bytes into it.
    pub(in crate::sema) fn subobject(&mut self, whole: Value, ty: Type, offset: u64) -> Value {
        let is_temporary = !whole.is_lvalue();
        let whole = if whole.place.is_some() { whole } else { self.materialize(whole) };
        let place = whole.place.map(|place| Location {
            align: alignment_at(place.align, offset),
            may_alias: place.may_alias || ty.may_alias(),
            is_temporary,
            ..place
        });
        Value { id: self.offset(whole.id, offset as i64), ty, place, ..whole }
    }

    pub(super) fn subscript(&mut self, base: &Expr, index: &Expr, span: Span) -> Result<Value> {
        let (base, index) = (self.expr(base), self.expr(index));
        let (base, index) = match (base?, index?) {
            (first, second) if first.ty.is_integer() => (second, first),
            operands => operands,
        };
        let is_vector = base.ty.is_vector() || self.lane_type(base.ty).is_some();
        if !(is_vector || base.ty.is_array() || base.ty.is_pointer()) {
            bail!(self, span, "subscripted value is not an array, pointer, or vector");
        }
        let index = self.read(index)?;
        if !index.ty.is_integer() {
            bail!(self, span, "array subscript is not an integer");
        } else if is_vector {
            return self.lane(base, index, span);
        }
        let pointer = self.load(base);
        if let Some(element) = pointer.ty.pointee().filter(|element| !element.is_void()) {
            let kind = match element.kind() {
                TypeKind::Function(_) => Some("function"),
                TypeKind::Scalable(_) => Some("sizeless"),
                _ => (!self.is_complete(element)).then_some("incomplete"),
            };
            if let Some(kind) = kind {
                bail!(self, span, "subscript of pointer to {kind} type {element}");
            }
        }
        let address = self.pointer_offset(pointer, index, false, span)?;
        let mut element = self.dereference(address);
        if let (true, Some(array), Some(place)) = (base.ty.is_array(), base.place, &mut element.place) {
            let offset = self
                .known_bits(index.id)
                .zip(self.layout(element.ty))
                .map(|(at, it)| (at as u64).wrapping_mul(it.size));
            place.align = offset.map_or(place.align.min(array.align), |offset| alignment_at(array.align, offset));
            place.may_alias |= array.may_alias;
            self.check_bounds(base, index, span);
        }
        Ok(element)
    }

    /// Warns about a constant index outside an array. One past the end may be wanted for its address, and a member of
    /// length 0 or 1 may stand for a flexible one.
    fn check_bounds(&mut self, array: Value, index: Value, span: Span) {
        let (Some((_, Length::Fixed(count @ 2..))), Some(bits)) = (array.ty.as_array(), self.known_bits(index.id))
        else {
            return;
        };
        match bits.cast_signed() {
            _ if self.mode.dead => {}
            at @ ..0 => warning!(self, ArrayBounds, span, "array index {at} is before the beginning of the array"),
            at if at > count.into() => {
                warning!(
                    self,
                    ArrayBounds,
                    span,
                    "array index {at} is past the end of the array (that has type {})",
                    array.ty
                );
            }
            _ => {}
        }
    }

    pub(super) fn complex_part(&mut self, value: Value, imaginary: bool, span: Span) -> Result<Value> {
        match *value.ty.kind() {
            TypeKind::Complex(part) if value.is_lvalue() => {
                let part = part.qualified(value.ty.qualifiers());
                let offset = if imaginary { self.size_of(part) } else { 0 };
                Ok(self.subobject(value, part, offset))
            }
            TypeKind::Complex(part) => {
                let (op, value) =
                    (if imaginary { UnaryOp::ImaginaryPart } else { UnaryOp::RealPart }, self.load(value));
                Ok(self.make(ExprKind::Unary(op, value.id), part, span))
            }
            _ if value.ty.is_real() && imaginary => {
                let (effects, zero) =
                    (self.discard(value), self.make(ExprKind::Constant(0), value.ty.unqualified(), span));
                Ok(self.after(vec![effects], zero))
            }
            _ if value.ty.is_real() => Ok(value),
            _ => {
                bail!(self, span, "invalid type {} to __{} operator", value.ty, if imaginary { "imag" } else { "real" })
            }
        }
    }

    pub(super) fn take_address(&mut self, object: Value, written: &Expr, span: Span) -> Result<Value> {
        let object = self.assigned_object(object);
        match object.place.filter(|_| object.is_lvalue()).map(|place| place.part) {
            None => bail!(self, span, "cannot take the address of an rvalue of type {}", object.ty),
            Some(Part::BitField(_)) => bail!(self, span, "address of bit-field requested"),
            Some(Part::Lane { .. }) => bail!(self, span, "address of vector element requested"),
            _ if !self.is_cxx() && self.named_variable(written).is_some_and(|variable| variable.is_register) => {
                bail!(self, span, "address of register variable requested")
            }
            Some(Part::Whole) => Ok(self.address_of(object).at(span)),
        }
    }

    /// Walks the path from a null pointer, so that an index need not be constant.
    pub(super) fn offset_of(&mut self, ty: Type, path: &[Designator], span: Span) -> Result<Value> {
        self.require_complete(ty, span, "offsetof of incomplete type")?;
        let null = self.integer(0, ty.pointer(), span);
        let mut object = self.dereference(null);
        for step in path {
            match step {
                Designator::Field(name) if object.ty.is_record() => {
                    object = self.named_member(object, *name)?;
                    if object.width.is_some() {
                        bail!(self, name.span, "cannot compute offset of bit-field '{}'", name.name);
                    }
                }
                Designator::Field(_) => {
                    bail!(self, span, "offsetof requires struct, union, or class type, {} invalid", object.ty)
                }
                Designator::Index(index) if object.ty.is_array() => {
                    let (array, index) = (self.load(object), self.rvalue(index)?);
                    if !index.ty.is_integer() {
                        bail!(self, index.span, "array subscript is not an integer");
                    }
                    let element = self.pointer_offset(array, index, false, span)?;
                    object = self.dereference(element);
                }
                _ => bail!(self, span, "offsetof requires array type, {} invalid", object.ty),
            }
        }
        let address = self.address_of(object);
        Ok(self.convert(address, self.model.size_type()))
    }
}
