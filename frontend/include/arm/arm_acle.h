/* ACLE: data-processing intrinsics, hints and barriers. */
#ifndef __ARM_ACLE_H
#define __ARM_ACLE_H

#if !defined(__aarch64__) && !defined(__arm__)
#error "<arm_acle.h> needs an Arm target, such as --target=aarch64-linux-gnu"
#endif

#include <stdint.h>

#pragma vcc catalogue acle

#ifdef __LP64__
#define __rorl(x, count) __rorll(x, count)
#define __clzl(x) __clzll(x)
#define __clsl(x) __clsll(x)
#define __revl(x) __revll(x)
#define __rev16l(x) __rev16ll(x)
#define __rbitl(x) __rbitll(x)
#else
#define __rorl(x, count) __ror(x, count)
#define __clzl(x) __clz(x)
#define __clsl(x) __cls(x)
#define __revl(x) __rev(x)
#define __rev16l(x) __rev16(x)
#define __rbitl(x) __rbit(x)
#endif

#define __nop() __asm__ __volatile__("nop")
#define __yield() __asm__ __volatile__("yield")
#define __wfe() __asm__ __volatile__("wfe")
#define __wfi() __asm__ __volatile__("wfi")
#define __sev() __asm__ __volatile__("sev")
#define __sevl() __asm__ __volatile__("sevl")
#define __dmb(option) __asm__ __volatile__("dmb %0" : : "i"(option) : "memory")
#define __dsb(option) __asm__ __volatile__("dsb %0" : : "i"(option) : "memory")
#define __isb(option) __asm__ __volatile__("isb %0" : : "i"(option) : "memory")
#define __pld(address) __builtin_prefetch(address)
#define __pldx(access, level, retention, address) __builtin_prefetch(address, access, (retention) ? 0 : 3 - (level))

#endif
