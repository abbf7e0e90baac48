// A loop that fits the registers has no spill or copy, although its values live across calls on both sides.
// RUN: %vcc --target=aarch64-linux-gnu -O2 -S -o - %s | FileCheck %s
#include <arm_neon.h>
void barrier(void);

// CHECK: bl barrier
// CHECK: // loop
// CHECK-NOT: {{sp|x29|mov}}
// CHECK-COUNT-24: fmla
// CHECK-NOT: {{sp|x29|mov}}
// CHECK: b.ne
void accumulate(float32x4_t *sums, const float32x4_t *from, const float32x4_t *end) {
  float32x4_t tile[24];
#pragma unroll
  for (int i = 0; i < 24; i++) tile[i] = sums[i];
  barrier();
  do {
    __asm__ volatile("// loop");
    const float32x4_t a = from[0], b = from[1];
#pragma unroll
    for (int i = 0; i < 24; i++) tile[i] = vfmaq_f32(tile[i], a, b);
  } while ((from += 2) != end);
  barrier();
#pragma unroll
  for (int i = 0; i < 24; i++) sums[i] = tile[i];
}
