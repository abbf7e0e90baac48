//! Typed values and lvalues, and the few ways in which nodes are added to the tree.

use crate::hir::{self, ExprId, ExprKind, LocalId, Part, Place};
use crate::sema::decl::decayed;
use crate::sema::{Checker, Result};
use crate::source::Span;
use crate::types::{Qualifiers, Type};

/// A checked expression.
#[derive(Clone, Copy)]
pub(in crate::sema) struct Value {
    /// The value or, where there is a `place`, its address.
    pub id: ExprId,
    pub ty: Type,
    pub span: Span,
    pub place: Option<Location>,
    /// The width of the bit-field that this is or came from, which decides its promotion.
    pub width: Option<u8>,
}

/// What is known about the memory that an expression designates.
#[derive(Clone, Copy)]
pub(in crate::sema) struct Location {
    pub align: u32,
    pub part: Part,
    /// It is inside a union, or its type is exempt from the aliasing rules.
    pub may_alias: bool,
    /// It is part of a value, such as a call's result, and so no lvalue.
    pub is_temporary: bool,
    /// The constant that a `const` variable is known to hold.
    pub contents: Option<ExprId>,
    /// The scalar or vector variable that this is, by index.
    pub variable: Option<u32>,
}

impl Value {
    pub fn at(self, span: Span) -> Value {
        Value { span, ..self }
    }

    pub fn is_lvalue(self) -> bool {
        self.place.is_some_and(|place| !place.is_temporary)
    }

    /// The object of type `ty` at an address.
    pub fn object(address: ExprId, ty: Type, align: u32, span: Span) -> Value {
        let place = Location {
            align,
            part: Part::Whole,
            may_alias: ty.may_alias(),
            is_temporary: false,
            contents: None,
            variable: None,
        };
        Value { id: address, ty, span, place: Some(place), width: None }
    }
}

impl Checker<'_> {
    /// Adds a node, as a constant if it folds.
    #[inline(always)]
    pub(in crate::sema) fn node(&mut self, kind: ExprKind, ty: hir::Type) -> ExprId {
        match kind {
            ExprKind::Constant(_) | ExprKind::LocalAddress(_) | ExprKind::Load(_) | ExprKind::Store(..) => {
                self.body.exprs.push(hir::Expr { kind, ty })
            }
            _ => self.folded_node(kind, ty),
        }
    }

    #[inline(never)]
    fn folded_node(&mut self, kind: ExprKind, ty: hir::Type) -> ExprId {
        let Some((bits, is_folded)) = self.fold(&kind, &ty) else {
            return self.body.exprs.push(hir::Expr { kind, ty });
        };
        let id = self.body.exprs.push(hir::Expr { kind: ExprKind::Constant(bits), ty });
        if is_folded {
            self.body.folded.insert(id);
        }
        id
    }

    #[inline(always)]
    pub(in crate::sema) fn make(&mut self, kind: ExprKind, ty: Type, span: Span) -> Value {
        let (ty, representation) = (self.completed(ty), self.represent(ty));
        let id = self.node(kind, representation);
        self.note_expr(id, span);
        Value { id, ty, span, place: None, width: None }
    }

    pub(in crate::sema) fn integer(&mut self, value: i128, ty: Type, span: Span) -> Value {
        self.make(ExprKind::Constant(self.wrapped(value, ty)), ty, span)
    }

    /// The type of a comparison.
    pub(in crate::sema) fn truth_type(&self) -> Type {
        if self.is_cxx() { Type::BOOL } else { Type::INT }
    }

    pub(in crate::sema) fn new_local(&mut self, ty: Type) -> LocalId {
        let is_restrict = ty.is_pointer() && ty.qualifiers().contains(Qualifiers::RESTRICT);
        let local = hir::Local { ty: self.represent(ty), align: self.align_of(ty), is_restrict, is_named: false };
        self.body.locals.push(local)
    }

    #[inline(always)]
    pub(in crate::sema) fn local_object(&mut self, local: LocalId, ty: Type, span: Span) -> Value {
        let address = self.node(ExprKind::LocalAddress(local), hir::Type::Pointer);
        Value::object(address, ty, self.body.locals[local].align, span)
    }

    /// A new local, and the node that stores the value in it.
    pub(in crate::sema) fn store_in_temporary(&mut self, value: Value) -> (LocalId, ExprId) {
        let local = self.new_local(value.ty);
        let object = self.local_object(local, value.ty, value.span);
        (local, self.store(object, value).id)
    }

    /// Lets a value be used more than once. Pushes the node that computes it to `before`, to be evaluated first.
    pub(in crate::sema) fn reusable(&mut self, value: Value, before: &mut Vec<ExprId>) -> Value {
        if self.is_cheap_constant(value.id) {
            return value;
        }
        let (local, store) = self.store_in_temporary(value);
        before.push(store);
        let object = self.local_object(local, value.ty, value.span);
        Value { width: value.width, ..self.load(object) }
    }

    fn is_cheap_constant(&self, id: ExprId) -> bool {
        self.known_bits(id).is_some() || self.mode.static_initializer && self.evaluate(id).is_some()
    }

    /// `value`, evaluated after the nodes in `before`.
    pub(in crate::sema) fn after(&mut self, before: Vec<ExprId>, value: Value) -> Value {
        let ty = self.body.exprs[value.id].ty.clone();
        Value {
            id: before.into_iter().rfold(value.id, |rest, first| self.node(ExprKind::Comma(first, rest), ty.clone())),
            ..value
        }
    }

    /// Gives a value an address.
    pub(in crate::sema) fn materialize(&mut self, value: Value) -> Value {
        let address = self.node(ExprKind::Materialize(value.id), hir::Type::Pointer);
        Value::object(address, value.ty, self.align_of(value.ty), value.span)
    }

    pub(in crate::sema) fn offset(&mut self, pointer: ExprId, bytes: i64) -> ExprId {
        match self.body.exprs[pointer].kind {
            _ if bytes == 0 => pointer,
            ExprKind::Offset(base, earlier) => self.offset(base, earlier.wrapping_add(bytes)),
            _ => self.node(ExprKind::Offset(pointer, bytes), hir::Type::Pointer),
        }
    }

    /// The object that a pointer or a reference refers to.
    pub(in crate::sema) fn dereference(&mut self, pointer: Value) -> Value {
        let ty = self.completed(pointer.ty.pointee().or(pointer.ty.referent()).unwrap_or(Type::ERROR));
        Value::object(pointer.id, ty, self.align_of(ty), pointer.span)
    }

    /// Where an expression has reference type, the object that it stands for.
    #[inline(always)]
    pub(in crate::sema) fn through_reference(&mut self, value: Value) -> Value {
        if value.ty.referent().is_none() { value } else { self.referent(value) }
    }

    fn referent(&mut self, value: Value) -> Value {
        let pointer = self.load(value);
        self.dereference(pointer)
    }

    pub(in crate::sema) fn address_of(&mut self, object: Value) -> Value {
        Value { ty: object.ty.pointer(), place: None, width: None, ..object }
    }

    pub(in crate::sema) fn place(&self, object: Value) -> Place {
        let Value { id: address, ty, .. } = object;
        let (align, part, may_alias) =
            object.place.map_or((1, Part::Whole, true), |at| (at.align, at.part, at.may_alias));
        let may_alias = may_alias || ty.is_character() || !(ty.is_real() || ty.is_pointer());
        Place { address, align, is_volatile: ty.is_volatile(), is_atomic: ty.is_atomic(), may_alias, part }
    }

    /// The value of an expression (C17 6.3.2.1): arrays and functions decay, and objects are read.
    #[inline]
    pub(in crate::sema) fn read(&mut self, value: Value) -> Result<Value> {
        if value.ty.tag().is_some() && !self.is_complete(value.ty) {
            bail!(self, value.span, "incomplete type {} where a complete type is required", value.ty);
        }
        Ok(self.load(value))
    }

    #[inline(always)]
    pub(in crate::sema) fn load(&mut self, value: Value) -> Value {
        value.place.map_or(value, |location| self.load_from(value, location))
    }

    #[inline(never)]
    fn load_from(&mut self, value: Value, location: Location) -> Value {
        let (ty, span) = (value.ty.unqualified(), value.span);
        if ty.is_array() || ty.is_function() {
            return Value { ty: decayed(value.ty), place: None, ..value };
        }
        if let Some(variable) = location.variable.and_then(|index| self.scopes.variables.get_mut(index as usize))
            && !self.mode.dead
        {
            variable.uses.reads += 1;
            variable.uses.first_read.get_or_insert(span);
        }
        if let Some(id) =
            location.contents.or_else(|| self.materialized(value).filter(|_| location.part == Part::Whole))
        {
            return Value { id, ty, place: None, ..value };
        }
        // Reading through a choice of addresses would force both objects into memory.
        if let ExprKind::Conditional { condition, then, otherwise } = self.body.exprs[value.id].kind
            && location.part == Part::Whole
            && self.is_cxx()
        {
            let [then, otherwise] = [then, otherwise].map(|id| self.load(Value { id, ..value }).id);
            return self.make(ExprKind::Conditional { condition, then, otherwise }, ty, span);
        }
        if ty.is_void() {
            return self.make(ExprKind::Convert(value.id), ty, span);
        }
        Value { width: value.width, ..self.make(ExprKind::Load(self.place(value)), ty, span) }
    }

    /// The value that an object was made for, so that reading it back needs no memory.
    fn materialized(&mut self, object: Value) -> Option<ExprId> {
        let ExprKind::Materialize(id) = self.body.exprs[object.id].kind else { return None };
        (self.represent(object.ty) == self.body.exprs[id].ty).then_some(id)
    }

    /// Stores a value that already has the object's type.
    pub(in crate::sema) fn store(&mut self, object: Value, value: Value) -> Value {
        let kind = ExprKind::Store(self.place(object), value.id);
        Value { width: object.width, ..self.make(kind, object.ty.unqualified(), object.span) }
    }

    /// The node that has an expression's effects. Only a volatile object is read.
    pub(in crate::sema) fn discard(&mut self, value: Value) -> ExprId {
        let has_index = value.place.is_some_and(|place| matches!(place.part, Part::Lane { .. }));
        if has_index || value.ty.is_volatile() && self.is_complete(value.ty) { self.load(value).id } else { value.id }
    }
}
