// A pragma around a kernel guards the loops of the helpers that are inlined into it, and a helper may be excused.
// RUN: not %vcc --target=x86_64-linux-gnu -O2 -c %s 2>&1 | FileCheck %s --implicit-check-not='loop spills'
// RUN: %vcc --target=x86_64-linux-gnu -O2 -c -DEXCUSED -Werror=loop-spill %s

typedef int vector __attribute__((vector_size(16)));

#ifdef EXCUSED
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wloop-spill"
#endif
static inline __attribute__((always_inline)) void add_rows(vector *out, const vector *in, int size) {
  vector sums[20] = {0};
  for (int i = 0; i < size; i++)
#pragma unroll
    // CHECK: spill-guard.c:[[#@LINE+1]]:{{[0-9]+}}: error: loop spills 'sums[
    for (int lane = 0; lane < 20; lane++) sums[lane] += in[20 * i + lane];
#pragma unroll
  for (int lane = 0; lane < 20; lane++) out[lane] = sums[lane];
}
#ifdef EXCUSED
#pragma clang diagnostic pop
#endif

void unguarded(vector *out, const vector *in, int size) { add_rows(out, in, size); }

#pragma clang diagnostic error "-Wloop-spill"
// CHECK: note: the loop is inlined into 'guarded' here
void guarded(vector *out, const vector *in, int size) { add_rows(out, in, size); }
