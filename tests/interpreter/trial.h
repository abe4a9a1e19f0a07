/* One program, put through a list of passes and judged after each. These use the test fixture. */
#ifndef WEFT_TESTS_INTERPRETER_TRIAL_H
#define WEFT_TESTS_INTERPRETER_TRIAL_H

#include "interpreter/program.h"

typedef struct trial {
    uint64_t seed;
    program input;
    const char *passes; /* with commas */
} trial;

typedef enum flaw {
    FLAW_NONE,
    FLAW_BAD_INPUT,    /* the generator is at fault, or the verifier refuses too much */
    FLAW_MISSED_ERROR, /* --verify-schedule accepts an input that is unsafe */
    FLAW_REFUSED,      /* a pass fails on a program that fits */
    FLAW_VALUES,       /* after a pass, the program faults or gives other values */
    FLAW_BUDGET,       /* it fitted before, and does not after */
    FLAW_UNVERIFIED,   /* a pass gives what the parser or --verify-schedule refuses */
    FLAW_UNSETTLED     /* a pass changes its own output */
} flaw;

typedef struct verdict {
    flaw flaw;
    const char *detail;
    const char *output;  /* of the last pass that ran */
    const char *remarks; /* and other diagnostics, of all that ran */
    size_t changes;      /* how many of the passes changed the text */
} verdict;

verdict judge(const trial *t);
/* The smallest trial with the same flaw that can be had by dropping passes and ops. */
trial shrink(trial t);
/* Prints the shrunk trial on stderr, ready for weft-opt. */
void print_failure(const trial *t);

/* Makes random changes that could each cause a race, a clash or a use after free, and keeps those
 * that --verify-schedule accepts: so the result lies at the edge of what it thinks safe. The first
 * step makes each function weft.async, with a full wait after every copy. */
const char *push_to_the_edge(weft_module *module, const hardware *device);

#endif
