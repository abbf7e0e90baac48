// Idioms with instructions of their own, against the same sums with every step kept apart.
// RUN: %execute-x86_64 %s
// RUN: %execute-x86_64 -mbmi -mbmi2 -mlzcnt -mpopcnt -mmovbe %s

#include <stdint.h>

#define IDIOMS(X, K)                                                                                    \
  X(1, a + K(T)(b < c)) X(2, a - K(T)(b > c)) X(3, -K(T)(a < b)) X(4, (T)((S)K(T)(a) < 0))              \
  X(5, a | K(T)(ONE << COUNT)) X(6, a & K(T)(~(ONE << COUNT))) X(7, a ^ K(T)(ONE << COUNT))             \
  X(8, K(T)(a >> 13) | K(T)(b << (BITS - 13))) X(9, K(T)(a >> 13) | K(T)(b << 14)) X(10, a & K(T)(100)) \
  X(11, K(T)(a >> COUNT & 1) ? b : c) X(12, a & K(T)(a - 1)) X(13, K(T)(~a) & b) X(14, a * K(T)(9) + 7) \
  X(15, K(T)(a & 0xffffff80) + b) X(16, K(T)((uint8_t)a) < 200) X(17, K(S)((int8_t)a) < -3)             \
  X(18, K(T)(a & ONE << (BITS - 1)) != 0) X(19, K(T)(a >> 1) + K(T)(b * 4) - 129)

#define ONE ((T)1)
#define BITS (8 * (int)sizeof(T))
#define COUNT ((int)c & (BITS - 1))
#define CAST(type) (type)
#define CASE(number, expression) \
  case number: return expression;
#define FUNCTION(name, K) \
  __attribute__((noinline)) T name(int idiom, T a, T b, T c) { switch (idiom) { IDIOMS(CASE, K) } return 0; }
#define KEPT(type) keep_##type

static uint64_t keep(volatile uint64_t value) { return value; }
#define keep_T(value) ((T)keep(value))
#define keep_S(value) ((S)keep(value))

#define T uint32_t
#define S int32_t
FUNCTION(fused32, CAST) FUNCTION(apart32, KEPT)
#undef T
#undef S
#define T uint64_t
#define S int64_t
FUNCTION(fused64, CAST) FUNCTION(apart64, KEPT)

int main(void) {
  static const uint64_t values[] = {0, 1, 31, 63, 200, 0xfd, 0x80000000, 0xffffffff, 1ull << 63, -1, 0x9e3779b97f4a7c15};
  enum { N = sizeof values / sizeof *values };
  for (int idiom = 1; idiom < 20; idiom++)
    for (int i = 0; i < N * N * N; i++) {
      uint64_t a = values[i % N], b = values[i / N % N], c = values[i / N / N];
      if (fused32(idiom, a, b, c) != apart32(idiom, a, b, c) || fused64(idiom, a, b, c) != apart64(idiom, a, b, c)) return idiom;
    }
  return 0;
}
