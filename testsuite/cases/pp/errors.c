// RUN: %clang_cc1 -fsyntax-only -verify %s

#define A 1 // expected-note {{previous definition is here}}
#define A 2 // expected-warning {{'A' macro redefined}}
#define A /* the same */ 2
#define 3 // expected-error {{macro name must be an identifier}}
#define B(x, x) // expected-error {{duplicate macro parameter name 'x'}}
#define C(x) #y // expected-error {{'#' is not followed by a macro parameter}}
#define D(x) x ## // expected-error {{'##' cannot appear at end of macro expansion}}
#bogus // expected-error {{invalid preprocessing directive}}
#include // expected-error {{expected "FILENAME" or <FILENAME>}}
// expected-warning@+1 {{it's only a warning}}
#warning it's only a warning
#pragma message "two" " parts" // expected-warning {{two parts}}

#define TWO(a, b) a ## b // expected-note 2 {{macro 'TWO' defined here}}
int TWO(a); // expected-error {{too few arguments provided to function-like macro invocation}}
int TWO(a, b, c); // expected-error {{too many arguments provided to function-like macro invocation}}
int d = TWO(+, -) 1; // expected-error {{pasting formed '+-', an invalid preprocessing token}}

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wmacro-redefined"
#define A 3
void quiet(void) {
#pragma GCC diagnostic error "-Wunused-variable"
  int loud; // expected-error {{unused variable 'loud'}}
#pragma clang diagnostic pop
  int unseen;
}

#include "absent.h" // expected-error {{'absent.h' file not found}}
int nothing = is reported after that;
