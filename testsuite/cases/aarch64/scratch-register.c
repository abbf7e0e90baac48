// RUN: %vcc --target=aarch64-linux-gnu -O2 -S -o - %s | FileCheck %s
// RUN: not %vcc --target=aarch64-linux-gnu -O2 -S -o - -DPOOLED %s 2>&1 | FileCheck %s --check-prefix=REFUSED
// CHECK: mov x16, x0
// REFUSED: an asm operand cannot be in x16
void pass(long value) {
  register long number __asm__("x16") = value;
#ifdef POOLED
  __asm__ volatile("" : : "r"(number), "w"(0.1));
#else
  __asm__ volatile("" : : "r"(number));
#endif
}
