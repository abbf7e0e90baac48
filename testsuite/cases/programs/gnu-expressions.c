// Statement expressions, typeof, __auto_type, the two-operand conditional and _Generic, each evaluated once.
// RUN: %execute-all %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

#define MAX(a, b) __extension__({ __auto_type a_ = (a); __typeof__(b) b_ = (b); a_ > b_ ? a_ : b_; })
#define KIND(x) _Generic((x), char: 1, signed char: 2, int: 3, unsigned: 4, char *: 5, const char *: 6, default: 0)
struct pair { int a, b; };
static volatile int one = 1;
static NOINLINE int early(int x) { return 100 + ({ if (x < 0) return -1; x * 2; }); }
int main(void) {
  int i = one, j = 5;
  CHECK(MAX(i++, j--) == 5 && i == 2 && j == 4);
  CHECK((i++ ?: 9) == 2 && i == 3 && ((one - 1) ?: 9) == 9);
  CHECK(early(-one) == -1 && early(one) == 102);
  CHECK(({ struct pair p = {i, j}; p; }).b == 4);
  const char c = 0, text[2] = "";
  CHECK(KIND(c) == 1 && KIND(+c) == 3 && KIND('a') == 3 && KIND(text) == 6 && KIND("s") == 5);
  CHECK(KIND(i++ + 1u) == 4 && i == 3);
  CHECK(__builtin_choose_expr(__builtin_types_compatible_p(__typeof__(text), const char[2]), i, (void)0) == 3);
  return 0;
}
