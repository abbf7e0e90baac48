// Each way of finding an instruction for a shuffle gives the lanes that the mask names.
// RUN: %execute-aarch64 %s
#define VECTOR(name, lane, bytes) typedef lane name __attribute__((vector_size(bytes)))
VECTOR(u8x8, unsigned char, 8);
VECTOR(u16x4, unsigned short, 8);
VECTOR(u16x8, unsigned short, 16);
VECTOR(u32x2, unsigned, 8);
VECTOR(u32x4, unsigned, 16);

#define CHECK_SHUFFLE(Type, ...)                                                     \
  do {                                                                               \
    enum { LANES = sizeof(Type) / sizeof(((Type){0})[0]) };                          \
    static volatile Type first, second;                                              \
    for (int i = 0; i < LANES; i++) first[i] = 100 + i, second[i] = 100 + LANES + i; \
    const int mask[] = {__VA_ARGS__};                                                \
    const Type a = first, b = second;                                                \
    volatile __auto_type result = __builtin_shufflevector(a, b, __VA_ARGS__);        \
    for (unsigned i = 0; i < sizeof mask / sizeof *mask; i++)                        \
      if (mask[i] >= 0 && result[i] != 100 + mask[i]) return __LINE__;               \
  } while (0)

int main(void) {
  CHECK_SHUFFLE(u16x8, 8, 0, 9, 1, 10, 2, 11, 3);
  CHECK_SHUFFLE(u16x8, 1, 3, 5, 7, 1, 3, 5, 7);
  CHECK_SHUFFLE(u16x8, 6, 7, 6, 7, -1, 7, 6, -1);
  CHECK_SHUFFLE(u16x8, 3, 2, 1, 0, 7, 6, 5, 4);
  CHECK_SHUFFLE(u16x8, -1, 14, 15, 0, 1, 2, 3, 4);
  CHECK_SHUFFLE(u16x8, 0, 1, 2, 3, 14, 15, 6, 7);
  CHECK_SHUFFLE(u16x8, 15, 0, 7, 7, 9, 3, 2, 12);
  CHECK_SHUFFLE(u16x8, 1, 14, 5, 8);
  CHECK_SHUFFLE(u16x8, 12, 13, 14, 15);
  CHECK_SHUFFLE(u16x4, 0, 4, 1, 5, 2, 6, 3, 7);
  CHECK_SHUFFLE(u16x4, 7, 0, 0, 5, 2, 6, 1, 4);
  CHECK_SHUFFLE(u16x4, 4, 5, 6, 7, 0, 1, 2, 3);
  CHECK_SHUFFLE(u8x8, 15, 1, 9, 3, 3, 8, 0, 7);
  CHECK_SHUFFLE(u8x8, 7, 0, 1, 2, 3, 4, 5, 6);
  CHECK_SHUFFLE(u32x2, 3, 0);
  CHECK_SHUFFLE(u32x4, 3, 2, 1, 0);
  CHECK_SHUFFLE(u32x4, 5, 2);
  return 0;
}
