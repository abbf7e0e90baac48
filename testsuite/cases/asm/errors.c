// RUN: not %vcc --target=x86_64-linux-gnu -c %s -o %t.o -DCASE=1 2>&1 | FileCheck %s --check-prefix=RANGE
// RUN: not %vcc --target=x86_64-linux-gnu -c %s -o %t.o -DCASE=2 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not %vcc --target=x86_64-linux-gnu -c %s -o %t.o -DCASE=3 2>&1 | FileCheck %s --check-prefix=CLOBBER
// RUN: not %vcc --target=x86_64-linux-gnu -c %s -o %t.o -DCASE=4 2>&1 | FileCheck %s --check-prefix=MODIFIER
// RUN: not %vcc --target=x86_64-linux-gnu -c %s -o %t.o -DCASE=5 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not %vcc --target=x86_64-linux-gnu -c %s -o %t.o -DCASE=6 2>&1 | FileCheck %s --check-prefix=FRAME

void f(int x) {
#if CASE == 1
  // RANGE: error: {{.*}}constraint 'I'
  __asm__ volatile("shll %1, %0" : "+r"(x) : "I"(40));
#elif CASE == 2
  // NAME: error: {{.*}}unknown register name 'r99' in asm
  __asm__ volatile("" : : : "r99");
#elif CASE == 3
  // CLOBBER: error: {{.*}}conflicts with asm clobber list
  __asm__ volatile("" : : "a"(x) : "rax");
#elif CASE == 4
  // MODIFIER: error: {{.*}}invalid operand in inline asm: '%t0'
  __asm__ volatile("incl %t0" : "+r"(x));
#elif CASE == 6
  // FRAME: error: {{.*}}clobbers a register that holds the address of this function's frame
  __asm__ volatile("" : : "r"(__builtin_alloca(x)) : "rbp");
#else
  // TWICE: error: {{.*}}require the same register
  __asm__ volatile("" : : "a"(x), "a"(x + 1));
#endif
}
