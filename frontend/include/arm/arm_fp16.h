/* ACLE: scalar half-precision intrinsics. */
#ifndef __ARM_FP16_H
#define __ARM_FP16_H

#include <stdint.h>

typedef __fp16 float16_t;

#pragma vcc catalogue fp16

#endif
