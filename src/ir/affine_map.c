#include "ir/affine_map.h"

#include "ir/module.h"

typedef WF_VEC(int64_t) int_vec;

static void append(wf_arena *arena, int_vec *ints, wf_ints added)
{
    WF_EACH (const int64_t, value, added)
        WF_PUSH(arena, *ints, *value);
}

static void put_row(wf_text *text, size_t dims, const int64_t *row)
{
    const char *plus = "";
    for (size_t dim = 0; dim < dims; dim++) {
        if (!row[dim])
            continue;
        wf_putf(text, "%sd%zu", plus, dim);
        if (row[dim] != 1)
            wf_putf(text, " * %lld", (long long)row[dim]);
        plus = " + ";
    }
    if (row[dims] || !*plus)
        wf_putf(text, "%s%lld", plus, (long long)row[dims]);
}

void wf_put_linear_map(wf_text *text, size_t dims, size_t results, const int64_t *rows)
{
    wf_put_char(text, '(');
    for (size_t dim = 0; dim < dims; dim++)
        wf_putf(text, "%sd%zu", dim ? ", " : "", dim);
    wf_put(text, ") -> (");
    for (size_t result = 0; result < results; result++) {
        wf_put(text, result ? ", " : "");
        put_row(text, dims, rows + result * (dims + 1));
    }
    wf_put_char(text, ')');
}

const wf_term *wf_linear_map(weft_module *module, wf_str text, size_t dims, size_t results,
                             const int64_t *rows)
{
    wf_arena *arena = wf_scratch_open(wf_module_heap(module));
    int_vec ints = {0}, items = {0};
    append(arena, &ints, WF_INTS((int64_t)dims, 0, (int64_t)results, true));
    append(arena, &ints, (wf_ints){rows, results * (dims + 1)});
    for (const int64_t *row = rows; row < rows + results * (dims + 1); row += dims + 1) {
        /* As the parser would have them, so that a lone dim is one item. */
        size_t terms = 0;
        for (size_t dim = 0; dim <= dims; dim++) {
            if (!row[dim] && (dim < dims || terms))
                continue;
            if (dim < dims)
                append(arena, &items, WF_INTS(WF_AFFINE_INPUT, (int64_t)dim));
            if (dim == dims || row[dim] != 1)
                append(arena, &items, WF_INTS(WF_AFFINE_CONSTANT, row[dim]));
            if (dim < dims && row[dim] != 1)
                append(arena, &items, WF_INTS(WF_AFFINE_MULTIPLY, 0));
            if (terms++)
                append(arena, &items, WF_INTS(WF_AFFINE_ADD, 0));
        }
        append(arena, &ints, WF_INTS((int64_t)items.count / 2));
    }
    append(arena, &ints, WF_INTS_OF(items));
    const wf_term *map = wf_term_get(module, WF_AFFINE_MAP, text, WF_INTS_OF(ints), WF_NO_TERMS);
    wf_arena_close(arena);
    return map;
}

wf_affine_map wf_affine_map_of(const wf_term *attr)
{
    const int64_t *ints = wf_ints_of(wf_resolve(attr)).items;
    wf_affine_map map = {(size_t)ints[0], (size_t)ints[1],         (size_t)ints[2],
                         ints[3] != 0,    ints + WF_AFFINE_HEADER, NULL};
    map.ends = wf_affine_row(&map, map.linear ? map.results : 0);
    return map;
}

const int64_t *wf_affine_row(const wf_affine_map *map, size_t result)
{
    return map->rows + result * (map->dims + map->symbols + 1);
}

wf_affine_expression wf_affine_result(const wf_affine_map *map, size_t result)
{
    const wf_affine_item *items = (const void *)(map->ends + map->results);
    int64_t begin = result ? map->ends[result - 1] : 0;
    return (wf_affine_expression){items + begin, (size_t)(map->ends[result] - begin)};
}

bool wf_is_identity_map(const wf_term *attr)
{
    if (!wf_as(attr, WF_AFFINE_MAP))
        return false;
    wf_affine_map map = wf_affine_map_of(attr);
    if (!map.linear || map.symbols || map.dims != map.results)
        return false;
    for (size_t result = 0; result < map.results; result++)
        for (size_t i = 0; i <= map.dims; i++)
            if (wf_affine_row(&map, result)[i] != (i == result))
                return false;
    return true;
}

int64_t wf_affine_operate(wf_affine_kind kind, int64_t left, int64_t right)
{
    if (kind == WF_AFFINE_ADD || kind == WF_AFFINE_SUBTRACT)
        return wf_add(left, kind == WF_AFFINE_ADD ? right : wf_mul(right, -1));
    if (kind == WF_AFFINE_MULTIPLY)
        return wf_mul(left, right);
    if (left == WF_UNKNOWN || right <= 0)
        return WF_UNKNOWN;
    int64_t remainder = left % right;
    if (kind == WF_AFFINE_MOD)
        return remainder < 0 ? remainder + right : remainder;
    return left / right + (kind == WF_AFFINE_CEILDIV ? remainder > 0 : -(remainder < 0));
}

int64_t wf_affine_evaluate(wf_affine_expression expression, const int64_t *inputs)
{
    int64_t stack[WF_MAX_NESTING];
    size_t depth = 0;
    WF_EACH (const wf_affine_item, item, expression) {
        if (item->kind > WF_AFFINE_INPUT && depth >= 2) {
            depth--;
            stack[depth - 1] =
                wf_affine_operate((wf_affine_kind)item->kind, stack[depth - 1], stack[depth]);
        } else if (depth < WF_COUNT_OF(stack)) {
            stack[depth++] = item->kind == WF_AFFINE_INPUT ? inputs[item->value] : item->value;
        } else {
            return WF_UNKNOWN;
        }
    }
    return depth ? stack[0] : WF_UNKNOWN;
}
