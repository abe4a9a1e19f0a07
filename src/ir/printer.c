#include "ir/printer.h"

#include "ir/attr.h"
#include "ir/names.h"

void wf_print_term(wf_printer *p, const wf_term *term)
{
    if (!term)
        wf_put(&p->writer.text, "<<unknown type>>");
    else if (p->options.local_scope)
        wf_put_expanded(&p->writer.text, term);
    else
        wf_put_term(&p->writer.text, term);
}

void wf_print_location(wf_printer *p, const wf_term *place)
{
    if (!place)
        return;
    wf_put(&p->writer.text, " loc(");
    if (p->options.local_scope)
        wf_put_expanded_place(&p->writer.text, place);
    else
        wf_put_place(&p->writer.text, place);
    wf_put_char(&p->writer.text, ')');
}

void wf_print_use(wf_printer *p, const wf_use *use)
{
    if (!use->value) {
        wf_put(&p->writer.text, "<<no value>>");
    } else if (use->omits_zero || use->spells_zero) {
        wf_put_char(&p->writer.text, '%');
        wf_put_str(&p->writer.text, wf_name_of(use->value));
        wf_put(&p->writer.text, use->spells_zero ? "#0" : "");
    } else {
        wf_put_value(&p->writer.text, use->value);
    }
}

void wf_print_operands(wf_printer *p, const weft_op *op, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        if (i > first)
            wf_put(&p->writer.text, ", ");
        wf_print_use(p, wf_use_at(op, i));
    }
}

void wf_print_operand_types(wf_printer *p, const weft_op *op, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        if (i > first)
            wf_put(&p->writer.text, ", ");
        wf_print_term(p, wf_operand(op, i) ? wf_operand_type(op, i) : NULL);
    }
}

void wf_print_result_types(wf_printer *p, const weft_op *op, bool always_parenthesized)
{
    if (!always_parenthesized && op->result_count == 1 &&
        !wf_as(wf_result(op, 0)->type, WF_FUNCTION_TYPE)) {
        wf_print_term(p, wf_result(op, 0)->type);
        return;
    }
    wf_put_char(&p->writer.text, '(');
    for (size_t i = 0; i < op->result_count; i++) {
        if (i)
            wf_put(&p->writer.text, ", ");
        wf_print_term(p, wf_result(op, i)->type);
    }
    wf_put_char(&p->writer.text, ')');
}

void wf_print_signature(wf_printer *p, const weft_op *op)
{
    wf_put_char(&p->writer.text, '(');
    wf_print_operand_types(p, op, 0, op->operand_count);
    wf_put(&p->writer.text, ") -> ");
    wf_print_result_types(p, op, false);
}

void wf_print_arguments(wf_printer *p, const weft_block *block)
{
    for (size_t i = 0; i < block->arguments.count; i++) {
        const weft_value *argument = block->arguments.items[i];
        wf_put(&p->writer.text, i ? ", " : "");
        wf_put_value(&p->writer.text, argument);
        wf_put(&p->writer.text, ": ");
        wf_print_term(p, argument->type);
        wf_print_location(p, wf_as_argument(argument)->location);
    }
}

void wf_print_symbol_name(wf_printer *p, const weft_op *op, wf_str name)
{
    if (wf_as(wf_syntax(op), WF_SYMBOL) && wf_str_equal(wf_symbol_name(wf_syntax(op), 0), name))
        wf_put_term(&p->writer.text, wf_syntax(op));
    else
        wf_put_symbol(&p->writer.text, name);
}

static bool is_implied(const wf_term *entry, const char *const *implied)
{
    for (; implied && *implied; implied++)
        if (wf_str_is(wf_entry_key(entry), *implied))
            return true;
    return false;
}

/* The next entry to print, from *index on, counting through both dictionaries. NULL at the end. */
static const wf_term *next_extra(wf_extras extras, size_t *index)
{
    wf_terms first = wf_entries(extras.properties), second = wf_entries(extras.attributes);
    while (*index < first.count + second.count) {
        size_t i = (*index)++;
        const wf_term *entry = i < first.count ? first.items[i] : second.items[i - first.count];
        if (!is_implied(entry, extras.implied))
            return entry;
    }
    return NULL;
}

bool wf_has_extras(wf_extras extras)
{
    size_t index = 0;
    return next_extra(extras, &index);
}

void wf_print_extras(wf_printer *p, const char *open, wf_extras extras)
{
    size_t index = 0, count = 0;
    for (const wf_term *entry; (entry = next_extra(extras, &index)); count++) {
        wf_put(&p->writer.text, count ? ", " : open);
        wf_print_term(p, entry);
    }
    if (count)
        wf_put_char(&p->writer.text, '}');
}
