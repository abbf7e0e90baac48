// Each level stops exactly the functions that it covers from returning with a smashed frame.
// RUN: %execute-all -fstack-protector %s
// RUN: %execute-all -fstack-protector-strong %s
// RUN: %execute-all -fstack-protector-all -fPIC %s
// RUN: %execute-aarch64 -fstack-protector-strong -march=armv9-a -static %s
// RUN: %execute-arm -fstack-protector-strong -fno-pie -no-pie %s
// RUN: guarded() { %vcc -O2 "$@" -S %s -o - | awk '/^[a-z_]+:/ { name = $1 } /__stack_chk_fail/ { print name }' | grep ^has | xargs; }; \
// RUN: [ "$(guarded -fstack-protector)" = "has_text:" ] && \
// RUN: [ "$(guarded -fstack-protector-strong)" = "has_text: has_short_text: has_numbers: has_address_taken:" ] && \
// RUN: [ "$(guarded -fstack-protector-all)" = "has_text: has_short_text: has_numbers: has_address_taken: has_nothing:" ] && \
// RUN: [ "$(guarded -fstack-protector-all -fno-stack-protector)" = "" ]
// RUN: %vcc -O2 -fstack-protector-strong -fcf-protection -S -emit-llvm %s -o - | clang-22 -w -xir - -c -o built.o
// RUN: llvm-readelf -n built.o | grep IBT && llvm-nm built.o | grep __stack_chk_fail
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif

#define OPAQUE __attribute__((noinline))
static volatile int excess;

OPAQUE static void fill(void *start, int size) {
  for (int index = 0; index < size + excess; index++) ((volatile char *)start)[index] = 'x';
}

void has_text(void) { struct { int count; char text[16]; } record; fill(record.text, 16); }
void has_short_text(void) { char text[4]; fill(text, 4); }
void has_numbers(void) { int numbers[8]; fill(numbers, 32); }
void has_address_taken(void) { long number; fill(&number, sizeof number); }
int has_nothing(int n) { volatile int kept = n; return kept; }
__attribute__((no_stack_protector)) void has_attribute(void) { char text[16]; fill(text, 16); }

static void dynamic(void) { char text[16 + excess * 0]; fill(text, 16); }
static void realigned(void) { _Alignas(64) char text[64]; fill(text, 64); }

// The array lies above the other locals, so that overflowing it cannot change them before the check.
static void ordered(void) {
  volatile long first = 1;
  char text[8];
  volatile struct { long a, b, c, d, e, f; } second = {2};
  fill(text, 8);
  if (first != 1 || second.a != 2) _exit(3);
}

#ifdef __ARM_FEATURE_SVE
static void scalable(void) { svint8_t vector; fill(&vector, svcntb() + (excess ? svcntb() : 0)); }
#endif

// A function returns if it stays within its buffer, and aborts if it does not.
static int is_guarded(void (*function)(void), int overflow) {
  int status;
  function();
  if (fork() == 0) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    close(STDERR_FILENO);
    excess = overflow;
    function();
    _exit(0);
  }
  wait(&status);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT;
}

int main(void) {
  int passed = is_guarded(has_text, 12) && is_guarded(dynamic, 200) && is_guarded(realigned, 8) && is_guarded(ordered, 8);
#ifndef __SSP__
  passed &= is_guarded(has_short_text, 8) && is_guarded(has_numbers, 8) && is_guarded(has_address_taken, 8);
#endif
#ifdef __ARM_FEATURE_SVE
  passed &= is_guarded(scalable, 1);
#endif
  return !passed;
}
