/* SSSE3. */
#ifndef __TMMINTRIN_H
#define __TMMINTRIN_H

#include <pmmintrin.h>

#endif
