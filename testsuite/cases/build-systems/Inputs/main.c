/* Checks the library, and what the build system's probes found. */
#include "sum.h"
#include <math.h>
#include <pthread.h>

#ifdef HAVE_CONFIG_H
#include "config.h"
#if !HAVE_CBRT || HAVE_NO_SUCH_FUNCTION || HAVE_NO_SUCH_HEADER_H || !defined __vcc__
#error a probe gave the wrong answer
#endif
_Static_assert(SIZEOF_LONG == sizeof(long), "");
#endif

static void *work(void *result) {
  *(double *)result = cbrt(sum((const unsigned char[16]){1, 2, 3, [15] = 21}, 16));
  return 0;
}

int main(void) {
  pthread_t thread;
  double root = 0;
  return pthread_create(&thread, 0, work, &root) || pthread_join(thread, 0) || fabs(root - 3) > 1e-9 || answer != 42;
}
