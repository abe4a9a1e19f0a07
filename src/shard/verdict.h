/* What a rule for shards is asked about, and what it answers. */
#ifndef WEFT_SHARD_VERDICT_H
#define WEFT_SHARD_VERDICT_H

#include "dialect/tt/shard_attrs.h"
#include "shard/chip.h"

/* An op with its tensors where they lie, or where a search supposes that they do. */
typedef struct wf_op_specs {
    const wf_op_row *row;
    const wf_chip *chip;
    /* The operands leave out any destination. An op that is asked about has at least one. */
    const wf_tensor_spec **operands, **results;
    size_t operand_count, result_count;
    wf_shard_attrs attrs;
    wf_matmul_config config;
    bool is_view;
} wf_op_specs;

typedef enum wf_breach {
    WF_ALLOWED,
    /* tt-mlir's optimiser avoids it, or nothing shows that it works. It binds weft's choices. */
    WF_AVOIDED,
    WF_REFUSED /* by tt-metal or by tt-mlir's verifier, or it gives wrong results */
} wf_breach;

/* Start one as {0}, or as {arena} to get the message of the first among the worst breaches. */
typedef struct wf_shard_verdict {
    wf_arena *arena;
    wf_breach breach;
    const char *message;
} wf_shard_verdict;

void wf_record_breach(wf_shard_verdict *verdict, wf_breach breach, const char *format, ...)
    WF_PRINTF(3, 4);

/* A search asks about many more layouts than it explains, so a message's arguments are evaluated
 * only if it is kept. */
#define WF_RULE(verdict, level, holds, ...)                                                  \
    ((holds) || (verdict)->breach >= (level) ? (void)0                                       \
     : (verdict)->arena                      ? wf_record_breach(verdict, level, __VA_ARGS__) \
                                             : (void)((verdict)->breach = (level)))
#define WF_REQUIRE(verdict, holds, ...) WF_RULE(verdict, WF_REFUSED, holds, __VA_ARGS__)
#define WF_PREFER(verdict, holds, ...) WF_RULE(verdict, WF_AVOIDED, holds, __VA_ARGS__)

/* For those messages. */
static inline const char *wf_where(const wf_shard_verdict *verdict, const wf_tensor_spec *tensor)
{
    return wf_describe_spec(verdict->arena, tensor);
}

static inline const char *wf_by(const wf_shard_verdict *verdict, int64_t rows, int64_t columns)
{
    return wf_format(verdict->arena, "%lldx%lld", (long long)rows, (long long)columns);
}

/* The size so many places from the end of a tensor's shape; 1 where the shape is too short. */
static inline int64_t wf_spec_size(const wf_tensor_spec *tensor, size_t place)
{
    return place < tensor->shape.count ? tensor->shape.items[tensor->shape.count - 1 - place] : 1;
}

/* Whether all of its shards are full. */
static inline bool wf_is_even(const wf_tensor_spec *tensor)
{
    return wf_mul(tensor->shard_rows, tensor->grid_rows) == tensor->rows &&
           wf_mul(tensor->shard_columns, tensor->grid_columns) == tensor->columns;
}

/* The most cores, up to `most`, that share `extent` cells with none left empty. */
static inline int64_t wf_fullest_count(int64_t extent, int64_t most)
{
    return wf_ceil_div(extent, wf_ceil_div(extent, most));
}

/* The largest divisor of `number` up to `most`, and 1 at the least. */
int64_t wf_divisor_up_to(int64_t number, int64_t most);

#endif
