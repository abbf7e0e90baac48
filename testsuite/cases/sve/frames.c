// One frame with scalable spills, a scalable local whose address is taken, a VLA and an over-aligned local.
// RUN: %execute-aarch64 -march=armv8.2-a+sve %s

#include <arm_sve.h>

__attribute__((noinline)) int inspect(svint32_t *vector, char *array, char *aligned, long a, long b, long c, long d, long e, long f) {
  *vector = svadd_x(svptrue_b32(), *vector, array[0] + f);
  return (uintptr_t)aligned % 128;
}

__attribute__((noinline)) int64_t mixed(int size, svint32_t kept, svbool_t pg) {
  _Alignas(128) char aligned[3];
  svint32_t local = svdup_s32(1);
  int misaligned = 0;
  for (int round = 1; round <= 2; round++) {
    char array[size * round];
    array[0] = round;
    misaligned |= inspect(&local, array, aligned, 0, 0, 0, 0, 0, 10);
  }
  return misaligned ? -1 : svaddv(pg, svadd_x(pg, local, kept));
}

int main(void) { return mixed(21, svdup_s32(100), svptrue_pat_b32(SV_VL3)) != 3 * (1 + 11 + 12 + 100); }
