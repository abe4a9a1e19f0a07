/* pipeline-loops: overlap the copies of one trip of a loop with the computes of another.
 *
 *     for i {                     load x[0] -> a
 *       load x[i] -> a            for i < last, with (a, a') swapping {
 *       compute a -> b      =>      load x[i + 1] -> a';  compute a -> b;  store b -> y[i]
 *       store b -> y[i]           }
 *     }                           compute a -> b;  store b -> y[last]
 *
 * It first lifts invariant copies, from the innermost loops outwards. Then each innermost loop is
 * pipelined alone or together with the loops around it, whichever is faster. */
#include "passes/buffer/pipeline/pipeline_loops.h"

#include "buffer/check.h"
#include "ir/names.h"
#include "passes/buffer/edit.h"
#include "passes/buffer/insert_waits.h"
#include "passes/buffer/pipeline/choose.h"
#include "passes/buffer/pipeline/emit.h"
#include "passes/buffer/pipeline/estimate.h"
#include "passes/buffer/pipeline/lift.h"
#include "passes/buffer/retarget.h"

#include <inttypes.h>

enum {
    MOST_LIFTS = 8 /* loops that a copy is lifted out of; each takes an analysis of the module */
};

typedef struct pipeliner {
    wf_edit edit;
    weft_module *module;
    int64_t stages;
    wf_op_vec changed; /* functions */
    wf_map is_changed;
    wf_op_vec loops[MOST_LIFTS]; /* that hold a copy, by how deep such loops go within them */
    wf_arena *analysis;          /* holds `usage`; NULL once the IR has changed */
    const wf_l1_usage *usage;
} pipeliner;

/* Returns how deep the loops with copies go, from the op on; or -1 if it holds no copy. */
static int64_t find_loops(pipeliner *p, weft_op *owner)
{
    int64_t height = wf_is_copy(owner) ? 0 : -1;
    WF_EACH_CHILD_BLOCK (block, owner)
        WF_EACH_OP (op, block)
            if (wf_code(op) != WF_OP_FUNC)
                height = wf_max(height, find_loops(p, op));
    if (wf_code(owner) != WF_OP_FOR || height < 0)
        return height;
    if (height < MOST_LIFTS)
        WF_PUSH(p->edit.run->arena, p->loops[height], owner);
    return height + 1;
}

static void list_loops(pipeliner *p)
{
    for (size_t height = 0; height < MOST_LIFTS; height++)
        p->loops[height].count = 0;
    WF_EACH (weft_op *, func, p->edit.run->functions)
        find_loops(p, *func);
}

static void forget_analysis(pipeliner *p)
{
    if (p->analysis)
        wf_arena_close(p->analysis);
    p->analysis = NULL;
}

static bool analyse(pipeliner *p)
{
    if (p->analysis)
        return true;
    p->analysis = wf_scratch_open(wf_module_heap(p->module));
    const wf_buffers *buffers = wf_buffers_of(p->analysis, p->module);
    p->usage = buffers ? wf_l1_usage_of(buffers) : NULL;
    return p->usage;
}

static void note_change(pipeliner *p, weft_op *func)
{
    wf_edit_note(&p->edit, func, WF_CHANGED_LIFETIMES);
    void **seen = wf_map_slot(&p->is_changed, WF_KEY(func->id));
    if (!*seen)
        WF_PUSH(p->edit.run->arena, p->changed, func);
    *seen = func;
}

static bool lift_from(pipeliner *p, wf_arena *arena, weft_op *loop)
{
    wf_loop_body *body = wf_loop_body_of(arena, p->usage, loop);
    return !body->obstacle && wf_lift_copies(body);
}

/* ---- Choosing among nests ---- */

typedef struct candidate {
    const wf_for_nest *nest;
    wf_choice choice;
    int64_t gain; /* over the sampled trips of the largest nest */
} candidate;

/* The nests are from the smallest to the largest. */
static candidate choose_nest(const pipeliner *p, wf_for_nest *const *nests, int count,
                             int64_t budget)
{
    candidate best = {.nest = nests[0]};
    for (int i = 0; i < count; i++) {
        wf_choice choice = wf_choose_pipeline(nests[i], p->stages, budget);
        if (i)
            best.gain *= wf_sampled_trips(nests[i], 0);
        bool is_better =
            p->stages ? choice.pipeline.distances[i] >=
                            best.choice.pipeline.distances[best.nest->count - 1]
                      : choice.cycles_before - choice.cycles >= best.gain + wf_least_gain(nests[i]);
        if (choice.changes_nest && is_better)
            best = (candidate){nests[i], choice, choice.cycles_before - choice.cycles};
    }
    return best;
}

/* ---- Remarks ---- */

static void remark_on_buffers(const candidate *chosen)
{
    const wf_for_nest *nest = chosen->nest;
    const wf_loop_pipeline *pipeline = &chosen->choice.pipeline;
    wf_text text = {.arena = nest->body->arena};
    if (nest->count > 1)
        wf_putf(&text, " with the %s within it", nest->count > 2 ? "two loops" : "loop");
    const char *separator = ": ";
    for (size_t i = 0; i < nest->body->roots.count; i++) {
        if (!pipeline->copies[i])
            continue;
        wf_putf(&text, "%s%s has %" PRId64 " %s", separator,
                wf_spell_value(text.arena, nest->body->roots.items[i].root->value),
                pipeline->copies[i], pipeline->copies[i] > 1 ? "copies" : "copy for all trips");
        int64_t distance = pipeline->distances[nest->buffers[i].level];
        if (pipeline->prefetched >> i & 1)
            wf_putf(&text, " and is loaded %" PRId64 " trip%s ahead", distance,
                    wf_plural(distance));
        separator = "; ";
    }
    wf_op_remark(nest->body->loop, "pipelined this loop%s", wf_text_c(&text));
}

static void explain(const pipeliner *p, wf_for_nest *const *nests, int count,
                    const candidate *chosen)
{
    const wf_for_nest *nest = chosen->nest;
    const wf_loop_body *body = nest->body;
    bool is_limited = false, has_copies = false;
    if (chosen->choice.changes_nest)
        remark_on_buffers(chosen);
    for (size_t i = 0; i < body->roots.count; i++) {
        const wf_nest_buffer *buffer = &nest->buffers[i];
        has_copies |= buffer->is_copied;
        if (!buffer->held_load)
            continue;
        is_limited = true;
        wf_op_remark(buffer->held_load, "this load is not prefetched, as %s", buffer->why_held);
        if (buffer->holder)
            wf_op_note(buffer->holder, "it must follow this op");
    }
    if (nest == nests[count - 1] && wf_enclosing(wf_parent(body->loop), WF_OP_FOR))
        wf_op_remark(body->loop, "no load is prefetched across the trips of the loop around this "
                                 "one: that takes at most "
                                 "three loops, each directly in the last and the only one there "
                                 "with copies, with bounds that stay the same");
    candidate roomy = choose_nest(p, nests, count, INT64_MAX);
    if (roomy.choice.peak > body->budget && (p->stages || roomy.gain > chosen->gain))
        wf_op_remark(body->loop,
                     "L1 limits this loop: %s B more would let it overlap all that it can",
                     wf_grouped(roomy.choice.peak - body->budget).text);
    else if (!chosen->choice.changes_nest && !is_limited && has_copies)
        wf_op_remark(body->loop,
                     "this loop is not pipelined, as more buffers would not make it faster");
}

static bool pipeline_around(pipeliner *p, wf_arena *arena, weft_op *innermost)
{
    wf_for_nest *nests[WF_MOST_LEVELS];
    int count = 0;
    for (weft_op *loop = innermost; count < WF_MOST_LEVELS && wf_code(loop) == WF_OP_FOR;
         loop = wf_parent(loop)) {
        wf_loop_body *body = wf_loop_body_of(arena, p->usage, loop);
        if (body->obstacle && !count)
            wf_op_remark(body->obstacle_op, "the loop is not pipelined, as %s", body->obstacle);
        if (body->obstacle || !(nests[count] = wf_read_nest(body, innermost)))
            break;
        count++;
    }
    if (!count)
        return false;
    candidate chosen = choose_nest(p, nests, count, nests[0]->body->budget);
    if (wf_wants_remarks(p->module))
        explain(p, nests, count, &chosen);
    if (chosen.choice.changes_nest)
        wf_emit_pipeline(chosen.nest, &chosen.choice.pipeline);
    return chosen.choice.changes_nest;
}

/* No two of the loops hold each other, so one analysis serves them all. */
static bool rewrite_each(pipeliner *p, wf_op_vec loops,
                         bool (*rewrite)(pipeliner *p, wf_arena *arena, weft_op *loop))
{
    if (loops.count && !analyse(p))
        return false;
    bool changed = false;
    WF_EACH (weft_op *, loop, loops) {
        weft_op *func = wf_enclosing(*loop, WF_OP_FUNC);
        wf_arena *arena = wf_scratch_open(wf_module_heap(p->module));
        if (rewrite(p, arena, *loop)) {
            note_change(p, func);
            changed = true;
        }
        wf_arena_close(arena);
    }
    if (changed)
        forget_analysis(p);
    return true;
}

bool wf_pipeline_loops(wf_arena *arena, weft_module *module, wf_op_vec functions, int64_t stages)
{
    wf_pass_run run = {.module = module, .functions = functions, .arena = arena};
    pipeliner p = {{.run = &run}, module, .stages = stages, .is_changed = {.arena = arena}};
    list_loops(&p);
    if (!p.loops[0].count)
        return true;
    bool done = analyse(&p) && wf_check_distinct_arguments(wf_l1_buffers(p.usage), functions);
    for (size_t height = 0; done && height < MOST_LIFTS; height++)
        done = rewrite_each(&p, p.loops[height], lift_from);
    list_loops(&p);
    done = done && (stages == 1 || rewrite_each(&p, p.loops[0], pipeline_around));
    forget_analysis(&p);
    return done && wf_edit_finish(&p.edit) &&
           (!p.changed.count || wf_redo_waits(arena, module, p.changed));
}

static const wf_option options[] = {
    {"stages", WF_OPTION_COUNT, NULL,
     "copies of each loaded buffer, from 1 to 8, where legal and fitting; unset, as many as pay",
     NULL}};

static bool pipeline_loops(wf_pass_run *run)
{
    int64_t stages = run->options[0].set ? run->options[0].number : 0;
    if (run->options[0].set && (stages < 1 || stages > WF_MOST_STAGES))
        return wf_error_at(run->module, WF_NOWHERE, "pipeline-loops: stages must be from 1 to %d",
                           WF_MOST_STAGES);
    return wf_retarget(run) && wf_pipeline_loops(run->arena, run->module, run->functions, stages);
}

const wf_pass wf_pass_pipeline_loops = {
    .name = "pipeline-loops",
    .summary = "Overlap the copies of one trip of a loop with the computes of another",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = pipeline_loops,
};
