#include "dialect/affine.h"

#include "dialect/dialects.h"

/* C's division rounds towards 0, so the remainder's sign corrects it. */
static const wf_scalar *divide_any(wf_pool *pool, wf_affine_kind kind, const wf_scalar *a,
                                   const wf_scalar *b)
{
    const wf_scalar *zero = wf_index(pool, 0), *rest = wf_apply(pool, WF_S_REM, a, b),
                    *is_off = kind == WF_AFFINE_CEILDIV ? wf_apply(pool, WF_S_LT, zero, rest)
                                                        : wf_apply(pool, WF_S_LT, rest, zero);
    if (kind == WF_AFFINE_MOD)
        return wf_apply(pool, WF_S_ADD, rest, wf_select(pool, is_off, b, zero));
    return wf_apply(pool, kind == WF_AFFINE_CEILDIV ? WF_S_ADD : WF_S_SUB,
                    wf_apply(pool, WF_S_DIV, a, b), wf_convert(pool, is_off, WF_INDEX));
}

const wf_scalar *wf_affine_scalar(wf_site *site, wf_affine_expression expression,
                                  const wf_scalar *const *inputs)
{
    wf_pool *pool = site->pool;
    const wf_scalar **stack = WF_NEW_ARRAY(pool->arena, const wf_scalar *, expression.count),
                    **top = stack;
    WF_EACH (const wf_affine_item, item, expression) {
        if (item->kind <= WF_AFFINE_INPUT) {
            *top++ =
                item->kind == WF_AFFINE_INPUT ? inputs[item->value] : wf_index(pool, item->value);
            continue;
        }
        const wf_scalar *b = *--top, *a = top[-1];
        if (item->kind <= WF_AFFINE_MULTIPLY)
            top[-1] = wf_apply(pool,
                               item->kind == WF_AFFINE_ADD        ? WF_S_ADD
                               : item->kind == WF_AFFINE_SUBTRACT ? WF_S_SUB
                                                                  : WF_S_MUL,
                               a, b);
        else if (b->low < 1)
            return wf_give_up(site, "divides by what may not be above 0");
        else if (!wf_is_constant(b) || !wf_is_small_index(a) || !wf_is_small_index(b))
            top[-1] = divide_any(pool, (wf_affine_kind)item->kind, a, b);
        else if (item->kind == WF_AFFINE_MOD)
            top[-1] = wf_modulo(pool, a, b->low);
        else
            top[-1] = wf_quotient(
                pool, wf_affine(pool, a, 1, item->kind == WF_AFFINE_CEILDIV ? b->low - 1 : 0),
                b->low);
    }
    return stack[0];
}

static const wf_scalar *mapped_element(wf_site *site)
{
    wf_affine_map map;
    if (!wf_applied_map(site->op, &map))
        return wf_give_up(site, "has a map that does not fit its operands");
    const wf_scalar **inputs =
                        WF_NEW_ARRAY(site->pool->arena, const wf_scalar *, site->op->operand_count),
                    *result = NULL;
    for (size_t i = 0; i < site->op->operand_count; i++)
        inputs[i] = wf_operand_element(site, i);
    for (size_t i = 0; i < map.results; i++) {
        const wf_scalar *own = wf_affine_scalar(site, wf_affine_result(&map, i), inputs);
        result = result ? wf_apply(site->pool,
                                   wf_tag_of(site->op) == WF_AFFINE_MIN ? WF_S_MIN : WF_S_MAX,
                                   result, own)
                        : own;
    }
    return result;
}

#define MAPPED(tag_)                                                       \
    .effect = WF_EFFECT_SCALAR, .tag = (tag_),                             \
    .format = " $attr<map>($dims<map>)$[[$indices]$]$attrs$result<index>", \
    WF_ROW(WF_POINTWISE_ROW(WF_VARIES, 1), .element = mapped_element)

static const wf_descriptor ops[] = {
    {"apply", MAPPED(WF_AFFINE_APPLY)},
    {"min", MAPPED(WF_AFFINE_MIN)},
    {"max", MAPPED(WF_AFFINE_MAX)},
    {"for", .traits = WF_IS_STACK_SCOPE, .regions = WF_RUNS_IN_ORDER, .tag = WF_AFFINE_FOR},
    {"linearize_index delinearize_index", .effect = WF_EFFECT_SCALAR},
    {"yield", .tag = WF_AFFINE_YIELD},
    {"parallel", .traits = WF_IS_PARALLEL | WF_IS_STACK_SCOPE, .regions = WF_RUNS_IN_ORDER,
     .tag = WF_AFFINE_OTHER},
    {"if", .regions = WF_RUNS_AT_MOST_ONCE, .tag = WF_AFFINE_OTHER},
};

static const wf_descriptor other = {.regions = WF_RUNS_IN_ORDER, .tag = WF_AFFINE_OTHER};

const wf_dialect wf_dialect_affine = {"affine", WF_OPS(ops), .other = &other};

bool wf_applied_map(const weft_op *op, wf_affine_map *map)
{
    wf_tag tag = wf_tag_of(op);
    if (tag != WF_AFFINE_APPLY && tag != WF_AFFINE_MIN && tag != WF_AFFINE_MAX)
        return false;
    *map = wf_affine_map_of(wf_attr(op, "map"));
    return op->operand_count == map->dims + map->symbols &&
           (tag == WF_AFFINE_APPLY ? map->results == 1 : map->results > 0);
}
