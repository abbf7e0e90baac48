// Exclusive loops and the large system extensions give the same results at every size.
// RUN: %execute-aarch64 %s
// RUN: %execute-aarch64 -march=armv8.1-a %s
// RUN: %vcc --target=aarch64-linux-gnu -march=armv8.1-a -O2 -S -o - %s | FileCheck %s
// CHECK-DAG: ldaddalb
// CHECK-DAG: ldclrah
// CHECK-DAG: casal
#define EXERCISE(Type)                                                                                           \
  do {                                                                                                           \
    static Type cell = (Type)-2;                                                                                 \
    Type expected = 1;                                                                                           \
    if (__atomic_fetch_add(&cell, 9, __ATOMIC_SEQ_CST) != (Type)-2) return __LINE__;                             \
    if (__atomic_fetch_and(&cell, 13, __ATOMIC_ACQUIRE) != 7) return __LINE__;                                   \
    if (__atomic_fetch_sub(&cell, 2, __ATOMIC_RELAXED) != 5) return __LINE__;                                    \
    if (__atomic_fetch_nand(&cell, 6, __ATOMIC_RELEASE) != 3) return __LINE__;                                   \
    if (__atomic_compare_exchange_n(&cell, &expected, 8, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) return __LINE__; \
    if (!__atomic_compare_exchange_n(&cell, &expected, 8, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)) return __LINE__; \
    if (expected != (Type)~2 || __atomic_exchange_n(&cell, 1, __ATOMIC_ACQ_REL) != 8) return __LINE__;           \
  } while (0)

int main(void) {
  EXERCISE(signed char);
  EXERCISE(short);
  EXERCISE(int);
  EXERCISE(long);
  EXERCISE(__int128);
  return 0;
}
