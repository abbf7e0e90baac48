// clang converts halves to and from 32-bit and 64-bit fixed point in 16 bits.
// RUN: : needs clang-22 %run-aarch64
// RUN: . %S/Inputs/compare.sh
// RUN: export VCC_EVERY_INTRINSIC=1 CLANG_IS_WRONG='vcvth_n_.*[su](32|64)'
// RUN: compare_with_clang aarch64 fp16 -march=armv8.2-a+fp16
// RUN: compare_with_clang aarch64 acle -march=armv8.2-a
