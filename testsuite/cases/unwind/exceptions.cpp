// A C++ exception passes through every shape of frame, and its handler finds its own values intact.
// RUN: for cpu in x86_64 aarch64 arm; do \
// RUN:   target=--target=$(triple $cpu); features=; [ $cpu = aarch64 ] && features="-march=armv9-a -mbranch-protection=standard"; \
// RUN:   clang-22 $target -O2 -c %s -o catcher.o || exit; \
// RUN:   for flags in "-O0 -c" "-O2 -c" "-O2 -c -ffunction-sections -fno-omit-frame-pointer" "-O2 -S"; do \
// RUN:     frames=frames.o; [[ $flags = *-S ]] && frames=frames.s; \
// RUN:     %vcc $target $features $flags -fexceptions %S/Inputs/frames.c -o $frames && \
// RUN:     %vcc $target catcher.o $frames -l:libstdc++.so.6 -l:libgcc_s.so.1 -o program && run $cpu ./program || exit; \
// RUN:   done; done
// RUN: %run-arm ./program

extern "C" {
extern void (*const shapes[])();
extern volatile int zero;
extern volatile double half;
void inside() { throw 42; }
}

__attribute__((noinline)) static int caught(void (*shape)()) {
  int a = zero + 11, b = zero + 12, c = zero + 13, d = zero + 14, e = zero + 15, f = zero + 16, g = zero + 17;
  double x = half * 3, y = half * 5, z = half * 7;
  __asm__ volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g));
  try {
    shape();
  } catch (int thrown) {
    return thrown == 42 && a == 11 && b == 12 && c == 13 && d == 14 && e == 15 && f == 16 && g == 17 && x + y * z == 10.25;
  }
  return 0;
}

int main() {
  int missed = 0;
  for (int index = 0; shapes[index]; index++) missed += !caught(shapes[index]);
  // One shape is a leaf.
  return missed != 1;
}
