//! The `__builtin_` functions, one row for each family.
//!
//! A signature lists the result and then the parameters. `F` is the floating type and `I` and `U` are the integer types
//! that the name's suffix picks: `f`, none or `l`; and none, `l` or `ll`. `W` is unsigned, of the width in the suffix.

use crate::hir::{BinaryOp, Builtin, Comparison, FloatTest, Reduction, Rounding};
use crate::types::{DataModel, FloatKind, IntKind, Qualifiers, Type};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    /// An operation of the checked tree, on arguments converted to the signature.
    Operation(Builtin),
    /// The same, and so is a call of the library function of this name.
    LibraryOperation(Builtin),
    /// A call of the library function of this name.
    Library,
    /// `__builtin___memcpy_chk` and its kin: the operation if the object's size is unknown, else a library call.
    Checked(Builtin),
    Overflow(BinaryOp),
    /// `__builtin_addc` and `__builtin_subc`.
    Carry(BinaryOp),
    Infinity,
    Nan {
        is_quiet: bool,
    },
    /// Generic over floating types, with this many `int` arguments first.
    Classify(Builtin, usize),
    FloatCompare(Comparison),
    /// Generic over scalars and vectors, with this many operands.
    Elementwise(Builtin, usize),
    Reduce(Reduction),
    Special(Special),
}

/// Builtins with rules of their own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Special {
    AddressOf,
    AlignDown,
    AlignUp,
    Alloca,
    Assume,
    AssumeAligned,
    ChooseExpr,
    ClassifyType,
    Complex,
    ComplexPart(crate::hir::UnaryOp),
    ConstantP,
    CpuInit,
    CpuSupports,
    Expect,
    FrameAddress,
    /// Yields its argument.
    Identity,
    IsAligned,
    NontemporalLoad,
    NontemporalStore,
    ObjectSize,
    Prefetch,
    ReturnAddress,
    ShuffleVector,
    VaCopy,
    VaEnd,
    VaStart,
}

fn row(stem: &str) -> Option<(&'static str, Meaning)> {
    use Builtin as B;
    use Meaning::{Carry, Checked, Classify, Elementwise, FloatCompare, Library, LibraryOperation};
    use Meaning::{Operation, Overflow, Reduce};
    use Special as S;
    let special = Meaning::Special;
    Some(match stem {
        "clz" => ("int U", Operation(B::CountLeadingZeros)),
        "ctz" => ("int U", Operation(B::CountTrailingZeros)),
        "clzs" => ("int u16", Operation(B::CountLeadingZeros)),
        "ctzs" => ("int u16", Operation(B::CountTrailingZeros)),
        "clrsb" => ("int I", Operation(B::CountLeadingSignBits)),
        "ffs" => ("int I", LibraryOperation(B::FindFirstSet)),
        "popcount" => ("int U", Operation(B::PopCount)),
        "parity" => ("int U", Operation(B::Parity)),
        "bswap" => ("W W", Operation(B::ByteSwap)),
        "bitreverse" => ("W W", Operation(B::BitReverse)),
        "rotateleft" => ("W W W", Operation(B::RotateLeft)),
        "rotateright" => ("W W W", Operation(B::RotateRight)),
        "abs" => ("int int", LibraryOperation(B::Abs)),
        "labs" => ("long long", LibraryOperation(B::Abs)),
        "llabs" => ("llong llong", LibraryOperation(B::Abs)),
        "add_overflow" => ("", Overflow(BinaryOp::Add)),
        "sub_overflow" => ("", Overflow(BinaryOp::Subtract)),
        "mul_overflow" => ("", Overflow(BinaryOp::Multiply)),
        "sadd_overflow" => ("bool I I I*", Overflow(BinaryOp::Add)),
        "ssub_overflow" => ("bool I I I*", Overflow(BinaryOp::Subtract)),
        "smul_overflow" => ("bool I I I*", Overflow(BinaryOp::Multiply)),
        "uadd_overflow" => ("bool U U U*", Overflow(BinaryOp::Add)),
        "usub_overflow" => ("bool U U U*", Overflow(BinaryOp::Subtract)),
        "umul_overflow" => ("bool U U U*", Overflow(BinaryOp::Multiply)),
        "addc" => ("U U U U U*", Carry(BinaryOp::Add)),
        "subc" => ("U U U U U*", Carry(BinaryOp::Subtract)),

        "inf" | "huge_val" => ("F", Meaning::Infinity),
        "nan" => ("F const-char*", Meaning::Nan { is_quiet: true }),
        "nans" => ("F const-char*", Meaning::Nan { is_quiet: false }),
        "fabs" => ("F F", LibraryOperation(B::Abs)),
        "copysign" => ("F F F", LibraryOperation(B::CopySign)),
        "sqrt" => ("F F", LibraryOperation(B::Sqrt)),
        "fma" => ("F F F F", LibraryOperation(B::Fma)),
        "fmin" => ("F F F", LibraryOperation(B::Min)),
        "fmax" => ("F F F", LibraryOperation(B::Max)),
        _ if let Some(rounding) = rounding(stem) => ("F F", LibraryOperation(B::Round(rounding))),
        "acos" | "acosh" | "asin" | "asinh" | "atan" | "atanh" | "cbrt" | "cos" | "cosh" | "erf" | "erfc" | "exp"
        | "exp2" | "exp10" | "expm1" | "lgamma" | "log" | "log10" | "log1p" | "log2" | "logb" | "sin" | "sinh"
        | "tan" | "tanh" | "tgamma" => ("F F", Library),
        "atan2" | "fdim" | "fmod" | "hypot" | "nextafter" | "pow" | "remainder" => ("F F F", Library),
        "cacos" | "casin" | "catan" | "ccos" | "ccosh" | "cexp" | "clog" | "cproj" | "csin" | "csinh" | "csqrt"
        | "ctan" => ("complex complex", Library),
        "cpow" => ("complex complex complex", Library),
        "ldexp" | "scalbn" => ("F F int", Library),
        "frexp" => ("F F int*", Library),
        "modf" => ("F F F*", Library),
        "ilogb" => ("int F", Library),
        "lrint" | "lround" => ("long F", Library),
        "llrint" | "llround" => ("llong F", Library),
        "creal" => ("F complex", special(S::ComplexPart(crate::hir::UnaryOp::RealPart))),
        "cimag" => ("F complex", special(S::ComplexPart(crate::hir::UnaryOp::ImaginaryPart))),
        "conj" => ("complex complex", special(S::ComplexPart(crate::hir::UnaryOp::Complement))),
        "cabs" | "carg" => ("F complex", Library),
        "complex" => ("", special(S::Complex)),
        "isnan" => ("", Classify(B::Test(FloatTest::IsNan), 0)),
        "isinf" => ("", Classify(B::Test(FloatTest::IsInfinite), 0)),
        "isinf_sign" => ("", Classify(B::Test(FloatTest::InfinitySign), 0)),
        "isfinite" => ("", Classify(B::Test(FloatTest::IsFinite), 0)),
        "isnormal" => ("", Classify(B::Test(FloatTest::IsNormal), 0)),
        "signbit" | "signbitf" | "signbitl" => ("", Classify(B::Test(FloatTest::SignBit), 0)),
        "fpclassify" => ("", Classify(B::FpClassify, 5)),
        "isgreater" => ("", FloatCompare(Comparison::Greater)),
        "isgreaterequal" => ("", FloatCompare(Comparison::GreaterEqual)),
        "isless" => ("", FloatCompare(Comparison::Less)),
        "islessequal" => ("", FloatCompare(Comparison::LessEqual)),
        "islessgreater" => ("", FloatCompare(Comparison::LessGreater)),
        "isunordered" => ("", FloatCompare(Comparison::Unordered)),

        "shufflevector" => ("", special(S::ShuffleVector)),
        "elementwise_abs" => ("", Elementwise(B::Abs, 1)),
        "elementwise_sqrt" => ("", Elementwise(B::Sqrt, 1)),
        "elementwise_min" => ("", Elementwise(B::Min, 2)),
        "elementwise_max" => ("", Elementwise(B::Max, 2)),
        "elementwise_add_sat" => ("", Elementwise(B::SaturatingAdd, 2)),
        "elementwise_sub_sat" => ("", Elementwise(B::SaturatingSubtract, 2)),
        "elementwise_copysign" => ("", Elementwise(B::CopySign, 2)),
        "elementwise_fma" => ("", Elementwise(B::Fma, 3)),
        _ if let Some(mode) = stem.strip_prefix("elementwise_").and_then(rounding) => {
            ("", Elementwise(B::Round(mode), 1))
        }
        "reduce_add" => ("", Reduce(Reduction::Add)),
        "reduce_mul" => ("", Reduce(Reduction::Multiply)),
        "reduce_and" => ("", Reduce(Reduction::And)),
        "reduce_or" => ("", Reduce(Reduction::Or)),
        "reduce_xor" => ("", Reduce(Reduction::Xor)),
        "reduce_min" => ("", Reduce(Reduction::Min)),
        "reduce_max" => ("", Reduce(Reduction::Max)),
        "nontemporal_load" => ("", special(S::NontemporalLoad)),
        "nontemporal_store" => ("", special(S::NontemporalStore)),

        "memcpy" => ("void* void* const-void* size", LibraryOperation(B::MemCopy)),
        "memcpy_inline" => ("void* void* const-void* size", Operation(B::MemCopy)),
        "memmove" => ("void* void* const-void* size", LibraryOperation(B::MemMove)),
        "memset" => ("void* void* int size", LibraryOperation(B::MemSet)),
        "mempcpy" => ("void* void* const-void* size", Library),
        "memcmp" | "bcmp" => ("int const-void* const-void* size", Library),
        "memchr" => ("void* const-void* int size", Library),
        "bcopy" => ("void const-void* void* size", Library),
        "bzero" => ("void void* size", Library),
        "strlen" => ("size const-char*", Library),
        "strcmp" | "strcasecmp" => ("int const-char* const-char*", Library),
        "strncmp" | "strncasecmp" => ("int const-char* const-char* size", Library),
        "strcpy" | "stpcpy" | "strcat" => ("char* char* const-char*", Library),
        "strncpy" | "stpncpy" | "strncat" => ("char* char* const-char* size", Library),
        "strchr" | "strrchr" | "index" | "rindex" => ("char* const-char* int", Library),
        "strstr" | "strpbrk" => ("char* const-char* const-char*", Library),
        "strspn" | "strcspn" => ("size const-char* const-char*", Library),
        "strdup" => ("char* const-char*", Library),
        "strndup" => ("char* const-char* size", Library),
        "malloc" => ("void* size", Library),
        "calloc" => ("void* size size", Library),
        "realloc" => ("void* void* size", Library),
        "free" => ("void void*", Library),
        "abort" => ("void", Library),
        "exit" | "_exit" | "_Exit" => ("void int", Library),
        "puts" => ("int const-char*", Library),
        "putchar" => ("int int", Library),
        "printf" => ("int const-char* ...", Library),
        "fprintf" => ("int void* const-char* ...", Library),
        "sprintf" => ("int char* const-char* ...", Library),
        "snprintf" => ("int char* size const-char* ...", Library),
        "vprintf" => ("int const-char* va_list", Library),
        "vsprintf" => ("int char* const-char* va_list", Library),
        "vsnprintf" => ("int char* size const-char* va_list", Library),
        "__clear_cache" => ("void void* void*", Library),

        "object_size" | "dynamic_object_size" => ("", special(S::ObjectSize)),
        "__memcpy_chk" => ("void* void* const-void* size size", Checked(B::MemCopy)),
        "__memmove_chk" => ("void* void* const-void* size size", Checked(B::MemMove)),
        "__memset_chk" => ("void* void* int size size", Checked(B::MemSet)),
        "__mempcpy_chk" => ("void* void* const-void* size size", Library),
        "__strcpy_chk" | "__stpcpy_chk" | "__strcat_chk" => ("char* char* const-char* size", Library),
        "__strncpy_chk" | "__stpncpy_chk" | "__strncat_chk" => ("char* char* const-char* size size", Library),
        "__printf_chk" => ("int int const-char* ...", Library),
        "__fprintf_chk" => ("int void* int const-char* ...", Library),
        "__sprintf_chk" => ("int char* int size const-char* ...", Library),
        "__snprintf_chk" => ("int char* size int size const-char* ...", Library),
        "__vsprintf_chk" => ("int char* int size const-char* va_list", Library),
        "__vsnprintf_chk" => ("int char* size int size const-char* va_list", Library),

        "alloca" | "alloca_uninitialized" => ("void* size", special(S::Alloca)),
        "alloca_with_align" => ("void* size size", special(S::Alloca)),
        "prefetch" => ("void const-void* ...", special(S::Prefetch)),
        "expect" => ("long long long", special(S::Expect)),
        "expect_with_probability" => ("long long long double", special(S::Expect)),
        "unpredictable" => ("long long", special(S::Identity)),
        "extract_return_addr" => ("void* void*", special(S::Identity)),
        "assume" => ("", special(S::Assume)),
        "assume_aligned" => ("void* const-void* size ...", special(S::AssumeAligned)),
        "unreachable" => ("void", Operation(B::Unreachable)),
        "trap" => ("void", Operation(B::Trap)),
        "debugtrap" => ("void", Operation(B::DebugTrap)),
        "frame_address" => ("void* unsigned", special(S::FrameAddress)),
        "return_address" => ("void* unsigned", special(S::ReturnAddress)),
        "thread_pointer" => ("void*", Operation(B::ThreadPointer)),
        "align_up" => ("", special(S::AlignUp)),
        "align_down" => ("", special(S::AlignDown)),
        "is_aligned" => ("", special(S::IsAligned)),
        "addressof" => ("", special(S::AddressOf)),
        "constant_p" => ("", special(S::ConstantP)),
        "choose_expr" => ("", special(S::ChooseExpr)),
        "classify_type" => ("", special(S::ClassifyType)),
        "cpu_init" => ("void", special(S::CpuInit)),
        "cpu_supports" => ("bool const-char*", special(S::CpuSupports)),
        "va_start" | "c23_va_start" | "stdarg_start" => ("", special(S::VaStart)),
        "va_end" => ("", special(S::VaEnd)),
        "va_copy" => ("", special(S::VaCopy)),
        _ => return None,
    })
}

fn rounding(name: &str) -> Option<Rounding> {
    Some(match name {
        "floor" => Rounding::Floor,
        "ceil" => Rounding::Ceil,
        "trunc" => Rounding::Trunc,
        "round" => Rounding::Round,
        "roundeven" => Rounding::RoundEven,
        "rint" => Rounding::Rint,
        "nearbyint" => Rounding::NearbyInt,
        _ => return None,
    })
}

/// One builtin: a row, and the suffix that picks its types.
#[derive(Clone, Copy)]
pub(super) struct Row {
    signature: &'static str,
    suffix: &'static str,
    pub meaning: Meaning,
}

/// The builtin with this name, given without `__builtin_`. The suffix of an overflow builtin is before `_overflow`.
pub(super) fn find(name: &str) -> Option<Row> {
    let (head, is_overflow) = name.strip_suffix("_overflow").map_or((name, false), |head| (head, true));
    ["", "f", "l", "ll", "f16", "f128", "8", "16", "32", "64"].into_iter().find_map(|suffix| {
        let stem = head.strip_suffix(suffix)?;
        let (signature, meaning) = if is_overflow { row(&format!("{stem}_overflow")) } else { row(stem) }?;
        let accepted: &[&str] = match signature {
            _ if signature.contains('W') => &["8", "16", "32", "64"],
            _ if signature.contains(['I', 'U']) => &["", "l", "ll"],
            _ if signature.contains('F') || signature.contains("complex") => &["", "f", "l", "f16", "f128"],
            _ => &[""],
        };
        accepted.contains(&suffix).then_some(Row { signature, suffix, meaning })
    })
}

impl Row {
    /// The function type, unless the builtin is generic.
    pub fn ty(self, model: &DataModel) -> Option<Type> {
        let (words, variadic) =
            self.signature.strip_suffix(" ...").map_or((self.signature, false), |words| (words, true));
        let types: Vec<Type> = words.split_whitespace().map(|word| self.word_type(word, model)).collect();
        types.split_first().map(|(result, parameters)| result.function(parameters, variadic))
    }

    fn word_type(self, word: &str, model: &DataModel) -> Type {
        let float = match self.suffix {
            "f" => FloatKind::Float,
            "l" => FloatKind::LongDouble,
            "f16" => FloatKind::Float16,
            "f128" => FloatKind::Float128,
            _ => FloatKind::Double,
        };
        let integer = [IntKind::Int, IntKind::Long, IntKind::LongLong][self.suffix.len().min(2)];
        match word {
            _ if let Some(pointee) = word.strip_suffix('*') => self.word_type(pointee, model).pointer(),
            _ if let Some(rest) = word.strip_prefix("const-") => {
                self.word_type(rest, model).qualified(Qualifiers::CONST)
            }
            "F" => Type::float(float),
            "complex" => Type::float(float).complex(),
            "I" => Type::int(integer),
            "U" => Type::int(integer.to_unsigned()),
            "W" => {
                self.suffix.parse().ok().and_then(|bits| model.int_of_width(bits, false)).map_or(Type::ERROR, Type::int)
            }
            "void" => Type::VOID,
            "bool" => Type::BOOL,
            "char" => Type::CHAR,
            "u16" => Type::int(IntKind::UnsignedShort),
            "int" => Type::INT,
            "unsigned" => Type::UNSIGNED,
            "long" => Type::int(IntKind::Long),
            "llong" => Type::int(IntKind::LongLong),
            "size" => model.size_type(),
            "double" => Type::DOUBLE,
            "va_list" => crate::sema::decl::decayed(crate::sema::represent::va_list_type(model)),
            _ => unreachable!("'{word}' is not a type of the builtin table"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Options;

    fn spelling(name: &str) -> Option<String> {
        Some(find(name)?.ty(&DataModel::new(&Options::default()))?.spelling())
    }

    #[test]
    fn the_suffix_picks_the_types() {
        assert_eq!(spelling("clzll").as_deref(), Some("int (unsigned long long)"));
        assert_eq!(spelling("modff").as_deref(), Some("float (float, float *)"));
        assert_eq!(spelling("ceil").as_deref(), Some("double (double)"));
        assert_eq!(spelling("smull_overflow").as_deref(), Some("_Bool (long, long, long *)"));
        assert_eq!(spelling("bswap16").as_deref(), Some("unsigned short (unsigned short)"));
        assert_eq!(spelling("bswap"), None);
        assert_eq!(spelling("memcpyf"), None);
    }
}
