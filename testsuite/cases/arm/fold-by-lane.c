// A multiplication by one lane names it, in either half of a Q register.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include <arm_neon.h>

// CHECK: vmul.i16 d0, d0, d1[3]
int16x4_t short_by_short(int16x4_t a, int16x4_t b) { return a * vdup_lane_s16(b, 3); }

// CHECK: vmla.i16 q0, q1, d5[2]
int16x8_t full_by_high(int16x8_t s, int16x8_t a, int16x8_t b) { return s + a * b[6]; }

// CHECK: vmls.i32 q0, q1, d4[1]
int32x4_t full_by_low(int32x4_t s, int32x4_t a, int32x4_t b) { return s - b[1] * a; }

// CHECK: vmul.f32 q0, q0, d3[0]
float32x4_t by_float_lane(float32x4_t a, float32x4_t b) { return a * b[2]; }

// CHECK: vmul.f32 d0, d0, d1[1]
float32x2_t by_float(float32x2_t a, float b, float c) { return a * c; }

// CHECK: vqrdmulh.s16 q0, q0, d2[2]
int16x8_t doubling(int16x8_t a, int16x4_t b) { return vqrdmulhq_s16(vdupq_lane_s16(b, 2), a); }

// CHECK: vmlal.u32 q0, d2, d3[1]
uint64x2_t widening(uint64x2_t s, uint32x2_t a, uint32x2_t b) { return vmlal_lane_u32(s, a, b, 1); }

// CHECK: vqdmlsl.s16 q0, d2, d3[3]
int32x4_t saturating(int32x4_t s, int16x4_t a, int16x4_t b) { return vqsubq_s32(s, vqdmull_lane_s16(a, b, 3)); }
