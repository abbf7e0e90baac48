// With contraction off, multiply-then-add intrinsics round twice and the fused ones round once.
// RUN: %execute-x86_64 -ffp-contract=off -mavx2 -mfma %s
// RUN: %execute-aarch64 -ffp-contract=off %s
// RUN: %execute-arm -ffp-contract=off -mfpu=neon-vfpv4 %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

static volatile float near_one = 1 + 0x1p-12f, minus = -(1 + 0x1p-11f);
#ifdef __x86_64__
#include <immintrin.h>
static float twice(float a, float c) {
  return _mm_cvtss_f32(_mm_add_ps(_mm_mul_ps(_mm_set1_ps(a), _mm_set1_ps(a)), _mm_set1_ps(c)));
}
static float once(float a, float c) {
  return _mm_cvtss_f32(_mm_fmadd_ps(_mm_set1_ps(a), _mm_set1_ps(a), _mm_set1_ps(c)));
}
#else
#include <arm_neon.h>
static float twice(float a, float c) {
  return vgetq_lane_f32(vmlaq_f32(vdupq_n_f32(c), vdupq_n_f32(a), vdupq_n_f32(a)), 1);
}
static float once(float a, float c) {
  return vgetq_lane_f32(vfmaq_f32(vdupq_n_f32(c), vdupq_n_f32(a), vdupq_n_f32(a)), 2);
}
#endif
int main(void) {
  CHECK(twice(near_one, minus) == 0);
  CHECK(once(near_one, minus) == 0x1p-24f);
  CHECK(near_one * near_one + minus == 0);
  return 0;
}
