/* plan: the whole pipeline, from a graph of tensors to a checked program with addresses and waits.
 *
 *   compute-layouts, sink-constants, assign-layouts, lower-to-copies, elide-copies,
 *   specialize-copies, reorder-copies, allocate-l1, insert-waits, verify-schedule
 *
 * The passes before allocate-l1 keep the sum of the live buffers within the budget, but a sum that
 * fits may still have no packing. So each function climbs down a ladder: when it gets no
 * addresses, it is put back as it was and tried with less room for prefetches, then for placements.
 * The last rung puts nothing in L1, and so needs room only for the scratch. A function that turns
 * out slower than if it streamed all its operands is tried again so. The user hears only of the
 * attempts that count. */
#include "dialect/weft.h"
#include "ir/attr.h"
#include "ir/clone.h"
#include "ir/type.h"
#include "passes/graph/tensor_pass.h"
#include "passes/manager/manager.h"
#include "plan/staging.h"
#include "schedule/baseline.h"
#include "schedule/timeline.h"
#include "support/held.h"

#include <inttypes.h>

static const wf_option options[] = {
    {"effort", WF_OPTION_COUNT, "2000000",
     "steps of the search for addresses, before L1 is given back", NULL},
};

/* The shares of L1, in percent, within which tensors are placed, and operands staged and moved up.
 */
typedef struct rung {
    int64_t place, prefetch;
} rung;

static const rung ladder[] = {{100, 100}, {100, 90}, {90, 80}, {75, 70},
                              {50, 50},   {25, 25},  {0, 0}};

/* Functions that are tried together. Those nested in them go along. */
typedef struct group {
    wf_op_vec functions;
    const rung *rung;
    bool streams;
    int reruns; /* how often it was undone for the sake of other functions */
} group;

enum {
    MOST_RERUNS = 2 /* after which a group stands or falls as one, to keep the time linear */
};

typedef struct planner {
    wf_tensor_pass pass;
    int64_t l1_bytes;
    wf_map streamed_cycles; /* by the id of a function */
} planner;

typedef struct attempt {
    planner *planner;
    group group;
    wf_op_vec saved; /* the clones of its functions */
    wf_held held;
    bool lowered;
} attempt;

WF_PRINTF(3, 4)
static bool run_passes(const wf_pass_run *run, wf_op_vec outermost, const char *format, ...)
{
    wf_op_vec functions = {0};
    WF_EACH (weft_op *, outer, outermost)
        WF_WALK (op, *outer)
            if (wf_code(op) == WF_OP_FUNC)
                WF_PUSH(run->arena, functions, op);
    wf_text pipeline = {.arena = run->arena};
    va_list arguments;
    va_start(arguments, format);
    wf_vputf(&pipeline, format, arguments);
    va_end(arguments);
    /* The last pass's result was verified, and only an undo changes it here. */
    run->module->verified =
        wf_run_passes(run->module, functions, wf_text_c(&pipeline), run->observer);
    return run->module->verified;
}

static bool note_streamed_cycles(void *user, wf_tensor_graph *graph)
{
    wf_map *figures = user;
    int64_t cycles = graph->has_tensors ? wf_streamed_cycles(graph) : WF_UNKNOWN;
    *wf_map_slot(figures, WF_KEY(graph->func->id)) =
        cycles == WF_UNKNOWN ? NULL : wf_duplicate(figures->arena, &cycles, sizeof cycles);
    return true;
}

static bool run_attempt(void *user)
{
    attempt *a = user;
    planner *p = a->planner;
    const wf_pass_run *run = p->pass.run;
    const rung *shares = a->group.rung;
    wf_op_vec functions = a->group.functions;
    a->lowered =
        run_passes(run, functions, "assign-layouts{for-lowering=true budget=%" PRId64 "}",
                   p->l1_bytes * shares->place / 100) &&
        wf_each_tensor_graph(&p->pass, functions, note_streamed_cycles, &p->streamed_cycles) &&
        run_passes(run, functions, "lower-to-copies{budget=%" PRId64 "}",
                   a->group.streams ? 0 : p->l1_bytes * shares->prefetch / 100);
    return a->lowered && run_passes(run, functions,
                                    "elide-copies,specialize-copies,reorder-copies{budget=%" PRId64
                                    "},allocate-l1{effort=%" PRId64 "}",
                                    p->l1_bytes * shares->prefetch / 100, run->options[0].number);
}

static void undo(const attempt *a)
{
    weft_module *module = a->planner->pass.run->module;
    for (size_t i = 0; i < a->saved.count; i++) {
        wf_forget_baseline(a->group.functions.items[i]);
        wf_op_restore(a->group.functions.items[i], a->saved.items[i]);
    }
    /* Its warnings are dropped, so they must come again. */
    module->warned_spaces = (wf_map){.arena = module->arena};
}

static bool accept(const attempt *a)
{
    wf_deliver_held(&a->held);
    WF_EACH (weft_op *, func, a->group.functions) {
        if (a->group.rung != ladder)
            wf_op_remark(*func,
                         "to make the addresses fit, tensors are placed within %" PRId64
                         "%% of L1, and copies ahead of their use within %" PRId64 "%%",
                         a->group.rung->place, a->group.rung->prefetch);
        if (a->group.streams)
            wf_op_remark(*func, "all operands are streamed, since staging them was slower");
    }
    return true;
}

static bool made_tensors(const attempt *a)
{
    WF_EACH (weft_op *, func, a->saved)
        WF_WALK (op, *func)
            if (op->result_count && wf_is_tensor(op->results[0].type))
                return true;
    return false;
}

static bool give_up(const attempt *a)
{
    wf_deliver_held(&a->held);
    if (a->lowered && made_tensors(a))
        wf_note_at(a->planner->pass.run->module, WF_NOWHERE,
                   "--plan has given back all that it put in L1; what is left is scratch, "
                   "and what the input itself puts there");
    return false;
}

static bool has_addresses(weft_op *func)
{
    WF_WALK (op, func)
        if (wf_code(op) == WF_OP_ALLOC && wf_space_of(op->results[0].type) == WF_SPACE_L1 &&
            !wf_attr(op, "weft.address"))
            return false;
    return true;
}

/* These two sort the functions that were tried into `found` and `others`. */
static void find_unfit(wf_arena *arena, const group *tried, wf_op_vec *found, wf_op_vec *others)
{
    WF_EACH (weft_op *, func, tried->functions) {
        wf_op_vec *list = has_addresses(*func) ? others : found;
        WF_PUSH(arena, *list, *func);
    }
    if (!found->count || tried->reruns == MOST_RERUNS) {
        *found = tried->functions;
        others->count = 0;
    }
}

static void find_slow(const planner *p, const group *tried, wf_op_vec *found, wf_op_vec *others)
{
    const wf_pass_run *run = p->pass.run;
    if (tried->streams || tried->reruns == MOST_RERUNS)
        return;
    wf_arena *scratch = wf_scratch_open(wf_module_heap(run->module));
    const wf_buffers *buffers = wf_buffers_of(scratch, run->module);
    const wf_l1_usage *usage = buffers ? wf_l1_usage_of(buffers) : NULL;
    const wf_timeline *timeline = usage ? wf_timeline_of(usage) : NULL;
    WF_EACH (weft_op *const, func, tried->functions) {
        const int64_t *streamed = wf_map_get(&p->streamed_cycles, WF_KEY((*func)->id));
        bool is_slow =
            timeline && streamed && wf_time_of_function(timeline, *func)->totals.cycles > *streamed;
        wf_op_vec *list = is_slow ? found : others;
        WF_PUSH(run->arena, *list, *func);
    }
    wf_arena_close(scratch);
}

/* Each call goes down a rung, turns to streaming, or counts a rerun, which bounds the recursion. */
static bool plan_group(planner *p, group tried)
{
    wf_pass_run *run = p->pass.run;
    if (!tried.functions.count)
        return true;
    attempt a = {p, tried, .held = {&run->module->context->reporter, run->arena, {0}}};
    WF_EACH (weft_op *, func, tried.functions)
        WF_PUSH(run->arena, a.saved, wf_op_clone(*func));
    group changed = {{0}, tried.rung, tried.streams, tried.reruns};
    group same = {{0}, tried.rung, tried.streams, tried.reruns + 1};
    if (wf_hold(&a.held, run_attempt, &a)) {
        find_slow(p, &tried, &changed.functions, &same.functions);
        if (!changed.functions.count)
            return accept(&a);
        changed.streams = true;
    } else if (a.lowered && ++changed.rung < ladder + WF_COUNT_OF(ladder)) {
        find_unfit(run->arena, &tried, &changed.functions, &same.functions);
    } else {
        return give_up(&a);
    }
    undo(&a);
    return plan_group(p, same) && plan_group(p, changed);
}

/* The passes have kept the waits of the others safe, and new ones might undo a hand-made overlap.
 */
static wf_op_vec without_waits(wf_arena *arena, wf_op_vec functions)
{
    wf_op_vec found = {0};
    WF_EACH (weft_op *, func, functions)
        if (!wf_is_async(*func))
            WF_PUSH(arena, found, *func);
    return found;
}

static bool plan(wf_pass_run *run)
{
    planner p = {.streamed_cycles.arena = run->arena};
    if (!wf_tensor_pass_start(&p.pass, run) || !run_passes(run, (wf_op_vec){0}, "compute-layouts"))
        return false;
    wf_op_vec outermost = {0};
    WF_EACH (weft_op *, func, run->functions) {
        const wf_device *device = wf_device_of(&p.pass.devices, *func);
        if (!device)
            return false;
        p.l1_bytes = wf_max(p.l1_bytes, device->l1_bytes);
        bool is_nested = outermost.count &&
                         wf_ancestor_in(*func, WF_LAST(outermost)->block) == WF_LAST(outermost);
        if (!is_nested && !wf_enclosing(*func, WF_OP_CPU_MODULE))
            WF_PUSH(run->arena, outermost, *func);
    }
    return run_passes(run, outermost, "sink-constants") &&
           plan_group(&p, (group){.functions = outermost, .rung = ladder}) &&
           run_passes(run, without_waits(run->arena, outermost), "insert-waits") &&
           run_passes(run, outermost, "verify-schedule");
}

const wf_pass wf_pass_plan = {
    .name = "plan",
    .summary = "Run the whole pipeline, from a tensor graph to a checked plan with addresses",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = plan,
};
