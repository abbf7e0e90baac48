// Constraints on operators, assignments, casts and calls.
// RUN: %clang_cc1 -fsyntax-only -verify %s
struct S { int a; const int b; } s;
struct T { int a; } t;
struct Unknown *unknown;
int takes_two(int, int);
int variadic(const char *, ...);
void nothing(void);

void operands(int i, float f, int *p, char *c, void *v) {
  i = missing; // expected-error {{use of undeclared identifier 'missing'}}
  i = i % f; // expected-error {{invalid operands to binary expression}}
  i = p + p; // expected-error {{invalid operands to binary expression}}
  i = p - c; // expected-error {{'int *' and 'char *' are not pointers to compatible types}}
  i = t + 1; // expected-error {{invalid operands to binary expression}}
  i = ~f; // expected-error {{invalid argument type 'float' to unary expression}}
  i = -p; // expected-error {{invalid argument type 'int *' to unary expression}}
  i = !t; // expected-error {{invalid argument type 'struct T' to unary expression}}
  i = *i; // expected-error {{indirection requires pointer operand}}
  i = i[i]; // expected-error {{subscripted value is not an array, pointer, or vector}}
  i = p[f]; // expected-error {{array subscript is not an integer}}
  unknown++; // expected-error {{arithmetic on a pointer to an incomplete type 'struct Unknown'}}
  i = t ? 1 : 2; // expected-error {{used type 'struct T' where arithmetic or pointer type is required}}
  i = i ? t : s; // expected-error {{incompatible operand types}}
  i = t && 1; // expected-error {{invalid operands to binary expression}}
  i = f == p; // expected-error {{invalid operands to binary expression}}
  t++; // expected-error {{cannot increment value of type 'struct T'}}
  p = &1; // expected-error {{cannot take the address of an rvalue of type 'int'}}
  i = nothing(); // expected-error {{assigning to 'int' from incompatible type 'void'}}
  i = sizeof(struct Unknown); // expected-error {{invalid application of 'sizeof' to an incomplete type 'struct Unknown'}}
  i = _Generic(f, int: 1, char: 2); // expected-error {{controlling expression type 'float' not compatible with any generic association type}}
  i = _Generic(i, int: 1, int: 2); // expected-error {{type 'int' in generic association compatible with previously specified type 'int'}}
  register int r;
  p = &r; // expected-error {{address of register variable requested}}
}

void assignments(int i, const int k, const int *q, int *p) { // expected-note {{variable 'k' declared const here}}
  int array[2];
  1 = i; // expected-error {{expression is not assignable}}
  k = 1; // expected-error {{cannot assign to variable 'k' with const-qualified type 'const int'}}
  *q = 1; // expected-error {{read-only variable is not assignable}}
  array = p; // expected-error {{array type 'int[2]' is not assignable}}
  (char)i = 1; // expected-error {{assignment to cast is illegal, lvalue casts are not supported}}
  t = 1; // expected-error {{assigning to 'struct T' from incompatible type 'int'}}
  i = t; // expected-error {{assigning to 'int' from incompatible type 'struct T'}}
  p = 1.5; // expected-error {{assigning to 'int *' from incompatible type 'double'}}
  s = s; // expected-error {{cannot assign to lvalue with const-qualified data member}}
  s.b = 1; // expected-error {{cannot assign to non-static data member 'b' with const-qualified type 'const int'}}
  nothing = 0; // expected-error {{non-object type 'void (void)' is not assignable}}
  i++ = 1; // expected-error {{expression is not assignable}}
  p *= 2; // expected-error {{invalid operands to binary expression}}
}

void casts(int i, float f, int *p) {
  (struct T)i; // expected-error {{used type 'struct T' where arithmetic or pointer type is required}}
  i = (int)t; // expected-error {{operand of type 'struct T' where arithmetic or pointer type is required}}
  p = (int *)f; // expected-error {{operand of type 'float' cannot be cast to a pointer type}}
  f = (float)p; // expected-error {{pointer cannot be cast to type 'float'}}
  (int[2])i; // expected-error {{used type 'int[2]' where arithmetic or pointer type is required}}
}

void calls(int i) {
  takes_two(1); // expected-error {{too few arguments to function call, expected 2, have 1}}
  takes_two(1, 2, 3); // expected-error {{too many arguments to function call, expected 2, have 3}}
  takes_two(t, 2); // expected-error {{passing 'struct T' to parameter of incompatible type 'int'}}
  variadic(); // expected-error {{too few arguments to function call, expected at least 1, have 0}}
  variadic("", nothing()); // expected-error {{argument type 'void' is incomplete}}
  i(); // expected-error {{called object type 'int' is not a function or function pointer}}
  undeclared_function(); // expected-error {{call to undeclared function 'undeclared_function'}}
  __builtin_no_such_thing(); // expected-error {{use of unknown builtin '__builtin_no_such_thing'}}
}

void pointers(int i, int *p, char *c, const int *q, unsigned *u, int **pp, int (*f)(void)) {
  p = i; // expected-error {{incompatible integer to pointer conversion assigning to 'int *' from 'int'}}
  i = p; // expected-error {{incompatible pointer to integer conversion assigning to 'int' from 'int *'}}
  p = c; // expected-warning {{incompatible pointer types assigning to 'int *' from 'char *'}}
  p = q; // expected-warning {{assigning to 'int *' from 'const int *' discards qualifiers}}
  p = u; // expected-warning {{assigning to 'int *' from 'unsigned int *' converts between pointers to integer types with different sign}}
  const int **qq = pp; // expected-warning {{initializing 'const int **' with an expression of type 'int **' discards qualifiers in nested pointer types}}
  f = takes_two; // expected-error {{incompatible function pointer types assigning to 'int (*)(void)' from 'int (int, int)'}}
  i = p == c; // expected-warning {{comparison of distinct pointer types}}
  i = p == 1; // expected-warning {{comparison between pointer and integer}}
  i = p < 0;
  p = i ? p : c; // expected-warning {{pointer type mismatch}}
  p = i ? p : 1; // expected-warning {{pointer/integer type mismatch in conditional expression}}
  i = (int)p; // expected-warning {{cast to smaller integer type 'int' from 'int *'}}
  p = (int *)i; // expected-warning {{cast to 'int *' from smaller integer type 'int'}}
  (void)qq;
}
