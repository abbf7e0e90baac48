// A buffered record that does not fit is dropped whole, a long string is marked, and damage is reported.
// RUN: LAUNCH="2 32 190 buffer" %execute-ptx -mprintf-kind=buffered %s
// RUN: %vcc --decode-printf module.ptx buffer 2>&1 | FileCheck %s
// RUN: head -c 170 buffer > short && not %vcc --decode-printf module.ptx short 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: not %vcc --decode-printf buffer buffer 2>&1 | FileCheck %s --check-prefix=NO-TABLE

// CHECK: {{^x{127}\[\.\.\.\]$}}
// CHECK-COUNT-7: thread {{[0-9]+}}
// CHECK-NEXT: vcc: warning: buffer: the buffer was full, and 25 records were dropped
// SHORT: thread
// SHORT-NEXT: vcc: error: short: the record at byte 164 is damaged: it is cut short
// NO-TABLE: it has no table of printf formats

__device__ char text[200];

extern "C" __global__ void test(int *status) {
  if (blockIdx.x) return;
  if (threadIdx.x == 0) memset(text, 'x', 199), printf("%s\n", text);
  __syncthreads();
  if (__syncthreads_count(printf("thread %u\n", threadIdx.x) == -1) != 25) *status = 1;
}
