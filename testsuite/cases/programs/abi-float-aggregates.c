// Homogeneous float and vector aggregates: passing, returning, running out of registers, back-filling.
// RUN: %execute-all %s
// RUN: %interoperate-all %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

typedef float v4 __attribute__((vector_size(16)));
struct f3 { float x; struct { float y[2]; } rest; };
struct d4 { double v[4]; };
struct vv { v4 lo, hi; };
struct f3 rotate(struct f3);
double overflow(struct d4, struct f3, struct d4, float);
float backfill(float, double, float, double, float);
struct vv swap(int, struct vv);

#ifndef CALLER_ONLY
NOINLINE struct f3 rotate(struct f3 a) { return (struct f3){a.rest.y[0], {{a.rest.y[1], a.x}}}; }
NOINLINE double overflow(struct d4 a, struct f3 b, struct d4 c, float d) {
  return a.v[3] + 10 * b.rest.y[1] + 100 * c.v[0] + 1000 * c.v[3] + 10000 * d;
}
NOINLINE float backfill(float a, double b, float c, double d, float e) {
  return a + 10 * b + 100 * c + 1000 * d + 10000 * e;
}
NOINLINE struct vv swap(int k, struct vv a) { return (struct vv){a.hi * (float)k, a.lo}; }
#endif

#ifndef CALLEE_ONLY
static volatile float one = 1;
int main(void) {
  struct f3 f = rotate((struct f3){one, {{2, 3}}});
  CHECK(f.x == 2 && f.rest.y[0] == 3 && f.rest.y[1] == 1);
  CHECK(overflow((struct d4){{one, 2, 3, 4}}, f, (struct d4){{5, 6, 7, 8 * one}}, 9 * one) == 98514);
  CHECK(backfill(one, 2 * one, 3 * one, 4 * one, 5 * one) == 54321);
  struct vv v = swap(2 * one, (struct vv){{one, 2, 3, 4}, {5, 6, 7, 8}});
  CHECK(v.lo[0] == 10 && v.lo[3] == 16 && v.hi[0] == 1 && v.hi[3] == 4);
  return 0;
}
#endif
