/* Custom forms, stored with the operands and properties of their generic forms. */
#include "dialect/buffer_ops.h"
#include "grammar/build.h"
#include "ir/attr.h"
#include "ir/type.h"

static const wf_term *with(wf_parser *p, const wf_term *properties, const char *key,
                           const wf_term *value)
{
    return wf_dictionary_with(p->module, properties, key, value);
}

static const wf_term *with_name(wf_parser *p, const wf_term *properties, const wf_term *symbol)
{
    if (wf_symbol_name(symbol, 1).data)
        wf_fail(p, wf_current_scope(p)->offset, "a symbol that is being defined has no '::'");
    return with(p, properties, "sym_name", wf_string_attr(p->module, wf_symbol_name(symbol, 0)));
}

/* The custom form says these itself, so the dictionary saying them too would be ambiguous. */
static weft_op *finish(wf_parser *p, wf_terms operand_types, wf_terms result_types,
                       const wf_term *properties, const wf_term *attributes)
{
    WF_EACH (const wf_term *const, entry, wf_entries(attributes ? properties : NULL)) {
        const char *key = wf_str_c(p->scratch, wf_entry_key(*entry));
        if (wf_lookup(attributes, key))
            wf_fail(p, wf_current_scope(p)->offset,
                    "'%s' follows from the op's syntax, so it cannot be in its dictionary", key);
    }
    return wf_finish_op(p, WF_FORM_CUSTOM, operand_types, result_types, properties, attributes);
}

weft_op *wf_read_module(wf_parser *p, const wf_term *symbol, const wf_term *attributes)
{
    weft_op *op =
        finish(p, WF_NO_TERMS, WF_NO_TERMS, symbol ? with_name(p, NULL, symbol) : NULL, attributes);
    op->syntax = symbol;
    if (!wf_body(op))
        wf_region_append(op->regions[0], wf_block_create(p->module));
    return op;
}

const wf_term *wf_read_device_body(wf_parser *p, wf_span op_name, wf_span bracket)
{
    const char *name = wf_format(p->scratch, "#%.*s", WF_STR_ARG(wf_span_text(p, op_name)));
    const wf_term *device = wf_scan_dialect_term(p, wf_str_of(name), &bracket.begin);
    wf_lexer_seek(p, bracket.begin);
    return device;
}

weft_op *wf_read_device(wf_parser *p, const wf_term *symbol, const wf_term *device,
                        const wf_term *attributes)
{
    const wf_term *properties = with_name(p, with(p, NULL, "device_attr", device), symbol);
    weft_op *op = finish(p, WF_NO_TERMS, WF_NO_TERMS, properties, attributes);
    op->syntax = symbol;
    return op;
}

/* The array of these dictionaries, which it pops; NULL if none was written. */
static const wf_term *take_attribute_list(wf_parser *p, size_t count)
{
    const wf_term *empty = wf_dictionary(p->module, WF_NO_TERMS);
    bool any = false;
    for (size_t i = p->terms.count - count; i < p->terms.count; i++) {
        any |= p->terms.items[i] != NULL;
        p->terms.items[i] = p->terms.items[i] ? p->terms.items[i] : empty;
    }
    wf_terms dictionaries = wf_pop_terms(p, count);
    return any ? wf_array_attr(p->module, dictionaries) : NULL;
}

const wf_function_head *wf_read_function_head(wf_parser *p, wf_span visibility,
                                              const wf_term *symbol, size_t results,
                                              const wf_term *attributes)
{
    const wf_scope *scope = wf_current_scope(p);
    size_t first = scope->base.arguments, inputs = p->arguments.count - first;
    size_t pairs = p->terms.count - 2 * results;
    for (size_t i = first; i < p->arguments.count; i++) {
        if (!p->arguments.items[i].name.name.length != !p->arguments.items[first].name.name.length)
            wf_fail(p, scope->offset, "either all of a function's arguments have names, or none");
        wf_push_term(p, p->arguments.items[i].attributes);
    }
    const wf_term *properties = with(p, NULL, "arg_attrs", take_attribute_list(p, inputs));

    for (size_t i = first; i < p->arguments.count; i++)
        wf_push_term(p, p->arguments.items[i].type);
    for (size_t i = 0; i < results; i++)
        wf_push_term(p, p->terms.items[pairs + 2 * i]);
    wf_span span = {scope->offset, scope->offset};
    const wf_term *type =
        wf_read_function_type(p, span, (wf_signature){(uint32_t)inputs, (uint32_t)results});
    properties = with(p, properties, "function_type", type);

    for (size_t i = 0; i < results; i++)
        wf_push_term(p, p->terms.items[pairs + 2 * i + 1]);
    properties = with(p, properties, "res_attrs", take_attribute_list(p, results));
    p->terms.count = pairs;

    properties = with_name(p, properties, symbol);
    if (visibility.end > visibility.begin)
        properties = with(p, properties, "sym_visibility",
                          wf_string_attr(p->module, wf_span_text(p, visibility)));
    wf_function_head *head = WF_NEW(p->scratch, wf_function_head);
    *head = (wf_function_head){symbol, properties, attributes};
    return head;
}

weft_op *wf_read_function(wf_parser *p, const wf_function_head *head, bool has_body)
{
    const wf_scope *scope = wf_current_scope(p);
    if (!has_body) {
        weft_region *region = wf_region_create(p->module);
        region->declared = wf_block_create(p->module);
        wf_add_arguments(p, region->declared, scope->base.arguments);
        WF_PUSH(p->scratch, p->regions, region);
    } else if (!WF_LAST(p->regions)->first) {
        wf_fail(p, scope->offset, "a function's body cannot be empty; it needs at least 'return'");
    }
    weft_op *op = finish(p, WF_NO_TERMS, WF_NO_TERMS, head->properties, head->attributes);
    op->syntax = head->symbol;
    return op;
}

weft_op *wf_read_call(wf_parser *p, const wf_term *callee, const wf_term *attributes,
                      wf_signature signature)
{
    if (wf_lookup(attributes, "callee"))
        wf_fail(p, wf_current_scope(p)->offset, "the call names its callee twice");
    return wf_read_typed_op(p, with(p, NULL, "callee", callee), attributes, signature);
}

weft_op *wf_read_constant(wf_parser *p, wf_span span, const wf_term *attributes,
                          const wf_term *value)
{
    const wf_term *type = wf_type_of_attr(value);
    if (!type)
        wf_fail(p, span.begin, "a constant needs a value that has a type, such as '1 : index'");
    return finish(p, WF_NO_TERMS, WF_TERMS(type), with(p, NULL, "value", value), attributes);
}

static const wf_term *index_type(wf_parser *p)
{
    return wf_scalar_type(p->module, WF_STR("index"));
}

void wf_read_loop_head(wf_parser *p, size_t results, const wf_term *bound_type)
{
    const wf_scope *scope = wf_current_scope(p);
    wf_argument *variables = p->arguments.items + scope->base.arguments;
    size_t carried = p->arguments.count - scope->base.arguments - 1;
    if (carried != results)
        wf_fail(p, scope->offset, "the loop has %zu iter_args, but %zu result type%s", carried,
                results, wf_plural((int64_t)results));
    variables[0].type = bound_type ? bound_type : index_type(p);
    for (size_t i = 0; i < results; i++)
        variables[i + 1].type = p->terms.items[p->terms.count - results + i];
    wf_push_term(p, variables[0].type);
}

weft_op *wf_read_loop(wf_parser *p, bool is_unsigned, const wf_term *attributes)
{
    size_t first = wf_current_scope(p)->base.terms, results = p->terms.count - first - 1;
    const wf_term *bound_type = WF_LAST(p->terms);
    wf_push_term(p, bound_type);
    wf_push_term(p, bound_type);
    for (size_t i = 0; i < results; i++)
        wf_push_term(p, p->terms.items[first + i]);
    wf_terms operand_types = wf_pop_terms(p, wf_operand_count(p));
    const wf_term *properties = is_unsigned ? with(p, NULL, "unsignedCmp", p->module->unit) : NULL;
    weft_op *op = finish(p, operand_types, wf_pop_terms(p, results), properties, attributes);

    weft_block *body = wf_body(op);
    if (!body->last || wf_code(body->last) != WF_OP_YIELD) {
        weft_op *yield = wf_op_create(wf_at_end(body), &(wf_op_parts){.code = WF_OP_YIELD});
        yield->form = WF_FORM_IMPLICIT;
        yield->offset = op->offset;
    }
    return op;
}

weft_op *wf_read_indexed_op(wf_parser *p, wf_terms leading, wf_terms result_types,
                            const wf_term *properties, const wf_term *attributes)
{
    size_t count = wf_operand_count(p);
    for (size_t i = 0; i < count; i++) {
        const wf_term *type = i < leading.count ? leading.items[i] : index_type(p);
        wf_push_term(p, type);
    }
    return finish(p, wf_pop_terms(p, count), result_types, properties, attributes);
}

weft_op *wf_read_alloc(wf_parser *p, size_t sizes, size_t symbols, const wf_term *attributes,
                       const wf_term *type)
{
    const wf_term *properties =
        wf_segment_properties(p->module, WF_INTS((int64_t)sizes, (int64_t)symbols));
    return wf_read_indexed_op(p, WF_NO_TERMS, WF_TERMS(type), properties, attributes);
}

weft_op *wf_read_view(wf_parser *p, const wf_term *properties, const wf_term *attributes,
                      const wf_term *from, const wf_term *to)
{
    return wf_read_indexed_op(p, WF_TERMS(from), WF_TERMS(to), properties, attributes);
}

const wf_term *wf_read_view_lists(wf_parser *p, size_t offsets, size_t sizes, size_t strides)
{
    static const char *const keys[] = {"static_offsets", "static_sizes", "static_strides"};
    const size_t lengths[] = {offsets, sizes, strides};
    const wf_term *entries[4];
    int64_t segments[4] = {1};
    for (size_t i = WF_COUNT_OF(keys); i-- > 0;) {
        wf_ints list = wf_pop_ints(p, lengths[i]);
        segments[i + 1] = (int64_t)wf_count_dynamic(list);
        entries[i + 1] = wf_entry(p->module, keys[i], wf_dense_array_attr(p->module, "i64", list));
    }
    entries[0] = wf_child(wf_segment_properties(p->module, (wf_ints){segments, 4}), 0);
    return wf_dictionary(p->module, (wf_terms){entries, 4});
}

const wf_term *wf_read_reassociation(wf_parser *p, const wf_term *groups, const size_t *output_rank)
{
    const wf_term *properties = with(p, NULL, "reassociation", groups);
    if (!output_rank)
        return properties;
    return with(p, properties, "static_output_shape",
                wf_dense_array_attr(p->module, "i64", wf_pop_ints(p, *output_rank)));
}
