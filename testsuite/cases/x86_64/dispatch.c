// One file holds variants for several feature levels, and the run-time checks agree with CPUID.
// RUN: %execute-x86_64 %s
// RUN: %vcc -O2 -S -o - %s | FileCheck %s
#include <cpuid.h>
#include <immintrin.h>

typedef int v8i __attribute__((vector_size(32)));
__attribute__((noinline)) void pause(void) { _mm_pause(); }

// CHECK-LABEL: baseline:
// CHECK-NOT: {{ymm|pmulld}}
// CHECK: ret
void baseline(v8i *p) { p[0] *= p[1]; }

// A 256-bit register is spilled to an aligned slot, and the upper halves are cleared before SSE code runs.
// CHECK-LABEL: wide:
// CHECK: andq $-32, %rsp
// CHECK: vpmulld
// CHECK: vzeroupper
// CHECK-NEXT: call
__attribute__((target("avx2"))) void wide(v8i *p) {
  v8i product = p[0] * p[1];
  pause();
  p[0] = product;
}

int main(void) {
  unsigned a, b, c, d;
  __builtin_cpu_init();
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d) || !(b & bit_AVX2) || !__builtin_cpu_supports("avx2"))
    return 1;
  if (!(b & bit_SHA) != !__builtin_cpu_supports("sha") || !(c & bit_VAES) != !__builtin_cpu_supports("vaes"))
    return 2;
  v8i values[] = {{1, 2, 3, 4, 5, 6, 7, 8}, {8, 7, 6, 5, 4, 3, 2, -3}};
  baseline(values);
  wide(values);
  return values[0][0] != 64 || values[0][7] != 72;
}
