// Float constants are exact upper-case bit patterns, and the address of a device variable in an
// initialiser is wrapped in generic().
// RUN: %vcc --target=nvptx64-nvidia-cuda -march=sm_90 -O2 -S -o %t.ptx %s
// RUN: FileCheck %s < %t.ptx
// RUN: ptxas -arch=sm_90 -o %t.cubin %t.ptx

// CHECK-DAG: generic(table)+8
__device__ int table[4] = {1, 2, 3, 4};
__device__ int *third = &table[2];

extern "C" __global__ void scale(float *f, double *d, _Float16 *h, __bf16 *b) {
  // CHECK-DAG: 0f3DCCCCCD
  f[threadIdx.x] *= 0.1f;
  // CHECK-DAG: 0d3FB999999999999A
  d[threadIdx.x] *= 0.1;
  // CHECK-DAG: 0x2E66
  h[threadIdx.x] *= (_Float16)0.1;
  // CHECK-DAG: 0x3DCD
  b[threadIdx.x] *= (__bf16)0.1;
}
