/* Building TTIR's moves, and folding one into its user. */
#include "dialect/tt/loops.h"

#include "ir/attr.h"
#include "ir/type.h"

const wf_term *wf_i32_array_attr(weft_module *module, wf_ints values)
{
    const wf_term *items[WF_MAX_RANK];
    for (size_t i = 0; i < values.count; i++)
        items[i] = wf_typed_int_attr(module, values.items[i], "i32");
    return wf_array_attr(module, (wf_terms){items, values.count});
}

/* An op with one property. */
static weft_value *build(wf_builder b, const char *name, wf_values operands, const wf_term *type,
                         const char *key, const wf_term *value)
{
    return wf_build_named(b, name, operands, type, WF_TERMS(wf_entry(type->module, key, value)));
}

static weft_value *slice(wf_builder b, weft_value *whole, const int64_t *begins,
                         const wf_term *type)
{
    wf_ints shape = wf_shape(type);
    int64_t ends[WF_MOST_DIMS], steps[WF_MOST_DIMS];
    for (size_t i = 0; i < shape.count; i++) {
        ends[i] = begins[i] + shape.items[i];
        steps[i] = 1;
    }
    const char *const keys[] = {"begins", "ends", "step"};
    const int64_t *const lists[] = {begins, ends, steps};
    const wf_term *entries[WF_COUNT_OF(keys)];
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++)
        entries[i] = wf_entry(type->module, keys[i],
                              wf_i32_array_attr(type->module, (wf_ints){lists[i], shape.count}));
    return wf_build_named(b, "ttir.slice_static", WF_VALUES(whole), type,
                          (wf_terms){entries, WF_COUNT_OF(keys)});
}

static weft_value *concat(wf_builder b, wf_values parts, size_t dim, const wf_term *type)
{
    return build(b, "ttir.concat", parts, type, "dim",
                 wf_typed_int_attr(type->module, (int64_t)dim, "si32"));
}

static weft_value *reshape(wf_builder b, weft_value *source, const wf_term *type)
{
    return build(b, "ttir.reshape", WF_VALUES(source), type, "shape",
                 wf_i32_array_attr(type->module, wf_shape(type)));
}

static weft_value *broadcast(wf_builder b, weft_value *source, const wf_term *type)
{
    int64_t repeats[WF_MOST_DIMS];
    wf_ints shape = wf_shape(type);
    for (size_t i = 0; i < shape.count; i++)
        repeats[i] = wf_shape(source->type).items[i] == 1 ? shape.items[i] : 1;
    return build(b, "ttir.broadcast", WF_VALUES(source), type, "broadcast_dimensions",
                 wf_dense_array_attr(type->module, "i64", (wf_ints){repeats, shape.count}));
}

static weft_value *permute(wf_builder b, weft_value *source, wf_ints order, const wf_term *type)
{
    return build(b, "ttir.permute", WF_VALUES(source), type, "permutation",
                 wf_dense_array_attr(type->module, "i64", order));
}

static void set_padding(weft_op *op, wf_ints padding)
{
    wf_set_property(op, "padding", wf_dense_array_attr(wf_module_of(op), "i32", padding));
}

static weft_value *add(wf_builder b, weft_value *left, weft_value *right)
{
    return wf_build_named(b, "ttir.add", WF_VALUES(left, right), left->type, WF_NO_TERMS);
}

static weft_value *zeros(wf_builder b, const wf_term *type)
{
    return build(b, "ttir.zeros", (wf_values){0}, type, "shape",
                 wf_dense_array_attr(type->module, "i32", wf_shape(type)));
}

static weft_value *cast(wf_builder b, weft_value *source, const wf_term *type)
{
    return wf_build_named(b, "ttir.typecast", WF_VALUES(source), type, WF_NO_TERMS);
}

const wf_tensor_builders wf_ttir_builders = {.slice = slice,
                                             .concat = concat,
                                             .reshape = reshape,
                                             .broadcast = broadcast,
                                             .permute = permute,
                                             .set_padding = set_padding,
                                             .add = add,
                                             .zeros = zeros,
                                             .cast = cast,
                                             .tile_height = 32};

/* ---- Folds ---- */

/* A matmul can swap the last two dims of an operand. */
bool wf_tt_transpose_operand(weft_op *op, size_t operand, wf_ints order)
{
    size_t rank = order.count;
    if (operand > 1 || wf_operand_shape(op, 0).count < 2 || wf_operand_shape(op, 1).count < 2)
        return false;
    for (size_t i = 0; i < rank; i++)
        if (order.items[i] != (int64_t)(i + 2 < rank ? i : 2 * rank - 3 - i))
            return false;
    const char *key = operand ? "transpose_b" : "transpose_a";
    wf_set_property(op, key, wf_bool_attr(wf_module_of(op), !wf_is_set(wf_attr(op, key))));
    return true;
}

/* A dot_general names its batch and contracted dims, but keeps the others in their order. */
bool wf_tt_renumber_dims(weft_op *op, size_t operand, wf_ints order)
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

/* Whether the text is a decimal zero with no sign, such as 0 or 0.000000e+00. */
static bool spells_zero(wf_str number)
{
    size_t length = 0;
    while (length < number.length && (number.data[length] == '0' || number.data[length] == '.'))
        length++;
    return length &&
           (length == number.length || number.data[length] == 'e' || number.data[length] == 'E');
}

/* A convolution's padding is one amount, a height and a width, or top, left, bottom and right. */
bool wf_tt_absorb_pad(weft_op *op, const weft_op *pad, wf_ints padding)
{
    const wf_term *element = wf_element_type(wf_operand_type(op, 0)),
                  *value = wf_attr(pad, "value");
    int64_t height = wf_int_or(wf_attr(op, "height_dim"), 1),
            width = wf_int_or(wf_attr(op, "width_dim"), 2);
    if (wf_attr(op, "flattened_compat_info") || padding.count != 8 ||
        !(wf_as(element, WF_FLOAT_TYPE) || wf_as(element, WF_INTEGER_TYPE)) ||
        !(wf_as(value, WF_FLOAT) || wf_as(value, WF_INTEGER)) ||
        !spells_zero(wf_number_text(value)))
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
