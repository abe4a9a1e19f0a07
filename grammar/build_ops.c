/* Putting an op together from the parts on the stacks, whatever its form. */
#include "grammar/build.h"
#include "ir/attr.h"

enum {
    MOST_RESULTS = 1 << 16 /* in one %name:count, whose values cost memory that its text does not */
};

static wf_value_name read_definition(wf_parser *p, wf_source_span span)
{
    wf_value_name name = wf_read_value_name(p, span);
    if (name.numbered)
        wf_fail(p, span.begin, "a name that is being defined takes no result number");
    return name;
}

void wf_push_result(wf_parser *p, wf_source_span span, const wf_source_span *count)
{
    wf_value_name name = read_definition(p, span);
    if (count) {
        int64_t number = wf_read_int(p, *count);
        if (number < 1 || number > MOST_RESULTS)
            wf_fail(p, count->begin, "a name may stand for 1 to %d results", MOST_RESULTS);
        name.number = (uint32_t)number;
        name.numbered = true;
    }
    WF_PUSH(p->scratch, p->results, name);
}

void wf_push_operand(wf_parser *p, wf_source_span span)
{
    wf_value_name name = wf_read_value_name(p, span);
    WF_PUSH(p->scratch, p->operands, name);
}

void wf_push_argument(wf_parser *p, wf_source_span span, const wf_term *type,
                      const wf_term *attributes, const wf_term *location)
{
    wf_argument argument = {
        .name.offset = span.begin, .type = type, .attributes = attributes, .location = location};
    if (p->text[span.begin] == '%')
        argument.name = read_definition(p, span);
    WF_PUSH(p->scratch, p->arguments, argument);
}

void wf_begin_op(wf_parser *p, wf_source_span name)
{
    wf_scope *scope = wf_current_scope(p);
    scope->name = wf_op_name_get(p->module, wf_span_text(p, name));
    scope->offset = name.begin;
}

void wf_begin_generic_op(wf_parser *p, wf_source_span quoted)
{
    wf_begin_op(p, (wf_source_span){quoted.begin + 1, quoted.end - 1});
    wf_scope *scope = wf_current_scope(p);
    wf_str name = scope->name->spelled;
    scope->offset = quoted.begin;
    if (!name.length)
        wf_fail(p, quoted.begin, "an op needs a name");
    if (scope->name->full != name.data)
        wf_fail(p, quoted.begin, "the generic form needs the full name, \"%s\"", scope->name->full);
    if (scope->name->has_escapes) {
        /* Escapes must not hide an op that weft knows. */
        wf_str plain = wf_unquote(p->module, wf_span_text(p, quoted));
        if (wf_str_is_identifier(plain) && wf_str_find(plain, ".") < plain.length)
            scope->name = wf_op_name_get(p->module, plain);
    }
}

size_t wf_operand_count(const wf_parser *p)
{
    return p->operands.count - wf_current_scope(p)->base.operands;
}

size_t wf_named_result_count(const wf_parser *p)
{
    size_t count = 0;
    for (size_t i = wf_current_scope(p)->base.results; i < p->results.count; i++)
        count += p->results.items[i].numbered ? p->results.items[i].number : 1;
    return count;
}

static void name_results(wf_parser *p, weft_op *op)
{
    weft_value *group = wf_result(op, 0);
    for (size_t i = wf_current_scope(p)->base.results; i < p->results.count; i++) {
        const wf_value_name *name = &p->results.items[i];
        uint32_t count = name->numbered ? name->number : 1;
        for (uint32_t j = 0; j < count; j++) {
            group[j].offset = name->offset;
            group[j].group_index = j & WF_MAX_GROUP_INDEX;
            group[j].is_grouped = name->numbered;
        }
        wf_define_values(p, name->name, group, count);
        group += count;
    }
}

weft_op *wf_finish_op(wf_parser *p, wf_form form, wf_terms operand_types, wf_terms result_types,
                      const wf_term *properties, const wf_term *attributes)
{
    const wf_scope *scope = wf_current_scope(p);
    const wf_marks *base = &scope->base;
    size_t named = wf_named_result_count(p);
    if (named && named != result_types.count)
        wf_fail(p, p->results.items[base->results].offset,
                "the op has %zu result%s, but %zu %s named", result_types.count,
                wf_plural((int64_t)result_types.count), named, named == 1 ? "is" : "are");
    /* Only an opaque op's results are not paid for by a type each. */
    p->untyped_results += result_types.items ? 0 : named;
    if (p->untyped_results > (size_t)p->length + MOST_RESULTS)
        wf_fail(p, scope->offset, "the ops name more results than the input has bytes");

    weft_op *op = wf_op_allocate(scope->name, form, operand_types.count, result_types.count);
    op->offset = scope->offset;
    op->properties = properties;
    op->attributes = attributes;
    for (size_t i = 0; i < operand_types.count; i++)
        wf_resolve_use(p, wf_use_at(op, i), &p->operands.items[base->operands + i],
                       operand_types.items ? operand_types.items[i] : NULL);
    for (size_t i = 0; result_types.items && i < result_types.count; i++)
        wf_result(op, i)->type = result_types.items[i];
    if (p->regions.count > base->regions)
        wf_op_set_regions(op, p->regions.items + base->regions, p->regions.count - base->regions);
    if (p->successors.count > base->successors)
        wf_op_set_successors(op, p->successors.items + base->successors,
                             p->successors.count - base->successors);
    wf_op_move(op, wf_at_end(wf_current_block(p)));
    name_results(p, op);
    wf_reset_stacks(p);
    wf_source_release(p->source, scope->offset);
    return op;
}

void wf_check_operand_types(wf_parser *p, size_t operands, size_t types)
{
    if (types != operands)
        wf_fail(p, wf_current_scope(p)->offset, "the op has %zu operand%s, but %zu operand type%s",
                operands, wf_plural((int64_t)operands), types, wf_plural((int64_t)types));
}

weft_op *wf_read_generic_op(wf_parser *p, const wf_term *properties, const wf_term *attributes,
                            wf_signature signature)
{
    wf_check_operand_types(p, wf_operand_count(p), signature.inputs);
    wf_terms results = wf_pop_terms(p, signature.results);
    return wf_finish_op(p, WF_FORM_GENERIC, wf_pop_terms(p, signature.inputs), results, properties,
                        attributes);
}
