// Clamps an array with SVE2.1, two vectors at a time, at any vector length.
//   vcc --target=aarch64-linux-gnu -march=armv9-a+sve2p1 -O2 -S clamp.c
#include <arm_sve.h>

void clamp(int32_t *data, int64_t size, int32_t low, int32_t high) {
  const svint32_t lows = svdup_s32(low), highs = svdup_s32(high);
  for (int64_t i = 0; i < size; i += 2 * svcntw()) {
    svboolx2_t active = svpext_lane_c32_x2(svwhilelt_c32(i, size, 2), 0);
    svbool_t first = svget2(active, 0), second = svget2(active, 1);
    svst1(first, data + i, svclamp(svld1(first, data + i), lows, highs));
    svst1_vnum(second, data + i, 1, svclamp(svld1_vnum(second, data + i, 1), lows, highs));
  }
}
