/* pipeline-loops: overlap the copies of one trip of a loop with the computes of another.
 *
 *     for i {                     load x[0] -> a
 *       load x[i] -> a            for i < last, with (a, a') swapping {
 *       compute a -> b      =>      load x[i + 1] -> a';  compute a -> b;  store b -> y[i]
 *       store b -> y[i]           }
 *     }                           compute a -> b;  store b -> y[last]
 *
 * It first lifts invariant copies, from the innermost loops outwards. Then a loop is pipelined
 * together with the loops within it, or those each by themselves, whichever is faster. */
#include "buffer/check.h"
#include "dialect/affine_loop.h"
#include "ir/func.h"
#include "ir/names.h"
#include "passes/buffer/affine_loops.h"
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
    wf_op_vec outermost;         /* of those that are no deeper than a nest may be */
    wf_arena *analysis;          /* holds `usage`; NULL once the IR has changed */
    const wf_l1_usage *usage;
} pipeliner;

/* Lists the loops that hold a copy. Returns how deep those go, from the op on; or -1 if it holds no
 * copy. */
static int64_t find_loops(pipeliner *p, weft_op *owner)
{
    size_t outermost_before = p->outermost.count;
    int64_t height = wf_is_copy(owner) ? 0 : -1;
    WF_EACH_CHILD_BLOCK (block, owner)
        WF_EACH_OP (op, block)
            if (wf_code(op) != WF_OP_FUNC)
                height = wf_max(height, find_loops(p, op));
    if (wf_code(owner) != WF_OP_FOR || height < 0)
        return height;
    if (height < MOST_LIFTS)
        WF_PUSH(p->edit.run->arena, p->loops[height], owner);
    if (height < WF_DEEPEST_NEST) {
        p->outermost.count = outermost_before;
        WF_PUSH(p->edit.run->arena, p->outermost, owner);
    }
    return height + 1;
}

static void list_loops(pipeliner *p)
{
    for (size_t height = 0; height < MOST_LIFTS; height++)
        p->loops[height].count = 0;
    p->outermost.count = 0;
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

/* No two of the loops hold each other, so one analysis serves them all. */
static bool lift_from_each(pipeliner *p, wf_op_vec loops)
{
    if (loops.count && !analyse(p))
        return false;
    bool changed = false;
    WF_EACH (weft_op *, loop, loops) {
        wf_arena *arena = wf_scratch_open(wf_module_heap(p->module));
        wf_loop_body *body = wf_loop_body_of(arena, p->usage, *loop);
        if (!body->obstacle && wf_lift_copies(body)) {
            note_change(p, wf_enclosing(*loop, WF_OP_FUNC));
            changed = true;
        }
        wf_arena_close(arena);
    }
    if (changed)
        forget_analysis(p);
    return true;
}

/* ---- Choosing among nests ---- */

/* A loop with copies, and the outermost such within it. */
typedef struct loop_tree {
    wf_loop_body *body;
    const wf_for_nest *nest; /* NULL if it cannot be pipelined as a whole */
    const char *why_not;
    WF_VEC(struct loop_tree *) inner;
} loop_tree;

static loop_tree *tree_of(const pipeliner *p, wf_arena *arena, weft_op *loop)
{
    loop_tree *tree = WF_NEW(arena, loop_tree);
    tree->body = wf_loop_body_of(arena, p->usage, loop);
    tree->nest = wf_read_nest(tree->body, &tree->why_not);
    for (weft_op *op = wf_walk_next(loop, loop); op;) {
        bool is_inner = wf_code(op) == WF_OP_FOR && wf_holds_copy(op);
        if (is_inner) {
            loop_tree *inner = tree_of(p, arena, op);
            WF_PUSH(arena, tree->inner, inner);
        }
        op =
            is_inner || wf_code(op) == WF_OP_FUNC ? wf_walk_past(op, loop) : wf_walk_next(op, loop);
    }
    return tree;
}

typedef struct candidate {
    const wf_for_nest *nest;
    wf_choice choice;
} candidate;

/* Nests that do not hold each other, and cover the innermost loops of a tree. */
typedef struct selection {
    WF_VEC(candidate) nests;
    int64_t gain;      /* over the sampled trips */
    int64_t lookahead; /* the sum of the innermost loops' distances */
    int64_t peak;
} selection;

static selection select_whole(const pipeliner *p, const wf_for_nest *nest, int64_t budget)
{
    wf_choice choice = wf_choose_pipeline(nest, p->stages, budget);
    selection whole = {.gain = choice.cycles_before - choice.cycles, .peak = choice.peak};
    for (int level = 0; level < nest->count; level++)
        whole.lookahead += nest->levels[level].height ? 0 : choice.pipeline.distances[level];
    WF_PUSH(nest->body->arena, whole.nests, (candidate){nest, choice});
    return whole;
}

static selection select_nests(const pipeliner *p, const loop_tree *tree, int64_t budget)
{
    selection parts = {0};
    WF_EACH (loop_tree *const, inner, tree->inner) {
        selection own = select_nests(p, *inner, budget);
        WF_EACH (const candidate, each, own.nests)
            WF_PUSH(tree->body->arena, parts.nests, *each);
        parts.gain += own.gain;
        parts.lookahead += own.lookahead;
        parts.peak = wf_max(parts.peak, own.peak);
    }
    if (!tree->nest)
        return parts;
    selection whole = select_whole(p, tree->nest, budget);
    parts.gain *= wf_sampled_trips(tree->nest, 0);
    bool is_better = p->stages ? whole.lookahead >= parts.lookahead
                               : whole.gain >= parts.gain + wf_least_gain(tree->nest);
    return !tree->inner.count || (is_better && whole.nests.items[0].choice.changes_nest) ? whole
                                                                                         : parts;
}

/* ---- Remarks ---- */

static void remark_on_buffers(const candidate *chosen)
{
    const wf_for_nest *nest = chosen->nest;
    const wf_loop_pipeline *pipeline = &chosen->choice.pipeline;
    wf_text text = {.arena = nest->body->arena};
    if (nest->count > 3)
        wf_putf(&text, " with the %d loops within it", nest->count - 1);
    else if (nest->count > 1)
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

/* Returns whether there is one. */
static bool remark_on_held_loads(const wf_for_nest *nest)
{
    bool is_any_held = false;
    for (size_t i = 0; i < nest->body->roots.count; i++) {
        const wf_nest_buffer *buffer = &nest->buffers[i];
        if (!buffer->held_load)
            continue;
        is_any_held = true;
        wf_op_remark(buffer->held_load, "this load is not prefetched, as %s", buffer->why_held);
        if (buffer->holder)
            wf_op_note(buffer->holder, "it must follow this op");
    }
    return is_any_held;
}

static void remark_on_outer_loop(const weft_op *loop, const char *why)
{
    wf_op_remark(loop, "no load is prefetched across the trips of this loop, as %s", why);
}

/* `lacks_l1` is set once a remark has said so, of a loop around this one. */
static void explain(const pipeliner *p, const loop_tree *tree, bool lacks_l1)
{
    const wf_loop_body *body = tree->body;
    if (!tree->nest) {
        if (tree->inner.count)
            remark_on_outer_loop(body->loop, tree->why_not);
        else
            wf_op_remark(body->obstacle ? body->obstacle_op : body->loop,
                         "the loop is not pipelined, as %s", tree->why_not);
        WF_EACH (loop_tree *const, inner, tree->inner)
            explain(p, *inner, false);
        return;
    }
    selection chosen = select_nests(p, tree, body->budget),
              roomy = select_nests(p, tree, INT64_MAX);
    const candidate *first = chosen.nests.items;
    bool is_whole = first && first->nest == tree->nest,
         changes = is_whole && first->choice.changes_nest;
    bool is_limited = roomy.peak > body->budget && (p->stages || roomy.gain > chosen.gain);
    if (changes)
        remark_on_buffers(first);
    bool has_held_load = is_whole && remark_on_held_loads(tree->nest);
    if (is_limited && !lacks_l1)
        wf_op_remark(body->loop,
                     "L1 limits this loop: %s B more would let it overlap all that it can",
                     wf_grouped(roomy.peak - body->budget).text);
    else if (!is_whole && !is_limited)
        remark_on_outer_loop(body->loop, "that would not make it faster");
    else if (is_whole && !changes && !has_held_load && !is_limited)
        wf_op_remark(body->loop,
                     "this loop is not pipelined, as more buffers would not make it faster");
    for (size_t i = 0; !is_whole && i < tree->inner.count; i++)
        explain(p, tree->inner.items[i], lacks_l1 || is_limited);
}

/* NULL if the op is no loop. */
static const char *why_in_no_nest(wf_arena *arena, const weft_op *op)
{
    if (!wf_region_count(op) || wf_descriptor_of(op)->regions != WF_RUNS_IN_ORDER)
        return NULL;
    if (!wf_holds_copy(op))
        return wf_is_counted_loop(op) ? "it holds no copy" : NULL;
    if (wf_is_affine_loop(op))
        return wf_why_loop_stays_affine(arena, op);
    if (wf_code(op) == WF_OP_FOR)
        return "a pipeline spans only the three innermost loops";
    return wf_has_trait(op, WF_IS_PARALLEL) ? "its trips may run at once; make it an scf.for"
                                            : "it is no scf.for or affine.for";
}

static void explain_other_loops(const pipeliner *p)
{
    size_t passed = 0;
    WF_EACH (weft_op *, func, p->edit.run->functions)
        for (const weft_op *op = *func; op;) {
            bool is_nest = passed < p->outermost.count && op == p->outermost.items[passed];
            const char *why = is_nest ? NULL : why_in_no_nest(p->edit.run->arena, op);
            if (why)
                wf_op_remark(op, "this loop is not pipelined, as %s", why);
            passed += is_nest;
            op = is_nest || (why && !wf_holds_copy(op)) ? wf_walk_past(op, *func)
                                                        : wf_next_in_function(op, *func);
        }
}

/* All are chosen before any is emitted, since a choice looks at the ops outside its nest too. */
static bool pipeline_nests(pipeliner *p)
{
    if (!analyse(p))
        return false;
    WF_VEC(candidate) chosen = {0};
    WF_EACH (weft_op *, outermost, p->outermost) {
        const loop_tree *tree = tree_of(p, p->analysis, *outermost);
        if (wf_wants_remarks(p->module))
            explain(p, tree, false);
        selection own = select_nests(p, tree, tree->body->budget);
        WF_EACH (const candidate, each, own.nests)
            if (each->choice.changes_nest)
                WF_PUSH(p->analysis, chosen, *each);
    }
    WF_EACH (const candidate, each, chosen) {
        note_change(p, wf_enclosing(each->nest->body->loop, WF_OP_FUNC));
        wf_emit_pipeline(each->nest, &each->choice.pipeline);
    }
    return true;
}

/* `stages` is as the option has it, or 0 for as many as pay. A function that it changes becomes
 * weft.async, with new waits and no unpinned addresses. False after reporting an error. */
static bool pipeline_functions(wf_arena *arena, weft_module *module, wf_op_vec functions,
                               int64_t stages)
{
    wf_pass_run run = {.module = module, .functions = functions, .arena = arena};
    pipeliner p = {{.run = &run}, module, .stages = stages, .is_changed = {.arena = arena}};
    list_loops(&p);
    if (stages != 1 && wf_wants_remarks(module))
        explain_other_loops(&p);
    if (!p.loops[0].count)
        return true;
    bool done = analyse(&p) && wf_check_distinct_arguments(wf_l1_buffers(p.usage), functions);
    for (size_t height = 0; done && height < MOST_LIFTS; height++)
        done = lift_from_each(&p, p.loops[height]);
    list_loops(&p);
    done = done && (stages == 1 || pipeline_nests(&p));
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
    return wf_retarget(run) && wf_lower_affine_loops(run, run->functions, false) &&
           pipeline_functions(run->arena, run->module, run->functions, stages);
}

const wf_pass wf_pass_pipeline_loops = {
    .name = "pipeline-loops",
    .summary = "Overlap the copies of one trip of a loop with the computes of another",
    .options = options,
    .option_count = WF_COUNT_OF(options),
    .run = pipeline_loops,
};
