// Each choice of architecture, floating-point unit and relocation model computes the same, and its text assembles.
// RUN: for flags in -mfpu=vfpv3-d16 "-mthumb -mfpu=neon -fno-pic -static" "-mcpu=cortex-a7 -fPIC" -march=armv8.2-a+fp16; do \
// RUN:   %vcc --target=arm-linux-gnueabihf $flags -O2 -o %t %s && %run-arm %t || exit; \
// RUN:   %vcc --target=arm-linux-gnueabihf $flags -O2 -S -o %t.s %s && arm-linux-gnueabihf-gcc -c -o %t.o %t.s || exit; \
// RUN: done
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=vfpv3-d16 -O2 -S -o - %s | not grep -E '[ {]d(1[6-9]|[23][0-9])|sdiv'
// RUN: %vcc --target=arm-linux-gnueabihf -mcpu=cortex-a7 -O2 -c -o %t.o %s && llvm-readelf -A %t.o | FileCheck %s

// CHECK: Description: ARM v7
// CHECK: Description: VFPv4
// CHECK: Description: NEONv2+FMA
// CHECK: Description: AAPCS VFP
// CHECK: TagName: DIV_use
// CHECK-NEXT: Description: Permitted

typedef int lanes __attribute__((vector_size(16)));

_Thread_local int three = 3;
struct __attribute__((packed)) { char pad; float single; double wide; } misaligned = {0, 1.5f, 2.25};

__attribute__((noinline)) lanes square(lanes a) { return a * a + 1; }
__attribute__((noinline)) double divide(double a, int b, long long c) { return a / b + c % b + 100 / b; }

int main(void) {
  _Float16 half = three + 0.5f;
  misaligned.wide += misaligned.single;
  return square((lanes){1, 2, three, 4})[2] != 10 || divide(misaligned.wide, three, 1LL << 40) != 35.25 || half * 2 != 7;
}
