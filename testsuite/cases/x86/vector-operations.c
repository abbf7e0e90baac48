// Each operator and conversion on vectors agrees with scalar code, whether or not the feature level has an instruction.
// RUN: for level in sse2 sse4.1 avx avx2; do %vcc -O2 -fwrapv -m$level %s -o %t && %t || exit; done

typedef signed char s8;
typedef unsigned char u8;
typedef short s16;
typedef unsigned short u16;
typedef int s32;
typedef unsigned u32;
typedef long s64;
typedef unsigned long u64;

int printf(const char *, ...);
static int failures;
static u64 state = 1;

// Mostly small numbers and the extremes, so that lanes are often equal or overflow.
static u64 next(int bits) {
  state = state * 6364136223846793005 + 1442695040888963407;
  u64 top = 1ul << (bits - 1), choices[] = {0, 1, -1, top, top - 1, state >> 60, state >> 7 ^ state << 31, state >> 29};
  return choices[state >> 40 & 7];
}

#define VECTOR(T, n) T __attribute__((vector_size(n * sizeof(T))))
#define COMPARE(R, n, vector, scalar)                                            \
  for (int round = 0; round < 50; round++) {                                     \
    for (int i = 0; i < n; i++)                                                  \
      x[i] = next(BITS), y[i] = next(BITS);                                      \
    int count = next(8) % BITS;                                                  \
    __typeof__(*vx) a = *vx, b = *vy;                                            \
    volatile VECTOR(R, n) result = (VECTOR(R, n))(vector);                       \
    for (int i = 0; i < n; i++) {                                                \
      __typeof__(*x) a = x[i], b = y[i];                                         \
      if (((volatile R *)&result)[i] != (R)(scalar)) {                           \
        failures += printf("%s: " #vector " as " #R ", lane %d\n", __func__, i); \
        round = i = 50;                                                          \
      }                                                                          \
    }                                                                            \
  }
#define SAME(T, n, expression) COMPARE(T, n, expression, expression)
#define MASK(T, n, expression) COMPARE(T, n, expression, -(expression))
#define CONVERT(R, n) COMPARE(R, n, __builtin_convertvector(a, VECTOR(R, n)), a)
#define OPERANDS(T, n)                   \
  enum { BITS = 8 * sizeof(T) };         \
  volatile VECTOR(T, n) vx[1], vy[1];    \
  volatile T *x = (volatile T *)vx, *y = (volatile T *)vy;
#define COMPARISONS(T, n) MASK(T, n, a == b) MASK(T, n, a != b) MASK(T, n, a < b) MASK(T, n, a <= b) MASK(T, n, a >= b)

#define INTEGERS(T, n)                                                                                   \
  static void T##x##n(void) {                                                                            \
    OPERANDS(T, n)                                                                                       \
    SAME(T, n, a * b) SAME(T, n, -a) SAME(T, n, ~a & b) SAME(T, n, a / 7) SAME(T, n, a >> 3)             \
    SAME(T, n, a << count) SAME(T, n, a >> count) SAME(T, n, a << (b & BITS - 1))                        \
    SAME(T, n, a >> (b & BITS - 1)) SAME(T, n, a << BITS / 2 | a >> BITS / 2)                            \
    COMPARISONS(T, n)                                                                                    \
    CONVERT(s8, n) CONVERT(u16, n) CONVERT(s32, n) CONVERT(s64, n) CONVERT(float, n) CONVERT(double, n)  \
  }
#define FLOATS(T, I, n)                                                                 \
  static void T##x##n(void) {                                                           \
    OPERANDS(T, n)                                                                      \
    SAME(T, n, -a) SAME(T, n, a - b) COMPARISONS(I, n) CONVERT(float, n) CONVERT(double, n) \
    COMPARE(s32, n, __builtin_convertvector(a / 0x1p40f, VECTOR(s32, n)), a / 0x1p40f)  \
  }
#define EACH_INTEGER(f) \
  f(s8, 16) f(u8, 8) f(u8, 32) f(s16, 4) f(s16, 16) f(u16, 8) f(s32, 4) f(s32, 8) f(u32, 2) f(u32, 8) f(s64, 2) f(s64, 4) f(u64, 2)
EACH_INTEGER(INTEGERS)
FLOATS(float, s32, 4)
FLOATS(float, s32, 8)
FLOATS(double, s64, 2)
FLOATS(double, s64, 4)

#define RUN(T, n) T##x##n();
int main(void) {
  EACH_INTEGER(RUN) RUN(float, 4) RUN(float, 8) RUN(double, 2) RUN(double, 4)
  return failures != 0;
}
