/* The part of the unwinder's interface that C programs use: walking the stack, and reading each frame. */
#ifndef __UNWIND_H
#define __UNWIND_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef uintptr_t _Unwind_Word, _Unwind_Ptr;
typedef intptr_t _Unwind_Sword;
struct _Unwind_Context;

typedef enum {
  _URC_NO_REASON,
  _URC_FOREIGN_EXCEPTION_CAUGHT,
  _URC_FATAL_PHASE2_ERROR,
  _URC_FATAL_PHASE1_ERROR,
  _URC_NORMAL_STOP,
  _URC_END_OF_STACK,
  _URC_HANDLER_FOUND,
  _URC_INSTALL_CONTEXT,
  _URC_CONTINUE_UNWIND,
#ifdef __arm__
  _URC_FAILURE,
  _URC_OK = _URC_NO_REASON
#endif
} _Unwind_Reason_Code;

typedef _Unwind_Reason_Code (*_Unwind_Trace_Fn)(struct _Unwind_Context *, void *);
_Unwind_Reason_Code _Unwind_Backtrace(_Unwind_Trace_Fn, void *);
_Unwind_Word _Unwind_GetCFA(struct _Unwind_Context *);
_Unwind_Ptr _Unwind_GetRegionStart(struct _Unwind_Context *);
void *_Unwind_GetLanguageSpecificData(struct _Unwind_Context *);

#ifdef __arm__
/* Arm's unwinder has one function for all registers. Class 0 is the core registers, and representation 0 is 32 bits. */
int _Unwind_VRS_Get(struct _Unwind_Context *, int, uint32_t, int, void *);

static __inline__ _Unwind_Word _Unwind_GetGR(struct _Unwind_Context *__context, int __number) {
  _Unwind_Word __value;
  _Unwind_VRS_Get(__context, 0, __number, 0, &__value);
  return __value;
}

/* The lowest bit only says whether the code is Thumb. */
#define _Unwind_GetIP(context) (_Unwind_GetGR(context, 15) & ~(_Unwind_Word)1)
#define _Unwind_GetIPInfo(context, is_exact) (*(is_exact) = 0, _Unwind_GetIP(context))
#else
_Unwind_Word _Unwind_GetGR(struct _Unwind_Context *, int);
_Unwind_Ptr _Unwind_GetIP(struct _Unwind_Context *);
_Unwind_Ptr _Unwind_GetIPInfo(struct _Unwind_Context *, int *);
void *_Unwind_FindEnclosingFunction(void *);
#endif

#ifdef __cplusplus
}
#endif

#endif
