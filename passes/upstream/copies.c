/* Copies and waits. A copy that casts, or whose sides may overlap, is no transfer that upstream ops
 * can start, so it runs at once, after all that are in flight. */
#include "passes/upstream/dma_queue.h"

#include "buffer/effects.h"
#include "dialect/weft/weft.h"
#include "ir/type.h"
#include "schedule/in_flight.h"

static void copy_now(wf_builder b, weft_value *source, weft_value *target)
{
    const wf_term *element = wf_element_type(target->type);
    if (wf_same(wf_element_type(source->type), element)) {
        wf_emit_copy(b, source, target);
        return;
    }
    weft_value *indices[WF_MAX_RANK], *zero = wf_emit_index(b, 0);
    wf_values place = {indices, wf_shape(source->type).count};
    for (size_t dim = 0; dim < place.count; dim++)
        indices[dim] = wf_emit_loop(&b, zero, wf_emit_extent(b, source, dim));
    wf_emit_store(b, wf_emit_scalar_cast(b, wf_emit_load(b, source, place), element), target,
                  place);
}

static weft_value *temporary_copy(wf_builder b, weft_value *source)
{
    wf_ints shape = wf_shape(source->type);
    weft_value *sizes[WF_MAX_RANK];
    size_t count = 0;
    for (size_t dim = 0; dim < shape.count; dim++)
        if (shape.items[dim] == WF_UNKNOWN)
            sizes[count++] = wf_emit_extent(b, source, dim);
    weft_value *temporary = wf_emit_alloc(b, wf_plain_memref(shape, wf_element_type(source->type)),
                                          (wf_values){sizes, count});
    wf_emit_copy(b, source, temporary);
    return temporary;
}

/* An unranked copy, and an upstream op that casts by rules of its own, stay as they are. */
static bool stays(const weft_op *copy)
{
    return !wf_as(wf_operand_type(copy, 0), WF_MEMREF_TYPE) ||
           !wf_as(wf_operand_type(copy, 1), WF_MEMREF_TYPE) ||
           (wf_is_casting_copy(copy) && wf_is_upstream_name(wf_str_of(copy->name->full)));
}

/* `queue` is NULL for copies that all run at once. */
static void lower_copy(const wf_lowering *l, const wf_dma_queue *queue, weft_op *copy)
{
    wf_builder b = wf_builder_before(copy);
    if (stays(copy)) {
        if (queue)
            wf_emit_queue_wait(queue, b, 0);
        return;
    }
    for (size_t part = 0; part < wf_copy_part_count(copy); part++) {
        weft_value *source = wf_emit_copy_side(b, copy, part, false);
        weft_value *target = wf_emit_copy_side(b, copy, part, true);
        bool overlaps = wf_copy_may_overlap_itself(l->buffers, copy, part);
        if (queue && !overlaps && !wf_is_casting_copy(copy)) {
            wf_emit_queued_copy(queue, b, wf_device_of(l->devices, copy)->dma_depth, source,
                                target);
            continue;
        }
        if (queue)
            wf_emit_queue_wait(queue, b, 0);
        source = overlaps ? temporary_copy(b, source) : source;
        copy_now(b, source, target);
        if (overlaps)
            wf_build_dealloc(b.where, source, copy);
    }
    if (queue && !wf_is_async(wf_enclosing(copy, WF_OP_FUNC)))
        wf_emit_queue_wait(queue, b, 0);
    wf_op_erase(copy);
}

/* A program's own DMA ops stay if copies are to be DMA ops. */
static bool lower_tagged_dma(weft_op *op, bool as_dma)
{
    if (as_dma)
        return true;
    if (wf_is_copy(op)) {
        if (!wf_is_dense_dma_start(op))
            return wf_op_error(
                op, "only a DMA of one dense run can become a memref.copy; use copies=dma");
        wf_builder b = wf_builder_before(op);
        weft_value *source = wf_emit_copy_side(b, op, 0, false);
        wf_emit_copy(b, source, wf_emit_copy_side(b, op, 0, true));
    }
    wf_op_erase(op);
    return true;
}

/* The ring of tags knows nothing of the program's own, so a count of copies would be wrong. */
static bool check_waits_can_count(const wf_lowering *l)
{
    const weft_op *tagged = NULL, *wait = NULL;
    WF_EACH (weft_op *const, op, l->ops) {
        if (wf_code(*op) == WF_OP_FUNC)
            tagged = wait = NULL;
        tagged = wf_is_tagged_dma(*op) ? *op : tagged;
        wait = wf_code(*op) == WF_OP_WAIT ? *op : wait;
        if (tagged && wait)
            return wf_op_error(wait, "a weft.wait cannot become DMA ops in a function that has DMA "
                                     "ops of its own; use copies=sync");
    }
    return true;
}

bool wf_lower_copies(const wf_lowering *l, bool as_dma)
{
    if (as_dma && !check_waits_can_count(l))
        return false;
    int64_t depth = 0;
    WF_EACH (weft_op *const, op, l->ops)
        if (as_dma && wf_is_copy(*op) && !wf_is_tagged_dma(*op))
            depth = wf_max(depth, wf_device_of(l->devices, *op)->dma_depth);
    wf_dma_queue storage = depth ? wf_build_dma_queue(l, depth) : (wf_dma_queue){0};
    const wf_dma_queue *queue = depth ? &storage : NULL;
    WF_EACH (weft_op *const, each, l->ops) {
        weft_op *op = *each;
        if (wf_is_tagged_dma(op)) {
            if (!lower_tagged_dma(op, as_dma))
                return false;
        } else if (wf_is_copy(op)) {
            lower_copy(l, queue, op);
        } else if (wf_code(op) == WF_OP_WAIT) {
            if (queue)
                wf_emit_queue_wait(queue, wf_builder_before(op), wf_wait_pending(op));
            wf_op_erase(op);
        } else if (queue && wf_streams(op)) {
            /* Its own transfers queue behind the copies, and a plan counts on that. */
            wf_emit_queue_wait(queue, (wf_builder){wf_after(op), op}, 0);
        }
    }
    return true;
}
