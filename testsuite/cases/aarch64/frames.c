// Frames beyond the reach of an instruction's offset, with every kind of area, and the vector calling convention.
// RUN: %execute-aarch64 %s
// RUN: %execute-aarch64 -march=armv9-a %s
#include <stdint.h>
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif

#define OPAQUE __attribute__((noinline))
typedef int Vector __attribute__((vector_size(16)));

OPAQUE static void touch(volatile void *p) { __asm__ volatile("" : : "r"(p) : "memory"); }

OPAQUE static long ten(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) {
  return a + b + c + d + e + f + g + h + 100 * i + 1000 * j;
}

OPAQUE static long far_slots(long a, long b, long c, long d, long e, long f, long g, long h, long on_stack) {
  volatile char low[40001];
  volatile long high[300000];
  low[40000] = 3, high[0] = on_stack, high[299999] = a;
  touch(low), touch(high);
  return low[40000] + high[0] + high[299999] + on_stack;
}

OPAQUE static long mixed(int n) {
  _Alignas(256) volatile int aligned = n;
  volatile char array[n];
  char *const block = __builtin_alloca_with_align(n, 8 * 64);
  array[0] = 1, array[n - 1] = 2, block[n - 1] = 4;
#ifdef __ARM_FEATURE_SVE
  svint32_t kept = svindex_s32(n, 1);
  __asm__ volatile("" : "+w"(kept));
#endif
  touch(block);
  const long sum = ten(0, 0, 0, 0, 0, 0, 0, n, n, n);
#ifdef __ARM_FEATURE_SVE
  if (svlastb(svptrue_b32(), kept) != n + (int)svcntw() - 1) return -1;
#endif
  if ((uintptr_t)&aligned % 256 || (uintptr_t)block % 64) return -2;
  return sum + aligned + array[0] + array[n - 1] + block[n - 1];
}

OPAQUE __attribute__((aarch64_vector_pcs)) static void preserves_vectors(void) {
  __asm__ volatile("movi v8.16b, #1; movi v23.16b, #1" : : : "v8", "v23");
  touch(0);
}

OPAQUE static Vector across_calls(Vector v) {
  Vector doubled = v + v;
  __asm__ volatile("" : "+w"(doubled));
  preserves_vectors();
  return doubled + v;
}

int main(void) {
  if (far_slots(10, 0, 0, 0, 0, 0, 0, 0, 200) != 413) return __LINE__;
  if (mixed(37) != 37 * 1102 + 7) return __LINE__;
  if (across_calls((Vector){1, 2, 3, 4})[3] != 12) return __LINE__;
  return 0;
}
