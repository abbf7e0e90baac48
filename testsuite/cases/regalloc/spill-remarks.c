// A loop that spills is explained by the names of its variables, at the line where pressure peaks.
// RUN: %vcc --target=x86_64-linux-gnu -O2 -c -Rpass-missed=regalloc %s 2>&1 | FileCheck %s --implicit-check-not=remark:
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S -Rpass-missed=.* %s 2>&1 | FileCheck %s --check-prefix=ARM
// RUN: %vcc --target=aarch64-linux-gnu -O2 -c -Wloop-spill -DNO_CALL %s 2>&1 | not grep .
// RUN: %vcc --target=x86_64-linux-gnu -O2 -c -Wall -Rpass-missed=inline %s 2>&1 | not grep .
// RUN: %vcc --target=x86_64-linux-gnu -O0 -c -Wloop-spill %s 2>&1 | not grep .

// Looking changes nothing, and an error leaves no output.
// RUN: %vcc --target=x86_64-linux-gnu -O2 -c %s -o plain.o
// RUN: %vcc --target=x86_64-linux-gnu -O2 -c -Wloop-spill %s -o warned.o 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: cmp plain.o warned.o
// RUN: not %vcc --target=x86_64-linux-gnu -O2 -c -Werror=loop-spill %s -o none.o && test ! -e none.o
// RUN: not %vcc --target=x86_64-linux-gnu -O2 -c -DGUARD %s 2>&1 | FileCheck %s --check-prefix=GUARD

// The figures agree with the assembly.
// RUN: %vcc --target=x86_64-linux-gnu -O2 -S --show-asm=crowded %s -o - -DNO_CALL -DONLY_CROWDED > shown
// RUN: test "$(grep -c '^\s[a-z]' shown) $(grep -c '(spill)' shown) $(grep -c '(reload)' shown)" = \
// RUN:   "$(awk '$1 == "function" { print $2, $3, $4 }' shown)"

typedef int vector __attribute__((vector_size(16)));

#ifdef GUARD
#pragma clang diagnostic push
#pragma clang diagnostic error "-Wloop-spill"
#endif
// CHECK: spill-remarks.c:[[#@LINE+12]]:{{[0-9]+}}: remark: loop spills 'sums[{{[0-9]+}}]'
// CHECK-SAME: pressure on vector registers peaks here [-Rpass-missed=regalloc]
// CHECK: spill-remarks.c:[[#@LINE+8]]:{{[0-9]+}}: note: this loop needs {{2[01]}} vector registers at once, and there are 16
// ARM: remark: loop spills 'sums[
// ARM: note: this loop needs {{2[01]}} vector registers at once, and there are 16
// WARNING: warning: loop spills 'sums[{{.*}} [-Wloop-spill]
// GUARD: error: loop spills 'sums[
// GUARD-NOT: loop spills
void crowded(vector *out, const vector *in, int size) {
  vector sums[20] = {0};
  for (int i = 0; i < size; i++)
#pragma unroll
    for (int lane = 0; lane < 20; lane++) sums[lane] += in[20 * i + lane];
#pragma unroll
  for (int lane = 0; lane < 20; lane++) out[lane] = sums[lane];
}
#ifdef GUARD
#pragma clang diagnostic pop
#endif

#ifndef ONLY_CROWDED
vector roomy(const vector *in, int size) {
  vector sum = {0};
  for (int i = 0; i < size; i++) sum += in[i];
  return sum;
}
#endif

#ifndef NO_CALL
struct state {
  int count;
  vector total;
};
void report(void);

// CHECK: remark: loop spills 'state.total'
// CHECK: spill-remarks.c:[[#@LINE+5]]:{{[0-9]+}}: note: values that live across this call
vector calling(const vector *in, int size) {
  struct state state = {0};
  for (; state.count < size; state.count++) {
    state.total += in[state.count];
    report();
  }
  return state.total;
}
#endif

#ifndef ONLY_CROWDED
// The array stays in memory until its loops are unrolled, by when some of the stores to it are gone.
// CHECK: remark: loop spills 'x[
void mixing(vector *state, int rounds) {
  vector x[20];
#pragma unroll
  for (int i = 0; i < 20; i++) x[i] = state[i];
  while (rounds--) {
#define STEP(a, b) x[a] += x[b], x[b] ^= x[a], x[a] -= x[b]
#define STEPS(i) STEP(i, i + 5), STEP(i + 10, i + 15), STEP(i, i + 10)
    STEPS(0), STEPS(1), STEPS(2), STEPS(3), STEPS(4);
  }
#pragma unroll
  for (int i = 0; i < 20; i++) state[i] = x[i];
}
#endif
