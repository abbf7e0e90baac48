// Tuples through branches, loops, memory and calls.
// RUN: %execute-aarch64 -march=armv9-a+sve2p1 %s

#include <arm_sve.h>

__attribute__((noinline)) svint32x3_t rotate(svint32x3_t t) { return svcreate3(svget3(t, 1), svget3(t, 2), svget3(t, 0)); }
__attribute__((noinline)) void through_pointer(svint32x3_t *t) { *t = svset3(*t, 2, svdup_s32(9)); }
__attribute__((noinline)) svboolx2_t halves(int64_t n) { return svpext_lane_c32_x2(svwhilelt_c32((int64_t)0, n, 2), 0); }

static int all_equal(svint32_t v, int32_t x) { return !svptest_any(svptrue_b32(), svcmpne(svptrue_b32(), v, x)); }

volatile int rounds = 4;

int main(void) {
  svint32x3_t t = svcreate3(svdup_s32(1), svdup_s32(2), svdup_s32(3));
  for (int i = 0; i < rounds; i++) t = i == 100 ? svundef3_s32() : rotate(t);
  svint32x3_t copy = t;
  through_pointer(&copy);
  if (!all_equal(svget3(t, 0), 2) || !all_equal(svget3(t, 2), 1)) return 1;
  if (!all_equal(svget3(copy, 1), 3) || !all_equal(svget3(copy, 2), 9)) return 2;

  svboolx2_t pair = halves(svcntw() + 1);
  return svcntp_b32(svptrue_b32(), svget2(pair, 0)) != svcntw() || svcntp_b32(svptrue_b32(), svget2(pair, 1)) != 1;
}
