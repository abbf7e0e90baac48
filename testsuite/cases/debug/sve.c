// Scalable vectors, predicates and tuples have their length at run time.
// RUN: SVE_BYTES=32 %debug-aarch64 %s -march=armv8-a+sve -O0 -g
// RUN: SVE_BYTES=32 CHECKS=OPTIMISED %debug-aarch64 %s -march=armv8-a+sve -O2 -g

#include <arm_sve.h>

volatile int sink;

__attribute__((noinline)) void stop(void) { sink = 1; }

__attribute__((noinline)) svint32_t add(svbool_t active, svint32_t ramp, int step) {
  svint32x2_t pair = svcreate2(ramp, svdup_s32(step));
  svfloat64_t halves = svdup_f64(0.5);
  stop();
  return svadd_m(active, svget2(pair, 0), svget2(pair, 1));
}

int main(void) {
  return svaddv(svptrue_b32(), add(svwhilelt_b32(0, 3), svindex_s32(sink, 2), 10)) != 86;
}

// GDB: break stop
// GDB: continue
// GDB: up
// GDB: print ramp
// CHECK: = {0, 2, 4, 6, 8, 10, 12, 14}
// OPTIMISED: = {0, 2, 4, 6, 8, 10, 12, 14}
// GDB: print/x active
// CHECK-NEXT: = {0x11, 0x1, 0x0, 0x0}
// GDB: print halves
// CHECK-NEXT: = {0.5, 0.5, 0.5, 0.5}
// GDB: print pair[1]
// CHECK-NEXT: = {10, 10, 10, 10, 10, 10, 10, 10}
// GDB: whatis ramp
// CHECK-NEXT: type = svint32_t
// GDB: backtrace
// CHECK: #2 0x{{.*}} in main ()
// OPTIMISED: #2 0x{{.*}} in main ()
