// Breakpoints, inlined frames and values in an optimised build.
// RUN: %debug-all %s -O2 -g
// RUN: %debug-all %s -O2 -gdwarf-4 -fstack-protector-all -DNEEDS_ASSEMBLER
// RUN: CHECKS=LINES %debug-all %s -O2 -gline-tables-only

#ifdef NEEDS_ASSEMBLER
asm(".text");
#endif

// Volatile, so that nothing is known at compile time.
volatile int sink, seed = 4;

__attribute__((noinline)) void report(int value) { sink = value; }

static inline int innermost(int depth) {
  const int constant = 17;
  report(depth + constant);
  return depth * 3;
}

static inline int middle(int base, long long wide) {
  int result = innermost(base + 1);
  return result + base + (int)(wide >> sink);
}

__attribute__((noinline)) int outer(int count, double scale) {
  int total = 0;
  struct { int low, high; } bounds = {count, 2 * count};
  for (int i = 0; i < count; i++)
    total += middle(i, count * 0x100000001LL);
  report(bounds.low);
  report(bounds.high);
  return total * scale;
}

int main(void) {
  int result = outer(seed, 0.5);
  return result == 0;
}

// GDB: break outer
// GDB: continue
// CHECK: outer (count=4, scale=0.5)
// GDB: break report
// GDB: ignore 2 2
// GDB: continue
// GDB: backtrace
// CHECK: #0 report (value=20) at {{.*}}optimised.c:13
// CHECK-NEXT: #1 0x{{.*}} in innermost (depth=3) at {{.*}}optimised.c:17
// CHECK-NEXT: #2 middle (base=2, wide=17179869188) at {{.*}}optimised.c:22
// CHECK-NEXT: #3 outer (count=4, scale=0.5) at {{.*}}optimised.c:30
// CHECK-NEXT: #4 0x{{.*}} in main () at {{.*}}optimised.c:37
// LINES: #0 report () at {{.*}}optimised.c:13
// LINES-NEXT: #1 0x{{.*}} in innermost () at {{.*}}optimised.c:17
// LINES-NEXT: #2 middle () at {{.*}}optimised.c:22
// LINES-NEXT: #3 outer () at {{.*}}optimised.c:30
// GDB: up
// GDB: info locals
// CHECK: constant = 17
// LINES: No locals.
// GDB: up 2
// GDB: info locals
// CHECK: i = 2
// CHECK: bounds = {low = 4, high =
