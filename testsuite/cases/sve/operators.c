// C's operators on SVE vectors and predicates.
// RUN: %execute-aarch64 -march=armv8.2-a+sve %s

#include <arm_sve.h>

#define CHECK(vector, scalar, expression)                          \
  {                                                                \
    vector x = vectors_##scalar(-7), y = vectors_##scalar(3);      \
    __auto_type result = expression;                               \
    for (int lane = 0; lane < 2; lane++) {                         \
      scalar x = (scalar)(-7 + 2 * lane), y = 3 + 2 * lane;        \
      if (result[lane] != (__typeof__(result[0]))(expression)) return __LINE__; \
    }                                                              \
  }

// What a comparison gives where it holds: all ones in a lane, but 1 for scalars.
#define TRUE (y == y)

#define INTEGERS(scalar, suffix)                                                                             \
  __attribute__((noinline)) sv##scalar vectors_##scalar(int start) { return svindex_##suffix(start, 2); }    \
  static int check_##scalar(void) {                                                                          \
    CHECK(sv##scalar, scalar, x + y * 3 - (x ^ ~y))                                                          \
    CHECK(sv##scalar, scalar, x / y)                                                                         \
    CHECK(sv##scalar, scalar, x % y)                                                                         \
    CHECK(sv##scalar, scalar, (x >> y) | (y << 2) | -y)                                                      \
    CHECK(sv##scalar, scalar, ((x < y) + (x <= 5) + (y == 3) + (x != y)) * TRUE)                             \
    return 0;                                                                                                \
  }

INTEGERS(int8_t, s8)
INTEGERS(uint8_t, u8)
INTEGERS(int16_t, s16)
INTEGERS(uint32_t, u32)
INTEGERS(int64_t, s64)

__attribute__((noinline)) svfloat32_t vectors_float(int start) { return svcvt_f32_x(svptrue_b32(), svindex_s32(start, 2)); }
__attribute__((noinline)) svbool_t first(int count) { return svwhilelt_b8(0, count); }

int main(void) {
  CHECK(svfloat32_t, float, -x * y + x / 2.0f)
  CHECK(svfloat32_t, float, ((x < y) + (x >= y) + (y == 3.0f) + (x != y)) * TRUE)
  if ((vectors_int16_t(-7) < vectors_int16_t(3))[0] != -1) return 2;
  svbool_t p = first(9), q = first(4);
  if (svcntp_b8(first(16), (p & ~q) | (q ^ first(3))) != 6) return 1;
  if (svcntp_b8(first(16), p != q) != 5 || svcntp_b8(first(16), p == q) != 11) return 3;
  return check_int8_t() || check_uint8_t() || check_int16_t() || check_uint32_t() || check_int64_t();
}
