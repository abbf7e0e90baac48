// clang swaps the halves of two bfloat16 conversions, and cannot build most of the poly64 intrinsics.
// RUN: : needs clang-22 %run-arm
// RUN: . %S/Inputs/compare.sh
// RUN: CLANG_IS_WRONG='vcvtq_(low|high)_bf16|_p64' compare_with_clang arm neon -march=armv8.6-a+fp16 -mfpu=crypto-neon-fp-armv8
