// An unwinder finds every caller, through frames that are large, realigned or of variable size.
// RUN: %execute-x86_64 %s
// RUN: %execute-aarch64 %s

#include <execinfo.h>

void *frames[32];
volatile int sink;

__attribute__((noinline)) int depth(void) { return sink + backtrace(frames, 32); }

__attribute__((noinline)) int large(void) {
  volatile char bytes[20000];
  bytes[sink] = 0;
  return depth() + bytes[sink];
}

__attribute__((noinline)) int realigned(void) {
  _Alignas(128) volatile char bytes[4];
  bytes[sink] = 0;
  return sink ? 0 : large() + bytes[sink];
}

__attribute__((noinline)) int variable(int size) {
  volatile char bytes[size];
  bytes[sink] = 0;
  return realigned() + bytes[sink];
}

int main(void) { return variable(sink + 100) != depth() + 3; }
