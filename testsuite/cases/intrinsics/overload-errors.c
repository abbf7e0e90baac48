// RUN: not %vcc --target=aarch64-linux-gnu -march=armv9-a -fsyntax-only %s 2>&1 | FileCheck %s

#include <arm_sve.h>

void calls(svbool_t pg, svint8_t a, svuint8_t b, int i, uint64_t n) {
  // CHECK: error: no matching function for call to 'svadd_x'
  // CHECK: argument 3 must be 'svint8_t' or 'int8_t', not 'svuint8_t'
  svadd_x(pg, a, b);
  // CHECK: error: no matching function for call to 'svadd_x'
  // CHECK: it takes 3 arguments, not 2
  svadd_x(a, a);
  // CHECK: error: call to 'svwhilelt_b8' is ambiguous
  svwhilelt_b8(i, n);
  // CHECK: error: {{.*}}'svptrue_b33'{{.*}}did you mean 'svptrue_b32'
  svptrue_b33();
  // CHECK: error: 'svbdep_u8' needs target feature sve2-bitperm; enable it with '-march=armv9-a+sve2-bitperm'
  svbdep(b, b);
}
