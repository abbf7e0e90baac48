//! The hash-consing behind [`Type`]. Nodes are never freed: an edit makes a new one only by writing a new type.

use std::{
    cell::RefCell,
    hash::{Hash, Hasher},
    sync::{Mutex, OnceLock, PoisonError},
};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{FloatKind, FunctionType, IntKind, Qualifiers, TypeKind};
use crate::Name;

/// A C type with its qualifiers, and the typedef that named it.
#[derive(Clone, Copy)]
pub struct Type {
    node: &'static Node,
    qualifiers: Qualifiers,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Description {
    kind: TypeKind,
    alias: Option<Name>,
    /// The `aligned` attribute of a typedef, which replaces the natural alignment.
    alignment: Option<u32>,
    may_alias: bool,
}

struct Node {
    description: Description,
    /// Missing when this node is canonical.
    canonical: Option<&'static Node>,
    /// The pointer to this type, which is asked for more than any other.
    pointer: OnceLock<&'static Node>,
    depth: usize,
}

type Table = FxHashMap<&'static Description, &'static Node>;

static SHARED: Mutex<Table> = Mutex::new(Table::with_hasher(FxBuildHasher));

thread_local! {
    /// Spares the threads that check bodies from contending for `SHARED`.
    static SEEN: RefCell<Table> = const { RefCell::new(Table::with_hasher(FxBuildHasher)) };
}

const fn bare(kind: TypeKind) -> Description {
    Description { kind, alias: None, alignment: None, may_alias: false }
}

const fn leaf(kind: TypeKind) -> Node {
    Node { description: bare(kind), canonical: None, pointer: OnceLock::new(), depth: 0 }
}

macro_rules! leaves {
    ($variant:ident($kind:ident): $($name:ident)*) => { [$(leaf(TypeKind::$variant($kind::$name))),*] };
}

static ERROR: Node = leaf(TypeKind::Error);
static VOID: Node = leaf(TypeKind::Void);
static INTEGERS: [Node; 14] = leaves!(Int(IntKind): Bool Char SignedChar UnsignedChar Short UnsignedShort Int
    UnsignedInt Long UnsignedLong LongLong UnsignedLongLong Int128 UnsignedInt128);
static FLOATS: [Node; 7] = leaves!(Float(FloatKind): BFloat16 Float16 Fp16 Float Double LongDouble Float128);

fn intern(description: Description) -> &'static Node {
    if description.alias.is_none() && description.alignment.is_none() && !description.may_alias {
        match description.kind {
            TypeKind::Error => return &ERROR,
            TypeKind::Void => return &VOID,
            TypeKind::Int(kind) => return &INTEGERS[kind as usize],
            TypeKind::Float(kind) => return &FLOATS[kind as usize],
            _ => {}
        }
    }
    if let Some(node) = SEEN.with_borrow(|seen| seen.get(&description).copied()) {
        return node;
    }
    let stripped = bare(canonical_kind(&description.kind));
    let canonical = (stripped != description).then(|| intern(stripped));
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    let node = shared.get(&description).copied().unwrap_or_else(|| {
        let (depth, pointer) = (depth_of(&description.kind), OnceLock::new());
        let node: &'static Node = Box::leak(Box::new(Node { description, canonical, pointer, depth }));
        shared.insert(&node.description, node);
        node
    });
    SEEN.with_borrow_mut(|seen| seen.insert(&node.description, node));
    node
}

fn depth_of(kind: &TypeKind) -> usize {
    match kind {
        TypeKind::Pointer(inner) | TypeKind::Reference(inner) | TypeKind::Array(inner, _) => inner.depth() + 1,
        TypeKind::Function(function) => {
            function.parameters.iter().map(|it| it.depth()).fold(function.result.depth(), usize::max) + 1
        }
        _ => 0,
    }
}

fn canonical_kind(kind: &TypeKind) -> TypeKind {
    match kind {
        TypeKind::Pointer(pointee) => TypeKind::Pointer(pointee.canonical()),
        TypeKind::Reference(referent) => TypeKind::Reference(referent.canonical()),
        TypeKind::Array(element, length) => TypeKind::Array(element.canonical(), *length),
        TypeKind::Function(function) => TypeKind::Function(FunctionType {
            result: function.result.canonical(),
            parameters: function.parameters.iter().map(|parameter| parameter.canonical()).collect(),
            ..*function
        }),
        other => other.clone(),
    }
}

impl Type {
    pub const ERROR: Type = Type::of(&ERROR);
    pub const VOID: Type = Type::of(&VOID);
    pub const BOOL: Type = Type::int(IntKind::Bool);
    pub const CHAR: Type = Type::int(IntKind::Char);
    pub const INT: Type = Type::int(IntKind::Int);
    pub const UNSIGNED: Type = Type::int(IntKind::UnsignedInt);
    pub const FLOAT: Type = Type::float(FloatKind::Float);
    pub const DOUBLE: Type = Type::float(FloatKind::Double);

    const fn of(node: &'static Node) -> Type {
        Type { node, qualifiers: Qualifiers::NONE }
    }

    pub const fn int(kind: IntKind) -> Type {
        Type::of(&INTEGERS[kind as usize])
    }

    pub const fn float(kind: FloatKind) -> Type {
        Type::of(&FLOATS[kind as usize])
    }

    pub fn new(kind: TypeKind) -> Type {
        let qualifiers = if let TypeKind::Array(element, _) = kind { element.qualifiers } else { Qualifiers::NONE };
        Type { node: intern(bare(kind)), qualifiers }
    }

    pub fn pointer(self) -> Type {
        let find = || intern(bare(TypeKind::Pointer(self)));
        Type::of(if self.qualifiers.is_empty() { self.node.pointer.get_or_init(find) } else { find() })
    }

    pub fn kind(self) -> &'static TypeKind {
        &self.node.description.kind
    }

    /// How deeply pointers, arrays and functions nest in it, through any typedefs.
    pub fn depth(self) -> usize {
        self.node.depth
    }

    pub fn qualifiers(self) -> Qualifiers {
        self.qualifiers
    }

    /// The typedef name this type was written with.
    pub fn alias(self) -> Option<Name> {
        self.node.description.alias
    }

    /// The alignment that a typedef's attribute imposes.
    pub fn declared_alignment(self) -> Option<u32> {
        self.node.description.alignment
    }

    /// Whether an attribute exempts accesses of this type from the aliasing rules.
    pub fn may_alias(self) -> bool {
        self.node.description.may_alias
    }

    pub fn aliasing(self) -> Type {
        Type { node: intern(Description { may_alias: true, ..self.node.description.clone() }), ..self }
    }

    pub fn canonical(self) -> Type {
        Type { node: self.node.canonical.unwrap_or(self.node), ..self }
    }

    pub fn named(self, alias: Name) -> Type {
        Type { node: intern(Description { alias: Some(alias), ..self.node.description.clone() }), ..self }
    }

    pub fn aligned(self, alignment: u32) -> Type {
        Type { node: intern(Description { alignment: Some(alignment), ..self.node.description.clone() }), ..self }
    }

    pub fn qualified(self, added: Qualifiers) -> Type {
        self.with_qualifiers(self.qualifiers | added)
    }

    pub fn unqualified(self) -> Type {
        self.with_qualifiers(Qualifiers::NONE)
    }

    #[inline]
    pub fn with_qualifiers(self, qualifiers: Qualifiers) -> Type {
        if qualifiers == self.qualifiers { self } else { self.requalified(qualifiers) }
    }

    fn requalified(self, qualifiers: Qualifiers) -> Type {
        match *self.kind() {
            TypeKind::Array(element, length) => {
                let kind = TypeKind::Array(element.with_qualifiers(qualifiers), length);
                Type { node: intern(Description { kind, ..self.node.description }), qualifiers }
            }
            TypeKind::Function(_) | TypeKind::Reference(_) => self,
            _ => Type { qualifiers, ..self },
        }
    }
}

impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        std::ptr::eq(self.node, other.node) && self.qualifiers == other.qualifiers
    }
}

impl Eq for Type {}

impl Hash for Type {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.node, state);
        self.qualifiers.hash(state);
    }
}
