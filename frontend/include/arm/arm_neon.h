/* ACLE: Advanced SIMD. The intrinsics are built in; the pragma makes their names visible. */
#ifndef __ARM_NEON_H
#define __ARM_NEON_H

#if !defined(__aarch64__) && !defined(__arm__)
#error "<arm_neon.h> needs an Arm target, such as --target=aarch64-linux-gnu"
#endif

#include <arm_vector_types.h>

#ifdef __aarch64__
typedef uint8_t poly8_t;
typedef uint16_t poly16_t;
typedef uint64_t poly64_t;
typedef __uint128_t poly128_t;
#else
typedef int8_t poly8_t;
typedef int16_t poly16_t;
typedef int64_t poly64_t;
#endif

__NEON_TYPES(__neon_polyvector_type__, poly8, 8)
__NEON_TYPES(__neon_polyvector_type__, poly8, 16)
__NEON_TYPES(__neon_polyvector_type__, poly16, 4)
__NEON_TYPES(__neon_polyvector_type__, poly16, 8)
__NEON_TYPES(__neon_polyvector_type__, poly64, 1)
__NEON_TYPES(__neon_polyvector_type__, poly64, 2)

#pragma vcc catalogue neon

#endif
