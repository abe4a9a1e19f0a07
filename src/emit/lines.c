/* Statements, and the scalars of a function on buffers. A scalar is an expression that is printed
 * where it is used, unless it comes from memory or from control flow. */
#include "emit/emitter.h"

#include "emit/names.h"
#include "ir/module.h"

wf_c_statement *wf_add_line(wf_c_emitter *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = wf_vformat(e->arena, format, arguments);
    va_end(arguments);
    WF_PUSH(e->arena, e->into->all, (wf_c_statement){e->depth, .text = text});
    return &WF_LAST(e->into->all);
}

void wf_emit_c_wait(wf_c_emitter *e, int64_t pending)
{
    wf_c_statement *wait = wf_add_line(e, "weft_wait(&queue, %s);",
                                       wf_hole(e->arena, wf_min(pending, e->device->dma_depth)));
    wait->is_step = wait->is_for_queue = true;
}

const char *wf_c_text(wf_c_emitter *e, const wf_scalar *node)
{
    if (wf_is_constant(node) && node->type == WF_INDEX && node->low >= 0)
        return wf_hole(e->arena, node->low);
    wf_c_scope scope = {.text = {.arena = e->arena}};
    e->printer.used_symbols = &e->into->used;
    wf_start_printing(&e->printer, &node, 1);
    const char *text = wf_print_scalar(&e->printer, &scope, node);
    for (wf_str lines = wf_text_str(&scope.text); lines.length;) {
        wf_str line = wf_str_split(&lines, '\n');
        wf_add_line(e, "%.*s", WF_STR_ARG(line));
    }
    return text;
}

const char *wf_c_operand(wf_c_emitter *e, const wf_scalar *node)
{
    const char *text = wf_c_text(e, node);
    return node->count ? wf_format(e->arena, "(%s)", text) : text;
}

const char *wf_variable_name(wf_c_emitter *e, const weft_value *value)
{
    return wf_c_name(&e->variables, "v_", wf_name_of(value));
}

const wf_scalar *wf_c_scalar_of(wf_c_emitter *e, const weft_value *value)
{
    const wf_scalar *scalar = wf_element_at(&e->scalars, value, NULL);
    if (!e->scalars.stuck)
        return scalar;
    wf_op_error(e->scalars.stuck, "cannot emit C: '%s' %s", e->scalars.stuck->name->full,
                e->scalars.why);
    return NULL;
}

const char *wf_bind_variable(wf_c_emitter *e, const weft_value *value)
{
    wf_number_type type;
    wf_number_type_of(value->type, &type);
    const char *name = wf_variable_name(e, value);
    wf_bind_scalar(&e->scalars, value,
                   wf_symbol(&e->pool, type, name, wf_facts_of(type).low, wf_facts_of(type).high));
    return name;
}
