//! From C types to their sizes and their representations in the checked tree; and the types that are built in.

use std::sync::Arc;

use super::{Binding, Checker, Key, Result};
use crate::hir::{self, Scalar};
use crate::options::Language;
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
}
