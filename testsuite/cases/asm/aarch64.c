// Constraints, modifiers, labels and directives, assembled without the system's assembler.
// RUN: %execute-aarch64 %s
// RUN: env PATH= "$(command -v %vcc)" --target=aarch64-linux-gnu -O2 -c %s -o %t.o

#define CHECK(condition) \
  if (!(condition)) return __LINE__

typedef int lanes __attribute__((vector_size(16)));

int counter = 5;

static int sum_to(int n) {
  int sum;
  __asm__("mov %w0, #0\n"
          ".p2align 3\n"
          "1: add %w0, %w0, %w1 // a comment\n"
          "subs %w1, %w1, 1; b.ne 1b"
          : "=&r"(sum), "+r"(n)
          :
          : "cc");
  return sum;
}

static int is_zero(long value) {
  __asm__ goto("cbz %0, %l[yes]" : : "r"(value) : : yes);
  return 0;
yes:
  return 1;
}

static long write_nothing(void) {
  register long x0 __asm__("x0") = 1, x2 __asm__("x2") = 0, x8 __asm__("x8") = 64;
  register const char *x1 __asm__("x1") = "";
  __asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
  return x0;
}

__attribute__((noinline)) int calls_itself(void) {
  int result;
  __asm__ volatile("bl 1f; b 2f; 1: mov %w0, #7; ret; 2:" : "=r"(result) : : "x30");
  return result;
}

int main(void) {
  CHECK(calls_itself() == 7);
  CHECK(sum_to(10) == 55);
  CHECK(is_zero(0) && !is_zero(3));
  CHECK(write_nothing() == 0);

  unsigned word;
  __asm__("rbit %w0, %w1" : "=r"(word) : "r"(1));
  CHECK(word == 0x80000000);
  __asm__("ldr %w0, %1; add %w0, %w0, %2; str %w0, %1" : "=&r"(word), "+Q"(counter) : "I"(4));
  CHECK(counter == 9);
  __asm__("adrp x9, counter; add x9, x9, :lo12:counter; ldr %w0, [x9]" : "=r"(word) : : "x9", "memory");
  CHECK(word == 9);
  __asm__("orr %w0, %w1, %w2" : "=r"(word) : "rZ"(0), "r"(6));
  CHECK(word == 6);
  __asm__ volatile("yield; isb; dmb ish; nop; .inst 0xd503201f");

  lanes vector = {1, 2, 3, 4};
  __asm__("add %0.4s, %0.4s, %1.4s" : "+w"(vector) : "w"(vector));
  CHECK(vector[3] == 8);
  double real = 1.5;
  __asm__("fneg %d0, %d0" : "+w"(real));
  CHECK(real == -1.5);
  return 0;
}
