/* TOSA's part in the rewrites of a graph. weft does not verify TOSA, so each fold gives up on
 * operands and attributes that it does not expect. */
#include "dialect/tensor_fold.h"

#include "dialect/tensor_access.h"
#include "dialect/tensor_build.h"
#include "ir/attr.h"
#include "ir/type.h"

enum {
    PAD_VALUE = 2,       /* among the operands of a pad */
    INPUT_ZERO_POINT = 3 /* among those of a convolution */
};

/* A tile counts as a broadcast, which its user checks: it is one if it repeats only dims of 1. */
static wf_fold_class classify(const weft_op *op)
{
    static const wf_fold_names table[] = {
        {"transpose", WF_FOLD_PERMUTE}, {"tile", WF_FOLD_BROADCAST}, {"slice", WF_FOLD_SLICE},
        {"pad", WF_FOLD_PAD},           {"concat", WF_FOLD_CONCAT},  {"cast", WF_FOLD_CAST}};
    return wf_classify_by_name(op, table, WF_COUNT_OF(table));
}

static weft_value *reshape(wf_cursor where, weft_value *source, const wf_term *type,
                           const weft_op *origin)
{
    weft_value *shape = wf_build_tosa_shape(where, wf_shape(type), origin);
    return wf_build_tensor_op(where, "tosa.reshape", WF_VALUES(source, shape), type, NULL, NULL,
                              origin);
}

static weft_value *permute(wf_cursor where, weft_value *source, wf_ints order, const wf_term *type,
                           const weft_op *origin)
{
    return wf_build_tensor_op(where, "tosa.transpose", WF_VALUES(source), type, "perms",
                              wf_dense_array_attr(type->module, "i32", order), origin);
}

static void resize_splat(weft_op *splat)
{
    wf_retype_splat(splat, "values");
}

static void set_padding(weft_op *pad, wf_ints padding)
{
    wf_use_set(wf_use_at(pad, 1), wf_build_tosa_shape(wf_before(pad), padding, pad));
}

/* The one value of the literal that is this operand, as it is written; else empty. */
static wf_str scalar_operand(const weft_op *op, size_t operand)
{
    const weft_op *source =
        operand < op->operand_count ? wf_value_op(wf_operand(op, operand)) : NULL;
    const wf_op_row *row = source ? source->name->descriptor->row : NULL;
    const wf_term *data = row ? wf_literal_data(row, source) : NULL;
    if (!data || !wf_is_splat(data))
        return WF_STR("");
    wf_str rest = wf_text_of(data);
    wf_str_split(&rest, '<');
    return wf_str_trim(wf_str_split(&rest, '>'));
}

/* A convolution pads with its input's zero point. */
static bool absorb_pad(weft_op *op, const weft_op *pad, wf_ints padding)
{
    wf_str value = scalar_operand(pad, PAD_VALUE), zero = scalar_operand(op, INPUT_ZERO_POINT);
    wf_ints own = wf_op_ints(op, "pad");
    bool is_zero_point = (value.length && wf_str_equal(value, zero)) ||
                         (wf_spells_zero(value) && wf_spells_zero(zero));
    if (!wf_is_named(op, "conv2d depthwise_conv2d") || !is_zero_point || own.count != 4 ||
        padding.count != 8 || padding.items[0] || padding.items[1] || padding.items[6] ||
        padding.items[7])
        return false;
    int64_t sides[4];
    for (size_t i = 0; i < 4; i++) {
        sides[i] = wf_add(own.items[i], padding.items[2 + i]);
        if (sides[i] < 0)
            return false;
    }
    wf_set_attr(op, "pad", wf_dense_array_attr(wf_module_of(op), "i64", (wf_ints){sides, 4}));
    return true;
}

const wf_folds wf_tosa_folds = {.classify = classify,
                                .reshape = reshape,
                                .permute = permute,
                                .resize_splat = resize_splat,
                                .set_padding = set_padding,
                                .absorb_pad = absorb_pad,
                                .tile_height = 1};
