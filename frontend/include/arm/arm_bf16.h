/* ACLE: the brain floating-point type. */
#ifndef __ARM_BF16_H
#define __ARM_BF16_H

typedef __bf16 bfloat16_t;

#endif
