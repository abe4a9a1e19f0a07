/* What ops and values are called in reports. */
#include "report/gather.h"

#include "buffer/effects.h"
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/names.h"

wf_str wf_keep_text(const wf_gatherer *g, wf_str text)
{
    return (wf_str){wf_str_c(g->lasting, text), text.length};
}

static void put_sides(wf_text *text, const wf_buffers *buffers, const weft_op *copy)
{
    wf_copy_part part = wf_copy_part_of(buffers, copy, 0);
    wf_put_value(text, part.source.value);
    wf_put(text, " -> ");
    wf_put_value(text, part.target.value);
    if (wf_copy_part_count(copy) > 1)
        wf_putf(text, " and %zu more", wf_copy_part_count(copy) - 1);
}

static void put_op(wf_text *text, const wf_buffers *buffers, const weft_op *op)
{
    if (wf_is_copy(op)) {
        put_sides(text, buffers, op);
        return;
    }
    switch (wf_code(op)) {
    case WF_OP_COMPUTE:
        wf_put_str(text, wf_string_value(wf_compute_kernel(op)));
        break;
    case WF_OP_ALLOC:
        wf_put(text, "alloc of ");
        wf_put_value(text, wf_result(op, 0));
        break;
    case WF_OP_DEALLOC:
        wf_put(text, "dealloc of ");
        wf_put_value(text, wf_operand(op, 0));
        break;
    case WF_OP_CALL:
        wf_put(text, "call of @");
        wf_put_str(text, wf_callee_name(op));
        break;
    case WF_OP_YIELD:
        wf_put(text, wf_code(wf_parent(op)) == WF_OP_FOR ? "the end of a trip" : op->name->full);
        break;
    case WF_OP_FUNC:
        wf_put(text, "entry");
        break;
    default:
        wf_put_str(text, op->name->spelled);
    }
}

wf_report_label wf_label_of_op(wf_gatherer *g, const weft_op *op)
{
    if (!op)
        return (wf_report_label){0};
    g->draft.length = 0;
    put_op(&g->draft, g->buffers, op);
    /* A terminator that the text leaves out has no line of its own. */
    uint32_t line = wf_op_line(op->form == WF_FORM_IMPLICIT ? wf_parent(op) : op);
    return (wf_report_label){wf_keep_text(g, wf_text_str(&g->draft)), line};
}

wf_report_label wf_label_of_value(wf_gatherer *g, const weft_value *value)
{
    wf_source *source = g->buffers->module->source;
    uint32_t line = wf_op_line(wf_defining_op(value));
    if (!wf_value_op(value) && source && value->offset != WF_NOWHERE)
        line = wf_source_position(source, value->offset).line;
    g->draft.length = 0;
    wf_put_value(&g->draft, value);
    return (wf_report_label){wf_keep_text(g, wf_text_str(&g->draft)), line};
}

void wf_add_at_peak(const wf_gatherer *g, wf_function_report *f, wf_report_label label,
                    int64_t bytes)
{
    if (bytes > 0)
        WF_PUSH(g->lasting, f->at_peak,
                (wf_holder){.label = label, .start = (int64_t)f->at_peak.count, .bytes = bytes});
}
