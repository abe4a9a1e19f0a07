/* Random buffer programs, as text. Each is valid and runs without a fault; a few pass their L1
 * budget or read what they have not written. */
#ifndef WEFT_TESTS_INTERPRETER_PROGRAM_H
#define WEFT_TESTS_INTERPRETER_PROGRAM_H

#include "interpreter/interpreter.h"

typedef struct program {
    const char *text; /* one op a line */
    hardware device;  /* as its weft.device says */
    bool has_ample_l1;
} program;

program random_program(wf_arena *arena, uint64_t seed);

/* One nest of loops over tiles, in which each op gives its cycles. It seeds the test fixture. */
program random_loop_nest(wf_arena *arena, uint64_t seed);

/* As the value of weft.device. */
const char *spell_device(wf_arena *arena, const hardware *device);

#endif
