// Accesses step their address register, and promise what alignment is known.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include <arm_neon.h>

// CHECK: vld1.8 {d{{[0-9]+}}, d{{[0-9]+}}}, [r1]!
// CHECK: vst1.8 {d{{[0-9]+}}, d{{[0-9]+}}}, [r0]!
void copy(uint8_t *to, const uint8_t *from, int n) {
  for (; n; n--, to += 16, from += 16) vst1q_u8(to, vld1q_u8(from));
}

// CHECK: vld1.32 {{.*}}, [r0]!
// CHECK: vld1.32 {{.*}}, [r0]!
// CHECK: vld1.32 {{.*}}, [r0]{{$}}
int32x4_t sum(const int32_t *p) { return vld1q_s32(p) + vld1q_s32(p + 4) + vld1q_s32(p + 8); }

// CHECK: vld1.16 {d0, d1}, [r0:64]
int16x8_t natural(int16x8_t *p) { return *p; }

// CHECK: vst3.8 {d0, d2, d4}, [r0]!
// CHECK: vst3.8 {d1, d3, d5}, [r0]!
uint8_t *interleave(uint8_t *p, uint8x16x3_t v) { return vst3q_u8(p, v), p + 48; }

// CHECK: ldrb {{.*}}, [r1], #1
void bytes(char *to, const char *from) { while ((*to++ = *from++)); }

// CHECK: vld2.16 {d1[1], d3[1]}, [r0]
int16x8x2_t spaced(const int16_t *p, int16x8x2_t v) { return vld2q_lane_s16(p, v, 5); }

// CHECK: vld3.8 {d0[], d1[], d2[]}, [r0]
uint8x8x3_t every_lane(const uint8_t *p) { return vld3_dup_u8(p); }
