// Compares the filter with a plain loop. To run it after each save:
//   vcc --watch -p . --run 'vcc check.c build/x86_64.o -o build/check && build/check'

#include <stdio.h>

enum { SAMPLES = 64, MOST_TAPS = 64 };

extern const int taps;
void filter(float *out, const float *in, const float *weights, long quads);

int main(void) {
  float in[SAMPLES + MOST_TAPS], weights[4 * MOST_TAPS], out[SAMPLES];
  for (int i = 0; i < SAMPLES + MOST_TAPS; i++) in[i] = i % 7;
  for (int i = 0; i < 4 * MOST_TAPS; i++) weights[i] = i / 4 + 1;
  filter(out, in, weights, SAMPLES / 4);

  for (int i = 0; i < SAMPLES; i++) {
    float expected = 0;
    for (int t = 0; t < taps; t++) expected += weights[4 * t] * in[i + t];
    if (out[i] != expected) {
      printf("sample %d is %g, not %g\n", i, out[i], expected);
      return 1;
    }
  }
  printf("%d samples are right\n", SAMPLES);
}
