/* A plan is data: pieces of kernels in an order, the buffers that they use, and the copies between
 * those. The search makes many plans, and only the best is written as IR.
 *
 *   choose chains -> expand into steps -> place in L1 -> prefetch -> score on the clock -> pack */
#ifndef WEFT_PLAN_PLAN_H
#define WEFT_PLAN_PLAN_H

#include "plan/chain.h"
#include "plan/ranges.h"

/* All of a tensor, or a box of it. In each dim, index i lies at (i - begin) % length, so one that
 * is shorter than what passes through it is a rolling buffer. */
typedef struct wf_plan_buffer {
    const wf_tensor *tensor;
    const wf_box *part;
    int64_t l1_bytes;
    bool in_l1;
    bool is_primary;    /* it is the whole storage of the tensor's alias set */
    size_t first, last; /* the steps during which it lives */
    size_t outer;       /* for a primary: the buffer that it lies within, or WF_NONE */
    size_t overwrites;  /* the buffer whose memory it takes over, or WF_NONE */
    int64_t room;       /* for a primary that was offered to L1: what was free during its life */
    int64_t traffic;    /* likewise: the DRAM bytes that L1 saves it */
    int64_t address;
} wf_plan_buffer;

typedef struct wf_span {
    size_t buffer;
    const wf_box *part;
} wf_span;

/* What a step reads or writes of one tensor. */
typedef struct wf_operand_part {
    const wf_tensor *tensor; /* NULL for a scalar, a literal in the body or an input that a piece
                                does not need */
    size_t span_count;
    wf_span spans[2];             /* the second goes on from the first along one dim */
    const wf_kernel_input *input; /* NULL for a result */
    bool repeats;                 /* an earlier operand has the same tensor, and stands for it */
} wf_operand_part;

/* The plan's buffers for one operand of a step that has loops. */
typedef struct wf_loop_buffers {
    size_t storage, tiles[2];
} wf_loop_buffers;

/* The loops of a step, as the other stages see them. Its first loads are copies of the plan. */
typedef struct wf_step_loops {
    const struct wf_tiling *tiling;
    const struct wf_copy_form *form; /* if it has no tiling */
    wf_loop_buffers *buffers;        /* by operand of the tiling, or by input and then the result */
    size_t intermediates;            /* the memory of the tiles that its members hand on */
    int64_t room;                    /* that its tiles were given */
    int64_t cycles, queue_cycles;
    int64_t idle_cycles; /* of the queue, at its end */
    int64_t *traffic;    /* by operand of the step */
    bool has_copies;     /* within its loops */
} wf_step_loops;

/* One compute, or loops of them. */
typedef struct wf_step {
    const wf_kernel *kernel;
    const wf_piece_work *work;
    wf_operand_part *operands; /* without loops: the kernel's inputs, and then its outputs */
    size_t operand_count;
    int64_t scratch;
    const wf_step_loops *loops; /* or NULL */
    size_t partial_sums;        /* the buffer from which a piece of a sum goes on */
} wf_step;

/* One copy, which is issued before a step, or after the last if `before` is their number. */
typedef struct wf_plan_copy {
    size_t before, order;
    size_t from, to;
    const wf_tensor *tensor;
    const wf_box *part;
    bool is_early;  /* it is for a later step, so one with loops issues it in its last trip */
    bool ends_step; /* it stores a result of the step before, whose buffers last until then */
} wf_plan_copy;

typedef struct wf_planned_chain {
    wf_chain_spec spec;
    size_t first_step, last_step;
} wf_planned_chain;

typedef struct wf_plan {
    wf_planner *planner;
    wf_arena *arena;
    int64_t budget;
    WF_VEC(wf_step) steps;
    WF_VEC(wf_plan_buffer) buffers;  /* the primary ones come first, in the order of their sets */
    WF_VEC(wf_plan_copy) copies;     /* in the order of issue, once it is scored */
    WF_VEC(wf_planned_chain) chains; /* those that are cut */
    int64_t *taken;                  /* L1 bytes by step, and then at the return */

    int64_t cycles, dram_bytes, l1_peak; /* once it is scored */
    int64_t l1_end;                      /* WF_UNKNOWN until it has addresses */
    struct wf_plan
        *fallback; /* the same without its early loads, which is easier to pack; or NULL */
} wf_plan;

/* ---- The stages ---- */

/* A plan with no steps, and for each set the buffer in which kernels find it. */
wf_plan *wf_start_plan(wf_arena *arena, wf_planner *planner, int64_t budget, size_t *buffers);
void wf_finish_plan(wf_plan *plan, const size_t *buffers);
void wf_extend_life(wf_plan_buffer *buffer, size_t step);
/* For an input of a step whose earlier operands are there. */
bool wf_repeats_operand(const wf_step *step, size_t index);
/* With every tensor that is free to choose still in DRAM. */
wf_plan *wf_expand(wf_arena *arena, wf_planner *planner, wf_chain_specs chains, int64_t budget);
/* A copy that later stages can change without changing the original. */
wf_plan *wf_fork_plan(wf_arena *arena, const wf_plan *plan);
/* One that also outlasts the original's arena. */
wf_plan *wf_keep_plan(wf_arena *arena, const wf_plan *plan);
/* In L1, from the step `first` on. Its bytes are not yet counted in `taken`. */
size_t wf_add_buffer(wf_plan *plan, const wf_tensor *tensor, const wf_box *part, size_t first);
void wf_add_copy(wf_plan *plan, size_t before, size_t from, size_t to, const wf_tensor *tensor,
                 const wf_box *part);

/* Counts what is in L1 so far. With `grows_scratch`, kernels then take some of what is left. */
void wf_reserve(wf_plan *plan, bool grows_scratch);
/* Gives L1 to whole lifetimes, and then to the gaps between two uses of what is left in DRAM. */
void wf_place(wf_plan *plan);
/* Whether the operand is in DRAM, and a copy in L1 could stand in for it. */
bool wf_can_stage(const wf_plan *plan, const wf_operand_part *operand);

typedef enum wf_prefetch {
    WF_PREFETCH_KEPT,  /* only the loads that placement asks for are moved up */
    WF_PREFETCH_IDLE,  /* also what the queue can bring while it would idle */
    WF_PREFETCH_EAGER, /* also all else that fits, and results are stored from L1 */
    WF_PREFETCH_AT_USE /* all that fits, but each copy stands right by its compute */
} wf_prefetch;
void wf_prefetch_plan(wf_plan *plan, wf_prefetch how);

typedef struct wf_step_cost {
    int64_t cycles, stream_bytes, stream_cycles; /* each may be WF_UNKNOWN */
    bool streams_in_part; /* so its bytes do not follow from its operands' types */
    int64_t reread_bytes; /* among those */
} wf_step_cost;

wf_step_cost wf_cost_of_step(const wf_plan *plan, const wf_step *step);
/* The bytes that a span of the step's operand moves if it is in DRAM. */
int64_t wf_span_traffic(const wf_step *step, const wf_operand_part *operand, const wf_box *part);
int64_t wf_plan_copy_cycles(const wf_plan *plan, const wf_plan_copy *copy);
/* No prefetch can make a placed plan faster than its computes, or than its copies and streams. */
typedef struct wf_least_time {
    int64_t busy, queue;
} wf_least_time;
wf_least_time wf_least_time_of(const wf_plan *plan);
void wf_sort_copies(wf_plan *plan);
/* Sorts the copies, runs the clock, and fills in the plan's figures. */
void wf_score_plan(wf_plan *plan);
/* With no copy beside any compute. */
int64_t wf_serial_cycles(const wf_plan *plan);

/* Both give addresses and set `l1_end`, and return whether that is within the capacity or the
 * limit. The first refuses a plan with an input in chunks. The second finds the same addresses
 * whatever the limit, and only gives up sooner for a low one. */
bool wf_pack_plan_within(wf_plan *plan, int64_t capacity, int64_t effort);
bool wf_pack_plan_low(wf_plan *plan, int64_t effort, int64_t limit);

/* What a step does whose kernel `is_copy`. */
static inline wf_plan_copy wf_copy_of_step(const wf_step *step)
{
    const wf_operand_part *from = &step->operands[0], *to = &step->operands[1];
    return (wf_plan_copy){.from = from->spans[0].buffer,
                          .to = to->spans[0].buffer,
                          .tensor = from->tensor,
                          .part = from->spans[0].part};
}

/* The operand that stands for one that `repeats`. */
static inline size_t wf_first_alike(const wf_step *step, size_t index)
{
    size_t first = 0;
    while (step->operands[first].tensor != step->operands[index].tensor ||
           step->operands[first].input->why_streams)
        first++;
    return first;
}

static inline bool wf_is_cut_step(const wf_step *step)
{
    return step->loops || step->work->piece->loop_count > 0;
}

/* Whether it is its kernel's only step, or the first. */
static inline bool wf_is_first_step(const wf_step *step)
{
    return step->loops || !wf_is_cut_step(step) || !step->work->piece->loops->trips.begin;
}

/* For an operand that has two spans. */
static inline size_t wf_joined_dim(const wf_operand_part *operand)
{
    size_t dim = 0;
    while (wf_same_interval(operand->spans[0].part->dims[dim], operand->spans[1].part->dims[dim]))
        dim++;
    return dim;
}

#endif
