/* Float and dense attributes. They are made by parsing their text, so the parser's checks hold. */
#include "api/terms.h"
#include "grammar/parse.h"
#include "ir/attr.h"
#include "ir/elements.h"
#include "ir/floats.h"
#include "ir/type.h"

/* The elements of a dense attribute: one of the arrays is NULL. */
typedef struct numbers {
    const int64_t *ints;
    const double *floats;
    size_t count;
} numbers;

static bool is_integer(const wf_term *type)
{
    const wf_term *integer = wf_as(type, WF_INTEGER_TYPE);
    return wf_as(type, WF_INDEX_TYPE) || (integer && wf_int_at(integer, 0) <= 64);
}

/* Parses the text with ": type" after it, and closes its arena. */
static const weft_attr *finish(wf_text *text, const wf_term *type)
{
    wf_put(text, " : ");
    wf_put_term(text, type);
    weft_module *module = type->module;
    const wf_term *attr = NULL;
    if (text->length <= WF_MAX_SOURCE_BYTES)
        attr = wf_parse_term(module, wf_source_copy(text->arena, "<text>", wf_text_str(text)));
    else
        wf_complain(&module->context->reporter, "the attribute would print as 2 GiB or more");
    wf_arena_close(text->arena);
    wf_record(module->context, attr ? WEFT_OK : WEFT_ERROR_USAGE);
    return (const weft_attr *)attr;
}

const weft_attr *weft_attr_float(const weft_type *type, double value)
{
    const wf_term *term = wf_term_of(type);
    if (!term || !wf_check_term(term->module, __func__, term))
        return NULL;
    weft_context *context = term->module->context;
    if (!wf_is_common_float(term)) {
        wf_misuse(context, __func__, "the type is not f64, f32, f16 or bf16");
        return NULL;
    }
    WF_GUARD(guard, context, NULL);
    wf_text text = {.arena = wf_scratch_open(&context->heap)};
    wf_put_float(&text, term, value);
    const weft_attr *attr = finish(&text, term);
    wf_guard_leave(&guard);
    return attr;
}

bool weft_attr_as_float(const weft_attr *attr, double *value)
{
    const wf_term *term = wf_resolve(wf_term_of(attr));
    int64_t integer;
    if (!term || !value)
        return false;
    if (term->kind == WF_INTEGER && wf_int_value(term, &integer)) {
        *value = (double)integer;
        return true;
    }
    if (term->kind != WF_FLOAT)
        return false;
    WF_GUARD(guard, term->module->context, false);
    wf_arena *scratch = wf_scratch_open(wf_module_heap(term->module));
    bool read = wf_parse_float(scratch, wf_number_text(term), wf_child(term, 0), value);
    wf_arena_close(scratch);
    wf_guard_leave(&guard);
    return read;
}

static void put_element(wf_text *text, const wf_term *type, numbers all, size_t index)
{
    if (all.floats)
        wf_put_float(text, wf_element_type(type), all.floats[index]);
    else if (all.ints)
        wf_put_int(text, all.ints[index]);
}

/* The list for one dim, from element *next on. The recursion is bounded by WF_MAX_RANK. */
static void put_list(wf_text *text, const wf_term *type, size_t dim, numbers all, size_t *next)
{
    wf_ints shape = wf_shape(type);
    if (dim == shape.count) {
        put_element(text, type, all, (*next)++);
        return;
    }
    wf_put_char(text, '[');
    for (int64_t i = 0; i < shape.items[dim]; i++) {
        wf_put(text, i ? ", " : "");
        put_list(text, type, dim + 1, all, next);
    }
    wf_put_char(text, ']');
}

static bool check_dense(const char *caller, const wf_term *type, numbers all, bool wants_floats)
{
    weft_context *context = type->module->context;
    if (!wf_check_term(type->module, caller, type) ||
        !wf_check_array(context, caller, wants_floats ? (const void *)all.floats : all.ints,
                        all.count, "the list"))
        return false;
    if (!wf_is_tensor(type) || !wf_has_static_shape(type))
        return wf_misuse(context, caller, "the type is not a tensor of a static shape");
    const wf_term *element = wf_element_type(type);
    if (wants_floats ? !wf_is_common_float(element) : !is_integer(element))
        return wf_misuse(context, caller, "the tensor's elements are not %s",
                         wants_floats ? "f64, f32, f16 or bf16" : "integers of 64 bits or fewer");
    return all.count == 1 || (int64_t)all.count == wf_element_count(type) ||
           wf_misuse(context, caller, "the list has neither one item nor one for each element");
}

static const weft_attr *make_dense(const char *caller, const wf_term *type, numbers all,
                                   bool wants_floats)
{
    if (!type || !check_dense(caller, type, all, wants_floats))
        return NULL;
    WF_GUARD(guard, type->module->context, NULL);
    wf_text text = {.arena = wf_scratch_open(wf_module_heap(type->module))};
    wf_put(&text, "dense<");
    if (all.count == 1)
        put_element(&text, type, all, 0);
    else if (all.count)
        put_list(&text, type, 0, all, &(size_t){0});
    wf_put_char(&text, '>');
    const weft_attr *attr = finish(&text, type);
    wf_guard_leave(&guard);
    return attr;
}

const weft_attr *weft_attr_dense_ints(const weft_type *type, const int64_t *values, size_t count)
{
    return make_dense(__func__, wf_term_of(type), (numbers){values, NULL, count}, false);
}

const weft_attr *weft_attr_dense_floats(const weft_type *type, const double *values, size_t count)
{
    return make_dense(__func__, wf_term_of(type), (numbers){NULL, values, count}, true);
}

const weft_type *weft_attr_dense_type(const weft_attr *attr)
{
    const wf_term *term = wf_as(wf_term_of(attr), WF_ELEMENTS);
    if (!term || wf_str_starts(wf_text_of(term), "dense_") ||
        !wf_str_starts(wf_text_of(term), "dense"))
        return NULL;
    return wf_has_static_shape(wf_child(term, 0)) ? (const weft_type *)wf_child(term, 0) : NULL;
}

bool weft_attr_as_dense_ints(const weft_attr *attr, int64_t *values, size_t count)
{
    return values && wf_read_ints(wf_term_of(attr), values, count);
}

bool weft_attr_as_dense_floats(const weft_attr *attr, double *values, size_t count)
{
    if (!attr || !values)
        return false;
    WF_GUARD(guard, wf_term_of(attr)->module->context, false);
    bool read = wf_read_floats(wf_term_of(attr), values, count);
    wf_guard_leave(&guard);
    return read;
}
