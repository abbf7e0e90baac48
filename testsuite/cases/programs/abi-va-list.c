// A va_list survives va_copy and being handed to another function or libc; 8-byte values stay aligned.
// RUN: %execute-all %s
// RUN: %interoperate-all %s
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

double twice(int pairs, ...);
int format(char *out, const char *fmt, ...);

#ifndef CALLER_ONLY
static NOINLINE double drain(int pairs, va_list *ap) {
  double sum = 0;
  while (pairs--) {
    int weight = va_arg(*ap, int);
    sum += weight * va_arg(*ap, double);
  }
  return sum;
}
NOINLINE double twice(int pairs, ...) {
  va_list ap, copy;
  va_start(ap, pairs);
  va_copy(copy, ap);
  double sum = drain(pairs, &ap) + 1000 * drain(pairs, &copy);
  va_end(copy);
  va_end(ap);
  return sum;
}
NOINLINE int format(char *out, const char *fmt, ...) {
  va_list ap;
  va_start(ap, fmt);
  int n = vsnprintf(out, 64, fmt, ap);
  va_end(ap);
  return n;
}
#endif

#ifndef CALLEE_ONLY
static volatile float half = 0.5f;
int main(void) {
  char text[64];
  CHECK(twice(1, 3, half) == 1501.5);
  CHECK(twice(10, 1, half, 2, 1., 3, 2., 4, 3., 5, 4., 6, 5., 7, 6., 8, 7., 9, 8., 10, 9.) == 330830.5);
  CHECK(format(text, "%d %.2f %lld %s", (signed char)-3, half, 1LL << 40, "ok") == 24);
  CHECK(!strcmp(text, "-3 0.50 1099511627776 ok"));
  return 0;
}
#endif
