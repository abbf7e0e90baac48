// An intrinsic that goes through generic IR comes back as the instruction written, or a cheaper one.
// RUN: %vcc -O2 -mavx2 -mfma -S -o - %s | FileCheck %s
// RUN: %vcc -O2 -DBASELINE -S -o - %s | FileCheck %s --check-prefix=SSE2
#include <immintrin.h>

#ifdef BASELINE
// Without VEX, only an aligned load may be folded.
// SSE2-LABEL: aligned:
// SSE2: paddd (%rdi), %xmm0
__m128i aligned(__m128i a, __m128i *p) { return _mm_add_epi32(a, _mm_load_si128(p)); }
// SSE2-LABEL: unaligned:
// SSE2-NOT: paddd (%rdi)
// SSE2: ret
__m128i unaligned(__m128i a, __m128i *p) { return _mm_add_epi32(a, _mm_loadu_si128(p)); }
// SSE2-LABEL: byte_shift:
// SSE2: psrldq $3, %xmm0
// SSE2-NEXT: ret
__m128i byte_shift(__m128i a) { return _mm_srli_si128(a, 3); }
#else
// CHECK-LABEL: folded:
// CHECK: vpaddd (%rdi), %ymm0, %ymm0
// CHECK-NEXT: ret
__m256i folded(__m256i a, __m256i *p) { return _mm256_add_epi32(a, _mm256_loadu_si256(p)); }
// CHECK-LABEL: shift:
// CHECK: vpslld $7, %ymm0, %ymm0
// CHECK-NEXT: ret
__m256i shift(__m256i a) { return _mm256_slli_epi32(a, 7); }
// CHECK-LABEL: window:
// CHECK: vpalignr $5, %ymm1, %ymm0, %ymm0
// CHECK-NEXT: ret
__m256i window(__m256i a, __m256i b) { return _mm256_alignr_epi8(a, b, 5); }
// CHECK-LABEL: interleave:
// CHECK: vpunpckhwd %ymm1, %ymm0, %ymm0
// CHECK-NEXT: ret
__m256i interleave(__m256i a, __m256i b) { return _mm256_unpackhi_epi16(a, b); }
// CHECK-LABEL: halves:
// CHECK: vperm2i128 $49, %ymm1, %ymm0, %ymm0
// CHECK-NEXT: ret
__m256i halves(__m256i a, __m256i b) { return _mm256_permute2x128_si256(a, b, 0x31); }
// CHECK-LABEL: broadcast:
// CHECK: vbroadcastss (%rdi), %ymm{{[0-9]+}}
// CHECK-NEXT: vfnmadd
// CHECK-NEXT: ret
__m256 broadcast(__m256 a, __m256 b, float *p) { return _mm256_fnmadd_ps(_mm256_set1_ps(*p), b, a); }
// CHECK-LABEL: widen:
// CHECK: vpmovzxbd (%rdi), %ymm0
// CHECK-NEXT: ret
__m256i widen(__m128i *p) { return _mm256_cvtepu8_epi32(_mm_loadl_epi64(p)); }
// CHECK-LABEL: store_high:
// CHECK: vextracti128 $1, %ymm0, (%rdi)
// CHECK-NEXT: vzeroupper
void store_high(__m256i a, __m128i *p) { _mm_storeu_si128(p, _mm256_extracti128_si256(a, 1)); }
#endif
