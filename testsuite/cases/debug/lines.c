// The line table follows headers, macros and `#line`, and is the same from an object as from either assembler.
// RUN: split-file %s %t && cd %t && rows() { llvm-dwarfdump --debug-line "$1" | awk '/^0x/ && $2 { print $1, $2, $3 }' | uniq -f 1; }
// RUN: for cpu in x86_64 aarch64 arm; do for version in 4 5; do \
// RUN:   target=$(triple $cpu) && flags="--target=$target -O1 -gdwarf-$version" && \
// RUN:   %vcc $flags -c main.c -o direct.o && %vcc $flags -S main.c && \
// RUN:   $target-as main.s -o gnu.o && clang-22 --target=$target -c main.s -o llvm.o && \
// RUN:   for object in gnu.o llvm.o; do llvm-dwarfdump --verify --quiet $object && \
// RUN:     diff <(rows direct.o | cut -d' ' -f2- | uniq) <(rows $object | cut -d' ' -f2- | uniq) || exit; done || exit; \
// RUN: done; done
// RUN: %vcc -O1 -g -S main.c -o - | FileCheck %s
// CHECK: .file 0 "{{.*}}" "main.c"
// CHECK-DAG: .file [[HEADER:[0-9]]] "{{.*}}header.h"
// CHECK-DAG: .file [[GRAMMAR:[0-9]]] "gram\"mar.y"
// CHECK: f:
// CHECK: .loc [[HEADER]] 2 {{[0-9]+}} prologue_end
// CHECK: .loc 0 5 3
// CHECK: .loc [[GRAMMAR]] 100

// Device code has lines too, which ptxas accepts.
// RUN: for level in -O0 -O2; do %vcc $level -g -march=sm_80 -S kernel.cu -o kernel.ptx && \
// RUN:   FileCheck %s --check-prefix=PTX < kernel.ptx && ptxas -arch=sm_80 -lineinfo kernel.ptx -o kernel.cubin && \
// RUN:   diff <(grep -v '\.loc\b\|\.file' kernel.ptx) <(%vcc $level -march=sm_80 -S kernel.cu -o -) || exit; done
// PTX: .entry
// PTX: .loc 1 3
// PTX: st.
// PTX: .file 1 "/{{.*}}/kernel.cu"
// RUN: cp kernel.cu 'é"\.cu' && %vcc -gline-tables-only -march=sm_80 -c 'é"\.cu' -o kernel.cubin
// RUN: llvm-dwarfdump --debug-line kernel.cubin | FileCheck %s --check-prefix=CUBIN
// CUBIN: name: "%C3%A9%22%5C.cu"
// CUBIN: 0x{{[0-9a-f]+}} 3

// LLVM text has no debug information.
// RUN: diff <(%vcc -O1 -g -S -emit-llvm main.c -o -) <(%vcc -O1 -S -emit-llvm main.c -o -)

//--- header.h
extern volatile int sink;
static inline void touch(void) { sink = 1; }
//--- main.c
#include "header.h"
#define TWICE(x) sink = x; sink = x
void f(void) {
  touch();
  TWICE(2);
#line 100 "gram\"mar.y"
  sink = 3;
}
//--- kernel.cu
extern "C" __global__ void scale(float *data) {
  int index = threadIdx.x;
  data[index] *= 2;
}
