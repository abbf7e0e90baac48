//! What a debugger is told of the source: the names, C types and scopes that the checked tree leaves out.
//!
//! Code generation never reads a description, so renaming a variable compiles nothing. Places are tokens.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::hir::{LocalId, Symbol};
use crate::source::Span;
use crate::types::{DataModel, Enumeration, Length, Record, TagId, Type, TypeKind};
use crate::{Name, Options};

index_vec::define_index_type! {
    pub struct ScopeId = u32;
}

/// The file scope, as it stands at the end of the unit.
#[derive(Debug, Default)]
pub struct UnitDescription {
    /// The name as written and the type of each object, by its link name.
    pub objects: FxHashMap<Name, (Name, Type)>,
    pub definitions: FxHashMap<TagId, TagDefinition>,
    /// In source order. Their constants are of use even where no object has the type.
    pub enumerations: Vec<Type>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionDescription {
    /// As written.
    pub name: Name,
    pub token: Span,
    pub ty: Type,
    /// The first is the function's own. Each comes after its parent.
    pub scopes: index_vec::IndexVec<ScopeId, Scope>,
    /// In order of declaration, so the parameters come first.
    pub variables: Vec<VariableDescription>,
    /// The types that the body defines.
    pub definitions: Vec<(TagId, TagDefinition)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub first: Span,
    /// No later token of it has code.
    pub last: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VariableDescription {
    pub name: Name,
    pub token: Span,
    pub ty: Type,
    pub scope: ScopeId,
    pub storage: Storage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Parameter(LocalId),
    /// The local of a variable-length array holds its address.
    Automatic(LocalId),
    /// The number of elements of a variable-length array. It has no name.
    Length(LocalId),
    Static(Symbol),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TagDefinition {
    Record(Arc<Record>),
    Enumeration(Arc<Enumeration>),
}

impl Storage {
    pub fn local(self) -> Option<LocalId> {
        match self {
            Storage::Parameter(local) | Storage::Automatic(local) | Storage::Length(local) => Some(local),
            Storage::Static(_) => None,
        }
    }
}

impl FunctionDescription {
    /// Spells the element or member of a local that holds the byte at `offset`, as in `rows[2].sum`.
    pub fn spell(&self, local: LocalId, mut offset: u64, unit: &UnitDescription, options: &Options) -> Option<String> {
        let variable = self.variables.iter().find(|it| it.storage.local() == Some(local) && !it.name.is_empty())?;
        let record = |tag: TagId| {
            let own = self.definitions.iter().find(|(defined, _)| *defined == tag).map(|(_, definition)| definition);
            if let TagDefinition::Record(record) = own.or(unit.definitions.get(&tag))? { Some(&**record) } else { None }
        };
        let (model, mut text, mut ty) = (DataModel::new(options), variable.name.to_string(), variable.ty);
        loop {
            match *ty.kind() {
                TypeKind::Array(element, _) if let Some(size @ 1..) = size_of(element, &model, &record) => {
                    text += &format!("[{}]", offset / size);
                    (ty, offset) = (element, offset % size);
                }
                TypeKind::Record(tag)
                    if let Some(record) = record(tag).filter(|record| !record.is_union)
                        && let Some(field) = record.fields.iter().rfind(|field| field.offset <= offset) =>
                {
                    text.extend(field.name.map(|name| format!(".{name}")));
                    (ty, offset) = (field.ty, offset - field.offset);
                }
                _ => return Some(text),
            }
        }
    }
}

fn size_of<'a>(ty: Type, model: &DataModel, record: &dyn Fn(TagId) -> Option<&'a Record>) -> Option<u64> {
    Some(match *ty.kind() {
        TypeKind::Int(kind) | TypeKind::Enum(_, Some(kind)) => (model.int(kind).bits / 8).into(),
        TypeKind::Float(kind) => model.float(kind).size().into(),
        TypeKind::Pointer(_) => model.target.pointer_size().into(),
        TypeKind::Record(tag) => record(tag)?.layout.size,
        TypeKind::Array(element, Length::Fixed(count)) => size_of(element, model, record)? * count,
        TypeKind::Vector(it) => (size_of(it.element, model, record)? * u64::from(it.lanes)).next_power_of_two(),
        _ => return None,
    })
}
