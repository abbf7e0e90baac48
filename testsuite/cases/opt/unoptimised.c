// At -O0 variables stay in memory, temporaries do not, and what must be constant or absent still is.
// RUN: %vcc -O0 --target=x86_64-linux-gnu -mavx2 --emit-ir %s | FileCheck %s --implicit-check-not=missing
// RUN: %vcc -O0 --target=x86_64-linux-gnu -mavx2 -S -o - %s | FileCheck %s --check-prefix=CODE
#include <immintrin.h>

// CHECK-LABEL: function $variable
// CHECK: store{{.*}} [[KEPT:s[0-9]+]]:ptr, 7:i32
// CHECK: load{{.*}} [[KEPT]]:ptr
int variable(void) {
  int kept = 7;
  return kept;
}

// CODE-LABEL: {{^}}temporaries:
// CODE: vmulps
// CODE-NOT: {{call|%ymm[0-9]+, .*\(%r[sb]p\)}}
// CODE: vsubps
// CODE-NOT: {{call|%ymm[0-9]+, .*\(%r[sb]p\)}}
// CODE: ret
void temporaries(float *out, const float *a, const float *b) {
  _mm256_storeu_ps(out, _mm256_sub_ps(_mm256_mul_ps(_mm256_loadu_ps(a), _mm256_loadu_ps(b)), _mm256_set1_ps(*a)));
}

static inline __m256 blend(__m256 a, __m256 b, int mask) { return _mm256_blend_ps(a, b, mask); }

// The variable gives the immediate its value, and is written all the same.
// CODE-LABEL: {{^}}immediate:
// CODE: movl $5, {{.*}}(%r{{[sb]}}p)
// CODE: vblendps ${{5|250}},
__m256 immediate(__m256 a, __m256 b) {
  int mask = 5;
  return blend(a, b, mask);
}

void missing(void);
static void only_called_from_dead_code(void) { missing(); }

int dead_code(void) {
  switch (sizeof(int)) {
  case 2 ... 4: break;
  default: missing();
  }
  while (0) missing();
  return 1;
  only_called_from_dead_code();
}
