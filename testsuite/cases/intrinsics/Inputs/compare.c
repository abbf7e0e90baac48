// Runs the calls of two tables on the same random inputs, and names those that differ.

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "state.h"

extern const struct call ours[], theirs[];

static uint64_t random_bits(void) {
  static uint64_t seed = 1;
  seed ^= seed << 13, seed ^= seed >> 7, seed ^= seed << 17;
  return seed;
}

// A normal number near 1, as the payload of a NaN is not specified.
static uint64_t random_float(int exponent_bits, int fraction_bits) {
  uint64_t exponent = (1u << (exponent_bits - 1)) - 6 + random_bits() % 12, sign = random_bits() & 1;
  return (sign << exponent_bits | exponent) << fraction_bits | random_bits() >> (64 - fraction_bits);
}

// A digit is the size of an integer. h, b, s and d are floats, w and x small offsets, o a bool, and t all ones.
static void fill(unsigned char *bytes, size_t size, char kind, int is_small) {
  size_t step = strchr("hb2", kind) ? 2 : strchr("sw4", kind) ? 4 : strchr("dx8", kind) ? 8 : 1;
  for (size_t at = 0; at < size; at += step) {
    uint64_t lane = is_small ? random_bits() % 41 - 20 : random_bits();
    switch (kind) {
    case 'h': lane = random_float(5, 10); break;
    case 'b': lane = random_float(8, 7); break;
    case 's': lane = random_float(8, 23); break;
    case 'd': lane = random_float(11, 52); break;
    case 'w': case 'x': lane %= 10; break;
    case 'o': lane &= 1; break;
    case 't': lane = -1; break;
    }
    memcpy(bytes + at, &lane, step);
  }
}

// These instructions do not exist where a vector is shorter than 256 bits.
static int needs_long_vectors(const char *name) {
  static const char *const prefixes[] = {"svld1ro", "svmmla_f64", "svtrn1q", "svtrn2q", "svuzp1q", "svuzp2q", "svzip1q", "svzip2q"};
  for (size_t index = 0; index < sizeof prefixes / sizeof *prefixes; index++)
    if (!strncmp(name, prefixes[index], strlen(prefixes[index]))) return 1;
  return 0;
}

// The argument is the number of bytes in an SVE vector.
int main(int argc, char **argv) {
  static struct state first, second;
  int index = 0, failures = 0;
  fill(first.memory, sizeof first.memory, '8', 0);
  for (; ours[index].name; index++) {
    if (!strcmp(argv[1], "16") && needs_long_vectors(ours[index].name)) continue;
    for (int round = 0; round < 6; round++) {
      for (int input = 0; ours[index].inputs[input]; input++)
        fill(first.inputs[input], sizeof first.inputs[input], ours[index].inputs[input], round % 2);
      second = first;
      ours[index].run(&first);
      theirs[index].run(&second);
      if (memcmp(first.output, second.output, sizeof first.output) || memcmp(first.memory, second.memory, sizeof first.memory)) {
        printf("%s differs\n", ours[index].name);
        failures++;
        break;
      }
    }
  }
  return index == 0 || failures > 0;
}
