// Vectors of the length that -msve-vector-bits promises are sized types, and are passed as the sizeless ones are.
// RUN: %vcc --target=aarch64-linux-gnu -march=armv9-a -msve-vector-bits=256 -O2 -c -DCALLEE -o %t.o %s
// RUN: clang-22 --target=aarch64-linux-gnu -march=armv9-a -msve-vector-bits=256 -static -o %t %s %t.o
// RUN: SVE_BYTES=32 %run-aarch64 %t
// RUN: not %vcc --target=aarch64-linux-gnu -march=armv9-a -fsyntax-only %s 2>&1 | FileCheck %s
#include <arm_sve.h>

// CHECK: error: 'arm_sve_vector_bits' is only supported when '-msve-vector-bits=<bits>' is specified
typedef svint32_t Ints __attribute__((arm_sve_vector_bits(256)));
typedef svbool_t Mask __attribute__((arm_sve_vector_bits(256)));
_Static_assert(__ARM_FEATURE_SVE_BITS == 256 && sizeof(Ints) == 32 && sizeof(Mask) == 4 && _Alignof(Ints) == 16, "");

Ints scale(Mask active, Ints values);
Ints adjust(Ints values, Ints (*callback)(Mask, Ints));

#ifdef CALLEE
static Ints offsets[2] = {{0}, {1, 2, 3, 4, 5, 6, 7, 8}};
Ints adjust(Ints values, Ints (*callback)(Mask, Ints)) {
  Mask low = svwhilelt_b32(0, 6);
  return svadd_x(svptrue_b32(), callback(low, values + 1), offsets[1]);
}
#else
Ints scale(Mask active, Ints values) { return svmul_z(active, values, 10); }
int main(void) {
  Ints result = adjust(svindex_s32(0, 1), scale);
  return result[0] != 11 || result[5] != 66 || result[7] != 8;
}
#endif
