//! Initialisers (C17 6.7.9): flattened once into a [`Plan`], which then becomes an image or a run of stores.

mod plan;

pub(super) use plan::Plan;
use plan::{Content, Entry};

use super::constant::Image;
use super::expr::Value;
use super::unit::is_read_only;
use super::{Checker, Mode, Result};
use crate::hir::{self, ExprKind, LocalId, Part, Stmt, StmtId};
use crate::source::Span;
use crate::syntax::{self, Identifier, InitializerList};
use crate::types::{Length, Type};

/// An automatic object with more constant parts than this is copied from an image rather than stored part by part.
const MOST_CONSTANT_STORES: usize = 32;

pub(super) struct StaticObject {
    /// With the length that the initialiser gives an array.
    pub ty: Type,
    /// With any initialised flexible array member.
    pub size: u64,
    pub initializer: hir::Initializer,
    /// The bits of an object of real type.
    pub value: Option<u128>,
}

impl Checker<'_> {
    pub(super) fn static_object(
        &mut self,
        ty: Type,
        written: Option<&syntax::Initializer>,
        name: Identifier,
    ) -> Result<StaticObject> {
        self.require_object_type(ty, written.is_some(), name)?;
        let Some(written) = written else {
            return Ok(StaticObject { ty, size: self.size_of(ty), initializer: Vec::new(), value: None });
        };
        self.in_mode(Mode { static_initializer: true, ..self.mode }, |checker| {
            let plan = checker.plan(ty, written, None)?;
            let value = plan.scalar().filter(|_| ty.is_real()).and_then(|value| checker.scalar_value(value));
            let size = checker.size_of(plan.ty).max(plan.end());
            Ok(StaticObject { ty: plan.ty, size, initializer: checker.static_image(&plan)?, value })
        })
    }

    fn static_image(&mut self, plan: &Plan) -> Result<hir::Initializer> {
        let mut image = self.new_image();
        match plan.entries().find(|entry| self.write_entry(&mut image, entry).is_none()) {
            None => Ok(image.finish()),
            Some(entry) if self.is_cxx() => bail!(self, entry.span, "vcc does not support dynamic initialization"),
            Some(entry) => bail!(self, entry.span, "initializer element is not a compile-time constant"),
        }
    }

    fn write_entry(&self, image: &mut Image, entry: &Entry) -> Option<()> {
        match (&entry.content, entry.bits) {
            (Content::Bytes(bytes), _) => image.write_bytes(entry.offset, bytes),
            (Content::Value(value), Some(field)) => {
                image.write_bit_field(entry.offset, field, self.scalar_value(*value)?)?
            }
            (Content::Value(value), None) => self.write_constant(image, entry.offset, value.id)?,
        }
        Some(())
    }

    /// Whether an entry is constant at a glance, so that asking reads nothing else.
    fn is_plain_constant(&self, entry: &Entry) -> bool {
        let Content::Value(value) = entry.content else { return true };
        match &self.body.exprs[value.id].kind {
            ExprKind::Compose(lanes) => lanes.iter().all(|&lane| self.known_bits(lane).is_some()),
            kind => matches!(kind, ExprKind::Constant(_)),
        }
    }

    pub(super) fn initialize_local(&mut self, local: LocalId, plan: Plan, statements: &mut Vec<StmtId>) -> Result<()> {
        let (ty, span, size) = (plan.ty, plan.span, self.size_of(plan.ty));
        if plan.end() > size && !ty.is_sizeless() {
            bail!(self, span, "initialization of flexible array member is not allowed");
        }
        let object = self.local_object(local, ty.unqualified(), span);
        let mut effects = plan.before.clone();
        let constants = plan.entries().filter(|entry| self.is_plain_constant(entry)).count();
        let is_copied = constants > MOST_CONSTANT_STORES && constants as u64 * 64 >= size;
        let is_cleared = !is_copied && !plan.covers(size);
        if is_copied {
            let mut image = self.new_image();
            plan.entries()
                .filter(|entry| self.is_plain_constant(entry))
                .try_for_each(|entry| self.write_entry(&mut image, entry));
            let source = self.literal_object("init", ty, image.finish(), true, span);
            effects.push(self.copy_object(object, source));
        } else if is_cleared {
            let zero = self.make(ExprKind::Zero, ty, span);
            effects.push(self.store(object, zero).id);
        }
        let mut written_up_to = 0;
        for entry in plan.entries() {
            // An entry inside an earlier one overrides part of it, so it is stored whatever its value.
            let is_override = entry.range().start < written_up_to;
            written_up_to = written_up_to.max(entry.range().end);
            let is_zero = matches!(entry.content, Content::Value(value) if self.known_bits(value.id) == Some(0));
            if is_override || !(is_copied && self.is_plain_constant(entry) || is_cleared && is_zero) {
                effects.push(self.store_entry(object, entry, ty.is_volatile()));
            }
        }
        statements.extend(effects.into_iter().map(|effect| self.body.stmts.push(Stmt::Expr(effect))));
        Ok(())
    }

    /// Copies an object whole, even an array.
    fn copy_object(&mut self, target: Value, source: Value) -> hir::ExprId {
        let value = self.make(ExprKind::Load(self.place(source)), source.ty, source.span);
        self.store(target, value).id
    }

    fn store_entry(&mut self, object: Value, entry: &Entry, is_volatile: bool) -> hir::ExprId {
        match &entry.content {
            Content::Bytes(bytes) => {
                let source = self.string_object(bytes.clone(), Type::CHAR, entry.span);
                let target = self.subobject(object, source.ty, entry.offset);
                self.copy_object(target, source)
            }
            Content::Value(value) => {
                let target = self.subobject(object, value.ty, entry.offset);
                let part = entry.bits.map_or(Part::Whole, Part::BitField);
                let place = hir::Place { part, is_volatile, may_alias: true, ..self.place(target) };
                self.make(ExprKind::Store(place, value.id), value.ty, entry.span).id
            }
        }
    }

    pub(super) fn compound_literal(&mut self, ty: Type, list: &InitializerList, span: Span) -> Result<Value> {
        if ty.is_variable_length() {
            bail!(self, span, "variable-sized object may not be initialized");
        } else if !matches!(ty.as_array(), Some((_, Length::Unknown))) {
            self.require_complete(ty, span, "variable has incomplete type")?;
        }
        let is_static = self.function.is_none() && !self.mode.dead || self.mode.static_initializer;
        let plan = self.list_plan(ty, list)?;
        if let (true, Some(value)) = (self.is_cxx() && !ty.is_array(), plan.scalar()) {
            return Ok(value);
        } else if is_static {
            let image = self.static_image(&plan)?;
            return Ok(self.literal_object("literal", plan.ty, image, is_read_only(ty), span));
        } else if let Some(value) = plan.scalar().filter(|_| ty.qualifiers().is_empty()) {
            return Ok(self.materialize(value.at(span)));
        }
        let (local, mut statements) = (self.new_local(plan.ty), Vec::new());
        let object = self.local_object(local, plan.ty, span);
        self.initialize_local(local, plan, &mut statements)?;
        Ok(Value {
            id: self
                .node(ExprKind::Block { statements: statements.into(), value: Some(object.id) }, hir::Type::Pointer),
            ..object
        })
    }
}
