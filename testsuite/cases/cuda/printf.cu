// Both kinds of printf give the same text, and the buffered kind packs its records as documented.
// RUN: %execute-ptx %s | FileCheck %s --match-full-lines --strict-whitespace
// RUN: LAUNCH="1 1 4096 buffer" %execute-ptx -mprintf-kind=buffered %s
// RUN: %vcc --decode-printf module.ptx buffer | FileCheck %s --match-full-lines --strict-whitespace
// RUN: ptxas -arch=sm_90 module.ptx -o module.cubin && %vcc --decode-printf module.cubin buffer | FileCheck %s
// RUN: %vcc -mprintf-kind=buffered -S %s -o - | grep -o '__vcc_printf_formats.*' | grep -oE '[0-9]+[,}]' | tr -d ',}' \
// RUN:   | awk '{ printf "%%c", $1 ? $1 : 10 }' | FileCheck %s --check-prefix=TABLE

typedef float four __attribute__((ext_vector_type(4)));
typedef signed char three __attribute__((ext_vector_type(3)));

__device__ volatile int one = 1;
__device__ char name[4] = {'a', 'b', 'c', 'd'};
__device__ const char *names[] = {"first", 0};

// TABLE: vcc-printf-table 1
extern "C" __global__ void test(int *status) {
  // CHECK:100% plain
  // TABLE-DAG: {{[0-9]+}}::100%% plain
  printf("100%% plain\n");
  // CHECK-NEXT:-3 z ff -1099511627776 [   42]
  // TABLE-DAG: :4,4,4,8,4,4:%hd
  printf("%hd %c %hhx %lld [%*d]\n", (short)(-3 * one), 'z', -one, -(1LL << 40), 5, 42);
  // CHECK-NEXT:1.500000 -0.25 0.100000 1.000000e+00
  // TABLE-DAG: :4,4,8,8:%f
  printf("%f %.2f %f %e\n", 1.5f * one, -0.25, 0.1, 1.0f);
  // CHECK-NEXT:1.0,2.5,-3.0,4.0 -1,2,-128 ff,2,80
  // TABLE-DAG: :16,16,16:%.1v4hlf
  const three small = {(signed char)-one, 2, -128};
  printf("%.1v4hlf %v3hhd %v3hhx\n", (four){1, 2.5f, -3, 4}, small, small);
  // CHECK-NEXT:literal|abcd|first |(null)
  // TABLE-DAG: :8,128,128,128:%s
  printf("%s|%.4s|%-6s|%s\n", "literal", name, names[one - 1], names[one]);
  // CHECK-NEXT:4294967296 -5 -7 -56 0.33 7
  printf("%zu %td %jd %hhd %.*f %d\n", sizeof(char) << 32 * one, &name[0] - &name[4] - one, -7L * one, 200 * one, 2, 1.0 / 3, 7);
}
