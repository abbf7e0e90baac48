// Shuffles of every lane size and of many shapes move the right lanes at each feature level.
// RUN: for level in sse2 ssse3 sse4.1 avx avx2; do %vcc -O2 -m$level %s -o %t && %t || exit; done

#define HASH(seed, i) ((((seed) * 2654435761u + (i) * 40503u + 12345u) * 2246822519u) >> 15)
#define BLOCK(n, size) ((n) * 16 / (size))

// Each shape gives the source of lane `i` among `2 * n` lanes; `b` lanes make 128 bits.
#define ANY(s, i, n, b) (HASH(s, i) % (2 * n))
#define FIRST(s, i, n, b) (HASH(s, i) % n)
#define PAIRS(s, i, n, b) (HASH(s, i / 2) % n * 2 + i % 2)
#define LOCAL(s, i, n, b) (i / b * b + HASH(s, i) % b + HASH(s, i + 64) % 2 * n)
#define REPEATED(s, i, n, b) (i / b * b + HASH(s, i % b) % b + HASH(s, i % b + 64) % 2 * (s % 2) * n)
#define BLEND(s, i, n, b) (i + HASH(s, i) % 2 * n)
#define WINDOW(s, i, n, b) ((i + 1 + HASH(s, 0) % (n - 1)) % (2 * n))
#define STRIDE(s, i, n, b) (2 * i + s % 2)
#define ZIP(s, i, n, b) (i / 2 + i % 2 * n + s % 2 * n / 2)
#define SPLAT(s, i, n, b) (s % 2 * HASH(s, 0) % n)

#define LANES2(f, s, n, b) f(s, 0, n, b), f(s, 1, n, b)
#define LANES4(f, s, n, b) LANES2(f, s, n, b), f(s, 2, n, b), f(s, 3, n, b)
#define LANES8(f, s, n, b) LANES4(f, s, n, b), f(s, 4, n, b), f(s, 5, n, b), f(s, 6, n, b), f(s, 7, n, b)
#define FOUR(f, s, i, n, b) f(s, (i), n, b), f(s, (i + 1), n, b), f(s, (i + 2), n, b), f(s, (i + 3), n, b)
#define LANES16(f, s, n, b) LANES8(f, s, n, b), FOUR(f, s, 8, n, b), FOUR(f, s, 12, n, b)
#define LANES32(f, s, n, b) \
  LANES16(f, s, n, b), FOUR(f, s, 16, n, b), FOUR(f, s, 20, n, b), FOUR(f, s, 24, n, b), FOUR(f, s, 28, n, b)

int printf(const char *, ...);
static int failures;

#define CHECK(T, n, f, s, second)                                                                     \
  {                                                                                                   \
    static const unsigned char from[] = {LANES##n(f, s, n, BLOCK(n, sizeof(V)))};                     \
    V x = *a, y = second;                                                                             \
    *result = __builtin_shufflevector(x, y, LANES##n(f, s, n, BLOCK(n, sizeof(V))));                  \
    for (int i = 0; i < n; i++)                                                                       \
      if (((volatile T *)result)[i] != (from[i] < n ? from[i] + 1 : y[0] ? from[i] + 1 : 0))          \
        failures += printf(#T "x" #n " " #f " " #s " with " #second ": lane %d\n", i);                \
  }
#define SHAPE(T, n, f) CHECK(T, n, f, 0, *b) CHECK(T, n, f, 1, *b) CHECK(T, n, f, 3, (V){0})
#define TEST(T, n)                                                                                    \
  static void T##_##n(void) {                                                                         \
    typedef T V __attribute__((vector_size(n * sizeof(T))));                                          \
    volatile V a[1], b[1], result[1];                                                                 \
    for (int i = 0; i < n; i++)                                                                       \
      ((volatile T *)a)[i] = i + 1, ((volatile T *)b)[i] = n + i + 1;                                 \
    SHAPE(T, n, ANY) SHAPE(T, n, FIRST) SHAPE(T, n, PAIRS) SHAPE(T, n, LOCAL) SHAPE(T, n, REPEATED)   \
    SHAPE(T, n, BLEND) SHAPE(T, n, WINDOW) SHAPE(T, n, STRIDE) SHAPE(T, n, ZIP) SHAPE(T, n, SPLAT)    \
  }
#define EACH_TYPE(f) \
  f(char, 16) f(char, 32) f(short, 8) f(short, 16) f(int, 4) f(int, 8) f(long, 2) f(long, 4) f(float, 4) f(float, 8) f(double, 4)
EACH_TYPE(TEST)

#define RUN(T, n) T##_##n();
int main(void) {
  EACH_TYPE(RUN)
  return failures != 0;
}
