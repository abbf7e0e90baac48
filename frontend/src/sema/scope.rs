//! Name lookup: block scopes first, then the file scope, then the names that are built in.

use rustc_hash::FxHashMap;

use super::cxx::Namespaces;
use super::environment::Entity;
use super::{Binding, Checker, DefinedFunction, Environment, File, Key, represent};
use crate::diagnostics::Anchor;
use crate::hir::LocalId;
use crate::source::Span;
use crate::syntax::Identifier;
use crate::types::{DataModel, Type};
use crate::{Name, Options};

/// The block and prototype scopes that are open.
#[derive(Default)]
pub(super) struct Scopes {
    pub ordinary: ScopedMap<Entity>,
    pub tags: ScopedMap<Type>,
    /// `__label__` declarations, by their index among the function's labels.
    pub labels: ScopedMap<usize>,
    pub variables: Vec<Variable>,
    /// The definitions of block-scope enumerations, and the number of block-scope tags so far.
    pub enumerations: Vec<std::sync::Arc<crate::types::Enumeration>>,
    pub tag_count: u32,
    pub depth: u32,
}

/// An automatic variable or a parameter.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub name: Identifier,
    pub ty: Type,
    pub local: LocalId,
    pub is_parameter: bool,
    pub is_register: bool,
    /// The register named by its asm label.
    pub register: Option<Name>,
    /// The bits of a `const` arithmetic variable with a constant initialiser.
    pub value: Option<u128>,
    /// An attribute excuses it from warnings about how it is used.
    pub may_be_unused: bool,
    pub is_initialized: bool,
    pub uses: Uses,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    pub mentions: u32,
    /// How many of the mentions only read it, and the first of those.
    pub reads: u32,
    pub first_read: Option<Span>,
    /// How many are the target of an assignment statement.
    pub writes: u32,
}

pub(super) struct ScopedMap<T> {
    entries: Vec<Entry<T>>,
    innermost: FxHashMap<Name, usize>,
}

struct Entry<T> {
    name: Identifier,
    value: T,
    depth: u32,
    hidden: Option<usize>,
}

impl Scopes {
    pub fn reserve(&mut self, count: usize) {
        self.ordinary.entries.reserve(count);
        self.ordinary.innermost.reserve(count);
        self.variables.reserve(count);
    }
}

impl<T> Default for ScopedMap<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), innermost: FxHashMap::default() }
    }
}

impl<T> ScopedMap<T> {
    fn entry(&self, name: Name) -> Option<&Entry<T>> {
        self.innermost.get(&name).map(|&index| &self.entries[index])
    }

    pub fn get(&self, name: Name) -> Option<&T> {
        self.entry(name).map(|entry| &entry.value)
    }

    pub fn insert(&mut self, name: Identifier, value: T, depth: u32) {
        let hidden = self.innermost.insert(name.name, self.entries.len());
        self.entries.push(Entry { name, value, depth, hidden });
    }

    #[inline]
    fn close(&mut self, depth: u32) {
        while let Some(entry) = self.entries.pop_if(|entry| entry.depth == depth) {
            match entry.hidden {
                Some(index) => self.innermost.insert(entry.name.name, index),
                None => self.innermost.remove(&entry.name.name),
            };
        }
    }
}

impl Variable {
    pub fn new(name: Identifier, ty: Type, local: LocalId) -> Self {
        Self {
            name,
            ty,
            local,
            is_parameter: false,
            is_register: false,
            register: None,
            value: None,
            may_be_unused: false,
            is_initialized: true,
            uses: Uses::default(),
        }
    }
}

/// Whether `name` names a type at file scope, as the body of `function` sees it.
pub fn is_type_name(options: &Options, environment: &dyn Environment, function: &DefinedFunction, name: Name) -> bool {
    names_type(options, &function.namespaces, name, |key| environment.lookup(key))
}

pub(super) fn names_type(
    options: &Options,
    namespaces: &Namespaces,
    name: Name,
    lookup: impl Fn(Key) -> Option<Binding>,
) -> bool {
    match namespaces.find(name, |name| lookup(Key::Ordinary(name))) {
        Some(binding) => matches!(binding, Binding::Ordinary(Entity::Typedef(_))),
        None => represent::builtin_type(&DataModel::new(options), options.language.language, name).is_some(),
    }
}

impl Checker<'_> {
    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.depth += 1;
        let result = check(self);
        let depth = self.scopes.depth;
        self.scopes.ordinary.close(depth);
        self.scopes.tags.close(depth);
        self.scopes.labels.close(depth);
        self.scopes.depth -= 1;
        result
    }

    pub(super) fn at_file_scope(&self) -> bool {
        self.scopes.depth == 0
    }

    pub(super) fn lookup(&self, key: Key) -> Option<Binding> {
        match &self.file {
            File::Building(unit) => unit.scope.lookup(key, unit.scope.end()),
            File::Built(environment) => environment.lookup(key),
        }
    }

    pub(super) fn find(&self, name: Name) -> Option<Entity> {
        if let Some(entity) = self.scopes.ordinary.get(name) {
            return Some(entity.clone());
        }
        match self.namespaces.find(name, |name| self.lookup(Key::Ordinary(name))) {
            Some(Binding::Ordinary(entity)) => Some(entity),
            _ => represent::builtin_type(&self.model, self.options.language.language, name).map(Entity::Typedef),
        }
    }

    pub(super) fn find_tag(&self, name: Name) -> Option<Type> {
        self.scopes.tags.get(name).copied().or_else(|| {
            match self.namespaces.find(name, |name| self.lookup(Key::Tag(name))) {
                Some(Binding::Tag(ty)) => Some(ty),
                _ => None,
            }
        })
    }

    /// What `name` denotes in the innermost scope alone.
    pub(super) fn find_here(&self, name: Name) -> Option<Entity> {
        if !self.at_file_scope() {
            let entry = self.scopes.ordinary.entry(name).filter(|entry| entry.depth == self.scopes.depth);
            return entry.map(|entry| entry.value.clone());
        }
        match self.lookup(Key::Ordinary(self.namespaces.qualify(name))) {
            Some(Binding::Ordinary(entity)) => Some(entity),
            _ => None,
        }
    }

    pub(super) fn find_tag_here(&self, name: Name) -> Option<Type> {
        if !self.at_file_scope() {
            let entry = self.scopes.tags.entry(name).filter(|entry| entry.depth == self.scopes.depth);
            return entry.map(|entry| entry.value);
        }
        match self.lookup(Key::Tag(self.namespaces.qualify(name))) {
            Some(Binding::Tag(ty)) => Some(ty),
            _ => None,
        }
    }

    pub(super) fn bind(&mut self, name: Identifier, entity: Entity) {
        match &mut self.file {
            File::Building(unit) if self.scopes.depth == 0 => {
                unit.scope.bind(Key::Ordinary(self.namespaces.qualify(name.name)), Binding::Ordinary(entity));
            }
            _ => self.scopes.ordinary.insert(name, entity, self.scopes.depth),
        }
    }

    pub(super) fn bind_tag(&mut self, name: Identifier, ty: Type) {
        match &mut self.file {
            File::Building(unit) if self.scopes.depth == 0 => {
                unit.scope.bind(Key::Tag(self.namespaces.qualify(name.name)), Binding::Tag(ty));
            }
            _ => self.scopes.tags.insert(name, ty, self.scopes.depth),
        }
        if self.is_cxx() && matches!(self.find_here(name.name), None | Some(Entity::Typedef(_))) {
            self.bind(name, Entity::Typedef(ty.named(name.name)));
        }
    }

    pub(super) fn bind_variable(&mut self, variable: Variable) -> usize {
        self.scopes.variables.push(variable);
        let index = self.scopes.variables.len() - 1;
        self.bind(variable.name, Entity::Variable(index));
        index
    }

    /// Where the visible declaration of `name` is, for a note.
    pub(super) fn declaration_of(&self, name: Name) -> Anchor {
        self.scopes.ordinary.entry(name).map_or(Anchor::Declaration(name), |entry| entry.name.span.into())
    }

    pub(super) fn redefinition(&mut self, name: Name, span: Span, detail: &str) -> super::Reported {
        self.error(span, format!("redefinition of '{name}'{detail}"));
        self.note(self.declaration_of(name), "previous definition is here")
    }

    /// The visible block-scope name that `name` may be a misspelling of.
    pub(super) fn similar_local(&self, name: Name) -> Option<&'static str> {
        let candidates = self.scopes.ordinary.entries.iter().map(|entry| entry.name.name.as_str());
        crate::target::suggestion(&name, candidates).filter(|_| name.len() > 3)
    }
}
