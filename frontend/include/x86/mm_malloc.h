/* Aligned allocation. */
#ifndef __MM_MALLOC_H
#define __MM_MALLOC_H

#include <stdlib.h>

#ifdef __cplusplus
extern "C"
#endif
int posix_memalign(void **, size_t, size_t);

static __inline__ void *_mm_malloc(size_t __size, size_t __align) {
  void *__memory;
  if (__align < sizeof(void *) && !(__align & (__align - 1)))
    __align = sizeof(void *);
  return posix_memalign(&__memory, __align, __size) ? 0 : __memory;
}

static __inline__ void _mm_free(void *__memory) { free(__memory); }

#endif
