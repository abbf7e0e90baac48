/* The intrinsics on general registers. */
#ifndef __X86GPRINTRIN_H
#define __X86GPRINTRIN_H

#include <mmintrin.h>

#endif
