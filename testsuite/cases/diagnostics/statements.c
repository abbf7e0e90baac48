// Constraints on statements, jumps and inline assembly.
// RUN: %clang_cc1 -fsyntax-only -verify %s
struct S { int a; } s;
void release(int *);

int jumps(int n) {
  break; // expected-error {{'break' statement not in loop or switch statement}}
  continue; // expected-error {{'continue' statement not in loop statement}}
  case 1:; // expected-error {{'case' statement not in switch statement}}
  default:; // expected-error {{'default' statement not in switch statement}}
  goto nowhere; // expected-error {{use of undeclared label 'nowhere'}}
twice: // expected-note {{previous definition is here}}
twice: // expected-error {{redefinition of label 'twice'}}
  goto past_array; // expected-error {{cannot jump from this goto statement to its label}}
  {
    int array[n]; // expected-note {{jump bypasses initialization of variable length array}}
  past_array:;
  }
  goto past_cleanup; // expected-error {{cannot jump from this goto statement to its label}}
  {
    int held __attribute__((cleanup(release))); // expected-note {{jump bypasses initialization of variable with __attribute__((cleanup))}}
  past_cleanup:;
  }
  goto inside; // expected-error {{cannot jump from this goto statement to its label}}
  return ({ inside: 1; }); // expected-note {{jump enters a statement expression}}
}

void conditions(int n, float f) {
  if (s) {} // expected-error {{statement requires expression of scalar type}}
  while (s) {} // expected-error {{statement requires expression of scalar type}}
  switch (f) {} // expected-error {{statement requires expression of integer type}}
  switch (n) {
  case 1: // expected-note {{previous case defined here}}
  case 1: // expected-error {{duplicate case value '1'}}
  case n: // expected-error {{expression is not an integer constant expression}}
  case 1.5: // expected-error {{integer constant expression must have integer type, not 'double'}}
  case 3 ... 6: // expected-note {{previous case defined here}}
  case 5: // expected-error {{duplicate case value '5'}}
  default:
  default:; // expected-error {{multiple default labels in one switch}}
  }
  switch (n) {
    int array[n]; // expected-note {{jump bypasses initialization of variable length array}}
  case 0:; // expected-error {{cannot jump from switch statement to this case label}}
  }
}

int needs_value(void) { return; } // expected-error {{non-void function 'needs_value' should return a value}}
void has_none(void) { return 1; } // expected-error {{void function 'has_none' should not return a value}}
int wrong_type(void) { return s; } // expected-error {{returning 'struct S' from a function with incompatible result type 'int'}}

void assembly(int n, const int k) {
  __asm__("" : "r"(n)); // expected-error {{invalid output constraint 'r' in asm}}
  __asm__("" : "=r"(n + 1)); // expected-error {{invalid lvalue in asm output}}
  __asm__("" : : "=r"(n)); // expected-error {{invalid input constraint '=r' in asm}}
  __asm__("" : : "m"(n + 1)); // expected-error {{invalid lvalue in asm input for constraint 'm'}}
  __asm__("%1" : "=r"(n)); // expected-error {{invalid operand number in inline asm string}}
  __asm__("%[absent]" : "=r"(n)); // expected-error {{unknown symbolic operand name in inline assembly string}}
}
