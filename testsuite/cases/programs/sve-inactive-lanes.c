// The _m and _z forms treat inactive lanes correctly with immediates and with operands that stay live.
// RUN: %execute-aarch64 -march=armv8.2-a+sve %s
#include <arm_sve.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

static volatile int one = 1;
int main(void) {
  svbool_t all = svptrue_b16();
  svint16_t a = svindex_s16(one, 1), b = svindex_s16(100 * one, -3);
  svbool_t odd = svcmpne_n_s16(all, svand_n_s16_x(all, a, 1), 0);
  int16_t out[8][128];
  svst1(all, out[0], svdup_n_s16_z(odd, -128));
  svst1(all, out[1], svdup_n_s16_m(b, odd, 0x1200));
  svst1(all, out[2], svdup_n_s16_m(b, odd, 0x1234));
  svst1(all, out[3], svsub_s16_z(odd, a, b));
  svst1(all, out[4], svsubr_s16_m(odd, a, b));
  svst1(all, out[5], svadd_n_s16_z(odd, b, 0));
  svst1(all, out[6], svneg_s16_m(a, odd, b));
  svst1(all, out[7], svmla_s16_m(odd, a, a, b));
  for (int i = 0; i < (int)svcnth(); i++) {
    int x = 1 + i, y = 100 - 3 * i, on = x & 1;
    CHECK(out[0][i] == (on ? -128 : 0));
    CHECK(out[1][i] == (on ? 0x1200 : y) && out[2][i] == (on ? 0x1234 : y));
    CHECK(out[3][i] == (on ? x - y : 0) && out[4][i] == (on ? y - x : x));
    CHECK(out[5][i] == (on ? y : 0) && out[6][i] == (on ? -y : x));
    CHECK(out[7][i] == (int16_t)(on ? x + x * y : x));
  }
  return 0;
}
