// An operand that no register can hold is the user's error, on every CPU.
// RUN: for cpu in $(cpus all); do not %vcc --target=$(triple $cpu) -DKIND='"+r"' -c %s 2>&1 | FileCheck %s || exit; done
// CHECK: error: in function 'f': an asm operand does not fit a register
// RUN: not %vcc -DKIND='"=@cce"' -c %s 2>&1 | FileCheck --check-prefix=FLAG %s
// FLAG: error: in function 'f': the flag output '=@cce' of an asm must be an integer
void f(int __attribute__((vector_size(64))) *p) { __asm__("" : KIND(*p)); }
