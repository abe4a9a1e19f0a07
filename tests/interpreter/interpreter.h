/* An interpreter of buffer programs, element by element: the judge of what a pass may do.
 *
 * It shares the IR with weft, but nothing of the analyses or the device model, so that it cannot
 * share their mistakes. It works on lists of element indices, and so suits small buffers only. */
#ifndef WEFT_TESTS_INTERPRETER_INTERPRETER_H
#define WEFT_TESTS_INTERPRETER_INTERPRETER_H

#include "ir/op.h"

#include <math.h>

/* A float, or an integer of up to 32 bits. */
typedef double element;

/* What is uninitialised, clobbered or out of range, and all that is computed from it. A pass may
 * replace poison with anything, and nothing with poison. */
#define POISON ((element)NAN)

static inline bool is_poison(element value)
{
    return isnan(value);
}

/* Between two scalar types, by the rules of arith. */
element cast_element(element value, const wf_term *from, const wf_term *to);

typedef struct hardware {
    int64_t l1_bytes, l1_align, dma_depth;
    int64_t tile;  /* the side of a square tile, or 0 */
    int64_t cores; /* 1 where there are no tiles */
} hardware;

/* What an L1 buffer reserves on each core. */
int64_t hardware_footprint(const hardware *device, wf_ints shape, int64_t element_bytes);

/* When the copies of a weft.async function happen. A safe program gives the same in each case. */
typedef enum landing {
    LAND_IN_ORDER, /* as they are issued, and addresses are ignored: what the program means */
    LAND_EARLY,    /* as they are issued */
    LAND_LATE,     /* when a wait, a full queue or a streaming compute forces them */
    LAND_STRETCHED /* they read on reaching the head of the queue, and write when forced */
} landing;

/* An argument at the end, a result, or an operand as an unknown op found it. */
typedef struct observation {
    const char *label;
    const element *items;
    size_t count;
} observation;

typedef struct outcome {
    const char *fault;        /* such as a use after free, which ends the run; or NULL */
    WF_VEC(observation) seen; /* by unknown ops; then the arguments; then the results */
    int64_t l1_peak;
    int64_t cycles; /* from those that ops give; true for late copies in weft.async functions */
} outcome;

/* Runs @main of a verified module. An argument starts with the integers of its `test.values`, or
 * else with arbitrary ones; an index has the first. An unknown op reads and writes all its
 * operands, and gives the first that has its result's type, or else its own `value`. If it has a
 * region, it runs that `value` times. Some do more: test.tick changes the buffers that test.watch
 * was given, and the region of test.spawn runs at the next test.join. A buffer with a weft.layout
 * keeps only whole numbers. */
outcome interpret(wf_arena *arena, weft_module *module, const hardware *device, landing mode);

/* NULL if `actual` is `expected` but for its poison; else the first difference. */
const char *outcome_difference(wf_arena *arena, const outcome *expected, const outcome *actual);

#endif
