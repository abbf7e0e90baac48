// <unwind.h> walks from a callback through vcc's frames to main.
// RUN: %execute-x86_64 %s
// RUN: %execute-aarch64 %s
// RUN: %execute-arm -funwind-tables %s

#include <unwind.h>

int main(void);

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *frames) {
  ++*(int *)frames;
  if (_Unwind_GetRegionStart(context) != (_Unwind_Ptr)main) return _URC_NO_REASON;
  *(int *)frames += _Unwind_GetIP(context) > (_Unwind_Ptr)main ? 100 : 0;
  return _URC_NORMAL_STOP;
}

__attribute__((noinline)) static int walk(void) {
  int frames = 0;
  _Unwind_Backtrace(visit, &frames);
  return frames;
}

int main(void) { return walk() != 102; }
