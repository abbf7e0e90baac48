// Whole Z and P registers survive calls, both to SVE-convention functions and to ordinary ones.
// RUN: %execute-aarch64 -march=armv8.2-a+sve %s
// RUN: %interoperate-aarch64 -march=armv8.2-a+sve %s
#include <arm_sve.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

svint32_t sve_callee(svint32_t);
void plain_callee(void);

#ifndef CALLER_ONLY
NOINLINE void plain_callee(void) {
  __asm__ volatile("dup z8.b, #1\n dup z9.b, #1\n dup z16.b, #1\n dup z17.b, #1\n dup z23.b, #1\n"
                   "pfalse p4.b\n pfalse p5.b\n pfalse p15.b"
                   ::: "z8", "z9", "z16", "z17", "z23", "p4", "p5", "p15");
}
NOINLINE svint32_t sve_callee(svint32_t x) {
  plain_callee();
  return svadd_n_s32_x(svptrue_b32(), x, 1);
}
#endif

#ifndef CALLEE_ONLY
static volatile int one = 1;
int main(void) {
  svbool_t all = svptrue_b32();
  svint32_t a = svindex_s32(one, 1), b = svindex_s32(one, 2), c = svindex_s32(one, 3);
  svbool_t first3 = svwhilelt_b32_s32(0, 3 * one);
  for (int round = 0; round < 2 * one; round++) {
    a = sve_callee(a);
    b = svadd_s32_m(first3, b, c);
    c = svadd_s32_x(all, c, a);
  }
  plain_callee();
  int out[3][64];
  svst1_s32(all, out[0], a);
  svst1_s32(all, out[1], b);
  svst1_s32(all, out[2], c);
  for (int i = 0; i < (int)svcntw(); i++) {
    CHECK(out[0][i] == 3 + i && out[2][i] == 6 + 5 * i);
    CHECK(out[1][i] == 1 + 2 * i + (i < 3 ? 4 + 7 * i : 0));
  }
  CHECK(svcntp_b32(all, first3) == 3);
  return 0;
}
#endif
