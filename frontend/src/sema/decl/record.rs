//! Tags, and the definitions of structs and unions (C17 6.7.2.1 and 6.7.2.3).

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::Name;
use crate::sema::attributes::Attributes;
use crate::sema::{Binding, Checker, File, Key, Reported, Result};
use crate::source::Span;
use crate::syntax::{Expr, FieldDeclarator, Identifier, Member, RecordSpecifier, Specifiers, TypeSpecifier};
use crate::types::{FieldRequest, Layout, Length, Record, RecordRequest, TagId, TagKind, TagOrigin, Type, TypeKind};

/// The members read so far.
#[derive(Default)]
struct Members {
    requests: Vec<FieldRequest>,
    /// With those of anonymous members.
    names: FxHashSet<Name>,
    flexible: Option<(Identifier, Type)>,
}

fn record_kind(record: &RecordSpecifier) -> TagKind {
    if record.is_union { TagKind::Union } else { TagKind::Struct }
}

impl Checker<'_> {
    /// Handles `struct S;`, which declares a new type even where an outer one is visible.
    pub(super) fn forward_declaration(&mut self, specifiers: &Specifiers) -> bool {
        let Some(TypeSpecifier::Record(record)) = &specifiers.named else { return false };
        let is_forward = record.members.is_none() && specifiers.keywords.is_empty();
        is_forward && self.tagged_type(record_kind(record), record.tag, true).is_ok()
    }

    /// The type that a tag refers to, which is declared if it is new. With `here`, outer scopes do not count.
    pub(super) fn tagged_type(&mut self, kind: TagKind, name: Option<Identifier>, here: bool) -> Result<Type> {
        let found = name.and_then(|name| if here { self.find_tag_here(name.name) } else { self.find_tag(name.name) });
        if let (Some(ty), Some(name)) = (found, name) {
            if ty.tag().is_some_and(|tag| tag.kind != kind) {
                bail!(self, name.span, "use of '{}' with tag type that does not match previous declaration", name.name);
            }
            return Ok(ty);
        }
        let tag = self.new_tag(kind, name.map(|name| name.name));
        let ty = Type::new(if kind == TagKind::Enum { TypeKind::Enum(tag, None) } else { TypeKind::Record(tag) });
        let Some(name) = name else { return Ok(ty) };
        if self.mode.prototype && !self.is_cxx() {
            warning!(
                self,
                Visibility,
                name.span,
                "declaration of '{tag}' will not be visible outside of this function"
            );
        }
        if tag.origin == TagOrigin::File {
            // In C++, a tag that a prototype introduces belongs to the enclosing namespace.
            let depth = std::mem::take(&mut self.scopes.depth);
            self.bind_tag(name, ty);
            self.scopes.depth = depth;
        } else {
            self.bind_tag(name, ty);
        }
        Ok(ty)
    }

    fn new_tag(&mut self, kind: TagKind, name: Option<Name>) -> TagId {
        let is_global = self.at_file_scope() || self.is_cxx();
        match (&mut self.file, name) {
            (File::Building(_), Some(name)) if is_global => {
                TagId { kind, name: Some(self.namespaces.qualify(name)), origin: TagOrigin::File }
            }
            (File::Building(unit), _) => TagId { kind, name, origin: unit.next_unnamed_type() },
            (File::Built(_), _) => {
                self.scopes.tag_count += 1;
                TagId { kind, name, origin: TagOrigin::Block(self.scopes.tag_count) }
            }
        }
    }

    pub(super) fn record_specifier(&mut self, record: &RecordSpecifier) -> Result<Type> {
        let ty = self.tagged_type(record_kind(record), record.tag, record.members.is_some())?;
        let (Some(members), Some(tag)) = (&record.members, ty.tag()) else { return Ok(ty) };
        let span = record.tag.map_or(record.span, |name| name.span);
        if let (Some(_), Some(name)) = (self.record(tag), record.tag) {
            bail!(self, span, "redefinition of '{}'", name.name);
        }
        let mut attributes = Attributes::default();
        self.read_attributes(&record.attributes, &mut attributes);
        let mut read = Members::default();
        for member in members {
            match member {
                Member::StaticAssert(assertion) => self.static_assert(assertion),
                Member::Fields(specifiers, declarators) => self.member_declaration(specifiers, declarators, &mut read),
            }
        }
        if let (Some(_), Some(name)) = (self.record(tag), record.tag) {
            bail!(self, span, "nested redefinition of '{}'", name.name);
        }
        let request = RecordRequest {
            is_union: record.is_union,
            packed: attributes.packed,
            aligned: attributes.aligned,
            pack: record.pack,
            never_empty: self.is_cxx(),
        };
        let Some(mut laid_out) = Record::lay_out(&self.model, &request, &read.requests) else {
            bail!(self, span, "type {ty} is too large");
        };
        laid_out.may_alias |= attributes.may_alias;
        laid_out.has_flexible_array = read.flexible.is_some();
        laid_out.is_transparent = attributes.transparent_union && record.is_union && !read.requests.is_empty();
        for member in &read.requests {
            let inner = self.record_of(member.ty.innermost_element());
            laid_out.has_const_member |= member.ty.is_const() || inner.as_ref().is_some_and(|it| it.has_const_member);
            laid_out.has_flexible_array |= member.ty.is_record() && inner.is_some_and(|it| it.has_flexible_array);
        }
        self.define_record(tag, laid_out);
        Ok(ty)
    }

    fn define_record(&mut self, tag: TagId, record: Record) {
        let record = Arc::new(record);
        if let File::Building(unit) = &mut self.file {
            unit.scope.bind(Key::Definition(tag), Binding::Record(record.clone()));
        }
        self.note_definition(tag, || crate::description::TagDefinition::Record(record.clone()));
        self.records.insert(tag, record);
    }

    pub(super) fn make_transparent(&mut self, ty: Type, span: Span) {
        match (ty.as_record(), self.record_of(ty)) {
            (Some(tag), Some(record)) if record.is_union && !record.fields.is_empty() => {
                self.define_record(tag, Record { is_transparent: true, ..(*record).clone() });
            }
            _ => warning!(self, IgnoredAttributes, span, "'transparent_union' attribute only applies to unions"),
        }
    }

    fn member_declaration(&mut self, specifiers: &Specifiers, declarators: &[FieldDeclarator], read: &mut Members) {
        let specified = self.specifiers(specifiers);
        if specified.storage.is_some() {
            let message = match self.is_cxx() {
                true => "vcc does not support static members or nested typedefs",
                false => "type name does not allow storage class to be specified",
            };
            self.error(specifiers.span, message);
        }
        if declarators.is_empty() {
            match (&specifiers.named, specified.ty) {
                (Some(TypeSpecifier::Record(record)), Some(ty)) if record.tag.is_none() => {
                    self.add_member(None, ty, None, &specified.attributes, record.span, read).ok();
                }
                (Some(TypeSpecifier::Enum(_) | TypeSpecifier::Error), _) => {}
                (Some(TypeSpecifier::Record(_)), _) if self.is_cxx() => {}
                _ => warning!(self, MissingDeclarations, specifiers.span, "declaration does not declare anything"),
            }
        }
        for FieldDeclarator { declarator, width } in declarators {
            let added = self.declarator(&specified, declarator).and_then(|declared| {
                let span = declarator.span;
                self.add_member(declarator.name, declared.ty, width.as_ref(), &declared.attributes, span, read)
            });
            if added.is_err() && declarator.name.is_some_and(|name| read.names.insert(name.name)) {
                let (name, layout) = (declarator.declared_name(), Layout { size: 4, align: 4 });
                read.requests.push(FieldRequest {
                    name,
                    ty: Type::ERROR,
                    layout,
                    width: None,
                    aligned: None,
                    packed: false,
                });
            }
        }
    }

    fn add_member(
        &mut self,
        name: Option<Identifier>,
        ty: Type,
        width: Option<&Expr>,
        attributes: &Attributes,
        span: Span,
        read: &mut Members,
    ) -> Result<()> {
        if let Some((flexible, array)) = read.flexible.take() {
            self.error(
                flexible.span,
                format!("flexible array member '{}' with type {array} is not at the end of struct", flexible.name),
            );
        }
        let layout = match ty.kind() {
            TypeKind::Error => return Err(Reported),
            TypeKind::Function(_) if self.is_cxx() => bail!(self, span, "vcc does not support member functions"),
            TypeKind::Function(_) => bail!(self, span, "field {} declared as a function", quoted(name)),
            TypeKind::Scalable(_) => bail!(self, span, "field has sizeless type {ty}"),
            _ if ty.is_variably_modified() => bail!(
                self,
                span,
                "fields must have a constant size: 'variable length array in structure' extension will \
                 never be supported"
            ),
            TypeKind::Array(_, Length::Unknown) => {
                read.flexible = name.map(|name| (name, ty));
                Layout { size: 0, align: self.align_of(ty) }
            }
            _ if let Some(layout) = self.layout(ty) => layout,
            _ => bail!(self, span, "field has incomplete type {ty}"),
        };
        let width = width.map(|width| self.bit_field_width(name, ty, width, span)).transpose()?;
        self.claim_names(name.map(|name| name.name), ty, span, read)?;
        let (aligned, packed) = (attributes.aligned, attributes.packed);
        read.requests.push(FieldRequest { name: name.map(|name| name.name), ty, layout, width, aligned, packed });
        Ok(())
    }

    fn claim_names(&mut self, name: Option<Name>, ty: Type, span: Span, read: &mut Members) -> Result<()> {
        match name {
            Some(name) if !read.names.insert(name) => bail!(self, span, "duplicate member '{name}'"),
            Some(_) => Ok(()),
            None => self
                .record_of(ty)
                .iter()
                .flat_map(|record| &record.fields)
                .try_for_each(|field| self.claim_names(field.name, field.ty, span, read)),
        }
    }

    fn bit_field_width(&mut self, name: Option<Identifier>, ty: Type, width: &Expr, span: Span) -> Result<u8> {
        let subject = if name.is_some() { format!("bit-field {}", quoted(name)) } else { "anonymous bit-field".into() };
        if !ty.is_integer() || ty.is_atomic() {
            bail!(self, span, "{subject} has non-integral type {ty}");
        }
        let limit = if ty.is_bool() { 1 } else { self.width(ty) };
        match self.integer_constant(width)? {
            width @ ..0 => bail!(self, span, "{subject} has negative width ({width})"),
            0 if name.is_some() => bail!(self, span, "named {subject} has zero width"),
            width if width > limit.into() => {
                let unit = if limit == 1 { "bit" } else { "bits" };
                bail!(self, span, "width of {subject} ({width} bits) exceeds the width of its type ({limit} {unit})")
            }
            width => Ok(width as u8),
        }
    }
}

fn quoted(name: Option<Identifier>) -> String {
    name.map_or(String::new(), |name| format!("'{}'", name.name))
}
