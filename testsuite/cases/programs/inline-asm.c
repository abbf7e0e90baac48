// The inline assembly that libraries use: empty barriers, fixed registers, modifiers, vector operands.
// RUN: %execute-x86_64 %s
// RUN: %execute-aarch64 %s
// RUN: %execute-arm -mfpu=neon %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

typedef unsigned u4 __attribute__((vector_size(16)));
static volatile unsigned one = 1;
int main(void) {
  unsigned x = 0x12345678 * one, swapped, cell = 5;
  u4 v = {one, 2, 3, 4};
  __asm__("" : "+r"(x));
  __asm__ volatile(".p2align 4" ::: "memory");
#if defined __x86_64__
  unsigned leaves, vendor, subleaf = 0, lo, hi;
  __asm__("cpuid" : "=a"(leaves), "=b"(vendor), "+c"(subleaf) : "a"(0) : "edx");
  __asm__ volatile(".byte 0x0f, 0x01, 0xd0" : "=a"(lo), "=d"(hi) : "c"(0));
  CHECK(leaves >= 7 && vendor != 0 && (lo & 3) == 3);
  __asm__("bswap %k0" : "=r"(swapped) : "0"(x));
  __asm__("addl %[k], %[m]" : [m] "+m"(cell) : [k] "i"(3) : "cc");
  __asm__("paddd %0, %0" : "+x"(v));
#elif defined __aarch64__
  unsigned scratch;
  __asm__("rev %w0, %w1" : "=r"(swapped) : "r"(x));
  __asm__("ldr %w[t], %[m]\n add %w[t], %w[t], %[k]\n str %w[t], %[m]" : [m] "+Q"(cell), [t] "=&r"(scratch) : [k] "i"(3));
  __asm__("add %0.4s, %0.4s, %0.4s\n yield" : "+w"(v));
#else
  unsigned scratch;
  __asm__("rev %0, %1" : "=r"(swapped) : "r"(x));
  __asm__("ldr %[t], %[m]\n add %[t], %[t], %[k]\n str %[t], %[m]" : [m] "+Q"(cell), [t] "=&r"(scratch) : [k] "I"(3));
  __asm__("vadd.i32 %q0, %q0, %q0" : "+w"(v));
#endif
  CHECK(swapped == 0x78563412 && cell == 8 && v[0] == 2 && v[3] == 8);
  return 0;
}
