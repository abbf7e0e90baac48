// Loops whose counters are replaced by addresses run as often as before, also at the edges of their ranges.
// RUN: %execute-all %s
#include <limits.h>
#include <stddef.h>
#include <string.h>

typedef struct { int value, padding[2]; } Item;
static Item items[80];

#define LOOP(name, type, header, index)                                  \
  __attribute__((noinline)) static void name(Item *p, type m, type n) {  \
    header p[index].value++;                                             \
  }
LOOP(up, int, for (int i = m; i < n; i++), (long long)i - m)
LOOP(inclusive, int, for (int i = 0; i <= n; i += 4), i)
LOOP(narrow, unsigned, for (unsigned i = 0; i < n; i++), i)
LOOP(blocks, size_t, for (size_t i = 0; i + 8 <= n; i += 8), i)
LOOP(down, long, for (long i = n; i != 0; i--), i)
LOOP(wrapping, unsigned char, for (unsigned char i = m; i != n; i++), i % 64)
__attribute__((noinline)) static void at_least_once(Item *p, int n) {
  int i = 0;
  do p[i].value++; while (++i < n);
}

static int total(void) {
  int sum = 0;
  for (volatile int i = 0; i < 80; i++) sum += items[i].value;
  memset(items, 0, sizeof items);
  return sum;
}

int main(void) {
  for (int n = -2; n < 20; n++) {
    const int count = n < 0 ? 0 : n;
    if (up(items, INT_MAX - count, INT_MAX), total() != count) return 1;
    if (up(items, -3, n - 3), total() != count) return 2;
    if (inclusive(items, 0, n), total() != (n < 0 ? 0 : n / 4 + 1)) return 3;
    if (narrow(items, 0, count), total() != count) return 4;
    if (blocks(items, 0, count), total() != count / 8) return 5;
    if (down(items, 0, count), total() != count) return 6;
    if (wrapping(items, 250, 250 + count), total() != count) return 7;
    if (at_least_once(items, n), total() != (n < 1 ? 1 : n)) return 8;
  }
}
