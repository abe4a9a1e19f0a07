/* The custom forms that the grammar reads, stored with the operands and properties of their generic
 * forms. */
#include "grammar/build.h"
#include "ir/attr.h"
#include "ir/type.h"

static const wf_term *with(wf_parser *p, const wf_term *properties, const char *key,
                           const wf_term *value)
{
    return wf_dictionary_with(p->module, properties, key, value);
}

const wf_term *wf_read_symbol_name(wf_parser *p, const wf_term *symbol)
{
    if (wf_symbol_name(symbol, 1).data)
        wf_fail(p, wf_current_scope(p)->offset, "a symbol that is being defined has no '::'");
    return wf_string_attr(p->module, wf_symbol_name(symbol, 0));
}

static const wf_term *with_name(wf_parser *p, const wf_term *properties, const wf_term *symbol)
{
    return with(p, properties, "sym_name", wf_read_symbol_name(p, symbol));
}

void wf_check_implied_keys(wf_parser *p, const wf_term *implied, const wf_term *dictionary)
{
    WF_EACH (const wf_term *const, entry, wf_entries(dictionary ? implied : NULL)) {
        const char *key = wf_str_c(p->scratch, wf_entry_key(*entry));
        if (wf_lookup(dictionary, key))
            wf_fail(p, wf_current_scope(p)->offset,
                    "'%s' follows from the op's syntax, so it cannot be in its dictionary", key);
    }
}

static weft_op *finish(wf_parser *p, wf_terms operand_types, wf_terms result_types,
                       const wf_term *properties, const wf_term *attributes)
{
    wf_check_implied_keys(p, properties, attributes);
    return wf_finish_op(p, WF_FORM_CUSTOM, operand_types, result_types, properties, attributes);
}

weft_op *wf_read_module(wf_parser *p, const wf_term *symbol, const wf_term *attributes)
{
    weft_op *op =
        finish(p, WF_NO_TERMS, WF_NO_TERMS, symbol ? with_name(p, NULL, symbol) : NULL, attributes);
    wf_op_set_syntax(op, symbol);
    if (!wf_body(op))
        wf_region_append(wf_region(op, 0), wf_block_create(p->module));
    return op;
}

const wf_term *wf_read_device_body(wf_parser *p, wf_source_span op_name, wf_source_span bracket)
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
    wf_op_set_syntax(op, symbol);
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

const wf_function_head *wf_read_function_head(wf_parser *p, wf_source_span visibility,
                                              const wf_term *symbol, size_t results,
                                              const wf_term *attributes)
{
    const wf_scope *scope = wf_current_scope(p);
    size_t first = scope->base.arguments, inputs = p->arguments.count - first;
    size_t pairs = p->terms.count - 2 * results;
    for (size_t i = first; i < p->arguments.count; i++) {
        if (!p->arguments.items[i].name.name != !p->arguments.items[first].name.name)
            wf_fail(p, scope->offset, "either all of a function's arguments have names, or none");
        wf_push_term(p, p->arguments.items[i].attributes);
    }
    const wf_term *properties = with(p, NULL, "arg_attrs", take_attribute_list(p, inputs));

    for (size_t i = first; i < p->arguments.count; i++)
        wf_push_term(p, p->arguments.items[i].type);
    for (size_t i = 0; i < results; i++)
        wf_push_term(p, p->terms.items[pairs + 2 * i]);
    wf_source_span span = {scope->offset, scope->offset};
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
    wf_op_set_syntax(op, head->symbol);
    return op;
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

void wf_add_implied_yield(wf_parser *p, weft_region *region)
{
    if (!region->first)
        wf_region_append(region, wf_block_create(p->module));
    weft_block *body = region->first;
    if (body->next || (body->last && wf_has_trait(body->last, WF_IS_TERMINATOR)))
        return;
    weft_op *yield = wf_op_create(wf_at_end(body), &(wf_op_parts){.code = WF_OP_YIELD});
    yield->form = WF_FORM_IMPLICIT;
    yield->offset = wf_current_scope(p)->offset;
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
    wf_add_implied_yield(p, WF_LAST(p->regions));
    return finish(p, operand_types, wf_pop_terms(p, results), properties, attributes);
}
