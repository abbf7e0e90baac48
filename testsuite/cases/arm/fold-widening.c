// An operation on extended lanes takes the narrow ones.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include "Inputs/vectors.h"

// CHECK: vaddl.s8 q0, d0, d1
// CHECK: vaddl.s16 q0, d0, d1
// CHECK: vaddl.s32 q0, d0, d1
// CHECK: vaddl.u8 q0, d0, d1
// CHECK: vaddl.u16 q0, d0, d1
// CHECK: vaddl.u32 q0, d0, d1
#define ADD(N, W, bits) W add_##N(N a, N b) { return CONVERT(a, W) + CONVERT(b, W); }
SIGNED_PAIRS(ADD) UNSIGNED_PAIRS(ADD)

// CHECK: vsubw.s8 q0, q0, d2
// CHECK: vsubw.s16 q0, q0, d2
// CHECK: vsubw.s32 q0, q0, d2
#define SUBTRACT(N, W, bits) W subtract_##N(W a, N b) { return a - CONVERT(b, W); }
SIGNED_PAIRS(SUBTRACT)

// CHECK: vmlal.u8 q0, d2, d3
// CHECK: vmlal.u16 q0, d2, d3
// CHECK: vmlal.u32 q0, d2, d3
#define ACCUMULATE(N, W, bits) W accumulate_##N(W s, N a, N b) { return s + CONVERT(a, W) * CONVERT(b, W); }
UNSIGNED_PAIRS(ACCUMULATE)

// CHECK: vmull.s8 q0, d0, d
// CHECK: vmull.s16 q0, d0, d
// CHECK: vmull.s32 q0, d0, d
#define SCALE(N, W, bits) W scale_##N(N a) { return CONVERT(a, W) * -100; }
SIGNED_PAIRS(SCALE)

// CHECK: vshll.u8 q0, d0, #3
// CHECK: vshll.u16 q0, d0, #3
// CHECK: vshll.u32 q0, d0, #3
#define SHIFT(N, W, bits) W shift_##N(N a) { return CONVERT(a, W) << 3; }
UNSIGNED_PAIRS(SHIFT)

// CHECK: vshll.i8 q0, d0, #8
// CHECK: vshll.i16 q0, d0, #16
// CHECK: vshll.i32 q0, d0, #32
#define RAISE(N, W, bits) W raise_##N(N a) { return CONVERT(a, W) << bits; }
UNSIGNED_PAIRS(RAISE)
