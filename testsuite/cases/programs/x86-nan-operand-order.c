// SSE min and max are not commutative, and conversions return the indefinite integer, even when folded.
// RUN: %execute-x86_64 -mavx %s
#include <immintrin.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

static volatile float quiet = __builtin_nanf(""), zero = 0, huge = 3e9f;
static int bits(__m128 v) { return _mm_cvtsi128_si32(_mm_castps_si128(v)); }
static inline __attribute__((always_inline)) int corners(float n, float z, float h) {
  __m128 nan = _mm_set1_ps(n), pos = _mm_set1_ps(z), neg = _mm_set1_ps(-z), big = _mm_set1_ps(h);
  CHECK(bits(_mm_max_ps(nan, big)) == bits(big) && bits(_mm_max_ps(big, nan)) == bits(nan));
  CHECK(bits(_mm_min_ps(pos, neg)) == -2147483647 - 1 && bits(_mm_min_ps(neg, pos)) == 0);
  CHECK(_mm_cvtsi128_si32(_mm_cvttps_epi32(big)) == -2147483647 - 1);
  CHECK(_mm_cvtsi128_si32(_mm_cvtps_epi32(nan)) == -2147483647 - 1);
  CHECK(_mm_cvtss_si32(_mm_add_ps(pos, _mm_set1_ps(2.5f))) == 2);
  CHECK(_mm_movemask_ps(_mm_cmpnlt_ps(nan, big)) == 15 && _mm_movemask_ps(_mm_cmpge_ps(nan, big)) == 0);
  CHECK(_mm_movemask_ps(_mm_cmp_ps(nan, nan, _CMP_NEQ_OQ)) == 0);
  CHECK(bits(_mm_add_ps(neg, _mm_setzero_ps())) == 0);
  return 0;
}
int main(void) {
  int line = corners(quiet, zero, huge);
  return line ? line : corners(__builtin_nanf(""), 0, 3e9f);
}
