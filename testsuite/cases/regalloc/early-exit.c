// A path that returns before any call runs without a frame.
// RUN: %vcc --target=aarch64-linux-gnu -O2 -S -o - %s | FileCheck %s --check-prefixes=CHECK,A64
// RUN: %vcc --target=x86_64-linux-gnu -O2 -S -o - %s | FileCheck %s --check-prefixes=CHECK,X86
// RUN: %execute-all %s
volatile int calls;
__attribute__((noinline)) int slow(int x) { return calls++, x * 3; }

// CHECK-LABEL: cached:
// A64-NOT: sp
// X86-NOT: push
// CHECK: ret
// A64: stp x29, x30
// X86: push
// CHECK: slow
__attribute__((noinline)) int cached(int *cache, int key) {
  if (cache[key]) return cache[key];
  cache[key] = slow(key) + key;
  return cache[key] + 1;
}

__attribute__((noinline)) int search(const int *p, int n, int wanted) {
  for (int i = 0; i < n; i++)
    if (p[i] == wanted) return i;
  return slow(n) + slow(wanted) + n;
}

int main(void) {
  int cache[4] = {0, 9};
  if (cached(cache, 1) != 9 || cached(cache, 2) != 9 || cached(cache, 2) != 8) return __LINE__;
  if (search(cache, 4, 8) != 2 || search(cache, 4, 5) != 31 || calls != 3) return __LINE__;
  return 0;
}
