// A comparison with zero needs no register of zeros.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include "Inputs/vectors.h"

// CHECK: vceq.i8 d0, d0, #0
// CHECK: vceq.i8 q0, q0, #0
// CHECK: vceq.i16 d0, d0, #0
// CHECK: vceq.i16 q0, q0, #0
// CHECK: vceq.i32 d0, d0, #0
// CHECK: vceq.i32 q0, q0, #0
#define EQUAL(T) T equal_##T(T a) { return a == 0; }
SIGNED(EQUAL)

// CHECK: vcgt.s8 d0, d0, #0
// CHECK: vcgt.s8 q0, q0, #0
// CHECK: vcgt.s16 d0, d0, #0
// CHECK: vcgt.s16 q0, q0, #0
// CHECK: vcgt.s32 d0, d0, #0
// CHECK: vcgt.s32 q0, q0, #0
#define POSITIVE(T) T positive_##T(T a) { return 0 < a; }
SIGNED(POSITIVE)

// CHECK: vcge.s16 q0, q0, #0
s16x8 not_negative(s16x8 a) { return a >= 0; }

// CHECK: vcle.f32 q0, q0, #0
s32x4 at_most(f32x4 a) { return a <= 0; }

// CHECK: vtst.8 q0, q0, q1
s8x16 any_common(s8x16 a, s8x16 b) { return (a & b) != 0; }
