//! Damaged C, for the preprocessor and for the parser with all that follows it.

use bstr::ByteSlice;
use fastrand::Rng;

use super::corpus::{Corpus, flags_with_every_feature};
use super::tokens::{Class, NUMBERS, mutate, pick, word};
use super::trial::Trial;
use crate::cpu::Cpu;

const PUNCTUATION: Class = "( ) [ ] { } , ; : ? . -> ... * & \" ' \\ /* */ // <: :> <% %> %: ::";
const OPERATORS: Class = "+ - * / % << >> < > <= >= == != & | ^ && || ! = += -= *= /= %= <<= >>= |= ++ -- , ?:";
const LITERALS: Class = r#"0 1 "" "a" L"a" u8"a" u"\xd800" U"\U0010ffff" "\777" "\u12" 'a' '' 'abcde' L'ab' u8'\xff' '\x'
    1u 1ull 1.0L 1.0f16 1i 2.0fi 1wb 1'0 1e \u00e9 \U00000000 é true nullptr __func__ __LINE__ (void)0 (int){1} ({0;}) &&a"#;

const DIRECTIVES: Class = "define undef if ifdef ifndef elif elifdef elifndef else endif include include_next embed line \
    error warning pragma ident import";
const MACRO_WORDS: Class = r#"# ## %:%: ... __VA_ARGS__ __VA_OPT__ __VA_OPT__( ,##__VA_ARGS__ defined defined( _Pragma
    _Pragma("once") _Pragma("pack(1)") __has_include( __has_include_next( __has_embed( __has_builtin( __has_attribute(
    __has_c_attribute( __has_feature( __is_identifier( __LINE__ __FILE__ __FILE_NAME__ __COUNTER__ __INCLUDE_LEVEL__
    __DATE__ limit( prefix( suffix( if_empty( "header.h" "input.c" <stddef.h> ??= ??/ M0 M1 M2( M3( x y"#;
const LINES: &[&str] = &[
    "#define M0 M1 M0",
    "#define M1",
    "#define M2(x) #x x ## x M3(x",
    "#define M2(x) M2 x",
    "#define M3(x, ...) __VA_OPT__(x ## __VA_ARGS__) #__VA_OPT__(x) , ## __VA_ARGS__",
    "#define M3(x, y...) _Pragma(#x) y",
    "M2(M3(a, M0)) M2()(1)) M3(,) M3(pack(2))",
    "#if M0 + defined(M1) ? 1 / 1 : 'a' << 2 % 3u\n#elif __has_include(\"header.h\")\n#else\n#endif",
    "#if __has_embed(\"header.h\" limit(1 + 1)) && __has_c_attribute(gnu::packed)\n#endif",
    "#include \"header.h\"",
    "#include M2(header.h)",
    "char e[] = {\n#embed \"header.h\" limit(4) prefix(1,) suffix(,2) if_empty(0)\n};",
    "#line 100 \"other.c\"",
    "# 7 \"other.h\" 1 3",
    "#undef M2",
    "#pragma once",
    "#pragma push_macro(\"M0\")",
    "#pragma pop_macro(\"M0\")",
    "#pragma pack(push, name, 2)",
    "#pragma pack(pop)",
    "#pragma GCC poison y",
    "#pragma GCC system_header",
    "#pragma GCC warning \"text\"",
    "#pragma GCC visibility push(hidden)",
    "#pragma clang diagnostic push\n#pragma clang diagnostic error \"-Wall\"\n#pragma clang diagnostic pop",
    "#pragma clang attribute push(__attribute__((target(\"avx2\"))), apply_to = function)",
    "#pragma STDC FP_CONTRACT ON",
    "#pragma weak a = b",
    "#pragma message(\"a\" M1)",
    "int spl\\\nit = __LINE__; /* a\\\n*/",
];

const TYPES: Class = "void char short int long unsigned signed float double long~double long~long _Bool __int128 _Float16 \
    __fp16 __bf16 float~_Complex int~_Complex _Atomic~long _Atomic(double) _BitInt(7) __builtin_va_list __auto_type int* \
    typeof(int[2]) typeof(int[0]) typeof(void(void)) struct~{} struct~missing union~{char~c;float~f;} enum~{E} \
    struct~{int~a:3,:0;char~b[];} __attribute__((vector_size(16)))~int __attribute__((vector_size(2)))~char \
    __attribute__((vector_size(64)))~double __attribute__((ext_vector_type(3)))~float __SVInt32_t __SVBool_t";
const SPECIFIERS: Class = "static extern const volatile restrict inline register auto typedef _Thread_local _Atomic constexpr \
    _Noreturn _Alignas(64) _Alignas(4096) __extension__ __device__ __shared__ __constant__ __global__ __asm__(\"a\") \
    [[maybe_unused]] [[gnu::packed]] __attribute__((packed)) __attribute__((aligned(32))) __attribute__((weak)) \
    __attribute__((always_inline)) __attribute__((noinline)) __attribute__((naked)) __attribute__((noreturn)) \
    __attribute__((alias(\"main\"))) __attribute__((section(\"s\"))) __attribute__((cleanup(main))) \
    __attribute__((constructor)) __attribute__((mode(TI))) __attribute__((transparent_union)) \
    __attribute__((overloadable)) __attribute__((address_space(3))) __attribute__((target(\"avx2\")))";
const KEYWORDS: Class = "if else while do for switch case default break continue return goto struct union enum sizeof \
    _Alignof typeof _Generic _Static_assert __real__ __imag__ __label__ asm __builtin_offsetof __builtin_va_arg \
    __builtin_choose_expr __builtin_types_compatible_p __builtin_constant_p __builtin_shufflevector \
    __builtin_convertvector __builtin_bit_cast __builtin_add_overflow __builtin_memcpy __builtin_alloca __atomic_load_n";

/// Statements that are valid for many choices of the types `T` and `U`, so that odd types reach the back ends.
const STATEMENTS: &[&str] = &[
    "*p = a + *p;",
    "*p = a * b;",
    "*p += 1;",
    "*p = -a;",
    "a = a < *p ? a : *p;",
    "*q = (U)a;",
    "*p = __builtin_convertvector(b, T);",
    "*p = __builtin_bit_cast(T, b);",
    "while (n--) p[n] = a, a = p[n + 1];",
    "if (a) n++;",
    "a[n] = a[1];",
    "a = f(a, b, p, q, 1);",
    "g(1, a, 1.5, b);",
    "{ __builtin_va_list list; __builtin_va_start(list, n); *p = __builtin_va_arg(list, T); }",
    "{ struct { T t; U u; } s = {a, b}, h(typeof(s)); a = h(s).t; }",
    "{ struct { T t[2]; } s = {{a, a}}, k(typeof(s)); a = k(s).t[1]; }",
    "{ static T s = {1}; T v[n]; v[0] = s; g(0, v, &s); }",
    "{ volatile T v = a; a = v; }",
    "{ _Atomic(T) v = a; g(0, &v); *p = v; }",
    "{ T v = {0}; *p = v; }",
    "switch (a) { case 1: n = 2; case 7 ... 15: g(n); }",
    "n = __builtin_add_overflow(a, b, p);",
    "asm(\"\" : \"+r\"(a) : \"m\"(b));",
];
const LANES: Class = "char unsigned~char short unsigned int long~long float double _Float16 _Bool";

fn odd_type(random: &mut Rng) -> String {
    match random.u8(..5) {
        0 => format!("__attribute__((ext_vector_type({}))) {}", word(random, "1 2 3 3 5 6 7 12"), word(random, LANES)),
        1 => format!("__attribute__((vector_size({}))) {}", word(random, "2 4 8 16 32 64 256"), word(random, LANES)),
        _ => word(random, TYPES),
    }
}

fn function_of_odd_types(random: &mut Rng) -> Vec<u8> {
    let first = odd_type(random);
    let second = if random.bool() { first.clone() } else { odd_type(random) };
    let body: Vec<&str> = (0..random.usize(1..3)).map(|_| *pick(random, STATEMENTS)).collect();
    let (head, body) = ("void g(int, ...);\nT f(T a, U b, T *p, U *q, int n, ...)", body.join("\n"));
    format!("typedef {first} T;\ntypedef {second} U;\n{head} {{\n{body}\nreturn a;\n}}\n").into()
}

pub fn for_preprocessor(corpus: &Corpus, random: &mut Rng) -> Trial {
    let text = |random: &mut Rng| {
        let mut text = Vec::new();
        if random.u8(..3) == 0 {
            let sample = corpus.pick(random, |sample| sample.text.contains_str("#define"));
            let is_library_header = |line: &&[u8]| line.starts_with(b"#include <");
            text.extend(sample.text.lines_with_terminator().filter(|line| !is_library_header(line)).flatten());
        }
        for _ in 0..random.usize(1..10) {
            text.extend(format!("{}\n", pick(random, LINES)).bytes());
        }
        text
    };
    let (source, header) = (text(random), text(random));
    let classes = [DIRECTIVES, MACRO_WORDS, MACRO_WORDS, PUNCTUATION, OPERATORS, LITERALS, NUMBERS];
    let stage = word(random, "-E -E -E~-P -E~-dM -M -S -S -E~-x~assembler-with-cpp -S~-x~c++");
    let flags = format!("{stage} {}", word(random, "-std=gnu17 -std=c23 -std=c89 -pedantic~-Wall"));
    let mut trial = Trial::compile("input.c", mutate(random, &source, &header, &classes), &flags);
    // A header that includes itself would end most runs at the limit on nesting.
    trial.files.push(("header.h", mutate(random, &header.replace("#include", "//"), b"", &classes)));
    trial
}

pub fn for_parser(corpus: &Corpus, random: &mut Rng) -> Trial {
    let (sample, donor) = (corpus.pick(random, |_| true), corpus.pick(random, |_| true));
    let classes =
        [TYPES, TYPES, TYPES, SPECIFIERS, KEYWORDS, PUNCTUATION, OPERATORS, OPERATORS, LITERALS, NUMBERS, NUMBERS];
    let level = word(random, "-O0 -O2 -O2~-Wall -Os~-fPIC");
    let stage = if sample.is_cuda() { "-S".into() } else { word(random, "-c -c -c~-g -S -S~-emit-llvm") };
    if random.u8(..4) == 0 {
        let flags = format!("{} {stage} {level}", sample.flags(sample.cpu(random)));
        return Trial::compile(sample.file_name(), mutate(random, &sample.text, &donor.text, &classes), &flags);
    }
    let text = function_of_odd_types(random);
    let text = if random.bool() { mutate(random, &text, &donor.text, &classes) } else { text };
    let target = match random.u8(..7) {
        0 => "--target=nvptx64-nvidia-cuda -S".into(),
        1..4 => format!("--target={} {stage}", pick(random, Cpu::chosen(&[])).triple()),
        _ => format!("{} {stage}", flags_with_every_feature(*pick(random, Cpu::chosen(&[])))),
    };
    Trial::compile("input.c", text, &format!("{target} {level}"))
}
