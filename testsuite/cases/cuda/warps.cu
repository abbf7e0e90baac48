// Barriers, votes, shuffles and atomics over two warps.
// RUN: LAUNCH="1 64" %execute-ptx %s

#define CHECK(c) do { if (!(c)) atomicMax(status, __LINE__); } while (0)
#define ALL 0xffffffffu

__device__ unsigned long long wide;
__device__ float sum;
__device__ unsigned lock, guarded;

extern "C" __global__ void test(int *status) {
  const int t = threadIdx.x, lane = t % warpSize;
  __shared__ int low, ring;
  if (t == 0) low = 1000, ring = 0;
  CHECK(__syncthreads_count(t % 4 == 1) == 16);
  CHECK(__syncthreads_or(t == 40) && !__syncthreads_and(t));
  CHECK(__ballot_sync(ALL, lane < 3) == 7);
  CHECK(__any_sync(ALL, t == 5) == (t < 32));
  CHECK(__match_any_sync(ALL, lane / 16) == (lane < 16 ? 0xffffu : 0xffff0000u));
  CHECK(__shfl_sync(ALL, t, 3, 8) == t / 8 * 8 + 3);
  CHECK(__shfl_up_sync(ALL, t, 2) == (lane < 2 ? t : t - 2));
  CHECK(__shfl_down_sync(ALL, t * 0.1, 1, 16) == (t % 16 == 15 ? t : t + 1) * 0.1);
  CHECK(__shfl_xor_sync(ALL, (long long)t << 40, 5) == (long long)(t ^ 5) << 40);
  CHECK(__shfl_xor_sync(ALL, __int2half_rn(t), 1) == (t ^ 1));
  if (lane & 1) CHECK(__shfl_sync(0xaaaaaaaa, t, 1) == t - lane + 1);
#if __CUDA_ARCH__ >= 800
  CHECK(__reduce_add_sync(ALL, lane) == 496);
  CHECK(__reduce_min_sync(ALL, -lane) == -31);
#endif

  atomicMin(&low, 50 - t);
  atomicInc((unsigned *)&ring, 9);
  atomicOr(&wide, 1ULL << t);
  atomicAdd(&sum, 0.5f);
  while (atomicCAS(&lock, 0, 1)) {}
  __threadfence();
  *(volatile unsigned *)&guarded += 2;
  __threadfence();
  atomicExch(&lock, 0);
  __syncthreads();
  CHECK(low == -13 && ring == 4 && wide == ~0ULL && sum == 32 && guarded == 128);
}
