/* Sweeps down the function. What a rule builds goes before the op that it replaces and is looked at
 * next, so one sweep follows a chain of rewrites to its end. */
#include "graph/simplify.h"

#include "dialect/upstream.h"
#include "graph/fold_literals.h"
#include "graph/simplify_rules.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/structure.h"

/* Dropping an op can leave an earlier one with a single user, which only another sweep sees. */
enum {
    MOST_SWEEPS = 4
};

typedef struct simplifier {
    wf_arena *arena;
    wf_updates updates;
    wf_map seen; /* by what an op computes: the first op that does */
    wf_text key;
    wf_op_vec unused; /* ops that have lost a use */
    weft_op *next;    /* to look at */
} simplifier;

static bool is_dead(const simplifier *s, const weft_op *op)
{
    for (size_t i = 0; i < op->result_count; i++)
        if (wf_result(op, i)->uses)
            return false;
    return wf_is_pure(&s->updates, op);
}

static void suspect_operands(simplifier *s, weft_op *op)
{
    WF_WALK (inner, op)
        for (size_t i = 0; i < inner->operand_count; i++) {
            weft_op *source = wf_value_op(wf_operand(inner, i));
            if (source && source->block == op->block)
                WF_PUSH(s->arena, s->unused, source);
        }
}

static void erase_unused(simplifier *s)
{
    while (s->unused.count) {
        weft_op *op = s->unused.items[--s->unused.count];
        if (!op->block || !is_dead(s, op))
            continue;
        suspect_operands(s, op);
        s->next = s->next == op ? op->next : s->next;
        wf_op_erase(op);
    }
}

static const char *name_of(const simplifier *s, const weft_op *op)
{
    if (!wf_wants_remarks(wf_module_of(op)))
        return "";
    return wf_result(op, 0)->name ? wf_spell_value(s->arena, wf_result(op, 0)) : op->name->full;
}

static void drop_dead_ops(simplifier *s, weft_block *body)
{
    for (weft_op *op = body->last, *previous; op; op = previous) {
        previous = op->previous;
        if (is_dead(s, op)) {
            wf_op_remark(op, "%s is dropped: nothing uses it", name_of(s, op));
            wf_op_erase(op);
        }
    }
}

/* An earlier op that gives the same, or NULL. tt-mlir's empty tensors are distinct, as each is a
 * place. */
static weft_op *earlier_duplicate(simplifier *s, weft_op *op)
{
    if (wf_op_row_of(s->updates.table, op)->kind == WF_KIND_EMPTY &&
        !wf_is_upstream_name(wf_str_of(op->name->full)))
        return NULL;
    s->key.length = 0;
    wf_put_structure(&s->key, op);
    void **slot = wf_map_slot(&s->seen, wf_text_str(&s->key));
    weft_op *earlier = *slot;
    if (earlier && earlier->block)
        return earlier;
    *slot = op;
    return NULL;
}

static bool drop_if_repeated(simplifier *s, weft_op *op)
{
    weft_op *earlier = earlier_duplicate(s, op);
    if (!earlier)
        return false;
    if (op->operand_count && wf_wants_remarks(wf_module_of(op)))
        wf_op_remark(op, "%s is dropped: it repeats the op on line %u", name_of(s, op),
                     wf_op_line(earlier));
    for (size_t i = 0; i < op->result_count; i++)
        wf_replace_uses(wf_result(op, i), wf_result(earlier, i));
    return true;
}

static bool rewrite(simplifier *s, weft_op *op)
{
    weft_op *previous = op->previous;
    suspect_operands(s, op);
    wf_rewritten done = {wf_fold_literals(wf_op_row_of(s->updates.table, op), op),
                         "is worked out now, since it reads only literals"};
    if (!done.value)
        done = wf_apply_simplify_rules(&s->updates, op);
    if (!done.value)
        return false;
    wf_op_remark(op, "%s %s", name_of(s, op), done.remark);
    s->next = previous ? previous->next : op->block->first;
    for (weft_op *made = s->next; made != op; made = made->next) {
        made->position = op->position;
        if (wf_result(made, 0) == done.value)
            wf_name_after(done.value, wf_result(op, 0), "");
    }
    wf_replace_uses(wf_result(op, 0), done.value);
    return true;
}

static bool sweep(simplifier *s, weft_block *body)
{
    bool changed = false;
    s->seen = (wf_map){.arena = s->arena};
    for (s->next = body->first; s->next;) {
        weft_op *op = s->next;
        s->next = op->next;
        if (wf_is_movable(&s->updates, op) && (rewrite(s, op) || drop_if_repeated(s, op))) {
            changed = true;
            WF_PUSH(s->arena, s->unused, op);
            erase_unused(s);
        }
        s->unused.count = 0;
    }
    return changed;
}

void wf_simplify_graph(weft_op *func, wf_op_table *table)
{
    weft_block *body = wf_body(func);
    if (body->next)
        return;
    wf_arena *arena = wf_scratch_open(wf_module_heap(wf_module_of(func)));
    simplifier s = {arena, wf_updates_of(arena, func, table), .key = {.arena = arena}};
    drop_dead_ops(&s, body);
    for (int sweeps = 0; sweeps < MOST_SWEEPS && sweep(&s, body);)
        sweeps++;
    wf_arena_close(arena);
}
