// A vector of under eight bytes is no short vector to either Arm convention, so it travels in a general register.
// GCC is the judge: clang passes one there too, but returns it with widened lanes in a vector register.
// RUN: for cpu in aarch64 arm; do for halves in CALLER:CALLEE CALLEE:CALLER; do \
// RUN:   $(triple $cpu)-gcc -O2 -D${halves#*:}_ONLY -c %s -o theirs.o && \
// RUN:   %vcc --target=$(triple $cpu) -O2 -D${halves%:*}_ONLY %s theirs.o -o program && run $cpu ./program || exit; done; done
typedef unsigned char TwoBytes __attribute__((vector_size(2)));
typedef unsigned char FourBytes __attribute__((vector_size(4)));
typedef short TwoShorts __attribute__((vector_size(4)));

TwoBytes add(TwoBytes a, TwoBytes b);
FourBytes subtract(int unused, FourBytes a, FourBytes b);
TwoShorts multiply(TwoShorts a, double factor);

#ifdef CALLEE_ONLY
TwoBytes add(TwoBytes a, TwoBytes b) { return a + b; }
FourBytes subtract(int unused, FourBytes a, FourBytes b) { return a - b; }
TwoShorts multiply(TwoShorts a, double factor) { return a * (short)factor; }
#else
int main(void) {
  TwoBytes sum = add((TwoBytes){1, 2}, (TwoBytes){10, 20});
  FourBytes difference = subtract(0, (FourBytes){9, 8, 7, 6}, (FourBytes){1, 2, 3, 7});
  TwoShorts product = multiply((TwoShorts){-3, 400}, 5);
  return sum[0] != 11 || sum[1] != 22 || difference[0] != 8 || difference[3] != 255 || product[0] != -15 || product[1] != 2000;
}
#endif
