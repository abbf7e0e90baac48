//! Generates well-defined programs that chain vector operators, intrinsics and wide scalars, in loops and across
//! calls, with more values alive than there are registers.

use fastrand::Rng;

use super::pick;

/// Each `OP` takes two 16-byte vectors and gives one, by an intrinsic where the CPU has them.
const PRELUDE: &str = r#"#include <stdint.h>
#include <stdio.h>
#include <string.h>
#define TYPES(bits, lanes) \
  typedef uint##bits##_t u##bits##x##lanes __attribute__((vector_size(bits / 8 * lanes))); \
  typedef int##bits##_t s##bits##x##lanes __attribute__((vector_size(bits / 8 * lanes)));
#define FLOATS(type, bits, lanes) typedef type f##bits##x##lanes __attribute__((vector_size(bits / 8 * lanes)));
#define ALL(lanes) TYPES(8, lanes) TYPES(16, lanes) TYPES(32, lanes) TYPES(64, lanes) FLOATS(float, 32, lanes) FLOATS(double, 64, lanes)
ALL(1) ALL(2) ALL(4) ALL(8) ALL(16) ALL(32)
#define CONVERT __builtin_convertvector
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 uwide;
typedef __int128 swide;
#else
typedef uint64_t uwide;
typedef int64_t swide;
#endif
#define BY(name, type, a, b) name((type)(a), (type)(b))
#if defined __x86_64__
#include <emmintrin.h>
#define OP(x86, neon, type, a, b) BY(_mm_##x86, __m128i, a, b)
#elif defined __ARM_NEON
#include <arm_neon.h>
#define OP(x86, neon, type, a, b) BY(neon, type, a, b)
#else
#define OP(x86, neon, type, a, b) ((u8x16)(a) - (u8x16)(b))
#endif
static void show(int line, const void *value, size_t size) {
  printf("line %d:", line);
  for (size_t i = 0; i < size; i++) printf(" %02x", ((const unsigned char *)value)[i]);
  puts("");
}
#define SHOW(value) { __typeof__(value) copy = value; show(__LINE__, &copy, sizeof copy); }
unsigned char memory[512];
volatile int three = 3;
"#;

const INTRINSICS: &[&str] = &[
    "adds_epi8, vqaddq_s8, int8x16_t",
    "subs_epu16, vqsubq_u16, uint16x8_t",
    "avg_epu8, vrhaddq_u8, uint8x16_t",
    "mulhi_epi16, vqdmulhq_s16, int16x8_t",
    "madd_epi16, vabdq_s32, int32x4_t",
    "sad_epu8, vshlq_s16, int16x8_t",
    "packs_epi32, vtstq_u32, uint32x4_t",
    "unpackhi_epi16, vhsubq_s8, int8x16_t",
    "mul_epu32, vqaddq_u64, uint64x2_t",
    "max_epi16, vmaxq_s16, int16x8_t",
    "andnot_si128, vbicq_u32, uint32x4_t",
];
const SCALARS: &[(&str, &str)] = &[
    ("uint8_t", "int8_t"),
    ("uint16_t", "int16_t"),
    ("uint32_t", "int32_t"),
    ("uint64_t", "int64_t"),
    ("uwide", "swide"),
];
const VECTOR_COUNT: usize = 20;
const SCALAR_COUNT: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    bits: u32,
    lanes: u32,
}

impl Shape {
    fn name(self, kind: char) -> String {
        format!("{kind}{}x{}", self.bits, self.lanes)
    }

    fn bytes(self) -> u32 {
        self.bits / 8 * self.lanes
    }
}

struct Generator<'a> {
    random: &'a mut Rng,
    /// Of the variables `v0`, `v1` and so on. The scalars are `x0`, `x1`…
    shapes: Vec<Shape>,
    helpers: String,
}

pub fn program(random: &mut Rng) -> String {
    let mut generator = Generator { random, shapes: Vec::new(), helpers: String::new() };
    let functions: String = (0..6).map(|index| generator.function(index)).collect();
    let calls: String = (0..6).map(|index| format!("  test{index}(three);\n")).collect();
    let fill = "  for (unsigned i = 0, state = 1; i < sizeof memory; i++) memory[i] = (state = state * 1103515245 + 12345) >> 16;\n";
    format!(
        "{PRELUDE}{}{functions}int main(void) {{\n{fill}{calls}  show(0, memory, sizeof memory);\n}}\n",
        generator.helpers
    )
}

impl Generator<'_> {
    fn shape(&mut self) -> Shape {
        let (bits, bytes) = (pick(self.random, &[8, 16, 32, 32, 64]), pick(self.random, &[4, 8, 16, 16, 16, 32, 64]));
        Shape { bits, lanes: (8 * bytes / bits).clamp(1, 32) }
    }

    fn function(&mut self, index: usize) -> String {
        let favourites = [self.shape(), self.shape(), self.shape()];
        self.shapes = (0..self.random.usize(3..=VECTOR_COUNT)).map(|_| pick(self.random, &favourites)).collect();
        let vectors = self.shapes.iter().enumerate().map(|(index, shape)| (shape.name('u'), format!("v{index}")));
        let scalars =
            (0..SCALAR_COUNT).map(|index| (SCALARS[index % SCALARS.len()].0.to_string(), format!("x{index}")));
        let variables: Vec<(String, String)> = vectors.chain(scalars).collect();
        let mut text = format!("__attribute__((noinline)) void test{index}(int count) {{\n");
        for (ty, name) in &variables {
            text += &format!("  {ty} {name}; memcpy(&{name}, memory + {}, sizeof {name});\n", self.random.u32(..256));
        }
        text += &self.block(2, 8);
        variables.iter().for_each(|(_, name)| text += &format!("  SHOW({name})\n"));
        text + "}\n"
    }

    fn block(&mut self, depth: u32, length: u32) -> String {
        (0..length).map(|_| self.statement(depth)).collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let target = self.random.usize(..self.shapes.len());
        let shape = self.shapes[target];
        match self.random.u8(..12) {
            0 if depth > 0 => format!(
                "  for (int i = 0; i < {}; i++) {{\n{}  }}\n",
                pick(self.random, &["count", "2", "5"]),
                self.block(depth - 1, 4)
            ),
            1 if depth > 0 => format!(
                "  if ({} & 4) {{\n{}  }} else {{\n{}  }}\n",
                self.scalar(1),
                self.block(depth - 1, 2),
                self.block(depth - 1, 1)
            ),
            2 => format!("  v{target}[{}] = {};\n", self.lane(shape), self.scalar(2)),
            3 => format!("  memcpy(memory + {} + count, &v{target}, sizeof v{target});\n", self.random.u32(..256)),
            4 | 5 => format!("  x{} += {};\n", self.random.usize(..SCALAR_COUNT), self.scalar(3)),
            _ => format!("  v{target} {}= {};\n", pick(self.random, &["^", "+"]), self.vector(shape, 3)),
        }
    }

    fn lane(&mut self, shape: Shape) -> String {
        if self.random.u8(..6) == 0 {
            format!("x2 % {}", shape.lanes)
        } else {
            self.random.u32(..shape.lanes).to_string()
        }
    }

    /// An expression of an unsigned type of at least 32 bits.
    fn scalar(&mut self, depth: u32) -> String {
        if depth == 0 {
            let index = self.random.usize(..self.shapes.len());
            return match self.random.u8(..4) {
                0 => format!("(0u + v{index}[{}])", self.lane(self.shapes[index])),
                1 => format!("{}ull", self.random.u64(..) >> self.random.u32(..64)),
                _ => format!("(0u + x{})", self.random.usize(..SCALAR_COUNT)),
            };
        }
        let (a, b, (unsigned, signed)) = (self.scalar(depth - 1), self.scalar(depth - 1), pick(self.random, SCALARS));
        let (either, divisor) =
            (pick(self.random, &[unsigned, signed]), self.random.u32(2..) >> self.random.u32(1..31) | 2);
        let result = match self.random.u8(..10) {
            0 => format!("({either}){a} >> {b} % (8 * sizeof({unsigned}))"),
            1 => format!("(0u + ({unsigned}){a}) << {} % (8 * sizeof({unsigned}))", self.random.u8(..128)),
            2 => format!("({either}){a} {} {divisor}", pick(self.random, &['/', '%'])),
            3 => format!("({either}){a} {} ({either})({b} & ~1 | 2)", pick(self.random, &['/', '%'])),
            4 => format!("({either}){a} {} ({either}){b} ? {a} : {b}", pick(self.random, &["<", ">=", "=="])),
            5 => format!(
                "__builtin_{}({a} | 256)",
                pick(self.random, &["clzll", "ctz", "popcountll", "bswap64", "bswap32"])
            ),
            6 => format!("({either})(({})(({either}){a} / 4))", pick(self.random, &["float", "double", "long double"])),
            _ => {
                format!("(0u + ({unsigned}){a}) {} ({unsigned}){b}", pick(self.random, &['+', '-', '*', '^', '&', '|']))
            }
        };
        format!("(0u + ({unsigned})({result}))")
    }

    /// An expression of the unsigned vector type with this shape.
    fn vector(&mut self, shape: Shape, depth: u32) -> String {
        let (unsigned, signed) = (shape.name('u'), shape.name('s'));
        if depth == 0 {
            return self.leaf(shape);
        }
        let (a, b, either) =
            (self.vector(shape, depth - 1), self.vector(shape, depth - 1), pick(self.random, &[&unsigned, &signed]));
        let (count, operator) = (self.random.u32(1..shape.bits), pick(self.random, &['+', '-', '*', '^', '&', '|']));
        let result = match self.random.u8(..18) {
            0 => format!("({either}){a} >> {count}"),
            1 => format!("{a} << {count} | {} >> {}", pick(self.random, &[&a, &b]), shape.bits - count),
            2 => format!("({either}){a} >> ({either})({b} & {})", shape.bits - 1),
            3 => format!("{a} << ({b} & {})", shape.bits - 1),
            4 => format!("({either}){a} {} ({either}){b}", pick(self.random, &["<", "<=", "==", "!=", ">"])),
            5 => format!("({either}){a} {} {}", pick(self.random, &['/', '%']), self.random.u8(2..100)),
            6 if shape.lanes <= 8 => format!("({either}){a} / ({either})({b} >> 1 | 1)"),
            7 => format!("{}{a}", pick(self.random, &['-', '~'])),
            8 | 9 => self.shuffle(shape, depth),
            10 => {
                let other = Shape { bits: pick(self.random, &[8, 16, 32, 64]), ..shape };
                format!(
                    "CONVERT(({}){}, {unsigned})",
                    other.name(pick(self.random, &['u', 's'])),
                    self.vector(other, depth - 1)
                )
            }
            11 => {
                let bits = pick(self.random, &[8, 16, 32, 64])
                    .min(8 * shape.bytes())
                    .max(shape.bytes().div_ceil(4).next_power_of_two());
                self.vector(Shape { bits, lanes: 8 * shape.bytes() / bits }, depth - 1)
            }
            12 => {
                // Small enough that every result is an integer of the lane's type again.
                let (float, operator) =
                    (Shape { bits: pick(self.random, &[32, 64]), ..shape }.name('f'), pick(self.random, &['+', '-']));
                format!(
                    "CONVERT(CONVERT(({either}){a} / 8, {float}) * 0.75f {operator} CONVERT(({signed}){b} >> 3, {float}), {signed})"
                )
            }
            13 | 14 if shape.bytes() == 16 => format!("OP({}, {a}, {b})", pick(self.random, INTRINSICS)),
            15 => {
                let (name, inlining) = (
                    format!("helper{}", self.helpers.len()),
                    pick(self.random, &["__attribute__((noinline))", "inline"]),
                );
                self.helpers += &format!(
                    "static {inlining} {unsigned} {name}({unsigned} a, {unsigned} b) {{ return a {operator} b; }}\n"
                );
                format!("{name}({a}, {b})")
            }
            _ => format!("{a} {operator} {b}"),
        };
        format!("(({unsigned})({result}))")
    }

    fn shuffle(&mut self, shape: Shape, depth: u32) -> String {
        let source = Shape {
            lanes: pick(self.random, &[shape.lanes, shape.lanes, shape.lanes / 2, shape.lanes * 2]).clamp(1, 32),
            ..shape
        };
        let (style, start, count) = (self.random.u8(..6), self.random.u32(..source.lanes), source.lanes);
        let index = |lane: u32| match style {
            0 => start + lane,
            1 => lane / 2 + lane % 2 * count + start % 2 * count / 2,
            2 => 2 * lane + start % 2,
            3 => lane ^ start,
            _ => self.random.u32(..2 * count),
        };
        let mask: String = (0..shape.lanes).map(index).map(|index| format!(", {}", index % (2 * count))).collect();
        format!("__builtin_shufflevector({}, {}{mask})", self.vector(source, depth - 1), self.vector(source, depth - 1))
    }

    fn leaf(&mut self, shape: Shape) -> String {
        let (name, lane) = (shape.name('u'), format!("uint{}_t", shape.bits));
        let matching: Vec<usize> =
            (0..self.shapes.len()).filter(|&index| self.shapes[index].bytes() == shape.bytes()).collect();
        match self.random.u8(..8) {
            0 => format!("(({name}){{0}} + ({lane}){})", self.scalar(0)),
            1 => {
                let lanes: String = (0..shape.lanes)
                    .map(|_| {
                        format!(
                            "({lane}){}, ",
                            if shape.lanes > 8 { self.random.u64(..).to_string() + "u" } else { self.scalar(0) }
                        )
                    })
                    .collect();
                format!("(({name}){{{lanes}}})")
            }
            2.. if !matching.is_empty() => format!("(({name})v{})", pick(self.random, &matching)),
            _ => format!(
                "({{ {name} loaded; memcpy(&loaded, memory + {}, sizeof loaded); loaded; }})",
                self.random.u32(..256)
            ),
        }
    }
}
