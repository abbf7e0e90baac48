// A float that shares an eightbyte with the upper half of a wider member does not shorten what is passed.
// RUN: %interoperate-x86_64 %s

typedef float quad __attribute__((vector_size(16)));
typedef union { quad all; struct { float x, y, z; } point; } vector;
typedef union { float three[3]; _Complex double number; } complex;

vector scale(vector, float);
complex conjugate(complex);

#ifndef CALLER_ONLY
vector scale(vector a, float by) { return (vector){a.all * by}; }
complex conjugate(complex a) { return (complex){.number = ~a.number}; }
#endif

#ifndef CALLEE_ONLY
int main(void) {
  vector a = scale((vector){{1, 2, 3, 4}}, 2);
  complex b = conjugate((complex){.number = __builtin_complex(1.5, 2.5)});
  return !(a.point.z == 6 && a.all[3] == 8 && __real__ b.number == 1.5 && __imag__ b.number == -2.5);
}
#endif
