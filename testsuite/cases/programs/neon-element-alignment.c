// NEON loads and stores need only element alignment, so they must carry no stricter alignment hint.
// RUN: %execute-aarch64 %s
// RUN: %execute-arm -mfpu=neon %s
#include <arm_neon.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

static _Alignas(64) uint16_t in[64], out[64];
static NOINLINE void copy(uint16_t *to, const uint16_t *from) {
  uint16x8x2_t pairs = vld2q_u16(from);
  vst2q_u16(to, pairs);
  vst1q_u16(to + 16, vld1q_u16(from + 16));
  vst4_u16(to + 24, vld4_u16(from + 24));
  vst1q_lane_u16(to + 40, vld1q_dup_u16(from + 40), 5);
}
static volatile int offsets = 8;
int main(void) {
  for (int i = 0; i < 64; i++) in[i] = 1000 + i;
  for (int shift = 0; shift < offsets; shift++) {
    for (int i = 0; i < 64; i++) out[i] = 0;
    copy(out + 1 + shift, in + 8 - shift);
    for (int i = 0; i <= 40; i++) CHECK(out[1 + shift + i] == 1008 - shift + i);
    CHECK(out[shift] == 0 && out[42 + shift] == 0);
  }
  return 0;
}
