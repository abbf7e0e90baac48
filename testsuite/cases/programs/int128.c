// __int128 multiplication, carries, variable shifts across the halves, division and conversions.
// RUN: %execute-x86_64 %s
// RUN: %execute-aarch64 %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

typedef unsigned __int128 u128;
#define WIDE(hi, lo) ((u128)(hi) << 64 | (lo))
static volatile unsigned long long max = -1ull;
static volatile int one = 1;
int main(void) {
  u128 square = (u128)max * max;
  CHECK(square == WIDE(-2ull, 1) && (u128)max + one == WIDE(1, 0));
  CHECK(square / max == max && square % (1000 * one) == 225);
  for (int n = 0; n < 128; n += one) {
    u128 bit = (u128)one << n;
    CHECK(bit == (n < 64 ? WIDE(0, 1ull << n) : WIDE(1ull << (n - 64), 0)) && bit >> n == 1);
  }
  __int128 negative = -(__int128)max * 4;
  CHECK(negative >> 65 * one == -2 && negative < one && (u128)negative > max);
  CHECK(negative / 7 * 7 + negative % 7 == negative && negative % 7 == -4);
  CHECK((double)negative == -0x1p66 && (u128)(0x1p100 * one) == WIDE(1ull << 36, 0));
  CHECK(_Alignof(__int128_t) == 16);
  return 0;
}
