// RUN: %vcc --describe 'svpext_lane_c8*' | FileCheck %s
// CHECK: svbool_t svpext_lane_c8(svcount_t, uint64_t)
// CHECK-NEXT: argument 2 a constant: 0 to 3
// CHECK-NEXT: flags --target=aarch64-linux-gnu -march=armv9-a+sve2p1
// CHECK: pext p0.b, pn8[3]
// CHECK: svboolx2_t svpext_lane_c8_x2(svcount_t, uint64_t)

// RUN: %vcc --describe svbfdot_f32 | FileCheck --check-prefix=BOTH %s
// BOTH: -march=armv8.2-a+sve+bf16

// RUN: %vcc --target=arm-linux-gnueabihf --describe vqdmulhq_s16 | FileCheck --check-prefix=ARM %s
// ARM: -mfpu=neon
// ARM-NEXT: instruction vqdmulh.s16 q0, q0, q1

// RUN: %vcc --describe _mm256_add_ps | FileCheck --check-prefix=X86 %s
// X86: -mavx
// X86-NEXT: instruction vaddps

// The type names are the vendor's, and neither copies nor the ends of a range hide the instruction.
// RUN: %vcc --describe _mm_shuffle_epi32 | FileCheck --check-prefix=SHUFFLE %s
// SHUFFLE: __m128i _mm_shuffle_epi32(__m128i, int)
// SHUFFLE: instruction pshufd $27, %xmm0, %xmm0
// SHUFFLE-NOT: pshufd
// RUN: %vcc --describe '_mm256_fmadd_p[sd]' | FileCheck --check-prefix=FUSED %s
// FUSED: __m256d _mm256_fmadd_pd(__m256d, __m256d, __m256d)
// FUSED: instruction vfmadd{{[0-9]+}}pd
// FUSED: instruction vfmadd{{[0-9]+}}ps
// RUN: %vcc --describe vshrq_n_u8 | FileCheck --check-prefix=SHIFT %s
// SHIFT: instruction ushr

// RUN: %vcc --target=nvptx64-nvidia-cuda --describe __float22half2_rn | FileCheck --check-prefix=CUDA %s
// CUDA-COUNT-2: cvt.rn.f16.f32

// RUN: not %vcc --describe vaddq_s33 2>&1 | FileCheck --check-prefix=NONE %s
// NONE: error: no intrinsic matches 'vaddq_s33'; did you mean 'vaddq_s32'?
