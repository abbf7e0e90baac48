// The checked-arithmetic builtins are exact for operands and results of any mix of widths and signs.
// RUN: %execute-x86_64 %s
// RUN: %execute-aarch64 %s
typedef __int128 wide;
static const volatile long long values[] = {0, 1, -1, 2, 127, 128, -128, 65535, 46341, 0x7fffffff, -0x7fffffff - 1,
                                            0xffffffff, 1LL << 32, 0x7fffffffffffffff, -0x7fffffffffffffff - 1};

// A product of two unsigned 64-bit numbers may wrap in `wide`, but then it fits no result either.
#define ONE(name, op, A, B, R)                                                                   \
  {                                                                                              \
    R result;                                                                                    \
    wide exact = (unsigned __int128)(A)a op(unsigned __int128)(B) b;                             \
    int wraps = #op[0] == '*' && (A)a > 0 && (B)b > 0 && exact < 0;                              \
    if (__builtin_##name##_overflow((A)a, (B)b, &result) != (wraps || exact != (R)exact) || result != (R)exact) \
      return __LINE__;                                                                           \
  }
#define ALL(A, B, R) ONE(add, +, A, B, R) ONE(sub, -, A, B, R) ONE(mul, *, A, B, R)

static int check(long long a, long long b) {
  ALL(int, int, int)
  ALL(unsigned, unsigned, unsigned)
  ALL(long, long, long)
  ALL(unsigned long, unsigned long, unsigned long)
  ALL(unsigned long, unsigned long, long)
  ALL(long, unsigned long, long)
  ALL(long, long, unsigned long)
  ALL(int, unsigned, signed char)
  ALL(signed char, short, unsigned short)
  ALL(int, int, unsigned long)
  return 0;
}

int main(void) {
  enum { COUNT = sizeof values / sizeof *values };
  for (int i = 0; i < COUNT * COUNT; i++) {
    int line = check(values[i / COUNT], values[i % COUNT]);
    if (line) return line;
  }
  return 0;
}
