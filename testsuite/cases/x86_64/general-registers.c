// RUN: %execute-x86_64 -march=haswell %s
#include <x86intrin.h>
#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
static volatile unsigned one = 1;

int main(void) {
  unsigned long long low, high, random[2];
  CHECK(_addcarry_u64(_addcarry_u64(2 * one, -2, one, &low), 5, 6, &high) == 0 && low == 0 && high == 12);
  CHECK(_subborrow_u64(_subborrow_u64(0, 0, one, &low), 5, 5, &high) == 1 && low == -1 && high == -1);
  CHECK(__bsfq(40 * one) == 3 && __bsrq(40 * one) == 5 && __popcntq(-one) == 32 && _rotl(0x80000001, one) == 3);
  CHECK(_castf32_u32(one) == 0x3f800000 && _castu64_f64(0x4000000000000000) == 2);
  CHECK(__crc32b(0, one) == 0xf26b8303 && _pext_u32(0xabcd * one, 0xf0f0) == 0xac);

  unsigned char bytes[4];
  _storebe_i32(bytes, 0x01020304 * one);
  CHECK(bytes[0] == 1 && _loadbe_i16(bytes + 2) == 0x0304);

  for (int i = 0; i < 2; i++)
    while (!_rdrand64_step(&random[i])) {}
  unsigned processor;
  CHECK(random[0] != random[1] && __rdtsc() != 0 && __rdtscp(&processor) != 0);
  return 0;
}
