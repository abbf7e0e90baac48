// Designated initialisers: ranges, overriding, continuing after a designator, brace elision, addresses.
// RUN: %execute-all %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

struct point { int x, y; };
struct shape { char name[4]; struct point at[3]; union { int id; unsigned char raw[4]; }; const int *link; };
static int table[] = {[2 ... 5] = 7, [4] = 1, 2, [9] = 3};
static struct shape fixed = {"abcd", .at[1].y = 4, 5, 6, .raw[3] = 1, .link = &table[10] - 1};
static const struct point *literal = &(struct point){.y = 8};
static volatile int one = 1;
static NOINLINE int dirty(void) { volatile char junk[256]; for (int i = 0; i < 256; i++) junk[i] = -1; return junk[9]; }
static NOINLINE int automatic(void) {
  struct shape local[] = {{"x", 1, 2, 3 * one}, [2].at = {[2] = {.x = one}}};
  struct shape *volatile p = local;
  CHECK(sizeof local == 3 * sizeof fixed && p[0].name[3] == 0 && p[0].at[1].x == 3 && p[0].at[1].y == 0);
  CHECK(!p[1].link && p[1].id == 0 && p[2].at[2].x == 1 && p[2].at[2].y == 0);
  return 0;
}
int main(void) {
  const struct shape *volatile s = &fixed;
  CHECK(sizeof table == 10 * sizeof(int) && table[3 * one] == 7 && table[4 * one] == 1 && table[5 * one] == 2);
  CHECK(s->name[3] == 'd' && s->at[1].x == 0 && s->at[1].y == 4 && s->at[2].x == 5 && s->at[2].y == 6);
  CHECK(s->raw[3] == 1 && *s->link == 3 && literal->y == 8);
  dirty();
  return automatic();
}
