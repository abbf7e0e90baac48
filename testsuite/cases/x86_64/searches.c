// A choice of where a loop loads next stays a branch. Any other short choice is a conditional move.
// RUN: %vcc --target=x86_64-linux-gnu -O2 -S %s -o - | FileCheck %s

// CHECK-LABEL: lower_bound:
// CHECK-NOT: cmov
// CHECK: ret
int lower_bound(const int *keys, int high, int key) {
  int low = 0;
  while (low < high) {
    const int middle = (low + high) >> 1;
    if (keys[middle] < key) low = middle + 1;
    else high = middle;
  }
  return low;
}

// CHECK-LABEL: last_above:
// CHECK: cmov
int last_above(const int *keys, int count, int key) {
  int last = -1;
  for (int i = 0; i < count; i++)
    if (keys[i] > key) last = i;
  return last;
}
