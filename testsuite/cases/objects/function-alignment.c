// `-falign-functions=` rounds up to a power of two, and an attribute overrides it.
// RUN: %execute-all -falign-functions=200 %s
// RUN: %vcc -falign-functions=64 -S -emit-llvm %s -o - | FileCheck %s
// RUN: %vcc -falign-functions=64 -fno-align-functions -S -emit-llvm %s -o - | FileCheck %s --check-prefix=OFF
// RUN: not %vcc -falign-functions=wide -c %s 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: invalid integral value 'wide' in '-falign-functions=wide'

// CHECK: @first() {{.*}}align 64
// OFF: @first()
// OFF-NOT: align 64
int first(void) { return 1; }
int second(void) { return 2; }
// CHECK: @third() {{.*}}align 1024
__attribute__((aligned(1024))) int third(void) { return 3; }

int main(void) {
  volatile unsigned long addresses[] = {(unsigned long)first, (unsigned long)second, (unsigned long)third};
  return addresses[0] % 256 || addresses[1] % 256 || addresses[2] % 1024;
}
