// In LLVM IR, the results of one instruction that are returned as a tuple form one wide vector.
// RUN: %vcc --target=aarch64-linux-gnu -march=armv9-a+sve2p1 -O1 -S -emit-llvm -o %t.ll %s
// RUN: FileCheck %s < %t.ll
// RUN: llvm-as %t.ll -o /dev/null

#include <arm_sve.h>

// CHECK-LABEL: <vscale x 32 x i1> @pair(
// CHECK: call { <vscale x 4 x i1>, <vscale x 4 x i1> } @llvm.aarch64.sve.pext.x2.nxv4i1({{.*}}, i32 1)
// CHECK: @llvm.aarch64.sve.convert.to.svbool.nxv4i1
// CHECK: @llvm.vector.insert.nxv32i1.nxv16i1({{.*}}, i64 0)
// CHECK: [[BOTH:%.*]] = {{.*}} @llvm.vector.insert.nxv32i1.nxv16i1({{.*}}, i64 16)
// CHECK-NEXT: ret <vscale x 32 x i1> [[BOTH]]
svboolx2_t pair(svcount_t counter) { return svpext_lane_c32_x2(counter, 1); }

// CHECK-LABEL: @member(
// CHECK-NOT: vector.insert
// CHECK: ret <vscale x 8 x i16>
svint16_t member(svbool_t pg, const int16_t *p) { return svget3(svld3(pg, p), 2); }

// CHECK-LABEL: @less(
// CHECK: icmp slt <vscale x 4 x i32>
svint32_t less(svint32_t a, svint32_t b) { return a < b; }
