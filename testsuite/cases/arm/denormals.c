// NEON flushes denormals and VFP does not, whether the operands are known while compiling or not.
// RUN: %execute-arm -mfpu=neon %s

#include <arm_neon.h>

#define TINY 0x1p-130f

volatile float unknown = TINY;

static int flushes(float tiny) {
  float32x2_t sum = vadd_f32(vdup_n_f32(tiny), vdup_n_f32(tiny));
  float32x4_t product = vmulq_n_f32(vdupq_n_f32(tiny), 1.0f);
  return vget_lane_f32(sum, 0) == 0 && vgetq_lane_f32(product, 3) == 0 && vceq_f32(vdup_n_f32(tiny), vdup_n_f32(0))[1];
}

int main(void) { return !flushes(TINY) || !flushes(unknown) || unknown + unknown != 2 * TINY; }
