//! Why a function has to be looked at again.

use std::fmt;

use crate::{Name, sema::Key};

/// The more telling reasons come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    New,
    Body,
    Macro(Name),
    /// A structure, union or enumeration, as it would be written.
    Type(String),
    /// A typedef, prototype, object or enumerator.
    Declaration(Name),
    Headers,
    Line,
}

impl Reason {
    pub(super) fn for_key(key: Key) -> Self {
        match key {
            Key::Ordinary(name) | Key::Symbol(name) | Key::Contents(name) | Key::Body(name) => Self::Declaration(name),
            Key::Tag(name) => Self::Type(name.to_string()),
            Key::Definition(tag) => Self::Type(tag.to_string()),
            Key::Catalogues => Self::Headers,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::New => write!(formatter, "it is new"),
            Self::Body => write!(formatter, "its body changed"),
            Self::Macro(name) => write!(formatter, "macro '{name}' changed"),
            Self::Type(name) => write!(formatter, "type '{name}' changed"),
            Self::Declaration(name) => write!(formatter, "the declaration of '{name}' changed"),
            Self::Headers => write!(formatter, "the intrinsic headers changed"),
            Self::Line => write!(formatter, "its __LINE__ changed"),
        }
    }
}
