// The optimisations that C programmers count on, one function for each.
// RUN: %vcc -O2 --target=aarch64-linux-gnu -S -o - %s | FileCheck %s --check-prefixes=CHECK,STRICT,SPEED
// RUN: %vcc -Os --target=aarch64-linux-gnu -S -o - %s | FileCheck %s --check-prefixes=CHECK,STRICT,SIZE
// RUN: %vcc -O2 -fno-strict-aliasing --target=aarch64-linux-gnu -S -o - %s | FileCheck %s --check-prefixes=CHECK,LOOSE
int callee(int);
void rare(void);

// CHECK-LABEL: {{^}}tail_call:
// CHECK-NOT: ret
// CHECK: b callee
int tail_call(int x) { return callee(x + 1); }

// CHECK-LABEL: {{^}}unlikely:
// CHECK: ret
// CHECK: bl rare
int unlikely(int x) {
  if (__builtin_expect(x > 3, 0)) rare();
  return x + 1;
}

// CHECK-LABEL: {{^}}types_differ:
// STRICT-NOT: ldr
// LOOSE: ldr
// CHECK: ret
int types_differ(int *number, float *real) {
  *number = 1;
  *real = 2;
  return *number;
}

// CHECK-LABEL: {{^}}restricted:
// CHECK-NOT: ldr
// CHECK: ret
int restricted(int *restrict first, int *second) {
  *first = 1;
  *second = 2;
  return *first;
}

// CHECK-LABEL: {{^}}quotient:
// SPEED-NOT: udiv
// CHECK: ret
unsigned quotient(unsigned x) { return x / 10; }

// CHECK-LABEL: {{^}}small_copy:
// CHECK-NOT: mem
// CHECK: ret
void small_copy(char *to, char *from) {
  __builtin_memcpy(to, from, 24);
  __builtin_memset(from, 0, 16);
}

// CHECK-LABEL: {{^}}swapped:
// CHECK: rev w0, w0
unsigned swapped(unsigned x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }

// CHECK-LABEL: {{^}}chosen:
// CHECK: csel
int chosen(int condition, int a, int b) {
  if (condition) a = b + 5;
  return a;
}

// CHECK-LABEL: {{^}}table:
// CHECK: br x
int table(int x) {
  switch (x) {
  case 0: return callee(7) + 1;
  case 1: return callee(x) * 3;
  case 2: return -callee(9);
  case 3: return callee(4) >> 2;
  case 4: return callee(1) ^ 8;
  case 5: return ~callee(0);
  }
  return 0;
}

// CHECK-LABEL: {{^}}short_loop:
// SPEED-COUNT-6: str w
// SIZE: str w
// SIZE-NOT: str w
// CHECK: ret
void short_loop(volatile int *port) {
  for (int i = 0; i < 6; i++) *port = *port * 3 + i;
}

// CHECK-LABEL: {{^}}unrolled_by_four:
// CHECK-COUNT-4: str w
// CHECK-NOT: str w
// CHECK: ret
void unrolled_by_four(volatile int *port, int count) {
#pragma unroll 4
  for (int i = 0; i < count; i++) *port = i;
}

// CHECK-LABEL: {{^}}never_unrolled:
// CHECK: str w
// CHECK-NOT: str w
// CHECK: ret
void never_unrolled(volatile int *port) {
#pragma nounroll
  for (int i = 0; i < 2; i++) *port = i;
}

// The last loop is too long to unroll, so the array stays in memory and unrolling the first would gain nothing.
// CHECK-LABEL: {{^}}array_stays:
// CHECK: clz
// CHECK-NOT: clz
// CHECK: ret
unsigned array_stays(const unsigned *in, unsigned state) {
  unsigned words[64];
  for (int i = 0; i < 64; i++) words[i] = __builtin_clz(in[i] * state ^ state >> 3) + state;
#define MIX state = (state ^ state >> 7) * words[i] + (state & 0x55);
  for (int i = 0; i < 64; i++) { MIX MIX MIX MIX MIX MIX }
  return state;
}

// CHECK-LABEL: {{^}}rotated:
// CHECK: ror w0, w0, w1
unsigned rotated(unsigned x, unsigned count) { return x >> (count & 31) | x << (-count & 31); }

// The second test is decided on each path, so it goes.
// CHECK-LABEL: {{^}}threaded:
// CHECK: {{cbn?z|b\.}}
// SPEED-NOT: {{cbn?z|tbn?z|b\.}}
// CHECK: .size
void threaded(int x) {
  int failed = 0;
  if (x) { rare(); failed = 1; } else callee(0);
  if (failed) callee(1); else callee(2);
}

// The loop has one branch and no copy, and neither the product nor an index is computed in it.
// CHECK-LABEL: {{^}}scaled:
// SPEED: mul
// SPEED: [[LOOP:\.L[A-Za-z0-9_.]+]]:
// SPEED-NEXT: str w
// SPEED-NEXT: cmp
// SPEED-NEXT: b.ne [[LOOP]]
void scaled(int *out, long count, int a, int b) {
  for (long i = 0; i < count; i++) out[3 * i] = a * b;
}

// A constant is made again after a call, and takes no saved register.
// CHECK-LABEL: {{^}}constant_twice:
// CHECK-NOT: x19
// CHECK-COUNT-2: mov w0, #1234
void constant_twice(void) {
  callee(1234);
  callee(1234);
}
