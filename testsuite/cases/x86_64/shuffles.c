// Shuffles of every lane size and of many shapes move the right lanes at each feature level.
// RUN: for level in sse2 sse4.1 avx avx2; do %vcc -O0 -m$level %s -o %t && %t || exit; done

#define HASH(seed, i) ((((seed) * 2654435761u + (i) * 40503u + 12345u) * 2246822519u) >> 15)

// Each shape gives the source of lane `i` among `2 * n` lanes; `b` lanes make 128 bits.
#define ANY(s, i, n, b) (HASH(s, i) % (2 * n))
#define FIRST(s, i, n, b) (HASH(s, i) % n)
#define PAIRS(s, i, n, b) (HASH(s, i / 2) % n * 2 + i % 2)
#define LOCAL(s, i, n, b) (i / (b) * (b) + HASH(s, i) % (b) + HASH(s, i + 64) % 2 * n)
#define REPEATED(s, i, n, b) (i / (b) * (b) + HASH(s, i % (b)) % (b) + HASH(s, i % (b) + 64) % 2 * (s % 2) * n)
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

int printf(const char *, ...);
static int failures;

// Every byte of the operands is different, unless the second is zero.
static _Alignas(32) unsigned char operands[64], result[32];

static void check(const char *name, const unsigned char *from, int lanes, int size, int is_zero) {
  for (int i = 0; i < lanes * size; i++) {
    int lane = from[i / size];
    if (result[i] != (is_zero && lane >= lanes ? 0 : operands[lane * size + i % size]))
      failures += printf("%s: byte %d\n", name, i);
  }
}

#define CHECK(T, n, f, s)                                                                               \
  {                                                                                                     \
    static const unsigned char from[] = {LANES##n(f, s, n, 16 / sizeof(T))};                            \
    *(V *)result = __builtin_shufflevector(a[0], s == 3 ? (V){0} : a[1], LANES##n(f, s, n, 16 / sizeof(T))); \
    check(#T "x" #n " " #f " " #s, from, n, sizeof(T), s == 3);                                         \
  }
#define TEST(T, n)                                                                                        \
  static void T##_##n(void) {                                                                             \
    typedef T V __attribute__((vector_size(n * sizeof(T))));                                              \
    V *a = (V *)operands;                                                                                 \
    CHECK(T, n, ANY, 0) CHECK(T, n, FIRST, 1) CHECK(T, n, PAIRS, 3) CHECK(T, n, LOCAL, 2)                 \
    CHECK(T, n, REPEATED, 1) CHECK(T, n, BLEND, 4) CHECK(T, n, WINDOW, 5) CHECK(T, n, STRIDE, 1)          \
    CHECK(T, n, ZIP, 3) CHECK(T, n, SPLAT, 1)                                                             \
  }
#ifdef __AVX__
#define EACH_TYPE(f) f(short, 16) f(int, 8) f(float, 8) f(double, 4)
#else
#define EACH_TYPE(f) f(char, 16) f(short, 8) f(int, 4) f(float, 4)
#endif
EACH_TYPE(TEST)

#define RUN(T, n) T##_##n();
int main(void) {
  for (int i = 0; i < 64; i++)
    operands[i] = i + 1;
  EACH_TYPE(RUN)
  return failures != 0;
}
