// Literals stay within reach in a long function, and slots within reach in a large frame.
// RUN: %execute-arm -mfpu=neon %s

#include "Inputs/vectors.h"

#define TIMES4(X, n) X(4 * n) X(4 * n + 1) X(4 * n + 2) X(4 * n + 3)
#define TIMES16(X, n) TIMES4(X, (4 * n)) TIMES4(X, (4 * n + 1)) TIMES4(X, (4 * n + 2)) TIMES4(X, (4 * n + 3))
#define TIMES64(X, n) TIMES16(X, (4 * n)) TIMES16(X, (4 * n + 1)) TIMES16(X, (4 * n + 2)) TIMES16(X, (4 * n + 3))
#define TIMES256(X) TIMES64(X, 0) TIMES64(X, 1) TIMES64(X, 2) TIMES64(X, 3)

volatile double total;
volatile u32x4 source = {1, 2, 3, 4};

__attribute__((noinline)) void add_literals(void) {
#define ADD(n) total += n + 1000.5;
  TIMES256(ADD)
}

__attribute__((noinline)) unsigned far_slots(void) {
  volatile u32x4 first[400], second[400];
  volatile short narrow[3000];
  first[399] = source, second[399] = source + 1, narrow[2999] = -7;
  return first[399][1] + second[399][3] + narrow[2999];
}

int main(void) {
  add_literals();
  return total != 256 * 1000.5 + 255 * 128 || far_slots() != 0;
}
