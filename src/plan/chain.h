/* A chain is a run of kernels that alternate, stripe by stripe. The last asks for its next stripe,
 * and each kernel before it makes just the rows that this needs. So a tensor that only the chain
 * reads needs a rolling buffer of a few rows, and nothing is computed twice. */
#ifndef WEFT_PLAN_CHAIN_H
#define WEFT_PLAN_CHAIN_H

#include "plan/stripes.h"

enum {
    WF_LONGEST_CHAIN = 48,
    WF_SUM_RANK = 3 /* the last kernel adds up its sum as the rows arrive */
};

typedef struct wf_chain_spec {
    size_t first, last; /* kernels */
    size_t
        cut_rank; /* of the kernels whose results the chain does not read; see wf_nth_stripe_cut */
    int64_t stripes; /* 1 for one kernel that runs whole */
    /* A set that it frees chunk by chunk, and one that it makes so. Each may be NULL. */
    const wf_alias_set *chunked_in, *chunked_out;
    /* The last kernel gives each piece a buffer, and these are copied into one after the chain. So
     * a result that is needed whole takes no room until the chain's input has given up its own. */
    bool joins;
    /* The last kernel writes its rows over those of this set that no member needs any more. */
    const wf_alias_set *overwritten;
} wf_chain_spec;
typedef WF_VEC(wf_chain_spec) wf_chain_specs;

typedef struct wf_member {
    wf_kernel *kernel;
    const wf_stripe_cut *cut; /* NULL if it runs whole */
    bool rolls;               /* its result is in rolling buffers */
    bool is_sink;             /* no member reads it */
    int64_t height, done;
    size_t ring, first_step, last_step;
} wf_member;

/* A rolling buffer. One that runs empty is given up, and the next rows get a new one. */
typedef struct wf_ring {
    size_t member;
    int64_t origin, rows, end;
    size_t first_step, last_step;
} wf_ring;

typedef struct wf_chain_step {
    size_t member;
    wf_interval trips;
    size_t ring;          /* that it writes, or WF_NONE */
    int64_t takes, frees; /* bytes of L1, before it and after it */
} wf_chain_step;

/* Start one as {.arena = arena}. It can be walked again and again. */
typedef struct wf_chain {
    wf_arena *arena;
    wf_planner *planner;
    wf_chain_spec spec;
    wf_member members[WF_LONGEST_CHAIN];
    WF_VEC(wf_chain_step) steps;
    WF_VEC(wf_ring) rings;
    int64_t freed_chunks;
} wf_chain;

/* The input of these kernels that their result could be written over, or NULL. */
const wf_alias_set *wf_overwritable_set(const wf_planner *planner, size_t first, size_t last);
/* Fills in the steps and rings. False if the kernels make no such chain. */
bool wf_walk_chain(wf_chain *chain, wf_planner *planner, wf_chain_spec spec);

typedef struct wf_chain_measure {
    int64_t peak;       /* with all that is meant to be in L1, also what only passes by */
    int64_t ring_bytes; /* the most that the rings take */
    int64_t resident_cycles, streamed_cycles;
    int64_t reread_bytes;                   /* of L1, for what each piece would stream again */
    int64_t touched_bytes, largest_touched; /* of the whole tensors that it reads or writes */
} wf_chain_measure;

/* Of a chain that has just been walked. */
wf_chain_measure wf_measure_chain(wf_chain *chain);

/* The fastest way to run all kernels within the budget, as chains in order. False if there is none,
 * which happens only if all must be held. */
bool wf_choose_chains(wf_arena *arena, wf_planner *planner, int64_t budget, wf_chain_specs *chains);
/* The kernels that do not fit the budget whole. */
size_t wf_count_too_large(wf_planner *planner, int64_t budget);

#endif
