// A 32-byte union takes a register only if its eightbytes make one vector (psABI 3.2.3). GCC agrees on both.
// RUN: %vcc --target=x86_64-linux-gnu -mavx -O2 -S -o - %s | FileCheck %s

typedef double half __attribute__((vector_size(16)));
typedef double whole __attribute__((vector_size(32)));
union two_halves { half one, two[2]; };
union one_whole { half one; whole all; };

// CHECK-LABEL: after_halves:
// CHECK-NOT: xmm1
// CHECK: ret
double after_halves(union two_halves first, double second) { return second; }

// CHECK-LABEL: after_whole:
// CHECK: %xmm1, %xmm0
double after_whole(union one_whole first, double second) { return second; }
