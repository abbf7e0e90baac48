/* AES and carry-less multiplication. */
#ifndef __WMMINTRIN_H
#define __WMMINTRIN_H

#include <emmintrin.h>

#endif
