// Narrow integers, aggregates by value, recursion, function pointers, packed data and block copies in device code.
// RUN: %execute-ptx %s

#define CHECK(c) do { if (!(c)) { *status = __LINE__; return; } } while (0)

struct Big { short tag; double parts[40]; };
struct __attribute__((packed)) Odd { char c; long long wide; float f; };
typedef signed char bytes __attribute__((vector_size(16)));
typedef unsigned words __attribute__((vector_size(16)));

__device__ volatile int one = 1;
__device__ Odd odd[2] = {{1, 1LL << 40, 2.5f}};
__shared__ int near[4];
__device__ int far[4];

static __device__ __noinline__ signed char halve(signed char x, bool negate) { return negate ? -x / 2 : x >> 1; }
static __device__ __noinline__ Big shifted(Big big, int by) { big.parts[by] = big.parts[39], big.tag++; return big; }
static __device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static __device__ int square(int n) { return n * n; }
__device__ int (*functions[])(int) = {square, fibonacci};

extern "C" __global__ void test(int *status) {
  CHECK(halve(-101 * one, false) == -51 && halve(101, one) == -50 && (unsigned char)(200 * one) / 7 == 28);
  Big big = {};
  big.parts[39] = 1.5;
  const Big result = shifted(big, one);
  CHECK(result.tag == 1 && result.parts[1] == 1.5 && big.parts[1] == 0);
  CHECK(functions[one](10) == 55 && functions[one - 1](10) == 100);
  odd[one] = odd[0];
  odd[one].wide += 3;
  CHECK(odd[1].wide == (1LL << 40) + 3 && odd[1].f == 2.5f);

  int own[4] = {};
  for (int i = 0; i < 3; i++) (i == one ? near : i ? far : own)[i] = i + 7;
  CHECK(own[0] == 7 && near[1] == 8 && far[2] == 9);
  memset(own, 0x11 * one, 6 * one);
  CHECK(own[0] == 0x11111111 && own[1] == 0x1111);

  int a = 1, b = 2;
  for (int i = 0; i < 3 * one; i++) { int t = a; a = b; b = t; }
  CHECK(a == 2 && b == 1);
  switch ((char)(-3 * one)) {
    case -3: break;
    default: CHECK(0);
  }
  const bytes v = (bytes)(words){0x80ff017fu * one, 1, 2, 3};
  CHECK(((words)(v >> 1))[0] == 0xc0ff003f && ((words)(v < 0))[0] == 0xffff0000);
  CHECK(__builtin_bswap64(0x0102030405060708 * one) == 0x0807060504030201 && __builtin_rotateright16(0x1234 * one, 20) == 0x4123);
}
