/* A loop with the loops that stand directly in it, and in those, and a way to pipeline them. Each
 * loop is a level. Loops that hold no copy do not count: they stay as they are. */
#ifndef WEFT_PASSES_BUFFER_PIPELINE_NEST_H
#define WEFT_PASSES_BUFFER_PIPELINE_NEST_H

#include "passes/buffer/pipeline/body.h"

enum {
    WF_DEEPEST_NEST = 3,
    WF_MOST_LEVELS = 8,
    WF_MOST_STAGES = 8, /* also the most times that a body is repeated in the output */
    WF_NO_LEVEL = -1
};

typedef struct wf_nest_level {
    weft_op *loop;
    int outer;                /* the level around it, or WF_NO_LEVEL */
    int height;               /* how deep the levels within it go: 0 for an innermost loop */
    int64_t trips;            /* or WF_UNKNOWN */
    weft_op *prefetch_before; /* its first op that does more than copy, or else its yield */
    /* It is an innermost loop whose loads must follow an op outside it. So each run starts with its
     * own first loads, which the run before would otherwise issue. */
    bool restarts;
} wf_nest_level;

typedef struct wf_nest_buffer {
    /* The level whose trips pass nothing on in it, so that each may get another copy; or
     * WF_NO_LEVEL. */
    int level;
    bool is_copied;
    /* How many trips of that level ahead its first loads may be issued; 0 if it has none. */
    int64_t reach;
    const weft_op *held_load; /* a load that is not among those, or NULL */
    const weft_op *holder;    /* the op that it must follow, or NULL */
    const char *why_held;
} wf_nest_buffer;

typedef struct wf_nest_op {
    int level; /* of the innermost loop around it */
    bool is_copy;
    bool is_leading; /* it is one of a buffer's first loads */
    size_t target;   /* and then that buffer */
    int64_t cycles, stream_cycles;
} wf_nest_op;

typedef struct wf_for_nest {
    wf_loop_body *body; /* of the outermost loop; `ops` and `buffers` go with its lists */
    wf_nest_level levels[WF_MOST_LEVELS]; /* in source order */
    int count;
    wf_nest_op *ops;
    wf_nest_buffer buffers[WF_MOST_LOOP_BUFFERS];
} wf_for_nest;

/* NULL if the body's loop is no such nest; then `why_not` says why. */
wf_for_nest *wf_read_nest(wf_loop_body *body, const char **why_not);

/* WF_NO_LEVEL if the op is none of the nest's loops. */
int wf_level_of_loop(const wf_for_nest *nest, const weft_op *op);

/* Whether a level is `outer`, or lies within it. */
static inline bool wf_is_level_within(const wf_for_nest *nest, int level, int outer)
{
    while (level > outer)
        level = nest->levels[level].outer;
    return level == outer;
}

typedef struct wf_loop_pipeline {
    /* By buffer. 0 leaves it as it is, and any other count allocates so many around the nest. */
    int64_t copies[WF_MOST_LOOP_BUFFERS];
    uint64_t prefetched;               /* a bit for each buffer */
    int64_t distances[WF_MOST_LEVELS]; /* in trips; 0 where no level from here in prefetches */
} wf_loop_pipeline;

static inline bool wf_is_prefetched(const wf_loop_pipeline *pipeline, const wf_nest_op *op)
{
    return op->is_leading && (pipeline->prefetched >> op->target & 1);
}

/* Whether the nest has to stay beside the pipeline, for when a loop has too few trips. */
bool wf_needs_fallback(const wf_for_nest *nest, const wf_loop_pipeline *pipeline);

#endif
