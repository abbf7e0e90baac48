// A product that is added or subtracted accumulates in one instruction.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include "Inputs/vectors.h"

// CHECK: vmla.i8 d0, d1, d2
// CHECK: vmla.i8 q0, q1, q2
// CHECK: vmla.i16 d0, d1, d2
// CHECK: vmla.i16 q0, q1, q2
// CHECK: vmla.i32 d0, d1, d2
// CHECK: vmla.i32 q0, q1, q2
// CHECK: vmla.f32 d0, d1, d2
// CHECK: vmla.f32 q0, q1, q2
#define ADD(T) T add_##T(T s, T a, T b) { return s + a * b; }
SIGNED(ADD) ADD(f32x2) ADD(f32x4)

// CHECK: vmls.i8 d0, d1, d2
// CHECK: vmls.i8 q0, q1, q2
// CHECK: vmls.i16 d0, d1, d2
// CHECK: vmls.i16 q0, q1, q2
// CHECK: vmls.i32 d0, d1, d2
// CHECK: vmls.i32 q0, q1, q2
#define SUBTRACT(T) T subtract_##T(T s, T a, T b) { return s - a * b; }
UNSIGNED(SUBTRACT)
