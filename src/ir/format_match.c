#include "ir/format_match.h"

#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

#define UNKNOWN_COUNT SIZE_MAX

static bool is_int_of_type(const wf_term *attr, const char *type)
{
    int64_t value;
    return wf_int_value(attr, &value) &&
           wf_str_is(wf_text_of(wf_resolve(wf_type_of_attr(attr))), type);
}

static bool can_say(const weft_op *op, const wf_format_step *step, const wf_term *attr)
{
    const char *const *arguments = step->arguments.items;
    switch (step->kind) {
    case WF_STEP_MIXED:
    case WF_STEP_INTS:
        return wf_as(attr, WF_DENSE_ARRAY) &&
               wf_str_is(wf_text_of(wf_resolve(wf_child(wf_resolve(attr), 0))), "i64");
    case WF_STEP_STRING:
    case WF_STEP_NAME:
        return wf_as(attr, WF_STRING) && !wf_resolve(attr)->child_count;
    case WF_STEP_SYMBOL:
        return wf_as(attr, WF_SYMBOL);
    case WF_STEP_CONSTANT:
        return wf_same(wf_type_of_attr(attr), wf_result(op, 0)->type);
    case WF_STEP_INT_AS_READ:
        return wf_syntax(op) && is_int_of_type(attr, "i64");
    case WF_STEP_INT:
        return is_int_of_type(attr, "i64");
    case WF_STEP_ENUM:
        return is_int_of_type(attr, arguments[1]) &&
               (uint64_t)wf_int_or(attr, -1) < step->arguments.count - 2;
    case WF_STEP_FLAG:
        return wf_as(attr, WF_UNIT);
    case WF_STEP_BODY:
        return wf_str_is(wf_dialect_name(attr), arguments[1] + 1) && wf_dialect_body(attr).length &&
               !wf_resolve(attr)->child_count;
    case WF_STEP_ELEMENTS:
        return wf_as(attr, WF_ELEMENTS) &&
               wf_same(wf_type_of_attr(attr), wf_initializer_type(wf_attr(op, arguments[1])));
    default:
        return true;
    }
}

/* An optional part says only a property, so that what was read in the dictionary stays there. */
static bool match_properties(wf_format_match *m)
{
    for (size_t i = 0; i < m->format->steps.count; i++) {
        const wf_format_step *step = &m->format->steps.items[i];
        m->properties[i] = NULL;
        if (!wf_step_reads_property(step))
            continue;
        const wf_term *attr = step->is_optional ? wf_lookup(m->op->properties, wf_step_key(step))
                                                : wf_attr(m->op, wf_step_key(step));
        if (attr && can_say(m->op, step, attr))
            m->properties[i] = attr;
        else if (!step->is_optional)
            return false;
    }
    return true;
}

/* `first` is where the step's operands start, if no list before them has an unknown length. */
static size_t required_count(const wf_format_match *m, const wf_format_step *step, size_t first)
{
    const wf_term *term;
    switch (step->kind) {
    case WF_STEP_VALUES:
    case WF_STEP_INDICES:
        return UNKNOWN_COUNT;
    case WF_STEP_SUBSCRIPTS:
        term = first <= m->op->operand_count ? wf_operand_type(m->op, first - 1) : NULL;
        return wf_as(term, WF_MEMREF_TYPE) ? wf_shape(term).count : m->op->operand_count + 1;
    case WF_STEP_DIMS:
        term = wf_as(wf_attr(m->op, wf_step_key(step)), WF_AFFINE_MAP);
        return term ? wf_affine_map_of(term).dims : m->op->operand_count + 1;
    case WF_STEP_MIXED:
        return wf_count_dynamic(wf_op_ints(m->op, wf_step_key(step)));
    default:
        return 1;
    }
}

static bool match_groups(wf_format_match *m)
{
    const wf_op_format *format = m->format;
    size_t total = m->op->operand_count, required = 0, lists = 0, next = 0;
    WF_EACH (const wf_format_step, step, format->steps) {
        if (!wf_step_reads_operands(step))
            continue;
        size_t count = m->groups[step->group].count = required_count(m, step, required);
        lists += count == UNKNOWN_COUNT;
        required += count == UNKNOWN_COUNT ? 0 : count;
    }
    wf_ints segments = format->has_segments ? wf_op_ints(m->op, WF_SEGMENT_SIZES) : WF_NO_INTS;
    bool has_segments = segments.count && segments.count == format->group_count;
    if (required > total ||
        (format->has_segments && !has_segments && lists > 1 && total > required))
        return false;
    size_t equal_share = lists ? (total - required) / lists : 0;
    for (size_t i = 0; i < format->group_count; i++) {
        wf_operand_group *group = &m->groups[i];
        if (group->count == UNKNOWN_COUNT)
            group->count = has_segments ? (size_t)segments.items[i] : equal_share;
        if (group->count > total - next)
            return false;
        group->first = next;
        next += group->count;
    }
    return next == total;
}

const wf_term *wf_matched_type(const wf_format_match *m, const char *argument)
{
    size_t group = wf_named_group(argument);
    return group == WF_RESULT_GROUP ? wf_result(m->op, 0)->type
                                    : wf_operand_type(m->op, m->groups[group].first);
}

static bool group_has_type(const wf_format_match *m, size_t group, const wf_term *type)
{
    if (group == WF_RESULT_GROUP)
        return wf_same(wf_result(m->op, 0)->type, type);
    for (size_t i = 0; i < m->groups[group].count; i++)
        if (!wf_same(wf_operand_type(m->op, m->groups[group].first + i), type))
            return false;
    return true;
}

static bool has_result_for_each_tensor(const weft_op *op, wf_operand_group group)
{
    size_t count = 0;
    for (size_t i = group.first; i < group.first + group.count; i++) {
        const wf_term *type = wf_operand_type(op, i);
        if (wf_is_tensor(type) &&
            (count == op->result_count || !wf_same(type, wf_result(op, count++)->type)))
            return false;
    }
    return count == op->result_count;
}

static bool step_fits(const wf_format_match *m, const wf_format_step *step)
{
    const weft_op *op = m->op;
    if (wf_step_reads_operands(step)) {
        const wf_term *type = wf_implied_operand_type(wf_module_of(op), step);
        return !type || group_has_type(m, step->group, type);
    }
    switch (step->kind) {
    case WF_STEP_TYPE:
        for (size_t i = 1; i < step->arguments.count; i++) {
            const char *argument = step->arguments.items[i];
            const wf_term *type = wf_derived_type(argument, wf_matched_type(m, wf_step_key(step)));
            if (!group_has_type(m, wf_named_group(argument), type))
                return false;
        }
        return true;
    case WF_STEP_RESULT:
        return wf_str_is(wf_text_of(wf_resolve(wf_result(op, 0)->type)), wf_step_key(step));
    case WF_STEP_TENSORS:
        return has_result_for_each_tensor(op, m->groups[wf_named_group(wf_step_key(step))]);
    case WF_STEP_BRACES:
        return wf_syntax(op);
    case WF_STEP_ARGUMENTS:
        return wf_body(op) && !wf_body(op)->label.length;
    default:
        return true;
    }
}

static bool fits(wf_format_match *m)
{
    const wf_op_format *format = m->format;
    if (wf_region_count(m->op) != format->region_count ||
        (!format->has_any_results && m->op->result_count != format->has_one_result) ||
        !match_properties(m) || !match_groups(m))
        return false;
    WF_EACH (const wf_format_step, step, format->steps)
        if (!step_fits(m, step))
            return false;
    return true;
}

static bool has_all_types(const weft_op *op)
{
    for (size_t i = 0; i < op->operand_count; i++)
        if (!wf_operand(op, i) || !wf_operand_type(op, i))
            return false;
    for (size_t i = 0; i < op->result_count; i++)
        if (!wf_result(op, i)->type)
            return false;
    return true;
}

bool wf_match_format(const weft_op *op, wf_format_match *match)
{
    if (wf_successor_count(op) || !has_all_types(op) ||
        (op->properties && !wf_as(op->properties, WF_DICTIONARY)))
        return false;
    match->op = op;
    for (match->format = op->name->format; match->format;
         match->format = match->format->alternative)
        if (fits(match))
            return true;
    return false;
}
