/* ACLE: moving data between Advanced SIMD and SVE vectors. */
#ifndef __ARM_NEON_SVE_BRIDGE_H
#define __ARM_NEON_SVE_BRIDGE_H

#include <arm_neon.h>
#include <arm_sve.h>

#pragma vcc catalogue bridge

#endif
