// NEON has no 64-bit multiplication, so it is made of 32-bit ones, whichever half of a split vector is constant.
// RUN: %execute-arm -mfpu=neon %s

typedef unsigned long long word;
typedef word words __attribute__((vector_size(32)));

__attribute__((noinline)) void multiply(words *left, words *right, word x) {
  *left = (words){x, x + 1, 1772216, 28} * *left;
  *right = *right * (words){0x500000003, 0, x, x};
}

int main(void) {
  word big = 0x123456789abcdef1;
  words left = {big, big, big, big}, right = left;
  multiply(&left, &right, 7);
  return left[1] != big * 8 || left[2] != big * 1772216 || left[3] != big * 28 || right[0] != big * 0x500000003 ||
         right[1] != 0 || right[3] != big * 7;
}
