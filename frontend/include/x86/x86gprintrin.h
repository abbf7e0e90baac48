/* The intrinsics on general registers. */
#ifndef __X86GPRINTRIN_H
#define __X86GPRINTRIN_H

#include <mmintrin.h>

static __inline__ unsigned long long __rdtscp(unsigned int *__processor) {
  unsigned int __low, __high;
  __asm__ __volatile__("rdtscp" : "=a"(__low), "=d"(__high), "=c"(*__processor));
  return (unsigned long long)__high << 32 | __low;
}

/* Each stores a random number and returns 1, or returns 0 if none is ready. */
#define __VCC_RANDOM(name, feature, bits, type)                                  \
  static __inline__ __attribute__((__always_inline__, __target__(feature))) int  \
  _##name##bits##_step(type *__number) {                                         \
    int __is_ready;                                                              \
    __asm__ __volatile__(#name " %0" : "=r"(*__number), "=@ccc"(__is_ready));    \
    return __is_ready;                                                           \
  }
__VCC_RANDOM(rdrand, "rdrnd", 16, unsigned short)
__VCC_RANDOM(rdrand, "rdrnd", 32, unsigned int)
__VCC_RANDOM(rdrand, "rdrnd", 64, unsigned long long)
__VCC_RANDOM(rdseed, "rdseed", 16, unsigned short)
__VCC_RANDOM(rdseed, "rdseed", 32, unsigned int)
__VCC_RANDOM(rdseed, "rdseed", 64, unsigned long long)
#undef __VCC_RANDOM

#define __crc32b _mm_crc32_u8
#define __crc32w _mm_crc32_u16
#define __crc32d _mm_crc32_u32
#define __crc32q _mm_crc32_u64
#define _m_prefetch(address) __builtin_prefetch(address, 0)
#define _m_prefetchw(address) __builtin_prefetch((const void *)(address), 1)

#endif
