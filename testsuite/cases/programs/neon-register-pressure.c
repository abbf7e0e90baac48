// A matrix tile with 24 live accumulators and by-lane multiplies, whose lane registers are restricted.
// RUN: %execute-aarch64 %s
// RUN: %execute-arm -mfpu=neon %s
#include <arm_neon.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

#define ROWS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
static volatile int depth = 5;
static int16_t lhs[5][8], rhs[5][12];
static int32_t tile[8][12];

static NOINLINE void multiply(int n) {
#define DECLARE(r) int32x4_t a##r = vdupq_n_s32(r), b##r = a##r, c##r = a##r;
  ROWS(DECLARE)
  for (int k = 0; k < n; k++) {
    int16x4_t l[2] = {vld1_s16(lhs[k]), vld1_s16(lhs[k] + 4)};
    int16x4_t x = vld1_s16(rhs[k]), y = vld1_s16(rhs[k] + 4), z = vld1_s16(rhs[k] + 8);
#define STEP(r)                                    \
  a##r = vmlal_lane_s16(a##r, x, l[r / 4], r % 4); \
  b##r = vmlal_lane_s16(b##r, y, l[r / 4], r % 4); \
  c##r = vmlal_lane_s16(c##r, z, l[r / 4], r % 4);
    ROWS(STEP)
  }
#define STORE(r) vst1q_s32(tile[r], a##r), vst1q_s32(tile[r] + 4, b##r), vst1q_s32(tile[r] + 8, c##r);
  ROWS(STORE)
}
int main(void) {
  for (int k = 0; k < depth; k++) {
    for (int r = 0; r < 8; r++) lhs[k][r] = 131 * r - 77 * k * k - 300;
    for (int c = 0; c < 12; c++) rhs[k][c] = 59 * c * k - 17 * c + 1000;
  }
  multiply(depth);
  for (int r = 0; r < 8; r++)
    for (int c = 0; c < 12; c++) {
      int want = r;
      for (int k = 0; k < depth; k++) want += lhs[k][r] * rhs[k][c];
      CHECK(tile[r][c] == want);
    }
  return 0;
}
