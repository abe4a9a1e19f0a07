#include "ir/format.h"

#include "ir/type.h"

static const struct {
    const char *name;
    size_t least_arguments;
} directives[] = {
#define X(kind, name, arguments) {name, arguments},
    WF_DIRECTIVES(X)
#undef X
};

typedef struct compiler {
    wf_arena *arena;
    wf_op_format *format;
    wf_str rest;
    WF_VEC(size_t) open; /* the optional steps that have not been closed */
} compiler;

static wf_str take(compiler *c, size_t length)
{
    wf_str taken = wf_str_slice(c->rest, 0, length);
    c->rest = wf_str_slice(c->rest, length, c->rest.length);
    return taken;
}

/* What follows a $: a word, or else one character. */
static wf_str take_directive_name(compiler *c)
{
    size_t length = 0;
    take(c, 1);
    while (wf_is_letter(c->rest.data[length]) || c->rest.data[length] == '_')
        length++;
    return take(c, length || !c->rest.length ? length : 1);
}

static void take_arguments(compiler *c, wf_format_step *step)
{
    if (!wf_str_starts(c->rest, "<"))
        return;
    take(c, 1);
    for (wf_str list = wf_str_split(&c->rest, '>'); list.length;) {
        const char *argument = wf_str_c(c->arena, wf_str_split(&list, ','));
        WF_PUSH(c->arena, step->arguments, argument);
    }
}

static bool count_parts(wf_op_format *format, wf_format_step *step)
{
    if (wf_step_reads_operands(step))
        step->group = format->group_count++;
    format->region_count += step->kind == WF_STEP_REGION;
    format->has_properties |= step->kind == WF_STEP_PROPERTIES;
    format->has_one_result |= step->kind == WF_STEP_RESULT || step->kind == WF_STEP_CONSTANT;
    format->has_any_results |= step->kind == WF_STEP_RESULTS || step->kind == WF_STEP_SIGNATURE ||
                               step->kind == WF_STEP_TENSORS;
    if (step->kind != WF_STEP_TYPE && step->kind != WF_STEP_TYPES && step->kind != WF_STEP_TENSORS)
        return format->group_count <= WF_MAX_FORMAT_GROUPS;
    WF_EACH (const char *, argument, step->arguments) {
        size_t group = wf_named_group(*argument);
        if (group == WF_RESULT_GROUP && step->kind == WF_STEP_TYPE)
            format->has_one_result = true;
        else if (group >= format->group_count)
            return false;
    }
    return true;
}

static bool add_directive(compiler *c, wf_str name)
{
    size_t kind = 0;
    while (kind < WF_COUNT_OF(directives) && !wf_str_is(name, directives[kind].name))
        kind++;
    if (kind == WF_COUNT_OF(directives))
        return false;
    wf_format_step step = {.kind = (wf_directive)kind, .is_optional = c->open.count > 0};
    if (step.kind == WF_STEP_OPTIONAL)
        WF_PUSH(c->arena, c->open, c->format->steps.count);
    else
        take_arguments(c, &step);
    if (step.arguments.count < directives[kind].least_arguments || !count_parts(c->format, &step))
        return false;
    WF_PUSH(c->arena, c->format->steps, step);
    return true;
}

static bool compile_directive(compiler *c)
{
    wf_op_format *format = c->format;
    wf_str name = take_directive_name(c);
    if (wf_str_is(name, "]") && c->open.count) {
        format->steps.items[c->open.items[--c->open.count]].end = format->steps.count;
    } else if (wf_str_is(name, "|") && !c->open.count) {
        format->alternative = c->format = WF_NEW(c->arena, wf_op_format);
        c->format->is_custom_only = format->is_custom_only;
    } else if (wf_str_is(name, "segments")) {
        format->has_segments = true;
    } else if (wf_str_is(name, "custom_only")) {
        format->is_custom_only = true;
    } else {
        return add_directive(c, name);
    }
    return true;
}

const wf_op_format *wf_compile_format(wf_arena *arena, const char *text)
{
    wf_op_format *first = WF_NEW(arena, wf_op_format);
    compiler c = {.arena = arena, .format = first, .rest = wf_str_of(text)};
    while (c.rest.length) {
        wf_str literal = take(&c, wf_str_find(c.rest, "$"));
        if (literal.length)
            WF_PUSH(arena, c.format->steps,
                    (wf_format_step){.kind = WF_STEP_TEXT, .text = literal});
        else if (!compile_directive(&c))
            return NULL;
        if (c.format->steps.count > WF_MAX_FORMAT_STEPS)
            return NULL;
    }
    return c.open.count ? NULL : first;
}

size_t wf_named_group(const char *argument)
{
    char name = argument[*argument == 'e' || *argument == 'b'];
    return name == 'r' ? WF_RESULT_GROUP : (size_t)(name - '0');
}

const wf_term *wf_derived_type(const char *argument, const wf_term *type)
{
    if (*argument != 'e' && *argument != 'b')
        return type;
    bool is_shaped = wf_is_tensor(type) || wf_is_memref(type) || wf_as(type, WF_VECTOR_TYPE);
    if (*argument == 'e')
        return is_shaped ? wf_element_type(type) : NULL;
    /* Only its dialect knows the booleans of a type such as a tile. */
    if (wf_as(type, WF_TILE_TYPE) || wf_as(type, WF_DIALECT_TYPE))
        return NULL;
    const wf_term *bit = wf_scalar_type(type->module, WF_STR("i1"));
    return is_shaped ? wf_term_with_child(wf_resolve(type), 0, bit) : bit;
}

const wf_term *wf_implied_operand_type(weft_module *module, const wf_format_step *step)
{
    if (step->kind == WF_STEP_VALUE || step->kind == WF_STEP_VALUES)
        return NULL;
    return wf_scalar_type(module, step->kind == WF_STEP_BOOL ? WF_STR("i1") : WF_STR("index"));
}

const wf_term *wf_initializer_type(const wf_term *memref)
{
    if (!wf_as(memref, WF_MEMREF_TYPE))
        return NULL;
    return wf_shaped_type(memref->module, WF_TENSOR_TYPE, wf_shape(memref),
                          WF_TERMS(wf_element_type(memref)));
}
