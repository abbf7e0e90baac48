// Bit-field layout (_Bool, mixed types, zero width), promotion, and the value of an assignment.
// RUN: %execute-all %s
#include <string.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

struct flags { _Bool a : 1, b : 1, c : 1; };
struct mixed { unsigned char kind : 3; unsigned short row : 11; int delta : 5; unsigned long long wide : 40; };
struct split { char a : 2; int : 0; char b : 2; };
static volatile int one = 1;
int main(void) {
  CHECK(sizeof(struct flags) == 1 && sizeof(struct mixed) == 8);
#ifdef __x86_64__
  CHECK(sizeof(struct split) == 5);
#else
  CHECK(sizeof(struct split) == 8);
#endif
  struct flags f = {0};
  f.b = 4 * one;
  CHECK(!f.a && f.b == 1 && !f.c);
  struct mixed m = {5 * one, 0x432, -3, 0xfedcba9876};
  unsigned long long raw;
  memcpy(&raw, &m, 8);
  CHECK((raw & ((1ull << 59) - 1)) == (5 | 0x432 << 3 | 29 << 14 | 0xfedcba9876ull << 19));
  CHECK(m.kind - 6 < 0);
  CHECK((m.kind += 4 * one) == 1 && (m.row = 0xffff * one) == 0x7ff);
  CHECK(m.row++ == 0x7ff && m.row == 0 && m.delta == -3 && m.wide == 0xfedcba9876);
  return 0;
}
