// RUN: %execute-x86_64 %s
// RUN: %execute-x86_64 -mavx %s

#define CHECK(condition) \
  if (!(condition)) return __LINE__
#define OPAQUE __attribute__((noinline))

OPAQUE long double difference(long double a, long double b) { return a - b; }
OPAQUE long double quotient(long double a, long double b) { return a / b; }
OPAQUE _Complex long double swapped(_Complex long double z) { return __builtin_complex(__imag__ z, __real__ z); }
OPAQUE int order(long double a, long double b) {
  return (a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4 | (a != b) << 5;
}

int main(void) {
  volatile long double one = 1, big = 0x1p63L, nan = __builtin_nanl("");
  CHECK(difference(big + one, big) == 1);
  CHECK(quotient(one, 4) == 0.25);
  CHECK(order(one, big) == 0x23 && order(big, one) == 0x2c && order(one, one) == 0x1a && order(one, nan) == 0x20);
  CHECK((int)(-2.75L * one) == -2 && (long)(big - one) == 0x7fffffffffffffff);
  CHECK((unsigned long)(big + one) == 0x8000000000000001);
  volatile unsigned long all_ones = -1;
  CHECK((long double)all_ones == 0x1p64L - 1);
  CHECK((float)(one / 3) == 1.0f / 3 && -one < 0 && __builtin_fabsl(-one) == 1);

  // Results that nobody reads must still leave the x87 stack.
  for (int i = 0; i < 20; i++) {
    long double (*volatile call)(long double, long double) = difference;
    call(one, big);
  }
  _Complex long double z = swapped(__builtin_complex(one + 0, one + 1));
  CHECK(__real__ z == 2 && __imag__ z == 1);
  return 0;
}
