// RUN: %vcc --target=x86_64-linux-gnu -O2 -S -o - %s | FileCheck %s

// CHECK-LABEL: element:
// CHECK: movl 12(%rdi,%rsi,4), %eax
// CHECK-NEXT: retq
int element(int *p, long i) { return p[i + 3]; }

// CHECK-LABEL: scaled_sum:
// CHECK: leaq 5(%rdi,%rsi,8), %rax
long scaled_sum(long a, long b) { return a + b * 8 + 5; }

// CHECK-LABEL: sum:
// CHECK: leal (%r{{.}}i,%r{{.}}i,1), %eax
int sum(int a, int b) { return a + b; }

// CHECK-LABEL: update:
// CHECK: addl %esi, (%rdi)
// CHECK-NEXT: orb $4, (%rdx)
void update(int *p, int x, char *flags) { *p += x, *flags |= 4; }

// A load cannot move past a store that may change it.
// CHECK-LABEL: swap_and_add:
// CHECK: movl (%rdi), %
// CHECK: movl $0, (%rsi)
int swap_and_add(int *p, int *q, int x) {
  int old = *p;
  *q = 0;
  return old + x;
}

// CHECK-LABEL: is_newline:
// CHECK: cmpb $10, (%rdi)
int is_newline(const char *p) { return *p == '\n'; }

// CHECK-LABEL: smaller:
// CHECK: minsd %xmm1, %xmm0
double smaller(double a, double b) { return a < b ? a : b; }

// CHECK-LABEL: rotate:
// CHECK: ro{{[lr]}}l %cl, %eax
unsigned rotate(unsigned x, unsigned n) { return __builtin_rotateleft32(x, n); }

// CHECK-LABEL: high_half:
// CHECK: mulq
// CHECK-NOT: call
unsigned long high_half(unsigned long a, unsigned long b) { return (unsigned __int128)a * b >> 64; }

// CHECK-LABEL: limb:
// CHECK: shrdq $51,
unsigned long limb(unsigned __int128 a) { return a >> 51; }

// CHECK-LABEL: add_carry:
// CHECK: adcq $0,
unsigned long add_carry(unsigned long sum, unsigned long a, unsigned long b) { return sum + (a < b); }

// CHECK-LABEL: forward:
// CHECK-NOT: rsp
// CHECK: jmp other@PLT
int other(int);
int forward(int x) { return other(x + 1); }

// CHECK-LABEL: shift_with_bmi2:
// CHECK: shrxq %rsi, %rdi, %rax
__attribute__((target("bmi2"))) unsigned long shift_with_bmi2(unsigned long x, int n) { return x >> (n & 63); }
