/* The C for each operation on numbers. Operators that are easily misread get parentheses. */
#include "emit/print.h"

const char *wf_parenthesize(wf_arena *arena, wf_c_expression expression, wf_precedence binding)
{
    return expression.binding >= binding ? expression.text
                                         : wf_format(arena, "(%s)", expression.text);
}

static wf_c_expression cast(wf_arena *arena, const char *type, wf_c_expression value)
{
    return (wf_c_expression){
        wf_format(arena, "(%s)%s", type, wf_parenthesize(arena, value, WF_BINDS_AS_CAST)),
        WF_BINDS_AS_CAST};
}

static wf_c_expression infix(wf_arena *arena, const wf_scalar *node, wf_c_expression a,
                             wf_c_expression b)
{
    static const char *const signs[] = {"+", "-",  "*",  "/",  "%",  "&", "|",
                                        "^", "<<", ">>", "==", "!=", "<", "<="};
    _Static_assert(WF_COUNT_OF(signs) == WF_S_LE - WF_S_ADD + 1, "a sign for each kind");
    wf_scalar_kind kind = node->kind;
    const char *sign = signs[kind - WF_S_ADD];
    wf_precedence own = kind <= WF_S_SUB   ? WF_BINDS_AS_SUM
                        : kind <= WF_S_REM ? WF_BINDS_AS_PRODUCT
                                           : WF_BINDS_LOOSELY;
    wf_precedence left = own               ? own
                         : kind >= WF_S_EQ ? WF_BINDS_AS_SUM
                                           : WF_BINDS_AS_CAST,
                  right = own ? own + 1 : left;
    if (node->type == WF_BOOLEAN && (kind == WF_S_AND || kind == WF_S_OR)) {
        sign = kind == WF_S_AND ? "&&" : "||";
        bool is_test[2];
        for (size_t i = 0; i < 2; i++)
            is_test[i] = node->operands[i]->kind == kind ||
                         (node->operands[i]->kind >= WF_S_EQ && node->operands[i]->kind <= WF_S_LE);
        left = is_test[0] ? own : left;
        right = is_test[1] ? own : right;
    }
    return (wf_c_expression){wf_format(arena, "%s %s %s", wf_parenthesize(arena, a, left), sign,
                                       wf_parenthesize(arena, b, right)),
                             own};
}

/* Only unsigned integers may overflow in C. */
static wf_c_expression wrapping(wf_arena *arena, const wf_scalar *node, const wf_c_expression *in)
{
    const char *type = node->type == WF_INDEX ? "size_t" : wf_facts_of(node->type + 1).c_name;
    return cast(arena, wf_facts_of(node->type).c_name,
                infix(arena, node, cast(arena, type, in[0]), cast(arena, type, in[1])));
}

static wf_c_expression call(wf_arena *arena, const char *name, const wf_c_expression *in,
                            size_t count, const char *rest)
{
    wf_text text = {.arena = arena};
    wf_put(&text, name);
    for (size_t i = 0; i < count; i++)
        wf_putf(&text, "%s%s", i ? ", " : "(", in[i].text);
    wf_putf(&text, "%s)", rest);
    return (wf_c_expression){wf_text_c(&text), WF_BINDS_AS_NAME};
}

static wf_c_expression choice(wf_arena *arena, const char *condition, wf_c_expression a,
                              wf_c_expression b)
{
    return (wf_c_expression){wf_format(arena, "%s ? %s : %s", condition,
                                       wf_parenthesize(arena, a, WF_BINDS_AS_SUM),
                                       wf_parenthesize(arena, b, WF_BINDS_AS_SUM)),
                             WF_BINDS_LOOSELY};
}

static wf_c_expression conversion(wf_arena *arena, const wf_scalar *node, const wf_c_expression *in)
{
    wf_number_type from = node->operands[0]->type;
    if (from == WF_F32)
        return call(arena, node->type == WF_I32 ? "weft_to_int32" : "weft_to_int64", in, 1, "");
    return from < WF_I32 && node->type == WF_I32
               ? in[0]
               : cast(arena, wf_facts_of(node->type).c_name, in[0]);
}

wf_c_expression wf_print_operation(wf_arena *arena, const wf_scalar *node,
                                   const wf_c_expression *operands)
{
    const wf_c_expression *in = operands;
    bool is_float = node->type == WF_F32, is_max = node->kind == WF_S_MAX;
    switch (node->kind) {
    case WF_S_QUOTIENT:
        return (wf_c_expression){wf_format(arena, "%s / %lld",
                                           wf_parenthesize(arena, in[0], WF_BINDS_AS_PRODUCT),
                                           (long long)node->value.integer),
                                 WF_BINDS_AS_PRODUCT};
    case WF_S_ADD:
    case WF_S_SUB:
    case WF_S_MUL:
    case WF_S_SHL:
        return node->wraps && !is_float && !wf_facts_of(node->type).is_unsigned
                   ? wrapping(arena, node, in)
                   : infix(arena, node, in[0], in[1]);
    case WF_S_MIN:
    case WF_S_MAX:
        if (is_float)
            return call(arena, is_max ? "weft_max" : "weft_min", in, 2, "");
        return choice(arena,
                      infix(arena, &(wf_scalar){WF_S_LT, .type = WF_BOOLEAN}, in[0], in[1]).text,
                      in[is_max], in[!is_max]);
    case WF_S_NEG:
        return (wf_c_expression){
            wf_format(arena, "-%s", wf_parenthesize(arena, in[0], WF_BINDS_AS_NAME)),
            WF_BINDS_AS_CAST};
    case WF_S_CONVERT:
        return conversion(arena, node, in);
    case WF_S_BITCAST:
        return call(arena, is_float ? "weft_float_of" : "weft_bits_of", in, 1, "");
    case WF_S_CLZ:
        return call(arena, "weft_leading_zeros", in, 1,
                    wf_format(arena, ", %d", (int)node->value.integer));
    case WF_S_SCALE: {
        bool is_down = node->operands[2]->low > 32 && node->operands[2]->high < 63;
        return call(arena, is_down ? "weft_scale_down" : "weft_scale", in, 3,
                    wf_format(arena, ", %d", (int)node->value.integer));
    }
    case WF_S_FUNCTION:
        return call(arena,
                    wf_format(arena, "%sf", wf_function_at((size_t)node->value.integer)->name), in,
                    node->count, "");
    case WF_S_SELECT: {
        wf_scalar_kind test = node->operands[0]->kind;
        return choice(
            arena,
            wf_parenthesize(arena, in[0], test == WF_S_SELECT ? WF_BINDS_AS_SUM : WF_BINDS_LOOSELY),
            in[1], in[2]);
    }
    default:
        return infix(arena, node, in[0], in[1]);
    }
}
