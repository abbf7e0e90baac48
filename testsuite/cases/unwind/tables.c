// Which tables each target has under each flag, and that an assembler makes the same ones from the text.
// RUN: tables() { %vcc --target=$(triple $1) "${@:2}" -c %s -o - | llvm-readelf -S - | grep -oE '\.(eh_frame|ARM.exidx)\b' | sort -u | xargs; }; \
// RUN: [ "$(tables x86_64) $(tables aarch64) $(tables arm)" = ".eh_frame .eh_frame .ARM.exidx" ] && \
// RUN: [ "$(tables x86_64 -fno-asynchronous-unwind-tables)$(tables aarch64 -ffreestanding)" = "" ] && \
// RUN: [ "$(tables x86_64 -fno-asynchronous-unwind-tables -funwind-tables) $(tables x86_64 -fno-unwind-tables)" = ".eh_frame .eh_frame" ]
// RUN: %vcc --target=arm-linux-gnueabihf -c %s -o - | llvm-readelf -u - | FileCheck %s
// RUN: for target in arm armeb; do for flags in -O0 "-O2 -fno-omit-frame-pointer" "-O2 -ffunction-sections"; do \
// RUN:   for kind in c S; do %vcc --target=$target-linux-gnueabihf -funwind-tables $flags -$kind %S/Inputs/frames.c -o $kind.out || exit; done; \
// RUN:   llvm-mc -triple ${target}v7-linux-gnueabihf -mattr=+vfp3 -filetype=obj S.out -o S.o && \
// RUN:   diff <(llvm-readelf -u c.out | grep ' ; ') <(llvm-readelf -u S.o | grep ' ; ') || exit; done; done
// RUN: for cpu in x86_64 aarch64; do \
// RUN:   for kind in c S; do %vcc --target=$cpu-linux-gnu -O2 -$kind %S/Inputs/frames.c -o $kind.out || exit; done; \
// RUN:   llvm-mc -triple $cpu-linux-gnu -filetype=obj S.out -o S.o && \
// RUN:   diff <(llvm-dwarfdump --eh-frame c.out | grep -o 'CFA=.*') <(llvm-dwarfdump --eh-frame S.o | grep -o 'CFA=.*') || exit; done

// CHECK: FunctionName: twice
// CHECK-NEXT: Model: CantUnwind
int twice(int n) { return 2 * n; }
