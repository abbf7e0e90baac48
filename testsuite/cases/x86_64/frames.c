// Large, over-aligned and growing frames, and thread-local storage under each model.
// RUN: %execute-x86_64 %s
// RUN: %execute-x86_64 -fPIC %s
// RUN: %execute-x86_64 -fno-pic -ftls-model=initial-exec -fno-omit-frame-pointer %s

#include <stdint.h>
#include <string.h>

#define CHECK(condition) \
  if (!(condition)) return __LINE__
#define OPAQUE __attribute__((noinline))

_Thread_local int counts[4] = {1, 2, 3, 4};

OPAQUE int misalignment(void *volatile address, uintptr_t alignment) { return (uintptr_t)address % alignment; }
OPAQUE long eighth(long a, long b, long c, long d, long e, long f, long g, long h) { return a + b + c + d + e + f + g * h; }

OPAQUE int large(int index) {
  volatile char bytes[100000];
  bytes[0] = 1, bytes[99999] = 2;
  return bytes[index];
}

OPAQUE int growing(int size, long b, long c, long d, long e, long f, long on_stack) {
  _Alignas(64) char aligned[64];
  for (int round = 0; round < 1000; round++) {
    _Alignas(32) char array[size + round];
    memset(array, 7, sizeof array);
    CHECK(eighth(0, b, c, d, e, f, on_stack, 2) == 19);
    CHECK(array[0] == 7 && !misalignment(array, 32) && !misalignment(aligned, 64));
  }
  return 0;
}

OPAQUE int bump(int index, int amount) { return amount < counts[1] ? counts[index] += amount : -1; }

// The callee's address is read through a register that is also an argument.
struct object { long field; long (*method)(struct object *); };
OPAQUE long field_of(struct object *self) { return self->field; }
OPAQUE long dispatch(struct object **handle) { return (*handle)->method(*handle) + 1; }

int main(void) {
  CHECK(dispatch(&(struct object *){&(struct object){6, field_of}}) == 7);
  CHECK(large(0) == 1 && large(99999) == 2);
  CHECK(bump(3, 1) == 5 && bump(0, 2) == -1 && counts[3] == 5);
  return growing(20000, 1, 1, 1, 1, 1, 7);
}
