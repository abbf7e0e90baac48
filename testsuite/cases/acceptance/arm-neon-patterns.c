// NEON selection folds: several operations, one instruction.
// RUN: %vcc --target=arm-linux-gnueabihf -march=armv8.6-a+crypto -mfpu=crypto-neon-fp-armv8 -O2 -S -o %t.s %s
// RUN: FileCheck %s < %t.s
// RUN: llvm-mc -triple=armv8.6a-linux-gnueabihf -mattr=+crypto,+dotprod,+i8mm -filetype=obj -o %t.o %t.s

#include <arm_neon.h>

// CHECK-LABEL: load_lane:
// CHECK: vld1.32 {d{{[0-9]+}}[1]}, [r0
int32x4_t load_lane(const int32_t *p, int32x4_t v) { return vsetq_lane_s32(*p, v, 3); }

// CHECK-LABEL: load_dup:
// CHECK: vld1.32 {d{{[0-9]+}}[], d{{[0-9]+}}[]}, [r0
int32x4_t load_dup(const int32_t *p) { return vdupq_n_s32(*p); }

// CHECK-LABEL: store_lane_and_advance:
// CHECK: vst1.32 {d1[0]}, [r0{{(:32)?}}]!
int32_t *store_lane_and_advance(int32_t *p, int32x4_t v) { *p = vgetq_lane_s32(v, 2); return p + 1; }

// CHECK-LABEL: compare_zero:
// CHECK: vceq.i32 q0, q0, #0
uint32x4_t compare_zero(int32x4_t v) { return vceqq_s32(v, vdupq_n_s32(0)); }

// CHECK-LABEL: add_high_narrow:
// CHECK: vaddhn.i32 d0, {{q0, q1|q1, q0}}
uint16x4_t add_high_narrow(uint32x4_t a, uint32x4_t b) { return vmovn_u32(vshrq_n_u32(vaddq_u32(a, b), 16)); }

// CHECK-LABEL: sub_high_narrow:
// CHECK: vsubhn.i32 d0, q0, q1
uint16x4_t sub_high_narrow(uint32x4_t a, uint32x4_t b) { return vmovn_u32(vshrq_n_u32(a - b, 16)); }

// CHECK-LABEL: shift_narrow:
// CHECK: vshrn.i32 d0, q0, #5
uint16x4_t shift_narrow(uint32x4_t a) { return vmovn_u32(vshrq_n_u32(a, 5)); }

// CHECK-LABEL: mul_by_lane:
// CHECK: vmul.i32 q0, q0, d3[1]
int32x4_t mul_by_lane(int32x4_t a, int32x4_t b) { return a * __builtin_shufflevector(b, b, 3, 3, 3, 3); }

// CHECK-LABEL: mla_by_lane:
// CHECK: vmla.i32 q0, q1, d4[1]
int32x4_t mla_by_lane(int32x4_t s, int32x4_t a, int32x2_t b) { return s + a * vdupq_lane_s32(b, 1); }

// CHECK-LABEL: mls_by_lane:
// CHECK: vmls.i32 q0, q1, d4[0]
int32x4_t mls_by_lane(int32x4_t s, int32x4_t a, int32x2_t b) { return s - a * vdupq_lane_s32(b, 0); }

// CHECK-LABEL: doubling_high_by_lane:
// CHECK: vqdmulh.s32 q0, q0, d2[1]
int32x4_t doubling_high_by_lane(int32x4_t a, int32x2_t b) { return vqdmulhq_s32(a, vdupq_lane_s32(b, 1)); }

// CHECK-LABEL: rounding_accumulate_by_lane:
// CHECK: vqrdmlah.s32 q0, q1, d4[1]
int32x4_t rounding_accumulate_by_lane(int32x4_t s, int32x4_t a, int32x2_t b) { return vqrdmlahq_s32(s, a, vdupq_lane_s32(b, 1)); }

// CHECK-LABEL: saturating_long_accumulate:
// CHECK: vqdmlal.s16 q0, {{d2, d3|d3, d2}}
int32x4_t saturating_long_accumulate(int32x4_t s, int16x4_t a, int16x4_t b) { return vqaddq_s32(s, vqdmull_s16(a, b)); }

// CHECK-LABEL: long_accumulate:
// CHECK: vmlal.s16 q0, {{d2, d3|d3, d2}}
int32x4_t long_accumulate(int32x4_t s, int16x4_t a, int16x4_t b) { return s + vmovl_s16(a) * vmovl_s16(b); }

// CHECK-LABEL: dot:
// CHECK: vusdot.s8 q0, q1, q2
int32x4_t dot(int32x4_t s, uint8x16_t a, int8x16_t b) { return vusdotq_s32(s, a, b); }

// CHECK-LABEL: or_immediate:
// CHECK: vorr.i32 q0, #{{0xff00|65280}}
uint32x4_t or_immediate(uint32x4_t a) { return a | vdupq_n_u32(0xff00); }

// CHECK-LABEL: clear_immediate:
// CHECK: vbic.i32 q0, #{{0xff|255}}
uint32x4_t clear_immediate(uint32x4_t a) { return a & vdupq_n_u32(~0xffu); }

// CHECK-LABEL: bit_select:
// CHECK: vbsl q0, q1, q2
uint32x4_t bit_select(uint32x4_t m, uint32x4_t a, uint32x4_t b) { return (a & m) | (b & ~m); }

// CHECK-LABEL: long_difference:
// CHECK: vabdl.u16 q0, d0, d1
uint32x4_t long_difference(uint16x4_t a, uint16x4_t b) { return vmovl_u16(vabd_u16(a, b)); }

// CHECK-LABEL: long_shift:
// CHECK: vshll.i16 q0, d0, #16
uint32x4_t long_shift(uint16x4_t a) { return vshlq_n_u32(vmovl_u16(a), 16); }

// CHECK-LABEL: shift_accumulate:
// CHECK: vsra.s32 q0, q1, #3
int32x4_t shift_accumulate(int32x4_t s, int32x4_t a) { return s + (a >> 3); }

// CHECK-LABEL: reverse_pairs:
// CHECK: vrev64.32 q0, q0
int32x4_t reverse_pairs(int32x4_t a) { return __builtin_shufflevector(a, a, 1, 0, 3, 2); }

// CHECK-LABEL: window:
// CHECK: vext.32 q0, q0, q1, #3
int32x4_t window(int32x4_t a, int32x4_t b) { return __builtin_shufflevector(a, b, 3, 4, 5, 6); }

// CHECK-LABEL: to_fixed:
// CHECK: vcvt.s32.f32 q0, q0, #8
int32x4_t to_fixed(float32x4_t a) { return vcvtq_n_s32_f32(a, 8); }

// CHECK-LABEL: sha1_round:
// CHECK: sha1c.32 q0, q{{[0-9]+}}, q1
uint32x4_t sha1_round(uint32x4_t abcd, uint32_t e, uint32x4_t wk) { return vsha1cq_u32(abcd, e, wk); }
