// A predicate-as-counter expands, through svpext, to the same lanes as ordinary while predicates.
// RUN: %execute-aarch64 -march=armv9-a+sve2p1 %s
#include <arm_sve.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

static volatile int64_t zero = 0;
static int same(svbool_t a, svbool_t b) {
  return !svptest_any(svptrue_b8(), sveor_b_z(svptrue_b8(), a, b));
}
int main(void) {
  int64_t lanes = svcntw();
  for (int64_t n = zero; n <= 4 * lanes + 1; n++) {
    svcount_t counter = svwhilelt_c32_s64(zero, n, 4);
    CHECK(svcntp_c32(counter, 4) == (uint64_t)(n < 4 * lanes ? n : 4 * lanes));
    CHECK(same(svpext_lane_c32(counter, 0), svwhilelt_b32_s64(0, n)));
    CHECK(same(svpext_lane_c32(counter, 3), svwhilelt_b32_s64(3 * lanes, n)));
    svboolx2_t upper = svpext_lane_c32_x2(counter, 1);
    CHECK(same(svget2_b(upper, 0), svwhilelt_b32_s64(2 * lanes, n)));
    CHECK(same(svget2_b(upper, 1), svwhilelt_b32_s64(3 * lanes, n)));
  }
  return 0;
}
