// An absolute difference may be widened and accumulated.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include <arm_neon.h>

// CHECK: vaba.s8 q0, q1, q2
int8x16_t accumulate(int8x16_t s, int8x16_t a, int8x16_t b) { return s + vabdq_s8(a, b); }

// CHECK: vabdl.u32 q0, d0, d1
uint64x2_t widen(uint32x2_t a, uint32x2_t b) { return vmovl_u32(vabd_u32(a, b)); }

// CHECK: vabal.u8 q0, d2, d3
uint16x8_t both(uint16x8_t s, uint8x8_t a, uint8x8_t b) { return s + vmovl_u8(vabd_u8(a, b)); }

// CHECK: vabdl.s16 q0, d0, d1
int32x4_t spelt_out(int16x4_t a, int16x4_t b) { return vabsq_s32(vsubl_s16(a, b)); }
