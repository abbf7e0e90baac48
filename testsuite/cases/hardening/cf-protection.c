// Every place that a tracked indirect branch reaches starts with endbr64, and the object says so.
// RUN: %execute-x86_64 -fcf-protection %s
// RUN: %vcc -O2 -fcf-protection=full -c %s -o %t.o && objdump -d --no-show-raw-insn -r %t.o | FileCheck %s
// RUN: for kind in "" =full =branch =return =none; do \
// RUN:   facts() { $1 -fcf-protection$kind -E -dM %s | grep __CET__; $1 -fcf-protection$kind -c $2 -o - | llvm-readelf -n - | grep feature; }; \
// RUN:   echo '#include <cet.h>' > marked.S; %vcc -fcf-protection$kind -S %s -o text.s; \
// RUN:   for source in %s marked.S text.s; do diff <(facts %vcc $source) <(facts clang-22 %s) || exit; done; done
// RUN: %vcc -O2 -fcf-protection=return -S %s -o - | not grep -E 'endbr64|notrack'
// RUN: not %vcc --target=aarch64-linux-gnu -fcf-protection -c %s 2>&1 | grep "unsupported option '-fcf-protection'"
#include <setjmp.h>

volatile int zero;

// CHECK-LABEL: <by_table>:
// CHECK-NEXT: endbr64
// CHECK: notrack
// CHECK-NOT: endbr64
int by_table(int n) {
  switch (n) {
    case 0: return zero + 1;
    case 1: return zero * 3;
    case 2: return zero - 9;
    case 3: return zero ^ 5;
    case 4: return zero << 2;
    default: return 0;
  }
}

// CHECK-LABEL: <computed>:
// CHECK-COUNT-3: endbr64
int computed(int n) {
  static void *const labels[] = {&&first, &&second};
  goto *labels[n];
first: return 1;
second: return 2;
}

// CHECK-LABEL: <main>:
// CHECK: _setjmp
// CHECK-NEXT: endbr64
int main(void) {
  static jmp_buf place;
  if (!setjmp(place)) longjmp(place, 1);
  return by_table(zero) + computed(zero + 1) != 3;
}
