// The options that take a liberty away from the optimiser.
// RUN: %vcc -O2 -ffast-math -fno-finite-math-only -fno-delete-null-pointer-checks --emit-ir %s | FileCheck %s
// RUN: %vcc -O2 -ffast-math -fsigned-zeros -fno-delete-null-pointer-checks --emit-ir %s | FileCheck %s
// RUN: %vcc -O2 -ffast-math -ffp-model=precise -fno-delete-null-pointer-checks --emit-ir %s | FileCheck %s

// CHECK-LABEL: $times_zero
// CHECK: fmul
float times_zero(float x) { return x * 0; }

// CHECK-LABEL: $checked_late
// CHECK: {{ne|eq}} v0, 0:ptr
int checked_late(int *pointer) {
  int value = *pointer;
  return pointer ? value : 7;
}
