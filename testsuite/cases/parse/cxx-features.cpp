// Each C++ feature that vcc lacks is refused by name.
// RUN: %clang_cc1 -fsyntax-only -verify %s

template <typename T> T same(T x) { return x; } // expected-error {{C++ templates are not supported}}
class shape { int sides; }; // expected-error {{C++ classes are not supported}}
struct base { int get() { return 1; } }; // expected-error {{C++ member functions are not supported}}
struct built { built(int a); }; // expected-error {{C++ constructors and destructors are not supported}}
struct derived : base {}; // expected-error {{C++ base classes are not supported}}
base operator+(base a, base b); // expected-error {{C++ overloaded operators are not supported}}
void take(int &&moved); // expected-error {{C++ rvalue references are not supported}}

void f(int (&all)[2]) {
  for (int one : all) {} // expected-error {{C++ range-based for loops are not supported}}
  int *p = new int; // expected-error {{C++ 'new' and 'delete' expressions are not supported}}
  [] { return; }(); // expected-error {{C++ lambdas are not supported}}
  throw 1; // expected-error {{C++ exceptions are not supported}}
}
