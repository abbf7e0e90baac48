// RUN: %vcc -O2 -ftime-report -c %s 2>&1 | FileCheck %s
// CHECK: ms {{.*}} preprocessing and declarations
// CHECK: ms {{.*}} instruction selection
// CHECK: ms 100.0% total
int square(int x) { return x * x; }
