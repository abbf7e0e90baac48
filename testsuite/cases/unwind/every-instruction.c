// With a trap before each instruction of Inputs/frames.c, an unwinder always finds the caller with the same registers.
// RUN: check() { \
// RUN:   %vcc --target=$1-linux-gnu "${@:3}" -S %S/Inputs/frames.c -o - | sed -E "s/^\t[a-z]/\t$2\n&/" > frames.s && \
// RUN:   %vcc --target=$1-linux-gnu -O1 %s frames.s -o program && run_program $1; }; \
// RUN: for flags in -O0 -O2 "-O2 -fno-omit-frame-pointer -fstack-clash-protection" "-O2 -fstack-clash-protection"; do \
// RUN:   check x86_64 int3 $flags && check aarch64 "brk 0" $flags -march=armv9-a || exit; done; \
// RUN: check aarch64 "brk 0" -O2 -march=armv9-a -mbranch-protection=pac-ret+leaf+b-key
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif

#ifdef __x86_64__
static const int preserved[] = {3, 6, 12, 13, 14, 15};
#else
static const int preserved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 72, 73, 74, 75, 76, 77, 78, 79};
#endif
enum { COUNT = sizeof preserved / sizeof *preserved };

extern void (*const shapes[])(void);
static _Unwind_Word on_entry[COUNT + 2];
static volatile int traps;

void inside(void) {}

__attribute__((noinline)) static int call(void (*shape)(void)) {
  traps = 0;
  shape();
  return traps;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *found) {
  if (_Unwind_GetRegionStart(context) != (_Unwind_Ptr)call) return _URC_NO_REASON;
  _Unwind_Word *state = found;
  for (int index = 0; index < COUNT; index++) state[index] = _Unwind_GetGR(context, preserved[index]);
  state[COUNT] = _Unwind_GetCFA(context);
  state[COUNT + 1] = _Unwind_GetIP(context);
  return _URC_NORMAL_STOP;
}

static void trapped(int signal, siginfo_t *information, void *context) {
  _Unwind_Word state[COUNT + 2] = {};
  _Unwind_Backtrace(visit, state);
  if (traps++ == 0) memcpy(on_entry, state, sizeof state);
  if (!state[COUNT] || memcmp(on_entry, state, sizeof state)) abort();
#ifdef __aarch64__
  ((ucontext_t *)context)->uc_mcontext.pc += 4;
#endif
}

int main(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = trapped, .sa_flags = SA_SIGINFO}, 0);
  for (int index = 0; shapes[index]; index++)
    if (call(shapes[index]) < 5) return 1;
}
