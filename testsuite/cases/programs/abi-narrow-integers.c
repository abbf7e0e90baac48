// Narrow integers and _Bool keep their value across calls, in registers and on the stack.
// RUN: %execute-all %s
// RUN: %interoperate-all %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

signed char low_byte(int);
unsigned short low_half(int);
_Bool truth(long long);
long long widen(signed char, unsigned char, short, unsigned short, _Bool, int, unsigned, char,
                signed char, unsigned short, short);

#ifndef CALLER_ONLY
NOINLINE signed char low_byte(int x) { return (signed char)x; }
NOINLINE unsigned short low_half(int x) { return x; }
NOINLINE _Bool truth(long long x) { return x; }
NOINLINE long long widen(signed char a, unsigned char b, short c, unsigned short d, _Bool e, int f,
                         unsigned g, char h, signed char i, unsigned short j, short k) {
  return (long long)a + b + c + d + e + f + g + h + i + j + k;
}
#endif

#ifndef CALLEE_ONLY
static volatile long long noisy = 0x12345678fedc80f0;
int main(void) {
  long long n = noisy;
  CHECK(low_byte((int)n) == -16 && low_half((int)n) == 0x80f0 && truth(n & ~0xffffffffLL) == 1);
#ifdef __x86_64__
  long long plain = -16;
#else
  long long plain = 240;
#endif
  long long want = -16 + 240 - 32528 + 33008 + 1 - 19103504 + 4275863792 + plain - 16 + 33008 - 32528;
  CHECK(widen(n, n, n, n, n, n, n, n, n, n, n) == want);
  return 0;
}
#endif
