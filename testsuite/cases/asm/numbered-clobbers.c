// A clobber may be a register's number in GCC's order, as in Mbed TLS.
// RUN: %execute-all %s

#if defined __x86_64__
#define DESTROY() __asm__ volatile("xorl %%edi, %%edi; xorl %%esi, %%esi; xorl %%edx, %%edx" : : : "5", "4", "1", "cc")
#elif defined __aarch64__
#define DESTROY() __asm__ volatile("mov x0, #0\n\tmov x1, #0\n\tmov x2, #0" : : : "0", "1", "2")
#else
#define DESTROY() __asm__ volatile("mov r0, #0\n\tmov r1, #0\n\tmov r2, #0" : : : "0", "1", "2")
#endif

__attribute__((noinline)) int combine(int a, int b, int c) {
  DESTROY();
  return a * 100 + b * 10 + c;
}

int main(void) { return combine(1, 2, 3) != 123; }
