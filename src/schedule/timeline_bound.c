/* The queue drains at each op of unknown effect, so a function's bound is the sum over the
 * stretches between those. A buffer counts as live only from its first use to its last, as its
 * alloc and dealloc may move too. */
#include "schedule/timeline_tables.h"

#include "dialect/weft/weft.h"
#include "ir/control.h"
#include "schedule/dependences.h"
#include "schedule/in_flight.h"
#include "solve/order/bound.h"

/* Far above any budget, and low enough for sums. Counting too few bytes leaves the bound true. */
#define MOST_BYTES (INT64_C(1) << 40)
#define MOST_CYCLES (INT64_C(1) << 60)

typedef struct root_use {
    uint32_t first, last; /* positions; `last` is 0 if it is never used */
    size_t stretch;       /* the last that used it, and its index there */
    uint32_t buffer;
} root_use;

typedef struct bounder {
    const wf_timeline *timeline;
    const wf_buffers *buffers;
    wf_dependences *dependences;
    root_use *uses; /* by root index */
    int64_t *held;  /* by position: the bytes that are used both before it, and at or after it */
    size_t stretch;
    const wf_function_l1 *function;
} bounder;

static int64_t movable_bytes(const bounder *b, const wf_root *root)
{
    int64_t bytes =
        root && root->kind == WF_ROOT_ALLOC ? wf_root_l1_bytes(b->timeline->usage, root) : 0;
    return wf_min(wf_max(bytes, 0), MOST_BYTES);
}

static void find_uses(bounder *b)
{
    weft_op *file = b->buffers->module->root;
    WF_WALK (op, file)
        for (size_t i = 0; i < op->operand_count; i++) {
            const wf_root *root = wf_root_of(b->buffers, wf_operand(op, i));
            if (!root || wf_code(op) == WF_OP_DEALLOC || wf_has_trait(op, WF_IS_VIEW))
                continue;
            root_use *use = &b->uses[root->index];
            use->first = use->last ? use->first : op->position;
            use->last = op->position;
        }
    for (size_t i = 0; i < b->buffers->roots.count; i++) {
        int64_t bytes = movable_bytes(b, b->buffers->roots.items[i]);
        b->held[b->uses[i].first + 1] += bytes;
        b->held[b->uses[i].last + 1] -= bytes;
    }
    for (uint32_t i = 1, end = wf_end_position(file); i < end; i++)
        b->held[i] += b->held[i - 1];
}

typedef struct stretch {
    wf_arena *arena;
    wf_order_problem problem;
    uint32_t begin, end; /* positions */
    wf_index_vec used;
    wf_access_vec accesses;
} stretch;

static void use_buffer(bounder *b, stretch *s, const wf_root *root)
{
    int64_t bytes = movable_bytes(b, root);
    if (!bytes)
        return;
    root_use *use = &b->uses[root->index];
    if (use->stretch != b->stretch) {
        use->stretch = b->stretch;
        use->buffer = (uint32_t)s->problem.buffers.count;
        WF_PUSH(s->arena, s->problem.buffers,
                (wf_task_buffer){bytes, use->first < s->begin, use->last >= s->end});
    }
    WF_PUSH(s->arena, s->used, use->buffer);
}

static void add_task(bounder *b, stretch *s, const weft_op *op)
{
    const wf_op_time *time = &b->timeline->ops[op->id];
    s->used.count = s->accesses.count = 0;
    for (size_t i = 0; i < op->operand_count; i++)
        use_buffer(b, s, wf_root_of(b->buffers, wf_operand(op, i)));
    wf_sort_indices(&s->used);
    WF_PUSH(s->arena, s->problem.tasks,
            (wf_task){.kind = wf_is_copy(op) ? WF_TASK_COPY : WF_TASK_COMPUTE,
                      .cycles = time->cycles,
                      .stream_cycles = time->stream_cycles,
                      .scratch = wf_min(wf_l1_at(b->timeline->usage, op)->scratch, MOST_BYTES),
                      .buffers = wf_keep_indices(s->arena, s->used)});
    wf_append_own_accesses(b->buffers, op, s->arena, &s->accesses);
    wf_dependences_add(b->dependences, s->accesses.items, s->accesses.count);
}

/* A program that passes its budget is compared with the orders that need no more than it does. */
static int64_t budget_of(const wf_function_l1 *function)
{
    return function->peak == WF_UNKNOWN ? INT64_MAX
                                        : wf_max(function->device->l1_bytes, function->peak);
}

/* From `first` up to the next op of unknown effect, which it leaves in `first`. */
static int64_t bound_stretch(bounder *b, const weft_op **first)
{
    const weft_op *start = *first, *last = start;
    bool has_work = false;
    for (; *first && wf_effect_of(*first) != WF_EFFECT_UNKNOWN; *first = (*first)->next) {
        last = *first;
        has_work |= wf_is_copy(last) || wf_is_compute(last);
    }
    if (!has_work)
        return 0;
    stretch s = {.arena = wf_scratch_open(wf_module_heap(wf_module_of(start))),
                 .problem = {.held = b->held[start->position] +
                                     wf_min(wf_max(b->function->arguments, 0), MOST_BYTES),
                             .budget = budget_of(b->function)},
                 .begin = start->position,
                 .end = last->position + 1};
    b->stretch++;
    wf_dependences_restart(b->dependences, s.arena, &s.problem);
    for (const weft_op *op = start; op != *first; op = op->next)
        if (wf_is_copy(op) || wf_is_compute(op))
            add_task(b, &s, op);
    int64_t bound = wf_order_bound(s.arena, &s.problem);
    wf_arena_close(s.arena);
    return bound;
}

static int64_t bound_blocks(bounder *b, const weft_op *owner);

static int64_t bound_barrier(bounder *b, const weft_op *op)
{
    const weft_op *callee = wf_earlier_callee(wf_l1_calls(b->timeline->usage), op);
    if (callee && !wf_is_cached_call(op))
        return b->timeline->functions[callee->id]->lower_bound;
    int64_t runs = b->timeline->ops[op->id].runs;
    return wf_has_control_regions(op) && runs ? wf_mul(bound_blocks(b, op), runs) : 0;
}

static int64_t bound_blocks(bounder *b, const weft_op *owner)
{
    int64_t bound = 0;
    WF_EACH_CHILD_BLOCK (block, owner)
        for (const weft_op *op = block->first; op; op = op ? op->next : NULL) {
            bound = wf_add(bound, bound_stretch(b, &op));
            bound = wf_add(bound, op ? bound_barrier(b, op) : 0);
        }
    return bound;
}

/* Only one of its blocks runs, which the table of times does not tell. */
static bool has_choice(const weft_op *func)
{
    const weft_op *op = func;
    while (op && !wf_is_choice(op))
        op = wf_next_in_function(op, func);
    return op;
}

static int64_t bound_function(bounder *b, const weft_op *func)
{
    const wf_timed_function *function = b->timeline->functions[func->id];
    wf_totals totals = function->time.totals;
    if (totals.cycles == WF_UNKNOWN)
        return WF_UNKNOWN;
    int64_t busier = wf_max(totals.compute_cycles, totals.dma_cycles);
    b->function = wf_l1_of_function(b->timeline->usage, func);
    if (totals.cycles > MOST_CYCLES || function->trips_differ || wf_has_tagged_copies(func) ||
        has_choice(func) ||
        (function->has_explicit_waits &&
         wf_first_pipelined_op(b->buffers, b->function->device->dma_depth, func)))
        return busier;
    /* A program with a race may be faster than every legal order. */
    return wf_min(wf_max(bound_blocks(b, func), busier), totals.cycles);
}

int64_t wf_lower_bound(wf_timeline *timeline, const weft_op *func)
{
    const wf_buffers *buffers = wf_l1_buffers(timeline->usage);
    if (!timeline->has_bounds) {
        wf_arena *arena = wf_scratch_open(wf_module_heap(buffers->module));
        bounder b = {.timeline = timeline,
                     .buffers = buffers,
                     .dependences = wf_dependences_create(arena, buffers),
                     .uses = WF_NEW_ARRAY(arena, root_use, buffers->roots.count),
                     .held = WF_NEW_ARRAY(arena, int64_t, buffers->module->op_count + 2)};
        wf_dependences_only_certain(b.dependences);
        find_uses(&b);
        WF_EACH (weft_op *, each, wf_l1_calls(timeline->usage)->callees_first)
            timeline->functions[(*each)->id]->lower_bound = bound_function(&b, *each);
        wf_arena_close(arena);
        timeline->has_bounds = true;
    }
    return timeline->functions[func->id]->lower_bound;
}
