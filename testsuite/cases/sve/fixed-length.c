// Vectors of the promised length compute what their lanes would, and stay in SVE registers while they do.
// RUN: for bits in 128 256 1024; do %vcc --target=aarch64-linux-gnu -march=armv8.2-a+sve -msve-vector-bits=$bits -O2 -g -static \
// RUN:   -fwrapv %s -o program && SVE_BYTES=$((bits / 8)) %run-aarch64 ./program || exit; done
// RUN: for bits in 128 512; do %vcc --target=aarch64-linux-gnu -march=armv9-a -msve-vector-bits=$bits -O2 -S -DSHAPES %s -o text.s && \
// RUN:   not grep -w sp text.s || exit; done
// RUN: FileCheck %s < text.s
// RUN: %vcc --target=aarch64-linux-gnu -march=armv9-a -msve-vector-bits=256 -O2 -S -emit-llvm -fwrapv %s -o text.ll
// RUN: clang-22 --target=aarch64-linux-gnu -march=armv9-a -static -w text.ll -o program && SVE_BYTES=32 %run-aarch64 ./program
#include <arm_sve.h>

#define FIXED(name, sizeless) typedef sizeless name __attribute__((arm_sve_vector_bits(__ARM_FEATURE_SVE_BITS)));
#define OPAQUE __attribute__((noinline))
FIXED(Bytes, svuint8_t) FIXED(Shorts, svint16_t) FIXED(Ints, svint32_t) FIXED(Longs, svuint64_t)
FIXED(Halves, svfloat16_t) FIXED(Floats, svfloat32_t) FIXED(Mask, svbool_t)

// CHECK-LABEL: add:
// CHECK: add z0.s, z0.s, z1.s
// CHECK-NEXT: ret
OPAQUE Ints add(Ints a, Ints b) { return a + b; }

// CHECK-LABEL: masked:
// CHECK: add z0.s, p0/m, z0.s, z1.s
// CHECK-NEXT: ret
OPAQUE Ints masked(Mask active, Ints a, Ints b) { return svadd_m(active, a, b); }

// CHECK-LABEL: sum_of_squares:
// CHECK: fmla z
OPAQUE float sum_of_squares(const Floats *values, long count) {
  Floats sum = svdup_f32(0);
  for (long i = 0; i < count; i++) sum += values[i] * values[i];
  return svaddv(svptrue_b32(), sum);
}

#ifndef SHAPES
#define LANES(Vector) (int)(sizeof(Vector) / sizeof((Vector){0}[0]))
// What a comparison gives where it holds: all ones in a lane, but 1 for scalars.
#define TRUE (y == y)
#define CHECK(Vector, Lane, expression)                                     \
  {                                                                         \
    Vector x = make_##Vector(-7), y = make_##Vector(3) * 0 + 3;             \
    __auto_type result = expression;                                        \
    for (int lane = 0; lane < LANES(Vector); lane++) {                      \
      Lane x = -7 + lane, y = 3;                                            \
      if (result[lane] != (__typeof__(result[0]))(expression)) return __LINE__; \
    }                                                                       \
  }
#define MAKE(Vector)                                                        \
  OPAQUE Vector make_##Vector(int start) {                                  \
    Vector made;                                                            \
    for (int lane = 0; lane < LANES(Vector); lane++) made[lane] = start + lane; \
    return made;                                                            \
  }
#define INTEGERS(Vector, Lane)                                              \
  CHECK(Vector, Lane, x + y * x - (x ^ ~y) + x / y + x % y + x / 5)         \
  CHECK(Vector, Lane, (x >> y) | (x << 2) | (-y & x))                       \
  CHECK(Vector, Lane, ((x < y) + (x <= 5) + (x == 3) + (x != y)) * TRUE)
MAKE(Bytes) MAKE(Shorts) MAKE(Ints) MAKE(Longs) MAKE(Halves) MAKE(Floats)

OPAQUE int mixed(int count) {
  Ints sum = {1, 2};
  Mask active = svwhilelt_b32(0, 1);
  for (int i = 0; i < count; i++) {
    sum = masked(active, i & 1 ? sum : add(sum, sum), (Ints)((Longs)sum + 1));
    sum[3] += sum[0];
    active = svwhilelt_b32(0, i + 2);
  }
  return sum[0] + sum[1] + sum[3];
}

int main(void) {
  INTEGERS(Bytes, uint8_t) INTEGERS(Shorts, int16_t) INTEGERS(Ints, int32_t) INTEGERS(Longs, uint64_t)
  CHECK(Halves, _Float16, -x * y + x)
  CHECK(Floats, float, -x * y + x / 2.0f)
  CHECK(Floats, float, ((x < y) + (x >= y) + (x == 3.0f) + (x != y)) * TRUE)
  Floats values[2] = {{1, 2}, {3}};
  return sum_of_squares(values, 2) != 14 || mixed(2) != 9 + 8 + 13;
}
#endif
