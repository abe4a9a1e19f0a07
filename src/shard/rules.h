/* The rules of tt-metal and tt-mlir for shards, in one table: --verify-layouts checks it,
 * --optimize-layouts obeys it, and the key `shards` of the op table says which rule an op has. */
#ifndef WEFT_SHARD_RULES_H
#define WEFT_SHARD_RULES_H

#include "graph/lifetimes.h"
#include "shard/verdict.h"

/* A bit for each wf_memory_layout that is sharded. */
typedef unsigned wf_layout_set;

typedef struct wf_rule {
    /* The shards that an op may have: as its first operand, its others and its results. */
    wf_layout_set first, others, results;
    bool keeps_grid;   /* a sharded result lies on the grid of the sharded operands */
    bool keeps_shards; /* its result is sharded if, and only if, its first operand is */
    bool is_even;      /* its kernel takes whole tiles, and shards that are all full */
    bool takes_rows;   /* its shards need not be tiles */
    /* tt-metal prescribes the shards of these operands, or of the results, so those stay. */
    wf_operand_set dictated;
    bool dictates_results;
    wf_operand_set dram; /* of the row's dram_operands, those that tt-metal refuses elsewhere */
    /* Beside a sharded input, weft leaves L1 for so many buffers of the size of its shard. */
    int64_t spare_shards;
    void (*judge)(wf_shard_verdict *verdict, const wf_op_specs *op); /* all else; may be NULL */
} wf_rule;

const wf_rule *wf_rule_of(const wf_op_row *row);

static inline bool wf_has_layout(wf_layout_set set, wf_memory_layout layout)
{
    return !layout || set >> layout & 1;
}

/* Whether the rules apply to the node: it is a TTNN op that computes on tensors. */
bool wf_has_shard_rules(const wf_node *node);
/* Such a node as it stands. */
wf_op_specs wf_op_specs_of(wf_arena *arena, const wf_node *node, const wf_chip *chip);

/* What the buffers of a matmul with a program config surely take on each core; 0 for other nodes.
 */
int64_t wf_node_buffer_bytes(wf_arena *arena, const wf_node *node, const wf_chip *chip);

void wf_judge_op(wf_shard_verdict *verdict, const wf_op_specs *op);
/* The cores of a layout, whichever ops it serves. */
void wf_judge_cores(wf_arena *arena, wf_shard_verdict *verdict, const wf_layout *layout,
                    const wf_chip *chip);

#endif
