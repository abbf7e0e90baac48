// Constraints on initialisers.
// RUN: %clang_cc1 -fsyntax-only -verify %s
struct Point { int x, y; };
struct Flexible { int count; int items[]; };
int too_many[2] = {1, 2, 3}; // expected-warning {{excess elements in array initializer}}
struct Point crowded = {1, 2, 3}; // expected-warning {{excess elements in struct initializer}}
union { int a; char b; } either = {1, 2}; // expected-warning {{excess elements in union initializer}}
int scalar = {1, 2}; // expected-warning {{excess elements in scalar initializer}}
char text[2] = "abc"; // expected-warning {{initializer-string for char array is too long}}
char exact[3] = "abc";
int from_scalar[2] = 1; // expected-error {{array initializer must be an initializer list}}
char from_pointer[2] = text; // expected-error {{array initializer must be an initializer list or string literal}}
int from_text[4] = "abc"; // expected-error {{initializing wide char array with non-wide string literal}}
char from_wide[4] = L"abc"; // expected-error {{initializing char array with wide string literal}}
struct Point unknown = {.z = 1}; // expected-error {{field designator 'z' does not refer to any field in type 'struct Point'}}
struct Point indexed = {[0] = 1}; // expected-error {{array designator cannot initialize non-array type 'struct Point'}}
int named[2] = {.x = 1}; // expected-error {{field designator cannot initialize a non-struct, non-union type 'int[2]'}}
int beyond[2] = {[2] = 1}; // expected-error {{array designator index (2) exceeds array bounds (2)}}
int before[2] = {[-1] = 1}; // expected-error {{array designator value '-1' is negative}}
int backwards[4] = {[3 ... 1] = 1}; // expected-error {{array designator range [3, 1] is empty}}
struct Point from_number = 1; // expected-error {{initializing 'struct Point' with an expression of incompatible type 'int'}}
struct Point overridden = {.x = 1, .x = 2}; // expected-warning {{initializer overrides prior initialization of this subobject}}
int divided = 1 / 0; // expected-error {{initializer element is not a compile-time constant}} expected-warning {{division by zero is undefined}}
short truncated_address = (short)(long)&scalar; // expected-error {{initializer element is not a compile-time constant}}

void automatic(void) {
  struct Flexible flexible = {1, {2}}; // expected-error {{initialization of flexible array member is not allowed}}
  (void)flexible;
}
