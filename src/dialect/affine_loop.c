#include "dialect/affine_loop.h"

#include "dialect/arith.h"
#include "dialect/scf.h"
#include "ir/attr.h"
#include "ir/names.h"
#include "ir/type.h"

/* ---- The custom form: %i = BOUND to BOUND [step N] [iter_args(%a = %b) -> TYPES] {...} ---- */

/* What is left of an opaque op's text, and the piece that fills its next hole. */
typedef struct head {
    wf_str text;
    const wf_term *const *piece;
    size_t operands; /* read so far */
} head;

static void advance(head *h, size_t length)
{
    h->text = wf_str_trim(wf_str_slice(h->text, length, h->text.length));
}

static bool accept(head *h, const char *token)
{
    bool is_next = wf_str_starts(h->text, token);
    advance(h, is_next ? strlen(token) : 0);
    return is_next;
}

static const wf_term *accept_piece(head *h, wf_kind kind)
{
    if (!h->text.length || h->text.data[0] || !wf_as(*h->piece, kind))
        return NULL;
    advance(h, 1);
    h->operands += kind == WF_MENTION;
    return *h->piece++;
}

static bool accept_number(head *h, int64_t *number)
{
    size_t length = wf_str_starts(h->text, "-");
    while (length < h->text.length && wf_is_word(h->text.data[length]))
        length++;
    wf_str digits = wf_str_slice(h->text, 0, length);
    advance(h, length);
    return wf_parse_int(digits, number);
}

static bool accept_operands(head *h, const char *closer)
{
    while (accept_piece(h, WF_MENTION) && accept(h, ","))
        continue;
    return accept(h, closer);
}

static bool accept_bound(head *h, const char *keyword, wf_affine_bound *bound)
{
    accept(h, keyword);
    bound->operands.first = h->operands;
    bound->map = accept_piece(h, WF_AFFINE_MAP);
    bool is_read = bound->map ? accept(h, "(") && accept_operands(h, ")") &&
                                    (!accept(h, "[") || accept_operands(h, "]"))
                              : accept_piece(h, WF_MENTION) || accept_number(h, &bound->constant);
    bound->operands.count = h->operands - bound->operands.first;
    return is_read;
}

static bool accept_variable(head *h)
{
    const wf_term *name = accept_piece(h, WF_TEXT);
    accept_piece(h, WF_LOCATION);
    return name && wf_bound_name(name).length && accept(h, "=");
}

static bool read_custom(const weft_op *op, wf_affine_loop *loop)
{
    head h = {wf_str_trim(wf_text_of(wf_syntax(op))), wf_opaque_pieces(op).items, 0};
    if (!accept_variable(&h) || !accept_bound(&h, "max", &loop->lower) || !accept(&h, "to") ||
        !accept_bound(&h, "min", &loop->upper) ||
        (accept(&h, "step") && !accept_number(&h, &loop->step)))
        return false;
    loop->initial.first = h.operands;
    if (accept(&h, "iter_args") && accept(&h, "("))
        while (accept_variable(&h) && accept_piece(&h, WF_MENTION) && accept(&h, ","))
            continue;
    loop->initial.count = h.operands - loop->initial.first;
    wf_terms pieces = wf_opaque_pieces(op);
    loop->has_other_text = pieces.items[pieces.count - 1]->kind != WF_REGION_SLOT ||
                           !h.text.length || h.text.data[h.text.length - 1];
    size_t variables = 0;
    WF_EACH (const wf_term *const, piece, pieces)
        variables += wf_bound_name(*piece).length > 0;
    return h.operands == op->operand_count && variables == 1 + loop->initial.count &&
           !wf_body(op)->arguments.count;
}

/* ---- Both forms ---- */

static size_t count_inputs(const wf_term *attr)
{
    return wf_affine_map_of(attr).dims + wf_affine_map_of(attr).symbols;
}

static bool read_generic(const weft_op *op, wf_affine_loop *loop)
{
    const wf_term *lower = wf_attr(op, "lowerBoundMap"), *upper = wf_attr(op, "upperBoundMap");
    if (!wf_as(lower, WF_AFFINE_MAP) || !wf_as(upper, WF_AFFINE_MAP))
        return false;
    size_t first = count_inputs(lower), end = first + count_inputs(upper);
    loop->lower = (wf_affine_bound){lower, .operands = {0, first}};
    loop->upper = (wf_affine_bound){upper, .operands = {first, end - first}};
    loop->initial = (wf_operand_group){end, op->result_count};
    loop->step = wf_int_or(wf_attr(op, "step"), 0);
    return op->operand_count == end + op->result_count &&
           wf_body(op)->arguments.count == op->result_count + 1;
}

/* Checks the bound, and drops a map that is only a constant. */
static bool settle_bound(wf_affine_bound *bound)
{
    if (!bound->map)
        return bound->constant != WF_UNKNOWN;
    wf_affine_map map = wf_affine_map_of(bound->map);
    if (!map.results || count_inputs(bound->map) != bound->operands.count)
        return false;
    if (map.results == 1 && !bound->operands.count) {
        bound->constant = wf_affine_evaluate(wf_affine_result(&map, 0), NULL);
        bound->map = NULL;
    }
    return bound->constant != WF_UNKNOWN;
}

bool wf_read_affine_loop(const weft_op *op, wf_affine_loop *loop)
{
    *loop = (wf_affine_loop){.step = 1};
    if (!wf_is_affine_loop(op) || wf_region_count(op) != 1 || !wf_body(op) || wf_body(op)->next)
        return false;
    return (op->form == WF_FORM_OPAQUE ? read_custom(op, loop) : read_generic(op, loop)) &&
           loop->step > 0 && settle_bound(&loop->lower) && settle_bound(&loop->upper);
}

/* For a variable of the loop: 0 for its index, and from 1 on for what it carries. */
static size_t place_of(const weft_value *variable)
{
    if (!variable->bound)
        return variable->index;
    size_t place = 0;
    WF_EACH (const wf_term *const, piece, wf_opaque_pieces(wf_value_op(variable))) {
        if (wf_str_equal(wf_bound_name(*piece), wf_name_of(variable)))
            break;
        place += wf_bound_name(*piece).length > 0;
    }
    return place;
}

bool wf_is_affine_index(const weft_value *value)
{
    return !value->is_result && wf_is_affine_loop(wf_defining_op(value)) && !place_of(value);
}

/* ---- To scf.for ---- */

static weft_op *yield_of(const weft_op *op)
{
    weft_op *last = wf_body(op)->last;
    return last && wf_descriptor_of(last)->tag == WF_AFFINE_YIELD ? last : NULL;
}

static const char *find_obstacle(wf_arena *arena, const weft_op *op)
{
    wf_affine_loop loop;
    if (wf_descriptor_of(op)->tag == WF_AFFINE_OTHER)
        return wf_format(arena, "'%s' needs its index to stay affine", op->name->full);
    if (!wf_is_affine_loop(op))
        return NULL;
    if (!wf_read_affine_loop(op, &loop) ||
        (yield_of(op) ? yield_of(op)->operand_count : 0) != loop.initial.count ||
        (op->result_count && op->result_count != loop.initial.count))
        return "weft cannot read its bounds and what it carries";
    for (size_t i = 0; i < loop.initial.count; i++)
        if (!wf_operand(op, loop.initial.first + i)->type)
            return "the type of a value that it carries is not known";
    return loop.has_other_text ? "its attributes would be lost; print it in the generic form"
                               : NULL;
}

static wf_values values_in(wf_arena *arena, const weft_op *op, wf_operand_group group)
{
    weft_value **values = WF_NEW_ARRAY(arena, weft_value *, group.count);
    for (size_t i = 0; i < group.count; i++)
        values[i] = wf_operand(op, group.first + i);
    return (wf_values){values, group.count};
}

static weft_value *build_bound(wf_arena *arena, weft_op *op, wf_affine_bound bound, wf_tag joiner)
{
    const wf_term *index = wf_scalar_type(wf_module_of(op), WF_STR("index"));
    wf_values inputs = values_in(arena, op, bound.operands);
    WF_EACH (weft_value *const, input, inputs)
        if (!(*input)->type)
            wf_value_set_type(*input, index);
    if (!bound.map)
        return inputs.count ? inputs.items[0] : wf_build_index(wf_before(op), bound.constant, op);
    wf_op_parts parts = {.tag = wf_affine_map_of(bound.map).results > 1 ? joiner : WF_AFFINE_APPLY,
                         .operands = inputs,
                         .result_types = WF_TERMS(index),
                         .properties = wf_dictionary_with(wf_module_of(op), NULL, "map", bound.map),
                         .origin = op};
    return wf_result(wf_op_create(wf_before(op), &parts), 0);
}

/* An opaque op does not list the values that it binds, so they are found by their uses. */
static void move_body(wf_arena *arena, weft_op *from, weft_block *body)
{
    WF_WALK (op, from)
        for (size_t i = 0; i < op->operand_count; i++) {
            weft_value *old = wf_operand(op, i);
            if (old->is_result || wf_defining_op(old) != from)
                continue;
            weft_value *variable = body->arguments.items[place_of(old)];
            wf_name_after(variable, old, "");
            wf_replace_uses(old, variable);
        }
    weft_op *yield = yield_of(from);
    WF_EACH_OP_SAFE (op, wf_body(from))
        if (op != yield)
            wf_op_move(op, wf_at_end(body));
    wf_operand_group yielded = {0, yield ? yield->operand_count : 0};
    wf_values values = values_in(arena, yield, yielded);
    for (size_t i = 0; i < values.count; i++)
        if (!values.items[i]->type)
            wf_value_set_type(values.items[i], body->arguments.items[i + 1]->type);
    wf_build_yield(body, values, yield ? yield : from);
}

static weft_op *lower(wf_arena *arena, weft_op *op)
{
    wf_affine_loop old;
    wf_read_affine_loop(op, &old);
    weft_value *first = build_bound(arena, op, old.lower, WF_AFFINE_MAX);
    weft_value *end = build_bound(arena, op, old.upper, WF_AFFINE_MIN);
    weft_value *step = wf_build_index(wf_before(op), old.step, op);
    weft_op *loop =
        wf_build_for(wf_before(op), first, end, step, values_in(arena, op, old.initial), op);
    loop->attributes = op->attributes;
    static const char *const keys[] = {"lowerBoundMap", "upperBoundMap", "step", WF_SEGMENT_SIZES};
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++)
        wf_set_attr(loop, keys[i], NULL);
    move_body(arena, op, wf_body(loop));
    for (size_t i = 0; i < op->result_count; i++)
        wf_replace_uses(wf_result(op, i), wf_result(loop, i));
    wf_op_erase(op);
    return loop;
}

const char *wf_why_loop_stays_affine(wf_arena *arena, const weft_op *op)
{
    const char *why = NULL;
    for (const weft_op *inner = op; inner && !why; inner = wf_walk_next(inner, op))
        why = find_obstacle(arena, inner);
    return why;
}

weft_op *wf_lower_affine_loop(wf_arena *arena, weft_op *op)
{
    weft_op *loop = lower(arena, op);
    for (weft_op *inner = loop; inner; inner = wf_walk_next(inner, loop))
        if (wf_is_affine_loop(inner))
            inner = lower(arena, inner);
    return loop;
}
