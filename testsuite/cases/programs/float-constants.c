// Floating constants reach memory and registers bit for bit: negative zero, subnormals, NaN, rounding.
// RUN: %execute-all %s
#include <stdint.h>
#include <string.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

static const volatile float singles[] = {-0.0f, 1e-45f, 0.1f, 3.4028235e38f, -__builtin_inff(),
                                         __builtin_nanf("0x155"), 1.00000005960464477539062500001f};
static const uint32_t single_bits[] = {0x80000000, 1, 0x3dcccccd, 0x7f7fffff, 0xff800000, 0x7fc00155, 0x3f800001};
static const volatile struct { char tag; double d; } doubles[] = {{1, -0.0}, {2, 4.9e-324}, {3, 0.1f}, {4, 1e23}};
static const uint64_t double_bits[] = {1ull << 63, 1, 0x3fb99999a0000000, 0x44b52d02c7e14af6};
static NOINLINE uint32_t bits32(volatile float f) { float g = f; uint32_t u; memcpy(&u, &g, 4); return u; }
static NOINLINE uint64_t bits64(volatile double d) { double e = d; uint64_t u; memcpy(&u, &e, 8); return u; }
int main(void) {
  for (int i = 0; i < 7; i++) CHECK(bits32(singles[i]) == single_bits[i]);
  for (int i = 0; i < 4; i++) CHECK(doubles[i].tag == i + 1 && bits64(doubles[i].d) == double_bits[i]);
  CHECK(bits32(-0.0f) == 0x80000000 && bits32(31.0f) == 0x41f80000 && bits32(0x1p-149f) == 1);
  CHECK(bits64(-0.0) == 1ull << 63 && bits64(0.125) == 0x3fc0000000000000);
  CHECK(bits64(9007199254740993.0) == 0x4340000000000000);
  return 0;
}
