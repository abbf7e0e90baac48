// Rescanning, pasting, stringising, variadic forms and feature tests in the ways that library headers use them.
// RUN: %execute-all %s
#include <string.h>

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)

#define TEXT(...) #__VA_ARGS__
#define EXPANDED(...) TEXT(__VA_ARGS__)
#define IS(tokens, text) CHECK(!strcmp(EXPANDED(tokens), text))
#define GLUE(a, b) a##b
#define ID(x) x
#define self (self + 1)
#define ping(x) pong(x)
#define pong(x) ping(x)
#define GNU_COMMA(f, ...) call(f, ##__VA_ARGS__)
#define OPTIONAL(f, ...) call(f __VA_OPT__(,) __VA_ARGS__)
#define THIRD(a, b, c, ...) c
#define COUNT(...) THIRD(__VA_ARGS__, 2, 1, 0)
#define HEADER <stddef.h>
#include HEADER
#if !__has_include(<stdint.h>) || __has_include("absent.h") || __has_builtin(__builtin_absent)
#error feature tests
#elif !__has_attribute(__always_inline__) || !__has_builtin(__builtin_expect) || __has_feature(address_sanitizer)
#error feature tests
#elif -1 < 0u || (1 << 40) == 0 || (0 && 1 / 0) || UNDEFINED
#error arithmetic
#endif
int main(void) {
  IS(ID(self), "(self + 1)");
  IS(ping(1), "ping(1)");
  IS(GLUE(I, D)(7), "7");
  IS(GLUE(, x) GLUE(1e, 3) GLUE(<, <=), "x 1e3 <<=");
  IS(GNU_COMMA(f), "call(f)");
  IS(OPTIONAL(f, 1), "call(f , 1)");
  IS(COUNT((a, b)) COUNT(a, b), "1 2");
  CHECK(!strcmp(TEXT(  "a\n"   /* gap */ '\\' ), "\"a\\n\" '\\\\'"));
  CHECK(__COUNTER__ + 1 == __COUNTER__);
  return 0;
}
