// 32-byte locals and spills stay aligned beside a VLA, and a ninth vector argument goes on the stack.
// RUN: %execute-x86_64 -mavx2 %s
// RUN: %interoperate-x86_64 -mavx2 %s
#include <immintrin.h>
#include <stdint.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

__m256i ninth(__m256i, __m256i, __m256i, __m256i, __m256i, __m256i, __m256i, __m256i, __m256i, int);

#ifndef CALLER_ONLY
NOINLINE __m256i ninth(__m256i a, __m256i b, __m256i c, __m256i d, __m256i e, __m256i f, __m256i g,
                       __m256i h, __m256i i, int k) {
  return _mm256_add_epi32(_mm256_sub_epi32(i, h), _mm256_mullo_epi32(a, _mm256_set1_epi32(k)));
}
#endif

#ifndef CALLEE_ONLY
static void *volatile escaped;
/* Kept apart from the VLA: clang 22.1 misaligns a 32-byte stack argument in a frame that has one. */
static NOINLINE __m256i forward(__m256i a, __m256i b) { return ninth(a, b, b, b, b, b, b, a, b, 10); }
static NOINLINE int descend(int depth) {
  char pad[16 * depth + 1];
  __m256i local = _mm256_setr_epi32(depth, 1, 2, 3, 4, 5, 6, 7), sum = _mm256_add_epi32(local, local);
  escaped = pad;
  escaped = &local;
  CHECK((uintptr_t)escaped % 32 == 0);
  int line = depth ? descend(depth - 1) : 0;
  if (line) return line;
  __m256i r = forward(local, sum);
  CHECK(_mm256_extract_epi32(r, 0) == 11 * depth && _mm256_extract_epi32(r, 7) == 77);
  CHECK(_mm256_extract_epi32(sum, 6) == 12);
  return 0;
}
static volatile int start = 5;
int main(void) { return descend(start); }
#endif
