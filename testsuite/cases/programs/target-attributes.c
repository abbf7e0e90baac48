// Intrinsics enabled only by a target attribute or by `#pragma clang attribute`, in a baseline build.
// RUN: %execute-x86_64 %s
// RUN: %execute-aarch64 %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#pragma clang attribute push(__attribute__((target("avx2,bmi"))), apply_to = function)
static int third_sum(const int *p) {
  __m256i v = _mm256_loadu_si256((const __m256i *)p);
  return _mm256_extract_epi32(_mm256_hadd_epi32(v, v), 4) + _tzcnt_u32(p[0]);
}
#pragma clang attribute pop
__attribute__((target("pclmul"))) static long long carryless(long long x) {
  return _mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_cvtsi64_si128(x), _mm_cvtsi64_si128(x), 0));
}
static int available(void) {
  unsigned a, b, c, d;
  return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2) && __builtin_cpu_supports("avx2");
}
#else
#include <arm_neon.h>
#include <arm_sve.h>
#include <sys/auxv.h>
_Pragma("clang attribute push(__attribute__((target(\"sve\"))), apply_to = function)")
static int third_sum(const int *p) {
  svbool_t two = svwhilelt_b32(0, 2);
  return svaddv(two, svld1(two, p + 4));
}
_Pragma("clang attribute pop")
__attribute__((target("+aes"))) static long long carryless(long long x) { return (long long)vmull_p64(x, x); }
static int available(void) { return (getauxval(AT_HWCAP) & HWCAP_SVE) != 0; }
#endif
static volatile int one = 1;
int main(void) {
  int data[8] = {one, 2, 3, 4, 50 * one, 6, 7, 8};
  CHECK(available());
  CHECK(third_sum(data) == 56 && carryless(7 * one) == 21);
  return 0;
}
