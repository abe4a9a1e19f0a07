#include "schedule/op_time.h"

#include "buffer/transfer.h"
#include "dialect/weft/weft.h"
#include "ir/type.h"
#include "target/cost.h"
#include "target/op_cost.h"

enum {
    MOST_SIZED_OPERANDS = 8, /* of an op whose dynamic sizes are worked out */
    HIGHEST_SIZED_RANK = 16
};

/* `shapes` has one for each operand, to stand in for those of its types; or it is NULL. */
static int64_t compute_cycles(const wf_device *device, const weft_op *compute,
                              const wf_ints *shapes)
{
    if (wf_code(compute) != WF_OP_COMPUTE)
        return wf_linalg_cycles(compute, shapes, device);
    if (wf_given_cycles(compute) != WF_UNKNOWN)
        return wf_given_cycles(compute);
    int64_t elements = 0;
    for (size_t i = 0; i < compute->operand_count; i++) {
        const wf_term *type = wf_operand_type(compute, i);
        int64_t own = wf_is_memref(type) ? wf_element_count(type) : 0;
        if (shapes && shapes[i].count)
            own = wf_product(shapes[i].items, shapes[i].count);
        if (own == WF_UNKNOWN)
            return WF_UNKNOWN;
        elements = wf_max(elements, own);
    }
    return wf_elementwise_cycles(device, elements);
}

wf_compute_cost wf_compute_cost_of(const wf_device *device, const weft_op *compute)
{
    return (wf_compute_cost){compute_cycles(device, compute, NULL),
                             wf_code(compute) == WF_OP_COMPUTE ? wf_compute_stream_cycles(compute)
                                                               : 0};
}

static wf_ints shape_of(const weft_op *op, size_t operand)
{
    const wf_term *type = wf_as(wf_operand(op, operand)->type, WF_MEMREF_TYPE);
    return type ? wf_shape(type) : WF_NO_INTS;
}

static bool can_size(const weft_op *op)
{
    size_t dynamic = 0;
    for (size_t i = 0; i < op->operand_count; i++) {
        if (i == MOST_SIZED_OPERANDS || shape_of(op, i).count > HIGHEST_SIZED_RANK)
            return false;
        dynamic += wf_count_dynamic(shape_of(op, i));
    }
    return dynamic > 0;
}

void wf_append_dynamic_sizes(const wf_costs *costs, const weft_op *op, wf_expr_vec *sizes)
{
    for (size_t i = 0, count = can_size(op) ? op->operand_count : 0; i < count; i++) {
        wf_ints shape = shape_of(op, i);
        for (size_t dim = 0; dim < shape.count; dim++)
            if (shape.items[dim] == WF_UNKNOWN)
                WF_PUSH(costs->exprs->arena, *sizes,
                        wf_size_expr(costs->exprs, wf_operand(op, i), dim));
    }
}

static wf_work_cost cost_of(const wf_costs *costs, const weft_op *op, const wf_ints *shapes)
{
    if (wf_is_copy(op))
        return (wf_work_cost){wf_copy_cycles(costs->buffers, costs->device, op), 0,
                              wf_copy_traffic(costs->buffers, op).dram_bytes};
    return (wf_work_cost){compute_cycles(costs->device, op, shapes),
                          wf_compute_cost_of(costs->device, op).stream_cycles,
                          wf_streamed_bytes(costs->buffers, costs->device, op)};
}

/* The operands' views take the sizes for the time of the question, so that a transfer's bytes and
 * runs are found by the same code as for static shapes. */
static wf_work_cost sized_cost(const wf_costs *costs, const weft_op *op, wf_trip_facts facts,
                               bool takes_largest)
{
    if (!can_size(op))
        return cost_of(costs, op, NULL);
    int64_t sizes[MOST_SIZED_OPERANDS][HIGHEST_SIZED_RANK];
    wf_ints shapes[MOST_SIZED_OPERANDS];
    wf_view sized[MOST_SIZED_OPERANDS];
    const wf_view *saved[MOST_SIZED_OPERANDS], **views = costs->buffers->views;
    for (size_t i = 0; i < op->operand_count; i++) {
        wf_ints shape = shape_of(op, i);
        shapes[i] = (wf_ints){sizes[i], shape.count};
        for (size_t dim = 0; dim < shape.count; dim++) {
            int64_t size = shape.items[dim];
            wf_range range =
                size != WF_UNKNOWN
                    ? (wf_range){size, size}
                    : wf_expr_range(facts, wf_size_expr(costs->exprs, wf_operand(op, i), dim),
                                    WF_NOW);
            sizes[i][dim] = range.last >= 0 && (takes_largest || range.first == range.last)
                                ? range.last
                                : WF_UNKNOWN;
        }
    }
    size_t count = op->operand_count;
    for (size_t i = 0; i < count; i++) {
        saved[i] = shapes[i].count ? wf_view_of(costs->buffers, wf_operand(op, i)) : NULL;
        if (!saved[i] || saved[i]->elements.rank != shapes[i].count)
            continue;
        sized[i] = *saved[i];
        sized[i].elements.sizes = sizes[i];
        views[wf_operand(op, i)->id] = &sized[i];
    }
    wf_work_cost cost = cost_of(costs, op, shapes);
    for (size_t i = count; i-- > 0;)
        if (saved[i])
            views[wf_operand(op, i)->id] = saved[i];
    return cost;
}

wf_work_cost wf_cost_on_trips(const wf_costs *costs, const weft_op *op, wf_trip_facts facts)
{
    return sized_cost(costs, op, facts, false);
}

wf_work_cost wf_largest_cost(const wf_costs *costs, const weft_op *op)
{
    return sized_cost(costs, op, (wf_trip_facts){0}, true);
}
