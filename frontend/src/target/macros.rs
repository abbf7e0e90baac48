//! The predefined macros: those of clang 18 for the same target and options, less what vcc lacks.

use std::fmt::{Display, Write};

use super::{Arch, CLANG_VERSION, Feature, FloatAbi, LongDouble, Target};
use crate::Options;
use crate::options::{Language, Optimization, Relocation, StackProtector, Standard};

/// The predefined macros as `#define` lines, except `__FILE__`, `__LINE__`, `__COUNTER__` and the dates.
pub fn predefined_macros(options: &Options) -> String {
    let mut macros = Macros(String::with_capacity(16 << 10));
    macros.identity();
    macros.language(options);
    macros.code(options);
    macros.hardening(options);
    macros.integers(options);
    macros.floats(&options.target);
    macros.atomics();
    macros.machine(options);
    if options.preprocessor.only_standard_macros {
        let is_standard =
            |line: &&str| ["__STDC", "__cplusplus", "__ASSEMBLER__"].iter().any(|name| line.contains(name));
        return macros.0.split_inclusive('\n').filter(is_standard).collect();
    }
    macros.0
}

struct Macros(String);

/// A signed integer type: its spelling without `int`, width, literal suffix and `printf` length.
#[derive(Clone, Copy)]
struct Integer(&'static str, u32, &'static str, &'static str);

const CHAR: Integer = Integer("char", 8, "", "hh");
const SHORT: Integer = Integer("short", 16, "", "h");
const INT: Integer = Integer("int", 32, "", "");
const LONG_LONG: Integer = Integer("long long", 64, "LL", "ll");

const FLOAT_FACTS: &str = "DECIMAL_DIG DIG MANT_DIG MAX_10_EXP MAX_EXP MIN_10_EXP MIN_EXP DENORM_MIN EPSILON MAX MIN";
const HALF: &str = "5 3 11 4 16 (-4) (-13) 5.9604644775390625e-8 9.765625e-4 6.5504e+4 6.103515625e-5";
const SINGLE: &str = "9 6 24 38 128 (-37) (-125) 1.40129846e-45 1.19209290e-7 3.40282347e+38 1.17549435e-38";
const DOUBLE: &str = "17 15 53 308 1024 (-307) (-1021) 4.9406564584124654e-324 2.2204460492503131e-16 \
    1.7976931348623157e+308 2.2250738585072014e-308";
const X87: &str = "21 18 64 4932 16384 (-4931) (-16381) 3.64519953188247460253e-4951 1.08420217248550443401e-19 \
    1.18973149535723176502e+4932 3.36210314311209350626e-4932";
const BINARY128: &str = "36 33 113 4932 16384 (-4931) (-16381) 6.47517511943802511092443895822764655e-4966 \
    1.92592994438723585305597794258492732e-34 1.18973149535723176508575932662800702e+4932 \
    3.36210314311209350626267781732175260e-4932";

impl Macros {
    fn define(&mut self, name: impl Display, value: impl Display) {
        writeln!(self.0, "#define {name} {value}").expect("a string accepts any text");
    }

    /// Defines each `NAME` as 1 and each `NAME=VALUE` as its value.
    fn list(&mut self, items: &str) {
        for item in items.split_whitespace() {
            let (name, value) = item.split_once('=').unwrap_or((item, "1"));
            self.define(name, value);
        }
    }

    fn list_if(&mut self, condition: bool, items: &str) {
        self.list(if condition { items } else { "" });
    }

    fn identity(&mut self) {
        self.list("__vcc__ __clang__ __GNUC__=4 __GNUC_MINOR__=2 __GNUC_PATCHLEVEL__=1 __GXX_ABI_VERSION=1002");
        for (part, number) in ["major", "minor", "patchlevel"].into_iter().zip(CLANG_VERSION.split('.')) {
            self.define(format_args!("__clang_{part}__"), number);
        }
        let version = env!("CARGO_PKG_VERSION");
        self.define("__clang_version__", format_args!("\"{CLANG_VERSION} (vcc {version})\""));
        self.define("__VERSION__", format_args!("\"Clang {CLANG_VERSION} (vcc {version})\""));
        self.list(r#"__clang_literal_encoding__="UTF-8" __clang_wide_literal_encoding__="UTF-32""#);
    }

    fn language(&mut self, options: &Options) {
        let language = &options.language;
        self.list("__STDC__ __STDC_UTF_16__ __STDC_UTF_32__ __USER_LABEL_PREFIX__=");
        self.list("__STDC_EMBED_NOT_FOUND__=0 __STDC_EMBED_FOUND__=1 __STDC_EMBED_EMPTY__=2");
        self.define("__STDC_HOSTED__", u8::from(!language.freestanding));
        self.list_if(language.strict_iso, "__STRICT_ANSI__");
        match language.language {
            Language::Assembly => self.list("__ASSEMBLER__"),
            Language::Cxx | Language::Cuda => {
                self.define("__cplusplus", format_args!("{}L", language.cxx_edition.unwrap_or(201703)));
                self.list("__GNUG__=4 __GNUC_GNU_INLINE__ _GNU_SOURCE");
            }
            Language::C => {
                self.list(match language.standard {
                    Standard::C89 => "",
                    Standard::C99 => "__STDC_VERSION__=199901L",
                    Standard::C11 => "__STDC_VERSION__=201112L",
                    Standard::C17 => "__STDC_VERSION__=201710L",
                    Standard::C23 => "__STDC_VERSION__=202311L",
                });
                let gnu_inline = language.gnu89_inline || language.standard == Standard::C89;
                self.list(if gnu_inline { "__GNUC_GNU_INLINE__" } else { "__GNUC_STDC_INLINE__" });
            }
        }
        self.list_if(language.language == Language::Cuda, "__CUDA__ __CUDACC__");
    }

    fn code(&mut self, options: &Options) {
        self.list(match options.code.optimization {
            Optimization::None => "__NO_INLINE__",
            Optimization::Size => "__OPTIMIZE__ __OPTIMIZE_SIZE__",
            Optimization::Light | Optimization::Speed => "__OPTIMIZE__",
        });
        self.list(match options.code.relocation {
            Relocation::Static => "",
            Relocation::Pic => "__PIC__=2 __pic__=2",
            Relocation::Pie => "__PIC__=2 __pic__=2 __PIE__=2 __pie__=2",
        });
        self.list_if(options.code.no_math_errno, "__NO_MATH_ERRNO__");
        self.list("__FINITE_MATH_ONLY__=0");
    }

    fn hardening(&mut self, options: &Options) {
        let hardening = options.code.hardening;
        self.list(match hardening.stack_protector {
            StackProtector::None => "",
            StackProtector::Buffers => "__SSP__=1",
            StackProtector::Strong => "__SSP_STRONG__=2",
            StackProtector::All => "__SSP_ALL__=3",
        });
        if options.target.arch == Arch::AArch64 {
            self.list_if(hardening.landing_pads, "__ARM_FEATURE_BTI_DEFAULT");
            self.list_if(hardening.shadow_stack, "__ARM_FEATURE_GCS_DEFAULT");
        } else if hardening.landing_pads || hardening.shadow_stack {
            self.define("__CET__", u8::from(hardening.landing_pads) | u8::from(hardening.shadow_stack) << 1);
        }
        if let Some(signing) = hardening.return_signing {
            self.define(
                "__ARM_FEATURE_PAC_DEFAULT",
                1 << u8::from(signing.with_b_key) | u8::from(signing.in_leaves) << 2,
            );
        }
        self.list_if(options.code.unwinding.exceptions && options.language.language == Language::C, "__EXCEPTIONS");
        let has_call_frames = options.has_unwind_tables() && options.target.arch != Arch::Nvptx64;
        self.list_if(has_call_frames, "__GCC_HAVE_DWARF2_CFI_ASM");
    }

    fn integers(&mut self, options: &Options) {
        let target = &options.target;
        let pointer_size = u32::from(target.pointer_size());
        let long = Integer("long", pointer_size * 8, "L", "l");
        let (address, widest) = if pointer_size == 8 { (long, long) } else { (INT, LONG_LONG) };
        self.list(if pointer_size == 8 { "_LP64 __LP64__" } else { "_ILP32 __ILP32__" });
        self.list("__CHAR_BIT__=8 __BOOL_WIDTH__=8 __SHRT_WIDTH__=16 __INT_WIDTH__=32 __LLONG_WIDTH__=64");
        self.list("__SIG_ATOMIC_WIDTH__=32 __WCHAR_WIDTH__=32 __WINT_WIDTH__=32 __WINT_UNSIGNED__");
        self.list(
            "__SIZEOF_SHORT__=2 __SIZEOF_INT__=4 __SIZEOF_LONG_LONG__=8 __SIZEOF_WCHAR_T__=4 __SIZEOF_WINT_T__=4",
        );
        self.list_if(target.has_int128(), "__SIZEOF_INT128__=16");
        self.list_if(!options.char_is_signed(), "__CHAR_UNSIGNED__");
        self.list_if(!target.wchar_is_signed(), "__WCHAR_UNSIGNED__");
        self.define("__BIGGEST_ALIGNMENT__", target.biggest_alignment());
        self.define("__LONG_WIDTH__", long.1);
        self.define("__POINTER_WIDTH__", address.1);
        for name in ["LONG", "POINTER", "PTRDIFF_T", "SIZE_T"] {
            self.define(format_args!("__SIZEOF_{name}__"), pointer_size);
        }
        let limits = [("SCHAR", CHAR), ("SHRT", SHORT), ("INT", INT), ("LONG", long), ("LONG_LONG", LONG_LONG)];
        for (name, integer) in limits.into_iter().chain([("SIG_ATOMIC", INT)]) {
            self.maximum(name, integer, true);
        }
        for (name, signed) in [("WCHAR", target.wchar_is_signed()), ("WINT", false)] {
            self.spelling(name, INT, signed);
            self.maximum(name, INT, signed);
        }
        self.spelling("CHAR16", SHORT, false);
        self.spelling("CHAR32", INT, false);
        for (name, signed) in [("PTRDIFF", true), ("SIZE", false), ("INTPTR", true), ("UINTPTR", false)] {
            self.integer_type(name, address, signed);
            self.define(format_args!("__{name}_WIDTH__"), address.1);
        }
        for (prefix, signed) in [("INT", true), ("UINT", false)] {
            let sized = [("8", CHAR), ("16", SHORT), ("32", INT), ("64", widest), ("MAX", widest)];
            for (size, integer) in sized {
                self.integer_type(&format!("{prefix}{size}"), integer, signed);
                self.define(format_args!("__{prefix}{size}_C_SUFFIX__"), integer.suffix(signed));
            }
            self.define(format_args!("__{prefix}MAX_WIDTH__"), 64);
            for kind in ["LEAST", "FAST"] {
                for &(size, integer) in &sized[..4] {
                    self.integer_type(&format!("{prefix}_{kind}{size}"), integer, signed);
                    if signed {
                        self.define(format_args!("__INT_{kind}{size}_WIDTH__"), size);
                    }
                }
            }
        }
    }

    fn integer_type(&mut self, name: &str, integer: Integer, signed: bool) {
        self.spelling(name, integer, signed);
        self.maximum(name, integer, signed);
        for conversion in if signed { "di" } else { "ouxX" }.chars() {
            self.define(format_args!("__{name}_FMT{conversion}__"), format_args!("\"{}{conversion}\"", integer.3));
        }
    }

    fn spelling(&mut self, name: &str, Integer(base, ..): Integer, signed: bool) {
        let spelling = match (base.starts_with("long"), signed) {
            (true, true) => format!("{base} int"),
            (true, false) => format!("{base} unsigned int"),
            (false, true) if base == "char" => "signed char".into(),
            (false, true) => base.into(),
            (false, false) => format!("unsigned {base}"),
        };
        self.define(format_args!("__{name}_TYPE__"), spelling);
    }

    fn maximum(&mut self, name: &str, integer: Integer, signed: bool) {
        let value = u64::MAX >> (64 - integer.1 + u32::from(signed));
        self.define(format_args!("__{name}_MAX__"), format_args!("{value}{}", integer.suffix(signed)));
    }

    fn floats(&mut self, target: &Target) {
        let (long_double, size) = match target.long_double() {
            LongDouble::Double => (DOUBLE, 8),
            LongDouble::X87 => (X87, 16),
            LongDouble::Binary128 => (BINARY128, 16),
        };
        self.list("__FLT_RADIX__=2 __FLT_EVAL_METHOD__=0 __DECIMAL_DIG__=__LDBL_DECIMAL_DIG__");
        self.list("__SIZEOF_FLOAT__=4 __SIZEOF_DOUBLE__=8");
        self.define("__SIZEOF_LONG_DOUBLE__", size);
        let types = [("FLT16", HALF, "F16"), ("FLT", SINGLE, "F"), ("DBL", DOUBLE, ""), ("LDBL", long_double, "L")];
        for (name, values, suffix) in types {
            for (fact, value) in FLOAT_FACTS.split(' ').zip(values.split(' ')) {
                let suffix = if value.contains('.') { suffix } else { "" };
                self.define(format_args!("__{name}_{fact}__"), format_args!("{value}{suffix}"));
            }
            for fact in ["DENORM", "INFINITY", "QUIET_NAN"] {
                self.define(format_args!("__{name}_HAS_{fact}__"), 1);
            }
        }
    }

    fn atomics(&mut self) {
        for (value, order) in ["RELAXED", "CONSUME", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST"].iter().enumerate() {
            self.define(format_args!("__ATOMIC_{order}"), value);
        }
        for ty in "BOOL CHAR CHAR16_T CHAR32_T WCHAR_T SHORT INT LONG LLONG POINTER".split(' ') {
            self.define(format_args!("__CLANG_ATOMIC_{ty}_LOCK_FREE"), 2);
            self.define(format_args!("__GCC_ATOMIC_{ty}_LOCK_FREE"), 2);
        }
        for size in [1, 2, 4, 8] {
            self.define(format_args!("__GCC_HAVE_SYNC_COMPARE_AND_SWAP_{size}"), 1);
        }
        self.list("__GCC_ATOMIC_TEST_AND_SET_TRUEVAL");
    }

    fn machine(&mut self, options: &Options) {
        if let Some(bits) = options.language.sve_bits.filter(|_| options.target.has(Feature::Sve)) {
            self.define("__ARM_FEATURE_SVE_BITS", bits);
        }
        let target = &options.target;
        self.list("__ORDER_LITTLE_ENDIAN__=1234 __ORDER_BIG_ENDIAN__=4321 __ORDER_PDP_ENDIAN__=3412");
        self.list_if(target.big_endian, "__BYTE_ORDER__=__ORDER_BIG_ENDIAN__ __BIG_ENDIAN__");
        self.list_if(!target.big_endian, "__BYTE_ORDER__=__ORDER_LITTLE_ENDIAN__ __LITTLE_ENDIAN__");
        if target.arch == Arch::Nvptx64 {
            self.list("__PTX__ __NVPTX__");
            return self.define("__CUDA_ARCH__", target.compute_capability * 10);
        }
        self.list("__ELF__ __linux __linux__ __gnu_linux__ __unix __unix__");
        self.list_if(!options.language.strict_iso, "linux unix");
        for name in target.features.iter().flat_map(Feature::macros) {
            self.define(name, 1);
        }
        if target.arch == Arch::X86_64 {
            self.list("__x86_64 __x86_64__ __amd64 __amd64__ __code_model_small__ __REGISTER_PREFIX__=");
        } else {
            self.arm(target);
        }
    }

    fn arm(&mut self, target: &Target) {
        let has = |feature| target.has(feature);
        self.list("__ARM_ACLE=200 __ARM_ARCH_PROFILE='A' __ARM_FEATURE_CLZ __ARM_FEATURE_LDREX=0xF");
        self.list("__ARM_FEATURE_UNALIGNED __ARM_FP16_ARGS __ARM_FP16_FORMAT_IEEE");
        self.list("__ARM_SIZEOF_MINIMAL_ENUM=4 __ARM_SIZEOF_WCHAR_T=4");
        self.define("__ARM_ARCH", 7 + u8::from(has(Feature::V8)) + u8::from(has(Feature::V9)));
        self.list_if(has(Feature::Aes) && has(Feature::Sha2), "__ARM_FEATURE_CRYPTO");
        if target.arch == Arch::AArch64 {
            self.list("__aarch64__ __AARCH64EL__ __AARCH64_CMODEL_SMALL__ __ARM_64BIT_STATE __ARM_ARCH_ISA_A64");
            self.list("__ARM_PCS_AAPCS64 __ARM_ALIGN_MAX_STACK_PWR=4 __ARM_FP=0xE __ARM_NEON_FP=0xE");
            self.list("__ARM_FEATURE_DIV __ARM_FEATURE_IDIV __ARM_FEATURE_FMA __FP_FAST_FMA __FP_FAST_FMAF");
            self.list("__ARM_FEATURE_NUMERIC_MAXMIN __ARM_FEATURE_DIRECTED_ROUNDING __ARM_NEON_SVE_BRIDGE");
            self.list_if(has(Feature::V83), "__ARM_FEATURE_PAUTH");
            self.list_if(has(Feature::V85), "__ARM_FEATURE_BTI");
            self.list_if(has(Feature::Bf16), "__ARM_BF16_FORMAT_ALTERNATIVE __ARM_FEATURE_BF16_SCALAR_ARITHMETIC");
            self.list_if(has(Feature::Sve), "__ARM_FEATURE_SVE_VECTOR_OPERATORS=2");
            self.list_if(has(Feature::Sve) && has(Feature::Bf16), "__ARM_FEATURE_SVE_BF16");
            self.list_if(has(Feature::Sve) && has(Feature::I8mm), "__ARM_FEATURE_SVE_MATMUL_INT8");
            return;
        }
        self.list("__arm __arm__ __APCS_32__ __ARM_32BIT_STATE __ARM_ARCH_ISA_ARM __ARM_ARCH_ISA_THUMB=2");
        self.list("__ARM_EABI__ __ARM_PCS __THUMB_INTERWORK__ __VFP_FP__ __REGISTER_PREFIX__=");
        self.list_if(!has(Feature::V8), "__ARM_ARCH_7A__");
        self.list_if(has(Feature::V8) && !has(Feature::V81), "__ARM_ARCH_8A__");
        self.list(if target.big_endian { "__ARMEB__ __ARM_BIG_ENDIAN" } else { "__ARMEL__" });
        self.list(if has(Feature::HalfConvert) { "__ARM_FP=0xe" } else { "__ARM_FP=0xc" });
        self.list_if(target.float_abi == FloatAbi::Hard, "__ARM_PCS_VFP");
        if has(Feature::Neon) {
            self.list("__ARM_NEON__");
            self.list(if has(Feature::HalfConvert) { "__ARM_NEON_FP=0x6" } else { "__ARM_NEON_FP=0x4" });
        }
    }
}

impl Integer {
    /// Types narrower than `int` promote to it, so their limits have no `U`.
    fn suffix(self, signed: bool) -> String {
        format!("{}{}", if signed || self.1 < 32 { "" } else { "U" }, self.2)
    }
}
