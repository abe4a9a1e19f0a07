/* plan: the whole pipeline, to a checked program with addresses and waits.
 *
 * A function on tensors goes to the planner (src/plan), which writes it once. One that has buffers
 * of its own, or calls, then goes through the passes on buffers, as those that have no tensors do.
 */
#include "dialect/weft/weft.h"
#include "graph/hoist.h"
#include "graph/simplify.h"
#include "graph/variables.h"
#include "ir/clone.h"
#include "passes/buffer/affine_loops.h"
#include "passes/buffer/stack.h"
#include "passes/manager/manager.h"
#include "passes/plan/flatten_graph.h"
#include "passes/plan/host_calls.h"
#include "passes/plan/tensors.h"
#include "schedule/baseline.h"
#include "support/held.h"
#include "target/layout_alias.h"

extern const wf_pass wf_pass_compute_layouts, wf_pass_sink_constants, wf_pass_elide_copies,
    wf_pass_specialize_copies, wf_pass_reorder_copies, wf_pass_pipeline_loops, wf_pass_allocate_l1,
    wf_pass_insert_waits, wf_pass_verify_schedule;

enum {
    EFFORT,
    OPTIMIZE,
    FUSE,
    NARROW_WEIGHTS
};

static const wf_option options[] = {
    [EFFORT] = {"effort", WF_OPTION_COUNT, "2000000", "steps of each search for addresses", NULL},
    [OPTIMIZE] = {"optimize", WF_OPTION_STRING, "none",
                  "rewrite the graph for the fewest cycles, or for the least L1",
                  "none|speed|size"},
    [FUSE] = {"fuse", WF_OPTION_BOOL, "true", "when optimizing, make one kernel of several ops",
              NULL},
    [NARROW_WEIGHTS] =
        {"narrow-weights", WF_OPTION_BOOL, "false",
         "when optimizing, narrow weights to their ttcore.weight_dtype, which changes results",
         NULL},
};

/* --allocate-l1 takes this pass's `effort`. */
static bool run_pass(const wf_pass_run *run, const wf_pass *pass, wf_op_vec functions)
{
    return run->module->verified = wf_run_pass(run, pass, functions);
}

static wf_op_vec those_that(wf_arena *arena, wf_op_vec functions, bool (*test)(const weft_op *))
{
    wf_op_vec found = {0};
    WF_EACH (weft_op *, func, functions)
        if (test(*func))
            WF_PUSH(arena, found, *func);
    return found;
}

/* The passes keep the waits of the others safe, and new ones might undo a hand-made overlap. */
static bool has_no_waits(const weft_op *func)
{
    return !wf_is_async(func);
}

static bool rewrite_graphs(wf_tensor_planning *p, wf_op_vec *functions)
{
    wf_tensor_pass *pass = &p->pass;
    wf_pass_run *run = pass->run;
    if (!wf_flatten_graphs(run, functions, &pass->table))
        return false;
    for (size_t i = 0; p->optimizes && i < functions->count; i++)
        wf_simplify_graph(functions->items[i], &pass->table);
    if (p->optimizes && !wf_hoist_constants(run->arena, functions, &pass->table, &pass->devices,
                                            run->options[NARROW_WEIGHTS].number != 0))
        return false;
    run->module->verified = false;
    wf_symbols_init(&pass->symbols, run->arena, run->module);
    return run_pass(run, &wf_pass_sink_constants, *functions);
}

typedef struct attempt {
    const wf_pass_run *run;
    wf_op_vec functions;
    bool hides_copies; /* by spending L1 */
} attempt;

static bool run_attempt(void *user)
{
    const attempt *a = user;
    return run_pass(a->run, &wf_pass_elide_copies, a->functions) &&
           run_pass(a->run, &wf_pass_specialize_copies, a->functions) &&
           (!a->hides_copies || (run_pass(a->run, &wf_pass_reorder_copies, a->functions) &&
                                 run_pass(a->run, &wf_pass_pipeline_loops, a->functions))) &&
           run_pass(a->run, &wf_pass_allocate_l1, a->functions);
}

static wf_op_vec clones_of(wf_arena *arena, wf_op_vec functions)
{
    wf_op_vec clones = {0};
    WF_EACH (weft_op *, func, functions)
        WF_PUSH(arena, clones, wf_op_clone(*func));
    return clones;
}

static void restore(weft_module *module, wf_op_vec functions, wf_op_vec clones)
{
    for (size_t i = 0; i < clones.count; i++) {
        wf_forget_baseline(functions.items[i]);
        wf_op_restore(functions.items[i], clones.items[i]);
    }
    module->warned_spaces = (wf_map){.arena = module->arena};
}

/* The passes that hide copies count bytes, and bytes that fit may still have no addresses. Then the
 * functions are put back and keep their order, and the user hears only of that attempt. */
static bool plan_buffers(const wf_pass_run *run, wf_op_vec functions)
{
    weft_module *module = run->module;
    wf_op_vec saved = clones_of(run->arena, functions);
    wf_held held = {&module->context->reporter, run->arena, {0}};
    if (!functions.count || wf_hold(&held, run_attempt, &(attempt){run, functions, true})) {
        wf_deliver_held(&held);
        return true;
    }
    restore(module, functions, saved);
    if (!run_attempt(&(attempt){run, functions, false}))
        return false;
    WF_EACH (weft_op *, func, functions)
        wf_op_remark(*func,
                     "copies keep their places, since no addresses were found once they had moved");
    return true;
}

typedef struct mixed_attempt {
    wf_tensor_planning *planning;
    wf_op_vec functions; /* the mixed ones, and those on buffers */
    bool is_frugal;
} mixed_attempt;

static bool run_mixed_attempt(void *user)
{
    const mixed_attempt *a = user;
    a->planning->pass.run->module->verified = false;
    return wf_plan_mixed(a->planning, a->is_frugal) &&
           plan_buffers(a->planning->pass.run, a->functions);
}

/* The bodies and globals that an attempt has put beside its functions. */
static void erase_newer_symbols(weft_module *module, size_t op_count)
{
    for (weft_op *op = module->root, *next; op; op = next) {
        bool is_newer = op->id >= op_count;
        next = is_newer || wf_code(op) == WF_OP_FUNC ? wf_walk_past(op, module->root)
                                                     : wf_walk_next(op, module->root);
        if (is_newer)
            wf_op_erase(op);
    }
}

/* The planner sees neither the holes between pinned buffers nor the L1 that a callee takes. If they
 * leave its tensors no addresses, those take as little L1 as they can. */
static bool plan_the_rest(wf_tensor_planning *p)
{
    const wf_pass_run *run = p->pass.run;
    if (!p->mixed.count)
        return plan_buffers(run, p->on_buffers);
    mixed_attempt a = {p, p->on_buffers, false};
    WF_EACH (weft_op *, func, p->mixed)
        WF_PUSH(run->arena, a.functions, *func);
    wf_op_vec saved = clones_of(run->arena, a.functions);
    size_t op_count = run->module->op_count;
    wf_held held = {&run->module->context->reporter, run->arena, {0}};
    if (wf_hold(&held, run_mixed_attempt, &a)) {
        wf_deliver_held(&held);
        return true;
    }
    restore(run->module, a.functions, saved);
    erase_newer_symbols(run->module, op_count);
    a.is_frugal = true;
    if (!run_mixed_attempt(&a))
        return false;
    WF_EACH (weft_op *, func, p->mixed)
        wf_op_remark(*func, "tensors take as little L1 as they can, since no addresses were found "
                            "beside the buffers and calls");
    return true;
}

/* The planner has said what these do, once for each kernel and not for each copy and wait. */
static bool finish_loops(const wf_pass_run *run, wf_op_vec functions)
{
    wf_reporter *reporter = &run->module->context->reporter;
    bool remarks = reporter->remarks;
    reporter->remarks = false;
    bool is_done = !functions.count || (run_pass(run, &wf_pass_specialize_copies, functions) &&
                                        run_pass(run, &wf_pass_insert_waits, functions));
    reporter->remarks = remarks;
    return is_done;
}

static bool plan(wf_pass_run *run)
{
    const char *aim = run->options[OPTIMIZE].text;
    wf_tensor_planning p = {.optimizes = strcmp(aim, "none") != 0,
                            .seeks_size = strcmp(aim, "size") == 0,
                            .effort = run->options[EFFORT].number};
    p.fuses = p.optimizes && run->options[FUSE].number;
    wf_op_vec functions = those_that(run->arena, run->functions, wf_is_plannable);
    if (!wf_tensor_pass_start(&p.pass, run) || !wf_check_all_tensors_seen(&p.pass) ||
        !wf_pass_variables_as_arguments(run->arena, run->module) ||
        !wf_lower_affine_loops(run, functions, true) || !wf_replace_l1_allocas(run, functions) ||
        !run_pass(run, &wf_pass_compute_layouts, (wf_op_vec){0}))
        return false;
    bool has_host_calls = wf_hide_host_calls(&p.pass, functions);
    if (!rewrite_graphs(&p, &functions) || !wf_plan_tensors(&p, functions))
        return false;
    run->module->verified = false;
    if (!plan_the_rest(&p) || (has_host_calls && !wf_restore_host_calls(run, functions)))
        return false;
    wf_drop_spent_aliases(run->module);
    return finish_loops(run, p.tiled) &&
           (!p.addressed.count || run_pass(run, &wf_pass_specialize_copies, p.addressed)) &&
           run_pass(run, &wf_pass_insert_waits, those_that(run->arena, functions, has_no_waits)) &&
           run_pass(run, &wf_pass_verify_schedule, functions);
}

const wf_pass wf_pass_plan = {
    .name = "plan",
    .summary = "Run the whole pipeline, from a tensor graph to a checked plan with addresses",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = plan,
};
