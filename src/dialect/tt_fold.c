/* TTIR's part in the rewrites of a graph. weft does not verify TTIR, so each fold gives up on
 * attributes that it does not expect. */
#include "dialect/tensor_fold.h"

#include "dialect/tensor_access.h"
#include "dialect/tensor_build.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/type.h"

static wf_fold_class classify(const weft_op *op)
{
    static const wf_fold_names table[] = {
        {"full zeros ones", WF_FOLD_SPLAT},
        {"permute transpose", WF_FOLD_PERMUTE},
        {"broadcast", WF_FOLD_BROADCAST},
        {"slice slice_static index", WF_FOLD_SLICE},
        {"pad", WF_FOLD_PAD},
        {"concat", WF_FOLD_CONCAT},
        {"typecast", WF_FOLD_CAST},
        /* The first needs bounds of one shape, and the second may change the shape. */
        {"clamp_tensor bitcast_convert", WF_FOLD_OTHER}};
    if (wf_is_named(op, "rms_norm layer_norm") && wf_op_ints(op, "normalized_shape").count == 1)
        return WF_FOLD_NORM;
    return wf_classify_by_name(op, table, WF_COUNT_OF(table));
}

bool wf_is_random(const weft_op *op)
{
    return wf_is_named(op, "rand dropout");
}

static weft_value *reshape(wf_cursor where, weft_value *source, const wf_term *type,
                           const weft_op *origin)
{
    return wf_build_tensor_op(where, "ttir.reshape", WF_VALUES(source), type, "shape",
                              wf_i32_array_attr(type->module, wf_shape(type)), origin);
}

static weft_value *broadcast(wf_cursor where, weft_value *source, const wf_term *type,
                             const weft_op *origin)
{
    int64_t repeats[WF_MAX_RANK];
    wf_ints shape = wf_shape(type);
    for (size_t i = 0; i < shape.count; i++)
        repeats[i] = wf_shape(source->type).items[i] == 1 ? shape.items[i] : 1;
    return wf_build_tensor_op(
        where, "ttir.broadcast", WF_VALUES(source), type, "broadcast_dimensions",
        wf_dense_array_attr(type->module, "i64", (wf_ints){repeats, shape.count}), origin);
}

static weft_value *permute(wf_cursor where, weft_value *source, wf_ints order, const wf_term *type,
                           const weft_op *origin)
{
    return wf_build_tensor_op(where, "ttir.permute", WF_VALUES(source), type, "permutation",
                              wf_dense_array_attr(type->module, "i64", order), origin);
}

static void resize_splat(weft_op *splat)
{
    if (wf_as(wf_attr(splat, "value"), WF_ELEMENTS))
        wf_retype_splat(splat, "value");
    else
        wf_set_property(splat, "shape",
                        wf_dense_array_attr(wf_module_of(splat), "i32", wf_result_shape(splat)));
}

static void set_padding(weft_op *op, wf_ints padding)
{
    wf_set_property(op, "padding", wf_dense_array_attr(wf_module_of(op), "i32", padding));
}

/* A matmul can swap the last two dims of an operand. */
static bool transpose_operand(weft_op *op, size_t operand, wf_ints order)
{
    size_t rank = order.count;
    if (wf_operand_shape(op, 0).count < 2 || wf_operand_shape(op, 1).count < 2)
        return false;
    for (size_t i = 0; i < rank; i++)
        if (order.items[i] != (int64_t)(i + 2 < rank ? i : 2 * rank - 3 - i))
            return false;
    const char *key = operand ? "transpose_b" : "transpose_a";
    wf_set_property(op, key, wf_bool_attr(wf_module_of(op), !wf_is_set(wf_attr(op, key))));
    return true;
}

/* A dot_general names its batch and contracted dims, but keeps the others in their order. */
static bool renumber_dims(weft_op *op, size_t operand, wf_ints order)
{
    const char *const keys[] = {operand ? "batch_dims_rhs" : "batch_dims_lhs",
                                operand ? "contract_dims_rhs" : "contract_dims_lhs"};
    int64_t renumbered[WF_COUNT_OF(keys)][WF_MAX_RANK];
    bool is_named[WF_MAX_RANK] = {false};
    for (size_t key = 0; key < WF_COUNT_OF(keys); key++) {
        wf_ints dims;
        if (!wf_int_list(wf_attr(op, keys[key]), &dims))
            return false;
        for (size_t i = 0; i < dims.count; i++) {
            int64_t dim = dims.items[i];
            if (dim < 0 || dim >= (int64_t)order.count || is_named[dim])
                return false;
            is_named[dim] = true;
            renumbered[key][i] = order.items[dim];
        }
    }
    int64_t previous = -1;
    for (size_t dim = 0; dim < order.count; dim++) {
        if (!is_named[dim] && order.items[dim] < previous)
            return false;
        previous = is_named[dim] ? previous : order.items[dim];
    }
    for (size_t key = 0; key < WF_COUNT_OF(keys); key++) {
        wf_ints dims = {renumbered[key], wf_op_ints(op, keys[key]).count};
        wf_set_attr(op, keys[key], wf_dense_array_attr(wf_module_of(op), "i64", dims));
    }
    return true;
}

static bool absorb_permute(weft_op *op, size_t operand, wf_ints order)
{
    if (operand > 1)
        return false;
    if (wf_is_named(op, "matmul linear"))
        return transpose_operand(op, operand, order);
    return wf_is_named(op, "dot_general") && renumber_dims(op, operand, order);
}

/* A convolution's padding is one amount, a height and a width, or top, left, bottom and right. */
static bool absorb_pad(weft_op *op, const weft_op *pad, wf_ints padding)
{
    const wf_term *element = wf_element_type(wf_operand_type(op, 0)),
                  *value = wf_attr(pad, "value");
    int64_t height = wf_int_or(wf_attr(op, "height_dim"), 1),
            width = wf_int_or(wf_attr(op, "width_dim"), 2);
    if (!wf_is_named(op, "conv2d") || wf_attr(op, "flattened_compat_info") || padding.count != 8 ||
        !(wf_as(element, WF_FLOAT_TYPE) || wf_as(element, WF_INTEGER_TYPE)) ||
        !(wf_as(value, WF_FLOAT) || wf_as(value, WF_INTEGER)) ||
        !wf_spells_zero(wf_number_text(value)))
        return false;
    int64_t single = 0, sides[4];
    wf_ints own = wf_int_value(wf_attr(op, "padding"), &single) ? (wf_ints){&single, 1}
                                                                : wf_op_ints(op, "padding");
    if (own.count != 1 && own.count != 2 && own.count != 4)
        return false;
    for (size_t i = 0; i < 4; i++)
        sides[i] = own.items[i % own.count];
    for (size_t i = 0; i < padding.count; i++) {
        int64_t dim = (int64_t)i / 2, *side = &sides[2 * (i % 2) + (dim == width)];
        *side = wf_add(*side, padding.items[i]);
        if ((padding.items[i] && dim != height && dim != width) || *side < 0 || *side > INT32_MAX)
            return false;
    }
    set_padding(op, (wf_ints){sides, 4});
    return true;
}

const wf_folds wf_ttir_folds = {.classify = classify,
                                .reshape = reshape,
                                .broadcast = broadcast,
                                .permute = permute,
                                .resize_splat = resize_splat,
                                .set_padding = set_padding,
                                .absorb_permute = absorb_permute,
                                .absorb_pad = absorb_pad,
                                .tile_height = 32};

wf_str wf_weight_dtype(const weft_value *argument)
{
    return wf_string_value(wf_value_attr(argument, "ttcore.weight_dtype"));
}

bool wf_is_narrowable_weight(const weft_op *op, size_t operand)
{
    return wf_is_read_op_of(op, "ttir.") && operand == 1 &&
           wf_is_named(op, "matmul linear dot_general");
}

weft_value *wf_build_ttir_typecast(wf_cursor where, weft_value *source, const wf_term *type,
                                   const weft_op *origin)
{
    return wf_build_tensor_op(where, "ttir.typecast", WF_VALUES(source), type, NULL, NULL, origin);
}
