//! From C types to their sizes and their representations in the checked tree; and the types that are built in.

use std::sync::Arc;

use super::{Binding, Checker, Key, Result};
use crate::hir::{self, Aggregate, Buffer, Leaf, Scalar};
use crate::options::{Language, StackProtector};
use crate::source::Span;
use crate::target::Arch;
use crate::types::{
    DataModel, Enumeration, FieldRequest, IntKind, Layout, Length, Record, RecordRequest, ScalableElement,
    ScalableType, TagId, TagKind, TagOrigin, Type, TypeKind, VectorFlavor,
};
use crate::{Name, name};

/// The typedef names that need no declaration.
pub(super) fn builtin_type(model: &DataModel, language: Language, name: Name) -> Option<Type> {
    let ty = match name.as_str() {
        "__builtin_va_list" => va_list_type(model),
        "__int128_t" if model.target.has_int128() => Type::int(IntKind::Int128),
        "__uint128_t" if model.target.has_int128() => Type::int(IntKind::UnsignedInt128),
        "wchar_t" if language.is_cxx() => model.wchar_type(),
        "char16_t" if language.is_cxx() => Type::int(IntKind::UnsignedShort),
        "char32_t" if language.is_cxx() => Type::UNSIGNED,
        text if model.target.arch == Arch::AArch64 => {
            return Some(Type::new(TypeKind::Scalable(ScalableType::from_builtin_name(text)?)));
        }
        _ => return None,
    };
    Some(ty.named(name))
}

fn va_list_tag(model: &DataModel) -> TagId {
    let name = if model.target.arch == Arch::X86_64 { name!("__va_list_tag") } else { name!("std::__va_list") };
    TagId { kind: TagKind::Struct, name: Some(name), origin: TagOrigin::File }
}

pub(super) fn va_list_type(model: &DataModel) -> Type {
    let record = Type::new(TypeKind::Record(va_list_tag(model)));
    match model.target.arch {
        Arch::X86_64 => record.array(Length::Fixed(1)),
        Arch::AArch64 | Arch::Arm => record,
        Arch::Nvptx64 => Type::CHAR.pointer(),
    }
}

fn va_list_record(model: &DataModel) -> Option<Record> {
    let (int, unsigned, pointer) = (Type::INT, Type::UNSIGNED, Type::VOID.pointer());
    let members: &[_] = match model.target.arch {
        Arch::X86_64 => &[
            ("gp_offset", unsigned),
            ("fp_offset", unsigned),
            ("overflow_arg_area", pointer),
            ("reg_save_area", pointer),
        ],
        Arch::AArch64 => &[
            ("__stack", pointer),
            ("__gr_top", pointer),
            ("__vr_top", pointer),
            ("__gr_offs", int),
            ("__vr_offs", int),
        ],
        Arch::Arm | Arch::Nvptx64 => &[("__ap", pointer)],
    };
    let members = members.iter().map(|&(name, ty)| {
        let size = if ty == pointer { model.target.pointer_size() } else { 4 };
        let layout = Layout { size: size.into(), align: size.into() };
        FieldRequest { name: Some(Name::new(name)), ty, layout, width: None, aligned: None, packed: false }
    });
    Record::lay_out(model, &RecordRequest::default(), &members.collect::<Vec<_>>())
}

impl Checker<'_> {
    /// The definition of a struct or union, if it is complete here.
    pub(super) fn record(&mut self, tag: TagId) -> Option<Arc<Record>> {
        if let Some(record) = self.records.get(&tag) {
            return Some(record.clone());
        }
        let record = match tag.origin {
            TagOrigin::Block(_) => return None,
            _ if tag == va_list_tag(&self.model) => Arc::new(va_list_record(&self.model)?),
            _ if let Some(Binding::Record(record)) = self.lookup(Key::Definition(tag)) => record,
            _ => return None,
        };
        self.records.insert(tag, record.clone());
        Some(record)
    }

    #[inline]
    pub(super) fn record_of(&mut self, ty: Type) -> Option<Arc<Record>> {
        self.record(ty.as_record()?)
    }

    pub(super) fn enumeration(&self, tag: TagId) -> Option<Arc<Enumeration>> {
        match tag.origin {
            TagOrigin::Block(_) => self.scopes.enumerations.iter().find(|found| found.ty.tag() == Some(tag)).cloned(),
            _ if let Some(Binding::Enum(enumeration)) = self.lookup(Key::Definition(tag)) => Some(enumeration),
            _ => None,
        }
    }

    /// Fills in the underlying type of an enumeration that was named before it was defined.
    #[inline]
    pub(super) fn completed(&self, ty: Type) -> Type {
        if let TypeKind::Enum(tag, None) = ty.kind() { self.completed_enumeration(ty, *tag) } else { ty }
    }

    #[cold]
    fn completed_enumeration(&self, ty: Type, tag: TagId) -> Type {
        self.enumeration(tag).map_or(ty, |found| found.ty.qualified(ty.qualifiers()))
    }

    /// The size and alignment of a complete object type of constant size.
    pub(super) fn layout(&mut self, ty: Type) -> Option<Layout> {
        let natural = |size: u64| Layout { size, align: size as u32 };
        let mut layout = match *self.completed(ty).kind() {
            TypeKind::Int(kind) | TypeKind::Enum(_, Some(kind)) => natural((self.model.int(kind).bits / 8).into()),
            TypeKind::Float(kind) => natural(self.model.float(kind).size().into()),
            TypeKind::Complex(part) => self.layout(part).map(|part| Layout { size: part.size * 2, ..part })?,
            TypeKind::Pointer(_) | TypeKind::Reference(_) | TypeKind::Nullptr => {
                natural(self.model.target.pointer_size().into())
            }
            TypeKind::Record(tag) if let Some(record) = self.records.get(&tag) => record.layout,
            TypeKind::Record(tag) => self.record(tag)?.layout,
            TypeKind::Array(element, Length::Fixed(count)) => {
                let element = self.layout(element)?;
                Layout { size: element.size.checked_mul(count)?, ..element }
            }
            TypeKind::Vector(vector) => {
                let size = (self.layout(vector.element)?.size * u64::from(vector.lanes)).next_power_of_two();
                let align = match vector.flavor {
                    VectorFlavor::FixedPredicate => 2,
                    _ => self.model.target.vector_alignment(size) as u32,
                };
                Layout { size, align }
            }
            TypeKind::Error => natural(4),
            _ => return None,
        };
        if ty.is_atomic() && !ty.is_array() && layout.size <= 2 * u64::from(self.model.target.pointer_size()) {
            layout = natural(layout.size.next_power_of_two());
        }
        layout.align = ty.declared_alignment().unwrap_or(layout.align);
        Some(layout)
    }

    pub(super) fn size_of(&mut self, ty: Type) -> u64 {
        self.layout(ty).map_or(0, |layout| layout.size)
    }

    /// The alignment of any type: 1 where nothing is known.
    pub(super) fn align_of(&mut self, ty: Type) -> u32 {
        match *ty.kind() {
            _ if let Some(align) = ty.declared_alignment() => align,
            TypeKind::Array(element, _) => self.align_of(element),
            TypeKind::Scalable(ScalableType { element, .. }) => {
                if matches!(element, ScalableElement::Predicate | ScalableElement::Counter) { 2 } else { 16 }
            }
            _ => self.layout(ty).map_or(1, |layout| layout.align),
        }
    }

    /// Whether objects of this type can be made: it is complete, of variable length, or sizeless.
    #[inline]
    pub(super) fn is_complete(&mut self, ty: Type) -> bool {
        match *ty.kind() {
            TypeKind::Array(_, length) => length != Length::Unknown,
            TypeKind::Int(_) | TypeKind::Pointer(_) | TypeKind::Scalable(_) => true,
            _ => self.layout(ty).is_some(),
        }
    }

    /// Reports "`what` 'T'" unless the type is complete.
    pub(super) fn require_complete(&mut self, ty: Type, span: Span, what: &str) -> Result<()> {
        if !self.is_complete(ty) {
            bail!(self, span, "{what} {ty}");
        }
        Ok(())
    }

    pub(super) fn is_signed(&self, ty: Type) -> bool {
        ty.int_kind().is_some_and(|kind| self.model.int(kind).is_signed)
    }

    /// The width of an integer type, or 0.
    pub(super) fn width(&self, ty: Type) -> u32 {
        ty.int_kind().map_or(0, |kind| self.model.int(kind).bits.into())
    }

    #[inline(always)]
    pub(super) fn represent(&mut self, ty: Type) -> hir::Type {
        match *ty.kind() {
            TypeKind::Pointer(_) => hir::Type::Pointer,
            TypeKind::Int(kind) if kind != IntKind::Bool => hir::Type::Int(self.model.int(kind)),
            _ => self.represent_any(ty),
        }
    }

    #[inline(never)]
    fn represent_any(&mut self, ty: Type) -> hir::Type {
        let ty = self.completed(ty);
        match *ty.kind() {
            _ if ty.is_bool() => hir::Type::Bool,
            TypeKind::Error | TypeKind::Void | TypeKind::Function(_) => hir::Type::Void,
            TypeKind::Int(_) | TypeKind::Enum(..) | TypeKind::Float(_) => self.scalar(ty).into(),
            TypeKind::Complex(part) => hir::Type::Complex(self.scalar(part)),
            TypeKind::Pointer(_) | TypeKind::Reference(_) | TypeKind::Nullptr => hir::Type::Pointer,
            TypeKind::Vector(vector) => {
                hir::Type::Vector { element: self.scalar(vector.element), lanes: vector.lanes as u16 }
            }
            TypeKind::Scalable(ScalableType { element, count }) => match self.scalable_element(element) {
                Some(element) => hir::Type::Scalable { element: self.scalar(element), count },
                None if element == ScalableElement::Predicate => hir::Type::Predicate { count },
                None => hir::Type::PredicateCounter,
            },
            TypeKind::Record(_) | TypeKind::Array(..) => hir::Type::Aggregate(self.aggregate(ty)),
        }
    }

    /// The C type of an SVE data vector's lanes.
    pub(super) fn scalable_element(&self, element: ScalableElement) -> Option<Type> {
        match element {
            ScalableElement::Int { bits, signed } => self.model.int_of_width(bits.into(), signed).map(Type::int),
            ScalableElement::Float(kind) => Some(Type::float(kind)),
            ScalableElement::Predicate | ScalableElement::Counter => None,
        }
    }

    fn scalar(&self, ty: Type) -> Scalar {
        match ty.float_kind() {
            Some(kind) => Scalar::Float(self.model.float(kind)),
            None => Scalar::Int(self.model.int(ty.int_kind().unwrap_or(IntKind::Int))),
        }
    }

    fn aggregate(&mut self, ty: Type) -> Arc<Aggregate> {
        let ty = ty.plain();
        if let Some(aggregate) = self.aggregates.get(&ty) {
            return aggregate.clone();
        }
        let layout = self.layout(ty);
        let Layout { size, align } = layout.unwrap_or(Layout { size: 0, align: 1 });
        let record = self.record_of(ty);
        let mut leaves = Vec::new();
        let is_pure_scalable = self.options.language.sve_bits.is_some()
            && matches!(self.scalable_members(ty), Some(1..=Aggregate::SCALABLE_LEAF_LIMIT));
        if size <= Aggregate::LEAF_LIMIT || is_pure_scalable {
            self.collect_leaves(ty, 0, &mut leaves);
        }
        let natural_align = record.as_ref().map_or(align, |record| record.natural_align);
        let has_flexible_array = record.is_some_and(|record| record.has_flexible_array);
        let buffer = self.buffer(ty);
        let aggregate =
            Arc::new(Aggregate { size, align, natural_align, has_flexible_array, is_pure_scalable, buffer, leaves });
        if layout.is_some() {
            self.aggregates.insert(ty, aggregate.clone());
        }
        aggregate
    }

    /// How many fixed-length SVE vectors and predicates make up a type, if nothing else does.
    fn scalable_members(&mut self, ty: Type) -> Option<u64> {
        if let Some((element, length)) = ty.as_array() {
            let Length::Fixed(count) = length else { return None };
            return if count == 0 { Some(0) } else { self.scalable_members(element)?.checked_mul(count) };
        }
        let Some(tag) = ty.as_record() else { return self.passed_type(ty).is_sizeless().then_some(1) };
        let record = self.record(tag)?;
        if tag.kind == TagKind::Union && record.layout.size > 0 {
            return None;
        }
        let mut members = record.fields.iter().filter(|field| !field.is_padding());
        members.try_fold(0, |count, field| self.scalable_members(field.ty)?.checked_add(count))
    }

    fn buffer(&mut self, ty: Type) -> Option<Buffer> {
        let hardening = self.options.code.hardening;
        if hardening.stack_protector == StackProtector::None {
            return None;
        }
        let within = |checker: &mut Self, member| match checker.represent(member) {
            hir::Type::Aggregate(aggregate) => aggregate.buffer,
            _ => None,
        };
        let Some((mut element, _)) = ty.as_array() else {
            return self.record_of(ty)?.fields.iter().filter_map(|field| within(self, field.ty)).max();
        };
        while let Some((inner, _)) = element.as_array() {
            element = inner;
        }
        let is_large = self.size_of(ty) >= hardening.large_buffer.unwrap_or(8).into();
        match (hardening.stack_protector >= StackProtector::Strong, is_large) {
            (true, true) => Some(Buffer::Large),
            (true, false) => Some(Buffer::Small),
            (false, true) if self.width(element) == 8 => Some(Buffer::Large),
            (false, _) => within(self, element),
        }
    }

    /// Takes a member's leaves from its own representation, and each only once, since unions of unions multiply them.
    fn add_leaves(&mut self, member: Type, offset: u64, leaves: &mut Vec<Leaf>) {
        if !member.is_record() {
            return self.collect_leaves(member, offset, leaves);
        }
        for leaf in &self.aggregate(member).leaves {
            let leaf = Leaf { offset: leaf.offset + offset as u32, ty: leaf.ty.clone() };
            if !leaves.contains(&leaf) {
                leaves.push(leaf);
            }
        }
    }

    fn collect_leaves(&mut self, ty: Type, offset: u64, leaves: &mut Vec<Leaf>) {
        if let Some((element, length)) = ty.as_array() {
            let size = self.size_of(element);
            if let (Length::Fixed(count), 1..) = (length, size) {
                (0..count).for_each(|index| self.add_leaves(element, offset + index * size, leaves));
            }
        } else if ty.is_record() {
            for field in self.record_of(ty).iter().flat_map(|record| &record.fields) {
                let offset = offset + field.offset;
                let Some(bits) = field.bits else {
                    self.add_leaves(field.ty, offset, leaves);
                    continue;
                };
                // System V ignores unnamed bit-fields; to the Arm conventions they are members like any other.
                if bits.width > 0 && !(field.is_padding() && self.model.target.arch == Arch::X86_64) {
                    let bytes =
                        u32::from(bits.offset) / 8..(u32::from(bits.offset) + u32::from(bits.width)).div_ceil(8);
                    leaves
                        .extend(bytes.map(|byte| Leaf { offset: offset as u32 + byte, ty: hir::Type::int(8, false) }));
                }
            }
        } else {
            let ty = self.passed_type(ty);
            leaves.push(Leaf { offset: offset as u32, ty: self.represent(ty) });
        }
    }
}
