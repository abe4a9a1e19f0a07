/* Prints a custom form from its format. */
#include "ir/attr.h"
#include "ir/printer.h"

typedef struct formatter {
    wf_printer *p;
    const wf_format_match *match;
    size_t next_region;
    bool entry_is_implied;
} formatter;

/* Which of the op's dictionaries a step prints, less the entries that other steps print. */
static wf_extras extras_of(const formatter *f, const wf_format_step *step, const char **implied)
{
    const wf_op_format *format = f->match->format;
    const char **next = implied;
    for (size_t i = 0; i < format->steps.count; i++)
        if (f->match->properties[i])
            *next++ = wf_step_key(&format->steps.items[i]);
    if (format->has_segments)
        *next++ = WF_SEGMENT_SIZES;
    *next = NULL;
    bool of_properties = step->kind == WF_STEP_PROPERTIES;
    return (wf_extras){of_properties || !format->has_properties ? f->match->op->properties : NULL,
                       of_properties ? NULL : f->match->op->attributes, implied};
}

static void print_dictionary(const formatter *f, const wf_format_step *step)
{
    const char *implied[WF_MAX_FORMAT_STEPS + 2];
    wf_extras extras = extras_of(f, step, implied);
    if (step->kind != WF_STEP_PROPERTIES)
        wf_print_extras(f->p, " {", extras);
    else if (wf_has_extras(extras))
        wf_print_extras(f->p, "{", extras);
    else
        wf_put(&f->p->writer.text, "{}");
}

static bool has_content(const formatter *f, size_t index)
{
    const wf_format_step *step = &f->match->format->steps.items[index];
    const weft_op *op = f->match->op;
    const char *implied[WF_MAX_FORMAT_STEPS + 2];
    if (wf_step_reads_property(step))
        return f->match->properties[index];
    if (wf_step_reads_operands(step))
        return f->match->groups[step->group].count;
    if (step->kind == WF_STEP_ATTRS)
        return wf_has_extras(extras_of(f, step, implied));
    return (step->kind == WF_STEP_RESULTS && op->result_count) ||
           (step->kind == WF_STEP_REGION && wf_region(op, f->next_region)->first);
}

/* [1, %i, 2], where each dynamic item is the next operand of the group, if there is a group. */
static void print_list(const formatter *f, wf_ints items, const wf_operand_group *group)
{
    size_t next = group ? group->first : 0;
    wf_put_char(&f->p->writer.text, '[');
    for (size_t i = 0; i < items.count; i++) {
        wf_put(&f->p->writer.text, i ? ", " : "");
        if (group && items.items[i] == WF_UNKNOWN)
            wf_print_use(f->p, wf_use_at(f->match->op, next++));
        else
            wf_put_int(&f->p->writer.text, items.items[i]);
    }
    wf_put_char(&f->p->writer.text, ']');
}

static void print_property(const formatter *f, const wf_format_step *step, const wf_term *attr)
{
    wf_text *out = &f->p->writer.text;
    const wf_term *plain = wf_resolve(attr);
    switch (step->kind) {
    case WF_STEP_MIXED:
        print_list(f, wf_ints_of(plain), &f->match->groups[step->group]);
        break;
    case WF_STEP_INTS:
        print_list(f, wf_ints_of(plain), NULL);
        break;
    case WF_STEP_STRING:
    case WF_STEP_SYMBOL:
        wf_put_term(out, plain);
        break;
    case WF_STEP_NAME:
        wf_print_symbol_name(f->p, f->match->op, wf_string_value(attr));
        break;
    case WF_STEP_INT:
    case WF_STEP_INT_AS_READ:
        wf_put_str(out, wf_number_text(attr));
        break;
    case WF_STEP_ENUM:
        wf_put(out, step->arguments.items[2 + wf_int_or(attr, 0)]);
        break;
    case WF_STEP_FLAG:
        wf_put(out, step->arguments.items[1]);
        break;
    case WF_STEP_BODY:
        wf_put_str(out, wf_str_slice(wf_text_of(plain), wf_str_find(wf_text_of(plain), "<"),
                                     wf_text_of(plain).length));
        break;
    case WF_STEP_ELEMENTS:
        wf_put_str(out, wf_str_slice(wf_text_of(plain), 0,
                                     wf_text_of(plain).length - WF_STR(" : \0").length));
        break;
    default:
        wf_print_term(f->p, attr);
    }
}

static void print_part(formatter *f, const wf_format_step *step)
{
    wf_printer *p = f->p;
    const weft_op *op = f->match->op;
    wf_operand_group group;
    switch (step->kind) {
    case WF_STEP_TEXT:
        wf_put_str(&p->writer.text, step->text);
        break;
    case WF_STEP_TYPE:
        wf_print_term(p, wf_matched_type(f->match, wf_step_key(step)));
        break;
    case WF_STEP_TYPES:
        group = f->match->groups[wf_named_group(wf_step_key(step))];
        wf_print_operand_types(p, op, group.first, group.first + group.count);
        break;
    case WF_STEP_RESULTS:
        wf_print_result_types(p, op, step->arguments.count && !wf_syntax(op));
        break;
    case WF_STEP_SIGNATURE:
        wf_print_signature(p, op);
        break;
    case WF_STEP_PROPERTIES:
    case WF_STEP_ATTRS:
    case WF_STEP_KEYWORD_ATTRS:
        print_dictionary(f, step);
        break;
    case WF_STEP_BRACES:
        wf_print_term(p, wf_syntax(op));
        break;
    case WF_STEP_ARGUMENTS:
        wf_print_arguments(p, wf_body(op));
        f->entry_is_implied = true;
        break;
    case WF_STEP_REGION:
        p->print_region(p, wf_region(op, f->next_region++),
                        (f->entry_is_implied ? WF_IMPLIES_ENTRY : 0) |
                            (step->arguments.count ? WF_IMPLIES_YIELD : 0));
        break;
    default:
        break;
    }
}

void wf_print_formatted(wf_printer *p, const wf_format_match *match)
{
    formatter f = {.p = p, .match = match};
    for (size_t i = 0; i < match->format->steps.count; i++) {
        const wf_format_step *step = &match->format->steps.items[i];
        if (step->kind == WF_STEP_OPTIONAL) {
            size_t inner = i + 1;
            while (inner < step->end && !has_content(&f, inner))
                inner++;
            i = inner < step->end ? i : step->end - 1;
        } else if (wf_step_reads_property(step)) {
            print_property(&f, step, match->properties[i]);
        } else if (wf_step_reads_operands(step)) {
            wf_operand_group group = match->groups[step->group];
            wf_print_operands(p, match->op, group.first, group.first + group.count);
        } else {
            print_part(&f, step);
        }
    }
}
