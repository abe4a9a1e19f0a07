/* Copies and waits. A copy that casts, or whose sides may overlap, is no transfer that upstream ops
 * can start, so it runs at once, after all that are in flight. */
#include "passes/upstream/dma_queue.h"

#include "buffer/effects.h"
#include "dialect/weft.h"
#include "ir/type.h"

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

static bool may_overlap(const wf_lowering *l, const weft_op *copy, size_t index)
{
    wf_copy_part part = wf_copy_part_of(l->buffers, copy, index);
    return wf_code(copy) != WF_OP_DMA && part.source.root->space == part.target.root->space &&
           wf_views_overlap(&part.source, &part.target);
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
            wf_await_copies(queue, b, 0);
        return;
    }
    for (size_t part = 0; part < wf_copy_part_count(copy); part++) {
        weft_value *source = wf_emit_copy_side(b, copy, part, false);
        weft_value *target = wf_emit_copy_side(b, copy, part, true);
        bool overlaps = may_overlap(l, copy, part);
        if (queue && !overlaps && !wf_is_casting_copy(copy)) {
            wf_enqueue_copy(queue, b, wf_device_of(l->devices, copy)->dma_depth, source, target);
            continue;
        }
        if (queue)
            wf_await_copies(queue, b, 0);
        source = overlaps ? temporary_copy(b, source) : source;
        copy_now(b, source, target);
        if (overlaps)
            wf_build_dealloc(b.where, source, copy);
    }
    if (queue && !wf_is_async(wf_enclosing(copy, WF_OP_FUNC)))
        wf_await_copies(queue, b, 0);
    wf_op_erase(copy);
}

static bool is_copy(const weft_op *op)
{
    return wf_effect_of(op) == WF_EFFECT_COPY;
}

void wf_lower_copies(const wf_lowering *l, bool as_dma)
{
    int64_t depth = 0;
    WF_EACH (weft_op *const, op, l->ops)
        if (as_dma && is_copy(*op))
            depth = wf_max(depth, wf_device_of(l->devices, *op)->dma_depth);
    wf_dma_queue storage = depth ? wf_build_dma_queue(l, depth) : (wf_dma_queue){0};
    const wf_dma_queue *queue = depth ? &storage : NULL;
    WF_EACH (weft_op *const, each, l->ops) {
        weft_op *op = *each;
        if (!op->block)
            continue;
        if (is_copy(op)) {
            lower_copy(l, queue, op);
        } else if (wf_code(op) == WF_OP_WAIT) {
            if (queue)
                wf_await_copies(queue, wf_builder_before(op), wf_wait_pending(op));
            wf_op_erase(op);
        } else if (queue && wf_code(op) == WF_OP_COMPUTE && wf_compute_stream_cycles(op) > 0) {
            /* Its own transfers queue behind the copies, and a plan counts on that. */
            wf_await_copies(queue, (wf_builder){wf_after(op), op}, 0);
        }
    }
}
