//! What a debugger is told of the source: the names, C types and scopes that the checked tree leaves out.
//!
//! Code generation never reads a description, so renaming a variable compiles nothing. Places are tokens.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::Name;
use crate::hir::{LocalId, Symbol};
use crate::source::Span;
use crate::types::{Enumeration, Record, TagId, Type};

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
    pub fn name_of(&self, local: LocalId) -> Option<Name> {
        let variable = self.variables.iter().find(|variable| variable.storage.local() == Some(local))?;
        Some(variable.name).filter(|name| !name.is_empty())
    }
}
