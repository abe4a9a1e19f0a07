#include "dialect/scalar/formula.h"

typedef struct reader {
    wf_pool *pool;
    const wf_formula_inputs *inputs;
    wf_str rest;
} reader;

static const wf_scalar *of_one(const reader *r, wf_str name, const wf_scalar *a)
{
    wf_pool *pool = r->pool;
    if (wf_str_in_list(name, "s u"))
        return wf_with_sign(pool, a, wf_str_is(name, "s"));
    if (wf_str_is(name, "wide"))
        return wf_convert(pool, a, WF_I64);
    if (wf_str_is(name, "bits"))
        return wf_bitcast(pool, a, r->inputs->result);
    if (wf_str_is(name, "neg"))
        return wf_negate(pool, a);
    if (wf_str_is(name, "not"))
        return wf_apply(pool, WF_S_XOR, a, wf_constant(pool, a->type, -1));
    if (wf_str_is(name, "clz"))
        return wf_leading_zeros(pool, a);
    if (wf_str_is(name, "abs") && a->type != WF_F32)
        return wf_select(pool, wf_apply_int(pool, WF_S_LT, a, 0), wf_negate(pool, a), a);
    return wf_call(pool, wf_str_is(name, "abs") ? WF_STR("fabs") : name, a, NULL);
}

static const wf_scalar *of_two(const reader *r, wf_str name, const wf_scalar *a, const wf_scalar *b)
{
    static const char *const names[] = {"add", "sub", "mul", "div", "rem", "and", "or",  "xor",
                                        "shl", "shr", "eq",  "ne",  "lt",  "le",  "min", "max"};
    _Static_assert(WF_COUNT_OF(names) == WF_S_MAX - WF_S_ADD + 1, "a name for each kind");
    if (a->type == WF_F32 && r->inputs->ignores_nan && wf_str_in_list(name, "min max"))
        name = wf_str_is(name, "min") ? WF_STR("fmin") : WF_STR("fmax");
    if (r->inputs->adds_as_or && wf_str_is(name, "add"))
        name = WF_STR("or");
    for (size_t i = 0; i < WF_COUNT_OF(names); i++)
        if (wf_str_is(name, names[i]))
            return wf_apply(r->pool, (wf_scalar_kind)(WF_S_ADD + i), a, b);
    return wf_call(r->pool, name, a, b);
}

static const wf_scalar *leaf(const reader *r, wf_str word)
{
    const wf_scalar *first = r->inputs->operands[0];
    int64_t number;
    if (wf_parse_int(word, &number))
        return first
                   ? wf_constant(r->pool, first->type == WF_BOOLEAN ? WF_I32 : first->type, number)
                   : NULL;
    return wf_str_is(word, "o") ? r->inputs->so_far : r->inputs->operands[word.data[0] - 'a'];
}

static bool skips(reader *r, const char *mark)
{
    bool is_there = wf_str_starts(r->rest, mark);
    r->rest = wf_str_slice(r->rest, is_there ? strlen(mark) : 0, r->rest.length);
    return is_there;
}

static const wf_scalar *read_formula(reader *r)
{
    wf_str word = {r->rest.data, 0};
    while (word.length < r->rest.length && !strchr("(,)", word.data[word.length]))
        word.length++;
    r->rest = wf_str_slice(r->rest, word.length, r->rest.length);
    if (!skips(r, "("))
        return leaf(r, word);
    const wf_scalar *arguments[3];
    size_t count = 0;
    do {
        arguments[count] = read_formula(r);
        if (!arguments[count++])
            return NULL;
    } while (count < WF_COUNT_OF(arguments) && skips(r, ", "));
    skips(r, ")");
    word = wf_str_is(word, "$") ? r->inputs->name : word;
    if (count == 3)
        return wf_select(r->pool, arguments[0], arguments[1], arguments[2]);
    return count == 1 ? of_one(r, word, arguments[0]) : of_two(r, word, arguments[0], arguments[1]);
}

const wf_scalar *wf_apply_formula(wf_pool *pool, wf_str formula, const wf_formula_inputs *inputs)
{
    const wf_scalar *value = read_formula(&(reader){pool, inputs, formula});
    return value ? wf_convert(pool, value, inputs->result) : NULL;
}
