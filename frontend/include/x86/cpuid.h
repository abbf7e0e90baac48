/* The CPUID instruction and the bits that it reports. */
#ifndef __CPUID_H
#define __CPUID_H

#ifndef __x86_64__
#error "<cpuid.h> needs an x86 target, such as --target=x86_64-linux-gnu"
#endif

#define signature_INTEL_ebx 0x756e6547
#define signature_INTEL_edx 0x49656e69
#define signature_INTEL_ecx 0x6c65746e
#define signature_AMD_ebx 0x68747541
#define signature_AMD_edx 0x69746e65
#define signature_AMD_ecx 0x444d4163

/* Leaf 1, ecx. */
#define bit_SSE3 0x00000001
#define bit_PCLMUL 0x00000002
#define bit_PCLMULQDQ 0x00000002
#define bit_MONITOR 0x00000008
#define bit_SSSE3 0x00000200
#define bit_FMA 0x00001000
#define bit_CMPXCHG16B 0x00002000
#define bit_SSE4_1 0x00080000
#define bit_SSE41 0x00080000
#define bit_SSE4_2 0x00100000
#define bit_SSE42 0x00100000
#define bit_MOVBE 0x00400000
#define bit_POPCNT 0x00800000
#define bit_AES 0x02000000
#define bit_AESNI 0x02000000
#define bit_XSAVE 0x04000000
#define bit_OSXSAVE 0x08000000
#define bit_AVX 0x10000000
#define bit_F16C 0x20000000
#define bit_RDRND 0x40000000

/* Leaf 1, edx. */
#define bit_FPU 0x00000001
#define bit_TSC 0x00000010
#define bit_CMPXCHG8B 0x00000100
#define bit_CX8 0x00000100
#define bit_CMOV 0x00008000
#define bit_MMX 0x00800000
#define bit_FXSAVE 0x01000000
#define bit_FXSR 0x01000000
#define bit_SSE 0x02000000
#define bit_SSE2 0x04000000
#define bit_HTT 0x10000000

/* Leaf 7, ebx. */
#define bit_FSGSBASE 0x00000001
#define bit_BMI 0x00000008
#define bit_HLE 0x00000010
#define bit_AVX2 0x00000020
#define bit_BMI2 0x00000100
#define bit_ENH_MOVSB 0x00000200
#define bit_RTM 0x00000800
#define bit_AVX512F 0x00010000
#define bit_AVX512DQ 0x00020000
#define bit_RDSEED 0x00040000
#define bit_ADX 0x00080000
#define bit_AVX512IFMA 0x00200000
#define bit_CLFLUSHOPT 0x00800000
#define bit_CLWB 0x01000000
#define bit_AVX512CD 0x10000000
#define bit_SHA 0x20000000
#define bit_AVX512BW 0x40000000
#define bit_AVX512VL 0x80000000

/* Leaf 7, ecx. */
#define bit_AVX512VBMI 0x00000002
#define bit_AVX512VBMI2 0x00000040
#define bit_GFNI 0x00000100
#define bit_VAES 0x00000200
#define bit_VPCLMULQDQ 0x00000400
#define bit_AVX512VNNI 0x00000800
#define bit_AVX512BITALG 0x00001000
#define bit_AVX512VPOPCNTDQ 0x00004000
#define bit_RDPID 0x00400000

/* Leaf 7, subleaf 1, eax. */
#define bit_AVXVNNI 0x00000010
#define bit_AVX512BF16 0x00000020

/* Leaf 0x80000001, ecx. */
#define bit_LAHF_LM 0x00000001
#define bit_ABM 0x00000020
#define bit_LZCNT 0x00000020
#define bit_SSE4a 0x00000040
#define bit_PRFCHW 0x00000100
#define bit_XOP 0x00000800
#define bit_FMA4 0x00010000

/* Leaf 0x80000001, edx. */
#define bit_MMXEXT 0x00400000
#define bit_LM 0x20000000


#define __cpuid(leaf, eax, ebx, ecx, edx) __asm__("cpuid" : "=a"(eax), "=b"(ebx), "=c"(ecx), "=d"(edx) : "0"(leaf))
#define __cpuid_count(leaf, subleaf, eax, ebx, ecx, edx) \
  __asm__("cpuid" : "=a"(eax), "=b"(ebx), "=c"(ecx), "=d"(edx) : "0"(leaf), "2"(subleaf))

static __inline__ unsigned int __get_cpuid_max(unsigned int __range, unsigned int *__signature) {
  unsigned int __eax, __ebx, __ecx, __edx;
  __cpuid(__range, __eax, __ebx, __ecx, __edx);
  if (__signature)
    *__signature = __ebx;
  return __eax;
}

static __inline__ int __get_cpuid_count(unsigned int __leaf, unsigned int __subleaf, unsigned int *__eax,
                                        unsigned int *__ebx, unsigned int *__ecx, unsigned int *__edx) {
  if (__get_cpuid_max(__leaf & 0x80000000, 0) < __leaf)
    return 0;
  __cpuid_count(__leaf, __subleaf, *__eax, *__ebx, *__ecx, *__edx);
  return 1;
}

static __inline__ int __get_cpuid(unsigned int __leaf, unsigned int *__eax, unsigned int *__ebx, unsigned int *__ecx,
                                  unsigned int *__edx) {
  return __get_cpuid_count(__leaf, 0, __eax, __ebx, __ecx, __edx);
}

#endif
