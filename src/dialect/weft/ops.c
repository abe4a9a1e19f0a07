/* The form of weft's own ops and attributes. Whether regions and tables stay inside their views
 * is checked by the analysis. */
#include "dialect/weft/weft.h"

#include "dialect/buffer_ops.h"
#include "dialect/dialects.h"
#include "dialect/verify.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

#include <inttypes.h>

typedef enum value_kind {
    FLAG,
    COUNT,
    INTEGER,
    STRING,
    SYMBOL,
    DICTIONARY,
    LAYOUT,
    ANYTHING
} value_kind;

static bool has_kind(const wf_term *value, value_kind kind)
{
    switch (kind) {
    case FLAG:
        return wf_as(value, WF_UNIT) || wf_as(value, WF_BOOL);
    case COUNT:
        return wf_int_or(value, -1) >= 0;
    case INTEGER:
        return wf_int_or(value, WF_UNKNOWN) != WF_UNKNOWN;
    case STRING:
        return wf_as(value, WF_STRING);
    case SYMBOL:
        return wf_as(value, WF_SYMBOL);
    case DICTIONARY:
        return wf_as(value, WF_DICTIONARY);
    case LAYOUT:
        return wf_as(value, WF_LAYOUT);
    default:
        return true;
    }
}

static const char *const kind_names[] = {[FLAG] = "a unit attribute or a boolean",
                                         [COUNT] = "an integer, 0 or more",
                                         [INTEGER] = "an integer",
                                         [STRING] = "a string",
                                         [SYMBOL] = "a symbol",
                                         [DICTIONARY] = "a dictionary",
                                         [LAYOUT] = "a #ttnn.ttnn_layout",
                                         [ANYTHING] = "anything"};

static bool optional(wf_arena *scratch, const weft_op *op, const char *key, value_kind kind)
{
    const wf_term *value = wf_attr(op, key);
    return !value || has_kind(value, kind) ||
           wf_op_error(op, "'%s' of '%s' must be %s, not %s", key, op->name->full, kind_names[kind],
                       wf_spell(scratch, value));
}

static bool required(wf_arena *scratch, const weft_op *op, const char *key, value_kind kind)
{
    if (!wf_attr(op, key))
        return wf_op_error(op, "'%s' needs '%s', %s", op->name->full, key, kind_names[kind]);
    return optional(scratch, op, key, kind);
}

static bool verify_cycles(wf_arena *scratch, const weft_op *op)
{
    return optional(scratch, op, "cycles", COUNT) && optional(scratch, op, "estimated", FLAG);
}

static bool verify_copy_operands(wf_arena *scratch, const weft_op *op)
{
    for (size_t i = 0; i < op->operand_count; i++)
        if (!wf_verify_memref_type(scratch, op, wf_operand_type(op, i),
                                   i ? "destination" : "source"))
            return false;
    return verify_cycles(scratch, op);
}

static bool is_number(const wf_term *type)
{
    return wf_as(type, WF_INTEGER_TYPE) || wf_as(type, WF_FLOAT_TYPE) || wf_as(type, WF_INDEX_TYPE);
}

/* A weft.copy or a weft.dma, either of which may cast. */
static bool verify_two_sides(wf_arena *scratch, const weft_op *op)
{
    if (!wf_verify_counts(op, 2, 0, 0) || !verify_copy_operands(scratch, op))
        return false;
    const wf_term *from = wf_element_type(wf_operand_type(op, 0));
    const wf_term *to = wf_element_type(wf_operand_type(op, 1));
    return wf_same(from, to) || (is_number(from) && is_number(to)) ||
           wf_op_error(op, "'%s' casts only integers and floats, not %s to %s", op->name->full,
                       wf_spell(scratch, from), wf_spell(scratch, to));
}

static bool verify_region_offset(const weft_op *op, size_t region, const char *side, int64_t offset,
                                 int64_t count)
{
    if (offset < 0)
        return wf_op_error(op, "region %zu starts before its %s, at offset %" PRId64, region, side,
                           offset);
    return wf_add(offset, count) != WF_UNKNOWN ||
           wf_op_error(op,
                       "region %zu runs past the end of its %s: offset %" PRId64
                       " plus count %" PRId64 " does not fit in 64 bits",
                       region, side, offset, count);
}

static bool verify_copy_region(wf_arena *scratch, const weft_op *op)
{
    if (op->operand_count < 2)
        return wf_op_error(op, "'weft.copy_region' needs a source and at least one destination");
    size_t regions = op->operand_count - 1;
    wf_ints from, to, counts;
    if (!wf_verify_counts(op, WF_ANY_COUNT, 0, 0) || !verify_copy_operands(scratch, op) ||
        !wf_verify_int_array(op, "src_offsets", regions, &from) ||
        !wf_verify_int_array(op, "dst_offsets", regions, &to) ||
        !wf_verify_int_array(op, "counts", regions, &counts))
        return false;
    const wf_term *element = wf_element_type(wf_operand_type(op, 0));
    for (size_t i = 0; i < regions; i++) {
        const wf_term *written = wf_element_type(wf_operand_type(op, i + 1));
        if (!wf_same(element, written))
            return wf_op_error(op, "region %zu copies %s into %s, but regions do not cast", i,
                               wf_spell(scratch, element), wf_spell(scratch, written));
        if (counts.items[i] <= 0)
            return wf_op_error(op, "region %zu has count %" PRId64 ", but must copy at least 1", i,
                               counts.items[i]);
        if (!verify_region_offset(op, i, "source", from.items[i], counts.items[i]) ||
            !verify_region_offset(op, i, "destination", to.items[i], counts.items[i]))
            return false;
    }
    return true;
}

static bool verify_dma_tables(const weft_op *op, wf_str kind, size_t rank)
{
    if (wf_str_is(kind, "contiguous"))
        return (rank == 1 && !wf_attr(op, "src_strides") && !wf_attr(op, "dst_strides")) ||
               wf_op_error(op, "a \"contiguous\" 'weft.dma' has one size and no strides");
    bool is_burst = wf_str_is(kind, "burst");
    if (!is_burst && !wf_str_is(kind, "strided"))
        return wf_op_error(op,
                           "'kind' of 'weft.dma' must be \"contiguous\", \"burst\" or \"strided\"");
    wf_ints from, to;
    if (!wf_verify_int_array(op, "src_strides", rank, &from) ||
        !wf_verify_int_array(op, "dst_strides", rank, &to))
        return false;
    return !is_burst || (WF_LAST(from) == 1 && WF_LAST(to) == 1) ||
           wf_op_error(op, "a \"burst\" 'weft.dma' has an innermost stride of 1 on both sides");
}

static bool verify_dma(wf_arena *scratch, const weft_op *op)
{
    wf_ints sizes;
    if (!verify_two_sides(scratch, op) || !required(scratch, op, "kind", STRING) ||
        !wf_verify_int_array(op, "sizes", WF_ANY_COUNT, &sizes) ||
        !required(scratch, op, "src_offset", INTEGER) ||
        !required(scratch, op, "dst_offset", INTEGER))
        return false;
    if (sizes.count == 0 || sizes.count > WF_MAX_RANK)
        return wf_op_error(op, "'weft.dma' must have from 1 to %d sizes", WF_MAX_RANK);
    WF_EACH (const int64_t, size, sizes)
        if (*size < 0)
            return wf_op_error(op, "the sizes of 'weft.dma' cannot be negative");
    return verify_dma_tables(op, wf_string_value(wf_attr(op, "kind")), sizes.count);
}

/* A tensor of tiles has no scalar type to compare. */
static bool suits_body(const wf_term *operand, const wf_term *expected)
{
    if (!wf_is_memref(operand))
        return wf_same(operand, expected);
    if (!wf_as(operand, WF_MEMREF_TYPE) || !wf_as(expected, WF_TENSOR_TYPE))
        return false;
    wf_ints given = wf_shape(operand), wanted = wf_shape(expected);
    if (given.count != wanted.count)
        return false;
    for (size_t i = 0; i < given.count; i++)
        if (given.items[i] != wanted.items[i] && wanted.items[i] != WF_UNKNOWN)
            return false;
    const wf_term *element = wf_element_type(expected);
    return wf_as(element, WF_TILE_TYPE) || wf_same(wf_element_type(operand), element);
}

/* The `count` operands from `first` on are the ins or the outs, as `role` says. */
static bool verify_body_types(wf_arena *scratch, const weft_op *op, const char *role, size_t first,
                              size_t count, wf_terms expected)
{
    const wf_term *body = wf_attr(op, "body");
    if (count != expected.count)
        return wf_op_error(op, "'weft.compute' has %zu %s%s, but its body %s has %zu", count, role,
                           wf_plural((int64_t)count), wf_spell(scratch, body), expected.count);
    for (size_t i = 0; i < count; i++)
        if (!suits_body(wf_operand_type(op, first + i), expected.items[i]))
            return wf_op_error(op, "%s %zu of 'weft.compute' is %s, but its body %s has %s", role,
                               i, wf_spell(scratch, wf_operand_type(op, first + i)),
                               wf_spell(scratch, body), wf_spell(scratch, expected.items[i]));
    return true;
}

weft_op *wf_compute_body(wf_symbols *symbols, const weft_op *compute)
{
    const wf_term *name = wf_attr(compute, "body");
    weft_op *found = NULL;
    if (!name || wf_symbol_name(name, 1).data)
        return NULL;
    for (const weft_op *table = wf_parent(compute); table && !found; table = wf_parent(table)) {
        found = wf_symbols_find(symbols, table, wf_symbol_name(name, 0));
        if (wf_has_trait(table, WF_IS_MODULE))
            break;
    }
    return found;
}

static bool verify_body(wf_arena *scratch, wf_symbols *symbols, const weft_op *op)
{
    const weft_op *body = wf_compute_body(symbols, op);
    if (!body || wf_code(body) != WF_OP_FUNC || !wf_is_kernel_body(body) || !wf_func_type(body))
        return wf_op_error(op, "the body %s of 'weft.compute' is no function marked 'weft.kernel'",
                           wf_spell(scratch, wf_attr(op, "body")));
    size_t ins = wf_compute_in_count(op);
    const wf_term *type = wf_func_type(body);
    return verify_body_types(scratch, op, "in", 0, ins, wf_function_inputs(type)) &&
           verify_body_types(scratch, op, "out", ins, op->operand_count - ins,
                             wf_function_results(type));
}

static bool verify_compute(wf_arena *scratch, wf_symbols *symbols, const weft_op *op)
{
    if (!wf_verify_counts(op, WF_ANY_COUNT, 0, 0) || !required(scratch, op, "kernel", STRING) ||
        !required(scratch, op, "outs", COUNT) || !verify_cycles(scratch, op) ||
        !optional(scratch, op, "params", DICTIONARY) || !optional(scratch, op, "scratch", COUNT) ||
        !optional(scratch, op, "stream_cycles", COUNT) ||
        !optional(scratch, op, "stream_bytes", COUNT) || !optional(scratch, op, "body", SYMBOL))
        return false;
    int64_t outs = wf_int_or(wf_attr(op, "outs"), 0);
    if (outs > op->operand_count)
        return wf_op_error(op, "'weft.compute' has outs = %" PRId64 ", but only %u operand%s", outs,
                           op->operand_count, wf_plural(op->operand_count));
    /* An in may also be a scalar, or a handle such as a device. */
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_term *type = wf_operand_type(op, i);
        bool is_out = i >= op->operand_count - (size_t)outs;
        if ((is_out || wf_is_tensor(type)) && !wf_is_memref(type))
            return wf_op_error(op, "operand %zu of 'weft.compute' must be a memref, not %s", i,
                               wf_spell(scratch, type));
    }
    if (wf_compute_stream_bytes(op) > 0 && !wf_compute_stream_cycles(op))
        return wf_op_error(op, "'stream_bytes' of 'weft.compute' needs 'stream_cycles' above 0");
    return !wf_has_body(op) || verify_body(scratch, symbols, op);
}

static bool verify_wait(wf_arena *scratch, const weft_op *op)
{
    const weft_op *func = wf_enclosing(op, WF_OP_FUNC);
    if (!func || !wf_is_async(func))
        return wf_op_error(op, "'weft.wait' belongs in a function marked 'weft.async'");
    return wf_verify_counts(op, 0, 0, 0) && required(scratch, op, "pending", COUNT);
}

static bool unknown_op(wf_arena *scratch, const weft_op *op)
{
    wf_suggestion suggestion = {.typed = op->name->spelled};
    wf_suggest_op_name(wf_module_of(op)->context, scratch, &suggestion);
    return wf_op_error(op, "unknown op '%s'%s", op->name->full,
                       wf_suggestion_hint(scratch, &suggestion, ""));
}

static bool verify_op(wf_arena *scratch, wf_symbols *symbols, const weft_op *op)
{
    if (wf_code(op) != WF_OP_OTHER && op->form == WF_FORM_OPAQUE)
        return wf_op_error(op, "'%s' has only the generic form: \"%s\"(...) {...} : (...) -> ()",
                           op->name->full, op->name->full);
    switch (wf_code(op)) {
    case WF_OP_COPY:
        return verify_two_sides(scratch, op) &&
               wf_verify_same_shape(scratch, op, wf_operand_type(op, 0), wf_operand_type(op, 1));
    case WF_OP_COPY_REGION:
        return verify_copy_region(scratch, op);
    case WF_OP_DMA:
        return verify_dma(scratch, op);
    case WF_OP_COMPUTE:
        return verify_compute(scratch, symbols, op);
    case WF_OP_WAIT:
        return verify_wait(scratch, op);
    default:
        return unknown_op(scratch, op);
    }
}

static const wf_descriptor ops[] = {
    {"copy", WF_OP_COPY, WF_IS_COPY, WF_EFFECT_COPY, .verify = verify_op},
    {"copy_region", WF_OP_COPY_REGION, WF_IS_COPY, WF_EFFECT_COPY, .verify = verify_op},
    {"dma", WF_OP_DMA, WF_IS_COPY, WF_EFFECT_COPY, .verify = verify_op},
    {"compute", WF_OP_COMPUTE, .effect = WF_EFFECT_COMPUTE, .verify = verify_op},
    {"wait", WF_OP_WAIT, .effect = WF_EFFECT_WAIT, .verify = verify_op},
};

static const wf_descriptor misspelled = {.verify = verify_op};

const wf_dialect wf_dialect_weft = {"weft", WF_OPS(ops), .other = &misspelled};

enum {
    ON_ARGUMENT = 1 << 0,
    ON_ALLOC = 1 << 1,
    ON_FUNCTION = 1 << 2,
    ON_CALL = 1 << 3,
    ON_OTHER_OP = 1 << 4
};

/* By name without "weft.". What is in weft.device is for the device's own reader to judge. */
static const struct attribute {
    const char *name;
    value_kind kind;
    unsigned places;
    const char *where;
} attributes[] = {
    {"resident", FLAG, ON_ARGUMENT, "an argument"},
    {"address", COUNT, ON_ARGUMENT | ON_ALLOC, "an alloc or an argument"},
    {"bytes", COUNT, ON_ARGUMENT | ON_ALLOC, "an alloc or an argument"},
    {"pinned", FLAG, ON_ARGUMENT | ON_ALLOC, "an alloc or an argument"},
    {"layout", LAYOUT, ON_ARGUMENT | ON_ALLOC, "an alloc or an argument"},
    {"async", FLAG, ON_FUNCTION, "a function"},
    {"holds_activations", FLAG, ON_FUNCTION, "a function"},
    {"constant", FLAG, ON_ARGUMENT, "an argument"},
    {"variable", ANYTHING, ON_ARGUMENT, "an argument or a result"},
    {"initial_value", ANYTHING, ON_ARGUMENT, "an argument"},
    {"kernel", FLAG, ON_FUNCTION, "a function"},
    {"cached", FLAG, ON_CALL, "a 'func.call'"},
    {"device", ANYTHING, ON_FUNCTION | ON_OTHER_OP, "a module or a function"},
};

/* Returns NULL, or what is wrong. An unknown name is kept, unless it looks like a slip. */
static const char *attribute_fault(wf_arena *scratch, wf_str name, const wf_term *value,
                                   unsigned place)
{
    wf_suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < WF_COUNT_OF(attributes); i++) {
        const struct attribute *known = &attributes[i];
        if (!wf_str_is(name, known->name))
            continue;
        if (!(known->places & place))
            return wf_format(scratch, "belongs on %s", known->where);
        if (!has_kind(value, known->kind))
            return wf_format(scratch, "must be %s, not %s", kind_names[known->kind],
                             wf_spell(scratch, value));
        return NULL;
    }
    for (size_t i = 0; i < WF_COUNT_OF(attributes); i++)
        wf_suggest(&suggestion, attributes[i].name);
    if (!suggestion.best)
        return NULL;
    return wf_format(scratch, "is unknown%s", wf_suggestion_hint(scratch, &suggestion, "weft."));
}

static bool verify_dictionary(wf_arena *scratch, const weft_op *op, uint32_t offset,
                              const wf_term *dictionary, unsigned place)
{
    wf_terms entries = wf_entries_to_search(dictionary, "weft");
    for (size_t i = 0; i < entries.count; i++) {
        wf_str key = wf_entry_key(entries.items[i]);
        if (!wf_str_starts(key, "weft."))
            continue;
        const wf_term *value = wf_entry_value(entries.items[i]);
        wf_str name = wf_str_slice(key, strlen("weft."), key.length);
        const char *fault = attribute_fault(scratch, name, value, place);
        if (!fault && wf_str_is(name, "pinned") && wf_is_set(value) &&
            !wf_lookup(dictionary, "weft.address"))
            fault = "needs a 'weft.address' beside it";
        if (fault)
            return wf_error_at(wf_module_of(op), offset, "'%.*s' %s", WF_STR_ARG(key), fault);
    }
    return true;
}

static bool verify_argument_attrs(wf_arena *scratch, const weft_op *func)
{
    const wf_term *list = wf_as(wf_attr(func, "arg_attrs"), WF_ARRAY);
    const weft_block *entry = wf_body(func);
    for (size_t i = 0; list && i < list->child_count; i++) {
        uint32_t offset =
            entry && i < entry->arguments.count ? entry->arguments.items[i]->offset : WF_NOWHERE;
        if (!verify_dictionary(scratch, func, offset == WF_NOWHERE ? func->offset : offset,
                               wf_as(wf_child(list, i), WF_DICTIONARY), ON_ARGUMENT))
            return false;
    }
    return true;
}

static bool verify_kernel(wf_arena *scratch, const weft_op *func)
{
    if (!wf_body(func) || !wf_str_is(wf_string_value(wf_attr(func, "sym_visibility")), "private"))
        return wf_op_error(func, "a 'weft.kernel' function must be private, and have a body");
    if (wf_is_async(func))
        return wf_op_error(func, "a 'weft.kernel' function cannot be 'weft.async'");
    wf_terms types = wf_func_type(func) ? wf_children(wf_func_type(func)) : WF_NO_TERMS;
    WF_EACH (const wf_term *const, type, types)
        if (wf_is_memref(*type))
            return wf_op_error(func, "a 'weft.kernel' function works on tensors, not on %s",
                               wf_spell(scratch, *type));
    return true;
}

bool wf_verify_weft_attrs(wf_arena *scratch, const weft_op *op)
{
    unsigned place = wf_code(op) == WF_OP_FUNC    ? ON_FUNCTION
                     : wf_code(op) == WF_OP_ALLOC ? ON_ALLOC
                     : wf_code(op) == WF_OP_CALL  ? ON_CALL
                                                  : ON_OTHER_OP;
    if (wf_code(op) == WF_OP_MEMREF_COPY && !verify_cycles(scratch, op))
        return false;
    if (place == ON_FUNCTION && wf_is_kernel_body(op) && !verify_kernel(scratch, op))
        return false;
    return (!op->attributes || verify_dictionary(scratch, op, op->offset, op->attributes, place)) &&
           (place != ON_FUNCTION || verify_argument_attrs(scratch, op));
}
