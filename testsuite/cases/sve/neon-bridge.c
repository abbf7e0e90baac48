// RUN: %execute-aarch64 -march=armv8.2-a+sve %s

#include <arm_neon_sve_bridge.h>
#include <arm_sve.h>

float lanes[] = {1, 2, 3, 4};

int main(void) {
  float32x4_t quad = vld1q_f32(lanes);
  if (svaddv(svptrue_b32(), svdup_neonq(quad)) != 10 * svcntw() / 4) return 1;
  svfloat32_t patched = svset_neonq(svdup_f32(1), quad);
  if (svaddv(svptrue_b32(), patched) != 6 + svcntw()) return 2;
  return vaddvq_f32(svget_neonq(patched)) != 10;
}
