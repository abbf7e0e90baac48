// A wrapper's parameter reaches the immediates of Intel's macros too, and each call has its own value.
// RUN: %execute-x86_64 -mssse3 %s
// RUN: for level in -O0 -O1 -Os '-O2 -fno-inline'; do \
// RUN:   %vcc --target=x86_64-linux-gnu -mssse3 -mprfchw $level -S -o - %s | FileCheck %s || exit; done
// RUN: not %vcc --target=x86_64-linux-gnu -mssse3 -DBAD -c %s 2>&1 | FileCheck --check-prefix=BAD %s

#include <immintrin.h>

static inline void fetch(const volatile char *address, int hint) { _mm_prefetch(address, hint); }
static inline __m128i spread(__m128i v, int lane) { return _mm_shuffle_epi32(v, _MM_SHUFFLE(lane, lane, lane, lane)); }
static __attribute__((always_inline)) __m128i rotate(__m128i v, int lanes) { return _mm_alignr_epi8(v, v, 4 * lanes); }

// CHECK-LABEL: hints:
// CHECK: prefetchnta
// CHECK: prefetcht2
// CHECK: prefetcht1
// CHECK: prefetcht0
// CHECK: prefetchw
void hints(const char *address) {
  fetch(address, _MM_HINT_NTA);
  fetch(address, _MM_HINT_T2);
  fetch(address, _MM_HINT_T1);
  fetch(address, _MM_HINT_T0);
  fetch(address, _MM_HINT_ET0);
}

#ifdef BAD
// BAD: error: argument value 8 is outside the valid range [0, 7] (for '_mm_prefetch' in 'fetch', called from 'bad')
void bad(const char *address) { fetch(address, 8); }
#endif

int words[] = {10, 11, 12, 13};

int main(void) {
  __m128i v = _mm_loadu_si128((const __m128i *)words);
  return _mm_cvtsi128_si32(spread(rotate(v, 1), 2)) != 13 || _mm_cvtsi128_si32(spread(rotate(v, 3), 1)) != 10;
}
