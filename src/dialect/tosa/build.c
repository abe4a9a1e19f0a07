/* Building TOSA's moves, and changing the lists of its ops, in the module's own edition. */
#include "dialect/tosa/tosa.h"

#include "dialect/buffer_ops.h"
#include "ir/analyses.h"
#include "ir/attr.h"
#include "ir/elements.h"
#include "ir/type.h"

enum {
    PAD_VALUE = 2,       /* among the operands of a pad */
    INPUT_ZERO_POINT = 3 /* among those of a convolution */
};

/* ---- Editions ---- */

/* The ops changed one by one, so a module may be older in some and not in others. */
typedef struct edition {
    bool has_old_reshape, has_old_slice, has_old_transpose, has_old_const;
} edition;

typedef enum evidence {
    UNSEEN,
    SEEN_OLD,
    SEEN_NEW
} evidence;

static bool is_op(const weft_op *op, const char *name)
{
    return strcmp(op->name->full, name) == 0;
}

static bool has_old_keys(const weft_op *op)
{
    static const char *const keys[] = {"quantization_info", "multiplier", "min_int", "multiples",
                                       "new_shape",         "start",      "border"};
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++)
        if (wf_attr(op, keys[i]))
            return true;
    bool is_convolution = wf_descriptor_of(op)->row->kind == WF_KIND_CONVOLUTION;
    return is_convolution && op->operand_count <= INPUT_ZERO_POINT;
}

static evidence seen(bool is_old)
{
    return is_old ? SEEN_OLD : SEEN_NEW;
}

/* An op that the module lacks is built in the older form if any other is in it. */
static edition find_edition(weft_module *module)
{
    evidence reshape = UNSEEN, slice = UNSEEN, transpose = UNSEEN, literal = UNSEEN;
    bool is_old = false, has_shapes = false;
    WF_WALK (op, module->root) {
        const wf_op_row *row = wf_descriptor_of(op)->row;
        if (!row || row->builders != &wf_tosa_builders)
            continue;
        if (is_op(op, "tosa.reshape"))
            reshape = seen(op->operand_count == 1);
        else if (is_op(op, "tosa.slice"))
            slice = seen(op->operand_count == 1);
        else if (is_op(op, "tosa.transpose"))
            transpose = seen(op->operand_count == 2);
        else if (is_op(op, "tosa.const"))
            literal = seen(wf_attr(op, "value") != NULL);
        has_shapes |= is_op(op, "tosa.const_shape");
        is_old |= row->role != WF_ROLE_LITERAL && has_old_keys(op);
    }
    is_old |= transpose == SEEN_OLD || literal == SEEN_OLD;
    return (edition){
        reshape ? reshape == SEEN_OLD : is_old, slice ? slice == SEEN_OLD : is_old && !has_shapes,
        transpose ? transpose == SEEN_OLD : is_old, literal ? literal == SEEN_OLD : is_old};
}

/* No pass changes a module's edition, so the answer outlasts changes to the IR. */
static edition edition_of(wf_builder b)
{
    weft_module *module = b.where.block->module;
    edition *kept = wf_kept_analysis(module, "TOSA edition");
    if (!kept) {
        edition found = find_edition(module);
        kept = wf_duplicate(wf_analysis_arena(module), &found, sizeof found);
        wf_keep_analysis(module, "TOSA edition", kept);
    }
    return *kept;
}

/* ---- Lists ---- */

static weft_value *literal(wf_builder b, const char *name, const wf_term *type, const wf_term *data)
{
    const char *key = edition_of(b).has_old_const ? "value" : "values";
    return wf_build_named(b, name, (wf_values){0}, type,
                          WF_TERMS(wf_entry(type->module, key, data)));
}

static const wf_term *list_elements(weft_module *module, const char *element, wf_ints values)
{
    return wf_int_elements(
        wf_tensor_type(WF_INTS((int64_t)values.count), wf_scalar_type(module, wf_str_of(element))),
        values);
}

static weft_value *shape(wf_builder b, wf_ints values)
{
    weft_module *module = b.where.block->module;
    wf_text *text = wf_template(module);
    wf_put(text, "!tosa.shape<");
    wf_put_int(text, (int64_t)values.count);
    wf_put_char(text, '>');
    const wf_term *type = wf_term_leaf(module, WF_DIALECT_TYPE, wf_text_str(text));
    return literal(b, "tosa.const_shape", type, list_elements(module, "index", values));
}

static weft_value *tensor_list(wf_builder b, const char *element, wf_ints values)
{
    const wf_term *data = list_elements(b.where.block->module, element, values);
    return literal(b, "tosa.const", wf_child(data, 0), data);
}

wf_tosa_list wf_tosa_list_of(const weft_op *op, const char *key, size_t operand)
{
    wf_tosa_list list = {.count = 0};
    wf_ints given;
    if (key && wf_int_list(wf_attr(op, key), &given)) {
        for (; given.count <= WF_COUNT_OF(list.items) && list.count < given.count; list.count++)
            list.items[list.count] = given.items[list.count];
        return list;
    }
    const wf_term *data =
        operand < op->operand_count ? wf_literal_of(wf_operand(op, operand)) : NULL;
    int64_t count = data ? wf_element_count(wf_child(data, 0)) : 0;
    if (count > 0 && count <= (int64_t)WF_COUNT_OF(list.items) &&
        wf_read_ints(data, list.items, (size_t)count))
        list.count = (size_t)count;
    return list;
}

/* The padding of the oldest tosa.pad is a tensor with a row for each dim. */
static weft_value *padding_like(wf_builder b, const weft_value *model, wf_ints values)
{
    if (wf_shape(model->type).count != 2)
        return literal(b, "tosa.const", model->type, wf_int_elements(model->type, values));
    wf_text *text = wf_template(model->type->module);
    for (size_t i = 0; i < values.count; i++) {
        wf_put(text, !i ? "dense<[[" : i % 2 ? ", " : "], [");
        wf_put_int(text, values.items[i]);
    }
    wf_put_str(text, WF_STR("]]> : \0"));
    return literal(b, "tosa.const", model->type,
                   wf_term_get(model->type->module, WF_ELEMENTS, wf_text_str(text), WF_NO_INTS,
                               WF_TERMS(model->type)));
}

void wf_set_tosa_list(weft_op *op, const char *key, size_t operand, wf_ints values)
{
    wf_builder b = wf_builder_before(op);
    if (key && wf_attr(op, key))
        wf_set_attr(op, key, wf_dense_array_attr(wf_module_of(op), "i64", values));
    else if (operand < op->operand_count && wf_is_tensor(wf_operand_type(op, operand)))
        wf_use_set(wf_use_at(op, operand), padding_like(b, wf_operand(op, operand), values));
    else if (operand < op->operand_count)
        wf_use_set(wf_use_at(op, operand), shape(b, values));
}

/* ---- Moves ---- */

static const wf_term *list_entry(weft_module *module, const char *key, const char *type,
                                 wf_ints values)
{
    return wf_entry(module, key, wf_dense_array_attr(module, type, values));
}

static weft_value *slice(wf_builder b, weft_value *whole, const int64_t *begins,
                         const wf_term *type)
{
    wf_ints sizes = wf_shape(type), starts = {begins, sizes.count};
    if (edition_of(b).has_old_slice) {
        const wf_term *size = list_entry(type->module, "size", "i64", sizes);
        return wf_build_named(b, "tosa.slice", WF_VALUES(whole), type,
                              WF_TERMS(size, list_entry(type->module, "start", "i64", starts)));
    }
    weft_value *start = shape(b, starts);
    return wf_build_named(b, "tosa.slice", WF_VALUES(whole, start, shape(b, sizes)), type,
                          WF_NO_TERMS);
}

static weft_value *concat(wf_builder b, wf_values parts, size_t dim, const wf_term *type)
{
    const wf_term *axis = wf_typed_int_attr(type->module, (int64_t)dim, "i32");
    return wf_build_named(b, "tosa.concat", parts, type,
                          WF_TERMS(wf_entry(type->module, "axis", axis)));
}

static bool can_slice(const wf_term *element)
{
    const wf_term *integer = wf_as(wf_storage_type(element), WF_INTEGER_TYPE);
    return !integer || (wf_int_at(integer, 0) != 4 && wf_int_at(integer, 0) != 48);
}

static weft_value *reshape(wf_builder b, weft_value *source, const wf_term *type)
{
    if (edition_of(b).has_old_reshape)
        return wf_build_named(
            b, "tosa.reshape", WF_VALUES(source), type,
            WF_TERMS(list_entry(type->module, "new_shape", "i64", wf_shape(type))));
    return wf_build_named(b, "tosa.reshape", WF_VALUES(source, shape(b, wf_shape(type))), type,
                          WF_NO_TERMS);
}

static weft_value *permute(wf_builder b, weft_value *source, wf_ints order, const wf_term *type)
{
    if (edition_of(b).has_old_transpose)
        return wf_build_named(b, "tosa.transpose", WF_VALUES(source, tensor_list(b, "i32", order)),
                              type, WF_NO_TERMS);
    return wf_build_named(b, "tosa.transpose", WF_VALUES(source), type,
                          WF_TERMS(list_entry(type->module, "perms", "i32", order)));
}

static void set_padding(weft_op *pad, wf_ints padding)
{
    wf_set_tosa_list(pad, NULL, 1, padding);
}

static weft_value *add(wf_builder b, weft_value *left, weft_value *right)
{
    return wf_build_named(b, "tosa.add", WF_VALUES(left, right), left->type, WF_NO_TERMS);
}

static weft_value *zeros(wf_builder b, const wf_term *type)
{
    const wf_term *data =
        wf_term_get(type->module, WF_ELEMENTS, WF_STR("dense<0> : \0"), WF_NO_INTS, WF_TERMS(type));
    return literal(b, "tosa.const", type, data);
}

static weft_value *constant(wf_builder b, const wf_term *elements, const wf_term *type)
{
    return literal(b, "tosa.const", type, elements);
}

const wf_tensor_builders wf_tosa_builders = {.literal = constant,
                                             .slice = slice,
                                             .concat = concat,
                                             .can_slice = can_slice,
                                             .reshape = reshape,
                                             .permute = permute,
                                             .set_padding = set_padding,
                                             .add = add,
                                             .zeros = zeros,
                                             .tile_height = 1};

/* ---- Folds ---- */

/* The one value of the literal that is this operand. */
static bool read_scalar(const weft_op *op, size_t operand, double *value)
{
    const wf_term *data =
        operand < op->operand_count ? wf_literal_of(wf_operand(op, operand)) : NULL;
    int64_t integer;
    if (!data || !wf_read_ints(data, &integer, 1))
        return data && wf_read_floats(data, value, 1);
    *value = (double)integer;
    return true;
}

/* A convolution pads with its input's zero point. */
bool wf_tosa_absorb_pad(weft_op *op, const weft_op *pad, wf_ints padding)
{
    double value, zero;
    wf_ints own = wf_op_ints(op, "pad");
    if (!read_scalar(pad, PAD_VALUE, &value) || !read_scalar(op, INPUT_ZERO_POINT, &zero) ||
        value != zero || padding.count != own.count + 4 || padding.items[0] || padding.items[1] ||
        padding.items[padding.count - 2] || WF_LAST(padding))
        return false;
    int64_t sides[2 * WF_MOST_DIMS];
    for (size_t i = 0; i < own.count; i++)
        sides[i] = own.items[i] + padding.items[2 + i];
    wf_set_attr(op, "pad",
                wf_dense_array_attr(wf_module_of(op), "i64", (wf_ints){sides, own.count}));
    return true;
}
