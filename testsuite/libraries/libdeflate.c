// crate: libdeflate-sys 1.27.1
// sources: libdeflate/lib/*.c libdeflate/lib/x86/*.c libdeflate/lib/arm/*.c
// flags: -I{crate}/libdeflate
#include "sample.h"
#include <libdeflate.h>

int main(void) {
  enum { SIZE = 300000 };
  unsigned char *input = sample(SIZE), *packed = malloc(2 * SIZE), *unpacked = malloc(SIZE);
  /* The checksums choose their code at run time, and have a path for each length and alignment. */
  for (size_t size = 1; size < SIZE; size = 3 * size + 2)
    printf("%zu %08x %08x\n", size, libdeflate_crc32(0, input + size % 7, size),
           libdeflate_adler32(1, input + size % 5, size));

  struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
  for (int level = 1; level <= 12; level += level < 9 ? 4 : 3) {
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(level);
    size_t size = libdeflate_gzip_compress(compressor, input, SIZE, packed, 2 * SIZE);
    if (!size || libdeflate_gzip_decompress(decompressor, packed, size, unpacked, SIZE, NULL)) return 1;
    printf("%d %zu %08x %08x\n", level, size, digest(packed, size), digest(unpacked, SIZE));
    libdeflate_free_compressor(compressor);
  }
  return 0;
}
