// A 256-bit register is spilled to an aligned slot although the stack pointer moves.
// RUN: %vcc --target=x86_64-linux-gnu -mavx2 -O2 -S %s -o - | FileCheck %s
// RUN: %execute-x86_64 -mavx2 %s

typedef int v8i __attribute__((vector_size(32)));

__attribute__((noinline)) void fill(volatile int *numbers, int count) {
  for (int i = 0; i < count; i++)
    numbers[i] = i;
}

// CHECK-LABEL: scale:
// CHECK: andq $-32, %rsp
// CHECK: vmovups %ymm{{[0-9]+}}, {{[0-9]*}}(%r15)
__attribute__((noinline)) void scale(v8i *p, int count) {
  int numbers[count];
  v8i product = p[0] * p[1];
  fill(numbers, count);
  p[0] = product + numbers[count - 1];
}

int main(void) {
  for (int count = 1; count < 20; count++) {
    v8i p[2] = {{1, 2, 3, 4, 5, 6, 7, 8}, {3, 3, 3, 3, 3, 3, 3, 3}};
    scale(p, count);
    for (int lane = 0; lane < 8; lane++)
      if (p[0][lane] != 3 * (lane + 1) + count - 1)
        return 1;
  }
}
