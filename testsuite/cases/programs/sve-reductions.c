// Reductions under full, partial and empty predicates, and a predicate of one width read at another.
// RUN: %execute-aarch64 -march=armv8.2-a+sve %s
#include <arm_sve.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

static volatile int one = 1;
int main(void) {
  int n = svcntb();
  int8_t data[256];
  for (int i = 0; i < n; i++) data[i] = (int8_t)(i * i * i * 7 * one + i / 3 - 100);
  svint8_t v = svld1_s8(svptrue_b8(), data);
  int parity = 0, sum = 0, every_fourth = 0, least = 127;
  for (int i = 0; i < n; i++) {
    parity ^= data[i];
    sum += data[i];
    if (i % 4 == 0) every_fourth += data[i];
    if (i < 5 && data[i] < least) least = data[i];
  }
  /* A run-time full predicate, because clang 22.1 wrongly folds sveorv under svptrue to zero. */
  CHECK(parity != 0 && sveorv_s8(svwhilelt_b8(0, n * one), v) == parity);
  CHECK(svaddv_s8(svptrue_b8(), v) == sum);
  CHECK(svaddv_s8(svptrue_b32(), v) == every_fourth);
  CHECK(svminv(svwhilelt_b8(0, 5 * one), v) == least);
  CHECK(sveorv(svptrue_pat_b8(SV_VL3), svdup_s8(9 * one)) == 9);
  CHECK(svmaxv(svpfalse(), v) == -128 && svandv(svpfalse(), v) == -1);
  CHECK(svlastb(svwhilelt_b8(0, 3 * one), v) == data[2] && svlastb(svpfalse(), v) == data[n - 1]);
  CHECK(svcntp_b8(svptrue_b8(), svwhilelt_b8_s32(INT32_MAX - 2 * one, INT32_MAX)) == 2);
  return 0;
}
