// RUN: %vcc --target=aarch64-linux-gnu -march=armv8.2-a+dotprod -O2 -S -o - %s | FileCheck %s
#include <arm_neon.h>

// CHECK-LABEL: by_element:
// CHECK: fmla v0.4s, v1.4s, v2.s[3]
// CHECK-NEXT: ret
float32x4_t by_element(float32x4_t a, float32x4_t b, float32x4_t c) { return vfmaq_laneq_f32(a, b, c, 3); }

// CHECK-LABEL: widening_high:
// CHECK: smlal2 v0.4s, v1.8h, v2.h[5]
// CHECK-NEXT: ret
int32x4_t widening_high(int32x4_t a, int16x8_t b, int16x8_t c) { return vmlal_high_laneq_s16(a, b, c, 5); }

// CHECK-LABEL: narrowing_high:
// CHECK: sqxtn2 v0.8h, v1.4s
// CHECK-NEXT: ret
int16x8_t narrowing_high(int16x4_t low, int32x4_t a) { return vcombine_s16(low, vqmovn_s32(a)); }

// CHECK-LABEL: dot_by_element:
// CHECK: sdot v0.4s, v1.16b, v2.4b[2]
// CHECK-NEXT: ret
int32x4_t dot_by_element(int32x4_t a, int8x16_t b, int8x16_t c) { return vdotq_laneq_s32(a, b, c, 2); }

// CHECK-LABEL: bit_select:
// CHECK: bsl v0.16b, v1.16b, v2.16b
// CHECK-NEXT: ret
uint32x4_t bit_select(uint32x4_t mask, uint32x4_t a, uint32x4_t b) { return vbslq_u32(mask, a, b); }

// CHECK-LABEL: permute_as_wider_lanes:
// CHECK: trn2 v0.4s, v1.4s, v0.4s
// CHECK-NEXT: ret
int16x8_t permute_as_wider_lanes(int16x8_t a, int16x8_t b) { return __builtin_shufflevector(a, b, 10, 11, 2, 3, 14, 15, 6, 7); }

// CHECK-LABEL: arbitrary_shuffle:
// CHECK: tbl v0.16b, { {{v[0-9]+}}.16b, {{v[0-9]+}}.16b }
int32x4_t arbitrary_shuffle(int32x4_t a, int32x4_t b) { return __builtin_shufflevector(a, b, 7, 0, 2, 5); }

// CHECK-LABEL: swap_channels:
// CHECK: ld3 {{.*}}], #48
// CHECK: st3 {{.*}}], #48
void swap_channels(uint8_t *to, const uint8_t *from, const uint8_t *end) {
  do {
    uint8x16x3_t pixels = vld3q_u8(from);
    pixels.val[1] = vmvnq_u8(pixels.val[1]);
    vst3q_u8(to, pixels);
    from += 48, to += 48;
  } while (from != end);
}
