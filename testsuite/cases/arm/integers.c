// Integer code uses shifted operands, conditional execution, bit fields and register pairs.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -o - %s | FileCheck %s

// CHECK: sub r0, r0, r1, asr #3
int shifted(int a, int b) { return a - (b >> 3); }

// CHECK: ldr r0, [r0, r1, lsl #2]
int indexed(int *p, int i) { return p[i]; }

// CHECK: movw r0, #22136
// CHECK: movt r0, #4660
int wide_constant(void) { return 0x12345678; }

// CHECK: cmp r1, r2
// CHECK: addlt r0, r0, #5
int conditional(int a, int b, int c) { return b < c ? a + 5 : a; }

// CHECK: ubfx r0, r0, #5, #10
unsigned field(unsigned a) { return a >> 5 & 0x3ff; }

// CHECK: adds r0, r0, r2
// CHECK: adc r1, r1, r3
long long sum(long long a, long long b) { return a + b; }

// CHECK: smlal r0, r1, r2, r3
long long accumulate(long long s, int a, int b) { return s + (long long)a * b; }

// CHECK: cmp r0, r2
// CHECK: sbcs {{.*}}, r1, r3
int less(long long a, long long b) { return a < b; }

// CHECK: vadd.f32 s0, s0, s1
float scalar(float a, float b) { return a + b; }

// CHECK-LABEL: load_pair:
// CHECK-DAG: ldr {{r[0-9]+}}, [r0, #8]
// CHECK-DAG: ldr {{r[0-9]+}}, [r0, #12]
long long load_pair(long long *p) { return p[1]; }
