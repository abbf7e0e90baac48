// Constraints of C-like C++.
// RUN: %clang_cc1 -x c++ -fsyntax-only -verify %s
int choose(int);
int choose(double);
int exact(int *); // expected-note {{previous declaration is here}}
long exact(int *); // expected-error {{functions that differ only in their return type cannot be overloaded}}
void change(int &);
namespace outer { int inside; }
int defaults(int a = 1, int b); // expected-error {{missing default argument on parameter}}

void uses(void *untyped, const int constant, long wide) {
  choose(wide); // expected-error {{call to 'choose' is ambiguous}}
  choose(untyped); // expected-error {{no matching function for call to 'choose'}}
  change(1); // expected-error {{non-const lvalue reference to type 'int' cannot bind to a temporary of type 'int'}}
  change(constant); // expected-error {{binding reference of type 'int' to value of type 'const int' drops qualifiers}}
  int &unbound; // expected-error {{declaration of reference variable 'unbound' requires an initializer}}
  int *typed = untyped; // expected-error {{incompatible pointer types initializing 'int *' with an expression of type 'void *'}}
  inside = 1; // expected-error {{use of undeclared identifier 'inside'}}
  outer::inside = 1;
  auto nothing; // expected-error {{declaration of variable 'nothing' with deduced type 'auto' requires an initializer}}
  undeclared(); // expected-error {{use of undeclared identifier 'undeclared'}}
  const int unset; // expected-error {{default initialization of an object of const type 'const int'}}
}
