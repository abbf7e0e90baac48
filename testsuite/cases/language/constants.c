// What is folded at compile time has the value that it would have at run time.
// RUN: %execute-all %s
#include <stddef.h>
#include <stdint.h>

#define CHECK(condition) if (!(condition)) return __LINE__
#define HAS_TYPE(value, type) _Generic(value, type: 1, default: 0)

struct Record { char tag; short cells[3][2]; struct { int inner; }; unsigned narrow : 5, whole : 32; } record;
typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));

_Static_assert(HAS_TYPE(2147483648, long long) + HAS_TYPE(2147483648, long) == 1 && HAS_TYPE(0x80000000, unsigned), "");
_Static_assert(HAS_TYPE(+record.narrow, int) && HAS_TYPE(+record.whole, unsigned) && HAS_TYPE(1u + 1ll, long long), "");
_Static_assert(HAS_TYPE(1 ? (const int *)0 : (void *)1, const void *) && HAS_TYPE(1 ? (int *)0 : (void *)0, int *), "");
_Static_assert(offsetof(struct Record, cells[2][1]) == 12 && offsetof(struct Record, inner) == 16, "");
_Static_assert(-7 / 2 == -3 && -7 % 2 == -1 && -1 >> 1 == -1 && (unsigned char)-1 == 255 && (_Bool)0.5, "");
_Static_assert(__builtin_popcount(255) + __builtin_ctz(8) == 11 && __builtin_bswap16(0x1234) == 0x3412, "");
_Static_assert(__builtin_align_up(13, 8) == 16 && __builtin_strlen("four") == 4 && (0 && 1 / 0) == 0, "");

static const int base = 10, primes[] = {2, 3, 5};
static const struct Record model = {'m', {[1] = {7, 8}}, {9}, 33, -1};
static const char *const name = "constant";

static int derived = base * primes[2] + "abc"[1];
static struct Record copy = model;
static const char *suffix = name + 3;
static short *cell = &record.cells[1][1];
static intptr_t address = (intptr_t)&record + 2;
static ptrdiff_t distance = &record.cells[2][0] - &record.cells[0][0];
static int *literal = (int[]){4, 5, 6} + 1;
static Ints lanes = (Ints){1, 2, 3, 4} * 2 + (Ints){1}, bits = (Ints)(Floats){1.0f};
static _Complex double product = (1.0 + 2.0i) * (3.0 - 1.0i);
static _Complex int whole = (7 + 4i) / 2;
static float third = 1.0 / 3, rounded = 16777217;

int main(void) {
  CHECK(derived == 148 && copy.cells[1][1] == 8 && copy.inner == 9 && copy.narrow == 1 && copy.whole == 0xFFFFFFFF);
  CHECK(*suffix == 's' && cell == record.cells[1] + 1 && (short *)address == record.cells[0] && distance == 4);
  CHECK(literal[1] == 6 && lanes[0] == 3 && lanes[3] == 8 && bits[0] == 0x3F800000 && bits[1] == 0);
  CHECK(__real__ product == 5 && __imag__ product == 5 && whole == 3 + 2i && ~whole * whole == 13);
  volatile double one = 1;
  CHECK(third == (float)(one / 3) && rounded == 16777216);
  extern void never_defined(void);
  if (sizeof(int) == 1) never_defined();
  sizeof(int) == 1 ? never_defined() : (void)0;
}
