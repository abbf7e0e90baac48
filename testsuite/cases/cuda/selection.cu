// State spaces are inferred, aligned vectors move in one instruction, and small arrays stay in registers.
// RUN: %vcc -march=sm_90 -O2 -S %s -o %t.ptx && ptxas -arch=sm_90 %t.ptx -o /dev/null
// RUN: FileCheck %s --implicit-check-not=.local < %t.ptx

// CHECK: .version 7.8
// CHECK: .target sm_90
// CHECK-DAG: .const .align {{4|8}} .b8 gains[8] = {0, 0, 128, 63, 0, 0, 0, 128};
// CHECK-DAG: .u64 links[3] = {generic(gains)+4, 7, twice};
// CHECK-DAG: .u8 tight[9] = {1, 0xFF(generic(gains)), 0xFF00(generic(gains)),
__constant__ float gains[2] = {1.0f, -0.0f};
extern "C" __device__ float twice(float x) { return x + x; }
struct Links { const float *gain; long tag; float (*apply)(float); };
__device__ Links links = {gains + 1, 7, twice};
struct __attribute__((packed)) Tight { char tag; const float *gain; };
__device__ Tight tight = {1, gains};

// CHECK-LABEL: .entry _Z5scaleP6float4PKS_(
// CHECK: .maxntid 128, 1, 1
// CHECK: ld.global.nc.v4.f32
// CHECK: ld.const.f32
// CHECK: st.global.v4.f32
__global__ void __launch_bounds__(128) scale(float4 *__restrict__ out, const float4 *__restrict__ in) {
  float4 v = in[threadIdx.x];
  float gain = gains[blockIdx.x];
  out[threadIdx.x] = make_float4(v.x * gain, v.y * gain, v.z * gain, v.w * gain);
}

// CHECK-LABEL: .entry _Z7reverseP6__half(
// CHECK: st.shared.b16
// CHECK: bar.sync 0;
// CHECK: ld.shared.b16
__global__ void reverse(__half *x) {
  __shared__ __half tile[32];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[31 - threadIdx.x];
}

// CHECK-LABEL: .entry specials(
// CHECK-DAG: 0f7FC00000
// CHECK-DAG: 0fFF800000
// CHECK-DAG: 0f00000001
// CHECK-DAG: 0d8000000000000000
// CHECK-DAG: 0x6800
// CHECK-DAG: 0x7F80
extern "C" __global__ void specials(volatile float *f, double *d, __half *h, __nv_bfloat16 *b) {
  *f = __builtin_nanf(""), *f = -__builtin_inff(), *f = 0x1p-149f;
  *d = -0.0, *h = 2049, *b = 1e39;
}
