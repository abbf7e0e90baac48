// Choosing bits by a mask is one instruction, which overwrites the operand that is not needed again.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include "Inputs/vectors.h"

// CHECK: vbsl d0, d1, d2
// CHECK: vbsl q0, q1, q2
// CHECK: vbsl q0, q1, q2
#define SELECT(T) T select_##T(T m, T a, T b) { return (a & m) | (b & ~m); }
SELECT(u8x8) SELECT(s16x8) SELECT(u64x2)

// CHECK: vbsl q0, q1, q2
u32x4 by_exclusive_or(u32x4 m, u32x4 a, u32x4 b) { return ((a ^ b) & m) ^ b; }

// CHECK: {{vbit|vbif}} q{{[0-9]+}}, q{{[0-9]+}}, q0
void keeping_the_mask(u32x4 *p, u32x4 m) { p[0] = (p[1] & m) | (p[0] & ~m), p[2] = m; }
