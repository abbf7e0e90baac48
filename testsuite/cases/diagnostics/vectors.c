// Constraints on GNU vectors.
// RUN: %clang_cc1 -fsyntax-only -verify %s
typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));
typedef char Bytes __attribute__((vector_size(8)));
typedef int Ragged __attribute__((vector_size(6))); // expected-error {{vector size not an integral multiple of component size}}
typedef int *Pointers __attribute__((vector_size(16)));

void operators(Ints i, Floats f, Bytes b, int n, double d) {
  i = f;
  i = b; // expected-error {{assigning to 'Ints'}}
  i = i + b; // expected-error {{cannot convert between vector values of different size}}
  f = f % f; // expected-error {{invalid operands to binary expression}}
  b = b + n; // expected-error {{cannot convert between scalar type 'int' and vector type 'Bytes'}}
  f = f * d; // expected-error {{cannot convert between scalar type 'double' and vector type 'Floats'}}
  f = f * 0.5;
  i = i + 1.5; // expected-error {{cannot convert between scalar type 'double' and vector type 'Ints'}}
  i = n; // expected-error {{assigning to 'Ints'}}
  i = (Ints)n; // expected-error {{invalid conversion between vector type 'Ints'}}
  f = ~f; // expected-error {{invalid argument type 'Floats'}}
  int *lane = &i[0]; // expected-error {{address of vector element requested}}
  i = __builtin_shufflevector(i, i, 0, 1, 2, 8); // expected-error {{index for __builtin_shufflevector must be less than the total number of vector elements}}
  i = __builtin_shufflevector(i, i, 0, 1, 2, n); // expected-error {{index for __builtin_shufflevector must be a constant integer}}
  f = __builtin_convertvector(b, Floats); // expected-error {{first two arguments to __builtin_convertvector must have the same number of elements}}
  if (i) {} // expected-error {{statement requires expression of scalar type}}
}
