// A 64-bit integer can be read and written through a misaligned pointer, as a 32-bit one can.
// RUN: %execute-arm %s

__attribute__((noinline)) static long long exchange(long long *place, long long value) {
  long long old = *place;
  *place = value;
  return old;
}

int main(void) {
  static struct __attribute__((packed, aligned(8))) { char tag; long long value; } record = {1, 0x1122334455667788};
  void *place = &record.value;
  return exchange(place, -2) != 0x1122334455667788 || record.value != -2;
}
