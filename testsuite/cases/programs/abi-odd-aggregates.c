// Odd-sized, packed, union and mixed-class aggregates in both directions, also when registers run out.
// RUN: %execute-all %s
// RUN: %interoperate-all %s

#define CHECK(c) do { if (!(c)) return __LINE__; } while (0)
#define NOINLINE __attribute__((noinline))

struct b3 { unsigned char v[3]; };
struct b13 { unsigned char v[13]; };
struct fid { float f; int i; double d; };
struct __attribute__((packed)) tight { char c; long long w; };
union either { float f[2]; double d; };
struct pair { long long a, b; };
struct b13 join(struct b3, struct b13);
struct fid mix(union either, struct tight, struct fid);
long long late(int, int, int, int, int, struct pair, int, struct pair, int);

#ifndef CALLER_ONLY
NOINLINE struct b13 join(struct b3 a, struct b13 b) {
  b.v[12] += a.v[2];
  b.v[0] += a.v[0];
  return b;
}
NOINLINE struct fid mix(union either u, struct tight t, struct fid m) {
  return (struct fid){m.f + u.f[1], m.i + t.c, m.d + t.w};
}
NOINLINE long long late(int a, int b, int c, int d, int e, struct pair p, int f, struct pair q, int g) {
  return a + b + c + d + e + 100 * p.a + 1000 * p.b + 10000 * f + 100000 * q.a + 1000000 * q.b - g;
}
#endif

#ifndef CALLEE_ONLY
static volatile int one = 1;
int main(void) {
  struct b13 in = {{one, [7] = 8, 9, [12] = 13}}, out = join((struct b3){{10 * one, 20, 30}}, in);
  CHECK(out.v[0] == 11 && out.v[7] == 8 && out.v[8] == 9 && out.v[12] == 43 && in.v[12] == 13);
  struct fid m = mix((union either){{0, one}}, (struct tight){2, 1LL << 40}, (struct fid){3, 4 * one, 5});
  CHECK(m.f == 4 && m.i == 6 && m.d == 0x1p40 + 5);
  CHECK(late(one, 2, 3, 4, 5, (struct pair){6, 7 * one}, 8, (struct pair){9, one}, 4 * one) == 1987611);
  return 0;
}
#endif
