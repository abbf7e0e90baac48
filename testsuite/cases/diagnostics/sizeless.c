// ACLE's rules for sizeless types.
// RUN: %clang_cc1 -triple aarch64-linux-gnu -target-feature +sve -fsyntax-only -verify %s
#include <arm_sve.h>
svint32_t global; // expected-error {{non-local variable with sizeless type 'svint32_t'}}
struct Holder { svint32_t member; }; // expected-error {{field has sizeless type 'svint32_t'}}
svint32_t array[2]; // expected-error {{array has sizeless element type 'svint32_t'}}

void uses(svint32_t v, svint32_t *p, svfloat32_t f, svbool_t b) {
  static svint32_t kept; // expected-error {{non-local variable with sizeless type 'svint32_t'}}
  extern svint32_t elsewhere; // expected-error {{non-local variable with sizeless type 'svint32_t'}}
  int size = sizeof v; // expected-error {{invalid application of 'sizeof' to sizeless type 'svint32_t'}}
  int align = _Alignof(svbool_t); // expected-error {{invalid application of 'alignof' to sizeless type 'svbool_t'}}
  p++; // expected-error {{arithmetic on a pointer to sizeless type 'svint32_t'}}
  v = p[1]; // expected-error {{subscript of pointer to sizeless type 'svint32_t'}}
  v = f; // expected-error {{assigning to 'svint32_t'}}
  v = (svint32_t)f; // expected-error {{used type 'svint32_t'}}
  v = v + v * 2;
  b = b & ~b;
  size = v[1];
  svint32_t empty = {};
  _Atomic svint32_t shared; // expected-error {{_Atomic cannot be applied to sizeless type 'svint32_t'}}
}
