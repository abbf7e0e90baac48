// A right shift that is added accumulates in one instruction.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include "Inputs/vectors.h"

// CHECK: vsra.s8 d0, d1, #3
// CHECK: vsra.s8 q0, q1, #3
// CHECK: vsra.s16 d0, d1, #3
// CHECK: vsra.s16 q0, q1, #3
// CHECK: vsra.s32 d0, d1, #3
// CHECK: vsra.s32 q0, q1, #3
// CHECK: vsra.u64 d0, d1, #3
// CHECK: vsra.u64 q0, q1, #3
#define ADD(T) T add_##T(T s, T a) { return (a >> 3) + s; }
SIGNED(ADD) ADD(u64x1) ADD(u64x2)
