// A function that is too large to inline is folded although it calls nothing.
// RUN: %vcc -O2 --emit-ir %s | FileCheck %s
#define TEN(step) step step step step step step step step step step

// CHECK-LABEL: function $large
// CHECK-NEXT: b0(v0: i32):
// CHECK-NEXT: add v0, 1000:i32
// CHECK-NEXT: return
unsigned large(unsigned x) {
  TEN(TEN(TEN(x += 1;)))
  return x;
}
