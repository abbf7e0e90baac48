// Branches over more code than their short forms reach still arrive, from -c and from assembling -S.
// RUN: %execute-all %s
// RUN: %vcc --target=aarch64-linux-gnu -O2 -S -o text.s %s
// RUN: %vcc --target=aarch64-linux-gnu -static -o %t text.s && %run-aarch64 %t

#define TIMES8(x) x x x x x x x x

volatile int counter;

__attribute__((noinline)) void count(unsigned flags) {
  if (flags & 4) {
    TIMES8(TIMES8(TIMES8(TIMES8(counter++;))))
  }
  counter += 7;
}

int main(void) {
  count(counter);
  count(counter);
  return counter != 7 + 4096 + 7;
}
