// After longjmp, volatile and unmodified locals are intact, even if their stack slots looked dead.
// RUN: %execute-all %s
#include <setjmp.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

static jmp_buf target;
static volatile int one = 1, sink;
static NOINLINE void fail(int depth, int code) {
  if (!depth) longjmp(target, code);
  fail(depth - 1, code);
  sink++;
}
static void nothing(void) {}
static void (*volatile call)(void) = nothing;
#define EACH(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14)
int main(void) {
#define KEEP(n) int kept##n = n * one;
  EACH(KEEP)
  double scale = 2.5 * one;
  volatile int passes = 0;
  if (setjmp(target)) {
#define VERIFY(n) CHECK(kept##n == n);
    EACH(VERIFY)
    CHECK(passes == 1 && scale == 2.5);
    return 0;
  }
  passes++;
#define TEMPORARY(n) int temporary##n = -n * one;
  EACH(TEMPORARY)
  call();
#define USE(n) sink = temporary##n;
  EACH(USE)
  fail(3 * one, 0);
  return __LINE__;
}
