// Byte and bit shift counts at and past the vector width; immediates written as constant expressions.
// RUN: %execute-x86_64 -mavx2 %s
#include <immintrin.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

enum { PAST = sizeof(__m128i) + 3 };
static volatile int one = 1;
int main(void) {
  unsigned char a[32], b[32], out[4][32];
  for (int i = 0; i < 32; i++) a[i] = i + one, b[i] = 200 + i * one;
  __m256i x = _mm256_loadu_si256((const __m256i *)a), y = _mm256_loadu_si256((const __m256i *)b);
  _mm256_storeu_si256((__m256i *)out[0], _mm256_alignr_epi8(x, y, PAST));
  _mm256_storeu_si256((__m256i *)out[1], _mm256_alignr_epi8(x, y, PAST > 16 ? 5 : 6));
  _mm256_storeu_si256((__m256i *)out[2], _mm256_alignr_epi8(x, y, 1 << 5));
  _mm256_storeu_si256((__m256i *)out[3], _mm256_srli_si256(y, (int)sizeof(long) * 2));
  for (int i = 0; i < 32; i++) {
    CHECK(out[0][i] == (i % 16 < 13 ? a[i + 3] : 0));
    CHECK(out[1][i] == (i % 16 < 11 ? b[i + 5] : a[i - 11]));
    CHECK(out[2][i] == 0 && out[3][i] == 0);
  }
  CHECK(_mm256_extract_epi32(_mm256_slli_epi32(y, 32), 5) == 0);
  CHECK(_mm256_extract_epi32(_mm256_srai_epi32(y, 200), 5) == -1);
  /* Bit shifts, unlike byte shifts, accept a run-time count. */
  CHECK(_mm256_extract_epi32(_mm256_srli_epi32(y, 24 * one), 0) == 203);
  CHECK(_mm256_extract_epi32(_mm256_srli_epi32(y, 256 * one), 0) == 0);
  return 0;
}
