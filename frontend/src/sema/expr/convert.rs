//! Conversions: promotions, those done as if by assignment, and casts (C17 6.3, 6.5.4 and 6.5.16.1).

use super::Value;
use crate::diagnostics::Warning;
use crate::hir::{self, ExprKind, Part};
use crate::sema::{Checker, Reported, Result};
use crate::source::Span;
use crate::syntax::Expr;
use crate::types::{FloatKind, IntKind, Qualifiers, Type, TypeKind, VectorFlavor};

/// Why a value is converted as if by assignment, which decides the wording of a complaint.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sema) enum Assignment {
    Assigning,
    Initializing,
    Passing,
    Returning,
}

impl Assignment {
    /// `adjective` is empty, or "incompatible ".
    fn describe(self, from: Type, to: Type, adjective: &str) -> String {
        match self {
            Self::Assigning if adjective.is_empty() => format!("assigning to {to} from {from}"),
            Self::Assigning => format!("assigning to {to} from {adjective}type {from}"),
            Self::Initializing => format!("initializing {to} with an expression of {adjective}type {from}"),
            Self::Passing => format!("passing {from} to parameter of {adjective}type {to}"),
            Self::Returning => format!("returning {from} from a function with {adjective}result type {to}"),
        }
    }
}

/// A conversion that C allows only with a diagnostic: its group, and the words before and after the description.
type Complaint = (Warning, &'static str, &'static str);

impl Checker<'_> {
    /// Converts a value as C does, without asking whether it may.
    pub(in crate::sema) fn convert(&mut self, value: Value, ty: Type) -> Value {
        let ty = ty.unqualified();
        if !self.body.excess_precision.is_empty() {
            self.body.excess_precision.remove(&value.id);
        }
        if self.represent(ty) == self.body.exprs[value.id].ty {
            return Value { ty, width: None, ..value };
        }
        self.make(ExprKind::Convert(value.id), ty, value.span)
    }

    pub(in crate::sema) fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.represent(ty) == self.body.exprs[value.id].ty {
            return Value { ty: ty.unqualified(), ..value };
        }
        self.make(ExprKind::Bitcast(value.id), ty.unqualified(), value.span)
    }

    /// The type after the integer promotions (C17 6.3.1.1). `__fp16` is promoted likewise.
    pub(in crate::sema) fn promoted_type(&self, value: Value) -> Type {
        match (value.ty.int_kind(), value.width) {
            (Some(_), Some(..32)) => Type::INT,
            (Some(_), Some(32)) => {
                if self.is_signed(value.ty) {
                    Type::INT
                } else {
                    Type::UNSIGNED
                }
            }
            (Some(kind), _) if kind < IntKind::Int => Type::INT,
            (Some(kind), _) if value.ty.tag().is_some() => Type::int(kind),
            _ if value.ty.float_kind() == Some(FloatKind::Fp16) => Type::FLOAT,
            _ => value.ty,
        }
    }

    pub(in crate::sema) fn promote(&mut self, value: Value) -> Value {
        let ty = self.promoted_type(value);
        if ty == value.ty { Value { width: None, ..value } } else { self.convert(value, ty) }
    }

    pub(in crate::sema) fn promoted_argument_type(&self, ty: Type) -> Type {
        match ty.is_promoted_as_argument() {
            true if ty.is_float() => Type::DOUBLE,
            true => Type::INT,
            false => ty.unqualified(),
        }
    }

    /// The default argument promotions (C17 6.5.2.2p6).
    pub(in crate::sema) fn promote_argument(&mut self, value: Value) -> Result<Value> {
        let value = self.read(value)?;
        if value.ty.is_void() {
            bail!(self, value.span, "argument type 'void' is incomplete");
        }
        let ty = if value.ty.is_integer() { self.promoted_type(value) } else { self.promoted_argument_type(value.ty) };
        Ok(self.convert(value, ty))
    }

    /// The real type in which two arithmetic operands are combined (C17 6.3.1.8).
    pub(in crate::sema) fn common_real_type(&self, left: Value, right: Value) -> Type {
        let (left, right) = (self.promoted_type(left).real(), self.promoted_type(right).real());
        let (Some(first), Some(second)) = (left.int_kind(), right.int_kind()) else {
            return left.float_kind().max(right.float_kind()).map_or(left, Type::float);
        };
        let (higher, lower) = if first >= second { (left, right) } else { (right, left) };
        if self.is_signed(higher) && !self.is_signed(lower) && self.width(higher) == self.width(lower) {
            return Type::int(first.max(second).to_unsigned());
        }
        higher
    }

    /// The usual arithmetic conversions' result.
    pub(in crate::sema) fn common_type(&self, left: Value, right: Value) -> Type {
        let real = self.common_real_type(left, right);
        if left.ty.is_complex() || right.ty.is_complex() { real.complex() } else { real }
    }

    pub(in crate::sema) fn is_null_pointer_constant(&self, value: Value) -> bool {
        let may_be = value.ty.is_integer() || value.ty.pointee().is_some_and(|pointee| pointee.same(Type::VOID));
        value.ty.is_nullptr()
            || may_be
                && value.place.is_none()
                && self.known_bits(value.id) == Some(0)
                && !self.body.folded.contains(&value.id)
    }

    /// Converts as if by assignment to an object of type `to`, or binds a reference.
    pub(in crate::sema) fn assign_convert(&mut self, value: Value, to: Type, why: Assignment) -> Result<Value> {
        if let Some(referent) = to.referent() {
            return self.bind_reference(value, referent, why).map(|address| Value { ty: to, ..address });
        }
        let written = value.ty;
        let (value, to) = (self.read(value)?, self.completed(to));
        let (from, span) = (value.ty, value.span);
        let complaint = match (from.kind(), to.kind()) {
            (TypeKind::Error, _) | (_, TypeKind::Error) => return Err(Reported),
            _ if from.plain() == to.plain() && !to.is_void() => None,
            _ if from.is_arithmetic() && to.is_arithmetic() => {
                self.warn_about_changed_constant(value, to);
                None
            }
            (_, TypeKind::Pointer(_) | TypeKind::Nullptr) if self.is_null_pointer_constant(value) => None,
            (TypeKind::Pointer(source), TypeKind::Pointer(target)) => self.pointer_complaint(*source, *target),
            (TypeKind::Pointer(_) | TypeKind::Nullptr, _) if to.is_bool() => None,
            (TypeKind::Pointer(_), _) if to.is_integer() => {
                Some((Warning::IntConversion, "incompatible pointer to integer conversion ", ""))
            }
            (_, TypeKind::Pointer(_)) if from.is_integer() => {
                Some((Warning::IntConversion, "incompatible integer to pointer conversion ", ""))
            }
            _ if let Some(converted) = self.sve_conversion(value, to) => return Ok(converted),
            _ if let Some(converted) = self.implicit_vector_conversion(value, to) => return Ok(converted),
            _ => bail!(self, span, "{}", why.describe(from, to, "incompatible ")),
        };
        if let Some((group, before, after)) = complaint {
            let message = format!(
                "{before}{}{after}",
                why.describe(if written.is_array() || written.is_function() { written } else { from }, to, "")
            );
            let is_string = written.as_array().is_some_and(|(unit, _)| unit.is_character()) && self.is_literal(value);
            if self.is_cxx() && !is_string {
                return Err(self.error(span, message));
            }
            self.warn(group, span, message);
        }
        Ok(self.convert(value, to))
    }

    pub(in crate::sema) fn is_literal(&self, pointer: Value) -> bool {
        matches!(self.body.exprs[pointer.id].kind, ExprKind::SymbolAddress(symbol) if symbol.name.starts_with(".L"))
    }

    fn pointer_complaint(&mut self, source: Type, target: Type) -> Option<Complaint> {
        let ordinary = |ty: Type| ty.qualifiers().without(Qualifiers::ATOMIC);
        let bare = |ty: Type| ty.with_qualifiers(ty.qualifiers().without(ordinary(ty)));
        let (from, to) = (self.completed(bare(source)), self.completed(bare(target)));
        let (from, to) = (self.seen_through_unions(from, to), self.seen_through_unions(to, from));
        let discards = Warning::IncompatiblePointerTypesDiscardsQualifiers;
        let same_but_for_sign =
            from.int_kind().zip(to.int_kind()).is_some_and(|(a, b)| a.to_unsigned() == b.to_unsigned());
        let same_convention = from.as_function().map(|it| it.convention) == to.as_function().map(|it| it.convention);
        if to.is_void() || from.is_void() && !self.is_cxx() || from.compatible(to) && same_convention {
            (!ordinary(target).contains(ordinary(source)) && !to.is_function()).then_some((
                discards,
                "",
                " discards qualifiers",
            ))
        } else if same_but_for_sign && !from.is_atomic() && !to.is_atomic() {
            let after = match from.same(Type::CHAR) || to.same(Type::CHAR) {
                true => {
                    " converts between pointers to integer types where one is of the unique plain 'char' type \
                     and the other is not"
                }
                false => " converts between pointers to integer types with different sign",
            };
            Some((Warning::PointerSign, "", after))
        } else if from.is_pointer() && to.is_pointer() && innermost_pointee(from) == innermost_pointee(to) {
            (!self.is_cxx() || !target.is_const()).then_some((
                discards,
                "",
                " discards qualifiers in nested pointer types",
            ))
        } else if from.is_function() && to.is_function() {
            Some((Warning::IncompatibleFunctionPointerTypes, "incompatible function pointer types ", ""))
        } else {
            Some((Warning::IncompatiblePointerTypes, "incompatible pointer types ", ""))
        }
    }

    /// Warns when an integer constant does not survive in a narrower type, read as signed or as unsigned.
    fn warn_about_changed_constant(&mut self, value: Value, to: Type) {
        let (Some(bits), true) = (self.known_bits(value.id), value.ty.is_integer() && to.is_integer()) else { return };
        let (before, width) = (bits.cast_signed(), self.width(to));
        if !self.mode.dead && !to.is_bool() && width < self.width(value.ty) && !matches!(before >> width, 0 | -1) {
            let (from, after) = (value.ty, self.wrapped(before, to).cast_signed());
            warning!(
                self,
                ConstantConversion,
                value.span,
                "implicit conversion from {from} to {to} changes value from {before} to {after}"
            );
        }
    }

    /// The address that a reference to `referent` takes.
    fn bind_reference(&mut self, value: Value, referent: Type, why: Assignment) -> Result<Value> {
        let value = self.assigned_object(value);
        let (from, span) = (value.ty, value.span);
        let is_whole = value.is_lvalue() && value.place.is_some_and(|place| place.part == Part::Whole);
        match from.plain() == referent.plain() {
            true if !referent.qualifiers().contains(from.qualifiers()) => {
                bail!(self, span, "binding reference of type {referent} to value of type {from} drops qualifiers")
            }
            true if is_whole => Ok(self.address_of(value)),
            _ if referent.is_const() => {
                let converted = self.assign_convert(value, referent, why)?;
                let temporary = self.materialize(converted);
                Ok(self.address_of(temporary))
            }
            true => bail!(
                self,
                span,
                "non-const lvalue reference to type {referent} cannot bind to a temporary of type {from}"
            ),
            false => bail!(
                self,
                span,
                "non-const lvalue reference to type {referent} cannot bind to a value of unrelated type {from}"
            ),
        }
    }

    pub(super) fn cast(&mut self, operand: Value, to: Type, span: Span) -> Result<Value> {
        if to.is_void() {
            let effects = self.discard(operand);
            return Ok(self.make(ExprKind::Convert(effects), Type::VOID, span));
        } else if let Some(referent) = to.referent() {
            let address = match operand.is_lvalue() && operand.width.is_none() {
                true => self.address_of(operand),
                false => self.bind_reference(operand, referent, Assignment::Initializing)?,
            };
            let mut object = self.dereference(Value { ty: to, ..address });
            object.place.iter_mut().for_each(|place| place.may_alias = true);
            return Ok(object);
        }
        let value = self.read(operand)?.at(span);
        let from = value.ty;
        if to.tag().is_some() {
            self.require_complete(to, span, "cast to incomplete type")?;
        }
        match (from.kind(), to.kind()) {
            (_, TypeKind::Record(_) | TypeKind::Scalable(_)) if from.plain() == to.plain() => {}
            (_, TypeKind::Record(_)) if let Some(union) = self.cast_to_union(value, to) => return Ok(union),
            _ if let Some(converted) = self.sve_conversion(value, to) => return Ok(converted),
            (TypeKind::Vector(_), _) | (_, TypeKind::Vector(_)) => return self.vector_cast(value, to),
            _ if !to.is_scalar() => bail!(self, span, "used type {to} where arithmetic or pointer type is required"),
            _ if !from.is_scalar() => {
                bail!(self, operand.span, "operand of type {from} where arithmetic or pointer type is required")
            }
            (TypeKind::Float(_) | TypeKind::Complex(_), TypeKind::Pointer(_)) => {
                bail!(self, operand.span, "operand of type {from} cannot be cast to a pointer type")
            }
            (TypeKind::Pointer(_), TypeKind::Float(_) | TypeKind::Complex(_)) => {
                bail!(self, operand.span, "pointer cannot be cast to type {to}")
            }
            _ => self.warn_about_pointer_width(value, to),
        }
        let converted = self.convert(value, to);
        if from.is_pointer() && self.known_bits(converted.id).is_some() && !from.same(to) {
            // Only an integer cast to `void *` is a null pointer constant.
            let copy = self.make(self.body.exprs[converted.id].kind.clone(), converted.ty, span);
            self.body.folded.insert(copy.id);
            return Ok(copy);
        }
        Ok(converted)
    }

    fn warn_about_pointer_width(&mut self, value: Value, to: Type) {
        let (from, pointer_width) = (value.ty, u32::from(self.model.target.pointer_size()) * 8);
        let is_narrow =
            |ty: Type| matches!(ty.kind(), TypeKind::Int(_)) && !ty.is_bool() && self.width(ty) < pointer_width;
        if from.is_pointer() && is_narrow(to) {
            warning!(self, PointerToIntCast, value.span, "cast to smaller integer type {to} from {from}");
        } else if to.is_pointer() && is_narrow(from) && self.known_bits(value.id).is_none() {
            warning!(self, IntToPointerCast, value.span, "cast to {to} from smaller integer type {from}");
        }
    }

    /// GNU C lets a value be cast to a union that has a member of its type.
    fn cast_to_union(&mut self, value: Value, union: Type) -> Option<Value> {
        let record = self.record_of(union).filter(|record| record.is_union)?;
        record.fields.iter().find(|field| field.bits.is_none() && field.ty.plain() == value.ty.plain())?;
        let local = self.new_local(union);
        let (member, whole) =
            (self.local_object(local, value.ty, value.span), self.local_object(local, union, value.span));
        let (store, whole) = (self.store(member, value).id, self.load(whole));
        Some(self.after(vec![store], whole))
    }

    pub(super) fn bit_cast(&mut self, operand: &Expr, to: Type, span: Span) -> Result<Value> {
        let value = self.expr(operand)?;
        let value = match value.ty.is_array() {
            true => self.make(ExprKind::Load(self.place(value)), value.ty, span),
            false => self.read(value)?,
        };
        let (from, size) = (self.size_of(value.ty), self.size_of(to));
        if from != size || size == 0 || to.is_array() {
            bail!(self, span, "__builtin_bit_cast source size does not equal destination size ({from} vs {size})");
        }
        Ok(self.bitcast(value, to))
    }

    /// As in clang, any two vectors of one size convert implicitly, and a scalar fills an extended vector.
    fn implicit_vector_conversion(&mut self, value: Value, to: Type) -> Option<Value> {
        let target = to.as_vector()?;
        match value.ty.as_vector() {
            Some(source) if (source.flavor, target.flavor) == (VectorFlavor::Extended, VectorFlavor::Extended) => None,
            Some(_) if self.size_of(value.ty) == self.size_of(to) => Some(self.bitcast(value, to)),
            None if target.flavor == VectorFlavor::Extended && value.ty.is_real() => Some(self.splat(value, to)),
            _ => None,
        }
    }

    /// Whether the value is a half-precision result that is still held as a `float`; if so, that `float`.
    pub(super) fn unrounded(&self, value: Value) -> Option<hir::ExprId> {
        match self.body.exprs[value.id].kind {
            ExprKind::Convert(inner) if self.body.excess_precision.contains(&value.id) => Some(inner),
            _ => None,
        }
    }
}

/// The unqualified type under every level of pointer, and the number of levels.
fn innermost_pointee(ty: Type) -> (Type, u32) {
    ty.pointee().map(innermost_pointee).map_or((ty.plain(), 0), |(inner, depth)| (inner, depth + 1))
}
