// The bit-counting, byte-swapping, rotating, overflow and hint builtins that real libraries use most.
// RUN: %execute-all %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

static volatile unsigned word = 0x00f01200;
static volatile unsigned long long wide = 0x0000123400000000;
static volatile int one = 1;
int main(void) {
  CHECK(__builtin_clz(word) == 8 && __builtin_ctz(word) == 9 && __builtin_popcount(word) == 6);
  CHECK(__builtin_clzll(wide) == 19 && __builtin_ctzll(wide) == 34 && __builtin_popcountll(~wide) == 59);
  CHECK(__builtin_bswap16(word) == 0x12 && __builtin_bswap32(word) == 0x0012f000 && __builtin_bswap64(wide) == 0x34120000);
  CHECK(__builtin_rotateleft32(word, 44 * one) == 0x0120000f && __builtin_rotateright64(wide, one - 1) == wide);
  unsigned long long product;
  signed char narrow;
  int sum;
  CHECK(__builtin_mul_overflow(wide, wide, &product) && product == 0);
  CHECK(__builtin_add_overflow(100 * one, 100u, &narrow) && narrow == -56);
  CHECK(!__builtin_sadd_overflow(-one, 2147483647, &sum) && sum == 2147483646);
  _Alignas(16) char buffer[16] = "";
  __builtin_prefetch(buffer + 16, 1, 0);
  __builtin_memcpy(__builtin_assume_aligned(buffer, 16), "abcdef", 3 * one);
  if (__builtin_expect(one == 2, 0)) __builtin_unreachable();
  CHECK(buffer[2] == 'c' && !buffer[3] && __builtin_constant_p(3 * 4) && !__builtin_constant_p(one));
  return 0;
}
