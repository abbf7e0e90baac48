// Each thread gets its own initialised, zeroed and over-aligned thread-local objects, and its own errno.
// RUN: %execute-all %s -pthread
#include <errno.h>
#include <pthread.h>
#include <stdint.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

_Thread_local int seeded = 41;
static __thread _Alignas(64) char zeroed[5000];
static char *volatile escaped;
static NOINLINE int visit(void) {
  static __thread long long calls = 1LL << 40;
  escaped = zeroed;
  CHECK((uintptr_t)escaped % 64 == 0 && escaped[4999] == 0);
  CHECK(seeded++ == 41 && calls++ == 1LL << 40);
  zeroed[4999] = 1;
  return 0;
}
static void *thread(void *line) { *(int *)line = visit(); errno = EDOM; seeded = 0; return 0; }
int main(void) {
  int line = visit();
  if (line) return line;
  pthread_t t;
  errno = 0;
  CHECK(!pthread_create(&t, 0, thread, &line) && !pthread_join(t, 0));
  CHECK(seeded == 42 && zeroed[4999] == 1 && errno != EDOM);
  return line;
}
