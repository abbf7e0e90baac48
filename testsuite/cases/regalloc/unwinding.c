// The system's unwinder walks through every shape of frame.
// RUN: %execute-x86_64 %s
// RUN: %execute-aarch64 -march=armv9-a %s
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif
#define OPAQUE __attribute__((noinline))

int _Unwind_Backtrace(int (*visit)(void *context, void *count), void *count);
static int visit(void *context, void *count) { return ++*(int *)count, 0; }

OPAQUE int depth(volatile void *kept) {
  int count = 0;
  _Unwind_Backtrace(visit, &count);
  return count;
}

#ifdef __ARM_FEATURE_SVE
OPAQUE int scalable(svint32_t v) { return depth(0) + (int)svaddv(svptrue_b32(), v); }
#define INNERMOST() scalable(svdup_s32(0))
#else
OPAQUE int plain(int n) { return depth(0) + n; }
#define INNERMOST() plain(zero)
#endif

volatile int zero;

OPAQUE int late_prologue(int n) {
  if (n) return -1;
  const int first = INNERMOST();
  if (first < 0) return first;
  return INNERMOST() + n;
}

OPAQUE int large(int n) {
  volatile char bytes[70000];
  bytes[n] = 0;
  return late_prologue(n) + bytes[n];
}

OPAQUE int dynamic(int n) {
  _Alignas(64) volatile char aligned = 0;
  volatile char bytes[n + 1];
  bytes[n] = 0;
  return large(n) + bytes[n] + aligned;
}

int main(void) { return dynamic(zero) != depth(0) + 4; }
