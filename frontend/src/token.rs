//! Tokens as the parser sees them: a kind and a spelling, with no position.

use crate::{
    Name,
    options::{Language, LanguageOptions, Standard},
    syntax::{BinaryOperator, Keyword},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Identifier,
    /// A keyword that is a whole specifier or qualifier.
    Specifier(Keyword),
    Reserved(Reserved),
    Punctuator(Punctuator),
    Number,
    Character,
    String,
    /// The value of `__LINE__`. In a function's tokens the text is instead its index among the function's lines.
    Line,
    /// Opens the tokens of a pragma that the parser acts on.
    Pragma,
    PragmaEnd,
    /// A stray character, or a quote that is not closed.
    Unknown,
    End,
}

macro_rules! punctuators {
    ($($variant:ident $spelling:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Punctuator { $($variant),* }

        impl Punctuator {
            /// In the order of the variants.
            pub const SPELLINGS: &[&str] = &[$($spelling),*];
        }
    };
}

punctuators! {
    OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
    Comma "," Semicolon ";" Colon ":" ColonColon "::" Question "?" Dot "." Ellipsis "..." Arrow "->"
    Plus "+" Minus "-" Star "*" Slash "/" Percent "%" Ampersand "&" Pipe "|" Caret "^" Tilde "~" Bang "!"
    ShiftLeft "<<" ShiftRight ">>" AndAnd "&&" OrOr "||" PlusPlus "++" MinusMinus "--"
    Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" EqualEqual "==" NotEqual "!="
    Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" PercentAssign "%="
    AndAssign "&=" OrAssign "|=" XorAssign "^=" ShiftLeftAssign "<<=" ShiftRightAssign ">>="
    Hash "#" HashHash "##"
}

impl Punctuator {
    pub fn spelling(self) -> &'static str {
        Self::SPELLINGS[self as usize]
    }
}

/// The keywords that begin a construct of their own. Alternative spellings share a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reserved {
    Alignas,
    Alignof,
    Asm,
    Attribute,
    BitCast,
    Break,
    Case,
    Continue,
    ConvertVector,
    Default,
    Do,
    Else,
    Enum,
    Extension,
    False,
    For,
    Generic,
    Goto,
    If,
    /// A calling convention that every target ignores, or a nullability qualifier.
    Ignored,
    Imag,
    Label,
    /// `static_cast`, `reinterpret_cast` or `const_cast`.
    NamedCast,
    Namespace,
    Noexcept,
    Nullptr,
    Offsetof,
    Real,
    Return,
    Sizeof,
    StaticAssert,
    Struct,
    Switch,
    True,
    Typeof,
    TypeofUnqual,
    TypesCompatible,
    Union,
    /// A keyword for something that vcc does not implement, which the parser names in an error.
    Unsupported,
    Using,
    VaArg,
    While,
}

impl From<Punctuator> for TokenKind {
    fn from(punctuator: Punctuator) -> Self {
        Self::Punctuator(punctuator)
    }
}

impl From<Reserved> for TokenKind {
    fn from(reserved: Reserved) -> Self {
        Self::Reserved(reserved)
    }
}

impl From<Keyword> for TokenKind {
    fn from(keyword: Keyword) -> Self {
        Self::Specifier(keyword)
    }
}

impl TokenKind {
    /// The operator and its precedence, from 1 for the comma; `?:` and assignment would be 2.
    pub fn binary_operator(self) -> Option<(BinaryOperator, u8)> {
        let Self::Punctuator(punctuator) = self else { return None };
        Some(match punctuator {
            Punctuator::Comma => (BinaryOperator::Comma, 1),
            Punctuator::OrOr => (BinaryOperator::LogicalOr, 3),
            Punctuator::AndAnd => (BinaryOperator::LogicalAnd, 4),
            Punctuator::Pipe => (BinaryOperator::Or, 5),
            Punctuator::Caret => (BinaryOperator::Xor, 6),
            Punctuator::Ampersand => (BinaryOperator::And, 7),
            Punctuator::EqualEqual => (BinaryOperator::Equal, 8),
            Punctuator::NotEqual => (BinaryOperator::NotEqual, 8),
            Punctuator::Less => (BinaryOperator::Less, 9),
            Punctuator::Greater => (BinaryOperator::Greater, 9),
            Punctuator::LessEqual => (BinaryOperator::LessEqual, 9),
            Punctuator::GreaterEqual => (BinaryOperator::GreaterEqual, 9),
            Punctuator::ShiftLeft => (BinaryOperator::ShiftLeft, 10),
            Punctuator::ShiftRight => (BinaryOperator::ShiftRight, 10),
            Punctuator::Plus => (BinaryOperator::Add, 11),
            Punctuator::Minus => (BinaryOperator::Subtract, 11),
            Punctuator::Star => (BinaryOperator::Multiply, 12),
            Punctuator::Slash => (BinaryOperator::Divide, 12),
            Punctuator::Percent => (BinaryOperator::Remainder, 12),
            _ => return None,
        })
    }
}

impl Token {
    pub fn is_open_brace(self) -> bool {
        self.kind == Punctuator::OpenBrace.into()
    }

    pub fn is_close_brace(self) -> bool {
        self.kind == Punctuator::CloseBrace.into()
    }

    /// Whether this is spelt like an identifier, as the names of attributes and pragmas are.
    pub fn is_word(self) -> bool {
        matches!(self.kind, TokenKind::Identifier | TokenKind::Specifier(_) | TokenKind::Reserved(_))
    }
}

/// What a word is in this language: a keyword, an operator such as C++'s `and`, or an identifier.
pub fn classify_word(word: &[u8], options: &LanguageOptions) -> TokenKind {
    if options.language == Language::Assembly {
        return TokenKind::Identifier;
    }
    let cxx = options.language.is_cxx();
    let c23 = !cxx && options.standard >= Standard::C23;
    let c99 = options.standard >= Standard::C99;
    let gnu = !options.strict_iso;
    match word {
        b"inline" if c99 || gnu => Keyword::Inline.into(),
        b"restrict" if c99 && !cxx => Keyword::Restrict.into(),
        b"asm" if gnu || cxx => Reserved::Asm.into(),
        b"typeof" if gnu || c23 => Reserved::Typeof.into(),
        b"typeof_unqual" if c23 => Reserved::TypeofUnqual.into(),
        _ => (common_keyword(word))
            .or_else(|| (c23 || cxx).then(|| modern_keyword(word))?)
            .or_else(|| cxx.then(|| cxx_keyword(word))?)
            .unwrap_or(TokenKind::Identifier),
    }
}

fn common_keyword(word: &[u8]) -> Option<TokenKind> {
    Some(match word {
        b"typedef" => Keyword::Typedef.into(),
        b"extern" => Keyword::Extern.into(),
        b"static" => Keyword::Static.into(),
        b"auto" => Keyword::Auto.into(),
        b"register" => Keyword::Register.into(),
        b"_Thread_local" | b"__thread" => Keyword::ThreadLocal.into(),
        b"__inline" | b"__inline__" => Keyword::Inline.into(),
        b"_Noreturn" => Keyword::Noreturn.into(),
        b"const" | b"__const" | b"__const__" => Keyword::Const.into(),
        b"volatile" | b"__volatile" | b"__volatile__" => Keyword::Volatile.into(),
        b"__restrict" | b"__restrict__" => Keyword::Restrict.into(),
        b"_Atomic" => Keyword::Atomic.into(),
        b"void" => Keyword::Void.into(),
        b"_Bool" => Keyword::Bool.into(),
        b"char" => Keyword::Char.into(),
        b"short" => Keyword::Short.into(),
        b"int" => Keyword::Int.into(),
        b"long" => Keyword::Long.into(),
        b"signed" | b"__signed" | b"__signed__" => Keyword::Signed.into(),
        b"unsigned" => Keyword::Unsigned.into(),
        b"__int128" => Keyword::Int128.into(),
        b"float" => Keyword::Float.into(),
        b"double" => Keyword::Double.into(),
        b"_Float16" => Keyword::Float16.into(),
        b"__fp16" => Keyword::Fp16.into(),
        b"__bf16" => Keyword::BFloat16.into(),
        b"__float128" => Keyword::Float128.into(),
        b"_Complex" | b"__complex" | b"__complex__" => Keyword::Complex.into(),
        b"__auto_type" => Keyword::AutoType.into(),
        b"_Alignas" => Reserved::Alignas.into(),
        b"_Alignof" | b"__alignof" | b"__alignof__" => Reserved::Alignof.into(),
        b"__asm" | b"__asm__" => Reserved::Asm.into(),
        b"__attribute" | b"__attribute__" => Reserved::Attribute.into(),
        b"__builtin_bit_cast" => Reserved::BitCast.into(),
        b"__builtin_convertvector" => Reserved::ConvertVector.into(),
        b"__builtin_offsetof" => Reserved::Offsetof.into(),
        b"__builtin_types_compatible_p" => Reserved::TypesCompatible.into(),
        b"__builtin_va_arg" => Reserved::VaArg.into(),
        b"break" => Reserved::Break.into(),
        b"case" => Reserved::Case.into(),
        b"continue" => Reserved::Continue.into(),
        b"default" => Reserved::Default.into(),
        b"do" => Reserved::Do.into(),
        b"else" => Reserved::Else.into(),
        b"enum" => Reserved::Enum.into(),
        b"__extension__" => Reserved::Extension.into(),
        b"for" => Reserved::For.into(),
        b"_Generic" => Reserved::Generic.into(),
        b"goto" => Reserved::Goto.into(),
        b"if" => Reserved::If.into(),
        b"__cdecl" | b"_Nonnull" | b"_Nullable" | b"_Null_unspecified" => Reserved::Ignored.into(),
        b"__imag" | b"__imag__" => Reserved::Imag.into(),
        b"__label__" => Reserved::Label.into(),
        b"__real" | b"__real__" => Reserved::Real.into(),
        b"return" => Reserved::Return.into(),
        b"sizeof" => Reserved::Sizeof.into(),
        b"_Static_assert" => Reserved::StaticAssert.into(),
        b"struct" => Reserved::Struct.into(),
        b"switch" => Reserved::Switch.into(),
        b"__typeof" | b"__typeof__" => Reserved::Typeof.into(),
        b"__typeof_unqual" | b"__typeof_unqual__" => Reserved::TypeofUnqual.into(),
        b"union" => Reserved::Union.into(),
        b"while" => Reserved::While.into(),
        b"_BitInt" | b"_Imaginary" | b"_Decimal32" | b"_Decimal64" | b"_Decimal128" => Reserved::Unsupported.into(),
        _ => return None,
    })
}

/// The keywords that C23 and C++ share.
fn modern_keyword(word: &[u8]) -> Option<TokenKind> {
    Some(match word {
        b"bool" => Keyword::Bool.into(),
        b"constexpr" => Keyword::Constexpr.into(),
        b"thread_local" => Keyword::ThreadLocal.into(),
        b"alignas" => Reserved::Alignas.into(),
        b"alignof" => Reserved::Alignof.into(),
        b"false" => Reserved::False.into(),
        b"nullptr" => Reserved::Nullptr.into(),
        b"static_assert" => Reserved::StaticAssert.into(),
        b"true" => Reserved::True.into(),
        _ => return None,
    })
}

fn cxx_keyword(word: &[u8]) -> Option<TokenKind> {
    Some(match word {
        b"decltype" => Reserved::Typeof.into(),
        b"namespace" => Reserved::Namespace.into(),
        b"noexcept" => Reserved::Noexcept.into(),
        b"__null" => Reserved::Nullptr.into(),
        b"using" => Reserved::Using.into(),
        b"static_cast" | b"reinterpret_cast" | b"const_cast" => Reserved::NamedCast.into(),
        b"and" => Punctuator::AndAnd.into(),
        b"and_eq" => Punctuator::AndAssign.into(),
        b"bitand" => Punctuator::Ampersand.into(),
        b"bitor" => Punctuator::Pipe.into(),
        b"compl" => Punctuator::Tilde.into(),
        b"not" => Punctuator::Bang.into(),
        b"not_eq" => Punctuator::NotEqual.into(),
        b"or" => Punctuator::OrOr.into(),
        b"or_eq" => Punctuator::OrAssign.into(),
        b"xor" => Punctuator::Caret.into(),
        b"xor_eq" => Punctuator::XorAssign.into(),
        b"catch" | b"class" | b"delete" | b"dynamic_cast" | b"explicit" | b"friend" | b"mutable" | b"new"
        | b"operator" | b"private" | b"protected" | b"public" | b"template" | b"this" | b"throw" | b"try"
        | b"typeid" | b"typename" | b"virtual" => Reserved::Unsupported.into(),
        _ => return None,
    })
}
