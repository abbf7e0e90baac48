// Each definition gets its section, binding and visibility, alike from -c and from assembling -S.
// RUN: for target in x86_64-linux-gnu aarch64-linux-gnu armv7a-linux-gnueabihf armeb-linux-gnueabihf; do \
// RUN:   flags="--target=$target -O2 -ffunction-sections -fdata-sections -fcommon"; \
// RUN:   %vcc $flags -c -o direct.o %s && %vcc $flags -S -o text.s %s || exit; \
// RUN:   llvm-mc -triple=${target/armeb/armebv7a} -filetype=obj -o text.o text.s || exit; \
// RUN:   for object in direct.o text.o; do llvm-objdump -t $object | FileCheck %s || exit; done; \
// RUN: done

// CHECK-DAG: g O .data.initialised {{0*}}4 initialised
int initialised = 1;
// CHECK-DAG: g O .bss.zeroed {{0*}}4 zeroed
int zeroed = 0;
// CHECK-DAG: O *COM* {{.*}} tentative
int tentative[10];
// CHECK-DAG: g O .rodata.constant {{0*}}4 .protected constant
__attribute__((visibility("protected"))) const int constant = 2;
// CHECK-DAG: g O .data.rel.ro.pointer {{.*}} pointer
int *const pointer = &initialised;
// CHECK-DAG: .tdata.per_thread {{0*}}4 per_thread
_Thread_local int per_thread = 3;
// CHECK-DAG: l O own section {{0*}}4 kept
__attribute__((used, section("own section"))) static int kept = 4;
// CHECK-DAG: w *UND* {{0*}} optional
__attribute__((weak)) void optional(void);
// CHECK-DAG: w F .text.replaceable {{.*}} .hidden replaceable
__attribute__((weak, visibility("hidden"))) void replaceable(void) { optional(); }
// CHECK-DAG: g F .text.replaceable {{.*}} another_name
void another_name(void) __attribute__((alias("replaceable")));
// CHECK-DAG: g O {{.*}} two words; "quoted"
int renamed __asm__("two words; \"quoted\"") = 5;
