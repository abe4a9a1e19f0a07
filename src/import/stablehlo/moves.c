/* The ops that only rearrange elements. */
#include "import/stablehlo/ops.h"

#include "dialect/linalg/linalg.h"
#include "dialect/tensor.h"

void wf_hlo_lower_identity(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    if (wf_hlo_require(w->fault, op->operands.count == op->result_types.count))
        for (size_t i = 0; i < op->operands.count; i++)
            results[i] = op->operands.items[i];
}

/* A plain `broadcast` puts its new dims first. */
void wf_hlo_lower_broadcast(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    wf_ints from = wf_hlo_shape(op->operands.items[0]), to = wf_hlo_result_shape(op);
    wf_hlo_list dims = wf_hlo_dims(op, "dims broadcast_dimensions", to.count);
    if (wf_str_is(op->name, "broadcast") && from.count <= to.count)
        for (dims.count = 0; dims.count < from.count;)
            wf_hlo_append(&dims, (int64_t)(to.count - from.count + dims.count));
    results[0] = wf_hlo_broadcast(w, op->operands.items[0], &dims, to);
}

void wf_hlo_lower_reshape(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    results[0] = wf_hlo_reshape(w, op->operands.items[0], wf_hlo_result_shape(op));
}

void wf_hlo_lower_transpose(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    weft_value *operand = op->operands.items[0];
    wf_ints from = wf_hlo_shape(operand);
    wf_hlo_list order = wf_hlo_dims(op, "dims permutation", from.count), shape = {.count = 0};
    if (!wf_hlo_require(w->fault, order.count == from.count))
        return;
    bool keeps_order = true;
    int64_t last = -1;
    WF_EACH (const int64_t, dim, order) {
        wf_hlo_append(&shape, from.items[*dim]);
        keeps_order &= from.items[*dim] == 1 || *dim > last;
        last = from.items[*dim] == 1 ? last : *dim;
    }
    wf_hlo_number number;
    results[0] = keeps_order || wf_hlo_is_splat(w, operand, &number)
                     ? wf_hlo_reshape(w, operand, WF_INTS_OF(shape))
                     : wf_build_linalg_transpose(w->at, operand, WF_INTS_OF(order),
                                                 wf_with_shape(operand->type, WF_INTS_OF(shape)));
}

weft_value *wf_hlo_split_dim(wf_hlo_writer *w, weft_value *tensor, size_t dim, int64_t inner)
{
    wf_ints shape = wf_hlo_shape(tensor);
    wf_hlo_list split = {.count = 0};
    for (size_t i = 0; i < shape.count; i++) {
        wf_hlo_append(&split, i == dim ? shape.items[i] / inner : shape.items[i]);
        if (i == dim)
            wf_hlo_append(&split, inner);
    }
    if (split.count <= WF_MOST_DIMS)
        return wf_hlo_reshape(w, tensor, WF_INTS_OF(split));
    wf_hlo_fail(w->fault, "it needs over %d dims; reshape its operands to have fewer",
                WF_MOST_DIMS);
    return tensor;
}

/* ---- Slices ---- */

static weft_value *slice_of(wf_hlo_writer *w, weft_value *tensor, const wf_tensor_slice *slice)
{
    wf_ints shape = {slice->sizes, slice->rank};
    wf_hlo_number number;
    if (wf_ints_equal(shape, wf_hlo_shape(tensor)))
        return tensor;
    return wf_hlo_is_splat(w, tensor, &number)
               ? wf_hlo_splat(w, wf_with_shape(tensor->type, shape), number)
               : wf_build_extract_slice(w->at, tensor, slice);
}

/* The start, the limit and the stride of each dim in turn. The custom form has [0:4, 1:7:2]. */
static wf_hlo_list ranges_of(const wf_hlo_op *op, size_t rank)
{
    static const char *const keys[] = {"start_indices", "limit_indices", "strides"};
    wf_hlo_list ranges = {.count = 3 * rank};
    if (op->source->form != WF_FORM_OPAQUE) {
        for (size_t i = 0; i < WF_COUNT_OF(keys); i++) {
            wf_hlo_list given = wf_hlo_numbers(op, keys[i], rank, 0, WF_UNKNOWN);
            for (size_t dim = 0; dim < rank; dim++)
                ranges.items[3 * dim + i] = given.items[dim];
        }
        return ranges;
    }
    wf_str rest = op->text, list = wf_hlo_next_brackets(&rest);
    wf_str_split(&list, '[');
    for (size_t dim = 0; dim < rank; dim++) {
        wf_str range = wf_str_split(&list, ',');
        for (size_t i = 0; i < 3; i++)
            ranges.items[3 * dim + i] =
                range.length ? wf_hlo_ints_in(op, wf_str_split(&range, ':')).items[0] : i == 2;
    }
    return ranges;
}

void wf_hlo_lower_slice(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    wf_ints shape = wf_hlo_shape(op->operands.items[0]);
    wf_hlo_list ranges = ranges_of(op, shape.count);
    wf_tensor_slice slice = {.rank = shape.count};
    for (size_t dim = 0; dim < shape.count; dim++) {
        const int64_t *range = ranges.items + 3 * dim, start = range[0], limit = range[1];
        if (!wf_hlo_require(w->fault, start >= 0 && start < limit && limit <= shape.items[dim] &&
                                          range[2] > 0))
            return;
        slice.offsets[dim].constant = start;
        slice.sizes[dim] = wf_ceil_div(limit - start, range[2]);
        slice.strides[dim] = range[2];
    }
    results[0] = slice_of(w, op->operands.items[0], &slice);
}

/* ---- Pads ---- */

/* Puts `gap` values after each element along the dim. They pad a new dim of one element, since a
 * pad can be cut into tiles, and an insert_slice with strides cannot. */
static weft_value *spread(wf_hlo_writer *w, weft_value *tensor, size_t dim, int64_t gap,
                          weft_value *value)
{
    wf_hlo_list shape = wf_hlo_list_of(wf_hlo_shape(tensor));
    int64_t amounts[2 * WF_MOST_DIMS + 2] = {0};
    amounts[2 * (dim + 1) + 1] = gap;
    shape.items[dim] *= gap + 1;
    weft_value *apart = wf_hlo_split_dim(w, tensor, dim, 1);
    if (!wf_hlo_require(w->fault, wf_product(shape.items, shape.count) != WF_UNKNOWN))
        return tensor;
    apart = wf_build_tensor_pad(w->at, apart, (wf_ints){amounts, 2 * (shape.count + 1)}, value);
    return wf_hlo_reshape(w, apart, WF_INTS_OF(shape));
}

weft_value *wf_hlo_pad(wf_hlo_writer *w, weft_value *tensor, const wf_hlo_padding *paddings,
                       wf_hlo_scalar value)
{
    wf_hlo_list padded = wf_hlo_list_of(wf_hlo_shape(tensor));
    wf_tensor_slice kept = {.rank = padded.count};
    weft_value *stored = wf_hlo_stored(w, value);
    int64_t amounts[2 * WF_MOST_DIMS];
    bool keeps_any = wf_element_count(tensor->type) > 0, adds_any = false;
    for (size_t dim = 0; dim < padded.count; dim++) {
        wf_hlo_padding padding = paddings[dim];
        int64_t extent = padded.items[dim];
        padded.items[dim] = wf_hlo_padded_extent(extent, padding);
        if (!wf_hlo_require(w->fault, padded.items[dim] > 0))
            return tensor;
        if (keeps_any && extent > 1 && padding.interior) {
            tensor = spread(w, tensor, dim, padding.interior, stored);
            extent *= padding.interior + 1;
            padding.high -= padding.interior;
        }
        kept.offsets[dim].constant = wf_max(-padding.low, 0);
        kept.sizes[dim] = extent + wf_min(padding.low, 0) + wf_min(padding.high, 0);
        kept.strides[dim] = 1;
        amounts[2 * dim] = wf_max(padding.low, 0);
        amounts[2 * dim + 1] = wf_max(padding.high, 0);
        keeps_any &= kept.sizes[dim] > 0;
        adds_any |= padding.low > 0 || padding.high > 0;
    }
    if (!wf_hlo_require(w->fault, wf_same(value.type, wf_hlo_element(tensor))) || !keeps_any)
        return wf_hlo_fill(w, WF_INTS_OF(padded), value);
    tensor = slice_of(w, tensor, &kept);
    return adds_any ? wf_build_tensor_pad(w->at, tensor, (wf_ints){amounts, 2 * kept.rank}, stored)
                    : tensor;
}

void wf_hlo_lower_pad(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    weft_value *operand = op->operands.items[0], *value = op->operands.items[1];
    size_t rank = wf_hlo_shape(operand).count;
    wf_hlo_list low = wf_hlo_numbers(op, "low edge_padding_low", rank, INT32_MIN, WF_UNKNOWN),
                high = wf_hlo_numbers(op, "high edge_padding_high", rank, INT32_MIN, WF_UNKNOWN),
                interior = wf_hlo_numbers(op, "interior interior_padding", rank, 0, 0);
    wf_hlo_padding paddings[WF_MOST_DIMS] = {0};
    for (size_t dim = 0; dim < rank; dim++)
        paddings[dim] = (wf_hlo_padding){low.items[dim], high.items[dim], interior.items[dim]};
    if (wf_hlo_require(w->fault, !wf_hlo_shape(value).count))
        results[0] = wf_hlo_pad(w, operand, paddings, wf_hlo_extract(w, value, NULL));
}

/* ---- Reversal ---- */

/* A tile needs all of the dims that this reverses. */
static weft_value *reverse_at_once(wf_hlo_writer *w, weft_value *tensor, wf_ints dims)
{
    wf_ints shape = wf_hlo_shape(tensor);
    wf_hlo_nest *nest = wf_hlo_open(w, shape);
    wf_hlo_index index[WF_MOST_DIMS];
    memcpy(index, nest->loops, sizeof index);
    WF_EACH (const int64_t, dim, dims)
        if (shape.items[*dim] > 1)
            index[*dim] = wf_hlo_scaled_sum(index[*dim], -1,
                                            (wf_hlo_index){.constant = shape.items[*dim] - 1});
    return wf_hlo_close(nest, wf_hlo_read(nest, tensor, index));
}

/* Pads the dim to a rectangle, and reverses its rows and then its columns. */
static weft_value *reverse_long_dim(wf_hlo_writer *w, weft_value *tensor, int64_t dim)
{
    int64_t extent = wf_hlo_shape(tensor).items[dim], side = 1;
    while (side * side < extent)
        side *= 2;
    wf_hlo_padding paddings[WF_MOST_DIMS] = {0};
    wf_hlo_scalar zero = wf_hlo_integer(w, wf_hlo_element(tensor), 0);
    paddings[dim].low = wf_round_up(extent, side) - extent;
    weft_value *padded = wf_hlo_pad(w, tensor, paddings, zero);
    weft_value *rectangle = wf_hlo_split_dim(w, padded, (size_t)dim, side);
    if (w->fault->why)
        return tensor;
    rectangle = reverse_at_once(w, reverse_at_once(w, rectangle, WF_INTS(dim)), WF_INTS(dim + 1));
    paddings[dim] = (wf_hlo_padding){.high = -paddings[dim].low};
    return wf_hlo_pad(w, wf_hlo_reshape(w, rectangle, wf_hlo_shape(padded)), paddings, zero);
}

weft_value *wf_hlo_reverse(wf_hlo_writer *w, weft_value *tensor, const wf_hlo_list *dims)
{
    wf_ints shape = wf_hlo_shape(tensor);
    int64_t reversed = 1;
    WF_EACH (const int64_t, dim, *dims)
        reversed *= shape.items[*dim];
    if (reversed <= WF_HLO_MOST_UNCUT)
        return reversed > 1 ? reverse_at_once(w, tensor, WF_INTS_OF(*dims)) : tensor;
    WF_EACH (const int64_t, dim, *dims)
        tensor = shape.items[*dim] > WF_HLO_MOST_UNCUT ? reverse_long_dim(w, tensor, *dim)
                                                       : reverse_at_once(w, tensor, WF_INTS(*dim));
    return tensor;
}

void wf_hlo_lower_reverse(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    weft_value *operand = op->operands.items[0];
    wf_hlo_list dims = wf_hlo_dims(op, "dims dimensions", wf_hlo_shape(operand).count);
    if (wf_hlo_require(w->fault, wf_same(operand->type, op->result_types.items[0])))
        results[0] = wf_hlo_reverse(w, operand, &dims);
}

/* ---- Concatenation ---- */

weft_value *wf_hlo_concatenate(wf_hlo_writer *w, wf_values parts, size_t dim)
{
    const wf_term *first = parts.items[0]->type;
    wf_hlo_list shape = wf_hlo_list_of(wf_shape(first));
    wf_value_vec kept = {0};
    int64_t total = 0;
    WF_EACH (weft_value *const, part, parts) {
        wf_ints own = wf_hlo_shape(*part);
        total += shape.items[dim] = dim < own.count ? own.items[dim] : 0;
        wf_hlo_require(w->fault, wf_same((*part)->type, wf_with_shape(first, WF_INTS_OF(shape))));
        if (shape.items[dim])
            WF_PUSH(w->arena, kept, *part);
    }
    shape.items[dim] = total;
    return kept.count == 1 ? kept.items[0]
                           : wf_upstream_builders.concat(w->at, WF_VALUES_OF(kept), dim,
                                                         wf_with_shape(first, WF_INTS_OF(shape)));
}

void wf_hlo_lower_concatenate(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    size_t dim = wf_hlo_dim(op, "dim dimension", wf_hlo_shape(op->operands.items[0]).count);
    results[0] = wf_hlo_concatenate(w, WF_VALUES_OF(op->operands), dim);
}
