// An __int128 argument is never split between a register and the stack; later arguments follow the ABI.
// RUN: %execute-x86_64 %s
// RUN: %execute-aarch64 %s
// RUN: %interoperate-x86_64 %s
// RUN: %interoperate-aarch64 %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

typedef unsigned __int128 u128;
long one_left(long, long, long, long, long, u128, long);
u128 odd_start(int, u128, int, u128, int, u128, int);

#ifndef CALLER_ONLY
NOINLINE long one_left(long a, long b, long c, long d, long e, u128 w, long f) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 100 * (long)(w >> 64) + 1000 * (long)w + 10000 * f;
}
NOINLINE u128 odd_start(int a, u128 x, int b, u128 y, int c, u128 z, int d) {
  return x * a + y * b + z * c + d;
}
#endif

#ifndef CALLEE_ONLY
static volatile long one = 1;
static u128 wide(long hi, long lo) { return (u128)(hi * one) << 64 | (u128)(lo * one); }
int main(void) {
  CHECK(one_left(one, 2, 3, 4, 5, wide(6, 7), 8 * one) == 87655);
  CHECK(odd_start(one, wide(1, 2), 10, wide(3, 4), 100, wide(5, 6), 7000 * one) == wide(531, 7642));
  return 0;
}
#endif
