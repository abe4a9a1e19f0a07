/* A seeded generator of valid MLIR, for round trips, fuzzing seeds and benchmarks. It shares
 * nothing with weft's parser and printer, so that it cannot share their mistakes. */
#ifndef WEFT_TESTS_GENERATOR_GENERATOR_H
#define WEFT_TESTS_GENERATOR_GENERATOR_H

#include "support/text.h"

typedef struct generator {
    wf_arena *arena;
    uint64_t state;
} generator;

/* SplitMix64. Draw in separate statements: C leaves the order of arguments open. */
static inline size_t random_below(generator *g, size_t limit)
{
    uint64_t bits = g->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return (size_t)((bits ^ bits >> 31) % limit);
}

static inline bool one_in(generator *g, size_t odds)
{
    return random_below(g, odds) == 0;
}

#define PICK(g, array) ((array)[random_below(g, WF_COUNT_OF(array))])

/* A rule of the grammar in rules.c, which describes the notation. */
typedef struct rule {
    const char *name;
    const char *const *choices;
    size_t count;
} rule;

const rule *find_rule(wf_str name);
/* The length of the quoted string that starts a template. */
size_t quoted_length(const char *text);
/* A random file, still in the notation of the rules, but with nothing left to expand. */
const char *expand_file(generator *g);
/* Prints that as MLIR, neatly or with odd spacing and comments. */
void print_laid_out(generator *g, const char *text);

/* A transformer of this many layers, as a graph of tensor ops. */
void print_graph(generator *g, size_t layers);
/* One function with this many copies and computes. */
void print_chain(generator *g, size_t ops);

/* Ops with nine operands. */
void print_wide_ops(generator *g, size_t ops);
/* One dictionary with this many entries, which as many ops and arguments share through an alias. */
void print_shared_dictionary(generator *g, size_t count);
/* A function that loads each of this many arguments and computes with it. */
void print_many_arguments(generator *g, size_t count);
/* TOSA ops that each read the last result and a recent one. */
void print_pointwise(generator *g, size_t ops);
/* Each has a few of those. */
void print_many_functions(generator *g, size_t count);
/* Literals of 1 MiB, each with an op that reads it. */
void print_weights(generator *g, size_t count);

#endif
