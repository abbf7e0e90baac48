//! Every warning group, declared once: clang's name, its default, and the wider groups that contain it.

use serde::{Deserialize, Serialize};

/// What a group does when no flag or pragma names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Default {
    Off,
    Warn,
    /// An error that `-Wno-error=` can lower and that `-w` does not hide.
    Error,
}

macro_rules! warnings {
    ($($variant:ident $name:literal $default:ident [$($parent:literal)*])*) => {
        /// A group of warnings that one `-W` flag controls.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum Warning { $($variant),* }

        impl Warning {
            pub(super) const ALL: &[Self] = &[$(Self::$variant),*];

            /// The flag without its `-W`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub(super) fn default(self) -> Default {
                match self { $(Self::$variant => Default::$default),* }
            }

            /// Whether `-W<flag>` covers this group.
            pub(super) fn belongs_to(self, flag: &str) -> bool {
                match self { $(Self::$variant => matches!(flag, $name $(| $parent)*)),* }
            }
        }
    };
}

warnings! {
    // The preprocessor.
    BuiltinMacroRedefined "builtin-macro-redefined" Warn []
    ExtraTokens "extra-tokens" Warn ["endif-labels"]
    IgnoredPragmas "ignored-pragmas" Warn ["pragmas"]
    IncludeNextOutsideHeader "include-next-outside-header" Warn []
    InvalidPpToken "invalid-pp-token" Warn []
    MacroRedefined "macro-redefined" Warn []
    PragmaMessages "#pragma-messages" Warn []
    PragmaOnceOutsideHeader "pragma-once-outside-header" Warn []
    Undef "undef" Off []
    UnknownPragmas "unknown-pragmas" Off ["pragmas" "most" "all"]
    UnknownWarningOption "unknown-warning-option" Warn []
    UserWarnings "#warnings" Warn ["cpp"]

    // The parser.
    GnuDesignator "gnu-designator" Warn ["gnu"]
    InvalidSourceEncoding "invalid-source-encoding" Warn []
    Multichar "multichar" Warn ["most" "all"]
    UnknownEscapeSequence "unknown-escape-sequence" Warn []

    // The checker.
    ArrayBounds "array-bounds" Warn []
    C23Extensions "c23-extensions" Warn ["c2x-extensions"]
    CompareDistinctPointerTypes "compare-distinct-pointer-types" Warn []
    ConditionalTypeMismatch "conditional-type-mismatch" Warn []
    ConstantConversion "constant-conversion" Warn ["conversion"]
    DeprecatedDeclarations "deprecated-declarations" Warn ["deprecated"]
    DivisionByZero "division-by-zero" Warn ["div-by-zero"]
    DuplicateDeclSpecifier "duplicate-decl-specifier" Warn []
    ExcessInitializers "excess-initializers" Warn []
    ExternInitializer "extern-initializer" Warn []
    Format "format" Warn ["most" "all"]
    FormatExtraArgs "format-extra-args" Warn ["format" "most" "all"]
    FormatInsufficientArgs "format-insufficient-args" Warn ["format" "most" "all"]
    FormatInvalidSpecifier "format-invalid-specifier" Warn ["format" "most" "all"]
    FormatSecurity "format-security" Warn ["format" "format=2" "most" "all"]
    IgnoredAttributes "ignored-attributes" Warn ["attributes"]
    ImmediateParameter "immediate-parameter" Off ["pedantic"]
    ImplicitFunctionDeclaration "implicit-function-declaration" Error ["implicit" "most" "all"]
    ImplicitInt "implicit-int" Error ["implicit" "most" "all"]
    ImplicitlyUnsignedLiteral "implicitly-unsigned-literal" Warn []
    IncompatibleFunctionPointerTypes "incompatible-function-pointer-types" Error ["incompatible-pointer-types"]
    IncompatiblePointerTypes "incompatible-pointer-types" Warn []
    IncompatiblePointerTypesDiscardsQualifiers "incompatible-pointer-types-discards-qualifiers" Warn ["incompatible-pointer-types"]
    InitializerOverrides "initializer-overrides" Warn ["override-init" "extra"]
    IntConversion "int-conversion" Error ["conversion"]
    IntToPointerCast "int-to-pointer-cast" Warn []
    IntegerOverflow "integer-overflow" Warn []
    InvalidNoreturn "invalid-noreturn" Warn []
    LiteralRange "literal-range" Warn []
    MissingDeclarations "missing-declarations" Warn []
    Parentheses "parentheses" Warn ["all"]
    PointerIntegerCompare "pointer-integer-compare" Warn []
    PointerSign "pointer-sign" Warn []
    PointerToIntCast "pointer-to-int-cast" Warn []
    PointerTypeMismatch "pointer-type-mismatch" Warn []
    ReturnMismatch "return-mismatch" Error ["return-type" "most" "all"]
    ReturnStackAddress "return-stack-address" Warn ["return-local-addr"]
    ReturnType "return-type" Warn ["most" "all"]
    ShiftCountNegative "shift-count-negative" Warn []
    ShiftCountOverflow "shift-count-overflow" Warn []
    SignCompare "sign-compare" Off ["extra"]
    Switch "switch" Warn ["all"]
    TentativeDefinitionArray "tentative-definition-array" Warn []
    Uninitialized "uninitialized" Off ["most" "all"]
    UnknownAttributes "unknown-attributes" Warn ["attributes"]
    UnusedButSetVariable "unused-but-set-variable" Off ["unused" "most" "all"]
    UnusedFunction "unused-function" Off ["unused" "most" "all"]
    UnusedLabel "unused-label" Off ["unused" "most" "all"]
    UnusedParameter "unused-parameter" Off ["extra"]
    UnusedResult "unused-result" Warn ["unused-value" "unused" "most" "all"]
    UnusedValue "unused-value" Warn ["unused" "most" "all"]
    UnusedVariable "unused-variable" Off ["unused" "most" "all"]
    Varargs "varargs" Warn []
    Visibility "visibility" Warn []

    // The back end.
    LoopSpill "loop-spill" Off []
}
