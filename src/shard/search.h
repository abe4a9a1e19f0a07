/* The search for the fastest way through a flow: a choice for each step, and the copies between. */
#ifndef WEFT_SHARD_SEARCH_H
#define WEFT_SHARD_SEARCH_H

#include "shard/choices.h"

typedef struct wf_shard_copy {
    const wf_flow_value *value;
    uint32_t from, to;
    bool is_spill; /* it makes room, and the step does not read it */
} wf_shard_copy;

typedef enum wf_place_kind {
    WF_KIND_OF_DRAM,
    WF_KIND_OF_L1,
    WF_KIND_OF_SHARDS,
    WF_PLACE_KINDS
} wf_place_kind;

static inline wf_place_kind wf_kind_of_place(const wf_place *place)
{
    return place->spec.layout ? WF_KIND_OF_SHARDS
           : place->l1_bytes  ? WF_KIND_OF_L1
                              : WF_KIND_OF_DRAM;
}

/* For remarks: the best that a step could have done with its result in one kind of place. */
typedef struct wf_rival {
    bool is_allowed, fits;
    int64_t more_cycles; /* than what was chosen, in this step and those that read the result */
} wf_rival;

typedef struct wf_shard_step {
    const wf_choices *choices;
    const wf_shard_choice *choice;
    WF_VEC(wf_shard_copy) copies; /* in order, before the op */
    bool frees_input;             /* a convolution may: its operand 0 is in L1 for it alone */
    int64_t live_bytes;           /* of the values, as the op runs */
    wf_rival rivals[WF_PLACE_KINDS];
} wf_shard_step;

typedef struct wf_shard_plan {
    wf_shard_step *steps; /* as in the flow; NULL if none was found */
    int64_t cycles;       /* counted as the flow's are */
    const wf_node *stuck; /* without a plan: the op for which there was no legal choice that fits */
    bool mends;           /* the function breaks a rule as it stands */
} wf_shard_plan;

wf_shard_plan wf_search_shards(wf_arena *arena, const wf_shard_flow *flow);

#endif
