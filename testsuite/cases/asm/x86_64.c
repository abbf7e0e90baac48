// Constraints, modifiers, labels and directives, assembled without the system's assembler.
// RUN: %execute-x86_64 %s
// RUN: env PATH= "$(command -v %vcc)" --target=x86_64-linux-gnu -O2 -c %s -o %t.o
// RUN: %vcc --target=x86_64-linux-gnu -O2 -S %s -o %t.s && %vcc --target=x86_64-linux-gnu %t.s -o %t && %t

#define CHECK(condition) \
  if (!(condition)) return __LINE__

typedef int lanes __attribute__((vector_size(16)));

static long table[4] = {10, 20, 30, 40};
int counter = 5;

static int sum_to(int n) {
  int sum;
  __asm__("xorl %0, %0\n"
          ".p2align 4\n"
          "1: add %1, %0 # sizes come from the registers\n"
          "dec %1; jnz 1b\n"
          "jmp 1f\n"
          "ud2\n"
          "1:"
          : "=&r"(sum), "+r"(n));
  return sum;
}

static int is_zero(int value) {
  __asm__ goto("testl %0, %0; jz %l[yes]" : : "r"(value) : "cc" : yes);
  return 0;
yes:
  return 1;
}

static long write_nothing(void) {
  long result;
  register long unused __asm__("r10") = 0;
  __asm__ volatile("syscall" : "=a"(result) : "0"(1L), "D"(1L), "S"(""), "d"(0L), "r"(unused) : "rcx", "r11", "memory");
  return result;
}

int main(void) {
  unsigned a, b, c, d;
  __asm__("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "a"(0), "c"(0));
  CHECK(a >= 1 && b != 0);
  __asm__(".byte 0x0f, 0x01, 0xd0" : "=a"(a), "=d"(d) : "c"(0));
  CHECK((a & 3) == 3);

  CHECK(sum_to(10) == 55);
  CHECK(is_zero(0) && !is_zero(3));
  CHECK(write_nothing() == 0);

  long wide = 0x1122334455667788;
  __asm__("rolw $8, %w0; notb %b0; bswapq %q0" : "+r"(wide));
  CHECK(wide == (long)0x8888665544332211);

  __asm__("lock xaddl %0, %1" : "=r"(a), "+m"(counter) : "0"(3));
  CHECK(a == 5 && counter == 8);
  __asm__("add%z0 %1, %0" : "+m"(table[a - 3]) : "i"(-7));
  CHECK(table[2] == 23);
  __asm__("movq %c2(%1,%3,8), %0" : "=r"(wide) : "r"(table), "n"(2 * 4), "r"(2L), "m"(table));
  CHECK(wide == 40);
  __asm__("movl counter(%%rip), %0" : "=r"(a) : : "memory");
  CHECK(a == 8);

  char local[8];
  void *end = local;
  unsigned long count = sizeof local;
  __asm__ volatile("rep stosb" : "+D"(end), "+c"(count) : "a"('x') : "memory");
  CHECK(local[0] == 'x' && local[7] == 'x' && end == local + 8);

  _Bool carry;
  __asm__("bt{l %2, %1| %1, %2}" : "=@ccc"(carry) : "r"(0x20), "I"(5));
  CHECK(carry);

  lanes vector = {1, 2, 3, 4};
  __asm__("xorps %1, %0" : "+x"(vector) : "x"((lanes){1, 1, 1, 1}));
  CHECK(vector[0] == 0 && vector[3] == 5);
  double real = 1.5;
  __asm__("btcq $63, %0" : "+r"(real));
  CHECK(real == -1.5);

  long double root;
  for (int round = 0; round < 10; round++) {
    __asm__("fsqrt" : "=t"(root) : "0"(16.0L));
    __asm__("fscale" : "+t"(root) : "u"(3.0));
    __asm__("fyl2x" : "=t"(real) : "0"(8.0), "u"(root) : "st(1)");
    __asm__("fistpl %0" : "=m"(a) : "t"(real) : "st");
    CHECK(root == 32 && a == 96);
  }

  __asm__("movl $1, %%ebx; movl $2, %%r12d; leal (%%rbx,%%r12,4), %0" : "=r"(a) : : "rbx", "r12");
  CHECK(a == 9);
  return 0;
}
