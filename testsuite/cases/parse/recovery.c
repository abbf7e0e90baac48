// One mistake gives one error, and what follows is still checked.
// RUN: %clang_cc1 -fsyntax-only -verify %s

struct first { int a; } // expected-error {{expected ';' after struct}}
int after_struct;
size_type count; // expected-error {{unknown type name 'size_type'}}
int missing = 1 // expected-error {{expected ';' after top level declarator}}
struct second { int a int b; }; // expected-error {{expected ';' at end of declaration list}}
enum { ONE TWO }; // expected-error {{missing ',' between enumerators}}
int list[] = {1, +, 3}; // expected-error {{expected expression}}
int takes(unknown *p); // expected-error {{unknown type name 'unknown'}}
} // expected-error {{extraneous closing brace ('}')}}

int f(struct second *s) {
  int x = ; // expected-error {{expected expression}}
  x = s->b + after_struct + missing + TWO // expected-error {{expected ';' after expression}}
  x = (x + 1; // expected-error {{expected ')'}} expected-note {{to match this '('}}
  x = f(s)); // expected-error {{extraneous ')' before ';'}}
  if (x +) // expected-error {{expected expression}}
    x = absent; // expected-error {{use of undeclared identifier 'absent'}}
  else
    x = 09; // expected-error {{invalid digit '9' in octal constant}}
  x = 1 ? 2; // expected-error {{expected ':'}} expected-note {{to match this '?'}}
  x = 1xyz + '\q'; // expected-error {{invalid suffix 'xyz' on integer constant}} expected-warning {{unknown escape sequence '\q'}}
  int nested(void) { return 1; } // expected-error {{function definition is not allowed here}}
  do x++; until (x); // expected-error {{expected 'while' in do/while loop}}
  return x // expected-error {{expected ';' after return statement}}
}

// expected-note@+1 {{to match this '{'}}
int unclosed(void) {
  return 0; // expected-error {{expected '}'}}
