// A program whose every object is marked runs with BTI enforced, and its return addresses are authenticated.
// RUN: build() { %vcc --target=aarch64-linux-gnu -nostdlib -static -mbranch-protection="$@" %s -o program; }; \
// RUN: ends() { (ulimit -c 0; %run-aarch64 ./program 2> /dev/null); [ $? = $1 ]; }; \
// RUN: for level in -O0 -O2; do \
// RUN:   for kinds in standard bti pac-ret pac-ret+leaf+b-key+bti; do build $kinds $level && ends 0 || exit; done; \
// RUN:   build none $level -DSKIP_PAD && ends 0 && build bti $level -DSKIP_PAD && ends 132 || exit; \
// RUN:   build bti $level -DREDIRECT && ends 7 && build pac-ret $level -DREDIRECT && ! ends 7 && ! ends 0 || exit; \
// RUN: done
// RUN: %vcc --target=aarch64-linux-gnu -mbranch-protection=standard -c %s -o - | llvm-readelf -n - | FileCheck %s
// RUN: %vcc --target=aarch64-linux-gnu -mbranch-protection=standard -S %s -o - | aarch64-linux-gnu-gcc -c -xassembler - -o a.o
// RUN: llvm-readelf -n a.o | FileCheck %s
// RUN: for kinds in standard bti pac-ret+leaf pac-ret+b-key; do \
// RUN:   macros() { $1 --target=aarch64-linux-gnu -mbranch-protection=$kinds -E -dM %s | grep 'FEATURE.*_DEFAULT' | sort; }; \
// RUN:   diff <(macros %vcc) <(macros clang-22) || exit; done
// RUN: not %vcc --target=aarch64-linux-gnu -mbranch-protection=leaf -c %s 2>&1 | grep "unsupported argument 'leaf'"
// RUN: not %vcc --target=x86_64-linux-gnu -mbranch-protection=bti -c %s 2>&1 | grep "unsupported option"

// CHECK: aarch64 feature: BTI, PAC, GCS
#define OPAQUE __attribute__((noinline))
static volatile int zero;

static void leave(long status) {
  register long first __asm__("x0") = status, number __asm__("x8") = 93;
  __asm__ volatile("svc #0" ::"r"(first), "r"(number));
}

static int one(void) { return 1; }
static int (*volatile pointer)(void) = one;
OPAQUE static int tail_call(void) { return pointer(); }

OPAQUE static int by_table(int n) {
  switch (n) {
    case 0: return zero + 1;
    case 1: return zero * 3;
    case 2: return zero - 9;
    case 3: return zero ^ 5;
    case 4: return zero << 2;
    case 5: return pointer();
    default: return 0;
  }
}

OPAQUE static int computed(int n) {
  static void *const labels[] = {&&first, &&second};
  goto *labels[n];
first: return 1;
second: return 2;
}

// Its second return is an indirect jump, as that of longjmp is.
OPAQUE __attribute__((returns_twice)) static void return_by_jump(void) {
  __asm__ volatile("ldp x29, x30, [x29]; xpaclri; mov sp, %0; mov x9, x30; br x9" ::"r"((char *)__builtin_frame_address(0) + 16));
}

OPAQUE static void *return_address(void) { return __builtin_return_address(0); }
static void hijacked(void) { leave(7); }
OPAQUE static void redirect(void) { ((void *volatile *)__builtin_frame_address(0))[1] = hijacked; }

void _start(void) {
#ifdef SKIP_PAD
  pointer = (void *)((char *)one + 4 * (*(unsigned *)one == 0xd503245f));
#elif defined REDIRECT
  redirect();
#endif
  return_by_jump();
  int sum = pointer() + tail_call() + by_table(zero) + by_table(zero + 5) + computed(zero + 1);
  leave(sum != 6 || (unsigned long)return_address() >> 48);
}
