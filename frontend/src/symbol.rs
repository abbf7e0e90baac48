//! What the linker is told about a function or an object. The checked tree and the IR share these types.

use serde::{Deserialize, Serialize};

use crate::Name;

/// A reference to a symbol, with every fact that changes the code which refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// The name in the object file. Names that start with `.L` stay out of the symbol table.
    pub name: Name,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// Whether the definition is sure to be in the same executable or shared object, so that no GOT or PLT is needed.
    pub binds_locally: bool,
    /// The function or file-scope object whose definition holds this one: set for literals and static locals.
    pub owner: Option<Name>,
}

impl Symbol {
    /// A function of the C library or the compiler's run-time library.
    pub fn runtime_function(name: Name) -> Symbol {
        Symbol {
            name,
            kind: SymbolKind::Function,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            binds_locally: false,
            owner: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Function,
    Data(AddressSpace),
    ThreadLocal(TlsModel),
}

/// Where an object lives on a GPU. On a CPU everything is `Global`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressSpace {
    Global,
    Shared,
    Constant,
}

/// Ordered from the most general to the cheapest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linkage {
    Internal,
    External,
    /// May be replaced by another definition or, if undefined, be null.
    Weak,
    /// A tentative definition under `-fcommon`.
    Common,
    /// A C inline definition (C17 6.7.4): the body may be inlined, but the symbol is defined elsewhere.
    InlineOnly,
    /// A C++ inline function: may be inlined, and is emitted as a weak symbol where it is still used.
    LinkOnce,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
}
