//! Walks an initialiser, with its designators and elided braces, and finds the offset of each value.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::hir::{BitField, ExprId, ExprKind};
use crate::sema::expr::{Assignment, Value};
use crate::sema::{Checker, Reported, Result};
use crate::source::Span;
use crate::syntax::{self, Designator, Expr, Initializer, InitializerItem, InitializerList, StringLiteral};
use crate::types::{Length, Record, Type, TypeKind};

/// The most values other than zero that range designators may bring an initialiser to. Each is held separately.
const REPETITION_LIMIT: u64 = 1 << 24;

/// The values that an initialiser gives to parts of an object. Everything else is zero.
pub(in crate::sema) struct Plan {
    /// With the length that the initialiser gives an array.
    pub ty: Type,
    pub(super) span: Span,
    /// To be evaluated first: the values that a range designator repeats.
    pub(super) before: Vec<ExprId>,
    /// By first bit, then by age. An entry overlaps an older one only by lying inside it.
    entries: BTreeMap<(u64, u32), Entry>,
    count: u32,
    /// The bit after the last one that any entry has reached.
    high_water: u64,
    /// The member chosen for the union of each type at each offset.
    active_members: FxHashMap<(u64, Type), usize>,
}

#[derive(Clone)]
pub(super) struct Entry {
    pub offset: u64,
    pub bits: Option<BitField>,
    size: u64,
    pub content: Content,
    pub span: Span,
}

#[derive(Clone)]
pub(super) enum Content {
    Value(Value),
    Bytes(Vec<u8>),
}

/// A subobject.
#[derive(Clone, Copy)]
struct Target {
    ty: Type,
    offset: u64,
    bits: Option<BitField>,
}

/// A position in one braced list.
struct Cursor<'s> {
    items: &'s [InitializerItem],
    /// How many designators of the first item have been followed.
    followed: usize,
    /// The first item's expression, if it had to be checked in order to decide whether braces are elided.
    checked: Option<Value>,
}

impl Entry {
    /// In bits.
    pub fn range(&self) -> Range<u64> {
        let start = self.offset * 8 + self.bits.map_or(0, |bits| bits.offset.into());
        start..start + self.bits.map_or(self.size * 8, |bits| bits.width.into())
    }
}

impl Plan {
    fn new(ty: Type, span: Span) -> Self {
        let (entries, active_members) = (BTreeMap::new(), FxHashMap::default());
        Self { ty, span, before: Vec::new(), entries, count: 0, high_water: 0, active_members }
    }

    /// In order of offset.
    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    /// The byte after the last one initialised.
    pub(super) fn end(&self) -> u64 {
        self.high_water.div_ceil(8)
    }

    /// Whether no bit of an object of this size is left out.
    pub(super) fn covers(&self, size: u64) -> bool {
        let reach = |end: u64, entry: &Entry| (entry.range().start <= end).then(|| end.max(entry.range().end));
        !self.entries.is_empty() && self.entries().try_fold(0, reach).is_some_and(|end| end >= size * 8)
    }

    /// The one value that initialises the whole object, if there is one.
    pub fn scalar(&self) -> Option<Value> {
        match self.entries().next()?.content {
            Content::Value(value) if self.entries.len() == 1 && value.ty.plain() == self.ty.plain() => Some(value),
            _ => None,
        }
    }

    /// Forgets the entries that lie within these bits.
    fn clear(&mut self, bits: Range<u64>) {
        if bits.start < self.high_water {
            let inside =
                self.entries.extract_if((bits.start, 0)..(bits.end, 0), |_, entry| entry.range().end <= bits.end);
            inside.for_each(drop);
        }
    }

    /// Returns whether the entry replaces another.
    fn add(&mut self, entry: Entry) -> bool {
        let (range, before) = (entry.range(), self.entries.len());
        self.clear(range.clone());
        self.high_water = self.high_water.max(range.end);
        self.entries.insert((range.start, self.count), entry);
        self.count += 1;
        self.entries.len() <= before
    }
}

impl<'s> Cursor<'s> {
    fn designator(&self) -> Option<&'s Designator> {
        self.items.first()?.designators.get(self.followed)
    }

    fn advance(&mut self) {
        *self = Cursor { items: &self.items[1..], followed: 0, checked: None };
    }
}

fn span_of(initializer: &Initializer) -> Span {
    match initializer {
        Initializer::Expr(expr) => expr.start(),
        Initializer::List(list) => list.span,
    }
}

fn designator_span(designator: &Designator) -> Span {
    match designator {
        Designator::Field(name) => name.span,
        Designator::Index(first) | Designator::Range(first, _) => first.start(),
    }
}

/// The string literal that initialises an array of integers.
fn string_for(ty: Type, expr: &Expr) -> Option<&StringLiteral> {
    match &expr.without_parentheses().kind {
        syntax::ExprKind::String(literal) if ty.as_array()?.0.is_integer() => Some(literal),
        _ => None,
    }
}

impl Checker<'_> {
    /// `checked` is the value of the initialiser, if it is an expression that has been checked already.
    pub(in crate::sema) fn plan(&mut self, ty: Type, written: &Initializer, checked: Option<Value>) -> Result<Plan> {
        let expr = match written {
            Initializer::List(list) => return self.list_plan(ty, list),
            Initializer::Expr(expr) => expr,
        };
        let (mut plan, whole) = (Plan::new(ty, expr.start()), Target { ty, offset: 0, bits: None });
        match (string_for(ty, expr), &expr.without_parentheses().kind) {
            (Some(literal), _) => plan.ty = with_length(ty, self.fill_string(&mut plan, whole, literal, expr.span)?),
            (_, syntax::ExprKind::CompoundLiteral(_, list)) if ty.is_array() => return self.list_plan(ty, list),
            _ if ty.as_array().is_some_and(|(element, _)| element.is_character()) => {
                bail!(self, plan.span, "array initializer must be an initializer list or string literal")
            }
            _ if ty.is_array() => bail!(self, plan.span, "array initializer must be an initializer list"),
            _ => {
                let value = checked.map_or_else(|| self.expr(expr), Ok)?;
                self.fill_value(&mut plan, whole, value.at(expr.start()))?;
            }
        }
        Ok(plan)
    }

    pub(super) fn list_plan(&mut self, ty: Type, list: &InitializerList) -> Result<Plan> {
        let mut plan = Plan::new(ty, list.span);
        plan.ty = with_length(ty, self.fill_braced(&mut plan, Target { ty, offset: 0, bits: None }, list)?);
        Ok(plan)
    }

    fn fill_value(&mut self, plan: &mut Plan, Target { ty, offset, bits }: Target, value: Value) -> Result<()> {
        let (span, value) = (value.span, self.assign_convert(value, ty, Assignment::Initializing)?);
        if plan.add(Entry { offset, bits, size: self.size_of(value.ty), content: Content::Value(value), span }) {
            warning!(self, InitializerOverrides, span, "initializer overrides prior initialization of this subobject");
        }
        Ok(())
    }

    /// Returns the number of elements, with the terminator.
    fn fill_string(&mut self, plan: &mut Plan, target: Target, literal: &StringLiteral, span: Span) -> Result<u64> {
        let (element, length) = target.ty.as_array().ok_or(Reported)?;
        let unit = literal.encoding.unit_size();
        if unit == 1 && !element.is_character() {
            bail!(self, span, "initializing wide char array with non-wide string literal");
        } else if unit > 1 && element.is_character() {
            bail!(self, span, "initializing char array with wide string literal");
        } else if unit > 1 && !element.plain().compatible(self.code_unit_type(literal.encoding)) {
            bail!(self, span, "initializing wide char array with incompatible wide string literal");
        }
        let mut bytes = self.string_bytes(literal);
        let count = (bytes.len() / unit) as u64;
        if let Length::Fixed(room) = length {
            if count - 1 > room {
                warning!(self, ExcessInitializers, span, "initializer-string for char array is too long");
            }
            bytes.truncate(room as usize * unit);
            plan.clear(target.offset * 8..(target.offset + room * unit as u64) * 8);
        }
        if !bytes.is_empty() {
            plan.add(Entry {
                offset: target.offset,
                bits: None,
                size: bytes.len() as u64,
                content: Content::Bytes(bytes),
                span,
            });
        }
        Ok(count)
    }

    /// Initialises a subobject from a list of its own. Returns the number of elements that an array gets.
    fn fill_braced(&mut self, plan: &mut Plan, target: Target, list: &InitializerList) -> Result<u64> {
        let ty = target.ty;
        let mut cursor = Cursor { items: &list.items, followed: 0, checked: None };
        if target.bits.is_none() {
            plan.clear(target.offset * 8..(target.offset + self.size_of(ty)) * 8);
        }
        let first = list.items.first().filter(|item| item.designators.is_empty()).map(|item| &item.value);
        let (count, kind) = match (ty.kind(), first) {
            (_, Some(Initializer::Expr(expr))) if let Some(literal) = string_for(ty, expr) => {
                cursor.advance();
                (self.fill_string(plan, target, literal, expr.span)?, "char array")
            }
            (TypeKind::Array(..), _) => (self.fill_members(plan, target, &mut cursor, true)?, "array"),
            (TypeKind::Record(tag), _) => (self.fill_members(plan, target, &mut cursor, true)?, tag.kind.spelling()),
            (TypeKind::Vector(_), _) => (self.fill_lanes(plan, target, &mut cursor, list.span)?, "vector"),
            (TypeKind::Complex(_), _) if list.items.len() == 2 => {
                (self.fill_lanes(plan, target, &mut cursor, list.span)?, "scalar")
            }
            _ if list.items.is_empty() => {
                let kind = if ty.is_real() || ty.is_pointer() { ExprKind::Constant(0) } else { ExprKind::Zero };
                let zero = self.make(kind, ty.unqualified(), list.span);
                return self.fill_value(plan, target, zero).map(|()| 0);
            }
            (_, None) => bail!(self, list.span, "designator in initializer for scalar type {ty}"),
            _ => (self.fill_one(plan, target, &mut cursor).map(|()| 0)?, "scalar"),
        };
        if let Some(excess) = cursor.items.first() {
            warning!(self, ExcessInitializers, span_of(&excess.value), "excess elements in {kind} initializer");
        }
        Ok(count)
    }

    /// Initialises a subobject from the next item or, where braces are elided, from as many as it takes.
    fn fill_one(&mut self, plan: &mut Plan, target: Target, cursor: &mut Cursor<'_>) -> Result<()> {
        let ty = target.ty;
        let is_aggregate = ty.is_array() || ty.is_record();
        if let Some(designator) = cursor.designator() {
            return match is_aggregate {
                true => self.fill_members(plan, target, cursor, false).map(drop),
                false => Err(self.misplaced_designator(designator, ty)),
            };
        }
        let (remaining, written) = (cursor.items.len(), &cursor.items[0].value);
        match written {
            Initializer::List(list) => drop(self.fill_braced(plan, target, list)?),
            Initializer::Expr(expr) if let Some(literal) = string_for(ty, expr) => {
                self.fill_string(plan, target, literal, expr.span)?;
            }
            Initializer::Expr(expr) => {
                let value = self.peek(cursor, expr)?;
                if ty.is_vector() && !value.ty.is_vector() {
                    return self.fill_lanes(plan, target, cursor, value.span).map(drop);
                } else if is_aggregate && (ty.is_array() || value.ty.plain() != ty.plain()) {
                    self.fill_members(plan, target, cursor, false)?;
                    if cursor.items.len() == remaining {
                        bail!(self, value.span, "initializer for aggregate with no elements requires explicit braces");
                    }
                    return Ok(());
                }
                self.fill_value(plan, target, value)?;
            }
        }
        cursor.advance();
        Ok(())
    }

    fn peek(&mut self, cursor: &mut Cursor<'_>, expr: &Expr) -> Result<Value> {
        let value = cursor.checked.map_or_else(|| self.expr(expr), Ok)?.at(expr.start());
        cursor.checked = Some(value);
        Ok(value)
    }

    fn misplaced_designator(&mut self, designator: &Designator, ty: Type) -> Reported {
        let message = match designator {
            Designator::Field(_) => format!("field designator cannot initialize a non-struct, non-union type {ty}"),
            _ => format!("array designator cannot initialize non-array type {ty}"),
        };
        self.error(designator_span(designator), message)
    }

    /// Builds a vector or a complex number from its parts.
    fn fill_lanes(&mut self, plan: &mut Plan, target: Target, cursor: &mut Cursor<'_>, span: Span) -> Result<u64> {
        let (element, count) = match *target.ty.kind() {
            TypeKind::Vector(vector) => (vector.element, vector.lanes as usize),
            TypeKind::Complex(part) => (part, 2),
            _ => return Err(Reported),
        };
        let mut lanes = Vec::with_capacity(count);
        while let (Some(item), true) = (cursor.items.first(), lanes.len() < count && cursor.designator().is_none()) {
            let value = match &item.value {
                Initializer::Expr(expr) => self.peek(cursor, expr)?,
                Initializer::List(list) => self.list_plan(element, list)?.scalar().ok_or(Reported)?,
            };
            cursor.advance();
            if lanes.is_empty() && value.ty.is_vector() {
                return self.fill_value(plan, target, value).map(|()| 0);
            }
            lanes.push(self.assign_convert(value, element, Assignment::Initializing)?.id);
        }
        lanes.resize(count, self.make(ExprKind::Constant(0), element, span).id);
        let value = self.make(ExprKind::Compose(lanes), target.ty.unqualified(), span);
        self.fill_value(plan, target, value).map(|()| 0)
    }

    /// Initialises members or elements in turn. A new list of designators belongs to the level that has the braces.
    fn fill_members(&mut self, plan: &mut Plan, target: Target, cursor: &mut Cursor<'_>, braced: bool) -> Result<u64> {
        let record = self.record_of(target.ty);
        let (mut next, mut extent, mut is_first) = (0, 0, true);
        while !cursor.items.is_empty() {
            let designator = cursor.designator();
            if designator.is_some() && !braced && !is_first {
                break;
            }
            let filled = match &record {
                Some(record) => self.fill_field(plan, target, record, next, cursor, braced && is_first)?,
                None => self.fill_elements(plan, target, next, cursor)?,
            };
            let Some(after) = filled else { break };
            (next, extent, is_first) = (after, extent.max(after), false);
        }
        Ok(extent)
    }

    /// Initialises the designated field, or else the one at `next`. Returns the next index, or nothing at the end.
    fn fill_field(
        &mut self,
        plan: &mut Plan,
        target: Target,
        record: &Record,
        next: u64,
        cursor: &mut Cursor<'_>,
        may_be_copy: bool,
    ) -> Result<Option<u64>> {
        let fields = &record.fields;
        let index = match cursor.designator() {
            Some(Designator::Field(name)) => {
                let direct = fields.iter().position(|field| field.name == Some(name.name));
                cursor.followed += usize::from(direct.is_some());
                let inside = |field: &crate::types::Field| {
                    field.name.is_none() && self.find_field(field.ty, name.name).is_some()
                };
                let Some(index) = direct.or_else(|| fields.iter().position(inside)) else {
                    bail!(
                        self,
                        name.span,
                        "field designator '{}' does not refer to any field in type {}",
                        name.name,
                        target.ty
                    );
                };
                index
            }
            Some(designator) => return Err(self.misplaced_designator(designator, target.ty)),
            None if let [InitializerItem { value: Initializer::Expr(only), .. }] = cursor.items
                && may_be_copy
                && self.is_cxx()
                && self.peek(cursor, only)?.ty.plain() == target.ty.plain() =>
            {
                return self.fill_one(plan, target, cursor).map(|()| None);
            }
            None if record.is_union && next > 0 => return Ok(None),
            None if let Some(index) = (next as usize..fields.len()).find(|&index| !fields[index].is_padding()) => index,
            None => return Ok(None),
        };
        if record.is_union && plan.active_members.insert((target.offset, target.ty.plain()), index) != Some(index) {
            plan.clear(target.offset * 8..(target.offset + record.layout.size) * 8);
        }
        let field = fields[index];
        self.fill_one(plan, Target { ty: field.ty, offset: target.offset + field.offset, bits: field.bits }, cursor)?;
        Ok(Some(index as u64 + 1))
    }

    /// Initialises the designated elements, or else the one at `next`. Returns the next index, or nothing at the end.
    fn fill_elements(
        &mut self,
        plan: &mut Plan,
        target: Target,
        next: u64,
        cursor: &mut Cursor<'_>,
    ) -> Result<Option<u64>> {
        let (element, length) = target.ty.as_array().ok_or(Reported)?;
        let size = self.size_of(element);
        let limit = if let Length::Fixed(count) = length { count } else { self.model.size_limit() / size.max(1) };
        let (first, last) = match cursor.designator() {
            Some(Designator::Index(index)) => self.designated_index(index, limit).map(|index| (index, index))?,
            Some(Designator::Range(first, last)) => {
                match (self.designated_index(first, limit)?, self.designated_index(last, limit)?) {
                    (low, high) if low > high => {
                        bail!(self, first.start(), "array designator range [{low}, {high}] is empty")
                    }
                    range => range,
                }
            }
            Some(designator) => return Err(self.misplaced_designator(designator, target.ty)),
            None if next >= limit => return Ok(None),
            None => (next, next),
        };
        cursor.followed += usize::from(cursor.designator().is_some());
        let (offset, age) = (target.offset + first * size, plan.count);
        let is_whole = cursor.designator().is_none();
        self.fill_one(plan, Target { ty: element, offset, bits: None }, cursor)?;
        if last > first {
            if is_whole {
                plan.clear((offset + size) * 8..(target.offset + (last + 1) * size) * 8);
            }
            self.repeat(plan, offset * 8..(offset + size) * 8, age, last - first, is_whole)?;
        }
        Ok(Some(last + 1))
    }

    /// Copies the entries made since `age` for one element to the `count` elements after it, evaluating each once.
    fn repeat(&mut self, plan: &mut Plan, element: Range<u64>, age: u32, count: u64, is_cleared: bool) -> Result<()> {
        let mut repeated = Vec::new();
        for (_, entry) in plan.entries.range_mut((element.start, 0)..(element.end, 0)).filter(|(key, _)| key.1 >= age) {
            if let Content::Value(value) = &mut entry.content {
                if is_cleared && self.known_bits(value.id) == Some(0) {
                    continue;
                }
                *value = self.reusable(*value, &mut plan.before);
            }
            repeated.push(entry.clone());
        }
        if count.saturating_mul(repeated.len() as u64).saturating_add(plan.count.into()) > REPETITION_LIMIT {
            bail!(self, plan.span, "range designators give too many values: the limit is {REPETITION_LIMIT}");
        }
        let size = (element.end - element.start) / 8;
        for entry in &repeated {
            for index in 1..=count {
                plan.add(Entry { offset: entry.offset + index * size, ..entry.clone() });
            }
        }
        Ok(())
    }

    fn designated_index(&mut self, written: &Expr, limit: u64) -> Result<u64> {
        match self.integer_constant(written)? {
            index @ ..0 => bail!(self, written.start(), "array designator value '{index}' is negative"),
            index if index >= limit.into() => {
                bail!(self, written.start(), "array designator index ({index}) exceeds array bounds ({limit})")
            }
            index => Ok(index as u64),
        }
    }
}

fn with_length(ty: Type, count: u64) -> Type {
    match ty.as_array() {
        Some((element, Length::Unknown)) => element.array(Length::Fixed(count)),
        _ => ty,
    }
}
