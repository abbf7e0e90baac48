// Debug information changes no instruction and no data, and is valid, for the programs of the other cases.
// RUN: contents() { llvm-objdump -dr -s -j .text -j .data -j .rodata "$1" | tail -n +3; }
// RUN: for cpu in x86_64 aarch64 arm; do for level in -O0 -O2; do \
// RUN:   for source in %S/variables.c %S/optimised.c %S/optimised-values.c; do \
// RUN:     %vcc --target=$(triple $cpu) $level -c "$source" -o plain.o && \
// RUN:     %vcc --target=$(triple $cpu) $level -c "$source" -g -o described.o && \
// RUN:     diff <(contents plain.o) <(contents described.o) && llvm-dwarfdump --verify --quiet described.o || exit; \
// RUN: done; done; done
// RUN: %vcc --target=armeb-linux-gnueabihf -mfpu=neon -O2 -g -c %S/optimised-values.c -o big.o
// RUN: llvm-dwarfdump --verify --quiet big.o
