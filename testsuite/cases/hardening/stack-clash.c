// However the stack grows, and wherever it starts, it runs into its guard page and not over it.
// RUN: %execute-all -fstack-clash-protection %s
// RUN: %execute-aarch64 -fstack-clash-protection -march=armv9-a %s
// RUN: for cpu in x86_64 aarch64 arm; do %vcc --target=$(triple $cpu) -O2 %s -o program && not run $cpu ./program || exit; done
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif

enum { PAGE = 4096, ROOM = 64 * PAGE };
static volatile int zero;
static void *volatile escaped;
static sigjmp_buf after_fault;

#define GROWS(name, ...) __attribute__((noinline)) static void name(void) { __VA_ARGS__; if (!zero) name(); escaped = 0; }
GROWS(under_a_page, char bytes[4070]; escaped = bytes)
GROWS(two_pages, char bytes[2 * PAGE - 16]; escaped = bytes)
GROWS(many_pages, char bytes[9 * PAGE + 3000]; escaped = bytes)
GROWS(realigned, _Alignas(2 * PAGE) char bytes[8]; escaped = bytes)
GROWS(variable, char bytes[3 * PAGE + 100 + zero]; escaped = bytes)
GROWS(in_pieces, for (int round = zero; round < 5; round++) escaped = __builtin_alloca(3000 + zero))
__attribute__((noinline)) static void leaf(void) { volatile char bytes[PAGE + 8]; bytes[zero] = 0; }
GROWS(then_leaf, char bytes[1000]; escaped = bytes; leaf())
#ifdef __ARM_FEATURE_SVE
#define FOUR(n) svint8x4_t v##n; escaped = &v##n;
GROWS(scalable, FOUR(0) FOUR(1) FOUR(2) FOUR(3) FOUR(4) FOUR(5) FOUR(6) FOUR(7) FOUR(8) FOUR(9))
#endif

static void (*const shapes[])(void) = {
  under_a_page, two_pages, many_pages, realigned, variable, in_pieces, then_leaf,
#ifdef __ARM_FEATURE_SVE
  scalable,
#endif
};

static void faulted(int signal, siginfo_t *information, void *context) {
  escaped = information->si_addr;
  siglongjmp(after_fault, 1);
}

static char *first_fault(void (*shape)(void), char *stack, int size) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = size};
  makecontext(&context, shape, 0);
  if (!sigsetjmp(after_fault, 1)) setcontext(&context);
  return escaped;
}

int main(void) {
  static char signal_stack[ROOM];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = ROOM}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = faulted, .sa_flags = SA_SIGINFO | SA_ONSTACK}, 0);
  // No page below the stack can be touched, so the first fault shows how far a frame has skipped.
  char *guard = (char *)mmap(0, 2 * ROOM + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
  mprotect(guard + PAGE, ROOM, PROT_READ | PROT_WRITE);
  for (unsigned index = 0; index < sizeof shapes / sizeof *shapes; index++)
    for (int size = 2 * PAGE; size < 12 * PAGE; size += 208) {
      char *fault = first_fault(shapes[index], guard + PAGE, size);
      if (fault < guard || fault >= guard + PAGE) return 1;
    }
}
