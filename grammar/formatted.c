/* Reads a custom form by following its format (ir/format.h). Types and attributes are read as
 * pieces. At a region the grammar takes over, and then comes back here for the rest. */
#include "grammar/build.h"
#include "ir/attr.h"
#include "ir/format_match.h"
#include "ir/type.h"

typedef struct wf_formatted {
    const wf_op_format *format;
    size_t next_step;
    uint32_t at; /* past all that has been read */
    wf_operand_group groups[WF_MAX_FORMAT_GROUPS];
    wf_term_vec operand_types, result_types, entries;
    const wf_term *properties, *attributes, *syntax;
} reading;

static char peek(const wf_parser *p, const reading *r)
{
    return p->text[wf_skip_blanks(p, r->at)];
}

/* Moves past the first word or character of *text, and past the same in the source if it is next.
 */
static bool accept_token(const wf_parser *p, uint32_t *offset, wf_str *text)
{
    size_t length = wf_str_starts(*text, "->") ? 2 : 1;
    while (wf_is_word(text->data[0]) && length < text->length && wf_is_word(text->data[length]))
        length++;
    const char *token = text->data;
    *text = wf_str_trim(wf_str_slice(*text, length, text->length));
    uint32_t at = wf_skip_blanks(p, *offset);
    if (strncmp(p->text + at, token, length) != 0 ||
        (wf_is_word(*token) && wf_is_word(p->text[at + length])))
        return false;
    *offset = at + (uint32_t)length;
    return true;
}

static bool comes_next(const wf_parser *p, const reading *r, wf_str text)
{
    uint32_t at = r->at;
    return accept_token(p, &at, &text);
}

static void expect(wf_parser *p, reading *r, wf_str text)
{
    for (text = wf_str_trim(text); text.length;) {
        wf_str before = text;
        if (!accept_token(p, &r->at, &text)) {
            wf_str token = wf_str_trim(wf_str_slice(before, 0, before.length - text.length));
            wf_fail_expecting(p, r->at, wf_format(p->scratch, "'%.*s'", WF_STR_ARG(token)));
        }
    }
}

static bool accept(const wf_parser *p, reading *r, char c)
{
    return wf_accept_char(p, &r->at, c);
}

static wf_source_span scan_value(wf_parser *p, reading *r)
{
    uint32_t begin = wf_skip_blanks(p, r->at);
    r->at = wf_skip_value(p, begin);
    if (r->at == begin)
        wf_fail_expecting(p, begin, "a %value");
    return (wf_source_span){begin, r->at};
}

static void read_operand(wf_parser *p, reading *r, const wf_format_step *step)
{
    wf_push_operand(p, scan_value(p, r));
    const wf_term *type = wf_implied_operand_type(p->module, step);
    WF_PUSH(p->scratch, r->operand_types, type);
    r->groups[step->group].count++;
}

static int64_t read_int(wf_parser *p, reading *r)
{
    uint32_t begin = wf_skip_blanks(p, r->at);
    accept(p, r, '-');
    if (!wf_is_digit(peek(p, r)))
        wf_fail_expecting(p, r->at, "an integer");
    r->at = wf_skip_word(p, wf_skip_blanks(p, r->at));
    return wf_read_int(p, (wf_source_span){begin, r->at});
}

static const wf_term *read_list(wf_parser *p, reading *r, const wf_format_step *step)
{
    size_t count = 0;
    expect(p, r, WF_STR("["));
    for (; count ? accept(p, r, ',') : peek(p, r) != ']'; count++) {
        bool is_dynamic = step->kind == WF_STEP_MIXED && peek(p, r) == '%';
        if (is_dynamic)
            read_operand(p, r, step);
        wf_push_int(p, is_dynamic ? WF_UNKNOWN : read_int(p, r));
    }
    expect(p, r, WF_STR("]"));
    return wf_dense_array_attr(p->module, "i64", wf_pop_ints(p, count));
}

static const wf_term *read_attribute_of_kind(wf_parser *p, reading *r, char first, const char *what)
{
    if (peek(p, r) != first)
        wf_fail_expecting(p, r->at, what);
    return wf_scan_attribute(p, &r->at);
}

/* The index of the next word among those of an $enum, or -1. */
static int64_t find_choice(const wf_parser *p, const reading *r, const wf_format_step *step)
{
    for (size_t i = 2; i < step->arguments.count; i++)
        if (comes_next(p, r, wf_str_of(step->arguments.items[i])))
            return (int64_t)i - 2;
    return -1;
}

static const wf_term *read_enum(wf_parser *p, reading *r, const wf_format_step *step)
{
    int64_t choice = find_choice(p, r, step);
    if (choice < 0)
        wf_fail_expecting(p, r->at, wf_format(p->scratch, "a value of '%s'", wf_step_key(step)));
    expect(p, r, wf_str_of(step->arguments.items[2 + choice]));
    return wf_typed_int_attr(p->module, choice, step->arguments.items[1]);
}

static const wf_term *property_so_far(const reading *r, const char *key)
{
    WF_EACH (const wf_term *, entry, r->entries)
        if (wf_str_is(wf_entry_key(*entry), key))
            return wf_entry_value(*entry);
    return NULL;
}

static bool starts_elements(const wf_parser *p, const reading *r)
{
    return comes_next(p, r, WF_STR("dense")) || comes_next(p, r, WF_STR("dense_resource")) ||
           comes_next(p, r, WF_STR("sparse"));
}

static const wf_term *read_elements(wf_parser *p, reading *r, const wf_format_step *step)
{
    const wf_term *type = wf_initializer_type(property_so_far(r, step->arguments.items[1]));
    uint32_t begin = wf_skip_blanks(p, r->at);
    if (!type || !starts_elements(p, r))
        wf_fail_expecting(p, begin, "the elements of a memref");
    r->at = wf_skip_word(p, begin);
    expect(p, r, WF_STR("<"));
    r->at = wf_skip_elements(p, r->at - 1);
    return wf_read_elements(p, (wf_source_span){begin, r->at}, type);
}

static const wf_term *read_constant(wf_parser *p, reading *r)
{
    uint32_t begin = wf_skip_blanks(p, r->at);
    const wf_term *value = wf_scan_attribute(p, &r->at), *type = wf_type_of_attr(value);
    if (!type)
        wf_fail(p, begin, "a constant needs a value that has a type, such as '1 : index'");
    WF_PUSH(p->scratch, r->result_types, type);
    return value;
}

static const wf_term *read_property(wf_parser *p, reading *r, const wf_format_step *step)
{
    switch (step->kind) {
    case WF_STEP_MIXED:
    case WF_STEP_INTS:
        return read_list(p, r, step);
    case WF_STEP_STRING:
        return read_attribute_of_kind(p, r, '"', "a string");
    case WF_STEP_SYMBOL:
        return read_attribute_of_kind(p, r, '@', "a @symbol");
    case WF_STEP_NAME:
        r->syntax = read_attribute_of_kind(p, r, '@', "a @symbol");
        return wf_read_symbol_name(p, r->syntax);
    case WF_STEP_CONSTANT:
        return read_constant(p, r);
    case WF_STEP_INT_AS_READ:
        r->syntax = p->module->unit;
        return wf_typed_int_attr(p->module, read_int(p, r), "i64");
    case WF_STEP_INT:
        return wf_typed_int_attr(p->module, read_int(p, r), "i64");
    case WF_STEP_ENUM:
        return read_enum(p, r, step);
    case WF_STEP_FLAG:
        expect(p, r, wf_str_of(step->arguments.items[1]));
        return p->module->unit;
    case WF_STEP_BODY:
        expect(p, r, WF_STR("<"));
        r->at--;
        return wf_scan_dialect_term(p, wf_str_of(step->arguments.items[1]), &r->at);
    case WF_STEP_ELEMENTS:
        return read_elements(p, r, step);
    default:
        return wf_scan_attribute(p, &r->at);
    }
}

/* Keeps the entries in the order of their keys, as mlir-opt prints them. */
static void add_property(wf_parser *p, reading *r, const char *key, const wf_term *value)
{
    const wf_term *entry = wf_entry(p->module, key, value);
    WF_PUSH(p->scratch, r->entries, entry);
    const wf_term **place = &WF_LAST(r->entries);
    for (;
         place > r->entries.items && strcmp(wf_text_of(place[-1]).data, wf_text_of(entry).data) > 0;
         place--)
        place[0] = place[-1];
    *place = entry;
}

static void read_type(wf_parser *p, reading *r, const wf_format_step *step)
{
    uint32_t begin = wf_skip_blanks(p, r->at);
    const wf_term *written = wf_scan_type(p, &r->at);
    WF_EACH (const char *, argument, step->arguments) {
        const wf_term *type = wf_derived_type(*argument, written);
        size_t group = wf_named_group(*argument);
        if (!type)
            wf_fail_expecting(p, begin, "a shaped type");
        if (group == WF_RESULT_GROUP)
            WF_PUSH(p->scratch, r->result_types, type);
        for (size_t i = 0; group != WF_RESULT_GROUP && i < r->groups[group].count; i++)
            r->operand_types.items[r->groups[group].first + i] = type;
    }
}

static void set_types(wf_parser *p, reading *r, wf_operand_group group, wf_terms types)
{
    wf_check_operand_types(p, group.count, types.count);
    for (size_t i = 0; i < types.count; i++)
        r->operand_types.items[group.first + i] = types.items[i];
}

static void add_results(wf_parser *p, reading *r, wf_terms types)
{
    WF_EACH (const wf_term *const, type, types)
        WF_PUSH(p->scratch, r->result_types, *type);
}

static void add_tensor_results(wf_parser *p, reading *r, wf_operand_group group)
{
    for (size_t i = group.first; i < group.first + group.count; i++)
        if (wf_is_tensor(r->operand_types.items[i]))
            WF_PUSH(p->scratch, r->result_types, r->operand_types.items[i]);
}

static void read_arguments(wf_parser *p, reading *r)
{
    do {
        wf_source_span name = scan_value(p, r);
        expect(p, r, WF_STR(":"));
        const wf_term *type = wf_scan_type(p, &r->at);
        wf_push_argument(p, name, type, NULL, wf_scan_location(p, &r->at));
    } while (accept(p, r, ','));
}

static void read_braces(wf_parser *p, reading *r)
{
    size_t raw = p->raw.length, terms = p->terms.count;
    expect(p, r, WF_STR("{"));
    r->at--;
    wf_scan_bracketed(p, &r->at, true);
    r->syntax = wf_take_raw(p, WF_TEXT, WF_NO_INTS, raw, terms);
    if (memchr(wf_text_of(r->syntax).data, '%', wf_text_of(r->syntax).length))
        wf_fail(p, r->at, "these braces cannot mention a value");
}

static void read_properties(wf_parser *p, reading *r)
{
    uint32_t begin = r->at;
    r->properties = read_attribute_of_kind(p, r, peek(p, r) == '#' ? '#' : '{', "'{'");
    if (!wf_as(r->properties, WF_DICTIONARY))
        wf_fail_expecting(p, begin, "a dictionary");
}

static void read_part(wf_parser *p, reading *r, const wf_format_step *step)
{
    wf_signature signature;
    switch (step->kind) {
    case WF_STEP_TYPE:
        read_type(p, r, step);
        break;
    case WF_STEP_TYPES:
        set_types(p, r, r->groups[wf_named_group(wf_step_key(step))],
                  wf_pop_terms(p, wf_scan_types(p, &r->at)));
        break;
    case WF_STEP_RESULTS:
        if (step->arguments.count && peek(p, r) != '(')
            r->syntax = p->module->unit;
        add_results(p, r, wf_pop_terms(p, wf_scan_result_types(p, &r->at)));
        break;
    case WF_STEP_SIGNATURE:
        signature = wf_scan_signature(p, &r->at);
        add_results(p, r, wf_pop_terms(p, signature.results));
        set_types(p, r, (wf_operand_group){0, wf_operand_count(p)},
                  wf_pop_terms(p, signature.inputs));
        break;
    case WF_STEP_RESULT:
        add_results(p, r, WF_TERMS(wf_scalar_type(p->module, wf_str_of(wf_step_key(step)))));
        break;
    case WF_STEP_TENSORS:
        add_tensor_results(p, r, r->groups[wf_named_group(wf_step_key(step))]);
        break;
    case WF_STEP_PROPERTIES:
        read_properties(p, r);
        break;
    case WF_STEP_ATTRS:
    case WF_STEP_KEYWORD_ATTRS:
        r->attributes = wf_scan_dictionary(p, &r->at, step->kind == WF_STEP_KEYWORD_ATTRS);
        break;
    case WF_STEP_BRACES:
        read_braces(p, r);
        break;
    case WF_STEP_ARGUMENTS:
        read_arguments(p, r);
        break;
    default:
        expect(p, r, step->text);
    }
}

static void read_step(wf_parser *p, reading *r, const wf_format_step *step)
{
    if (wf_step_reads_operands(step))
        r->groups[step->group] = (wf_operand_group){wf_operand_count(p), 0};
    if (wf_step_reads_property(step)) {
        add_property(p, r, wf_step_key(step), read_property(p, r, step));
    } else if (!wf_step_reads_operands(step)) {
        read_part(p, r, step);
    } else if (step->kind < WF_STEP_VALUES || peek(p, r) == '%') {
        do
            read_operand(p, r, step);
        while (step->kind >= WF_STEP_VALUES && accept(p, r, ','));
    }
}

/* Whether the optional part that starts with this step is there. */
static bool is_present(const wf_parser *p, const reading *r, const wf_format_step *step)
{
    if (step->kind == WF_STEP_TEXT && !wf_str_trim(step->text).length)
        step++;
    switch (step->kind) {
    case WF_STEP_TEXT:
        return comes_next(p, r, wf_str_trim(step->text));
    case WF_STEP_FLAG:
        return comes_next(p, r, wf_str_of(step->arguments.items[1]));
    case WF_STEP_ENUM:
        return find_choice(p, r, step) >= 0;
    case WF_STEP_ELEMENTS:
        return starts_elements(p, r);
    default:
        return peek(p, r) == (step->kind == WF_STEP_STRING ? '"' : '%');
    }
}

static void skip_steps(wf_parser *p, reading *r, size_t end)
{
    for (; r->next_step < end; r->next_step++) {
        const wf_format_step *step = &r->format->steps.items[r->next_step];
        if (wf_step_reads_operands(step))
            r->groups[step->group] = (wf_operand_group){wf_operand_count(p), 0};
        if (step->kind == WF_STEP_REGION) {
            weft_region *region = wf_region_create(p->module);
            WF_PUSH(p->scratch, p->regions, region);
        }
    }
}

/* Reads up to the next region, and says whether there is one. */
static bool read_steps(wf_parser *p, reading *r)
{
    while (r->next_step < r->format->steps.count) {
        const wf_format_step *step = &r->format->steps.items[r->next_step++];
        if (step->kind == WF_STEP_REGION) {
            expect(p, r, WF_STR("{"));
            r->at--;
            return true;
        }
        if (step->kind != WF_STEP_OPTIONAL)
            read_step(p, r, step);
        else if (!is_present(p, r, step + 1))
            skip_steps(p, r, step->end);
    }
    return false;
}

/* The printer finds the groups from the op alone, so the text must have made them that way. */
static void check_groups(wf_parser *p, const reading *r)
{
    size_t list_length = SIZE_MAX;
    WF_EACH (const wf_format_step, step, r->format->steps) {
        if (!wf_step_reads_operands(step))
            continue;
        wf_operand_group group = r->groups[step->group];
        size_t wanted = group.count;
        if (step->kind == WF_STEP_SUBSCRIPTS) {
            const wf_term *type = wf_as(r->operand_types.items[group.first - 1], WF_MEMREF_TYPE);
            wanted = type ? wf_shape(type).count : SIZE_MAX;
        } else if (step->kind == WF_STEP_DIMS) {
            const wf_term *map = wf_as(property_so_far(r, wf_step_key(step)), WF_AFFINE_MAP);
            wanted = map ? wf_affine_map_of(map).dims : SIZE_MAX;
        } else if (!r->format->has_segments &&
                   (step->kind == WF_STEP_VALUES || step->kind == WF_STEP_INDICES)) {
            wanted = list_length = list_length == SIZE_MAX ? group.count : list_length;
        }
        if (wanted != group.count)
            wf_fail(p, wf_current_scope(p)->offset,
                    "a list of this op has too few or too many operands");
    }
}

static void collect_properties(wf_parser *p, reading *r)
{
    if (r->format->has_segments) {
        for (size_t i = 0; i < r->format->group_count; i++)
            wf_push_int(p, (int64_t)r->groups[i].count);
        add_property(p, r, WF_SEGMENT_SIZES,
                     wf_dense_array_attr(p->module, "i32", wf_pop_ints(p, r->format->group_count)));
    }
    const wf_term *named =
        r->entries.count ? wf_dictionary(p->module, WF_TERMS_OF(r->entries)) : NULL;
    wf_check_implied_keys(p, named, r->properties);
    wf_check_implied_keys(p, named, r->attributes);
    if (!r->properties) {
        r->properties = named;
        return;
    }
    wf_term_vec *all = wf_term_buffer(p->module);
    wf_terms_append(p->module, all, wf_entries(r->properties));
    wf_terms_append(p->module, all, wf_entries(named));
    r->properties = wf_dictionary(p->module, WF_TERMS_OF(*all));
}

static void read_on(wf_parser *p, reading *r)
{
    if (!read_steps(p, r)) {
        check_groups(p, r);
        collect_properties(p, r);
        p->cue = WF_CUE_END_OF_OP;
    }
    wf_lexer_seek(p, r->at);
}

/* What would be an error once the op is made, or would show that its text goes on. */
static bool seems_whole(wf_parser *p, const reading *r)
{
    const wf_value_name *names = p->operands.items;
    size_t first = wf_current_scope(p)->base.operands, named = wf_named_result_count(p);
    for (size_t i = 0; i < r->operand_types.count; i++) {
        const wf_term *known = wf_type_of_name(p, &names[first + i]);
        if (known && r->operand_types.items[i] && !wf_same(known, r->operand_types.items[i]))
            return false;
    }
    return !p->cue || ((!named || named == r->result_types.count) && wf_op_text_ends(p, r->at));
}

typedef struct attempt {
    const wf_op_format *format;
    uint32_t offset;
} attempt;

static bool start_reading(wf_parser *p, void *argument)
{
    const attempt *a = argument;
    reading *r = wf_current_scope(p)->formatted;
    r->format = a->format;
    r->at = a->offset;
    r->next_step = r->operand_types.count = r->result_types.count = r->entries.count = 0;
    r->properties = r->attributes = r->syntax = NULL;
    read_on(p, r);
    return wf_current_scope(p)->name->code != WF_OP_OTHER || seems_whole(p, r);
}

static bool begin_formatted(wf_parser *p, uint32_t offset)
{
    wf_scope *scope = wf_current_scope(p);
    if (!scope->formatted)
        scope->formatted = WF_NEW(p->scratch, reading);
    for (attempt a = {scope->name->format, offset}; a.format; a.format = a.format->alternative) {
        if (scope->name->code != WF_OP_OTHER && !a.format->alternative)
            return start_reading(p, &a);
        if (wf_try(p, start_reading, &a))
            return true;
    }
    return false;
}

void wf_begin_op_text(wf_parser *p, wf_source_span name)
{
    wf_begin_op(p, name);
    const wf_op_name *op = wf_current_scope(p)->name;
    bool is_of_outer_dialect = wf_in_opaque_region(p) && op->full != op->spelled.data;
    if (is_of_outer_dialect || !begin_formatted(p, name.end))
        wf_begin_opaque(p, name);
    else
        wf_current_scope(p)->reading_formatted = true;
}

void wf_resume_op_text(wf_parser *p, wf_source_span region)
{
    if (wf_current_scope(p)->reading_opaque) {
        wf_resume_opaque(p, region);
        return;
    }
    reading *r = wf_current_scope(p)->formatted;
    if (r->format->steps.items[r->next_step - 1].arguments.count)
        wf_add_implied_yield(p, WF_LAST(p->regions));
    r->at = region.end;
    read_on(p, r);
}

weft_op *wf_end_op_text(wf_parser *p)
{
    if (wf_current_scope(p)->reading_opaque)
        return wf_end_opaque(p);
    wf_current_scope(p)->reading_formatted = false;
    const reading *r = wf_current_scope(p)->formatted;
    weft_op *op = wf_finish_op(p, WF_FORM_CUSTOM, WF_TERMS_OF(r->operand_types),
                               WF_TERMS_OF(r->result_types), r->properties, r->attributes);
    wf_op_set_syntax(op, r->syntax);
    return op;
}
