/* Affine maps and sets. Each expression is evaluated as it is read, to a row on the stack of ints:
 * a coefficient for each dim and symbol, and a constant. WF_UNKNOWN in a row means that the
 * expression is not linear, and spreads through the arithmetic by itself. The expression is also
 * kept whole, as items in postfix order. */
#include "grammar/build.h"
#include "ir/attr.h"

enum {
    MOST_NAMES = 2 * WF_MAX_RANK,
    MOST_RESULTS = 1024,
    ROW_ITEMS_PER_BYTE = 8 /* keeps the rows' memory in proportion to the text */
};

static size_t row_width(const wf_parser *p)
{
    return p->affine_names.count + 1;
}

static int64_t *top_row(const wf_parser *p)
{
    return p->ints.items + p->ints.count - row_width(p);
}

static size_t find_name(const wf_parser *p, wf_source_span name)
{
    size_t i = 0;
    while (i < p->affine_names.count &&
           !wf_str_equal(p->affine_names.items[i], wf_span_text(p, name)))
        i++;
    return i;
}

static void add_item(wf_parser *p, wf_affine_kind kind, int64_t value)
{
    WF_PUSH(p->scratch, p->affine_items, (wf_affine_item){kind, value});
}

void wf_affine_begin(wf_parser *p)
{
    p->affine_names.count = p->affine_items.count = p->affine_ends.count = 0;
}

void wf_affine_declare(wf_parser *p, wf_source_span name)
{
    if (find_name(p, name) < p->affine_names.count)
        wf_fail(p, name.begin, "'%.*s' is already defined", WF_STR_ARG(wf_span_text(p, name)));
    if (p->affine_names.count == MOST_NAMES)
        wf_fail(p, name.begin, "a map or set may have at most %d dims and symbols", MOST_NAMES);
    WF_PUSH(p->scratch, p->affine_names, wf_span_text(p, name));
}

static void push_row(wf_parser *p, size_t index, int64_t value)
{
    for (size_t i = 0; i < row_width(p); i++)
        wf_push_int(p, i == index ? value : 0);
}

void wf_affine_name(wf_parser *p, wf_source_span name)
{
    size_t index = find_name(p, name);
    if (index == p->affine_names.count)
        wf_fail(p, name.begin, "'%.*s' is neither a dim nor a symbol here",
                WF_STR_ARG(wf_span_text(p, name)));
    push_row(p, index, 1);
    add_item(p, WF_AFFINE_INPUT, (int64_t)index);
}

void wf_affine_constant(wf_parser *p, wf_source_span span)
{
    int64_t value = wf_read_int(p, span);
    push_row(p, p->affine_names.count, value);
    add_item(p, WF_AFFINE_CONSTANT, value);
}

static void negate_row(wf_parser *p)
{
    int64_t *row = top_row(p);
    for (size_t i = 0; i < row_width(p); i++)
        row[i] = wf_mul(row[i], -1);
}

void wf_affine_negate(wf_parser *p)
{
    negate_row(p);
    add_item(p, WF_AFFINE_CONSTANT, -1);
    add_item(p, WF_AFFINE_MULTIPLY, 0);
}

/* WF_UNKNOWN unless the row is a constant. */
static int64_t constant_of(const wf_parser *p, const int64_t *row)
{
    for (size_t i = 0; i < p->affine_names.count; i++)
        if (row[i])
            return WF_UNKNOWN;
    return row[p->affine_names.count];
}

void wf_affine_combine(wf_parser *p, wf_affine_kind operation)
{
    add_item(p, operation, 0);
    if (operation == WF_AFFINE_SUBTRACT)
        negate_row(p);
    const int64_t *right = top_row(p);
    wf_pop_ints(p, row_width(p));
    int64_t *left = top_row(p);
    int64_t left_factor = constant_of(p, left), right_factor = constant_of(p, right);
    for (size_t i = 0; i < row_width(p); i++) {
        if (operation > WF_AFFINE_MULTIPLY)
            left[i] = WF_UNKNOWN;
        else if (operation != WF_AFFINE_MULTIPLY)
            left[i] = wf_add(left[i], right[i]);
        else if (right_factor != WF_UNKNOWN)
            left[i] = wf_mul(left[i], right_factor);
        else
            left[i] = wf_mul(right[i], left_factor);
    }
}

void wf_affine_divide(wf_parser *p, wf_source_span word)
{
    char first = p->text[word.begin];
    wf_affine_combine(p, first == 'f'   ? WF_AFFINE_FLOORDIV
                         : first == 'c' ? WF_AFFINE_CEILDIV
                                        : WF_AFFINE_MOD);
}

size_t wf_affine_count(wf_parser *p, wf_source_span span, size_t count)
{
    if (count > MOST_RESULTS)
        wf_fail(p, span.begin, "a map or set may have at most %d expressions", MOST_RESULTS);
    WF_PUSH(p->scratch, p->affine_ends, (int64_t)p->affine_items.count);
    return count;
}

const wf_term *wf_read_affine_map(wf_parser *p, wf_source_span span, size_t results)
{
    size_t size = results * row_width(p), first = p->ints.count - size;
    bool linear = size <= ROW_ITEMS_PER_BYTE * (size_t)(span.end - span.begin);
    for (size_t i = first; i < p->ints.count; i++)
        linear &= p->ints.items[i] != WF_UNKNOWN;
    wf_push_int(p, (int64_t)p->affine_dims);
    wf_push_int(p, (int64_t)(p->affine_names.count - p->affine_dims));
    wf_push_int(p, (int64_t)results);
    wf_push_int(p, linear);
    for (size_t i = 0; linear && i < size; i++)
        wf_push_int(p, p->ints.items[first + i]);
    WF_EACH (const int64_t, end, p->affine_ends)
        wf_push_int(p, *end);
    WF_EACH (const wf_affine_item, item, p->affine_items) {
        wf_push_int(p, item->kind);
        wf_push_int(p, item->value);
    }
    wf_ints ints = wf_pop_ints(p, p->ints.count - first - size);
    p->ints.count = first;
    return wf_term_get(p->module, WF_AFFINE_MAP, wf_one_line(p, span), ints, WF_NO_TERMS);
}

const wf_term *wf_read_affine_set(wf_parser *p, wf_source_span span, size_t constraints)
{
    wf_pop_ints(p, constraints * row_width(p));
    return wf_read_literal(p, WF_AFFINE_SET, span, NULL);
}
