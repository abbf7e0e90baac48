// A FIR filter, four samples at a time, for three CPUs and a GPU. In this folder:
//   vcc --watch -p . --show-asm

#ifndef TAPS
#define TAPS 4
#endif

#ifdef __CUDA_ARCH__
#define KERNEL extern "C" __global__
#define FIRST (blockIdx.x * blockDim.x + threadIdx.x)
#define STRIDE (gridDim.x * blockDim.x)
#else
#define KERNEL
#define FIRST 0
#define STRIDE 1
#endif

typedef float quad __attribute__((vector_size(16), aligned(4)));

const int taps = TAPS;

// `in` holds TAPS - 1 samples more than `out`.
KERNEL void filter(quad *out, const float *in, const quad *weights, long quads) {
  quad w[TAPS];
#pragma unroll
  for (int t = 0; t < TAPS; t++) w[t] = weights[t];

  for (long i = FIRST; i < quads; i += STRIDE) {
    const float *window = in + 4 * i;
    quad sum = {0};
#pragma unroll
    for (int t = 0; t < TAPS; t++)
      sum += w[t] * *(const quad *)(window + t);
    out[i] = sum;
  }
}
