/* A function's graph as the search for shards sees it: steps that read and make values. A value is
 * a tensor together with all that ttnn.to_memory_config copies from it, so the reshards and the
 * deallocations that the function has are no steps, and the search makes its own.
 *
 * A tensor that cannot move is no value. It keeps its type, its copies and its deallocation. */
#ifndef WEFT_SHARD_FLOW_H
#define WEFT_SHARD_FLOW_H

#include "shard/places.h"
#include "shard/preparers.h"

typedef struct wf_flow_use {
    size_t step, slot;
} wf_flow_use;

typedef struct wf_flow_value {
    const wf_tensor *tensor; /* the first, of which the others are copies */
    size_t index;
    wf_places *places;
    /* It is an argument or a result of set-up, and so lies in DRAM throughout. */
    bool is_given;
    uint32_t home; /* that place; for any other value, WF_IN_DRAM */
    WF_VEC(wf_flow_use) uses;
} wf_flow_value;

/* An operand or a result of a step. */
typedef struct wf_slot {
    wf_flow_value *value; /* NULL if it cannot move, or is no tensor */
    uint32_t place;       /* as the function stands */
} wf_slot;

typedef struct wf_flow_step {
    const wf_node *node;
    wf_slot *slots; /* the operands and then the results; none if no value is among them */
    size_t operand_count, slot_count;
    int64_t cycles; /* as it stands, with the gap before it */
    int64_t room;   /* the L1 that is left for values and, if it has slots, for its scratch */
} wf_flow_step;

typedef struct wf_shard_flow {
    const wf_function_usage *usage;
    const wf_chip *chip;
    WF_VEC(wf_flow_step) steps;
    WF_VEC(wf_flow_value *) values;
    wf_flow_value **value_of; /* by tensor, or NULL */
    const char **why_fixed;   /* by tensor: why it is no value, or NULL */
    int64_t *fixed_bytes;     /* by node: the L1 of the tensors that are no values */
    int64_t cycles;           /* of the function as it stands, with a gap before each kernel */
} wf_shard_flow;

/* NULL, or why there is no search for this function. */
const char *wf_why_no_flow(const wf_function_usage *usage, const wf_chip *chip);
/* `budget` is the L1 that the function's callers leave it. */
wf_shard_flow wf_shard_flow_of(wf_arena *arena, const wf_function_usage *usage, const wf_chip *chip,
                               const wf_preparers *preparers, int64_t budget);

/* Whether the node is a reshard that the flow leaves out. */
bool wf_is_spent_copy(const wf_shard_flow *flow, const wf_node *node);

static inline const wf_place *wf_place_at(const wf_flow_value *value, uint32_t place)
{
    return value->places->all.items[place];
}

#endif
