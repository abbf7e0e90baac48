// crate: croaring-sys 5.2.2
// sources: CRoaring/roaring.c
// flags: -I{crate}/CRoaring
#include "sample.h"
#include <roaring.h>

/* Sparse, dense and consecutive values, which make containers of all three kinds. */
static roaring_bitmap_t *random_bitmap(uint32_t state) {
  roaring_bitmap_t *bitmap = roaring_bitmap_create();
  for (uint32_t chunk = 0; chunk < 12; chunk++) {
    state = state * 1664525u + 1013904223u;
    uint32_t kind = state >> 30, count = kind == 0 ? 40 : kind == 1 ? 3000 : kind == 2 ? 30000 : 20;
    for (uint32_t i = 0; i < count; i++) {
      state = state * 1664525u + 1013904223u;
      uint32_t value = chunk << 16 | state >> 16;
      roaring_bitmap_add_range(bitmap, value, value + (kind == 3 ? 900 : 1));
    }
  }
  roaring_bitmap_run_optimize(bitmap);
  return bitmap;
}

static void report(const char *name, roaring_bitmap_t *bitmap) {
  size_t size = roaring_bitmap_portable_size_in_bytes(bitmap), count = roaring_bitmap_get_cardinality(bitmap);
  char *bytes = malloc(size);
  uint32_t *values = malloc(count * sizeof *values + 1);
  roaring_bitmap_portable_serialize(bitmap, bytes);
  roaring_bitmap_t *restored = roaring_bitmap_portable_deserialize_safe(bytes, size);
  roaring_bitmap_to_uint32_array(restored, values);
  printf("%s %zu %08x %d\n", name, count, digest(values, count * sizeof *values),
         roaring_bitmap_equals(bitmap, restored));
  free(bytes), free(values), roaring_bitmap_free(restored), roaring_bitmap_free(bitmap);
}

int main(void) {
  for (uint32_t seed = 1; seed <= 4; seed++) {
    roaring_bitmap_t *a = random_bitmap(seed), *b = random_bitmap(seed * 7919);
    report("and", roaring_bitmap_and(a, b));
    report("or", roaring_bitmap_or(a, b));
    report("xor", roaring_bitmap_xor(a, b));
    report("andnot", roaring_bitmap_andnot(a, b));
    report("flip", roaring_bitmap_flip(a, 1000, 500000));
    printf("%d %d\n", (int)roaring_bitmap_and_cardinality(a, b), (int)roaring_bitmap_rank(a, 400000));
  }
  return 0;
}
