/* What every CUDA source sees without an include. The functions that are instructions come from the catalogue. */
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __noinline__ __attribute__((noinline))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __grid_constant__
#define NULL __null

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
typedef long clock_t;

#include <vcc_cuda_vectors.h>

/* Intrinsics return these without the source naming them. */
struct __align__(8) float2 { float x, y; };
struct uint3 { unsigned x, y, z; };
struct dim3 { unsigned x, y, z; };

/* In CUDA's own headers these two are classes whose operators do what the arithmetic types do by themselves. */
typedef _Float16 __half;
typedef __bf16 __nv_bfloat16;
struct __align__(4) __half2 { __half x, y; };
struct __align__(4) __nv_bfloat162 { __nv_bfloat16 x, y; };

#define threadIdx (__vcc_tid())
#define blockIdx (__vcc_ctaid())
#define blockDim (__vcc_ntid())
#define gridDim (__vcc_nctaid())
#define warpSize 32

#define memcpy __builtin_memcpy
#define memset __builtin_memset
extern "C" __device__ void *malloc(size_t);
extern "C" __device__ void free(void *);

#include <vcc_cuda_math.h>
