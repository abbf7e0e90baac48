// Casts, lanes, shuffles, constants and calls over every vector type give what they give when clang builds them.
// Each half is built by both compilers, so the two also agree on how vectors are passed.
// RUN: flags="--target=armeb-linux-gnueabihf -march=armv7-a -mfpu=neon -ffreestanding -c"
// RUN: clang-22 $flags -O1 -o caller.o %s && clang-22 $flags -O1 -DCALLEE -o callee.o %s
// RUN: ld.lld -static --be8 -o expected caller.o callee.o && qemu-armeb expected > expected.out
// RUN: for level in -O0 -O2; do \
// RUN:   %vcc $flags $level -o ours.o %s && %vcc $flags $level -DCALLEE -o our-callee.o %s || exit; \
// RUN:   for halves in "ours.o callee.o" "caller.o our-callee.o"; do \
// RUN:     ld.lld -static --be8 -o actual $halves && qemu-armeb actual | cmp - expected.out || exit; \
// RUN:   done; \
// RUN: done

#include "Inputs/vectors.h"

VECTOR(f64x2, double, 2);

#define SHORT(X, A) X(A, u8x8) X(A, s16x4) X(A, u32x2) X(A, u64x1)
#define FULL(X, A) X(A, s8x16) X(A, u16x8) X(A, s32x4) X(A, u64x2)
#define PAIRS(X) SHORT(X, u8x8) SHORT(X, s16x4) SHORT(X, u32x2) SHORT(X, u64x1) \
  FULL(X, s8x16) FULL(X, u16x8) FULL(X, s32x4) FULL(X, u64x2)
#define LANES(v) (int)(sizeof(v) / sizeof((v)[0]))

// The last arguments are on the stack.
#define DECLARE(A, B) B A##_to_##B(A a, s8x16, s8x16, s8x16, double d, B b, A spilled)
long long joined(u16x4 a, long long b);
f32x4 floats(f64x2 a, u8x16 b);
u8x16 shuffled(u32x4 a, u8x16 b);

#ifdef CALLEE

#define DEFINE(A, B) \
  B A##_to_##B(A a, s8x16 x, s8x16 y, s8x16 z, double d, B b, A spilled) { \
    a[LANES(a) - 1] += x[3] + y[8] + z[15] + (int)d; \
    return (B)(a + spilled + (A){1}) + (b >> 1) + (B)((A)b >> 2); \
  }
PAIRS(DEFINE)

long long joined(u16x4 a, long long b) { return (long long)(a + (u16x4)b) + 1; }
f32x4 floats(f64x2 a, u8x16 b) { return (f32x4){a[0], a[1], ((u32x4)b)[1], ((u16x8)a)[4]} * 2; }
u8x16 shuffled(u32x4 a, u8x16 b) {
  u16x8 mixed = __builtin_shufflevector((u16x8)a, (u16x8)b, 0, 8, 1, 9, 2, 10, 3, 11);
  return __builtin_shufflevector((u8x16)mixed, b, 3, 1, 20, 7, 7, 31, 0, 2, 8, 9, 10, 11, 16, 17, 18, 19);
}

#else

static void system_call(int number, int first, const void *second, int third) {
  register int r0 __asm__("r0") = first, r2 __asm__("r2") = third, r7 __asm__("r7") = number;
  register const void *r1 __asm__("r1") = second;
  __asm__ volatile("svc #0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
}

#define SHOW(value) { __typeof__(value) shown = value; system_call(4, 1, &shown, sizeof shown); }
#define PROTOTYPE(A, B) DECLARE(A, B);
PAIRS(PROTOTYPE)

union { unsigned char bytes[64]; s8x16 vectors[4]; } input;
struct { unsigned low : 3, middle : 11; int high : 7; } fields = {5, 1234, -9};

void _start(void) {
  for (int i = 0; i < 64; i++) input.bytes[i] = i * 37 + 11;
  s8x16 *v = input.vectors;
#define CALL(A, B) SHOW(A##_to_##B(*(A *)&v[0], v[1], v[2], v[3], 3.0, *(B *)&v[1], *(A *)&v[2]))
  PAIRS(CALL)
  SHOW(joined((u16x4){1, 2, 3, 4}, 0x0102030405060708))
  SHOW(floats((f64x2){1.5, -2.25}, (u8x16)v[0]))
  SHOW(shuffled((u32x4)v[2], (u8x16)v[3]))
  fields.middle += fields.high;
  SHOW(fields)
  system_call(1, 0, 0, 0);
}

#endif
