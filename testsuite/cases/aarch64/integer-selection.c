// RUN: %vcc --target=aarch64-linux-gnu -O2 -S -o - %s | FileCheck %s

// CHECK-LABEL: multiply_add:
// CHECK: madd w0, w0, w1, w2
int multiply_add(int a, int b, int c) { return a * b + c; }

// CHECK-LABEL: long_product:
// CHECK: smaddl x0, w1, w2, x0
long long_product(long sum, int a, int b) { return sum + (long)a * b; }

// CHECK-LABEL: shifted_operand:
// CHECK: bic w0, w0, w1, lsr #3
unsigned shifted_operand(unsigned a, unsigned b) { return a & ~(b >> 3); }

// CHECK-LABEL: field:
// CHECK: ubfx x0, x0, #13, #9
unsigned long field(unsigned long a) { return a >> 13 & 511; }

// CHECK-LABEL: funnel:
// CHECK: extr w0, w0, w1, #25
unsigned funnel(unsigned high, unsigned low) { return high << 7 | low >> 25; }

// CHECK-LABEL: implicit_extension:
// CHECK-NOT: mov
// CHECK: add w0, w0, w1
// CHECK-NEXT: ret
unsigned long implicit_extension(unsigned a, unsigned b) { return a + b; }

// CHECK-LABEL: both:
// CHECK: cmp
// CHECK-NEXT: ccmp
// CHECK-NEXT: csel
int both(int a, int b, int c) { return ((a < b) & (c == 7)) ? a : c; }

// CHECK-LABEL: patched_constant:
// CHECK: mov x0, #0x5555555555555555
// CHECK-NEXT: movk x0, #4660, lsl #48
// CHECK-NEXT: ret
unsigned long patched_constant(void) { return 0x1234555555555555; }

// CHECK-LABEL: indexed:
// CHECK: ldrsh x0, [x0, w1, sxtw #1]
long indexed(const short *p, int i) { return p[i]; }

// CHECK-LABEL: paired:
// CHECK: ldp [[A:x[0-9]+]], [[B:x[0-9]+]], [x1]
// CHECK-NEXT: stp [[B]], [[A]], [x0]
void paired(long *restrict to, const long *restrict from) {
  const long a = from[0], b = from[1];
  to[0] = b, to[1] = a;
}

// CHECK-LABEL: device_registers:
// CHECK-NOT: ldp
// CHECK: ret
int device_registers(volatile int *p) { return p[0] + p[1]; }

// CHECK-LABEL: advancing:
// CHECK: ldr {{x[0-9]+}}, [{{x[0-9]+}}], #8
long advancing(const long *p, const long *end) {
  long sum = 0;
  do sum += *p++;
  while (p != end);
  return sum;
}
