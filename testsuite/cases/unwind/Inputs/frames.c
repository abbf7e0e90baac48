// Every shape of frame. Each function calls `inside`, unless it is a leaf, while it has callee-saved registers in use.
#include <stdarg.h>
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif

void inside(void);
volatile int zero;
volatile double half = 0.5;

#define OPAQUE __attribute__((noinline))
#define BUSY(call) { \
    int a = zero + 1, b = zero + 2, c = zero + 3, d = zero + 4, e = zero + 5, f = zero + 6, g = zero + 7, h = zero + 8; \
    double x = half, y = half, z = half; \
    call; \
    zero = a * b - c * d + e * f - g * h + x * y * z * 8 + 35; \
  }
#define USE(array) array[zero] = 0, zero = array[zero]

static void small(void) BUSY(inside())
static void locals(void) { volatile char bytes[300]; USE(bytes); BUSY(inside()) }
static void pages(void) { volatile char bytes[9000]; USE(bytes); BUSY(inside()) }
static void many_pages(void) { volatile char bytes[70004]; USE(bytes); BUSY(inside()) }
static void large_leaf(void) { volatile char bytes[21012]; USE(bytes); }
static void realigned(void) { _Alignas(128) volatile char bytes[2000]; USE(bytes); BUSY(inside()) }
static void dynamic(void) { volatile char bytes[zero + 5000]; USE(bytes); BUSY(inside()) }
static void dynamic_realigned(void) { _Alignas(64) volatile char one[1], bytes[zero + 9]; USE(one), USE(bytes); BUSY(inside()) }
static void tail_call(void) { BUSY(inside()) inside(); }

OPAQUE static int early_exits(int n) {
  if (n == 1) return -1;
  BUSY(inside())
  if (n == 2) return inside(), zero;
  BUSY(inside())
  return n;
}
static void exits(void) { for (int n = zero; n < 3; n++) early_exits(n); }

OPAQUE static void take_list(int count, ...) {
  va_list list;
  va_start(list, count);
  BUSY(inside())
  zero = va_arg(list, int);
}
static void variadic(void) { take_list(9, 0, 1, 2, 3, 4, 5, 6, 7, 8); }

#ifdef __ARM_FEATURE_SVE
OPAQUE static svint32_t keep_scalable(svint32_t v) {
  volatile svint32_t kept = v;
  __asm__ volatile("dup z8.b, #1\n\tdup z15.b, #1" ::: "z8", "z15");
  BUSY(inside())
  return kept;
}
static void scalable(void) { volatile char bytes[zero + 1]; USE(bytes); BUSY(keep_scalable(svdup_s32(1))) }

OPAQUE __attribute__((aarch64_vector_pcs)) static void keep_vectors(void) {
  __asm__ volatile("movi v8.16b, #1\n\tmovi v15.16b, #1" ::: "v8", "v15");
  BUSY(inside())
}
static void vector_convention(void) BUSY(keep_vectors())
#endif

void (*const shapes[])(void) = {
  small, locals, pages, many_pages, large_leaf, realigned, dynamic, dynamic_realigned, tail_call, exits, variadic,
#ifdef __ARM_FEATURE_SVE
  scalable, vector_convention,
#endif
  0
};
