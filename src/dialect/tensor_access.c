#include "dialect/tensor_access.h"

#include "ir/type.h"

static wf_ints shape_of(const wf_term *type)
{
    return wf_as(type, WF_TENSOR_TYPE) ? wf_shape(type) : WF_NO_INTS;
}

wf_ints wf_operand_shape(const weft_op *op, size_t operand)
{
    return operand < op->operand_count ? shape_of(wf_operand(op, operand)->type) : WF_NO_INTS;
}

wf_ints wf_result_shape(const weft_op *op)
{
    return op->result_count ? shape_of(wf_result(op, 0)->type) : WF_NO_INTS;
}

bool wf_pointwise_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    wf_ints own = wf_operand_shape(op, operand), result = wf_result_shape(op);
    if (dim >= result.count)
        return false;
    if (!own.count)
        return true;
    size_t from_end = result.count - dim;
    if (own.count < from_end || own.items[own.count - from_end] == 1)
        return own.count <= result.count;
    *axis = wf_same_axis(own.count - from_end);
    return own.count <= result.count && own.items[axis->dim] == result.items[dim];
}

bool wf_reshape_access(const weft_op *op, size_t dim, size_t operand, wf_axis *axis)
{
    if (operand)
        return true;
    wf_ints own = wf_operand_shape(op, 0), result = wf_result_shape(op);
    if (dim >= result.count)
        return false;
    int64_t outer = wf_product(result.items, dim), passed = 1;
    /* The two dims must have as many elements before them, and then share their cuts. */
    for (size_t i = 0; i < own.count && passed <= outer; passed = wf_mul(passed, own.items[i++])) {
        if (passed != outer || own.items[i] == 1)
            continue;
        int64_t shared = wf_gcd(own.items[i], result.items[dim]);
        if (shared < 2)
            return false;
        *axis = (wf_axis){.dim = i,
                          .step = own.items[i] / shared,
                          .divisor = result.items[dim] / shared,
                          .granule = result.items[dim] / shared};
        return true;
    }
    return false;
}

bool wf_permuted_access(wf_ints order, size_t dim, wf_axis *axis)
{
    if (dim >= order.count || order.items[dim] < 0)
        return false;
    *axis = wf_same_axis((size_t)order.items[dim]);
    return true;
}

wf_interval wf_padding_of_part(const weft_op *op, const wf_axis *axis, wf_interval part)
{
    wf_interval reach = wf_axis_reach(axis, part);
    int64_t extent = wf_shape(wf_operand(op, 0)->type).items[axis->dim];
    return (wf_interval){wf_max(-reach.begin, 0), wf_max(reach.end - extent, 0)};
}

/* As in !quant.uniform<i8:f32:1, {0.5, 0.25}>. Scales by block have a list in place of the dim. */
bool wf_has_scales_along(const wf_term *type, size_t dim)
{
    const wf_term *element = wf_as(wf_element_type(type), WF_DIALECT_TYPE);
    if (!element || !wf_str_starts(wf_text_of(element), "!quant.") ||
        wf_str_find(wf_text_of(element), "{") >= wf_text_of(element).length)
        return false;
    wf_str rest = wf_text_of(element), head = wf_str_split(&rest, '{'), last = WF_STR("");
    for (rest = wf_str_split(&head, ','); rest.length;)
        last = wf_str_split(&rest, ':');
    int64_t along;
    return !wf_parse_int(wf_str_trim(last), &along) || along == (int64_t)dim;
}

void wf_retype_splat(weft_op *op, const char *key)
{
    wf_set_attr(op, key,
                wf_term_with_child(wf_resolve(wf_attr(op, key)), 0, wf_result(op, 0)->type));
}
