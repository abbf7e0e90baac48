//! What C-like C++ adds to C: namespaces, overloads and mangled names.

mod mangle;
mod overload;

use std::sync::Arc;

pub(super) use mangle::mangle;

use crate::Name;
use crate::types::FunctionType;

const UNNAMED: &str = "_GLOBAL__N_1";

/// Where a declaration stands. The file scope is flat: a member of a namespace is bound under its qualified name.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Namespaces {
    current: Option<Name>,
    /// The enclosing namespaces, innermost first.
    enclosing: Arc<[Name]>,
    /// Those of `using namespace`, which are searched last.
    used: Arc<[Name]>,
}

fn joined(namespace: Name, name: &str) -> Name {
    Name::new(&format!("{namespace}::{name}"))
}

impl Namespaces {
    /// The name under which a declaration of `name` here is bound.
    pub fn qualify(&self, name: Name) -> Name {
        self.current.map_or(name, |namespace| joined(namespace, &name))
    }

    pub fn is_unnamed(&self) -> bool {
        self.current.is_some_and(|namespace| namespace.contains(UNNAMED))
    }

    /// Tries each qualified name that `name` may stand for here, in order.
    pub fn find<T>(&self, name: Name, lookup: impl Fn(Name) -> Option<T>) -> Option<T> {
        if self.current.is_none()
            && let Some(found) = lookup(name)
        {
            return Some(found);
        }
        self.find_elsewhere(name, &lookup)
    }

    #[inline(never)]
    fn find_elsewhere<T>(&self, name: Name, lookup: &dyn Fn(Name) -> Option<T>) -> Option<T> {
        let among = |namespaces: &[Name], name| namespaces.iter().find_map(|&it| lookup(joined(it, name)));
        if let Some(global) = name.strip_prefix("::") {
            return lookup(Name::new(global)).or_else(|| among(&self.used, global));
        }
        let in_file_scope = || self.current.and_then(|_| lookup(name));
        among(&self.enclosing, &name).or_else(in_file_scope).or_else(|| among(&self.used, &name))
    }

    /// The state after a namespace closes, and the state inside it.
    pub fn opening(&self, name: Option<Name>) -> (Self, Self) {
        let qualified = self.qualify(name.unwrap_or_else(|| Name::new(UNNAMED)));
        let enclosing = [qualified].into_iter().chain(self.enclosing.iter().copied()).collect();
        let after = if name.is_some() { self.clone() } else { self.using(qualified) };
        (after, Self { current: Some(qualified), enclosing, used: self.used.clone() })
    }

    pub fn using(&self, namespace: Name) -> Self {
        Self { used: self.used.iter().copied().chain([namespace]).collect(), ..self.clone() }
    }
}

/// Whether two functions of one name are the same function rather than overloads.
pub(super) fn same_parameters(first: &FunctionType, second: &FunctionType) -> bool {
    first.variadic == second.variadic
        && first.parameters.len() == second.parameters.len()
        && first.parameters.iter().zip(&second.parameters).all(|(first, second)| first.same(*second))
}
