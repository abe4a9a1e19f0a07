/* A name with no dialect stands for its namesakes in TTIR and TTNN. */
#include "target/op_table.h"

#include "dialect/dialects.h"
#include "dialect/upstream.h"
#include "ir/module.h"
#include "ir/type.h"

enum {
    MOST_USES_OF_A_DESTINATION = 256
};

/* Nothing says that an unknown kernel can work in L1. One with no results must work on its
 * operands, and may change any. */
#define UNKNOWN_ROW                                                                                \
    .kind = WF_KIND_REDUCTION, .passes = 1, .inputs = WF_VARIES, .dram_operands = WF_ALL_OPERANDS, \
    .dram_results = true, .why = "the op table has no row for it",                                 \
    .scratch_tiles = WF_TILES_TO_COMBINE
static const wf_op_row unknown_with_results = {UNKNOWN_ROW};
static const wf_op_row unknown_without_results = {UNKNOWN_ROW, .written = WF_ALL_OPERANDS};
/* mlir-opt can compile an op of its own dialects, though weft does not know it. */
static const wf_op_row unknown_upstream = {UNKNOWN_ROW, .needs_body = true};

const wf_op_row *wf_op_row_named(const wf_op_table *table, const weft_context *context, wf_str name)
{
    const wf_op_row *row = wf_map_get(&table->overrides, name);
    wf_str rest = name, dialect = wf_str_split(&rest, '.');
    if (!row && wf_str_in_list(dialect, wf_dialect_tt.names))
        row = wf_map_get(&table->overrides, rest);
    if (dialect.length == name.length)
        name = wf_str_of(wf_format(table->arena, "ttir.%.*s", WF_STR_ARG(name)));
    return row ? row : wf_describe(context, name)->row;
}

const wf_op_row *wf_op_row_of(wf_op_table *table, const weft_op *op)
{
    wf_str name = wf_str_of(op->name->full);
    const wf_op_row *row = wf_map_get(&table->found, name);
    if (!row) {
        row = strchr(op->name->full, '.') ? wf_op_row_named(table, wf_module_of(op)->context, name)
                                          : NULL;
        row = row ? row : wf_is_upstream_name(name) ? &unknown_upstream : &unknown_with_results;
        table->found.arena = table->arena;
        wf_map_add(&table->found, name, row);
    }
    return row->known || op->result_count ? row : &unknown_without_results;
}

static bool is_like(const wf_term *a, const wf_term *b)
{
    return wf_is_tensor(a) && wf_is_tensor(b) && wf_ints_equal(wf_shape(a), wf_shape(b)) &&
           wf_same(wf_element_type(a), wf_element_type(b));
}

/* Whether the operand is an empty tensor that no op can have filled in place: its other users all
 * have rows that say so. With too many of them to look at, it counts as filled. */
static bool is_still_empty(const wf_use *operand)
{
    const weft_value *value = operand->value;
    size_t looked_at = 0;
    if (!wf_is_result_of(value, WF_OP_EMPTY))
        return false;
    WF_EACH_USE (use, value) {
        const weft_op *user = wf_user(use);
        const wf_op_row *row = wf_descriptor_of(user)->row;
        if (++looked_at > MOST_USES_OF_A_DESTINATION ||
            (use != operand &&
             (!row || wf_has_operand(row->in_place | row->written, wf_operand_index(use)))))
            return false;
    }
    return true;
}

/* Where the number of inputs varies, only an empty tensor is surely a destination. */
size_t wf_input_count(const wf_op_row *row, const weft_op *op)
{
    size_t count = op->operand_count;
    if (!row->known || row->in_place || row->written || row->needs_body ||
        count <= op->result_count)
        return count;
    size_t inputs = count - op->result_count;
    if (row->inputs != WF_VARIES && (size_t)row->inputs != inputs)
        return count;
    for (size_t i = 0; i < op->result_count; i++) {
        const wf_use *destination = wf_use_at(op, inputs + i);
        if (!is_like(destination->value->type, wf_result(op, i)->type) ||
            (row->inputs == WF_VARIES && !is_still_empty(destination)))
            return count;
    }
    return inputs;
}
