// Where C's grammar depends on what a name means, or is otherwise easy to get wrong.
// RUN: %execute-x86_64 -w %s

typedef int T;
typedef char A, B[sizeof(A) + 1];
#define SAME(a, b) _Static_assert(__builtin_types_compatible_p(__typeof__(a), b), #a)

int *(*(*tangle)[3])(int (*)(T), int(T));
typedef int *Inner(int (*)(int), int (*)(int));
SAME(tangle, Inner *(*)[3]);
SAME(B, char[2]);

struct fields { T T; unsigned : 0; const T named : 2, : 3; __extension__ union { T inner; };; };
int __attribute__((unused)) before, __attribute__((unused)) *__attribute__((aligned(8))) after __asm__("renamed");

static int parameter_hides(int T) { return T * 2; }
static int old_style(a, b) char a; register T *b; { return a + *b; }

static int scopes(void) {
  int total = 0;
  { int T = 3; total += T * 2; }
  { enum { T = 4 }; total += (T) * 2; }
  for (int T = 0; T < 2; T++) total += T;
  T * pointer = &total;
  { T T = sizeof(T); *pointer += T; }
  goto T;
T:
  return total;
}

static int statements(int x) <%
  if (x) if (x > 5) x = 50; else x = 1;
  switch (x) { case 0 ... 1: x += 10; [[fallthrough]]; default: __attribute__((fallthrough)); case 2: int y = x; x = y + 1; }
  _Pragma("unroll 2") for (int i = 0; i < 2; i++) x++;
  asm volatile("" ::: "memory");
  asm("" : "+r"(x)::);
  return x ?: -1;
%>

int main(void) {
  int seven = 7, table<:3:> = {[1] = 2, 3};
  if (parameter_hides(2) != 4 || old_style(1, &seven) != 8 || scopes() != 19 || statements(1) != 14) return 1;
  if (sizeof(T){0} != 4 || sizeof(char) * 2 != 2 || (T){5} + (T) + 1 != 6 || 1[table] != 2) return 2;
  if ((1 ? 2, 3 : 4) != 3 || (0 ? 1 : 0 ? 2 : 3) != 3 || 2 + 3 * 4 << 1 != 28 || 10 - 3 - 2 != 5) return 3;
  if (seven+++1 != 8 || 0x1p4 != 16 || 0b11 != 3 || '\377' != -1 || 'ab' != 0x6162 || u"é" "x"[1] != 'x') return 4;
  return ({ __label__ out; goto out; out: 0; });
}
