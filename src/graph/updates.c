#include "graph/updates.h"

#include "dialect/weft/weft.h"
#include "ir/type.h"

static const weft_op *last_update(const wf_updates *updates, const weft_value *value)
{
    return wf_map_get(&updates->last, WF_KEY(value));
}

static void note_update(wf_updates *updates, const weft_value *value, const weft_op *op)
{
    const weft_op *last = last_update(updates, value);
    if (op && (!last || last->position < op->position))
        *wf_map_slot(&updates->last, WF_KEY(value)) = (void *)op;
}

static bool is_explained(const wf_updates *updates, const wf_op_row *row, const weft_op *op)
{
    bool is = wf_is_explained(updates->scratch, row, op);
    wf_arena_rewind(updates->scratch);
    return is;
}

/* A row of the user's for an op that weft does not know says nothing of its effects. */
static bool is_pure_alone(const wf_updates *updates, const weft_op *op)
{
    const wf_op_row *row = wf_op_row_of(updates->table, op);
    return wf_descriptor_of(op)->row && op->result_count && !row->in_place && !row->written &&
           !row->has_effects && is_explained(updates, row, op);
}

/* Upstream's tensors are values, but a call or a loop may hand one to an op that updates it. */
static bool may_update(const wf_updates *updates, const weft_op *op, size_t operand)
{
    const wf_op_row *row = wf_op_row_of(updates->table, op);
    const wf_term *type = wf_operand_type(op, operand);
    if ((type && !wf_is_tensor(type)) || wf_code(op) == WF_OP_RETURN || wf_is_cached_call(op) ||
        (row->known && row->needs_body))
        return false;
    return wf_has_operand(row->in_place | row->written, operand) || row->has_effects ||
           row->kind == WF_KIND_DEALLOCATE || !wf_knows_form(row, op);
}

/* The results of an op that updates may be the very tensors that it updated, or any that its
 * regions yield, so each takes the last update of all. */
static void share_updates(wf_updates *updates, weft_op *op)
{
    const weft_op *last = NULL;
    for (size_t i = 0; i < op->result_count; i++) {
        const weft_op *update = last_update(updates, wf_result(op, i));
        last = update && (!last || last->position < update->position) ? update : last;
    }
    bool updates_any = false;
    WF_WALK (inner, op)
        for (size_t i = 0; i < inner->operand_count; i++) {
            if (!may_update(updates, inner, i))
                continue;
            note_update(updates, wf_operand(inner, i), last ? last : op);
            last = last_update(updates, wf_operand(inner, i));
            updates_any = true;
        }
    for (size_t i = 0; updates_any && i < op->result_count; i++)
        note_update(updates, wf_result(op, i), last);
}

wf_updates wf_updates_of(wf_arena *arena, weft_op *func, wf_op_table *table)
{
    wf_updates updates = {table, {.arena = arena}, wf_annex_of(arena)};
    wf_number_ops(func);
    for (weft_op *op = wf_body(func)->last; op; op = op->previous)
        share_updates(&updates, op);
    WF_EACH_OP (op, wf_body(func))
        share_updates(&updates, op);
    return updates;
}

bool wf_is_updated(const wf_updates *updates, const weft_value *value)
{
    return last_update(updates, value) != NULL;
}

/* An op in a region, such as that of a linalg.generic, must only compute scalars. */
static bool is_harmless(const wf_updates *updates, const weft_op *inner)
{
    wf_effect effect = inner->name->descriptor->effect;
    for (size_t i = 0; i < inner->operand_count; i++)
        if (wf_is_memref(wf_operand_type(inner, i)))
            return false;
    return effect == WF_EFFECT_PURE || effect == WF_EFFECT_SCALAR ||
           wf_has_trait(inner, WF_IS_TERMINATOR) || is_pure_alone(updates, inner);
}

bool wf_is_pure(const wf_updates *updates, const weft_op *op)
{
    if (!is_pure_alone(updates, op))
        return false;
    for (const weft_op *inner = op; inner; inner = wf_walk_next(inner, op))
        if (!is_harmless(updates, inner))
            return false;
    return true;
}

bool wf_is_movable(const wf_updates *updates, const weft_op *op)
{
    if (!wf_is_pure(updates, op))
        return false;
    for (size_t i = 0; i < op->result_count; i++)
        if (wf_is_updated(updates, wf_result(op, i)))
            return false;
    for (const weft_op *inner = op; inner; inner = wf_walk_next(inner, op))
        for (size_t i = 0; i < inner->operand_count; i++) {
            const weft_op *last = last_update(updates, wf_operand(inner, i));
            if (last && last->position >= op->position)
                return false;
        }
    return true;
}
