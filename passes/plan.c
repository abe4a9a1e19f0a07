/* plan: the whole pipeline, from a graph of tensors to a checked program with addresses and waits.
 *
 *   compute-layouts, assign-layouts, lower-to-copies, elide-copies, specialize-copies,
 *   reorder-copies, allocate-l1, insert-waits, verify-schedule
 *
 * The passes before allocate-l1 keep the sum of the live buffers within the budget, but a sum that
 * fits may still have no packing. So each function climbs down a ladder: when it gets no
 * addresses, it is put back as it was and tried with less room for prefetches, then for placements.
 * The last rung puts nothing in L1, and so needs room only for the scratch. The user hears only of
 * the attempt that counts. */
#include "analysis/baseline.h"
#include "ir/attr.h"
#include "ir/clone.h"
#include "ir/type.h"
#include "passes/manager.h"
#include "passes/tensor_pass.h"
#include "support/held.h"

#include <inttypes.h>

static const wf_option options[] = {
    {"effort", WF_OPTION_COUNT, "2000000",
     "steps of the search for addresses, before L1 is given back", NULL},
};

/* The shares of L1, in percent, within which tensors are placed, operands staged and copies moved.
 */
typedef struct rung {
    int64_t place, stage, move;
} rung;

static const rung ladder[] = {{100, 100, 100}, {100, 90, 90}, {90, 80, 80}, {75, 70, 70},
                              {50, 50, 50},    {25, 25, 25},  {0, 0, 0}};

typedef enum outcome {
    PLANNED,
    NO_ROOM,
    NOT_LOWERED
} outcome;

typedef struct attempt {
    wf_pass_run *run;
    wf_op_vec outermost; /* of the functions that it works on */
    wf_op_vec saved;     /* their clones */
    const rung *rung;
    int64_t l1_bytes;
    wf_held held;
    outcome outcome;
} attempt;

static bool run_passes(const attempt *a, const char *pipeline)
{
    wf_op_vec functions = {0};
    WF_EACH (weft_op *, outer, a->outermost)
        WF_WALK (op, *outer)
            if (wf_code(op) == WF_OP_FUNC)
                WF_PUSH(a->run->arena, functions, op);
    /* The last pass's result was verified, and only an undo changes it here. */
    a->run->module->verified = wf_run_passes(a->run->module, functions, pipeline, a->run->observer);
    return a->run->module->verified;
}

static bool run_rung(void *user)
{
    attempt *a = user;
    wf_arena *arena = a->run->arena;
    const char *lower =
        wf_format(arena, "assign-layouts{budget=%" PRId64 "},lower-to-copies{budget=%" PRId64 "}",
                  a->l1_bytes * a->rung->place / 100, a->l1_bytes * a->rung->stage / 100);
    const char *fit = wf_format(arena,
                                "elide-copies,specialize-copies,reorder-copies{budget=%" PRId64
                                "},allocate-l1{effort=%" PRId64 "}",
                                a->l1_bytes * a->rung->move / 100, a->run->options[0].number);
    a->outcome = !run_passes(a, lower) ? NOT_LOWERED : run_passes(a, fit) ? PLANNED : NO_ROOM;
    return a->outcome == PLANNED;
}

static bool try_rung(attempt *a, wf_op_vec functions)
{
    wf_arena *arena = a->run->arena;
    a->outermost = functions;
    a->saved = (wf_op_vec){0};
    WF_EACH (weft_op *, func, functions)
        WF_PUSH(arena, a->saved, wf_op_clone(*func));
    a->held = (wf_held){.reporter = &a->run->module->context->reporter, .arena = arena};
    return wf_hold(&a->held, run_rung, a);
}

static void undo(const attempt *a)
{
    weft_module *module = a->run->module;
    for (size_t i = 0; i < a->outermost.count; i++) {
        wf_forget_baseline(a->outermost.items[i]);
        wf_op_restore(a->outermost.items[i], a->saved.items[i]);
    }
    /* Its warnings are dropped, so they must come again. */
    module->warned_spaces = (wf_map){.arena = module->arena};
}

static bool has_addresses(weft_op *func)
{
    WF_WALK (op, func)
        if (wf_code(op) == WF_OP_ALLOC && wf_space_of(op->results[0].type) == WF_SPACE_L1 &&
            !wf_attr(op, "weft.address"))
            return false;
    return true;
}

static void accept(const attempt *a)
{
    wf_deliver_held(&a->held);
    if (a->rung == ladder)
        return;
    WF_EACH (weft_op *, func, a->outermost)
        wf_op_remark(*func,
                     "to make the addresses fit, tensors are placed within %" PRId64
                     "%% of L1, and copies ahead of their use within %" PRId64 "%%",
                     a->rung->place, a->rung->move);
}

/* Undoes a failed attempt, and plans again those of its functions that were not at fault, so that
 * they give nothing back. Returns the others. */
static wf_op_vec keep_what_fits(attempt *a)
{
    wf_op_vec all = a->outermost, fitting = {0}, rest = {0};
    WF_EACH (weft_op *, func, all) {
        if (has_addresses(*func))
            WF_PUSH(a->run->arena, fitting, *func);
        else
            WF_PUSH(a->run->arena, rest, *func);
    }
    undo(a);
    if (!fitting.count || !rest.count)
        return all;
    if (try_rung(a, fitting)) {
        accept(a);
        return rest;
    }
    undo(a);
    return all;
}

static bool made_tensors(const attempt *a)
{
    WF_EACH (weft_op *, func, a->saved)
        WF_WALK (op, *func)
            if (op->result_count && wf_is_tensor(op->results[0].type))
                return true;
    return false;
}

static bool climb_down(attempt *a, wf_op_vec functions)
{
    for (a->rung = ladder; !try_rung(a, functions); a->rung++) {
        if (a->outcome == NOT_LOWERED || a->rung == ladder + WF_COUNT_OF(ladder) - 1) {
            wf_deliver_held(&a->held);
            if (a->outcome == NO_ROOM && made_tensors(a))
                wf_note_at(a->run->module, WF_NOWHERE,
                           "--plan has given back all that it put in L1; what is left is scratch, "
                           "and what the input itself puts there");
            return false;
        }
        functions = keep_what_fits(a);
    }
    accept(a);
    return true;
}

static bool plan(wf_pass_run *run)
{
    wf_tensor_pass shared;
    if (!wf_tensor_pass_start(&shared, run) ||
        !wf_run_passes(run->module, run->functions, "compute-layouts", run->observer))
        return false;
    attempt a = {.run = run};
    wf_op_vec outermost = {0};
    WF_EACH (weft_op *, func, run->functions) {
        const wf_device *device = wf_device_of(&shared.devices, *func);
        if (!device)
            return false;
        a.l1_bytes = wf_max(a.l1_bytes, device->l1_bytes);
        bool is_nested = outermost.count &&
                         wf_ancestor_in(*func, WF_LAST(outermost)->block) == WF_LAST(outermost);
        if (!is_nested && !wf_enclosing(*func, WF_OP_CPU_MODULE))
            WF_PUSH(run->arena, outermost, *func);
    }
    if (!climb_down(&a, outermost))
        return false;
    a.outermost = outermost;
    return run_passes(&a, "insert-waits,verify-schedule");
}

const wf_pass wf_pass_plan = {
    .name = "plan",
    .summary = "Run the whole pipeline, from a tensor graph to a checked plan with addresses",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = plan,
};
