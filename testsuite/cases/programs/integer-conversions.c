// 64-bit arithmetic and float conversions that need several instructions or a library call on some targets.
// RUN: %execute-all %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

static volatile unsigned long long top = 0x8000008000000001;
static volatile long long negative = -0x123456789;
static volatile int one = 1;
int main(void) {
  CHECK((float)top == 0x1.000002p63f && (double)top == 0x1.000001p63);
  CHECK((unsigned long long)(0x1.8p63 * one) == 0xc000000000000000 && (unsigned)(4e9f * one) == 4000000000);
  CHECK(negative / 1000 == -4886718 && negative % (1000 * one) == -345 && negative / 16 == -305419896);
  CHECK(top / 7 == top / (7 * one) && top % 10 == top % (10 * one) && top % 10 == 7);
  CHECK(negative >> 32 * one == -2 && top << 33 * one == 0x200000000 && top >> (one - 1) == top);
  CHECK(-one > 1u && -one < 1ll && (unsigned char)(200 * one) * 2 == 400);
  CHECK((-7 * one) / 2 == -3 && (-7 * one) % 4 == -3 && (_Bool)(0.25 * one) == 1);
  unsigned char c = 250;
  c += 10 * one;
  CHECK(c == 4);
  return 0;
}
