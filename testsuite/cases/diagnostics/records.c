// Constraints on structs, unions, enumerations and their members.
// RUN: %clang_cc1 -fsyntax-only -verify %s
struct Point { int x, y; };
struct Point { int z; }; // expected-error {{redefinition of 'Point'}}
union Point *wrong_kind; // expected-error {{use of 'Point' with tag type that does not match previous declaration}}
struct Twice { int a; char a; }; // expected-error {{duplicate member 'a'}}
struct Hidden { int a; struct { int a; }; }; // expected-error {{duplicate member 'a'}}
struct Recursive { struct Recursive inner; }; // expected-error {{field has incomplete type 'struct Recursive'}}
struct Callable { int method(void); }; // expected-error {{field 'method' declared as a function}}
struct Flexible { int items[]; int after; }; // expected-error {{flexible array member 'items' with type 'int[]' is not at the end of struct}}
struct Wide { char c : 9; }; // expected-error {{width of bit-field 'c' (9 bits) exceeds the width of its type (8 bits)}}
struct Negative { int n : -1; }; // expected-error {{bit-field 'n' has negative width (-1)}}
struct Empty { int none : 0; }; // expected-error {{named bit-field 'none' has zero width}}
struct Floating { float f : 3; }; // expected-error {{bit-field 'f' has non-integral type 'float'}}
struct Truth { _Bool b : 2; }; // expected-error {{width of bit-field 'b' (2 bits) exceeds the width of its type (1 bit)}}
struct Stored { static int s; }; // expected-error {{type name does not allow storage class to be specified}}
struct Nested { struct Nested { int a; } inner; }; // expected-error {{nested redefinition of 'Nested'}}
enum Colour { RED, GREEN, RED }; // expected-error {{redefinition of enumerator 'RED'}}
enum Colour { BLUE }; // expected-error {{redefinition of 'Colour'}}
enum Small : unsigned char { FITS = 255, OVERFLOWS }; // expected-error {{enumerator value is not representable in the underlying type 'unsigned char'}}
enum Real : float { ONE }; // expected-error {{non-integral type 'float' is an invalid underlying type}}
int run_time;
enum Computed { VALUE = run_time }; // expected-error {{expression is not an integer constant expression}}
void takes(struct OnlyHere *); // expected-warning {{declaration of 'struct OnlyHere' will not be visible outside of this function}}

int members(struct Point point, struct Point *pointer, struct Later *later, int number) { // expected-warning {{declaration of 'struct Later' will not be visible outside of this function}}
  point->x; // expected-error {{member reference type 'struct Point' is not a pointer; did you mean to use '.'?}}
  pointer.x; // expected-error {{member reference type 'struct Point *' is a pointer; did you mean to use '->'?}}
  point.z; // expected-error {{no member named 'z' in 'struct Point'}}
  later->x; // expected-error {{incomplete definition of type 'struct Later'}}
  number.x; // expected-error {{member reference base type 'int' is not a structure or union}}
  number->x; // expected-error {{member reference type 'int' is not a pointer}}
  struct { int bits : 3; } flags;
  int *address = &flags.bits; // expected-error {{address of bit-field requested}}
  return sizeof flags.bits; // expected-error {{invalid application of 'sizeof' to bit-field}}
}
