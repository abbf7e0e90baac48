// __fp16 storage rounds to nearest even and matches the NEON conversions, as quantised kernels expect.
// RUN: %execute-aarch64 %s
// RUN: %execute-arm -mfpu=neon-vfpv4 %s
#include <arm_neon.h>
#include <string.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

static volatile float inputs[4] = {2049, 2051, 0x1p-24f, -65520};
int main(void) {
  static const uint16_t want[4] = {0x6800, 0x6802, 0x0001, 0xfc00};
  float in[4];
  __fp16 halves[4];
  uint16_t vector[4];
  for (int i = 0; i < 4; i++) halves[i] = in[i] = inputs[i];
  vst1_u16(vector, vreinterpret_u16_f16(vcvt_f16_f32(vld1q_f32(in))));
  CHECK(!memcmp(halves, want, 8) && !memcmp(vector, want, 8));
  CHECK(halves[0] + halves[1] + 1 == 4101 && sizeof(halves[0] + halves[1]) == 4);
  CHECK(vgetq_lane_f32(vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(vector))), 2) == 0x1p-24f);
  return 0;
}
