// An assembly statement can jump to C labels, and can give its flags as outputs.
// RUN: %execute-all %s
#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

#if defined __x86_64__
#define COMPARE "cmpl %1, %0\n\tjl %l[less]\n\tjg %l[greater]"
#elif defined __aarch64__
#define COMPARE "cmp %w0, %w1\n\tb.lt %l[less]\n\tb.gt %l[greater]"
#else
#define COMPARE "cmp %0, %1\n\tblt %l[less]\n\tbgt %l[greater]"
#endif

static inline int compare(int a, int b) {
  __asm__ goto(COMPARE : : "r"(a), "r"(b) : "cc" : less, greater);
  return 0;
less:
  return -1;
greater:
  return 1;
}

static int is_below(unsigned a, unsigned b) {
  int below = a < b;
#if defined __x86_64__
  __asm__("cmpl %2, %1" : "=@ccb"(below) : "r"(a), "r"(b));
#elif defined __aarch64__
  __asm__("cmp %w1, %w2" : "=@cclo"(below) : "r"(a), "r"(b));
#endif
  return below;
}

int main(void) {
  CHECK(compare(1, 2) == -1 && compare(2, 2) == 0 && compare(3, 2) == 1);
  CHECK(is_below(1, -1) == 1 && is_below(2, 1) == 0);
  return 0;
}
