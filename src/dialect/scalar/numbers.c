/* What each operation gives for numbers that are known, exactly as the emitted C would. */
#include "dialect/scalar/scalar.h"

#include "dialect/scalar/helpers.h"

wf_number_facts wf_facts_of(wf_number_type type)
{
    static const wf_number_facts facts[] = {
#define X(code, name, bits, is_unsigned) {name, bits, is_unsigned, INT64_MIN, INT64_MAX},
        WF_NUMBER_TYPES(X)
#undef X
    };
    wf_number_facts own = facts[type];
    if (type != WF_F32 && own.bits < 64) {
        own.high = (INT64_C(1) << (own.bits - !own.is_unsigned)) - 1;
        own.low = own.is_unsigned ? 0 : -own.high - 1;
    }
    return own;
}

const wf_function *wf_function_at(size_t index)
{
#define ONE(name)            \
    {                        \
#name, name##f, NULL \
    }
#define TWO(name)            \
    {                        \
#name, NULL, name##f \
    }
    static const wf_function functions[] = {
        ONE(acos),  ONE(acosh), ONE(asin),     ONE(asinh), ONE(atan),  ONE(atanh), ONE(cbrt),
        ONE(ceil),  ONE(cos),   ONE(cosh),     ONE(erf),   ONE(erfc),  ONE(exp),   ONE(exp2),
        ONE(expm1), ONE(fabs),  ONE(floor),    ONE(log),   ONE(log10), ONE(log1p), ONE(log2),
        ONE(rint),  ONE(round), ONE(sin),      ONE(sinh),  ONE(sqrt),  ONE(tan),   ONE(tanh),
        ONE(trunc), TWO(atan2), TWO(copysign), TWO(fmax),  TWO(fmin),  TWO(fmod),  TWO(pow)};
    return index < WF_COUNT_OF(functions) ? &functions[index] : NULL;
}

static wf_number wrapped(wf_number_type type, uint64_t bits)
{
    switch (type) {
    case WF_BOOLEAN:
        return (wf_number){(int64_t)(bits & 1)};
    case WF_I8:
        return (wf_number){(int8_t)bits};
    case WF_U8:
        return (wf_number){(uint8_t)bits};
    case WF_I16:
        return (wf_number){(int16_t)bits};
    case WF_U16:
        return (wf_number){(uint16_t)bits};
    case WF_I32:
        return (wf_number){(int32_t)bits};
    case WF_U32:
        return (wf_number){(uint32_t)bits};
    default:
        return (wf_number){(int64_t)bits};
    }
}

static wf_number operate_on_floats(const wf_scalar *node, float a, float b)
{
    const wf_function *function = wf_function_at((size_t)node->value.integer);
    switch (node->kind) {
    case WF_S_ADD:
        return (wf_number){.real = a + b};
    case WF_S_SUB:
        return (wf_number){.real = a - b};
    case WF_S_MUL:
        return (wf_number){.real = a * b};
    case WF_S_DIV:
        return (wf_number){.real = a / b};
    case WF_S_EQ:
        return (wf_number){a == b};
    case WF_S_NE:
        return (wf_number){a != b};
    case WF_S_LT:
        return (wf_number){a < b};
    case WF_S_LE:
        return (wf_number){a <= b};
    case WF_S_MIN:
        return (wf_number){.real = weft_min(a, b)};
    case WF_S_MAX:
        return (wf_number){.real = weft_max(a, b)};
    case WF_S_NEG:
        return (wf_number){.real = -a};
    case WF_S_CONVERT:
        return (wf_number){node->type == WF_I32 ? weft_to_int32(a) : weft_to_int64(a)};
    case WF_S_BITCAST:
        return (wf_number){weft_bits_of(a)};
    default:
        return (wf_number){.real = function->of_one ? function->of_one(a) : function->of_two(a, b)};
    }
}

wf_number wf_operate(const wf_scalar *node, const wf_number *operands)
{
    wf_number_type type = node->type, from = node->operands[0]->type;
    if (from == WF_F32)
        return operate_on_floats(node, operands[0].real, operands[node->count - 1].real);
    int64_t a = operands[0].integer, b = operands[node->count > 1].integer;
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    bool is_u64 = from == WF_U64, is_less = is_u64 ? x < y : a < b;
    switch (node->kind) {
    case WF_S_ADD:
        return wrapped(type, x + y);
    case WF_S_SUB:
        return wrapped(type, x - y);
    case WF_S_MUL:
        return wrapped(type, x * y);
    case WF_S_DIV:
        return wrapped(type, !b ? 0 : is_u64 ? x / y : b == -1 ? 0 - x : (uint64_t)(a / b));
    case WF_S_REM:
        return wrapped(type, !b ? 0 : is_u64 ? x % y : b == -1 ? 0 : (uint64_t)(a % b));
    case WF_S_AND:
        return wrapped(type, x & y);
    case WF_S_OR:
        return wrapped(type, x | y);
    case WF_S_XOR:
        return wrapped(type, x ^ y);
    case WF_S_SHL:
        return wrapped(type, x << (y & 63));
    case WF_S_SHR:
        return wrapped(type, is_u64 || a >= 0 ? x >> (y & 63) : ~(~x >> (y & 63)));
    case WF_S_EQ:
        return (wf_number){a == b};
    case WF_S_NE:
        return (wf_number){a != b};
    case WF_S_LT:
        return (wf_number){is_less};
    case WF_S_LE:
        return (wf_number){is_less || a == b};
    case WF_S_MIN:
        return operands[!is_less];
    case WF_S_MAX:
        return operands[is_less];
    case WF_S_BITCAST:
        return (wf_number){.real = weft_float_of((int32_t)a)};
    case WF_S_CLZ:
        return (wf_number){weft_leading_zeros(x, (int32_t)node->value.integer)};
    case WF_S_SCALE:
        return (wf_number){weft_scale((int32_t)a, (int32_t)b, (int32_t)operands[2].integer,
                                      (int)node->value.integer)};
    default:
        return type == WF_F32 ? (wf_number){.real = is_u64 ? (float)x : (float)a}
                              : wrapped(type, x);
    }
}

wf_number wf_array_item(const wf_array *literal, int64_t index)
{
    if (index < 0 || index >= literal->count)
        return (wf_number){0};
    if (literal->type == WF_I8)
        return wrapped(WF_I8, literal->data[index]);
    size_t size = wf_number_bytes(literal->type);
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= (uint64_t)literal->data[(size_t)index * size + i] << 8 * i;
    return literal->type == WF_F32 ? (wf_number){.real = weft_float_of((int32_t)bits)}
                                   : wrapped(literal->type, bits);
}

void wf_store_number(uint8_t *bytes, wf_number_type type, wf_number value)
{
    uint64_t bits = (uint64_t)(type == WF_F32 ? weft_bits_of(value.real) : value.integer);
    for (size_t i = 0, size = wf_number_bytes(type); i < size; i++)
        bytes[i] = (uint8_t)(bits >> 8 * i);
}

const wf_array *wf_literal_array(wf_arena *arena, wf_number_type type, const char *name,
                                 const uint8_t *data, int64_t count)
{
    /* Nothing is gained from the exact range of many weights. */
    enum {
        MOST_SCANNED = 1 << 14
    };
    wf_array array = {type, name, data, count, wf_facts_of(type).low, wf_facts_of(type).high};
    for (int64_t i = 0; i < count && count <= MOST_SCANNED && type != WF_F32 && type != WF_U64;
         i++) {
        int64_t item = wf_array_item(&array, i).integer;
        array.low = i ? wf_min(array.low, item) : item;
        array.high = i ? wf_max(array.high, item) : item;
    }
    return wf_duplicate(arena, &array, sizeof array);
}
