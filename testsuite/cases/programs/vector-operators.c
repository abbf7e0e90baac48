// vector_size operators: scalar broadcast, comparison masks, division, subscripts, shuffles, conversions.
// RUN: %execute-x86_64 %s
// RUN: %execute-aarch64 %s
// RUN: %execute-arm -mfpu=neon %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

typedef int i4 __attribute__((vector_size(16)));
typedef float f4 __attribute__((vector_size(16)));
typedef unsigned char b16 __attribute__((vector_size(16)));
static volatile int one = 1;
static int same(i4 a, i4 b) { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3]; }
int main(void) {
  i4 a = {-7 * one, 20, 3, 100}, b = {2 * one, -3, 3, 7};
  CHECK(same(a / b, (i4){-3, -6, 1, 14}) && same(a % b, (i4){-1, 2, 0, 2}));
  CHECK(same(a > b, (i4){0, -1, 0, -1}) && same(10 - a, (i4){17, -10, 7, -90}));
  CHECK(same(a >> (b & 3), (i4){-2, 10, 0, 12}) && same(~-a, a - 1));
  CHECK(same(__builtin_shufflevector(a, b, 7, 0, 5, 0), (i4){7, -7, -3, -7}));
  f4 f = __builtin_convertvector(a, f4) * 0.5f;
  CHECK(same(__builtin_convertvector(f, i4), (i4){-3, 10, 1, 50}) && ((i4)f)[1] == 0x41200000);
  b16 bytes = (b16)a;
  bytes = bytes * 3 >> 1;
  CHECK(bytes[0] == 117 && bytes[1] == 126 && bytes[12] == 22);
  a[2 * one] += 40;
  CHECK(same(a, (i4){-7, 20, 43, 100}));
  return 0;
}
