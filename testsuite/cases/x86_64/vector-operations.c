// Each operator and conversion on vectors agrees with scalar code, whether or not the feature level has an instruction.
// RUN: for level in sse2 sse4.1 avx avx2; do %vcc -O0 -fwrapv -m$level %s -o %t && %t || exit; done

typedef signed char s8;
typedef unsigned char u8;
typedef short s16;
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

static void compare(const char *type, const char *const *names, u8 (*found)[256], u8 (*expected)[256]) {
  for (; *names; names++)
    if (__builtin_memcmp(*found++, *expected++, 256))
      failures += printf("%s: %s\n", type, *names);
}

// A list gives each result type with the vector expression and the scalar one.
#define VECTOR(T, n) T __attribute__((vector_size(n * sizeof(T))))
#define SAME(f, T, n, expression) f(T, n, expression, expression)
#define MASK(f, T, n, expression) f(T, n, expression, -(expression))
#define CONVERT(f, R, n, operand) f(R, n, __builtin_convertvector(operand, VECTOR(R, n)), operand)
#define COMMON(f, T, I, n) \
  SAME(f, T, n, -a) MASK(f, I, n, a == b) MASK(f, I, n, a < b) MASK(f, I, n, a >= b) CONVERT(f, float, n, a)
#define INTEGER(f, T, I, n)                                                                                         \
  COMMON(f, T, I, n) SAME(f, T, n, a * b) SAME(f, T, n, a / 7) SAME(f, T, n, a >> 3) SAME(f, T, n, a << count)      \
  SAME(f, T, n, a >> count) SAME(f, T, n, a >> (b & BITS - 1)) SAME(f, T, n, a << BITS / 2 | a >> BITS / 2)         \
  SAME(f, T, n, a << (b & BITS - 1)) CONVERT(f, s8, n, a) CONVERT(f, s32, n, a) CONVERT(f, double, n, a)
#define FLOAT(f, T, I, n) COMMON(f, T, I, n) CONVERT(f, double, n, a) CONVERT(f, s32, n, a / 0x1p40f) \
  CONVERT(f, s16, n, a / 0x1p50f) CONVERT(f, u32, n, (a / 0x1p64f) * (a / 0x1p64f) * 0x1.fp31f)

#define NAME(R, n, vector, scalar) #vector,
#define WHOLE(R, n, vector, scalar) *(VECTOR(R, n) *)found[k++] = (VECTOR(R, n))(vector);
#define LANE(R, n, vector, scalar) ((R *)expected[k++])[i] = scalar;
#define TEST(LIST, T, I, n)                                                      \
  static void T##x##n(void) {                                                    \
    enum { BITS = 8 * sizeof(T) };                                               \
    static const char *const names[] = {LIST(NAME, T, I, n) 0};                  \
    static _Alignas(256) unsigned char found[20][256], expected[20][256];        \
    static volatile union { VECTOR(T, n) whole; T lanes[n]; } x, y;              \
    int count = next(8) % BITS, k;                                               \
    for (int i = 0; i < n; i++) {                                                \
      T a = x.lanes[i] = next(BITS), b = y.lanes[i] = next(BITS);                \
      k = 0;                                                                     \
      LIST(LANE, T, I, n)                                                        \
    }                                                                            \
    VECTOR(T, n) a = x.whole, b = y.whole;                                       \
    k = 0;                                                                       \
    LIST(WHOLE, T, I, n)                                                         \
    compare(__func__, names, found, expected);                                   \
  }

// The vectors fill the level's registers, or half of one.
#ifdef __AVX__
#define EACH_TYPE(f) \
  f(INTEGER, u8, s8, 32) f(INTEGER, s16, s16, 8) f(INTEGER, u32, s32, 8) f(INTEGER, s64, s64, 4) \
  f(INTEGER, u64, s64, 4) f(INTEGER, s32, s32, 8) f(INTEGER, u32, s32, 4) \
  f(FLOAT, float, s32, 8) f(FLOAT, double, s64, 4)
#else
#define EACH_TYPE(f) \
  f(INTEGER, s8, s8, 16) f(INTEGER, s16, s16, 4) f(INTEGER, u32, s32, 4) f(INTEGER, s64, s64, 2) \
  f(INTEGER, u64, s64, 2) f(INTEGER, s32, s32, 4) f(INTEGER, u32, s32, 2) \
  f(FLOAT, float, s32, 4) f(FLOAT, double, s64, 2)
#endif
EACH_TYPE(TEST)

#define RUN(LIST, T, I, n) T##x##n();
int main(void) {
  for (int round = 0; round < 100 && !failures; round++) {
    EACH_TYPE(RUN)
  }
  return failures != 0;
}
