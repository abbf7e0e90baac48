// Values of each class cross calls intact: first, after most registers are taken, as results and through `...`.
// RUN: %interoperate-x86_64 %s
// RUN: %interoperate-aarch64 %s
// RUN: %interoperate-arm -mfpu=neon %s
#include <stdarg.h>

typedef float v2f __attribute__((vector_size(8)));
typedef int v4i __attribute__((vector_size(16)));
#define RECORD(name, ...) typedef struct { __VA_ARGS__ } name;
RECORD(one_byte, char a;)
RECORD(seven_bytes, char a[7];)
RECORD(eleven_bytes, char a[11];)
RECORD(three_floats, float a[3];)
RECORD(five_floats, float a[5];)
RECORD(four_doubles, double a[4];)
RECORD(double_and_long, double a; long long b;)
RECORD(int_and_floats, int a; float b[3];)
RECORD(pointers, void *a, *b;)
RECORD(bit_fields, unsigned a : 3, b : 29; float c;)
RECORD(complex_member, float _Complex a; float b;)
RECORD(one_vector, v4i a;)
RECORD(short_vectors, v2f a[3];)
RECORD(aligned_member, _Alignas(16) int a; int b[3];)
RECORD(large, int a[37];)
typedef struct __attribute__((aligned(16))) { long long a, b; } aligned_type;
typedef struct __attribute__((packed)) { char a; int b; } misaligned;
typedef union { float a[2]; int b; } mixed_union;
typedef union { v4i a; double b[2]; } vector_union;
typedef float _Complex complex_float;
typedef double _Complex complex_double;
typedef long long long_long;

#define EACH_TYPE(f)                                                                                            \
  f(one_byte) f(seven_bytes) f(eleven_bytes) f(three_floats) f(five_floats) f(four_doubles) f(double_and_long)  \
  f(int_and_floats) f(pointers) f(bit_fields) f(complex_member) f(one_vector) f(short_vectors) f(aligned_member) \
  f(large) f(aligned_type) f(misaligned) f(mixed_union) f(vector_union) f(complex_float) f(complex_double)      \
  f(long_long) f(v2f) f(v4i)

#define DECLARE(T)                                                                      \
  T early_##T(int, T, int);                                                             \
  T late_##T(T, int, int, int, int, double, double, double, double, float, T, int, T); \
  T unnamed_##T(int, ...);
EACH_TYPE(DECLARE)

#ifndef CALLER_ONLY
#define DEFINE(T)                                                                                                 \
  T early_##T(int before, T value, int after) { return before == 1 && after == 2 ? value : (T){0}; }              \
  T late_##T(T first, int a, int b, int c, int which, double d, double e, double f, double g, float h, T second, \
             int i, T third) {                                                                                    \
    return a + b + c + d + e + f + g + h + i != 45 ? (T){0} : which == 0 ? first : which == 1 ? second : third;   \
  }                                                                                                               \
  T unnamed_##T(int skipped, ...) {                                                                               \
    va_list list;                                                                                                 \
    va_start(list, skipped);                                                                                      \
    while (skipped--)                                                                                             \
      va_arg(list, T), va_arg(list, int);                                                                         \
    T value = va_arg(list, T);                                                                                    \
    va_end(list);                                                                                                 \
    return value;                                                                                                 \
  }
EACH_TYPE(DEFINE)
#endif

#ifndef CALLEE_ONLY
int printf(const char *, ...);
static int failures;

__attribute__((noinline)) static void fill(void *bytes, unsigned size) {
  for (unsigned i = 0; i < size; i++)
    ((unsigned char *)bytes)[i] = 1 + i % 113;
}

__attribute__((noinline)) static void expect(const void *found, const void *wanted, unsigned size, const char *call) {
  if (__builtin_memcmp(found, wanted, size))
    failures += printf("%s differs\n", call);
}

#define EXPECT(call, index) result = call, expect(&result, &v[index], sizeof result, #call);
#define TEST(T)                                                                     \
  __attribute__((noinline)) static void test_##T(int i) {                           \
    T v[6], result;                                                                 \
    fill(v, sizeof v);                                                              \
    EXPECT(early_##T(1, v[0], 2), 0)                                                \
    EXPECT(late_##T(v[0], 1, 2, 3, i / 2, 4, 5, 6, 7, 8, v[1], 9, v[2]), i / 2)     \
    EXPECT(unnamed_##T(i, v[0], 0, v[1], 0, v[2], 0, v[3], 0, v[4], 0, v[5]), i)    \
  }
EACH_TYPE(TEST)

#define RUN(T) test_##T(i);
int main(void) {
  for (int i = 0; i < 6; i++) {
    EACH_TYPE(RUN)
  }
  return failures != 0;
}
#endif
