// A homogeneous aggregate on the stack is aligned as its members are laid out (AAPCS 6.5, B.5). GCC gives these offsets.
// RUN: %vcc --target=arm-linux-gnueabihf -mfpu=neon -O2 -S %s -o - | FileCheck %s

typedef double doubles __attribute__((vector_size(16)));
struct plain { double a, b; };
struct __attribute__((packed)) packed { double a, b; };
union __attribute__((packed)) vectors { doubles one, two[2]; };
struct __attribute__((aligned(8))) aligned { float a, b; };
struct nested { struct aligned inner; };

// The vectors take every register, and `first` leaves the stack at an odd word.
#define AFTER(name, type) \
  float name(doubles a, doubles b, doubles c, doubles d, float first, type aggregate, float last) { return last; }

// CHECK-LABEL: after_plain:
// CHECK: vldr s0, [sp, #24]
AFTER(after_plain, struct plain)
// CHECK-LABEL: after_packed:
// CHECK: vldr s0, [sp, #20]
AFTER(after_packed, struct packed)
// CHECK-LABEL: after_vectors:
// CHECK: vldr s0, [sp, #36]
AFTER(after_vectors, union vectors)
// CHECK-LABEL: after_aligned:
// CHECK: vldr s0, [sp, #12]
AFTER(after_aligned, struct aligned)
// CHECK-LABEL: after_nested:
// CHECK: vldr s0, [sp, #16]
AFTER(after_nested, struct nested)
