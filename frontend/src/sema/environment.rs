//! The file scope as a table of facts, and the narrow window through which a function body reads it.
//!
//! No [`Binding`] holds a position. A body must be checked again exactly when a key that it looked up has a different
//! binding, and this is what keeps a declaration edit from reaching the functions that do not use it.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::attributes::Usage;
use crate::Name;
use crate::description::{TagDefinition, UnitDescription};
use crate::hir::{Function, Initializer, Symbol};
use crate::intrinsics::{Catalogues, Direct, Judge};
use crate::types::{Enumeration, Record, TagId, Type};

/// All that checking a function body may ask.
pub trait Environment {
    /// The binding as it stands just after the function's own declarator.
    fn lookup(&self, key: Key) -> Option<Binding>;

    /// The value of the body's nth `__LINE__`, asked for only where a constant is needed.
    fn line(&self, index: u32) -> u32;

    fn judge(&self) -> &dyn Judge;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// An object, function, typedef, enumerator or namespace.
    Ordinary(Name),
    Tag(Name),
    Definition(TagId),
    /// How the function or object with this [`Global::identity`] links, once the whole unit has been read. It is
    /// unbound for a plain reference to another unit.
    Symbol(Name),
    /// The contents of the constant object with this identity.
    Contents(Name),
    /// The body of the `constexpr` function with this link name.
    Body(Name),
    /// The intrinsic catalogues whose headers have been included.
    Catalogues,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binding {
    Ordinary(Entity),
    Tag(Type),
    Record(Arc<Record>),
    Enum(Arc<Enumeration>),
    Symbol(Symbol),
    Contents(Arc<Initializer>),
    Body(Arc<Function>),
    Catalogues(Catalogues),
}

/// What an ordinary identifier denotes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entity {
    Typedef(Type),
    Enumerator(Type, i128),
    Global(Arc<Global>),
    /// Two or more functions, or one that is `overloadable`.
    Overloads(Arc<[Arc<Global>]>),
    /// An automatic variable, by its index among those of the function being checked.
    Variable(usize),
    Namespace,
    /// Something whose declaration was invalid.
    Invalid,
}

/// A function, or an object with static or thread storage.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// What all its declarations share: its name, mangled if need be, whatever asm label it has.
    pub identity: Name,
    /// Known at once for a declaration in a block; otherwise found under [`Key::Symbol`].
    pub symbol: Option<Symbol>,
    pub ty: Type,
    pub align: Option<u32>,
    /// The bits of a `const` arithmetic object with a constant initialiser.
    pub value: Option<u128>,
    /// The types and bits of the default arguments of the last parameters.
    pub defaults: Vec<(Type, u128)>,
    pub usage: Usage,
}

/// A point between two file-scope declarations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(u32);

/// Every binding that each key has had, so that a body can be checked against the scope as it stood.
#[derive(Debug, Default)]
pub struct FileScope {
    histories: FxHashMap<Key, SmallVec<[(Position, Binding); 1]>>,
    end: Position,
}

impl FileScope {
    pub fn lookup(&self, key: Key, position: Position) -> Option<Binding> {
        let history = self.histories.get(&key)?;
        history.iter().rev().find(|(since, _)| *since <= position).map(|(_, binding)| binding.clone())
    }

    pub fn describe(&self) -> UnitDescription {
        let (mut description, mut enumerations) = (UnitDescription::default(), Vec::new());
        for (&key, (since, binding)) in self.histories.iter().filter_map(|(key, history)| Some((key, history.last()?)))
        {
            match (key, binding) {
                (Key::Ordinary(name), Binding::Ordinary(Entity::Global(global))) if !global.ty.is_function() => {
                    let link_name = match self.lookup(Key::Symbol(global.identity), self.end) {
                        Some(Binding::Symbol(symbol)) => symbol.name,
                        _ => global.identity,
                    };
                    // Aliases and `asm` labels give an object several names.
                    let object = description.objects.entry(link_name).or_insert((name, global.ty));
                    *object = std::cmp::min_by_key(*object, (name, global.ty), |it| (it.0 != link_name, it.0));
                }
                (Key::Definition(tag), Binding::Record(record)) => {
                    description.definitions.insert(tag, TagDefinition::Record(record.clone()));
                }
                (Key::Definition(tag), Binding::Enum(enumeration)) => {
                    description.definitions.insert(tag, TagDefinition::Enumeration(enumeration.clone()));
                    enumerations.push((*since, enumeration.ty));
                }
                _ => {}
            }
        }
        enumerations.sort_unstable_by_key(|enumeration| enumeration.0);
        UnitDescription { enumerations: enumerations.into_iter().map(|(_, ty)| ty).collect(), ..description }
    }

    pub(super) fn end(&self) -> Position {
        self.end
    }

    pub(super) fn bind(&mut self, key: Key, binding: Binding) {
        let history = self.histories.entry(key).or_default();
        if history.last().is_none_or(|(_, last)| *last != binding) {
            self.end.0 += 1;
            history.push((self.end, binding));
        }
    }

    /// Binds a fact about the whole unit, which every position sees.
    pub(super) fn bind_throughout(&mut self, key: Key, binding: Binding) {
        self.histories.insert(key, SmallVec::from_buf([(Position::default(), binding)]));
    }
}

/// The scope as far as it has been read.
impl Environment for FileScope {
    fn lookup(&self, key: Key) -> Option<Binding> {
        self.lookup(key, self.end)
    }

    fn line(&self, _: u32) -> u32 {
        unreachable!("a body that uses __LINE__ is not checked during the skeleton pass")
    }

    fn judge(&self) -> &dyn Judge {
        &Direct
    }
}

impl Global {
    pub(super) fn new(identity: Name, ty: Type) -> Self {
        Self { identity, symbol: None, ty, align: None, value: None, defaults: Vec::new(), usage: Usage::default() }
    }
}
