#include "import/stablehlo/op.h"

#include "ir/attr.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"

enum {
    LARGEST_NUMBER = 1 << 30, /* so that the product of two, and sums of those, cannot overflow */
    LONGEST_TEXT = 1 << 24
};

/* ---- Faults ---- */

static void note_fault(wf_hlo_fault *fault, bool is_unsupported, const char *format,
                       va_list arguments) WF_PRINTF(3, 0);

static void note_fault(wf_hlo_fault *fault, bool is_unsupported, const char *format,
                       va_list arguments)
{
    if (fault->why)
        return;
    fault->why = wf_vformat(fault->arena, format, arguments);
    fault->is_unsupported = is_unsupported;
}

bool wf_hlo_fail(wf_hlo_fault *fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note_fault(fault, false, format, arguments);
    va_end(arguments);
    return false;
}

bool wf_hlo_refuse(wf_hlo_fault *fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    note_fault(fault, true, format, arguments);
    va_end(arguments);
    return false;
}

bool wf_hlo_require(wf_hlo_fault *fault, bool agree)
{
    return agree ? !fault->why
                 : wf_hlo_fail(fault, "its operands, attributes and types do not agree as "
                                      "StableHLO requires; export it again");
}

/* ---- Text ---- */

static wf_str after(wf_str text, size_t length)
{
    return wf_str_slice(text, length < text.length ? length : text.length, text.length);
}

static wf_str after_blanks(wf_str text)
{
    while (text.length && wf_is_space(text.data[0]))
        text = after(text, 1);
    return text;
}

static bool starts_with_any(wf_str text, const char *characters)
{
    return text.length && text.data[0] && strchr(characters, text.data[0]);
}

/* Takes a string, a word, an arrow or else one character off the text. */
static wf_str next_token(wf_str *text)
{
    wf_str rest = after_blanks(*text);
    size_t length = wf_str_starts(rest, "->") ? 2 : 1;
    if (wf_str_starts(rest, "\"")) {
        while (length < rest.length && rest.data[length] != '"')
            length += rest.data[length] == '\\' ? 2 : 1;
        length++;
    }
    while (length < rest.length && wf_is_word(rest.data[0]) && wf_is_word(rest.data[length]))
        length++;
    *text = after(rest, length);
    return wf_str_slice(rest, 0, rest.length - text->length);
}

static int nesting_of(wf_str token)
{
    return starts_with_any(token, "([{<") - starts_with_any(token, ")]}>");
}

/* Takes the text up to a comma, or to the bracket that closes around it. */
static void skip_value(wf_str *text)
{
    for (int depth = 0; text->length && (depth || !starts_with_any(after_blanks(*text), ",}>"));)
        depth += nesting_of(next_token(text));
}

/* An attribute with a dialect's prefix, or one that only passes others on, may hold any key. */
static void find_fields(wf_hlo_op *op)
{
    for (wf_str rest = op->text; rest.length;) {
        wf_str word = next_token(&rest), value = rest;
        if (!word.length || (!wf_is_letter(word.data[0]) && !starts_with_any(word, "_\"")))
            continue;
        bool has_value = wf_str_is(next_token(&value), "=");
        WF_PUSH(op->fault->arena, op->fields,
                (wf_hlo_field){word, has_value ? after_blanks(value) : (wf_str){NULL, 0}});
        if (has_value && (wf_str_find(word, ".") < word.length ||
                          wf_str_in_list(word, "composite_attributes backend_config")))
            skip_value(&rest);
    }
}

static bool read_text(wf_hlo_op *op)
{
    const weft_op *source = op->source;
    const wf_term *const parts[] = {wf_syntax(source), source->properties, source->attributes};
    wf_text text = {.arena = op->fault->arena};
    for (size_t i = 0; i < WF_COUNT_OF(parts) && !wf_str_is(op->name, "constant"); i++) {
        if (parts[i] && parts[i]->expanded_bytes > LONGEST_TEXT)
            return wf_hlo_refuse(op->fault, "its attributes are too long");
        if (parts[i])
            wf_put_expanded(&text, parts[i]);
    }
    op->text = wf_text_str(&text);
    find_fields(op);
    return true;
}

/* ---- Types ---- */

/* They follow the first colon outside brackets: as a signature, or as a list that ends with those
 * of the results. */
static void read_custom_types(wf_hlo_op *op)
{
    const wf_term *syntax = wf_syntax(op->source);
    wf_arena *arena = op->fault->arena;
    size_t holes = 0;
    int depth = 0;
    bool has_begun = false, has_arrow = false;
    for (wf_str rest = wf_text_of(syntax); after_blanks(rest).length;) {
        wf_str token = next_token(&rest);
        const wf_term *child = token.data[0] ? NULL : syntax->children[holes++];
        depth += nesting_of(token);
        if (!has_begun) {
            has_begun = !depth && wf_str_is(token, ":");
        } else if (child && wf_is_type(child)) {
            WF_PUSH(arena, op->result_types, child);
        } else if (wf_str_is(token, "->") && !has_arrow) {
            has_arrow = true;
            op->operand_types = op->result_types;
            op->result_types = (wf_term_vec){0};
        } else if (!starts_with_any(token, "(,)")) {
            break;
        }
    }
    size_t wanted = op->source->result_count;
    if (!has_arrow && op->result_types.count > wanted) {
        op->result_types.items += op->result_types.count - wanted;
        op->result_types.count = wanted;
    }
}

static bool check_shape(wf_hlo_op *op, const wf_term *type)
{
    return !wf_is_tensor(type) || wf_has_static_shape(type) ||
           wf_hlo_fail(op->fault,
                       "%s has a dynamic dim; export with fixed sizes: in JAX, give each "
                       "jax.ShapeDtypeStruct integers and no symbolic_shape, and in PyTorch, call "
                       "torch.export.export without dynamic_shapes",
                       wf_spell(op->fault->arena, type));
}

static bool is_computable(const wf_term *element)
{
    const wf_term *integer = wf_as(element, WF_INTEGER_TYPE);
    return integer ? wf_int_at(integer, 0) >= 1 && wf_int_at(integer, 0) <= 64
                   : wf_str_in_list(wf_text_of(wf_resolve(element)), "f16 bf16 f32 f64");
}

static bool check_type(wf_hlo_op *op, const wf_term *type)
{
    if (!type)
        return true;
    if (!wf_is_tensor(type) || wf_tensor_encoding(type) || !is_computable(wf_element_type(type)))
        return wf_hlo_refuse(op->fault,
                             "weft computes with plain tensors of integers, f16, bf16, f32 and "
                             "f64, and not with %s",
                             wf_spell(op->fault->arena, type));
    bool fits = wf_shape(type).count <= WF_MOST_DIMS && wf_element_count(type) != WF_UNKNOWN;
    WF_EACH (const int64_t, extent, wf_shape(type))
        fits &= *extent <= LARGEST_NUMBER;
    return fits || wf_hlo_refuse(op->fault, "%s has over %d dims, or is too large",
                                 wf_spell(op->fault->arena, type), WF_MOST_DIMS);
}

static bool check_all(wf_hlo_op *op, bool (*check)(wf_hlo_op *, const wf_term *))
{
    WF_EACH (weft_value *, operand, op->operands)
        check(op, (*operand)->type);
    WF_EACH (const wf_term *, type, op->operand_types)
        check(op, *type);
    WF_EACH (const wf_term *, type, op->result_types)
        check(op, *type);
    return !op->fault->why;
}

/* The parser could not compare the types in opaque text with those of the values. */
static bool check_written_types(wf_hlo_op *op)
{
    if (op->result_types.count != op->source->result_count ||
        (op->operand_types.count && op->operand_types.count != op->operands.count))
        return wf_hlo_refuse(op->fault, "it takes or gives what is no tensor");
    for (size_t i = 0; i < op->operand_types.count; i++) {
        const wf_term *known = op->operands.items[i]->type;
        wf_hlo_require(op->fault, !known || wf_same(known, op->operand_types.items[i]));
    }
    for (size_t i = 0; i < op->result_types.count; i++) {
        const wf_term *known = wf_result(op->source, i)->type;
        wf_hlo_require(op->fault, !known || wf_same(known, op->result_types.items[i]));
    }
    return !op->fault->why;
}

/* ---- Ops and regions ---- */

/* The custom form of a reduce writes its operands and its arguments in pairs, where the generic one
 * has all the firsts and then all the seconds. Gives the place in the text of one of those. */
static size_t written_place(const wf_hlo_op *op, size_t index, size_t count)
{
    if (op->source->form != WF_FORM_OPAQUE || !wf_str_is(op->name, "reduce") || count % 2)
        return index;
    return index < count / 2 ? 2 * index : 2 * (index - count / 2) + 1;
}

bool wf_hlo_read_op(wf_hlo_fault *fault, weft_op *source, wf_hlo_op *op)
{
    *op = (wf_hlo_op){source, fault, wf_stablehlo_name(source), .text = WF_STR("")};
    if (fault->why)
        return false;
    fault->op = source;
    for (size_t i = 0; i < source->operand_count; i++)
        WF_PUSH(fault->arena, op->operands,
                wf_operand(source, written_place(op, i, source->operand_count)));
    if (source->form == WF_FORM_OPAQUE)
        read_custom_types(op);
    for (size_t i = 0; source->form != WF_FORM_OPAQUE && i < source->result_count; i++)
        WF_PUSH(fault->arena, op->result_types, wf_result(source, i)->type);
    return check_all(op, check_shape) && check_all(op, check_type) && check_written_types(op) &&
           read_text(op);
}

/* Opaque text binds its names without a block, so their values are found by their uses. */
static bool find_bound_arguments(const wf_hlo_op *op, size_t count, weft_value **arguments)
{
    wf_map values = {.arena = op->fault->arena};
    WF_WALK (inner, op->source)
        for (size_t i = 0; i < inner->operand_count; i++)
            if (wf_operand(inner, i)->bound && wf_value_op(wf_operand(inner, i)) == op->source)
                *wf_map_slot(&values, wf_name_of(wf_operand(inner, i))) = wf_operand(inner, i);
    wf_value_vec written = {0};
    wf_terms pieces = wf_opaque_pieces(op->source);
    WF_EACH (const wf_term *const, piece, pieces)
        if (wf_bound_name(*piece).length)
            WF_PUSH(op->fault->arena, written, wf_map_get(&values, wf_bound_name(*piece)));
    for (size_t i = 0; written.count == count && i < count; i++)
        arguments[i] = written.items[written_place(op, i, count)];
    return written.count == count;
}

bool wf_hlo_read_region(const wf_hlo_op *op, size_t index, size_t argument_count,
                        size_t result_count, wf_hlo_region *region)
{
    weft_block *block =
        index < wf_region_count(op->source) ? wf_region(op->source, index)->first : NULL;
    if (!block || block->next || !block->last || block->last->operand_count != result_count ||
        !wf_str_is(wf_stablehlo_name(block->last), "return"))
        return wf_hlo_require(op->fault, false);
    *region = (wf_hlo_region){block, block->arguments.items};
    if (op->source->form != WF_FORM_OPAQUE || block->arguments.count)
        return wf_hlo_require(op->fault, block->arguments.count == argument_count);
    region->arguments = WF_NEW_ARRAY(op->fault->arena, weft_value *, argument_count);
    return wf_hlo_require(op->fault, find_bound_arguments(op, argument_count, region->arguments));
}

/* ---- Fields ---- */

void wf_hlo_append(wf_hlo_list *list, int64_t item)
{
    if (list->count < WF_COUNT_OF(list->items))
        list->items[list->count++] = item;
}

wf_hlo_list wf_hlo_list_of(wf_ints items)
{
    wf_hlo_list list = {.count = 0};
    WF_EACH (const int64_t, item, items)
        wf_hlo_append(&list, *item);
    return list;
}

size_t wf_hlo_find(const wf_hlo_list *list, int64_t item)
{
    size_t place = 0;
    while (place < list->count && list->items[place] != item)
        place++;
    return place;
}

bool wf_hlo_has_word(const wf_hlo_op *op, const char *word)
{
    WF_EACH (const wf_hlo_field, field, op->fields)
        if (!field->value.data && wf_str_is(field->key, word))
            return true;
    return false;
}

wf_str wf_hlo_field_text(const wf_hlo_op *op, const char *keys)
{
    WF_EACH (const wf_hlo_field, field, op->fields)
        if (field->value.data && wf_str_in_list(field->key, keys))
            return field->value;
    return (wf_str){NULL, 0};
}

wf_str wf_hlo_symbol_in(const wf_hlo_op *op, wf_str text)
{
    if (!text.data)
        return WF_STR("");
    wf_str name = next_token(&text);
    name = wf_str_is(name, "@") ? next_token(&text) : name;
    return wf_str_starts(name, "\"") ? wf_unquote(wf_module_of(op->source), name) : name;
}

wf_str wf_hlo_next_brackets(wf_str *text)
{
    if (!text->data)
        return *text;
    wf_str rest = after(*text, wf_str_find(*text, "["));
    *text = after(rest, wf_str_find(rest, "]") + 1);
    return wf_str_slice(rest, 0, rest.length - text->length);
}

wf_hlo_list wf_hlo_ints_in(const wf_hlo_op *op, wf_str text)
{
    wf_hlo_list list = {.count = 0};
    int64_t sign = 1, value;
    for (int depth = 0; text.length;) {
        wf_str token = next_token(&text);
        depth += nesting_of(token);
        bool is_truth = wf_str_in_list(token, "true false");
        if (is_truth || wf_parse_int(token, &value)) {
            value = is_truth ? wf_str_is(token, "true") : value;
            wf_hlo_require(op->fault,
                           value <= LARGEST_NUMBER && list.count < WF_COUNT_OF(list.items));
            wf_hlo_append(&list, op->fault->why ? 0 : sign * value);
        } else if (token.length && wf_is_word(token.data[0])) {
            wf_hlo_require(op->fault, wf_str_in_list(token, "array dense i1 i32 i64"));
        } else {
            wf_hlo_require(op->fault, starts_with_any(token, "[]<>,:-"));
        }
        sign = wf_str_is(token, "-") ? -1 : 1;
        if (depth <= 0 && !wf_str_in_list(token, "array dense -"))
            break;
    }
    return list;
}

wf_hlo_list wf_hlo_numbers(const wf_hlo_op *op, const char *keys, size_t count, int64_t least,
                           int64_t fallback)
{
    wf_str text = wf_hlo_field_text(op, keys);
    wf_hlo_list list = wf_hlo_ints_in(op, text);
    bool is_splat = text.data && wf_str_starts(text, "dense") && list.count == 1;
    if (text.data ? is_splat : fallback != WF_UNKNOWN) {
        int64_t each = is_splat ? list.items[0] : fallback;
        for (list.count = 0; list.count < count;)
            wf_hlo_append(&list, each);
    }
    bool is_sound = list.count == count;
    for (size_t i = 0; i < count; i++) {
        is_sound &= list.items[i] >= least;
        list.items[i] = wf_max(list.items[i], least);
    }
    list.count = count;
    wf_hlo_require(op->fault, is_sound);
    return list;
}

wf_hlo_list wf_hlo_dims_in(const wf_hlo_op *op, wf_str text, size_t rank)
{
    wf_hlo_list dims = wf_hlo_ints_in(op, text);
    for (size_t i = 0; i < dims.count; i++)
        if (!wf_hlo_require(op->fault, (uint64_t)dims.items[i] < rank &&
                                           wf_hlo_find(&dims, dims.items[i]) == i))
            dims.count = 0;
    return dims;
}

wf_hlo_list wf_hlo_dims(const wf_hlo_op *op, const char *keys, size_t rank)
{
    return wf_hlo_dims_in(op, wf_hlo_field_text(op, keys), rank);
}

size_t wf_hlo_dim(const wf_hlo_op *op, const char *keys, size_t rank)
{
    wf_hlo_list dims = wf_hlo_dims(op, keys, rank);
    return wf_hlo_require(op->fault, dims.count == 1) ? (size_t)dims.items[0] : 0;
}

wf_hlo_list wf_hlo_other_dims(size_t rank, const wf_hlo_list *some, const wf_hlo_list *more)
{
    wf_hlo_list others = {.count = 0};
    for (int64_t dim = 0; dim < (int64_t)rank; dim++)
        if (wf_hlo_find(some, dim) == some->count && wf_hlo_find(more, dim) == more->count)
            wf_hlo_append(&others, dim);
    return others;
}
