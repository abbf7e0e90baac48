// RUN: %vcc --target=aarch64-linux-gnu -march=armv9-a+sve2p1 -O2 -S -o %t.s %s
// RUN: FileCheck %s < %t.s
// RUN: llvm-mc -triple=aarch64 -mattr=+sve2p1 -filetype=obj -o %t.o %t.s

#include <arm_sve.h>

// CHECK-LABEL: unpredicated:
// CHECK: add z0.s, z1.s, z2.s
svint32_t unpredicated(svbool_t pg, svint32_t a, svint32_t b, svint32_t c) { return svadd_x(pg, b, c); }

// CHECK-LABEL: immediate:
// CHECK: sub z0.h, z0.h, #5
// CHECK-NEXT: umin z0.h, z0.h, #200
// CHECK-NEXT: and z0.h, z0.h, #0xf0
svuint16_t immediate(svbool_t pg, svuint16_t a) { return svand_x(pg, svmin_x(pg, svsub_x(pg, a, 5), 200), 0xf0); }

// CHECK-LABEL: reversed:
// CHECK-NOT: mov
// CHECK: fdivr z0.s, p0/m, z0.s, z1.s
// CHECK-NEXT: fadd z0.s, z{{[01]}}.s, z{{[01]}}.s
svfloat32_t reversed(svbool_t pg, svfloat32_t a, svfloat32_t b) { return svadd_x(svptrue_b32(), svdiv_x(pg, b, a), b); }

// Either operand could be overwritten, but the result is wanted where `a` is.
// CHECK-LABEL: reversed_in_place:
// CHECK: fsubr z0.s, p0/m, z0.s, z1.s
// CHECK-NEXT: ret
svfloat32_t reversed_in_place(svbool_t pg, svfloat32_t a, svfloat32_t b) { return svsub_x(pg, b, a); }

// CHECK-LABEL: prefixed:
// CHECK: movprfx z0, z1
// CHECK-NEXT: fmul z0.d, p0/m, z0.d, z2.d
svfloat64_t prefixed(svbool_t pg, svfloat64_t a, svfloat64_t b, svfloat64_t c) { return svmul_m(pg, b, c); }

// CHECK-LABEL: unprefixable:
// CHECK-NOT: movprfx
// CHECK: sli
svuint8_t unprefixable(svuint8_t a, svuint8_t b, svuint8_t c) { return svsli(b, c, 3); }

// CHECK-LABEL: addressing:
// CHECK: ld1w { [[Z:z[0-9]+]].s }, p0/z, [x0, x1, lsl #2]
// CHECK-NEXT: st1w { [[Z]].s }, p0, [x0, #-3, mul vl]
void addressing(svbool_t pg, float *p, int64_t i) { svst1_vnum(pg, p, -3, svld1(pg, p + i)); }

// CHECK-LABEL: whole_vectors:
// CHECK: ld1w { [[Z:z[0-9]+]].s }, p0/z, [x0, #1, mul vl]
// CHECK-NEXT: st1w { [[Z]].s }, p0, [x0, #3, mul vl]
void whole_vectors(svbool_t pg, float *p) { svst1(pg, p + 3 * svcntw(), svld1(pg, p + svcntw())); }

// CHECK-LABEL: tuples:
// CHECK-NOT: mov
// CHECK: ld2b
// CHECK-NEXT: add
// CHECK-NEXT: st2b
void tuples(svbool_t pg, uint8_t *p) {
  svuint8x2_t pair = svld2(pg, p);
  svst2(pg, p, svset2(pair, 0, svadd_x(pg, svget2(pair, 0), svget2(pair, 1))));
}

// CHECK-LABEL: loop:
// CHECK-NOT: ptest
// CHECK: ret
void loop(int32_t *p, int64_t n) {
  int64_t i = 0;
  svbool_t pg = svwhilelt_b32(i, n);
  do {
    svst1(pg, p + i, svdup_s32(1));
    i += svcntw();
    pg = svwhilelt_b32(i, n);
  } while (svptest_first(svptrue_b32(), pg));
}

// CHECK-LABEL: in_place:
// CHECK-NOT: cnt
// CHECK: ld1w { z{{[0-9]+}}.s }, p0/z, [x0, [[I:x[0-9]+]], lsl #2]
// CHECK: st1w { z{{[0-9]+}}.s }, p0, [x0, [[I]], lsl #2]
// CHECK-NEXT: incw [[I]]
void in_place(float *p, int64_t n) {
  for (int64_t i = 0; i < n; i += svcntw()) {
    svbool_t pg = svwhilelt_b32(i, n);
    svst1(pg, p + i, svmul_x(pg, svld1(pg, p + i), 2));
  }
}

// CHECK-LABEL: step_back:
// CHECK: addvl x0, x0, #-3
uint64_t step_back(uint64_t n) { return n - 3 * svcntb(); }

// CHECK-LABEL: any_zero:
// CHECK: cmpeq p{{[0-9]+}}.h, p0/z, z0.h, #0
// CHECK-NEXT: cset w0, ne
int any_zero(svbool_t pg, svint16_t a) { return svptest_any(pg, svcmpeq(pg, a, 0)); }

// The comparison looks at halfwords, but the test at any byte of `pg`.
// CHECK-LABEL: last_zero:
// CHECK: ptest
int last_zero(svbool_t pg, svint16_t a) { return svptest_last(pg, svcmpeq(pg, a, 0)); }
