/* Matches a kernel's one store against a quantised layer, and reads off CMSIS-NN's parameters. */
#include "emit/cmsis.h"

#include "dialect/scalar/tabulate.h"
#include "ir/type.h"

enum {
    IMAGE_RANK = 4,
    CHANNEL = 3,
    FRACTION_BITS = 31
};

/* clamp(scale(sum) + zero, low, high) */
typedef struct requantized {
    const wf_scalar *scale;
    int64_t zero, low, high;
} requantized;

static bool read_requantized(const wf_scalar *value, requantized *r)
{
    *r = (requantized){.low = value->low, .high = value->high};
    while ((value->kind == WF_S_CONVERT && !value->wraps) ||
           ((value->kind == WF_S_MIN || value->kind == WF_S_MAX) &&
            wf_is_constant(value->operands[1])))
        value = value->operands[0];
    if (value->kind == WF_S_ADD && wf_is_constant(value->operands[1])) {
        r->zero = value->operands[1]->low;
        value = value->operands[0];
    }
    r->scale = value;
    return value->kind == WF_S_SCALE && value->value.integer != WF_ROUND_ONCE &&
           value->operands[1]->low >= 0 && value->operands[2]->low >= FRACTION_BITS &&
           value->operands[2]->high <= 2 * FRACTION_BITS && r->zero >= INT8_MIN &&
           r->zero <= INT8_MAX;
}

/* The address of a literal of the node's values, if it depends on nothing but these loops. */
static const wf_scalar *literal_of(wf_pool *pool, const wf_scalar *node, wf_number_type type,
                                   const wf_scalar *const *loops, size_t count)
{
    uint64_t others = node->loops;
    for (size_t i = 0; i < count; i++)
        others &= ~loops[i]->loops;
    return node->varies || others
               ? NULL
               : wf_address_of(pool,
                               wf_evaluate_over(pool, wf_convert(pool, node, type), loops, count));
}

/* Where a load or a store of all of a dense tensor starts; or NULL. */
static const wf_scalar *dense_start(wf_pool *pool, const wf_scalar *access,
                                    const wf_scalar *const *loops)
{
    const wf_scalar *place = wf_index(pool, 0);
    for (size_t dim = 0; dim < IMAGE_RANK; dim++)
        place = wf_add_multiple(pool, loops[dim], place, wf_trips_of(loops[dim]));
    return (access->kind == WF_S_LOAD || access->kind == WF_S_STORE) && access->type == WF_I8 &&
                   access->operands[0]->kind == WF_S_ARRAY && access->operands[1] == place
               ? access->operands[0]
               : NULL;
}

static const wf_scalar *any_element(wf_expander *x, const wf_indexing *input,
                                    const wf_scalar **loops)
{
    for (size_t dim = 0; dim < input->shape.count; dim++)
        loops[dim] = wf_new_loop(x->pool, input->shape.items[dim]);
    return wf_element_at(x, input->value, loops);
}

const wf_scalar *wf_cmsis_call(wf_expander *x, const wf_nest *nest, const wf_cmsis_layer *layer,
                               const wf_store_nest *stores, const wf_scalar *scratch)
{
    wf_pool *pool = x->pool;
    const wf_scalar *store = stores->stores[0], *const *channel = &stores->loops[CHANNEL],
                    *loops[IMAGE_RANK], *zero = wf_index(pool, 0);
    const wf_indexing *in = nest->inputs;
    requantized r;
    for (size_t dim = 0; dim < IMAGE_RANK; dim++)
        if (stores->depth != IMAGE_RANK ||
            wf_trips_of(stores->loops[dim]) != nest->loops[dim].extent)
            return NULL;
    if (!read_requantized(store->operands[2], &r) ||
        r.scale->operands[0] != wf_element_at(x, wf_result(nest->op, 0), stores->loops) ||
        !wf_is_integer(wf_element_at(x, in[4].value, &zero), 0))
        return NULL;
    const wf_scalar *image = dense_start(pool, any_element(x, &in[0], loops), loops),
                    *filter =
                        literal_of(pool, any_element(x, &in[1], loops), WF_I8, loops, IMAGE_RANK),
                    *bias =
                        wf_element_at(x, in[2].value, in[2].shape.items[0] > 1 ? channel : &zero),
                    *input_zero = wf_element_at(x, in[3].value, &zero);
    const wf_scalar *power =
        wf_apply(pool, WF_S_SUB, wf_constant(pool, WF_I32, FRACTION_BITS), r.scale->operands[2]);
    const wf_scalar *operands[32] = {dense_start(pool, store, stores->loops),
                                     scratch,
                                     image,
                                     filter,
                                     literal_of(pool, bias, WF_I32, channel, 1),
                                     literal_of(pool, r.scale->operands[1], WF_I32, channel, 1),
                                     literal_of(pool, power, WF_I32, channel, 1),
                                     wf_is_constant(input_zero) ? input_zero : NULL};
    size_t count = 0;
    for (; count < 8; count++)
        if (!operands[count])
            return NULL;
    const int64_t numbers[] = {
        r.zero,           r.low,          r.high,         layer->is_depthwise,
        layer->scratch,   layer->taps[0], layer->taps[1], layer->strides[0],
        layer->strides[1]};
    const int64_t sizes[] = {layer->pads[0],           layer->pads[1],
                             in->shape.items[1],       in->shape.items[2],
                             in->shape.items[CHANNEL], nest->loops[1].extent,
                             nest->loops[2].extent,    nest->loops[CHANNEL].extent};
    for (size_t i = 0; i < WF_COUNT_OF(numbers); i++)
        operands[count++] = wf_constant(pool, WF_I32, numbers[i]);
    for (size_t i = 0; i < WF_COUNT_OF(sizes); i++)
        operands[count++] = wf_index(pool, sizes[i]);
    return wf_helper(pool, WF_BOOLEAN, "weft_cmsis_convolve", operands, count);
}
