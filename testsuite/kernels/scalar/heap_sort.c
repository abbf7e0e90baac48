// Heap sort of 32-bit keys, then binary searches: data-dependent branches and `int` indices.
// input: bytes bytes
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static void sift_down(uint32_t *heap, int root, int count) {
  const uint32_t key = heap[root];
  for (int child; (child = 2 * root + 1) < count; root = child) {
    if (child + 1 < count && heap[child + 1] > heap[child]) child++;
    if (heap[child] <= key) break;
    heap[root] = heap[child];
  }
  heap[root] = key;
}

static int lower_bound(const uint32_t *keys, int count, uint32_t key) {
  int low = 0, high = count;
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (keys[middle] < key) low = middle + 1;
    else high = middle;
  }
  return low;
}

uint64_t kernel(void *restrict out, const void *restrict a, const void *restrict b, size_t n) {
  const int count = (int)(n / 16);
  uint32_t *keys = memcpy(out, a, (size_t)count * 4);
  for (int root = count / 2 - 1; root >= 0; root--) sift_down(keys, root, count);
  for (int last = count - 1; last > 0; last--) {
    const uint32_t largest = keys[0];
    keys[0] = keys[last];
    keys[last] = largest;
    sift_down(keys, 0, last);
  }
  uint64_t total = 0;
  for (int i = 0; i < count; i++) total += (uint64_t)lower_bound(keys, count, ((const uint32_t *)b)[i]);
  return total;
}
