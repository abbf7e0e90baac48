// RUN: : needs clang-22 %run-aarch64
// RUN: . %S/Inputs/compare.sh
// RUN: compare_with_clang aarch64 neon -march=armv8.6-a+fp16+fp16fml+aes+sha3+sm4
