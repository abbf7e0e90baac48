// SHA-256 compression as textbooks write it: big-endian words from bytes, rotations from shifts.
// input: bytes bytes
#include <stddef.h>
#include <stdint.h>

static inline uint32_t rotate(uint32_t x, int n) { return x >> n | x << (32 - n); }
static inline uint32_t word(const uint8_t *p) { return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3]; }

static void compress(uint32_t state[8], const uint8_t *block, const uint32_t *constants) {
  uint32_t w[64], v[8];
  for (int i = 0; i < 16; i++) w[i] = word(block + 4 * i);
  for (int i = 16; i < 64; i++)
    w[i] = w[i - 16] + (rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ w[i - 15] >> 3) + w[i - 7] +
           (rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ w[i - 2] >> 10);
  for (int i = 0; i < 8; i++) v[i] = state[i];
  for (int i = 0; i < 64; i++) {
    const uint32_t t = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) + (v[6] ^ (v[4] & (v[5] ^ v[6]))) + constants[i] + w[i];
    const uint32_t u = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) + ((v[0] & v[1]) | (v[2] & (v[0] | v[1])));
    v[7] = v[6], v[6] = v[5], v[5] = v[4], v[4] = v[3] + t;
    v[3] = v[2], v[2] = v[1], v[1] = v[0], v[0] = t + u;
  }
  for (int i = 0; i < 8; i++) state[i] += v[i];
}

uint64_t kernel(void *restrict out, const void *restrict a, const void *restrict b, size_t n) {
  uint32_t *state = out;
  if (n < 256) return 0;
  for (size_t at = 0; at + 64 <= n; at += 64) compress(state, (const uint8_t *)a + at, b);
  return state[0];
}
