/* The fixed vector types that <arm_neon.h> and <arm_sve.h> share. */
#ifndef __ARM_VECTOR_TYPES_H
#define __ARM_VECTOR_TYPES_H

#include <arm_bf16.h>
#include <stdint.h>

typedef __fp16 float16_t;
typedef float float32_t;

/* Declares a vector type, and the structures that hold two, three and four of it. */
#define __NEON_TYPES(kind, element, lanes) \
  typedef __attribute__((kind(lanes))) element##_t element##x##lanes##_t; \
  __NEON_TUPLE(element##x##lanes, 2) __NEON_TUPLE(element##x##lanes, 3) __NEON_TUPLE(element##x##lanes, 4)
#define __NEON_TUPLE(vector, count) \
  typedef struct vector##x##count##_t { vector##_t val[count]; } vector##x##count##_t;

__NEON_TYPES(__neon_vector_type__, int8, 8)
__NEON_TYPES(__neon_vector_type__, int8, 16)
__NEON_TYPES(__neon_vector_type__, int16, 4)
__NEON_TYPES(__neon_vector_type__, int16, 8)
__NEON_TYPES(__neon_vector_type__, int32, 2)
__NEON_TYPES(__neon_vector_type__, int32, 4)
__NEON_TYPES(__neon_vector_type__, int64, 1)
__NEON_TYPES(__neon_vector_type__, int64, 2)
__NEON_TYPES(__neon_vector_type__, uint8, 8)
__NEON_TYPES(__neon_vector_type__, uint8, 16)
__NEON_TYPES(__neon_vector_type__, uint16, 4)
__NEON_TYPES(__neon_vector_type__, uint16, 8)
__NEON_TYPES(__neon_vector_type__, uint32, 2)
__NEON_TYPES(__neon_vector_type__, uint32, 4)
__NEON_TYPES(__neon_vector_type__, uint64, 1)
__NEON_TYPES(__neon_vector_type__, uint64, 2)
__NEON_TYPES(__neon_vector_type__, float16, 4)
__NEON_TYPES(__neon_vector_type__, float16, 8)
__NEON_TYPES(__neon_vector_type__, float32, 2)
__NEON_TYPES(__neon_vector_type__, float32, 4)
__NEON_TYPES(__neon_vector_type__, bfloat16, 4)
__NEON_TYPES(__neon_vector_type__, bfloat16, 8)

#ifdef __aarch64__
typedef double float64_t;
__NEON_TYPES(__neon_vector_type__, float64, 1)
__NEON_TYPES(__neon_vector_type__, float64, 2)
#endif

#endif
