// Halves cost nothing, and both results of a pairing come from one instruction.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include <arm_neon.h>

// CHECK: halves:
// CHECK-NEXT: .fnstart
// CHECK-NEXT: vadd.i32 d0, d0, d1
int32x2_t halves(int32x4_t a) { return vadd_s32(vget_low_s32(a), vget_high_s32(a)); }

// CHECK: zip:
// CHECK-NEXT: .fnstart
// CHECK-NEXT: vzip.8 q0, q1
// CHECK-NEXT: bx lr
uint8x16x2_t zip(uint8x16_t a, uint8x16_t b) { return vzipq_u8(a, b); }

// CHECK: join:
// CHECK-NEXT: .fnstart
// CHECK-NEXT: bx lr
uint16x8_t join(uint16x4_t a, uint16x4_t b) { return vcombine_u16(a, b); }

// CHECK: vshrn.i16 d0, q0, #8
uint8x8_t odd(uint8x16_t a) { return __builtin_shufflevector(a, a, 1, 3, 5, 7, 9, 11, 13, 15); }

// CHECK: vrev32.16 q0, q0
uint32x4_t rotate(uint32x4_t a) { return a >> 16 | a << 16; }
