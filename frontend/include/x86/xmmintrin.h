/* SSE. */
#ifndef __XMMINTRIN_H
#define __XMMINTRIN_H

#include <mmintrin.h>

#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

typedef float __m128 __attribute__((__vector_size__(16), __aligned__(16)));
typedef float __m128_u __attribute__((__vector_size__(16), __aligned__(1)));
typedef float __v4sf __attribute__((__vector_size__(16)));
typedef int __v4si __attribute__((__vector_size__(16)));
typedef unsigned int __v4su __attribute__((__vector_size__(16)));

#define _MM_ALIGN16 __attribute__((__aligned__(16)))
#define _MM_SHUFFLE(z, y, x, w) (((z) << 6) | ((y) << 4) | ((x) << 2) | (w))

#define _MM_TRANSPOSE4_PS(row0, row1, row2, row3)                                                 \
  do {                                                                                            \
    __m128 __low01 = _mm_unpacklo_ps((row0), (row1)), __high01 = _mm_unpackhi_ps((row0), (row1)); \
    __m128 __low23 = _mm_unpacklo_ps((row2), (row3)), __high23 = _mm_unpackhi_ps((row2), (row3)); \
    (row0) = _mm_movelh_ps(__low01, __low23);                                                     \
    (row1) = _mm_movehl_ps(__low23, __low01);                                                     \
    (row2) = _mm_movelh_ps(__high01, __high23);                                                   \
    (row3) = _mm_movehl_ps(__high23, __high01);                                                   \
  } while (0)

#define _MM_HINT_NTA 0
#define _MM_HINT_T2 1
#define _MM_HINT_T1 2
#define _MM_HINT_T0 3
#define _MM_HINT_ET1 6
#define _MM_HINT_ET0 7
#define _mm_prefetch(address, hint) _mm_prefetch((const void *)(address), hint)

/* The fields of MXCSR. */
#define _MM_EXCEPT_INVALID 0x0001U
#define _MM_EXCEPT_DENORM 0x0002U
#define _MM_EXCEPT_DIV_ZERO 0x0004U
#define _MM_EXCEPT_OVERFLOW 0x0008U
#define _MM_EXCEPT_UNDERFLOW 0x0010U
#define _MM_EXCEPT_INEXACT 0x0020U
#define _MM_EXCEPT_MASK 0x003fU
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(x) (_mm_setcsr((_mm_getcsr() & ~_MM_EXCEPT_MASK) | (x)))

#define _MM_MASK_INVALID 0x0080U
#define _MM_MASK_DENORM 0x0100U
#define _MM_MASK_DIV_ZERO 0x0200U
#define _MM_MASK_OVERFLOW 0x0400U
#define _MM_MASK_UNDERFLOW 0x0800U
#define _MM_MASK_INEXACT 0x1000U
#define _MM_MASK_MASK 0x1f80U
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(x) (_mm_setcsr((_mm_getcsr() & ~_MM_MASK_MASK) | (x)))

#define _MM_ROUND_NEAREST 0x0000U
#define _MM_ROUND_DOWN 0x2000U
#define _MM_ROUND_UP 0x4000U
#define _MM_ROUND_TOWARD_ZERO 0x6000U
#define _MM_ROUND_MASK 0x6000U
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(x) (_mm_setcsr((_mm_getcsr() & ~_MM_ROUND_MASK) | (x)))

#define _MM_FLUSH_ZERO_OFF 0x0000U
#define _MM_FLUSH_ZERO_ON 0x8000U
#define _MM_FLUSH_ZERO_MASK 0x8000U
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(x) (_mm_setcsr((_mm_getcsr() & ~_MM_FLUSH_ZERO_MASK) | (x)))

#define _m_pextrw _mm_extract_pi16
#define _m_pinsrw _mm_insert_pi16
#define _m_pmaxsw _mm_max_pi16
#define _m_pmaxub _mm_max_pu8
#define _m_pminsw _mm_min_pi16
#define _m_pminub _mm_min_pu8
#define _m_pmovmskb _mm_movemask_pi8
#define _m_pmulhuw _mm_mulhi_pu16
#define _m_pshufw _mm_shuffle_pi16
#define _m_maskmovq _mm_maskmove_si64
#define _m_pavgb _mm_avg_pu8
#define _m_pavgw _mm_avg_pu16
#define _m_psadbw _mm_sad_pu8

#include <emmintrin.h>

#endif
