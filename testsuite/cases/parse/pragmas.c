// RUN: %vcc --target=aarch64-linux-gnu -O2 -S -o - %s | FileCheck %s

#define SIZE(type, bytes) _Static_assert(sizeof(type) == bytes, #type)
#define TWO 2
#pragma pack(push, outer, TWO)
struct two { char c; int i; };
#pragma pack(push, 1)
struct one { char c; int i; };
#pragma pack(pop, outer)
struct natural { char c; int i; };
SIZE(struct two, 6);
SIZE(struct one, 5);
SIZE(struct natural, 8);

// CHECK-LABEL: fused:
// CHECK: fmadd
double fused(double a, double b, double c) { return a * b + c; }

// CHECK-LABEL: apart:
// CHECK-NOT: fmadd
double apart(double a, double b, double c) {
#pragma STDC FP_CONTRACT OFF
  return a * b + c;
}

// CHECK-LABEL: fused_again:
// CHECK: fmadd
double fused_again(double a, double b, double c) { return a * b + c; }

#pragma clang attribute push(__attribute__((section("chosen"))), apply_to = function)
// CHECK: .section {{"?}}chosen
// CHECK: placed:
void placed(void) {}
_Pragma("clang attribute pop")
// CHECK: .text
// CHECK: plain:
void plain(void) {}
