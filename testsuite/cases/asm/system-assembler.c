// Text beyond the form tables goes to the system's assembler, and without one is an error that says so.
// RUN: %execute-x86_64 %s
// RUN: not env PATH= "$(command -v %vcc)" --target=x86_64-linux-gnu -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: the inline assembly '.pushsection .rodata' in function 'main' needs the system's assembler, but

__asm__(".text\n.globl seven\nseven: movl $7, %eax; ret");
int seven(void);

int main(void) {
  int loaded, count = 0;
  __asm__(".pushsection .rodata\n1: .long 35\n.popsection\nmovl 1b(%%rip), %0" : "=r"(loaded));
  __asm__(".rept 3\nincl %0\n.endr" : "+r"(count));
  return loaded + count + seven() != 45;
}
