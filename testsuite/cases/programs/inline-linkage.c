// always_inline functions reached through pointers, and the C99 and GNU rules for emitting inline bodies.
// RUN: %execute-all %s -lm

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

#define FORCE static inline __attribute__((always_inline))
FORCE int square(int x) { return x * x; }
FORCE int apply(int (*f)(int), int x) { return f(x) + f(x + 1); }
FORCE int ticket(void) { static int next; return ++next; }

inline int emitted(int x) { return x + 1; }
extern int emitted(int);

/* This body is only for inlining; the symbol, if needed, is libc's. */
extern inline __attribute__((gnu_inline)) int abs(int x) { return x < 0 ? -x : x; }
extern double root(double) __asm__("sqrt");

static volatile int three = 3;
int main(void) {
  int (*volatile pointers[])(int) = {square, emitted, abs};
  CHECK(apply(square, three) == 25 && apply(pointers[0], three) == 25);
  CHECK(pointers[1](three) == 4 && pointers[2](-three) == 3 && abs(-three) == 3);
  CHECK(ticket() == 1 && ticket() == 2);
  CHECK(root(three * 12) == 6);
  return 0;
}
