/* Moving, cloning and erasing ops. As in edit.c, the verifier judges the result later. */
#include "api/api.h"
#include "ir/clone.h"
#include "ir/names.h"

/* How many levels of regions the op has. */
static size_t height_of(const weft_op *op)
{
    size_t inner = 0;
    WF_EACH_CHILD_BLOCK (block, op) {
        WF_EACH_OP (child, block) {
            size_t height = height_of(child);
            inner = height > inner ? height : inner;
        }
    }
    return wf_region_count(op) ? inner + 1 : 0;
}

static bool check_destination(const char *caller, const weft_op *op, const weft_block *block)
{
    weft_context *context = wf_module_of(op)->context;
    if (wf_is_within(wf_block_owner(block), op))
        return wf_misuse(context, caller, "an op cannot move into itself");
    if (wf_successor_count(op) && block->region != op->block->region)
        return wf_misuse(context, caller, "an op cannot leave the region of its successors");
    return wf_check_nesting(caller, block, height_of(op));
}

static void unsettle_namesakes(const weft_region *region, wf_str name)
{
    WF_EACH_BLOCK (block, region) {
        WF_EACH (weft_value *const, argument, block->arguments)
            (*argument)->name_is_hint |= wf_str_equal(wf_name_of(*argument), name);
        WF_EACH_OP (op, block)
            for (size_t i = 0; i < op->result_count; i++)
                wf_result(op, i)->name_is_hint |= wf_str_equal(wf_name_of(wf_result(op, i)), name);
    }
}

/* A name that an opaque op binds cannot change, so the values around its new place give way. */
static bool make_room_for(const char *caller, wf_str name, const weft_block *block)
{
    wf_mark_reshaped(block->module);
    for (; block; block = wf_block_owner(block)->block) {
        const weft_op *owner = wf_block_owner(block);
        WF_EACH (const wf_term *const, piece, wf_opaque_pieces(owner))
            if (wf_str_equal(wf_bound_name(*piece), name))
                return wf_misuse(
                    block->module->context, caller,
                    "'%%%.*s' is bound both by the op and by the '%s' around that place",
                    WF_STR_ARG(name), owner->name->full);
        unsettle_namesakes(block->region, name);
    }
    return true;
}

static bool make_room(const char *caller, weft_op *op, const weft_block *block)
{
    WF_WALK (inner, op)
        WF_EACH (const wf_term *const, piece, wf_opaque_pieces(inner))
            if (wf_bound_name(*piece).length &&
                !make_room_for(caller, wf_bound_name(*piece), block))
                return false;
    return true;
}

static weft_status move(const char *caller, weft_op *op, wf_cursor where)
{
    if (where.block != op->block && !check_destination(caller, op, where.block))
        return WEFT_ERROR_USAGE;
    if (!make_room(caller, op, where.block))
        return WEFT_ERROR_USAGE;
    /* Even within its block, it may pass a region that uses one of its names. */
    wf_unsettle_names(op);
    wf_op_move(op, where);
    wf_mark_reshaped(wf_module_of(op));
    return WEFT_OK;
}

weft_status weft_op_move_before(weft_op *op, weft_op *other)
{
    if (!wf_check_subject(__func__, op) || !wf_check_op(wf_module_of(op), __func__, other))
        return WEFT_ERROR_USAGE;
    return move(__func__, op, wf_before(other));
}

weft_status weft_op_move_after(weft_op *op, weft_op *other)
{
    if (!wf_check_subject(__func__, op) || !wf_check_op(wf_module_of(op), __func__, other))
        return WEFT_ERROR_USAGE;
    return move(__func__, op, wf_after(other));
}

weft_status weft_op_move_to_end(weft_op *op, weft_block *block)
{
    if (!wf_check_subject(__func__, op) || !wf_check_block(wf_module_of(op), __func__, block))
        return WEFT_ERROR_USAGE;
    return move(__func__, op, wf_at_end(block));
}

/* Gives the clone the operands and successors that lie outside the op. Allocates nothing. */
static void link_to_outside(weft_op *clone, const weft_op *op)
{
    for (size_t i = 0; i < wf_successor_count(op); i++)
        wf_successors(clone)[i] = wf_successors(op)[i];
    const weft_op *original = op;
    WF_WALK (copy, clone) {
        for (size_t i = 0; i < copy->operand_count; i++) {
            weft_value *value = wf_operand(original, i);
            if (!wf_is_within(wf_defining_op(value), op))
                wf_use_set(wf_use_at(copy, i), value);
        }
        original = wf_walk_next(original, op);
    }
}

weft_op *weft_op_clone(weft_op *op, weft_block *block)
{
    if (!wf_check_subject(__func__, op) || !wf_check_block(wf_module_of(op), __func__, block) ||
        !check_destination(__func__, op, block) || !make_room(__func__, op, block))
        return NULL;
    WF_GUARD(guard, wf_module_of(op)->context, NULL);
    weft_op *clone = wf_op_clone(op);
    wf_guard_leave(&guard);
    link_to_outside(clone, op);
    if (clone->form == WF_FORM_IMPLICIT)
        clone->form = WF_FORM_CUSTOM;
    wf_unsettle_names(clone);
    wf_op_move(clone, wf_build_cursor(block));
    wf_mark_reshaped(wf_module_of(op));
    return clone;
}

static bool check_used_only_within(const char *caller, const weft_value *value, const weft_op *op)
{
    WF_EACH_USE (use, value)
        if (!wf_is_within(wf_user(use), op))
            return wf_misuse(wf_module_of(op)->context, caller,
                             "a value of '%s' is still used by '%s'", op->name->full,
                             wf_user(use)->name->full);
    return true;
}

static bool check_erasable(const char *caller, weft_op *op)
{
    WF_WALK (inner, op) {
        for (size_t i = 0; i < inner->result_count; i++)
            if (!check_used_only_within(caller, wf_result(inner, i), op))
                return false;
        WF_EACH_CHILD_BLOCK (block, inner)
            WF_EACH (weft_value *, argument, block->arguments)
                if (!check_used_only_within(caller, *argument, op))
                    return false;
    }
    return true;
}

weft_status weft_op_erase(weft_op *op)
{
    if (!wf_check_subject(__func__, op) || !check_erasable(__func__, op))
        return WEFT_ERROR_USAGE;
    if (wf_module_of(op)->insertion_point == op)
        wf_module_of(op)->insertion_point = op->next;
    wf_op_erase(op);
    wf_mark_reshaped(wf_module_of(op));
    return WEFT_OK;
}
