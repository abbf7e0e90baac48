// An immediate may come from the parameters of inline functions, at any depth and optimisation level.
// RUN: %execute-aarch64 %s
// RUN: %execute-arm -mfpu=neon %s
// RUN: not %vcc --target=aarch64-linux-gnu -DTOO_BIG -S -o /dev/null %s 2>&1 | FileCheck --check-prefix=RANGE %s
// RUN: not %vcc --target=aarch64-linux-gnu -DTOO_BIG -O2 -fsyntax-only %s 2>&1 | FileCheck --check-prefix=RANGE %s
// RUN: not %vcc --target=aarch64-linux-gnu -DVARIABLE -O2 -S -o /dev/null %s 2>&1 | FileCheck --check-prefix=VARIABLE %s
// RUN: not %vcc --target=aarch64-linux-gnu -DGLOBAL -fsyntax-only %s 2>&1 | FileCheck --check-prefix=STRICT %s
// RUN: not %clang_cc1 -triple aarch64-linux-gnu -fsyntax-only %s 2>&1 | FileCheck --check-prefix=STRICT %s
// RUN: %vcc --target=aarch64-linux-gnu -pedantic -fsyntax-only %s 2>&1 | FileCheck --check-prefix=PEDANTIC %s

#include <arm_neon.h>

// STRICT: error: argument to 'vshlq_n_u32' must be a constant integer
// PEDANTIC: warning: taking an immediate from a parameter is a vcc extension
static inline uint32x4_t rotate(uint32x4_t v, int n) { return vsriq_n_u32(vshlq_n_u32(v, n), v, 32 - n); }
static inline uint32x4_t rotate_bytes(uint32x4_t v, int bytes) { return rotate(v, bytes * 8); }

static inline __attribute__((always_inline)) uint32x2x2_t load_lanes(const uint32_t *p, uint32x2x2_t old, int lane) {
  return lane < 2 ? vld2_lane_u32(p, old, lane) : old;
}

// RANGE: wrapper-immediates.c:[[#@LINE+7]]:{{[0-9]+}}: error: argument value 40 is outside the valid range [0, 31]
// RANGE-SAME: for 'vshlq_n_u32' in 'rotate', called from 'rotate_bytes', called from 'user'
// RANGE: note: 'rotate_bytes' passes it on to 'rotate'
// RANGE: note: argument 2 of 'vshlq_n_u32' is an immediate: 0 to 31
// RANGE: wrapper-immediates.c:[[#@LINE+4]]:{{[0-9]+}}: error: {{.*}} in 'rotate', called from 'second')
// RANGE: 2 errors generated
#ifdef TOO_BIG
uint32x4_t user(uint32x4_t v) { return rotate_bytes(v, 5); }
uint32x4_t second(uint32x4_t v) { return rotate(rotate_bytes(v, 1), 32); }
#endif

// VARIABLE: error: {{.*}}argument to 'vshlq_n_u32' must be a constant integer {{.*}}called from 'user'
#ifdef VARIABLE
uint32x4_t user(uint32x4_t v, int n) { return rotate(v, n); }
#endif

#ifdef GLOBAL
int count;
static inline uint32x4_t user(uint32x4_t v) { return vshlq_n_u32(v, count); }
#endif

uint32_t words[] = {0x11223344, 7};

int main(void) {
  uint32x4_t v = vld1q_dup_u32(words);
  uint32x2x2_t pair = {{vdup_n_u32(0), vdup_n_u32(0)}};
  pair = load_lanes(words, load_lanes(words, pair, 1), 9);
  return vgetq_lane_u32(rotate_bytes(v, 1), 0) != 0x22334411 || vgetq_lane_u32(rotate(v, 4), 3) != 0x12233441 ||
         vget_lane_u32(pair.val[1], 1) != 7 || vget_lane_u32(pair.val[1], 0) != 0;
}
