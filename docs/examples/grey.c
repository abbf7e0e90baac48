// Turns RGB pixels grey with NEON, on 32-bit ARM or AArch64.
//   vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -c grey.c
#include <arm_neon.h>
#include <stddef.h>

void grey(uint8_t *out, const uint8_t *rgb, size_t pixels) {
  for (; pixels >= 8; out += 8, rgb += 24, pixels -= 8) {
    uint8x8x3_t in = vld3_u8(rgb);
    uint16x8_t sum = vmull_u8(in.val[0], vdup_n_u8(77));
    sum = vmlal_u8(sum, in.val[1], vdup_n_u8(150));
    sum = vmlal_u8(sum, in.val[2], vdup_n_u8(29));
    vst1_u8(out, vshrn_n_u16(sum, 8));
  }
  for (; pixels > 0; out++, rgb += 3, pixels--) *out = (77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) >> 8;
}
