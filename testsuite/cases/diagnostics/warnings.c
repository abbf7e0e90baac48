// Valid code that is probably a mistake; the lines without a comment must stay silent.
// RUN: %clang_cc1 -Wall -Wextra -fsyntax-only -verify %s
int printf(const char *, ...);
int scanf(const char *, ...) __attribute__((format(scanf, 1, 2)));
int report(int, const char *, ...) __attribute__((format(printf, 2, 3)));
_Noreturn void stop(void);
int checked(void) __attribute__((warn_unused_result));
int old(void) __attribute__((deprecated("use new")));
int odd __attribute__((no_such_attribute)); // expected-warning {{unknown attribute 'no_such_attribute' ignored}}
enum Colour { RED, GREEN, BLUE };

int sometimes(int n) { if (n) return 1; } // expected-warning {{non-void function does not return a value in all control paths}}
int never(void) {} // expected-warning {{non-void function does not return a value}}
int stops(int n) { if (n) return 1; stop(); }
int loops(void) { for (;;) {} }
int covered(enum Colour c) { switch (c) { case RED: return 1; case GREEN: case BLUE: return 2; } }
_Noreturn void comes_back(void) {} // expected-warning {{function declared 'noreturn' should not return}}
int *dangling(void) { int local = 0; return &local; } // expected-warning {{address of stack memory associated with local variable 'local' returned}}

void formats(int i, long l, char *s, double d) {
  printf("%d\n", l); // expected-warning {{format specifies type 'int' but the argument has type 'long'}}
  report(0, "%s %d", i, s); // expected-warning {{format specifies type 'char *' but the argument has type 'int'}} expected-warning {{format specifies type 'int' but the argument has type 'char *'}}
  report(0, "%d %d", i); // expected-warning {{more '%' conversions than data arguments}}
  report(0, "%d", i, i); // expected-warning {{data argument not used by format string}}
  report(0, "%y", i); // expected-warning {{invalid conversion specifier 'y'}}
  report(0, "%*.*f %ld %zu %hhd %p %%", i, i, d, l, sizeof i, i, s);
  report(0, s); // expected-warning {{format string is not a string literal (potentially insecure)}}
  scanf("%f %d", &d, &i); // expected-warning {{format specifies type 'float *' but the argument has type 'double *'}}
}

int mistakes(int i, unsigned u, enum Colour c, int unused_parameter) { // expected-warning {{unused parameter 'unused_parameter'}}
  int unused; // expected-warning {{unused variable 'unused'}}
  int only_set; // expected-warning {{variable 'only_set' set but not used}}
  only_set = 1;
  int array[4];
  char narrow = 300; // expected-warning {{implicit conversion from 'int' to 'char' changes value from 300 to 44}}
  if (i = 1) {} // expected-warning {{using the result of an assignment as a condition without parentheses}}
  i = 1 / 0; // expected-warning {{division by zero is undefined}}
  i = i << 32; // expected-warning {{shift count >= width of type}}
  i = i >> -1; // expected-warning {{shift count is negative}}
  i = sizeof(int) == 8 ? i << 32 : 0;
  i = 2147483647 + 1; // expected-warning {{overflow in expression; result is -2147483648 with type 'int'}}
  array[5] = narrow; // expected-warning {{array index 5 is past the end of the array (that has type 'int[4]')}}
  checked(); // expected-warning {{ignoring return value of function declared with 'warn_unused_result' attribute}}
  (void)checked();
  old(); // expected-warning {{'old' is deprecated: use new}}
  i + 1; // expected-warning {{expression result unused}}
  i == 2; // expected-warning {{equality comparison result unused}}
  if (i < u) {} // expected-warning {{comparison of integers of different signs: 'int' and 'unsigned int'}}
  if (i & 1 == 0) {} // expected-warning {{& has lower precedence than ==; == will be evaluated first}}
  i = i << 1 + u; // expected-warning {{operator '<<' has lower precedence than '+'; '+' will be evaluated first}}
  switch (c) { case RED: break; } // expected-warning {{enumeration values 'GREEN' and 'BLUE' not handled in switch}}
unused_label: // expected-warning {{unused label 'unused_label'}}
  return 0;
}
