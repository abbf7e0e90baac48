/* The mathematical functions of device code, within the error bounds of the CUDA programming guide.
 *
 * The float functions that kernels use most have code of their own; the others round the double's result.
 * Coefficients written as fractions are Taylor's. The rest are Chebyshev fits over the range that the code gives them.
 * Each declaration is read only if the unit names it; pp/on_demand.rs says how they must be laid out.
 */
#pragma once

#define __VCC_MATH static inline __device__
#define __VCC_STEP static __forceinline__ __device__
#define __VCC_INFINITY __builtin_inf()
#define __VCC_NAN __builtin_nan("")

/* high + low, for about twice a double's precision. */
struct __vcc_sum { double high, low; };

__VCC_STEP __vcc_sum __vcc_exact_sum(double a, double b) {
  double sum = __dadd_rn(a, b), from_b = __dsub_rn(sum, a);
  return {sum, __dadd_rn(__dsub_rn(a, __dsub_rn(sum, from_b)), __dsub_rn(b, from_b))};
}

__VCC_STEP __vcc_sum __vcc_product(__vcc_sum a, double high, double low) {
  double product = __dmul_rn(a.high, high);
  return {product, fma(a.low, high, fma(a.high, low, fma(a.high, high, -product)))};
}

__VCC_STEP __vcc_sum __vcc_quotient(__vcc_sum a, __vcc_sum b) {
  double quotient = a.high / b.high;
  return {quotient, fma(-quotient, b.low, fma(-quotient, b.high, a.high) + a.low) / b.high};
}

__VCC_STEP double __vcc_power_of_two(int exponent) { return __longlong_as_double((long long)(exponent + 1023) << 52); }

/* Rounds only once: the steps that could underflow come last. */
__VCC_MATH double ldexp(double x, int exponent) {
  exponent = min(max(exponent, -2200), 2200);
  for (; exponent > 1023; exponent -= 1023) x *= 0x1p1023;
  for (; exponent < -1022; exponent += 969) x *= 0x1p-969;
  return x * __vcc_power_of_two(exponent);
}

__VCC_MATH double frexp(double x, int *exponent) {
  *exponent = 0;
  if (x == 0 || !isfinite(x)) return x;
  if (fabs(x) < 0x1p-1022) x *= 0x1p54, *exponent = -54;
  long long bits = __double_as_longlong(x);
  *exponent += (int)(bits >> 52 & 2047) - 1022;
  return __longlong_as_double(bits & ~(2047LL << 52) | 1022LL << 52);
}

__VCC_MATH double modf(double x, double *whole) { return *whole = trunc(x), copysign(isinf(x) ? 0.0 : x - *whole, x); }
__VCC_MATH double round(double x) { return trunc(__dadd_rz(x, copysign(0.5, x))); }
__VCC_MATH double fdim(double x, double y) { return x <= y ? 0.0 : x - y; }

__VCC_MATH double fmod(double x, double y) {
  double rest = fabs(x), divisor = fabs(y);
  if (!isfinite(x) || !(divisor > 0)) return __VCC_NAN;
  while (rest >= divisor) {
    int top, ignored;
    frexp(rest, &top);
    double multiple = ldexp(frexp(divisor, &ignored), top);
    rest -= multiple > rest ? ldexp(multiple, -1) : multiple;
  }
  return copysign(rest, x);
}

__VCC_MATH double hypot(double x, double y) {
  if (isinf(x) || isinf(y)) return __VCC_INFINITY;
  double larger = fmax(fabs(x), fabs(y)), scale = larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-450 ? 0x1p600 : 1.0;
  x *= scale, y *= scale;
  return sqrt(fma(x, x, y * y)) / scale;
}

/* Exponentials. e^x is 2^k * (1 + the result), for |x| up to about 750. */
__VCC_STEP __vcc_sum __vcc_exp_reduced(__vcc_sum x, int *k) {
  double n = rint(x.high * 1.4426950408889634);
  __vcc_sum reduced = __vcc_exact_sum(fma(n, -0.6931471805599453, x.high), fma(n, -2.3190468138462996e-17, x.low));
  double r = reduced.high, p = fma(r, 1.0 / 87178291200, 1.0 / 6227020800);
  p = fma(r, fma(r, fma(r, fma(r, p, 1.0 / 479001600), 1.0 / 39916800), 1.0 / 3628800), 1.0 / 362880);
  p = fma(r, fma(r, fma(r, fma(r, p, 1.0 / 40320), 1.0 / 5040), 1.0 / 720), 1.0 / 120);
  p = fma(r, fma(r, fma(r, p, 1.0 / 24), 1.0 / 6), 1.0 / 2);
  *k = (int)n;
  return {r, fma(r * r, p, fma(reduced.low, r, reduced.low))};
}

__VCC_MATH double __vcc_exp(__vcc_sum x, int extra_exponent) {
  if (!(fabs(x.high) < 750)) return x.high < 0 ? 0.0 : x.high + __VCC_INFINITY;
  int k;
  __vcc_sum rest = __vcc_exp_reduced(x, &k);
  k += extra_exponent;
  return (1 + (rest.high + rest.low)) * __vcc_power_of_two(k / 2) * __vcc_power_of_two(k - k / 2);
}

/* For |x| up to 45. */
__VCC_MATH __vcc_sum __vcc_expm1(double x) {
  int k;
  __vcc_sum rest = __vcc_exp_reduced({x, 0}, &k);
  double scale = __vcc_power_of_two(k);
  __vcc_sum whole = __vcc_exact_sum(scale, -1), sum = __vcc_exact_sum(whole.high, scale * rest.high);
  return __vcc_exact_sum(sum.high, fma(scale, rest.low, sum.low + whole.low));
}

__VCC_MATH double exp(double x) { return __vcc_exp({x, 0}, 0); }
__VCC_MATH double exp2(double x) { return __vcc_exp(__vcc_product({x, 0}, 0.6931471805599453, 2.3190468138462996e-17), 0); }
__VCC_MATH double exp10(double x) { return __vcc_exp(__vcc_product({x, 0}, 2.302585092994046, -2.1707562233822494e-16), 0); }
__VCC_MATH double expm1(double x) { return fabs(x) < 45 ? copysign(__vcc_expm1(x).high, x) : exp(x) - 1; }

__VCC_MATH double tanh(double x) {
  if (!(fabs(x) < 20)) return isnan(x) ? x : copysign(1.0, x);
  __vcc_sum above = __vcc_expm1(2 * fabs(x)), below = __vcc_exact_sum(above.high, 2);
  __vcc_sum ratio = __vcc_quotient(above, {below.high, below.low + above.low});
  return copysign(ratio.high + ratio.low, x);
}

__VCC_MATH double sinh(double x) {
  if (!(fabs(x) < 40)) return copysign(__vcc_exp({fabs(x), 0}, -1), x);
  __vcc_sum u = __vcc_expm1(fabs(x));
  return copysign(0.5 * (u.high + (u.high / (u.high + 1) + u.low)), x);
}

__VCC_MATH double cosh(double x) {
  if (!(fabs(x) < 40)) return __vcc_exp({fabs(x), 0}, -1);
  __vcc_sum u = __vcc_expm1(fabs(x)), e = __vcc_exact_sum(u.high, 1);
  e.low += u.low;
  __vcc_sum inverse = __vcc_quotient({1, 0}, e), sum = __vcc_exact_sum(e.high, inverse.high);
  return 0.5 * (sum.high + (sum.low + e.low + inverse.low));
}

/* Logarithms, of a positive finite number. With x = 2^k * m and s = (m - 1) / (m + 1), log m is 2s + 2s^3/3 + … */
__VCC_MATH __vcc_sum __vcc_log(double x) {
  int k;
  double m = frexp(x, &k);
  if (m < 0.7071067811865476) m *= 2, k--;
  __vcc_sum s = __vcc_quotient({m - 1, 0}, __vcc_exact_sum(m, 1)), square = __vcc_product(s, s.high, s.low);
  double z = square.high, p = fma(z, fma(z, fma(z, 2.0 / 25, 2.0 / 23), 2.0 / 21), 2.0 / 19);
  p = fma(z, fma(z, fma(z, fma(z, p, 2.0 / 17), 2.0 / 15), 2.0 / 13), 2.0 / 11);
  p = fma(z, fma(z, fma(z, p, 2.0 / 9), 2.0 / 7), 2.0 / 5);
  __vcc_sum factor = __vcc_exact_sum(2.0 / 3, fma(z, p, 3.700743415417188e-17));
  __vcc_sum tail = __vcc_product(__vcc_product(square, s.high, s.low), factor.high, factor.low);
  __vcc_sum part = __vcc_exact_sum(2 * s.high, tail.high);
  __vcc_sum whole = __vcc_product({(double)k, 0}, 0.6931471805599453, 2.3190468138462996e-17);
  __vcc_sum sum = __vcc_exact_sum(whole.high, part.high);
  return __vcc_exact_sum(sum.high, sum.low + whole.low + (part.low + fma(2.0, s.low, tail.low)));
}

__VCC_STEP double __vcc_scaled_log(double x, double high, double low) {
  if (!(x > 0 && x < __VCC_INFINITY)) return x == 0 ? -__VCC_INFINITY : x < 0 ? __VCC_NAN : x;
  __vcc_sum scaled = __vcc_product(__vcc_log(x), high, low);
  return scaled.high + scaled.low;
}

__VCC_MATH double log(double x) { return __vcc_scaled_log(x, 1, 0); }
__VCC_MATH double log2(double x) { return __vcc_scaled_log(x, 1.4426950408889634, 2.0355273740931033e-17); }
__VCC_MATH double log10(double x) { return __vcc_scaled_log(x, 0.4342944819032518, 1.098319650216765e-17); }

__VCC_MATH double log1p(double x) {
  if (!(x > -1 && x < __VCC_INFINITY)) return log(x + 1);
  if (fabs(x) < 0x1p-30) return fma(-0.5 * x, x, x);
  __vcc_sum u = __vcc_exact_sum(1, x), logarithm = __vcc_log(u.high);
  return logarithm.high + (logarithm.low + u.low / u.high);
}

__VCC_MATH double pow(double x, double y) {
  if (x == 1 || y == 0 || x == -1 && isinf(y)) return 1;
  if (isnan(x) || isnan(y)) return x + y;
  bool is_whole = y == trunc(y), is_odd = is_whole && y / 2 != trunc(y / 2);
  double size = fabs(x);
  if (size == 0 || isinf(size) || isinf(y)) size = (size > 1) == (y > 0) ? __VCC_INFINITY : 0.0;
  else if (x < 0 && !is_whole) return __VCC_NAN;
  else size = __vcc_exp(__vcc_product(__vcc_log(size), y, 0), 0);
  return is_odd ? copysign(size, x) : size;
}

__VCC_MATH double cbrt(double x) {
  if (x == 0 || !isfinite(x)) return x;
  return copysign(__vcc_exp(__vcc_product(__vcc_log(fabs(x)), 1.0 / 3, 1.850371707708594e-17), 0), x);
}

/* Trigonometry. x is a number of quarter turns plus the result, which is at most pi/4 in size. */
struct __vcc_angle { double rest; int quarters; };

/* Payne and Hanek's method: of the bits of 2/pi, only 192 bear on x * 2/pi modulo 4. */
static inline __device__ __noinline__ __vcc_angle __vcc_reduce_huge(double x) {
  static const unsigned long long two_over_pi[] = {
      0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
      0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
      0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  if (!isfinite(x)) return {x - x, 0};
  unsigned long long bits = __double_as_longlong(x), m = bits << 12 >> 12 | 1ULL << 52, window[3];
  int first = (int)(bits >> 52 & 2047) - 1075 + 62, shift = first & 63;
#pragma unroll
  for (int i = 0; i < 3; i++) window[i] = two_over_pi[first / 64 + i] << shift | two_over_pi[first / 64 + i + 1] >> 1 >> (63 - shift);
  unsigned long long carried = __umul64hi(m, window[2]), middle = m * window[1] + carried;
  unsigned long long top = m * window[0] + __umul64hi(m, window[1]) + (middle < carried);
  unsigned long long high = top << 2 | middle >> 62, low = middle << 2;
  int is_over_half = high >> 63, quarters = (int)(top >> 62) + is_over_half;
  if (is_over_half) high = ~high, low = ~low;
  __vcc_sum turn = __vcc_exact_sum((double)(high >> 11) * 0x1p-53, fma((double)low, 0x1p-128, (double)(high & 2047) * 0x1p-64));
  __vcc_sum angle = __vcc_product(turn, 1.5707963267948966, 6.123233995736766e-17);
  double rest = angle.high + angle.low;
  return {is_over_half != (x < 0) ? -rest : rest, x < 0 ? -quarters : quarters};
}

__VCC_STEP __vcc_angle __vcc_reduce(double x) {
  if (!(fabs(x) < 0x1p30)) return __vcc_reduce_huge(x);
  double n = rint(x * 0.6366197723675814);
  return {fma(n, 1.4973849048591698e-33, fma(n, -6.123233995736766e-17, fma(n, -1.5707963267948966, x))), (int)n};
}

/* The sine of the angle, after turning it by more quarters. */
__VCC_MATH __vcc_sum __vcc_sine(__vcc_angle angle, int more) {
  double r = angle.rest, z = __dmul_rn(r, r), p, sign = angle.quarters + more & 2 ? -1.0 : 1.0;
  if (angle.quarters + more & 1) {
    p = fma(z, fma(z, fma(z, 1.0 / 20922789888000, -1.0 / 87178291200), 1.0 / 479001600), -1.0 / 3628800);
    p = fma(z, fma(z, fma(z, p, 1.0 / 40320), -1.0 / 720), 1.0 / 24);
    __vcc_sum start = __vcc_exact_sum(1, -0.5 * z);
    return __vcc_exact_sum(sign * start.high, sign * fma(z * z, p, fma(-0.5, fma(r, r, -z), start.low)));
  }
  p = fma(z, fma(z, fma(z, 1.0 / 355687428096000, -1.0 / 1307674368000), 1.0 / 6227020800), -1.0 / 39916800);
  p = fma(z, fma(z, fma(z, fma(z, p, 1.0 / 362880), -1.0 / 5040), 1.0 / 120), -1.0 / 6);
  return __vcc_exact_sum(sign * r, sign * r * z * p);
}

__VCC_MATH double sin(double x) { return x == 0 ? x : __vcc_sine(__vcc_reduce(x), 0).high; }
__VCC_MATH double cos(double x) { return __vcc_sine(__vcc_reduce(x), 1).high; }
__VCC_MATH void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }

__VCC_MATH double tan(double x) {
  __vcc_angle angle = __vcc_reduce(x);
  __vcc_sum ratio = __vcc_quotient(__vcc_sine(angle, 0), __vcc_sine(angle, 1));
  return x == 0 ? x : ratio.high + ratio.low;
}

/* The angle of (x, y), where x and y are not negative, not both zero and of ordinary size, taken from 0 or from pi. */
__VCC_MATH double __vcc_angle_of(__vcc_sum y, __vcc_sum x, bool from_pi) {
  bool is_steep = y.high > x.high;
  __vcc_sum t = is_steep ? __vcc_quotient(x, y) : __vcc_quotient(y, x);
  double z = t.high * t.high, p = fma(z, fma(z, -1.1832505417555692e-05, 0.0001368724853148122), -0.00075184725269738216);
  p = fma(z, fma(z, fma(z, p, 0.0026229778919060892), -0.006575683344151699), 0.012756172907694298);
  p = fma(z, fma(z, fma(z, p, -0.020238706986393514), 0.027567942297344678), -0.033750132001619734);
  p = fma(z, fma(z, fma(z, p, 0.038726402140426323), -0.04308119655330471), 0.04752086773576656);
  p = fma(z, fma(z, fma(z, p, -0.052612657357094542), 0.058820749563712943), -0.066666364357776925);
  p = fma(z, fma(z, fma(z, p, 0.076923053546786552), -0.090909089695574027), 0.11111111107234799);
  p = fma(z, fma(z, fma(z, p, -0.14285714285648404), 0.19999999999999554), -0.33333333333333331);
  double quarters = is_steep ? 1 : from_pi ? 2 : 0, sign = is_steep != from_pi ? -1 : 1;
  __vcc_sum sum = __vcc_exact_sum(quarters * 1.5707963267948966, sign * t.high);
  return sum.high + fma(sign, fma(t.high * z, p, t.low / (1 + z)), fma(quarters, 6.123233995736766e-17, sum.low));
}

__VCC_MATH double atan2(double y, double x) {
  if (isnan(x) || isnan(y)) return x + y;
  double up = fabs(y), across = fabs(x), larger = fmax(up, across), scale = larger < 0x1p-500 ? 0x1p600 : 1.0;
  if (isinf(larger)) up = isinf(up), across = isinf(across);
  return copysign(__vcc_angle_of({up * scale, 0}, {larger == 0 ? 1 : across * scale, 0}, signbit(x)), y);
}

/* The square root of 1 - x^2. */
__VCC_STEP __vcc_sum __vcc_other_side(double x) {
  __vcc_sum sum = __vcc_exact_sum(1, x), square = __vcc_product(__vcc_exact_sum(1, -x), sum.high, sum.low);
  double root = sqrt(square.high);
  return {root, root == 0 ? 0.0 : (fma(-root, root, square.high) + square.low) / (2 * root)};
}

__VCC_MATH double atan(double x) { return atan2(x, 1.0); }
__VCC_MATH double asin(double x) { return copysign(__vcc_angle_of({fabs(x), 0}, __vcc_other_side(x), false), x); }
__VCC_MATH double acos(double x) { return __vcc_angle_of(__vcc_other_side(x), {fabs(x), 0}, signbit(x)); }

/* Floats. Adding 1.5 * 2^23 rounds to an integer, which is then the low bits. */
__VCC_MATH float expf(float x) {
  float biased = __fadd_rn(fminf(fmaxf(x * 1.44269502f, -126.0f), 127.0f), 0x1.8p23f + 127);
  float rest = fmaf(x, 1.92596303e-08f, fmaf(x, 1.44269502f, __fsub_rn(0x1.8p23f + 127, biased)));
  return __fmul_rn(__vcc_exp2_normal(rest), __uint_as_float(__float_as_uint(biased) << 23));
}

/* With x = 2^k * (1 + f) and s = f / (2 + f), log(1 + f) is f - f^2/2 + s * (f^2/2 + 2s^2/3 + 2s^4/5 + …). */
__VCC_MATH float logf(float x) {
  bool is_tiny = x < 0x1p-126f;
  int bits = __float_as_int(is_tiny ? x * 0x1p23f : x), exponent = bits - 0x3f3504f3 & ~0x7fffff;
  float k = fmaf((float)exponent, 0x1p-23f, is_tiny ? -23.0f : 0.0f), f = __int_as_float(bits - exponent) - 1;
  float s = __fdividef(f, 2 + f), z = s * s, half_square = 0.5f * f * f;
  float series = fmaf(z, fmaf(z, fmaf(z, fmaf(z, 2.0f / 9, 2.0f / 7), 2.0f / 5), 2.0f / 3), half_square);
  float result = fmaf(k, 0.693147182f, f + fmaf(s, series, fmaf(k, -1.90465421e-09f, -half_square)));
  return x > 0 && x < __builtin_inff() ? result : __log2f(x);
}

__VCC_MATH float tanhf(float x) {
  if (fabsf(x) >= 0.8f) return copysignf(1 - __fdividef(2.0f, __vcc_exp2_normal(fminf(fabsf(x), 10.0f) * 2.88539004f) + 1), x);
  float z = x * x, p = fmaf(z, fmaf(z, fmaf(z, -0.000634542236f, 0.00298704542f), -0.00862106362f), 0.0218177611f);
  return copysignf(fmaf(x * z, fmaf(z, fmaf(z, fmaf(z, p, -0.0539628827f), 0.133333121f), -0.333333332f), x), x);
}

/* From 1 upward, the polynomial is the binary logarithm of erfc. */
__VCC_MATH float erff(float x) {
  if (fabsf(x) >= 1) {
    float t = fminf(fabsf(x), 4.0f) - 1, q = fmaf(t, fmaf(t, fmaf(t, 2.36191023e-06f, -4.7552428e-05f), 0.000462008034f), -0.0029637298f);
    q = fmaf(t, fmaf(t, fmaf(t, fmaf(t, fmaf(t, q, 0.0145392037f), -0.0599811144f), -1.21634303f), -3.80722561f), -2.66841669f);
    return copysignf(1 - __vcc_exp2_normal(q), x);
  }
  float z = x * x, p = fmaf(z, fmaf(z, fmaf(z, 7.87587506e-05f, -0.000801686429f), 0.00518908742f), -0.026854212f);
  return fmaf(x, fmaf(z, fmaf(z, fmaf(z, p, 0.112835947f), -0.376126267f), 0.128379166f), x);
}

__VCC_MATH float __vcc_sinef(float x, int more) {
  float n = rintf(x * 0.636619772f), r = fmaf(n, 1.71512451e-15f, fmaf(n, 4.37113883e-08f, fmaf(n, -1.57079637f, x)));
  int quarters = (int)n;
  if (fabsf(x) > 0x1p16f) {
    __vcc_angle angle = __vcc_reduce_huge(x);
    r = (float)angle.rest, quarters = angle.quarters;
  }
  float z = r * r;
  float sine = fmaf(r * z, fmaf(z, fmaf(z, fmaf(z, 1.0f / 362880, -1.0f / 5040), 1.0f / 120), -1.0f / 6), r);
  float cosine = fmaf(z, fmaf(z, fmaf(z, fmaf(z, fmaf(z, -1.0f / 3628800, 1.0f / 40320), -1.0f / 720), 1.0f / 24), -0.5f), 1.0f);
  float result = quarters + more & 1 ? cosine : sine;
  return quarters + more & 2 ? -result : result;
}

__VCC_MATH float sinf(float x) { return x == 0 ? x : __vcc_sinef(x, 0); }
__VCC_MATH float cosf(float x) { return __vcc_sinef(x, 1); }
__VCC_MATH float tanf(float x) { return x == 0 ? x : sinf(x) / cosf(x); }
__VCC_MATH void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
__VCC_MATH void __sincosf(float x, float *sine, float *cosine) { *sine = __sinf(x), *cosine = __cosf(x); }
__VCC_MATH float roundf(float x) { return truncf(__fadd_rz(x, copysignf(0.5f, x))); }
__VCC_MATH float modff(float x, float *whole) { return *whole = truncf(x), copysignf(isinf(x) ? 0.0f : x - *whole, x); }
__VCC_MATH float ldexpf(float x, int exponent) { return (float)ldexp((double)x, exponent); }
__VCC_MATH float frexpf(float x, int *exponent) { return (float)frexp((double)x, exponent); }
__VCC_MATH long lround(double x) { return (long)round(x); }
__VCC_MATH long lroundf(float x) { return (long)roundf(x); }

__VCC_MATH float exp10f(float x) { return (float)exp10((double)x); }
__VCC_MATH float expm1f(float x) { return (float)expm1((double)x); }
__VCC_MATH float log2f(float x) { return (float)log2((double)x); }
__VCC_MATH float log10f(float x) { return (float)log10((double)x); }
__VCC_MATH float log1pf(float x) { return (float)log1p((double)x); }
__VCC_MATH float sinhf(float x) { return (float)sinh((double)x); }
__VCC_MATH float coshf(float x) { return (float)cosh((double)x); }
__VCC_MATH float cbrtf(float x) { return (float)cbrt((double)x); }
__VCC_MATH float asinf(float x) { return (float)asin((double)x); }
__VCC_MATH float acosf(float x) { return (float)acos((double)x); }
__VCC_MATH float atanf(float x) { return (float)atan((double)x); }
__VCC_MATH float powf(float x, float y) { return (float)pow((double)x, (double)y); }
__VCC_MATH float atan2f(float x, float y) { return (float)atan2((double)x, (double)y); }
__VCC_MATH float hypotf(float x, float y) { return (float)hypot((double)x, (double)y); }
__VCC_MATH float fmodf(float x, float y) { return (float)fmod((double)x, (double)y); }
__VCC_MATH float fdimf(float x, float y) { return (float)fdim((double)x, (double)y); }

__VCC_MATH float exp(float x) { return expf(x); }
__VCC_MATH float exp2(float x) { return exp2f(x); }
__VCC_MATH float log(float x) { return logf(x); }
__VCC_MATH float log2(float x) { return log2f(x); }
__VCC_MATH float log10(float x) { return log10f(x); }
__VCC_MATH float sin(float x) { return sinf(x); }
__VCC_MATH float cos(float x) { return cosf(x); }
__VCC_MATH float tan(float x) { return tanf(x); }
__VCC_MATH float tanh(float x) { return tanhf(x); }
__VCC_MATH float round(float x) { return roundf(x); }
__VCC_MATH float pow(float x, float y) { return powf(x, y); }
__VCC_MATH float atan2(float x, float y) { return atan2f(x, y); }
__VCC_MATH float fmod(float x, float y) { return fmodf(x, y); }
__VCC_MATH double pow(double x, int n) { return pow(x, (double)n); }
__VCC_MATH float pow(float x, int n) { return (float)pow((double)x, (double)n); }
