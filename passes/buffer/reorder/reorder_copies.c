/* reorder-copies: overlap global copies with computes, inside the L1 budget.
 *
 *   copy w0 -> a; compute(a)          copy w0 -> a; copy w1 -> b
 *   copy w1 -> b; compute(b)    =>    compute(a); compute(b)
 *
 * It tightens lifetimes, cuts each block into stretches, and has solve/order/order.h solve each. */
#include "buffer/check.h"
#include "buffer/freed.h"
#include "ir/func.h"
#include "passes/buffer/edit.h"
#include "passes/buffer/reorder/reorder.h"
#include "schedule/baseline.h"

enum {
    MAX_MOVES,
    BUDGET
};

static const wf_option options[] = {
    [MAX_MOVES] = {"max-moves", WF_OPTION_COUNT, NULL,
                   "move each copy up past at most this many computes, with no search", NULL},
    [BUDGET] = {"budget", WF_OPTION_COUNT, NULL,
                "bytes of L1 to overlap within, if fewer than the device has", NULL},
};

/* Counted steps of search. Short stretches share a pool, so that a file of many stays linear. */
enum {
    EFFORT_PER_TASK = 80,
    EFFORT_OF_SHORT_STRETCH = 150000,
    EFFORT_POOL = 8000000
};

static int64_t effort_for(const wf_stretch *stretch)
{
    int64_t all_ops = (int64_t)stretch->reorder->buffers->module->op_count;
    int64_t share = EFFORT_POOL * (int64_t)stretch->ops.count / all_ops;
    return wf_max(EFFORT_PER_TASK * (int64_t)stretch->task_ops.count,
                  wf_min(share, EFFORT_OF_SHORT_STRETCH));
}

static void reorder_stretch(const wf_reorder *reorder, const wf_function_l1 *function,
                            const weft_op *start, wf_cursor end)
{
    weft_module *module = end.block->module;
    wf_stretch s = {wf_scratch_open(wf_module_heap(module)), reorder, start, .end = end};
    for (weft_op *op = start ? start->next : end.block->first; op != end.before; op = op->next)
        if (wf_code(op) != WF_OP_WAIT)
            WF_PUSH(s.arena, s.ops, op);
    wf_pose_problem(&s, function);
    wf_order order = reorder->most_moves == WF_UNKNOWN
                         ? wf_order_fastest(s.arena, &s.problem, effort_for(&s))
                         : wf_order_by_moves(s.arena, &s.problem, reorder->most_moves);
    wf_apply_order(&s, &order);
    if (order.fits && wf_wants_remarks(module))
        wf_explain_order(&s, &order);
    wf_arena_close(s.arena);
}

static void reorder_block(const wf_reorder *reorder, const wf_function_l1 *function,
                          weft_block *block)
{
    const weft_op *start = NULL;
    bool has_copy = false;
    WF_EACH_OP (op, block) {
        wf_effect effect = wf_effect_of(op);
        has_copy |= effect == WF_EFFECT_COPY;
        if (effect != WF_EFFECT_UNKNOWN)
            continue;
        if (has_copy)
            reorder_stretch(reorder, function, start, wf_before(op));
        start = op;
        has_copy = false;
    }
    if (has_copy)
        reorder_stretch(reorder, function, start, wf_at_end(block));
}

static void reorder_function(const wf_reorder *reorder, weft_op *func)
{
    const wf_function_l1 *function = wf_l1_of_function(reorder->usage, func);
    for (weft_op *op = func; op; op = wf_next_in_function(op, func)) {
        if (op != func && wf_code(op) == WF_OP_FUNC)
            continue;
        WF_EACH_CHILD_BLOCK (block, op)
            if (!reorder->left_alone[block->id])
                reorder_block(reorder, function, block);
    }
}

static wf_op_vec list_ops(wf_arena *arena, weft_op *func)
{
    wf_op_vec ops = {0};
    WF_WALK (op, func)
        WF_PUSH(arena, ops, op);
    return ops;
}

/* Waits are passed over while ops move. If nothing else has moved, they go back in place. */
static void note_changes(wf_edit *edit, weft_op *func, wf_op_vec before)
{
    size_t next = 0;
    WF_WALK (op, func) {
        while (next < before.count && wf_code(before.items[next]) == WF_OP_WAIT)
            next++;
        if (wf_code(op) != WF_OP_WAIT && (next == before.count || before.items[next++] != op)) {
            wf_edit_note(edit, func, WF_CHANGED_COPIES | WF_CHANGED_LIFETIMES);
            return;
        }
    }
    for (size_t i = 1; i < before.count; i++)
        wf_op_move(before.items[i], wf_at_end(before.items[i]->block));
}

static bool check_each(const wf_pass_run *run, const wf_l1_usage *usage,
                       bool (*check)(const wf_l1_usage *, const weft_op *))
{
    bool holds = true;
    WF_EACH (weft_op *, func, run->functions)
        holds &= check(usage, *func);
    return holds;
}

static bool check_input(const wf_pass_run *run, const wf_buffers *buffers)
{
    bool sound = wf_check_distinct_arguments(buffers, run->functions);
    WF_EACH (weft_op *, func, run->functions)
        sound &= wf_check_no_use_after_free(buffers, *func);
    wf_warn_of_unknown_spaces(buffers, run->functions);
    return sound;
}

static bool reorder_copies(wf_pass_run *run)
{
    weft_module *module = run->module;
    const wf_buffers *buffers = wf_kept_buffers(module);
    const wf_l1_usage *usage =
        buffers && check_input(run, buffers) ? wf_l1_usage_of(buffers) : NULL;
    if (!usage)
        return false;
    wf_save_baselines(usage, run->functions);

    const wf_option_value *moves = &run->options[MAX_MOVES], *budget = &run->options[BUDGET];
    wf_reorder reorder = {.arena = run->arena,
                          .buffers = buffers,
                          .usage = usage,
                          .dependences = wf_dependences_create(run->arena, buffers),
                          .most_moves = moves->set ? moves->number : WF_UNKNOWN,
                          .soft_budget = budget->set ? budget->number : INT64_MAX,
                          .left_alone = WF_NEW_ARRAY(run->arena, bool, module->block_count),
                          .anchored = WF_NEW_ARRAY(run->arena, bool, buffers->roots.count),
                          .root_slots = WF_NEW_ARRAY(run->arena, uint32_t, buffers->roots.count)};
    wf_op_vec *before = WF_NEW_ARRAY(run->arena, wf_op_vec, run->functions.count);
    for (size_t i = 0; i < run->functions.count; i++) {
        before[i] = list_ops(run->arena, run->functions.items[i]);
        wf_find_what_stays(&reorder, run->functions.items[i]);
    }
    wf_tighten_lifetimes(&reorder, &run->functions);

    reorder.usage = wf_l1_usage_of(buffers);
    reorder.op_slots = WF_NEW_ARRAY(run->arena, uint32_t, module->op_count);
    if (!check_each(run, reorder.usage, wf_check_l1_known))
        return false;
    wf_edit edit = {.run = run};
    WF_EACH (weft_op *, func, run->functions)
        reorder_function(&reorder, *func);
    for (size_t i = 0; i < run->functions.count; i++)
        note_changes(&edit, run->functions.items[i], before[i]);
    buffers = wf_edit_finish(&edit) ? wf_kept_buffers(module) : NULL;
    return buffers && check_each(run, wf_l1_usage_of(buffers), wf_check_l1_budget);
}

const wf_pass wf_pass_reorder_copies = {
    .name = "reorder-copies",
    .summary = "Overlap global copies with computes, inside the L1 budget",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = reorder_copies,
};
