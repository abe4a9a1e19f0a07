/* The ways in which one step can run: a place for each of its values that the rules allow, with
 * the config that goes with them, and what that costs. */
#ifndef WEFT_SHARD_CHOICES_H
#define WEFT_SHARD_CHOICES_H

#include "shard/flow.h"
#include "shard/verdict.h"

typedef struct wf_shard_choice {
    const uint32_t *places; /* by slot */
    int64_t cycles;         /* with the gap before its kernel */
    int64_t scratch;        /* on each core */
    int64_t halo;           /* more of that, unless a convolution may free its input */
    bool is_view;
    bool has_new_config; /* else the op keeps its attributes */
    int64_t act_block_h; /* a convolution's, in rows; 0 for a core's whole share */
    const wf_matmul_config *matmul_config; /* or NULL */
} wf_shard_choice;

typedef struct wf_choices {
    wf_shard_choice *items;
    size_t count, capacity;
    bool stands_refused; /* the op breaks a rule as it is */
    /* For remarks: what the rules say against a result in interleaved L1, or in shards; or NULL. */
    const char *why_not_l1, *why_no_shards;
} wf_choices;

/* One for each step of the flow. Steps that are alike share theirs. */
const wf_choices **wf_choices_of(wf_arena *arena, const wf_shard_flow *flow);

#endif
