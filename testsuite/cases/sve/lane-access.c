// Subscripts read and write the lanes of what C's operators make of SVE vectors.
// RUN: %execute-aarch64 -march=armv9-a %s
#include <arm_sve.h>

#define CHECK(condition) if (!(condition)) return __LINE__

int main(void) {
  svbool_t all = svptrue_b8(), three = svwhilelt_b8(0, 3), five = svwhilelt_b8(0, 5);
  CHECK(svcntp_b8(all, five & ~three) == 2 && svcntp_b8(all, five | three) == 5 && svcntp_b8(all, five ^ three) == 2);
  svint32_t steps = svindex_s32(1, 1), result = ((steps * steps - 1) << 1) / 2 | 64;
  CHECK(result[0] == 64 && result[3] == 79 && (-steps)[1] == -2 && (steps % 2)[2] == 1);
  result[1] = 5;
  result += steps;
  CHECK(result[1] == 7 && (steps > 2)[1] == 0 && (steps > 2)[2] == -1);
  svfloat32_t halves = svdup_f32(3) * 0.5f + 1;
  CHECK(halves[2] == 2.5f);
}
