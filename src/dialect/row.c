#include "dialect/row.h"

#include "ir/attr.h"
#include "ir/elements.h"
#include "ir/func.h"
#include "ir/type.h"

/* Loops are longer only in tensors that no L1 could hold a row of, and their products overflow. */
#define LONGEST_LOOP (INT64_C(1) << 30)

/* ---- What a row explains ---- */

/* By MLIR's rule, a key with a dialect's prefix can be dropped without changing what an op does. */
static const wf_term *unknown_entry(const wf_op_row *row, const weft_op *op)
{
    const wf_term *const dictionaries[] = {op->properties, op->attributes};
    for (size_t i = 0; row->keys && i < WF_COUNT_OF(dictionaries); i++) {
        wf_terms entries = wf_entries(dictionaries[i]);
        WF_EACH (const wf_term *const, entry, entries) {
            wf_str key = wf_entry_key(*entry);
            if (!wf_str_in_list(key, row->keys) && wf_str_find(key, ".") == key.length &&
                !wf_str_in_list(key, "cycles operandSegmentSizes operand_segment_sizes"))
                return *entry;
        }
    }
    return NULL;
}

bool wf_knows_form(const wf_op_row *row, const weft_op *op)
{
    return row->known && op->form != WF_FORM_OPAQUE && (!wf_region_count(op) || row->needs_body) &&
           (!op->properties || wf_as(op->properties, WF_DICTIONARY)) && !unknown_entry(row, op);
}

const char *wf_why_unexplained(wf_arena *arena, const wf_op_row *row, const weft_op *op)
{
    const wf_term *entry = unknown_entry(row, op);
    if (entry)
        return wf_format(arena, "weft does not know its attribute '%.*s'",
                         WF_STR_ARG(wf_entry_key(entry)));
    return wf_knows_form(row, op) ? "its loops do not explain its operands and types"
                                  : "weft does not know this form of it";
}

static bool can_have_loops(const wf_term *type)
{
    if (!type || !wf_is_tensor(type))
        return type != NULL;
    if (!wf_has_static_shape(type) || wf_shape(type).count > WF_MOST_DIMS ||
        wf_element_count(type) <= 0)
        return false;
    wf_ints shape = wf_shape(type);
    WF_EACH (const int64_t, extent, shape)
        if (*extent > LONGEST_LOOP)
            return false;
    return true;
}

/* As in !quant.uniform<i8:f32:1, {0.5, 0.25}>. Scales by block have a list in place of the dim. */
static bool has_scales_along(const wf_term *type, size_t dim)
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

/* A loop stays whole if a part of it would have another element type, as with scales for each
 * channel, or would need two dims of one input cut. */
static void keep_loops_whole(wf_nest *nest)
{
    for (size_t dim = 0; dim < nest->rank; dim++)
        if (has_scales_along(wf_result(nest->op, 0)->type, dim))
            nest->loops[dim].granule = 0;
    for (const wf_indexing *in = nest->inputs; in < nest->inputs + nest->input_count; in++) {
        bool is_followed[WF_MOST_DIMS] = {false};
        for (size_t dim = 0; dim < in->shape.count; dim++) {
            size_t loop = in->axes[dim].loop;
            if (loop == WF_NO_LOOP)
                continue;
            if (is_followed[loop] || has_scales_along(in->value->type, dim))
                nest->loops[loop].granule = 0;
            is_followed[loop] = true;
        }
    }
}

static bool start_indexing(wf_arena *arena, const weft_value *value, wf_indexing *in)
{
    if (!can_have_loops(value->type))
        return false;
    *in = (wf_indexing){value, wf_is_tensor(value->type) ? wf_shape(value->type) : WF_NO_INTS,
                        .use = WF_IS_READ};
    in->axes = wf_alloc(arena, in->shape.count * sizeof *in->axes);
    for (size_t dim = 0; dim < in->shape.count; dim++)
        in->axes[dim] = (wf_axis){.loop = WF_NO_LOOP, .window = WF_NO_LOOP};
    return true;
}

/* NULL if a type is one that no nest can have. */
static wf_nest *start_nest(wf_arena *arena, const wf_op_row *row, const weft_op *op)
{
    for (size_t i = 0; i < op->result_count; i++)
        if (!wf_is_tensor(wf_result(op, i)->type) || !can_have_loops(wf_result(op, i)->type))
            return NULL;
    wf_use_vec captures = wf_captures_of(arena, op);
    wf_ints shape = wf_result_shape(op);
    wf_nest *nest = wf_alloc(arena, sizeof *nest);
    *nest = (wf_nest){op, row->role, shape.count, shape.count,
                      .input_count = op->operand_count + captures.count};
    for (size_t dim = 0; dim < shape.count; dim++)
        nest->loops[dim] = (wf_nest_loop){shape.items[dim], 1, false, dim};
    nest->inputs = WF_NEW_ARRAY(arena, wf_indexing, nest->input_count);
    for (size_t i = 0; i < nest->input_count; i++) {
        const weft_value *value = i < op->operand_count
                                      ? wf_operand(op, i)
                                      : captures.items[i - op->operand_count]->value;
        if (!start_indexing(arena, value, &nest->inputs[i]))
            return NULL;
    }
    return nest;
}

const wf_nest *wf_nest_of(wf_arena *arena, const wf_op_row *row, const weft_op *op)
{
    bool has_its_operands = row->inputs == WF_VARIES || row->inputs == op->operand_count;
    if (!row->loops || !op->result_count || !has_its_operands || !wf_knows_form(row, op))
        return NULL;
    wf_nest *nest = start_nest(arena, row, op);
    if (!nest || !row->loops(nest))
        return NULL;
    for (size_t i = 1; i < op->result_count; i++)
        if (!wf_ints_equal(wf_shape(wf_result(op, i)->type), wf_result_shape(op)))
            return NULL;
    keep_loops_whole(nest);
    return nest;
}

bool wf_is_explained(wf_arena *arena, const wf_op_row *row, const weft_op *op)
{
    bool gives_tensor = op->result_count && wf_is_tensor(wf_result(op, 0)->type);
    return row->loops && gives_tensor ? wf_nest_of(arena, row, op) != NULL : wf_knows_form(row, op);
}

/* ---- Literals ---- */

/* The key under which the op has its data, or NULL. */
static const wf_term *data_entry(const wf_op_row *row, const weft_op *op)
{
    const wf_terms lists[] = {wf_entries(op->properties), wf_entries(op->attributes)};
    for (size_t i = 0; row->data_keys && op->result_count == 1 && i < WF_COUNT_OF(lists); i++)
        WF_EACH (const wf_term *const, entry, lists[i])
            if (wf_as(wf_entry_value(*entry), WF_ELEMENTS) &&
                wf_str_in_list(wf_entry_key(*entry), row->data_keys))
                return *entry;
    return NULL;
}

const wf_term *wf_literal_data(const wf_op_row *row, const weft_op *op)
{
    const wf_term *entry = row->data_keys ? data_entry(row, op) : NULL;
    return entry ? wf_resolve(wf_entry_value(entry)) : NULL;
}

const wf_term *wf_literal_of(const weft_value *value)
{
    const weft_op *op = wf_value_op(value);
    const wf_op_row *row = op ? wf_descriptor_of(op)->row : NULL;
    return row ? wf_literal_data(row, op) : NULL;
}

void wf_set_literal_data(weft_op *op, const wf_term *elements)
{
    wf_str key = wf_entry_key(data_entry(wf_descriptor_of(op)->row, op));
    wf_set_attr(op, wf_str_is(key, "value") ? "value" : "values", elements);
}

bool wf_literal_loops(wf_nest *nest)
{
    const wf_term *data = wf_literal_of(wf_result(nest->op, 0));
    for (size_t loop = 0; data && !wf_is_splat(data) && loop < nest->rank; loop++)
        nest->loops[loop].granule = 0;
    return data || !wf_descriptor_of(nest->op)->row->data_keys;
}

void wf_splat_piece(const wf_piece *piece)
{
    const weft_value *result = wf_result(piece->op, 0);
    const wf_term *data = wf_literal_of(result);
    /* A quantised literal spells its elements in their storage type. */
    if (data)
        wf_set_literal_data(
            piece->op,
            wf_term_with_child(data, 0, wf_with_shape(wf_child(data, 0), wf_shape(result->type))));
}

/* ---- Arguments ---- */

bool wf_is_marked_constant(const weft_value *argument)
{
    const wf_term *kind = wf_value_attr(argument, "ttcore.argument_type");
    kind = kind ? kind : wf_value_attr(argument, "tt.argument_type");
    return wf_is_set(wf_value_attr(argument, "weft.constant")) ||
           wf_str_in_list(wf_dialect_body(kind), "parameter constant");
}

bool wf_is_donated(const weft_value *argument)
{
    return wf_value_attr(argument, "tf.aliasing_output") ||
           wf_is_set(wf_value_attr(argument, "jax.buffer_donor")) ||
           wf_is_set(wf_value_attr(argument, "bufferization.writable"));
}

wf_str wf_weight_dtype(const weft_value *argument)
{
    return wf_string_value(wf_value_attr(argument, "ttcore.weight_dtype"));
}
