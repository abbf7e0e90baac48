// RUN: : needs clang-22 %run-aarch64
// RUN: . %S/Inputs/compare.sh
// RUN: compare_with_clang aarch64 sve -DWITH_SVE \
// RUN:   -march=armv9-a+sve2p1+bf16+i8mm+f32mm+f64mm+sve2-aes+sve2-sha3+sve2-sm4+sve2-bitperm
