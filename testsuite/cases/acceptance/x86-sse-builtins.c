// The SSE builtins. A scalar form takes and returns a whole
// vector, and keeps the upper lanes of its first operand.
// RUN: %vcc -O2 -o %t %s && %t
// RUN: %vcc -O0 -o %t %s && %t

typedef float v4f __attribute__((vector_size(16)));
typedef double v2d __attribute__((vector_size(16)));
typedef int v4i __attribute__((vector_size(16)));

volatile v4f left = {9, -2, 16, 4}, right = {3, 5, 16, -8};
volatile v2d wide_left = {25, -3}, wide_right = {4, 7};

static int lanes(v4f v, float a, float b, float c, float d) { return v[0] == a && v[1] == b && v[2] == c && v[3] == d; }
static int pair(v2d v, double a, double b) { return v[0] == a && v[1] == b; }
static int scalar_mask(v4f v, int mask) { return ((v4i)v)[0] == mask && v[1] == -2 && v[2] == 16 && v[3] == 4; }

#define REQUIRE(condition) if (!(condition)) return __LINE__

int main(void) {
  v4f a = left, b = right;
  v2d c = wide_left, d = wide_right;
  REQUIRE(lanes(__builtin_ia32_addss(a, b), 12, -2, 16, 4));
  REQUIRE(lanes(__builtin_ia32_subss(a, b), 6, -2, 16, 4));
  REQUIRE(lanes(__builtin_ia32_mulss(a, b), 27, -2, 16, 4));
  REQUIRE(lanes(__builtin_ia32_divss(a, b), 3, -2, 16, 4));
  REQUIRE(lanes(__builtin_ia32_sqrtss(a), 3, -2, 16, 4));
  REQUIRE(lanes(__builtin_ia32_minss(a, b), 3, -2, 16, 4));
  REQUIRE(lanes(__builtin_ia32_maxss(b, a), 9, 5, 16, -8));
  REQUIRE(lanes(__builtin_ia32_minps(a, b), 3, -2, 16, -8));
  REQUIRE(lanes(__builtin_ia32_maxps(a, b), 9, 5, 16, 4));
  REQUIRE(lanes(__builtin_ia32_sqrtps(a * a), 9, 2, 16, 4));
  v4f estimate = __builtin_ia32_rcpss(a);
  REQUIRE(estimate[0] > 0.110f && estimate[0] < 0.112f && estimate[1] == -2);
  estimate = __builtin_ia32_rsqrtps(a);
  REQUIRE(estimate[2] > 0.249f && estimate[2] < 0.251f);
  REQUIRE(scalar_mask(__builtin_ia32_cmpeqss(a, b), 0));
  REQUIRE(scalar_mask(__builtin_ia32_cmpnltss(a, b), -1));
  REQUIRE(scalar_mask(__builtin_ia32_cmpordss(a, b), -1));
  REQUIRE(__builtin_ia32_movmskps(__builtin_ia32_cmpltps(a, b)) == 2);
  REQUIRE(__builtin_ia32_movmskps(__builtin_ia32_cmpgeps(a, b)) == 13);
  REQUIRE(__builtin_ia32_movmskps(__builtin_ia32_cmpngtps(a, b)) == 6);
  REQUIRE(__builtin_ia32_comigt(a, b) && !__builtin_ia32_comile(a, b) && __builtin_ia32_ucomineq(a, b));
  REQUIRE(__builtin_ia32_cvttss2si(a / 2) == 4);
  REQUIRE(lanes(__builtin_ia32_cvtsi2ss(a, -7), -7, -2, 16, 4));
  REQUIRE(pair(__builtin_ia32_addsd(c, d), 29, -3));
  REQUIRE(pair(__builtin_ia32_divsd(c, d), 6.25, -3));
  REQUIRE(pair(__builtin_ia32_minsd(c, d), 4, -3));
  REQUIRE(pair(__builtin_ia32_maxpd(c, d), 25, 7));
  REQUIRE(__builtin_ia32_sqrtsd(c)[0] == 5);
  REQUIRE(__builtin_ia32_movmskpd(c) == 2);

  unsigned control = __builtin_ia32_stmxcsr();
  __builtin_ia32_ldmxcsr((control & ~0x6000u) | 0x4000u); // round up
  volatile int rounded = __builtin_ia32_cvtss2si(left / 2);
  __builtin_ia32_ldmxcsr(control);
  REQUIRE(rounded == 5);
  return 0;
}
