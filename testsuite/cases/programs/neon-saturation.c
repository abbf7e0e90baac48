// Saturating and rounding intrinsics at their extremes, with run-time and with constant operands.
// RUN: %execute-aarch64 %s
// RUN: %execute-arm -mfpu=neon %s
#include <arm_neon.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

static volatile int16_t lowest = INT16_MIN, highest = INT16_MAX;
static inline __attribute__((always_inline)) int extremes(int16_t lo, int16_t hi) {
  int16x4_t min = vdup_n_s16(lo), max = vdup_n_s16(hi);
  CHECK(vget_lane_s16(vqrdmulh_s16(min, min), 1) == INT16_MAX);
  CHECK(vget_lane_s16(vqdmulh_s16(min, max), 2) == -INT16_MAX);
  CHECK(vgetq_lane_s32(vqdmlal_s16(vdupq_n_s32(-5), min, min), 3) == INT32_MAX - 5);
  CHECK(vget_lane_s16(vrshl_s16(max, vdup_n_s16(-1)), 0) == 16384);
  CHECK(vget_lane_s16(vqabs_s16(min), 0) == INT16_MAX && vget_lane_s16(vabs_s16(min), 0) == INT16_MIN);
  CHECK(vget_lane_s16(vqsub_s16(min, max), 3) == INT16_MIN);
  uint8x8_t narrow = vqrshrun_n_s16(vcombine_s16(min, max), 7);
  CHECK(vget_lane_u8(narrow, 0) == 0 && vget_lane_u8(narrow, 7) == 255);
  return 0;
}
int main(void) {
  int line = extremes(lowest, highest);
  return line ? line : extremes(INT16_MIN, INT16_MAX);
}
