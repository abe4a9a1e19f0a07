/* The end of a round of --elide-copies: removed moves leave the IR, and then the views and buffers
 * that nothing else uses. What was unused before the pass stays. */
#include "passes/buffer/elide/elide.h"

#include "buffer/transfer.h"
#include "dialect/weft/weft.h"
#include "ir/attr.h"

int64_t wf_estimate_of(wf_elider *e, const weft_op *copy)
{
    const wf_device *device = wf_is_estimated(copy) ? wf_device_of(e->devices, copy) : NULL;
    return device ? wf_estimate_copy(e->buffers, device, copy) : WF_UNKNOWN;
}

void wf_revise_estimate(wf_elider *e, weft_op *copy, int64_t before)
{
    int64_t after = wf_estimate_of(e, copy);
    if (after != before && after != WF_UNKNOWN)
        wf_set_cycles(copy, after);
}

/* `list` has a figure for each move. */
static wf_ints of_kept_moves(wf_elider *e, wf_ints list, const wf_buffer_copy *moves)
{
    int64_t *values = WF_NEW_ARRAY(e->arena, int64_t, list.count);
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i++)
        if (!wf_is_removal(*moves[i].verdict))
            values[kept++] = list.items[i];
    return (wf_ints){values, kept};
}

static void keep_regions(wf_elider *e, weft_op *copy, const wf_buffer_copy *moves, size_t count)
{
    int64_t estimate = wf_estimate_of(e, copy);
    wf_copy_regions all = wf_copy_regions_of(copy);
    wf_copy_regions kept = {of_kept_moves(e, all.src_offsets, moves),
                            of_kept_moves(e, all.dst_offsets, moves),
                            of_kept_moves(e, all.counts, moves)};
    wf_set_copy_regions(copy, kept);
    for (size_t i = 0, next = 1; i < count; i++) {
        weft_value *target = wf_operand(copy, i + 1);
        bool stays = !wf_is_removal(*moves[i].verdict);
        if (!stays || next != i + 1)
            wf_use_set(wf_use_at(copy, i + 1), NULL);
        if (stays && next++ != i + 1)
            wf_use_set(wf_use_at(copy, next - 1), target);
    }
    copy->operand_count = (uint32_t)kept.counts.count + 1;
    wf_revise_estimate(e, copy, estimate);
}

static void sweep_copy(wf_elider *e, const wf_buffer_copy *moves, size_t count)
{
    weft_op *copy = moves->copy;
    size_t removed = 0;
    for (size_t i = 0; i < count; i++) {
        if (wf_is_removal(*moves[i].verdict)) {
            WF_PUSH(e->arena, e->released, wf_operand(copy, i + 1));
            removed++;
        }
    }
    if (!removed)
        return;
    wf_edit_note(e->edit, copy, WF_CHANGED_COPIES);
    if (removed < count) {
        keep_regions(e, copy, moves, count);
        return;
    }
    WF_PUSH(e->arena, e->released, wf_operand(copy, 0));
    wf_op_erase(copy);
}

static void erase_unused_views(weft_value *value)
{
    while (!value->uses && wf_value_op(value) && wf_value_op(value)->block &&
           wf_is_view(wf_value_op(value))) {
        weft_op *view = wf_value_op(value);
        value = wf_operand(view, 0);
        wf_op_erase(view);
    }
}

/* With its views and deallocs, if it has no other use. */
static void erase_unused_buffer(wf_elider *e, weft_op *alloc, wf_op_vec *family)
{
    family->count = 0;
    WF_PUSH(e->arena, *family, alloc);
    for (size_t i = 0; i < family->count; i++) {
        if (!family->items[i]->result_count)
            continue;
        WF_EACH_USE (use, wf_result(family->items[i], 0)) {
            if (!wf_is_view(wf_user(use)) && wf_code(wf_user(use)) != WF_OP_DEALLOC)
                return;
            WF_PUSH(e->arena, *family, wf_user(use));
        }
    }
    WF_EACH (weft_op *, op, *family)
        wf_op_erase(*op);
}

void wf_sweep(wf_elider *e)
{
    for (size_t first = 0, count; first < e->moves.count; first += count) {
        count = wf_copy_part_count(e->moves.items[first].copy);
        sweep_copy(e, &e->moves.items[first], count);
    }
    WF_EACH (weft_value *, value, e->released)
        erase_unused_views(*value);
    bool *seen = WF_NEW_ARRAY(e->arena, bool, e->buffers->roots.count);
    wf_op_vec family = {0};
    WF_EACH (weft_value *, value, e->released) {
        const wf_root *root = wf_root_of(e->buffers, *value);
        if (root->kind == WF_ROOT_ALLOC && !seen[root->index])
            erase_unused_buffer(e, wf_value_op(root->value), &family);
        seen[root->index] = true;
    }
}
