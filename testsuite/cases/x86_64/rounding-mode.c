// Arithmetic keeps its place among the reads and writes of MXCSR.
// RUN: %execute-x86_64 %s
#include <xmmintrin.h>

__attribute__((noinline)) static void quotients(__m128 a, __m128 b, float *out) {
  unsigned saved = _mm_getcsr();
  for (int mode = 0; mode < 4; mode++) {
    _MM_SET_ROUNDING_MODE(mode << 13);
    out[mode] = _mm_cvtss_f32(_mm_div_ps(a, b));
  }
  _mm_setcsr(saved);
}

int main(void) {
  volatile float one = 1;
  float out[4];
  _MM_SET_EXCEPTION_STATE(0);
  volatile float infinite = one / (one - one);
  if (_MM_GET_EXCEPTION_STATE() != _MM_EXCEPT_DIV_ZERO)
    return 1;
  quotients(_mm_set1_ps(one), _mm_set1_ps(3 * one), out);
  return out[0] != 0x1.555556p-2f || out[1] != 0x1.555554p-2f || out[2] != out[0] || out[3] != out[1];
}
