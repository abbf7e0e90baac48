// Functions whose braces or surroundings come from the preprocessor. The tests of incremental builds edit them too.
// RUN: %execute-all %s
#define CONSTANT(name, value) int name(void) { return value; }
#define PAIR(a, b, x, y) static const int a##_bias = 0; CONSTANT(a, x + a##_bias) CONSTANT(b, y)
#define BEGIN(name) int name(void) {
#define END }
#define AS_IT_IS(...) __VA_ARGS__

CONSTANT(one, 101)
PAIR(left, right, 102, 103)

BEGIN(framed)
  return 104;
END

AS_IT_IS(int wrapped(void) { return 105; })

int with_local_macro(void) {
#define LOCAL 106
  return LOCAL;
#undef LOCAL
}

int with_unseen_macro(void) {
#define UNSEEN 107
  return UNSEEN;
}

int with_shared_macro(void) {
#define SHARED 8
  return SHARED + 100;
}

int with_pragmas(void) {
  int total = 109;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-variable"
  int quiet;
#pragma GCC diagnostic pop
#pragma pack(2)
  return total;
}

struct packed { char c; int i; };
#pragma pack()

int with_lines(void) {
  int total = 110; /* steps */
#line 900 "elsewhere.c"
  return total + __LINE__;
}

#ifdef LOCAL
int with_two_heads() {
#else
int with_two_heads(void) {
#endif
  return 111;
}

int main(void) {
  int sum = one() + left() + right() + framed() + wrapped() + with_local_macro() + with_unseen_macro();
  sum += with_shared_macro() + with_pragmas() + with_lines() + with_two_heads();
  return sum != 1166 + 900 || SHARED != 8 || sizeof(struct packed) != 6;
}
