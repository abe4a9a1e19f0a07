/*     for k { load C; load B; C += A[k] * B; store C }
 * =>  load C; load B; for k { C += A[k] * B }; store C
 *
 * Where the loop may have no trip, each lifted copy stands in an scf.if. */
#include "passes/buffer/pipeline/lift.h"

#include "dialect/arith.h"
#include "dialect/scf.h"
#include "dialect/weft/weft.h"
#include "ir/module.h"
#include "ir/names.h"
#include "passes/buffer/pipeline/cloner.h"

enum {
    DEEPEST_COMPARISON = 4
};

typedef struct lifter {
    wf_loop_body *body;
    int64_t copies[WF_MOST_LOOP_BUFFERS]; /* 1 for each buffer whose alloc goes too */
    wf_op_vec loads, stores;
} lifter;

static const wf_access *source_of(const wf_loop_op *copy)
{
    return &copy->accesses.items[0];
}

static const wf_access *target_of(const wf_loop_op *copy)
{
    return &copy->accesses.items[1];
}

static const wf_loop_buffer *buffer_of(const wf_loop_body *body, const wf_access *side)
{
    return &body->roots.items[wf_buffer_index(body, side->view.root)];
}

/* Whether each trip makes the same copy between an L1 buffer that can outlive it and the other
 * side. */
static bool is_invariant(const wf_loop_body *body, const wf_loop_op *copy, bool is_load)
{
    if (!wf_is_simple_copy(copy) || copy->op->block != wf_body(body->loop))
        return false;
    const wf_access *near = is_load ? target_of(copy) : source_of(copy);
    const wf_access *far = is_load ? source_of(copy) : target_of(copy);
    unsigned allowed = buffer_of(body, near)->dealloc ? WF_FROM_ALLOC : 0;
    return near->view.root->space == WF_SPACE_L1 && !wf_inputs_of(body, far->view.value) &&
           !(wf_inputs_of(body, near->view.value) & ~allowed) && !wf_conflict(near, far);
}

/* Whether an op of [first, end) other than those two conflicts with the access. */
static bool is_disturbed(const wf_loop_body *body, const wf_access *access, const wf_loop_op *first,
                         const wf_loop_op *end, const wf_loop_op *load, const wf_loop_op *store)
{
    for (const wf_loop_op *op = first; op < end; op++)
        if (op != load && op != store && op->op != buffer_of(body, access)->dealloc)
            WF_EACH (const wf_access, other, op->accesses)
                if (wf_conflict(access, other))
                    return true;
    return false;
}

static bool is_same_value(const weft_value *a, const weft_value *b, int depth)
{
    const weft_op *x = wf_value_op(a), *y = wf_value_op(b);
    if (a == b || !x || !y || !depth || wf_effect_of(x) != WF_EFFECT_PURE)
        return a == b;
    bool same = x->name == y->name && x->form != WF_FORM_OPAQUE && a->index == b->index &&
                wf_same(a->type, b->type) && wf_same(x->properties, y->properties) &&
                wf_same(x->attributes, y->attributes) && x->operand_count == y->operand_count;
    for (size_t i = 0; same && i < x->operand_count; i++)
        same = is_same_value(wf_operand(x, i), wf_operand(y, i), depth - 1);
    return same;
}

static bool is_same_view(const wf_view *a, const wf_view *b)
{
    return wf_same_base(a, b) && wf_same_elements(&a->elements, &b->elements);
}

/* Whether the store puts back just what the load fetched, so that the next load brings nothing new.
 */
static bool undoes(const wf_loop_op *store, const wf_loop_op *load)
{
    const wf_view *sides[2][2] = {{&source_of(load)->view, &target_of(store)->view},
                                  {&target_of(load)->view, &source_of(store)->view}};
    bool are_whole = wf_copies_whole_operands(load->op) && wf_copies_whole_operands(store->op);
    for (size_t i = 0; i < 2; i++) {
        const wf_view *a = sides[i][0], *b = sides[i][1];
        if (a->root->layout ||
            !(is_same_view(a, b) ||
              (are_whole && is_same_value(a->value, b->value, DEEPEST_COMPARISON))))
            return false;
    }
    return !wf_is_casting_copy(load->op);
}

/* Once a buffer outlives its trips it cannot rotate, and its other loads cannot be prefetched. */
static bool has_moving_load(const wf_loop_body *body, const wf_root *root)
{
    WF_EACH (const wf_loop_op, op, body->ops)
        if (wf_is_simple_copy(op) && target_of(op)->view.root == root &&
            !is_invariant(body, op, true))
            return true;
    return false;
}

/* Either may be NULL. */
static bool can_lift(const wf_loop_body *body, const wf_loop_op *load, const wf_loop_op *store)
{
    const wf_loop_op *first = body->ops.items, *end = first + body->ops.count;
    wf_access kept = load ? *target_of(load) : *source_of(store);
    kept.kind = WF_READ;
    if (has_moving_load(body, kept.view.root))
        return false;
    if (load && is_disturbed(body, target_of(load), first, load, load, store))
        return false;
    return !is_disturbed(body, store ? target_of(store) : source_of(load), first, end, load,
                         store) &&
           !is_disturbed(body, &kept, store ? store : load, end, load, store);
}

static void try_to_lift(lifter *l, const wf_loop_op *load, const wf_loop_op *store)
{
    const wf_loop_body *body = l->body;
    const weft_op *op = (load ? load : store)->op;
    const wf_loop_buffer *buffer = buffer_of(body, load ? target_of(load) : source_of(store));
    const char *name = wf_spell_value(body->arena, buffer->root->value);
    const char *what = !store ? "load" : load ? "load and the store" : "store";
    int64_t *copies = &l->copies[buffer - body->roots.items], before = *copies;
    *copies = buffer->dealloc != NULL;
    int64_t lack = wf_peak_with_copies(body, l->copies) - body->budget;
    if (*copies != before && lack > 0) {
        *copies = before;
        wf_op_remark(op, "%s B more of L1 would let the %s of %s leave the loop",
                     wf_grouped(lack).text, what, name);
        return;
    }
    wf_op_remark(op, "lifted the %s of %s out of the loop", what, name);
    if (load)
        WF_PUSH(body->arena, l->loads, load->op);
    if (store)
        WF_PUSH(body->arena, l->stores, store->op);
}

static void find_lifts(lifter *l)
{
    const wf_loop_body *body = l->body;
    const wf_loop_op *end = body->ops.items + body->ops.count;
    WF_EACH (const wf_loop_op, op, body->ops) {
        if (is_invariant(body, op, true)) {
            const wf_loop_op *store = op + 1;
            while (store < end && !(is_invariant(body, store, false) && undoes(store, op)))
                store++;
            if (can_lift(body, op, store < end ? store : NULL))
                try_to_lift(l, op, store < end ? store : NULL);
        } else if (is_invariant(body, op, false) && can_lift(body, NULL, op)) {
            try_to_lift(l, NULL, op);
        }
    }
}

static void move_copies(const lifter *l, wf_op_vec copies, wf_cursor where, weft_value *has_trips)
{
    if (has_trips && copies.count) {
        weft_op *choice = wf_build_if(where, has_trips, WF_NO_TERMS, false, l->body->loop);
        where = wf_before(wf_build_yield(wf_body(choice), (wf_values){0}, l->body->loop));
    }
    wf_cloner cloner = wf_cloner_at(l->body, where, NULL);
    WF_EACH (weft_op *, copy, copies) {
        wf_clone_with_inputs(&cloner, *copy);
        wf_op_erase(*copy);
    }
}

static void erase_unused_values(const weft_block *block)
{
    for (weft_op *op = block->last, *previous; op; op = previous) {
        previous = op->previous;
        if (wf_effect_of(op) == WF_EFFECT_PURE && op->result_count == 1 && !wf_result(op, 0)->uses)
            wf_op_erase(op);
    }
}

bool wf_lift_copies(wf_loop_body *body)
{
    weft_op *loop = body->loop;
    int64_t trips = wf_trip_count(loop);
    lifter l = {.body = body};
    /* With one trip, it can only help a copy on its way out of the loop around. */
    if (trips != 0 && (trips != 1 || wf_code(wf_parent(loop)) == WF_OP_FOR))
        find_lifts(&l);
    if (!l.loads.count && !l.stores.count)
        return false;
    wf_cursor before = wf_before(loop), after = wf_after(loop);
    for (size_t i = 0; i < body->roots.count; i++)
        if (l.copies[i]) {
            wf_op_move(body->roots.items[i].alloc, before);
            wf_unsettle_names(body->roots.items[i].alloc);
        }
    wf_predicate is_below = wf_is_unsigned_loop(loop) ? WF_CMP_ULT : WF_CMP_SLT;
    weft_value *has_trips =
        trips == WF_UNKNOWN
            ? wf_build_cmpi(before, is_below, wf_operand(loop, 0), wf_operand(loop, 1), loop)
            : NULL;
    move_copies(&l, l.loads, before, has_trips);
    move_copies(&l, l.stores, after, has_trips);
    for (size_t i = 0; i < body->roots.count; i++)
        if (l.copies[i])
            wf_op_move(body->roots.items[i].dealloc, after);
    erase_unused_values(wf_body(loop));
    return true;
}
