// RUN: %vcc -E -I %S/Inputs/first -isystem %S/Inputs/second %s | FileCheck %s
// RUN: %vcc -E -dM -I %S/Inputs/first -isystem %S/Inputs/second -D'CALL(x,...)=x + 1' %s | FileCheck --check-prefix=MACROS %s
// RUN: not %vcc -fsyntax-only -DBROKEN %s 2>&1 | FileCheck --check-prefix=TRACE %s

#ifdef BROKEN
#include "Inputs/broken.h"
// TRACE: In file included from {{.*}}includes.c:6:
// TRACE: broken.h:4:29: error: no member named 'absent'
// TRACE: broken.h:2:18: note: expanded from macro 'OUTER'
// TRACE: broken.h:1:23: note: expanded from macro 'INNER'
#else
#define NAME <layered.h>
#include NAME
#include "Inputs/first/../first/layered.h"
#include "Inputs/second/layered.h"
after
// CHECK: # 1 "{{.*}}first/layered.h" 1
// CHECK: first_layer 1
// CHECK: # 1 "{{.*}}second/layered.h" 1 3
// CHECK: second_layer 2 "layered.h"
// CHECK: # 14 "{{.*}}includes.c" 2
// CHECK-NOT: _layer
// CHECK: after
// MACROS: #define CALL(x,...) x + 1
// MACROS: #define GUARD
#endif
