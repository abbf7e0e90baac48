// Adler-32 with AVX2, checked against the plain definition.
//   vcc -mavx2 -O2 hash.c -o hash && ./hash
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>

enum { MODULUS = 65521 };

static uint32_t sum_of_lanes(__m256i v) {
  __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1));
  sum = _mm_add_epi32(sum, _mm_shuffle_epi32(sum, _MM_SHUFFLE(1, 0, 3, 2)));
  return _mm_cvtsi128_si32(sum) + _mm_extract_epi32(sum, 1);
}

static uint32_t finish(uint32_t a, uint32_t b, const uint8_t *data, size_t size) {
  for (size_t i = 0; i < size; i++) {
    a = (a + data[i]) % MODULUS;
    b = (b + a) % MODULUS;
  }
  return b << 16 | a;
}

uint32_t adler32(const uint8_t *data, size_t size) {
  const __m256i weights = _mm256_set_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
                                          23, 24, 25, 26, 27, 28, 29, 30, 31, 32);
  uint32_t a = 1, b = 0;
  for (; size >= 32; data += 32, size -= 32) {
    __m256i bytes = _mm256_loadu_si256((const __m256i *)data);
    __m256i weighted = _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, weights), _mm256_set1_epi16(1));
    b = (b + 32 * a + sum_of_lanes(weighted)) % MODULUS;
    a = (a + sum_of_lanes(_mm256_sad_epu8(bytes, _mm256_setzero_si256()))) % MODULUS;
  }
  return finish(a, b, data, size);
}

int main(void) {
  uint8_t data[1000];
  for (size_t i = 0; i < sizeof data; i++) data[i] = i * i + 7;
  uint32_t fast = adler32(data, sizeof data), plain = finish(1, 0, data, sizeof data);
  printf("adler32 = %08x, %s\n", fast, fast == plain ? "as expected" : "WRONG");
  return fast != plain;
}
