// Structures and arrays of fixed-length SVE vectors and predicates cross calls in Z and P registers while these last.
// RUN: %interoperate-aarch64 -march=armv8.2-a+sve -msve-vector-bits=128 %s
// RUN: %interoperate-aarch64 -march=armv8.2-a+sve -msve-vector-bits=512 %s
// RUN: %execute-aarch64 -march=armv8.2-a+sve -msve-vector-bits=128 %s
// RUN: for half in CALLER:CALLEE CALLEE:CALLER; do \
// RUN:   flags="--target=aarch64-linux-gnu -march=armv8.2-a+sve -msve-vector-bits=256 -O2"; \
// RUN:   %vcc $flags -D${half%%:*}_ONLY -S -emit-llvm %s -o half.ll && clang-22 $flags -w -c half.ll && \
// RUN:   %vcc $flags -D${half#*:}_ONLY %s half.o -o program && %run-aarch64 ./program || exit; done
#include <arm_neon.h>
#include <arm_sve.h>
#include <stdarg.h>
#include <string.h>
#include <sys/prctl.h>

#define FIXED __attribute__((arm_sve_vector_bits(__ARM_FEATURE_SVE_BITS)))
typedef svint32_t ints FIXED;
typedef svfloat64_t doubles FIXED;
typedef svbool_t mask FIXED;

#define RECORD(name, ...) typedef struct { __VA_ARGS__ } name;
RECORD(one_vector, ints a;)
RECORD(one_mask, mask a;)
RECORD(eight_vectors, doubles a[2][4];)
RECORD(nine_vectors, ints a[9];)
RECORD(four_masks, mask a[4];)
RECORD(five_masks, mask a[5];)
// clang 22 looks for a vector after a predicate at the wrong offset, unless its size is its alignment.
#if __ARM_FEATURE_SVE_BITS == 512
RECORD(mixed, ints a; doubles c; mask b[3]; mask d;)
#else
RECORD(mixed, ints a; mask b[3]; doubles c; mask d;)
#endif
RECORD(nested, one_vector b[2]; struct {} nothing; one_mask a;)
RECORD(every_register, ints b[8]; mask a[4];)
RECORD(with_scalar, ints a; int b;)
RECORD(with_neon, ints a; int32x4_t b;)
typedef union { ints a; doubles b; } either;

// clang cannot pass a lone fixed-length vector through `...`.
#if defined CALLER_ONLY || defined CALLEE_ONLY
#define LONE(X)
#else
#define LONE(X) X(ints) X(mask)
#endif
#define TYPES(X) LONE(X) X(one_vector) X(one_mask) X(eight_vectors) X(nine_vectors) X(four_masks) X(five_masks) \
  X(mixed) X(nested) X(every_register) X(with_scalar) X(with_neon) X(either)

// The later arguments take the registers that an earlier one was too large for.
#define DECLARE(T) T first_##T(T value); \
  T late_##T(double a, double b, double c, double d, double e, double f, mask g, mask h, T value, double i, mask j); \
  T unnamed_##T(T named, ...);
TYPES(DECLARE)
void clobber(void);

#ifndef CALLER_ONLY
#define DEFINE(T) T first_##T(T value) { return clobber(), value; } \
  T late_##T(double a, double b, double c, double d, double e, double f, mask g, mask h, T value, double i, mask j) { \
    return f == 6 && i == 7 && svcntp_b8(h, j) == 3 ? value : (T){}; \
  } \
  T unnamed_##T(T named, ...) { \
    va_list list; \
    va_start(list, named); \
    T value = va_arg(list, T); \
    return va_arg(list, double) == 8 ? value : named; \
  }
TYPES(DEFINE)

void clobber(void) { __asm__ volatile("dup z16.b, #0; dup z23.b, #0; pfalse p4.b; pfalse p15.b" ::: "z16", "z23", "p4", "p15"); }
#endif

#ifndef CALLEE_ONLY
static void fill(void *object, size_t size) {
  for (size_t index = 0; index < size; index++) ((char *)object)[index] = index * 7 + index / 256 + 1;
}

#define SAME(member) !memcmp(&got.member, &sent.member, sizeof sent.member)
#define SAME_WHOLE !memcmp(&got, &sent, sizeof sent)
#define CHECK(T, is_same) \
  __attribute__((noinline)) static int check_##T(svint32_t kept, svbool_t pg) { \
    T sent, got; \
    fill(&sent, sizeof sent); \
    int passed = (got = first_##T(sent), is_same); \
    passed += (got = late_##T(1, 2, 3, 4, 5, 6, pg, svptrue_b8(), sent, 7, svwhilelt_b8(0, 3)), is_same); \
    passed += (got = unnamed_##T((T){}, sent, 8.0), is_same); \
    return passed != 3 || svaddv(pg, kept) != 1 + 2; \
  }
#define CHECK_WHOLE(T) CHECK(T, SAME_WHOLE)
LONE(CHECK_WHOLE)
CHECK(one_vector, SAME_WHOLE)
CHECK(one_mask, SAME_WHOLE)
CHECK(eight_vectors, SAME_WHOLE)
CHECK(nine_vectors, SAME_WHOLE)
CHECK(four_masks, SAME_WHOLE)
CHECK(five_masks, SAME_WHOLE)
CHECK(mixed, SAME(a) && SAME(b) && SAME(c) && SAME(d))
CHECK(nested, SAME(a) && SAME(b))
CHECK(every_register, SAME(a) && SAME(b))
CHECK(with_scalar, SAME(a) && SAME(b))
CHECK(with_neon, SAME_WHOLE)
CHECK(either, SAME_WHOLE)

__attribute__((noinline)) static int check(void) {
  int number = 0;
#define RUN(T) if (number++, check_##T(svindex_s32(1, 1), svwhilelt_b32(0, 2))) return number;
  TYPES(RUN)
  return 0;
}

int main(void) { return prctl(PR_SVE_SET_VL, __ARM_FEATURE_SVE_BITS / 8) != __ARM_FEATURE_SVE_BITS / 8 ? 100 : check(); }
#endif
