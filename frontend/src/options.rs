//! Everything on the command line that can change how one source file compiles. Fixed for the life of a compilation.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::symbol::{TlsModel, Visibility};
use crate::target::{Arch, Target};

const DEFAULT_NESTING: usize = 2048;
const MOST_NESTING: usize = 1 << 17;
const LEAST_STACK: usize = 256 << 20;
const STACK_PER_LEVEL: usize = if cfg!(debug_assertions) { 64 << 10 } else { 12 << 10 };

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Options {
    pub target: Target,
    pub language: LanguageOptions,
    pub preprocessor: PreprocessorOptions,
    pub warnings: WarningOptions,
    pub code: CodeOptions,
    pub debug: DebugOptions,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Language {
    #[default]
    C,
    /// The C-like part of C++.
    Cxx,
    /// Device code, in the C-like part of C++.
    Cuda,
    /// Assembly that is only preprocessed (`.S`).
    Assembly,
}

impl Language {
    pub fn is_cxx(self) -> bool {
        matches!(self, Language::Cxx | Language::Cuda)
    }
}

/// The edition of C. The C++ languages use `C17` for the rules that they share with C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standard {
    C89,
    C99,
    C11,
    #[default]
    C17,
    C23,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LanguageOptions {
    pub language: Language,
    pub standard: Standard,
    /// The value of `__cplusplus`, if `-std=` names an edition of C++.
    pub cxx_edition: Option<u32>,
    /// `-std=c17` rather than `-std=gnu17`.
    pub strict_iso: bool,
    pub freestanding: bool,
    pub no_builtins: bool,
    pub gnu89_inline: bool,
    /// An intrinsic's immediate must be a constant where it is written, as in clang, and never a parameter.
    pub strict_immediates: bool,
    /// `-msve-vector-bits=`.
    pub sve_bits: Option<u16>,
    /// `-fsigned-char` or `-funsigned-char`; read it through [`Options::char_is_signed`].
    pub signed_char: Option<bool>,
    /// `-fbracket-depth=`; read it through [`Options::nesting_limit`].
    pub bracket_depth: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PreprocessorOptions {
    /// Searched in this order, with the bundled headers between `system_paths` and `default_paths`.
    pub quote_paths: Vec<PathBuf>,
    pub include_paths: Vec<PathBuf>,
    pub system_paths: Vec<PathBuf>,
    /// The C library's folders, then those of `-idirafter`. They hold system headers.
    pub default_paths: Vec<PathBuf>,
    pub no_bundled_headers: bool,
    /// `-undef`: nothing is predefined about the compiler or the machine.
    pub only_standard_macros: bool,
    /// `-MG`: a header that is not found is only noted as a dependency.
    pub missing_headers_are_generated: bool,
    /// Applied in order, after the predefined macros.
    pub macros: Vec<MacroOption>,
    pub forced_includes: Vec<PathBuf>,
    /// For `__FILE__` and `__BASE_FILE__`.
    pub prefix_map: PrefixMap,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MacroOption {
    /// `NAME`, `NAME=VALUE` or `NAME(ARGUMENTS)=VALUE`.
    Define(Vec<u8>),
    Undefine(Vec<u8>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct WarningOptions {
    /// What follows each `-W`, in order: `all`, `no-unused`, `error`, `error=format`. `-pedantic` is `pedantic`.
    pub flags: Vec<String>,
    /// `-w`.
    pub suppress_all: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CodeOptions {
    pub optimization: Optimization,
    pub relocation: Relocation,
    pub contraction: Contraction,
    /// `-fwrapv`.
    pub signed_overflow_wraps: bool,
    pub no_strict_aliasing: bool,
    /// `-fno-delete-null-pointer-checks`: an access through a pointer does not show that it is not null.
    pub keeps_null_checks: bool,
    pub no_math_errno: bool,
    /// `-ffast-math`: floating-point operations may be treated as those of real numbers.
    pub fast_math: bool,
    pub keep_frame_pointer: bool,
    /// `-falign-functions=`: the least alignment, a power of two.
    pub function_alignment: Option<u32>,
    pub function_sections: bool,
    pub data_sections: bool,
    pub common_symbols: bool,
    /// `-mprintf-kind=buffered`.
    pub buffered_printf: bool,
    pub visibility: Visibility,
    /// `-ftls-model=`: the most general model that code may use.
    pub tls_model: Option<TlsModel>,
    pub hardening: Hardening,
    /// Read it through [`Options::has_unwind_tables`].
    pub unwinding: Unwinding,
}

/// The defences that the code is to have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hardening {
    pub stack_protector: StackProtector,
    /// `--param ssp-buffer-size=`: the size from which an array is a large buffer, if not 8 bytes.
    pub large_buffer: Option<u32>,
    /// `-fstack-clash-protection`.
    pub probes_stack: bool,
    /// An indirect branch may land only on `endbr64` or `bti`.
    pub landing_pads: bool,
    /// The code is marked as fit to run with x86's shadow stack or Arm's guarded control stack.
    pub shadow_stack: bool,
    pub return_signing: Option<ReturnSigning>,
}

/// Which functions check a guard word before they return. The values are those of the `__SSP*__` macros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum StackProtector {
    #[default]
    None,
    /// Those with a large array of characters, or with dynamic allocation.
    Buffers,
    /// Also those with any array, or with a local whose address is taken.
    Strong,
    All,
}

/// `-mbranch-protection=pac-ret`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ReturnSigning {
    /// Also in functions that never store their return address.
    pub in_leaves: bool,
    pub with_b_key: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unwinding {
    /// `-fexceptions`.
    pub exceptions: bool,
    /// `-funwind-tables`.
    pub tables: bool,
    /// `-fasynchronous-unwind-tables`.
    pub asynchronous_tables: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Optimization {
    #[default]
    None,
    /// `-O1`.
    Light,
    /// `-Os`.
    Size,
    /// `-O2` and `-O3`.
    Speed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Relocation {
    Static,
    /// A position-independent executable.
    #[default]
    Pie,
    /// Code for a shared object, whose symbols can be interposed.
    Pic,
}

/// Whether a multiplication and an addition may be fused (`-ffp-contract=`).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Contraction {
    Off,
    /// Within one expression.
    #[default]
    On,
    Fast,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DebugOptions {
    pub level: DebugLevel,
    /// Keep each instruction's place in the source and each variable's value, even if the output is to hold neither.
    pub traces: bool,
    pub version: DwarfVersion,
    /// What the relative paths in debug information start from.
    pub directory: PathBuf,
    pub prefix_map: PrefixMap,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DwarfVersion {
    Four = 4,
    #[default]
    Five = 5,
}

/// Replacements for the starts of paths that the output records, in the order given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PrefixMap(pub Vec<(Vec<u8>, Vec<u8>)>);

impl PrefixMap {
    /// Applies the last replacement that fits.
    pub fn apply(&self, path: &[u8]) -> Vec<u8> {
        let replaced = |(old, new): &(Vec<u8>, Vec<u8>)| Some([new, path.strip_prefix(&old[..])?].concat());
        self.0.iter().rev().find_map(replaced).unwrap_or_else(|| path.to_vec())
    }
}

/// How much the output says about the source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum DebugLevel {
    #[default]
    None,
    /// Lines, functions and inlined calls.
    Lines,
    /// Types and variables too.
    Full,
}

impl Options {
    /// Whether a running program can unwind through the code.
    pub fn has_unwind_tables(&self) -> bool {
        let Unwinding { exceptions, tables, asynchronous_tables } = self.code.unwinding;
        let by_default = self.target.arch != Arch::Arm && !self.language.freestanding;
        exceptions || tables || asynchronous_tables.unwrap_or(by_default) || self.language.language == Language::Cxx
    }

    pub fn traces_source(&self) -> bool {
        self.debug.traces || self.debug.level != DebugLevel::None
    }

    /// How deeply any construct may nest. Since more than brackets count, the flag can only raise it.
    pub fn nesting_limit(&self) -> usize {
        self.language.bracket_depth.clamp(DEFAULT_NESTING, MOST_NESTING)
    }

    /// The fatal error for passing that limit.
    pub(crate) fn nested_too_deeply(&self, what: &str) -> String {
        let limit = self.nesting_limit();
        let remedy = if limit < MOST_NESTING { "; use -fbracket-depth=N to increase it" } else { "" };
        format!("{what} nesting level exceeded maximum of {limit}{remedy}")
    }

    /// The stack that a thread needs in order to compile the most deeply nested source that is accepted.
    pub fn stack_size(&self) -> usize {
        LEAST_STACK.max(self.nesting_limit() * STACK_PER_LEVEL)
    }

    pub fn char_is_signed(&self) -> bool {
        self.language.signed_char.unwrap_or(self.target.char_is_signed())
    }
}
