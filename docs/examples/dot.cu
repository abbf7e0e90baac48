// A dot product that sums within each warp and then adds atomically.
//   vcc --target=nvptx64-nvidia-cuda -march=sm_90 -O2 -S dot.cu

extern "C" __global__ void dot(const float *__restrict__ x, const float *__restrict__ y, int size, float *result) {
  float sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x) sum += x[i] * y[i];
#pragma unroll
  for (int offset = warpSize / 2; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x % warpSize == 0) atomicAdd(result, sum);
}
