// A lane or a loaded element is duplicated without passing through a general register.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include "Inputs/vectors.h"

// CHECK: vdup.8 d0, d0[1]
// CHECK: vdup.8 q0, d0[1]
// CHECK: vdup.16 d0, d0[1]
// CHECK: vdup.16 q0, d0[1]
// CHECK: vdup.32 d0, d0[1]
// CHECK: vdup.32 q0, d0[1]
#define LANE(T) T lane_##T(T a) { return (T){} + a[1]; }
SIGNED(LANE)

// CHECK: vld1.8 {d0[]}, [r0]
// CHECK: vld1.8 {d0[], d1[]}, [r0]
// CHECK: vld1.16 {d0[]}, [r0]
// CHECK: vld1.16 {d0[], d1[]}, [r0]
// CHECK: vld1.32 {d0[]}, [r0]
// CHECK: vld1.32 {d0[], d1[]}, [r0]
#define LOAD(T) T load_##T(T *p) { return (T){} + *(__typeof__((*p)[0]) *)p; }
UNSIGNED(LOAD)

// CHECK: vld1.16 {d1[1]}, [r0]
u16x8 load_lane(u16x8 a, unsigned short *p) { return a[5] = *p, a; }

// CHECK: vst1.8 {d1[1]}, [r0]
void store_lane(u8x16 a, unsigned char *p) { *p = a[9]; }
