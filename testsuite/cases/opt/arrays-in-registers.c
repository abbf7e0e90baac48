// Unrolling, inlining and promotion together take an array of vectors out of memory.
// RUN: %vcc -O2 --emit-ir %s | FileCheck %s --implicit-check-not=slot --implicit-check-not=call
// CHECK-COUNT-4: f32x4 = muladd
typedef float float4 __attribute__((vector_size(16)));

static inline void accumulate(float4 sums[4], const float4 *row, float4 scale) {
  for (int i = 0; i < 4; i++) sums[i] += row[i] * scale;
}

float4 kernel(const float4 *rows, int count, float4 scale) {
  float4 sums[4] = {0};
  for (int row = 0; row < count; row++) accumulate(sums, rows + 4 * row, scale);
  return sums[0] + sums[1] + sums[2] + sums[3];
}
