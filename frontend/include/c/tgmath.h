/* C17 7.25: Type-generic math. */
#ifndef __TGMATH_H
#define __TGMATH_H

#include <complex.h>
#include <math.h>

/* A value of the type that an argument selects: an integer counts as a double. */
#define __TG_TYPE(x) \
  _Generic((x), float: 0.0f, long double: 0.0L, float _Complex: (float _Complex)0, \
           double _Complex: (double _Complex)0, long double _Complex: (long double _Complex)0, default: 0.0)
#define __TG_REAL(name, type) _Generic(type, float: name##f, long double: name##l, default: name)
#define __TG_ANY(name, complex_name, type) \
  _Generic(type, float: name##f, long double: name##l, float _Complex: complex_name##f, \
           double _Complex: complex_name, long double _Complex: complex_name##l, default: name)

#define acos(x) __TG_ANY(acos, cacos, __TG_TYPE(x))(x)
#define asin(x) __TG_ANY(asin, casin, __TG_TYPE(x))(x)
#define atan(x) __TG_ANY(atan, catan, __TG_TYPE(x))(x)
#define acosh(x) __TG_ANY(acosh, cacosh, __TG_TYPE(x))(x)
#define asinh(x) __TG_ANY(asinh, casinh, __TG_TYPE(x))(x)
#define atanh(x) __TG_ANY(atanh, catanh, __TG_TYPE(x))(x)
#define cos(x) __TG_ANY(cos, ccos, __TG_TYPE(x))(x)
#define sin(x) __TG_ANY(sin, csin, __TG_TYPE(x))(x)
#define tan(x) __TG_ANY(tan, ctan, __TG_TYPE(x))(x)
#define cosh(x) __TG_ANY(cosh, ccosh, __TG_TYPE(x))(x)
#define sinh(x) __TG_ANY(sinh, csinh, __TG_TYPE(x))(x)
#define tanh(x) __TG_ANY(tanh, ctanh, __TG_TYPE(x))(x)
#define exp(x) __TG_ANY(exp, cexp, __TG_TYPE(x))(x)
#define log(x) __TG_ANY(log, clog, __TG_TYPE(x))(x)
#define sqrt(x) __TG_ANY(sqrt, csqrt, __TG_TYPE(x))(x)
#define fabs(x) __TG_ANY(fabs, cabs, __TG_TYPE(x))(x)
#define pow(x, y) __TG_ANY(pow, cpow, __TG_TYPE(x) + __TG_TYPE(y))(x, y)
#define carg(x) __TG_ANY(carg, carg, __TG_TYPE(x))(x)
#define cimag(x) __TG_ANY(cimag, cimag, __TG_TYPE(x))(x)
#define conj(x) __TG_ANY(conj, conj, __TG_TYPE(x))(x)
#define cproj(x) __TG_ANY(cproj, cproj, __TG_TYPE(x))(x)
#define creal(x) __TG_ANY(creal, creal, __TG_TYPE(x))(x)
#define cbrt(x) __TG_REAL(cbrt, __TG_TYPE(x))(x)
#define ceil(x) __TG_REAL(ceil, __TG_TYPE(x))(x)
#define erf(x) __TG_REAL(erf, __TG_TYPE(x))(x)
#define erfc(x) __TG_REAL(erfc, __TG_TYPE(x))(x)
#define exp2(x) __TG_REAL(exp2, __TG_TYPE(x))(x)
#define expm1(x) __TG_REAL(expm1, __TG_TYPE(x))(x)
#define floor(x) __TG_REAL(floor, __TG_TYPE(x))(x)
#define ilogb(x) __TG_REAL(ilogb, __TG_TYPE(x))(x)
#define lgamma(x) __TG_REAL(lgamma, __TG_TYPE(x))(x)
#define llrint(x) __TG_REAL(llrint, __TG_TYPE(x))(x)
#define llround(x) __TG_REAL(llround, __TG_TYPE(x))(x)
#define log10(x) __TG_REAL(log10, __TG_TYPE(x))(x)
#define log1p(x) __TG_REAL(log1p, __TG_TYPE(x))(x)
#define log2(x) __TG_REAL(log2, __TG_TYPE(x))(x)
#define logb(x) __TG_REAL(logb, __TG_TYPE(x))(x)
#define lrint(x) __TG_REAL(lrint, __TG_TYPE(x))(x)
#define lround(x) __TG_REAL(lround, __TG_TYPE(x))(x)
#define nearbyint(x) __TG_REAL(nearbyint, __TG_TYPE(x))(x)
#define rint(x) __TG_REAL(rint, __TG_TYPE(x))(x)
#define round(x) __TG_REAL(round, __TG_TYPE(x))(x)
#define tgamma(x) __TG_REAL(tgamma, __TG_TYPE(x))(x)
#define trunc(x) __TG_REAL(trunc, __TG_TYPE(x))(x)
#define frexp(x, y) __TG_REAL(frexp, __TG_TYPE(x))(x, y)
#define ldexp(x, y) __TG_REAL(ldexp, __TG_TYPE(x))(x, y)
#define nexttoward(x, y) __TG_REAL(nexttoward, __TG_TYPE(x))(x, y)
#define scalbn(x, y) __TG_REAL(scalbn, __TG_TYPE(x))(x, y)
#define scalbln(x, y) __TG_REAL(scalbln, __TG_TYPE(x))(x, y)
#define atan2(x, y) __TG_REAL(atan2, __TG_TYPE(x) + __TG_TYPE(y))(x, y)
#define copysign(x, y) __TG_REAL(copysign, __TG_TYPE(x) + __TG_TYPE(y))(x, y)
#define fdim(x, y) __TG_REAL(fdim, __TG_TYPE(x) + __TG_TYPE(y))(x, y)
#define fmax(x, y) __TG_REAL(fmax, __TG_TYPE(x) + __TG_TYPE(y))(x, y)
#define fmin(x, y) __TG_REAL(fmin, __TG_TYPE(x) + __TG_TYPE(y))(x, y)
#define fmod(x, y) __TG_REAL(fmod, __TG_TYPE(x) + __TG_TYPE(y))(x, y)
#define hypot(x, y) __TG_REAL(hypot, __TG_TYPE(x) + __TG_TYPE(y))(x, y)
#define nextafter(x, y) __TG_REAL(nextafter, __TG_TYPE(x) + __TG_TYPE(y))(x, y)
#define remainder(x, y) __TG_REAL(remainder, __TG_TYPE(x) + __TG_TYPE(y))(x, y)
#define remquo(x, y, quotient) __TG_REAL(remquo, __TG_TYPE(x) + __TG_TYPE(y))(x, y, quotient)
#define fma(x, y, z) __TG_REAL(fma, __TG_TYPE(x) + __TG_TYPE(y) + __TG_TYPE(z))(x, y, z)

#endif
