// Makes a table, named TABLE, of the calls in calls.inc.

#include <arm_acle.h>
#include <arm_neon.h>
#ifdef __aarch64__
#include <arm_fp16.h>
#endif
#ifdef WITH_SVE
#include <arm_sve.h>
#endif

#include "state.h"

#define INPUT(position, type) (*(type *)state->inputs[position])
#define OUTPUT(type) (*(type *)state->output)
#define MEMORY(type) ((type)(state->memory + sizeof state->memory / 2))

#define CALL(number, name, inputs, ...) static void call_##number(struct state *state) { __VA_ARGS__; }
#include "calls.inc"
#undef CALL

const struct call TABLE[] = {
#define CALL(number, name, inputs, ...) {name, inputs, call_##number},
#include "calls.inc"
    {0},
};
