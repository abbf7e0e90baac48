#include "sum.h"
#include <assert.h>
#ifdef __x86_64__
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif

unsigned sum(const unsigned char *bytes, int count) {
  unsigned total = 0;
  assert(count % 8 == 0);
  for (int i = 0; i < count; i += 8)
#ifdef __x86_64__
    total += _mm_cvtsi128_si32(_mm_sad_epu8(_mm_loadl_epi64((const __m128i *)(bytes + i)), _mm_setzero_si128()));
#else
    total += vget_lane_u64(vpaddl_u32(vpaddl_u16(vpaddl_u8(vld1_u8(bytes + i)))), 0);
#endif
  return total;
}
