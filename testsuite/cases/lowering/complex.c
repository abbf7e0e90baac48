// RUN: %execute-all %s
#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
static volatile double one = 1;

#define TEST(name, T)                                                                             \
  __attribute__((noinline)) T _Complex name##_product(T _Complex a, T _Complex b) { return a * b; } \
  static int name(void) {                                                                         \
    T _Complex a, b;                                                                              \
    __real__ a = 3 * one, __imag__ a = 4, __real__ b = one, __imag__ b = -2;                      \
    T _Complex product = name##_product(a, b);                                                    \
    CHECK(__real__ product == 11 && __imag__ product == -2);                                      \
    CHECK(product / b == a && a != b && __imag__(1 - a) == -4 && __imag__ ~a == -4);              \
    a += b, a *= 2;                                                                               \
    CHECK(__real__ a == 8 && __imag__ a == 4 && (T)a == 8 && !(a - a) && (one ? a : b) == a);     \
    return 0;                                                                                     \
  }
TEST(floats, float)
TEST(doubles, double)
TEST(long_doubles, long double)

int main(void) {
  // An infinity times a non-zero number is infinite, although the textbook formula gives NaNs.
  double _Complex infinite, unit = one;
  __real__ infinite = __imag__ infinite = one / 0;
  CHECK(__builtin_isinf(__real__ doubles_product(infinite, unit)));
  return floats() || doubles() || long_doubles();
}
