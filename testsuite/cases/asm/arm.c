// Constraints, modifiers, labels and directives, assembled without the system's assembler.
// RUN: %execute-arm -mfpu=neon %s
// RUN: env PATH= "$(command -v %vcc)" --target=arm-linux-gnueabihf -mfpu=neon -O2 -c %s -o %t.o

#define CHECK(condition) \
  if (!(condition)) return __LINE__

typedef int lanes __attribute__((vector_size(16)));

int counter = 5;

static int sum_to(int n) {
  int sum;
  __asm__("mov %0, #0\n"
          "1: add %0, %0, %1 @ a comment\n"
          "subs %1, %1, #1; bne 1b"
          : "=&r"(sum), "+r"(n)
          :
          : "cc");
  return sum;
}

static int is_zero(int value) {
  __asm__ goto("cmp %0, #0; beq %l[yes]" : : "r"(value) : "cc" : yes);
  return 0;
yes:
  return 1;
}

static long write_nothing(void) {
  register long r0 __asm__("r0") = 1, r2 __asm__("r2") = 0, r7 __asm__("r7") = 4;
  register const char *r1 __asm__("r1") = "";
  __asm__ volatile("svc #0" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r7) : "memory");
  return r0;
}

int main(void) {
  CHECK(sum_to(10) == 55);
  CHECK(is_zero(0) && !is_zero(3));
  CHECK(write_nothing() == 0);

  unsigned word;
  __asm__("rbit ip, %1; mov %0, ip" : "=r"(word) : "r"(1) : "ip");
  CHECK(word == 0x80000000);
  __asm__("ldr %0, %1; add %0, %0, %2; str %0, %1" : "=&r"(word), "+Q"(counter) : "I"(0x400));
  CHECK(counter == 0x405);

  unsigned long long wide = 0x100000002, loaded;
  __asm__("umlal %Q0, %R0, %1, %1" : "+r"(wide) : "r"(0x10001) : "r1");
  __asm__("ldrexd %0, %H0, [%1]" : "=&r"(loaded) : "r"(&wide), "m"(wide));
  CHECK(loaded == 0x200020003);

  lanes vector = {1, 2, 3, 4};
  __asm__("vadd.i32 %q0, %q0, %q1; vadd.i32 %f0, %f0, %e0" : "+w"(vector) : "w"(vector));
  CHECK(vector[0] == 2 && vector[3] == 12);
  double real = 1.5;
  float single = 2;
  __asm__("vneg.f64 %P0, %P0; vneg.f32 %1, %1" : "+w"(real), "+t"(single));
  CHECK(real == -1.5 && single == -2);
  return 0;
}
