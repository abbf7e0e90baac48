// Aggregates that need no alignment are passed and returned at every address, in registers and on the stack.
// RUN: %execute-all %s
// RUN: %execute-arm -mfpu=neon %s

#define CHECK(size)                                                                                \
  struct bytes##size { unsigned char at[size]; };                                                  \
  __attribute__((noinline)) struct bytes##size echo##size(int a, int b, int c, int d, struct bytes##size it) { \
    it.at[size - 1] += a + b + c + d;                                                              \
    return it;                                                                                     \
  }                                                                                                \
  __attribute__((noinline)) struct bytes##size split##size(struct bytes##size it) { return it; }   \
  static int check##size(int shift) {                                                              \
    struct { _Alignas(8) char before; struct bytes##size it; } local;                              \
    static unsigned char memory[2 * size + 8];                                                     \
    struct bytes##size *from = (void *)(memory + shift), *to = from + 1;                           \
    for (int i = 0; i < size; i++) local.it.at[i] = from->at[i] = i + shift;                       \
    *to = split##size(echo##size(1, 2, 3, 4, *from));                                              \
    local.it = echo##size(4, 3, 2, 1, split##size(local.it));                                      \
    *from = echo##size(0, 0, 0, 0, local.it);                                                      \
    for (int i = 0; i < size; i++)                                                                 \
      if (to->at[i] != i + shift + (i == size - 1 ? 10 : 0) || from->at[i] != to->at[i]) return 1; \
    return 0;                                                                                      \
  }

CHECK(8) CHECK(17) CHECK(32) CHECK(70)

int main(void) {
  for (int shift = 0; shift < 8; shift++)
    if (check8(shift) || check17(shift) || check32(shift) || check70(shift)) return 1;
  return 0;
}
