// RUN: %vcc -O2 --emit-ir %s | FileCheck %s --check-prefix=EXACT
// RUN: %vcc -O2 --emit-ir -ffp-contract=fast %s | FileCheck %s --check-prefix=FUSED
// RUN: %vcc -O2 --emit-ir -ffast-math %s | FileCheck %s --check-prefixes=FUSED,FAST

// EXACT-NOT: muladd
// FUSED: muladd v0, v1, v2
float across_statements(float a, float b, float c) {
  float product = a * b;
  return product + c;
}

// EXACT: fdiv
// FAST: fmul v0, 0x3eaaaaab:f32
float third(float x) { return x / 3; }

// EXACT: unordered
// FAST-LABEL: function $larger
// FAST-NOT: unordered
float larger(float a, float b) { return __builtin_fmaxf(a, b); }
