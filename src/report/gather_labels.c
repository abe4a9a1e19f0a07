/* What ops and values are called in reports. */
#include "report/gather.h"

#include "dialect/weft.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/names.h"

wf_str wf_keep_text(const wf_gatherer *g, wf_str text)
{
    return (wf_str){wf_str_c(g->lasting, text), text.length};
}

static void put_sides(wf_text *text, const weft_op *copy)
{
    wf_put_value(text, wf_operand(copy, 0));
    wf_put(text, " -> ");
    wf_put_value(text, wf_operand(copy, 1));
    if (copy->operand_count > 2)
        wf_putf(text, " and %u more", copy->operand_count - 2);
}

static void put_op(wf_text *text, const weft_op *op)
{
    if (wf_has_trait(op, WF_IS_COPY)) {
        put_sides(text, op);
        return;
    }
    switch (wf_code(op)) {
    case WF_OP_COMPUTE:
        wf_put_str(text, wf_string_value(wf_compute_kernel(op)));
        break;
    case WF_OP_ALLOC:
        wf_put(text, "alloc of ");
        wf_put_value(text, op->results);
        break;
    case WF_OP_DEALLOC:
        wf_put(text, "dealloc of ");
        wf_put_value(text, wf_operand(op, 0));
        break;
    case WF_OP_CALL:
        wf_put(text, "call of @");
        wf_put_str(text, wf_callee_name(op));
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
    put_op(&g->draft, op);
    /* A terminator that the text leaves out has no line of its own. */
    uint32_t line = wf_op_line(op->form == WF_FORM_IMPLICIT ? wf_parent(op) : op);
    return (wf_report_label){wf_keep_text(g, wf_text_str(&g->draft)), line};
}

wf_report_label wf_label_of_value(wf_gatherer *g, const weft_value *value)
{
    wf_source *source = g->buffers->module->source;
    uint32_t line = wf_op_line(wf_defining_op(value));
    if (!value->op && source && value->offset != WF_NOWHERE)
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
