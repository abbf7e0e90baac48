// With -fexceptions, unwinding runs each pending cleanup once, innermost first, with the values of that moment.
// RUN: %execute-all -fexceptions -pthread %s
// RUN: %execute-aarch64 -fexceptions -pthread -march=armv9-a -mbranch-protection=standard -fstack-protector-strong -static %s
// RUN: for cpu in x86_64 aarch64 arm; do %vcc --target=$(triple $cpu) -O2 -fexceptions -fPIC -S %s -o text.s && \
// RUN:   %vcc --target=$(triple $cpu) -pthread text.s -o program && run $cpu ./program || exit; done
// RUN: for cpu in x86_64 aarch64 arm; do for level in -O0 -O2; do %vcc --target=$(triple $cpu) $level -fexceptions -S -emit-llvm %s -o text.ll && \
// RUN:   clang-22 --target=$(triple $cpu) -O2 -w -pthread text.ll -o program && run $cpu ./program || exit; done; done
#include <pthread.h>
#include <string.h>

#ifndef __EXCEPTIONS
#error glibc would not use the attribute for pthread_cleanup_push
#endif

static char trail[32];
static volatile int countdown;

static void note(char *letter) { trail[strlen(trail)] = *letter; }
static void note_pointer(void *letter) { note(letter); }
#define NOTED __attribute__((cleanup(note))) char

__attribute__((noinline)) static double step(double value) {
  if (countdown-- == 0) pthread_exit(0);
  return value + 1;
}

static void leave_in_cleanup(char *letter) { note(letter), step(0); }

__attribute__((always_inline)) static inline double inlined(double value) {
  NOTED letter = 'i';
  return step(value);
}

static inline double wrapper(double value) { return step(value) * 2; }

__attribute__((noinline)) static void nested(int length) {
  NOTED outer = 'a';
  outer += step(0);
  {
    char bytes[length];
    NOTED inner = 'x';
    memset(bytes, 1, length);
    inner += inlined(0) * bytes[length - 1];
    if (length) goto done;
  }
done:
  outer += wrapper(0);
  __attribute__((cleanup(leave_in_cleanup))) char last = 'z';
}

static void *thread(void *unused) {
  pthread_cleanup_push(note_pointer, "p");
  nested(countdown + 100);
  pthread_cleanup_pop(0);
  return 0;
}

int main(void) {
  static const char *const expected[] = {"ap", "ixbp", "iybp", "iyzdp", "iyzd"};
  for (int steps = 0; steps < 5; steps++) {
    pthread_t handle;
    countdown = steps;
    memset(trail, 0, sizeof trail);
    if (pthread_create(&handle, 0, thread, 0) || pthread_join(handle, 0) || strcmp(trail, expected[steps])) return 1 + steps;
  }
}
