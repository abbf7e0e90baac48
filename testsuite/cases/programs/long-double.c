// long double has the target's precision in constants, arithmetic, conversions and calls into libc.
// RUN: %execute-all %s -lm
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

static volatile long double one = 1, tenth = 0.1L;
int main(void) {
#if defined __x86_64__
  CHECK(LDBL_MANT_DIG == 64 && sizeof one == 16);
#elif defined __aarch64__
  CHECK(LDBL_MANT_DIG == 113 && sizeof one == 16);
#else
  CHECK(LDBL_MANT_DIG == 53 && sizeof one == 8);
#endif
  CHECK(one + LDBL_EPSILON > one && one + LDBL_EPSILON / 2 == one);
  CHECK(tenth == strtold("0.1", 0) && one / 10 == tenth);
  CHECK(ldexpl(one, 70) == 0x1p70L && (int)(-2.75L * one) == -2);
  CHECK((unsigned long long)(one * 0x1.8p63L) == 0xc000000000000000);
  CHECK(isnan((one - 1) / (one - 1)) && signbit(-(one - 1)) && isinf(LDBL_MAX * (one + 1)));
  char text[32];
  snprintf(text, sizeof text, "%d %.3Lf %d", 1, tenth * 25, 2);
  CHECK(!strcmp(text, "1 2.500 2"));
  return 0;
}
