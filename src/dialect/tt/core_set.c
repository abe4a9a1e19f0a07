#include "dialect/tt/core_set.h"

enum {
    MOST_RANGES = 4096,          /* they are compared in pairs */
    LARGEST_COORDINATE = 1 << 24 /* so that no count of cores overflows */
};

static int64_t area_of(wf_core_range range)
{
    return wf_max(wf_range_width(range), 0) * wf_max(wf_range_height(range), 0);
}

static wf_core_set set_of(const wf_core_range *ranges, size_t count)
{
    wf_core_set set = {ranges, count, 0, ranges[0]};
    WF_EACH (const wf_core_range, range, set) {
        set.cores = wf_add_saturating(set.cores, area_of(*range));
        set.box = (wf_core_range){
            wf_min(set.box.left, range->left), wf_min(set.box.top, range->top),
            wf_max(set.box.right, range->right), wf_max(set.box.bottom, range->bottom)};
    }
    return set;
}

static bool read_coordinate(wf_str text, int64_t *value)
{
    return wf_parse_int(wf_str_trim(text), value) && *value >= 0 && *value <= LARGEST_COORDINATE;
}

/* Reads (X,Y) off the front of *rest. */
static bool read_core(wf_field *rest, int64_t *x, int64_t *y)
{
    wf_field field;
    if (!wf_next_field(rest, &field) || !wf_str_starts(field.text, "(") ||
        !wf_str_ends(field.text, ")"))
        return false;
    wf_str text = wf_str_slice(field.text, 1, field.text.length - 1);
    return read_coordinate(wf_str_split(&text, ','), x) && read_coordinate(text, y);
}

static bool read_range(const wf_term *term, wf_core_range *range)
{
    wf_field rest = wf_fields_of(term);
    return read_core(&rest, &range->left, &range->top) &&
           read_core(&rest, &range->right, &range->bottom) && area_of(*range);
}

wf_core_set wf_core_set_read(wf_arena *arena, wf_field ranges)
{
    wf_terms list = wf_field_inside(ranges).children;
    if (!list.count || list.count > MOST_RANGES)
        return (wf_core_set){0};
    wf_core_range *items = WF_NEW_ARRAY(arena, wf_core_range, list.count);
    for (size_t i = 0; i < list.count; i++)
        if (!read_range(list.items[i], &items[i]))
            return (wf_core_set){0};
    return set_of(items, list.count);
}

int64_t wf_core_set_width(wf_field ranges)
{
    int64_t left = INT64_MAX, right = -1;
    WF_EACH (const wf_term *const, term, wf_field_inside(ranges).children) {
        wf_core_range range;
        if (!read_range(*term, &range))
            return 0;
        left = wf_min(left, range.left);
        right = wf_max(right, range.right);
    }
    return right < 0 ? 0 : right - left + 1;
}

wf_core_set wf_first_cores(wf_arena *arena, int64_t cores, int64_t width)
{
    if (cores < 1 || width < 1 || cores > LARGEST_COORDINATE)
        return (wf_core_set){0};
    wf_core_range *ranges = WF_NEW_ARRAY(arena, wf_core_range, 2);
    int64_t rows = cores / width, rest = cores % width;
    size_t count = 0;
    if (rows)
        ranges[count++] = (wf_core_range){0, 0, width - 1, rows - 1};
    if (rest)
        ranges[count++] = (wf_core_range){0, rows, rest - 1, rows};
    return set_of(ranges, count);
}

wf_field wf_core_set_field(wf_arena *arena, weft_module *module, const wf_core_set *set)
{
    const wf_term **ranges = WF_NEW_ARRAY(arena, const wf_term *, set->count);
    for (size_t i = 0; i < set->count; i++) {
        wf_core_range r = set->items[i];
        const char *text =
            wf_format(arena, "#ttnn.core_range<(%lld,%lld), (%lld,%lld)>", (long long)r.left,
                      (long long)r.top, (long long)r.right, (long long)r.bottom);
        ranges[i] = wf_term_leaf(module, WF_DIALECT_ATTR, wf_str_of(text));
    }
    wf_text text = {.arena = arena};
    wf_put(&text, "<[");
    wf_put_holes(&text, set->count);
    wf_put(&text, "]>");
    return (wf_field){wf_text_str(&text), {ranges, set->count}};
}

static int64_t common_cores(wf_core_range a, wf_core_range b)
{
    return area_of((wf_core_range){wf_max(a.left, b.left), wf_max(a.top, b.top),
                                   wf_min(a.right, b.right), wf_min(a.bottom, b.bottom)});
}

bool wf_ranges_overlap(const wf_core_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        for (size_t j = 0; j < i; j++)
            if (common_cores(set->items[i], set->items[j]))
                return true;
    return false;
}

bool wf_same_cores(const wf_core_set *a, const wf_core_set *b)
{
    if (a->cores != b->cores)
        return false;
    if (a->count == b->count &&
        (!a->count || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0))
        return true;
    int64_t common = 0;
    WF_EACH (const wf_core_range, x, *a)
        WF_EACH (const wf_core_range, y, *b)
            common = wf_add_saturating(common, common_cores(*x, *y));
    return common == a->cores && !wf_ranges_overlap(a) && !wf_ranges_overlap(b);
}
