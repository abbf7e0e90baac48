// System V classifies each nested union by itself, which decides where a shared `long double` goes.
// RUN: %interoperate-x86_64 %s

struct mixed { float f; int i; long l; };
union half_integer { long l; long double x; };
union clash { double d; long double x; };

// In memory, as a member is, although integers cover every byte.
typedef union { union half_integer inner; __int128 i; } after_half;
typedef union { __int128 i; union clash inner; } before_clash;
typedef struct { union { __int128 i; union clash inner[1]; } only; } wrapped;
// In memory, as the clash comes before the integer.
typedef union { long double x; double d; __int128 i; } late_integer;
// In integer registers.
typedef union { __int128 i; long double x; double d; } early_integer;
typedef union { long double x; struct mixed inner; } beside_mixed;
typedef union { long double x; union { double d; __int128 i; } inner; } beside_union;
// Returned on the x87 stack.
typedef union { long double x; struct { long double y; } inner; } only_x87;

#define TYPES(X) \
  X(after_half) X(before_clash) X(wrapped) X(late_integer) X(early_integer) X(beside_mixed) X(beside_union) X(only_x87)

#define DECLARE(type) type add_##type(type, long);
TYPES(DECLARE)

#ifndef CALLER_ONLY
#define DEFINE(type) \
  type add_##type(type value, long step) { \
    union { type value; long double number; } both = {value}; \
    both.number += step; \
    return both.value; \
  }
TYPES(DEFINE)
#endif

#ifndef CALLEE_ONLY
#define CHECK(type) { \
    union { long double number; type value; } both = {1.5L}; \
    both.value = add_##type(both.value, 40); \
    wrong += both.number != 41.5L; \
  }
int main(void) {
  int wrong = 0;
  TYPES(CHECK)
  return wrong;
}
#endif
