// Designators, elided braces and overriding give the same object with static and with automatic storage.
// RUN: %execute-all -w %s
#include <string.h>

struct Inner { char text[4]; short pair[2]; };
struct Outer { int head; struct Inner inner[2]; union { int word; char byte; }; int : 3; int bits : 7; };
static const struct Inner sample = {"xyz", {8, 9}};

#define BOTH(type, check, ...) { \
    static __typeof__(type) fixed = __VA_ARGS__; \
    __typeof__(type) automatic = __VA_ARGS__; \
    { __typeof__(fixed) *v = &fixed; if (!(check)) return __LINE__; } \
    { __typeof__(automatic) *v = &automatic; if (!(check)) return __LINE__; } \
  }

static int calls;
static int next(void) { return ++calls; }

int main(void) {
  BOTH(struct Outer, v->inner[0].pair[1] == 3 && v->inner[1].text[1] == 'd' && v->word == 6 && v->bits == -7,
       {1, "ab", 2, 3, 'c', 'd', 0, 0, 4, 5, 6, -7})
  BOTH(struct Outer, v->inner[0].pair[1] == 1 && v->inner[1].text[0] == 2 && v->head == 3,
       {.inner[0].pair[1] = 1, 2, .head = 3})
  BOTH(struct Outer, v->byte == 1 && v->bits == 2 && v->head == 0, {.word = -1, .byte = 1, 2})
  BOTH(struct Outer, v->inner[1].pair[0] == 0 && v->inner[1].text[0] == 'q', {.inner[1].pair = {1, 2}, .inner[1] = {"q"}})
  BOTH(struct Outer, !strcmp(v->inner[0].text, "aXc"), {.inner[0].text = "abc", .inner[0].text[1] = 'X'})
  BOTH(struct Outer, v->inner[0].text[2] == 'z' && v->inner[1].pair[1] == 9, {0, sample, sample})
  BOTH(int[], sizeof *v == 7 * sizeof(int) && (*v)[2] == 1 && (*v)[3] == 0 && (*v)[6] == 2, {[1 ... 5] = 1, 2, [3] = 0})
  BOTH(char[3], (*v)[2] == 'c', {"abc"})
  BOTH(short[100], (*v)[0] == 0 && (*v)[59] == 5 && (*v)[60] == 6 && (*v)[61] == 0, {[1 ... 59] = 5, 6})
  BOTH(unsigned short[], sizeof *v == 6 && (*v)[1] == 0x20AC, u"a\u20AC")

  int repeated[50] = {[0 ... 44] = 3, [45 ... 49] = next()};
  if (calls != 1 || repeated[44] != 3 || repeated[45] != 1 || repeated[49] != 1) return __LINE__;
  static struct { int count; short items[]; } flexible = {3, {4, 5, 6}}, after = {7};
  return flexible.items[2] != 6 || after.count != 7;
}
