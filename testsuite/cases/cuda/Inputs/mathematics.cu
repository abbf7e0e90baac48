// A kernel for each mathematical function, which applies it to one pair of arguments in each thread.

#define KERNEL(name, type, call) \
  extern "C" __global__ void name(type *x, const type *y, unsigned count) { \
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x; \
    if (i < count) x += i, y += i, *x = call; \
  }
#define UNARY(name) KERNEL(test_##name, double, name(*x)) KERNEL(test_##name##f, float, name##f(*x))
#define BINARY(name) KERNEL(test_##name, double, name(*x, *y)) KERNEL(test_##name##f, float, name##f(*x, *y))

UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
UNARY(sqrt) UNARY(cbrt) UNARY(round)
BINARY(pow) BINARY(atan2) BINARY(hypot) BINARY(fmod)
KERNEL(test_erff, float, erff(*x))
