//! Symbols: what code must know about a function or object in order to refer to it.

use crate::Name;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// The name that the linker sees, after asm labels and mangling.
    pub name: Name,
    /// For a static local or a literal, the link name of the file-scope definition that holds it. Its own name is
    /// unique in the unit and depends on that definition alone: `OWNER.count`, `OWNER.str.0`.
    pub owner: Option<Name>,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// Whether this unit defines it, before or after the reference.
    pub is_defined: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Function,
    Object(AddressSpace),
    /// With the model that a `tls_model` attribute asks for.
    ThreadLocal(Option<TlsModel>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Linkage {
    External,
    Weak,
    /// A tentative definition under `-fcommon`.
    Common,
    /// `static`.
    Internal,
    /// A literal, which has no entry in the symbol table.
    Private,
    /// A C99 inline definition or GNU `extern inline`: calls may inline it, but another unit emits it.
    InlineOnly,
    /// A C++ inline function: emitted, weakly, by each unit that needs it.
    LinkOnce,
}

/// With `-fvisibility=` already applied to definitions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TlsModel {
    GlobalDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

/// Where an object lives. CPUs have only the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum AddressSpace {
    /// Ordinary memory; CUDA's `__device__`.
    #[default]
    Global,
    Shared,
    Constant,
}
