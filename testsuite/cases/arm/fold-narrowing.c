// A truncation takes in the shift, and the sum or difference, before it.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include "Inputs/vectors.h"

// CHECK: vshrn.i16 d0, q0, #5
// CHECK: vshrn.i32 d0, q0, #5
// CHECK: vshrn.i64 d0, q0, #5
#define SHIFT(N, W, bits) N shift_##N(W a) { return CONVERT(a >> 5, N); }
SIGNED_PAIRS(SHIFT)

// CHECK: vaddhn.i16 d0, q0, q1
// CHECK: vaddhn.i32 d0, q0, q1
// CHECK: vaddhn.i64 d0, q0, q1
#define ADD(N, W, bits) N add_##N(W a, W b) { return CONVERT((a + b) >> bits, N); }
UNSIGNED_PAIRS(ADD)

// CHECK: vsubhn.i16 d0, q0, q1
// CHECK: vsubhn.i32 d0, q0, q1
// CHECK: vsubhn.i64 d0, q0, q1
#define SUBTRACT(N, W, bits) N subtract_##N(W a, W b) { return CONVERT((a - b) >> bits, N); }
SIGNED_PAIRS(SUBTRACT)
