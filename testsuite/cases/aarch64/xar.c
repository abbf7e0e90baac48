// XAR rotates each lane of an exclusive or to the right.
// RUN: %execute-aarch64 -march=armv8.2-a+sha3 %s
// RUN: %vcc --target=aarch64-linux-gnu -march=armv8.2-a+sha3 -O2 -S -o - %s | FileCheck %s
// RUN: %vcc -cc1 -triple aarch64 -target-feature +sha3 -fsyntax-only -verify -DREFUSED %s
#include <arm_neon.h>

// CHECK-LABEL: mix:
// CHECK: xar v0.2d, v0.2d, v1.2d, #4
__attribute__((noinline)) uint64x2_t mix(uint64x2_t a, uint64x2_t b) { return vxarq_u64(a, b, 4); }

#ifdef REFUSED
uint64x2_t too_far(uint64x2_t a) { return vxarq_u64(a, a, 64); } // expected-error {{outside the valid range [0, 63]}}
#endif

int main(void) {
  uint64x2_t mixed = mix((uint64x2_t){0x13, 0xf0}, (uint64x2_t){0x01, 0x30});
  return !(mixed[0] == 0x2000000000000001 && mixed[1] == 0xc);
}
