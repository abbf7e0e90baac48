// A constant that is a modified immediate needs no load, whatever its lanes.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

#include "Inputs/vectors.h"

// CHECK: vorr.i16 q0, #0x5a00
u16x8 set(u16x8 a) { return a | 0x5a00; }

// CHECK: vbic.i32 d0, #0x5a0000
u32x2 clear(u32x2 a) { return a & ~0x5a0000u; }

// CHECK: vmov.i8 q0, #0x5a
u32x4 bytes(void) { return (u32x4){} + 0x5a5a5a5a; }

// CHECK: vmov.i16 d0, #0x700
u8x8 halves(void) { return (u8x8){0, 7, 0, 7, 0, 7, 0, 7}; }

// CHECK: vmvn.i32 q0, #0x1200
s32x4 inverted(void) { return (s32x4){} - 0x1201; }

// CHECK: vmov.i32 q0, #0x12ffff
u32x4 ones_below(void) { return (u32x4){} + 0x12ffff; }

// CHECK: vmov.i64 q0, #0xff0000ffff
u64x2 mask(void) { return (u64x2){} + 0xff0000ffff; }

// CHECK: vmov.f32 q0, #1.5
f32x4 number(void) { return (f32x4){} + 1.5f; }
