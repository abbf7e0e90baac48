// FLT_ROUNDS follows the rounding mode.
// RUN: %execute-all %s -lm
#include <fenv.h>
#include <float.h>

int main(void) {
  const int modes[] = {FE_TOWARDZERO, FE_TONEAREST, FE_UPWARD, FE_DOWNWARD};
  for (int number = 0; number < 4; number++) {
    fesetround(modes[number]);
    if (FLT_ROUNDS != number) return 1;
  }
}
