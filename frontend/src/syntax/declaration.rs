//! Declarations, declarators and initialisers (C17 6.7 and 6.9).

use smallvec::SmallVec;

use super::{Attribute, Expr, Identifier, StringLiteral};
use crate::{Name, source::Span};

/// One step of the skeleton pass. Braces of `extern "C"` and `namespace` are steps of their own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExternalDeclaration {
    Declaration(Declaration),
    Function(FunctionHead),
    StaticAssert(StaticAssert),
    Asm(StringLiteral, Span),
    /// `extern "C" {` or `extern "C++" {`. The form without braces is [`Specifiers::language`].
    OpenLinkage(Language),
    /// `namespace name {`, or `namespace {`.
    OpenNamespace(Option<Identifier>),
    /// The `}` of the innermost open linkage block or namespace.
    Close,
    UsingNamespace(Identifier),
    /// `#pragma vcc catalogue name`, by which a bundled header declares its intrinsics.
    Catalogue(Identifier),
    /// `#pragma weak name` or `#pragma weak name = target`.
    PragmaWeak(Identifier, Option<Identifier>),
    /// `#pragma GCC visibility push(name)`, or `pop` when there is no name.
    PragmaVisibility(Option<Identifier>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    C,
    Cxx,
}

/// A function definition up to its opening brace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FunctionHead {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
    /// The declarations between the `)` and the `{` of an old-style definition.
    pub parameter_declarations: Vec<Declaration>,
}

/// Also `using name = type;`, which the parser turns into a typedef.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub specifiers: Specifiers,
    pub declarators: Vec<InitDeclarator>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InitDeclarator {
    pub declarator: Declarator,
    /// `asm("name")`: a link name or, for a register variable, a register.
    pub asm_label: Option<StringLiteral>,
    pub initializer: Option<Initializer>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StaticAssert {
    pub condition: Expr,
    pub message: Option<StringLiteral>,
}

/// Declaration specifiers in the order written; the checker judges the combination.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Specifiers {
    pub keywords: SmallVec<[(Keyword, Span); 3]>,
    pub named: Option<TypeSpecifier>,
    /// `_Alignas(e)`; `_Alignas(T)` is `_Alignas(_Alignof(T))`.
    pub alignments: Vec<Expr>,
    pub attributes: Vec<Attribute>,
    /// `extern "C"` without braces.
    pub language: Option<Language>,
    /// The first token.
    pub span: Span,
}

/// A specifier or qualifier that is a single keyword.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
    ThreadLocal,
    Constexpr,
    Inline,
    Noreturn,
    Const,
    Volatile,
    Restrict,
    Atomic,
    Void,
    Bool,
    Char,
    Short,
    Int,
    Long,
    Signed,
    Unsigned,
    Int128,
    Float,
    Double,
    Float16,
    Fp16,
    BFloat16,
    Float128,
    Complex,
    /// `__auto_type`.
    AutoType,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeSpecifier {
    /// A typedef name, which may be built in (`__builtin_va_list`), or in C++ a tag.
    Name(Identifier),
    Record(Box<RecordSpecifier>),
    Enum(Box<EnumSpecifier>),
    /// `typeof`, `typeof_unqual` and `decltype`.
    Typeof {
        operand: Box<TypeOrExpr>,
        unqualified: bool,
    },
    Atomic(Box<TypeName>),
    Error,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TypeOrExpr {
    Type(TypeName),
    Expr(Expr),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordSpecifier {
    pub is_union: bool,
    pub tag: Option<Identifier>,
    pub members: Option<Vec<Member>>,
    /// Those after the keyword and those straight after the closing brace.
    pub attributes: Vec<Attribute>,
    /// The `#pragma pack` limit in force, in bytes.
    pub pack: Option<u32>,
    /// The keyword.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Member {
    /// With no declarators, an anonymous struct or union.
    Fields(Specifiers, Vec<FieldDeclarator>),
    StaticAssert(StaticAssert),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldDeclarator {
    pub declarator: Declarator,
    pub width: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnumSpecifier {
    pub tag: Option<Identifier>,
    /// `enum class`.
    pub is_scoped: bool,
    pub base: Option<Specifiers>,
    pub enumerators: Option<Vec<Enumerator>>,
    pub attributes: Vec<Attribute>,
    /// The keyword.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Enumerator {
    pub name: Identifier,
    pub value: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declarator {
    pub name: Option<Identifier>,
    /// From the name outwards, as the type is read aloud: `*a[3]` is `[Array, Pointer]`.
    pub derivations: Vec<Derivation>,
    /// Every attribute inside or after the declarator, also those after an asm label or a bit-field width.
    pub attributes: Vec<Attribute>,
    /// The name, or where it would be.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Derivation {
    Pointer(QualifierList),
    Reference,
    Array { length: ArrayLength, qualifiers: QualifierList, is_static: bool },
    Function(Parameters),
}

/// `Const`, `Volatile`, `Restrict` and `Atomic`.
pub type QualifierList = SmallVec<[Keyword; 8]>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArrayLength {
    Unspecified,
    /// `[*]`.
    Star,
    Given(Box<Expr>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameters {
    /// `(void)` is one parameter here.
    Prototype { parameters: Vec<Parameter>, variadic: bool },
    /// `()`, or the names of an old-style definition.
    Identifiers(Vec<Identifier>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
    pub default: Option<Expr>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeName {
    pub specifiers: Specifiers,
    pub declarator: Declarator,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Initializer {
    Expr(Expr),
    List(InitializerList),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InitializerList {
    pub items: Vec<InitializerItem>,
    /// The opening brace.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InitializerItem {
    pub designators: Vec<Designator>,
    pub value: Initializer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Designator {
    Field(Identifier),
    Index(Expr),
    /// `[first ... last]`.
    Range(Expr, Expr),
}

impl Specifiers {
    pub fn new(span: Span) -> Self {
        let (alignments, attributes) = (Vec::new(), Vec::new());
        Self { keywords: SmallVec::new(), named: None, alignments, attributes, language: None, span }
    }

    pub fn has(&self, keyword: Keyword) -> bool {
        self.keywords.iter().any(|&(written, _)| written == keyword)
    }
}

impl Declarator {
    pub fn declared_name(&self) -> Option<Name> {
        self.name.map(|identifier| identifier.name)
    }

    /// The parameters, if this declares a function directly rather than through a typedef.
    pub fn parameters(&self) -> Option<&Parameters> {
        match self.derivations.first() {
            Some(Derivation::Function(parameters)) => Some(parameters),
            _ => None,
        }
    }
}
