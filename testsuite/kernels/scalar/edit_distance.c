// Edit distance by rows, and a 3x3 box blur: minima, two-dimensional indices and division by a constant.
// input: text text
#include <stddef.h>
#include <stdint.h>

static inline int least(int x, int y) { return x < y ? x : y; }

static int distance(int *row, const char *s, const char *t, int length) {
  for (int j = 0; j <= length; j++) row[j] = j;
  for (int i = 1; i <= length; i++) {
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= length; j++) {
      const int above = row[j];
      row[j] = least(least(above, row[j - 1]) + 1, diagonal + (s[i - 1] != t[j - 1]));
      diagonal = above;
    }
  }
  return row[length];
}

static void blur(uint8_t *to, const uint8_t *from, int width, int height) {
  for (int y = 1; y < height - 1; y++)
    for (int x = 1; x < width - 1; x++) {
      unsigned sum = 0;
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) sum += from[(y + dy) * width + x + dx];
      to[y * width + x] = (uint8_t)(sum / 9);
    }
}

uint64_t kernel(void *restrict out, const void *restrict a, const void *restrict b, size_t n) {
  const int width = 32 + (int)(n % 61);
  blur((uint8_t *)out + 1024, a, width, (int)n / width);
  return (uint64_t)distance(out, a, b, n < 128 ? (int)n : 128);
}
