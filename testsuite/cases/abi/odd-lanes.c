// A vector whose lane count is not a power of two is passed as clang passes it.
// RUN: %interoperate-x86_64 %s
// RUN: %interoperate-aarch64 %s
// RUN: %interoperate-arm -mfpu=neon %s

typedef float floats __attribute__((ext_vector_type(3)));
typedef short shorts __attribute__((ext_vector_type(3)));
typedef char chars __attribute__((ext_vector_type(7)));

floats scale(floats, float);
shorts add(shorts, chars);

#ifndef CALLER_ONLY
floats scale(floats a, float by) { return a * by; }
shorts add(shorts a, chars b) { return a + (shorts){b[0], b[3], b[6]}; }
#endif

#ifndef CALLEE_ONLY
int main(void) {
  floats a = scale((floats){1, 2, 3}, 2);
  shorts b = add((shorts){10, 20, 30}, (chars){1, 2, 3, 4, 5, 6, 7});
  return !(a[0] == 2 && a[1] == 4 && a[2] == 6 && b[0] == 11 && b[1] == 24 && b[2] == 37);
}
#endif
