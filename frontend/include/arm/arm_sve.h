/* ACLE: the Scalable Vector Extension. The intrinsics are built in; the pragma makes their names visible. */
#ifndef __ARM_SVE_H
#define __ARM_SVE_H

#ifndef __aarch64__
#error "<arm_sve.h> needs an AArch64 target, such as --target=aarch64-linux-gnu"
#endif

#include <arm_vector_types.h>
#include <stdbool.h>

/* Names a scalable vector type, and the tuples of two, three and four of it. */
#define __SVE_TYPES(built_in, element) \
  typedef built_in sv##element##_t; \
  typedef __clang_sv##element##x2_t sv##element##x2_t; \
  typedef __clang_sv##element##x3_t sv##element##x3_t; \
  typedef __clang_sv##element##x4_t sv##element##x4_t;

__SVE_TYPES(__SVInt8_t, int8)
__SVE_TYPES(__SVInt16_t, int16)
__SVE_TYPES(__SVInt32_t, int32)
__SVE_TYPES(__SVInt64_t, int64)
__SVE_TYPES(__SVUint8_t, uint8)
__SVE_TYPES(__SVUint16_t, uint16)
__SVE_TYPES(__SVUint32_t, uint32)
__SVE_TYPES(__SVUint64_t, uint64)
__SVE_TYPES(__SVFloat16_t, float16)
__SVE_TYPES(__SVFloat32_t, float32)
__SVE_TYPES(__SVFloat64_t, float64)
__SVE_TYPES(__SVBfloat16_t, bfloat16)

typedef __SVBool_t svbool_t;
typedef __clang_svboolx2_t svboolx2_t;
typedef __clang_svboolx4_t svboolx4_t;
typedef __SVCount_t svcount_t;

enum svpattern {
  SV_POW2, SV_VL1, SV_VL2, SV_VL3, SV_VL4, SV_VL5, SV_VL6, SV_VL7, SV_VL8,
  SV_VL16, SV_VL32, SV_VL64, SV_VL128, SV_VL256,
  SV_MUL4 = 29, SV_MUL3, SV_ALL
};

enum svprfop {
  SV_PLDL1KEEP, SV_PLDL1STRM, SV_PLDL2KEEP, SV_PLDL2STRM, SV_PLDL3KEEP, SV_PLDL3STRM,
  SV_PSTL1KEEP = 8, SV_PSTL1STRM, SV_PSTL2KEEP, SV_PSTL2STRM, SV_PSTL3KEEP, SV_PSTL3STRM
};

#pragma vcc catalogue sve

#endif
