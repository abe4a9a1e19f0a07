/* Casts, and the hashes that stand in for arithmetic. */
#include "interpreter/machine.h"

#include "ir/type.h"

typedef struct float_format {
    const char *name;
    int precision, max_exponent; /* as frexp counts them */
} float_format;

static element round_to_float(element value, const wf_term *type)
{
    static const float_format formats[] = {{"f32", 24, 128}, {"bf16", 8, 128}, {"f16", 11, 16}};
    for (const float_format *format = formats; format < formats + WF_COUNT_OF(formats); format++) {
        if (!wf_str_is(wf_text_of(type), format->name) || !isfinite(value))
            continue;
        int exponent;
        frexp(value, &exponent);
        int unit = (int)wf_max(exponent, 3 - format->max_exponent) - format->precision;
        element rounded = ldexp(nearbyint(ldexp(value, -unit)), unit);
        return fabs(rounded) < ldexp(1, format->max_exponent) ? rounded : copysign(INFINITY, value);
    }
    return value;
}

element cast_element(element value, const wf_term *from, const wf_term *to)
{
    to = wf_resolve(to);
    if (to->kind != WF_INTEGER_TYPE)
        return round_to_float(value, to);
    element range = ldexp(1, (int)wf_int_at(to, 0));
    element lowest = wf_int_at(to, 1) == WF_UNSIGNED ? 0 : -range / 2;
    if (wf_as(from, WF_INTEGER_TYPE))
        return value - floor((value - lowest) / range) * range;
    element whole = trunc(value) + 0.0; /* which turns -0 into 0 */
    return whole >= lowest && whole < lowest + range ? whole : POISON;
}

uint64_t hash_with(uint64_t hash, uint64_t more)
{
    hash = (hash ^ hash >> 31 ^ more) * 0xD6E8FEB86659FD93U + 1;
    return hash ^ hash >> 29;
}

uint64_t hash_with_element(uint64_t hash, element value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return hash_with(hash_with(hash, bits >> 32), bits);
}

/* Floats stay below 127 and integers below 2^15, so that few casts give poison. */
element element_from_hash(uint64_t hash, const wf_term *type)
{
    hash = hash_with(hash, 0) >> 24;
    if (wf_as(type, WF_INTEGER_TYPE))
        return cast_element((element)(hash % 32768), type, type);
    return cast_element(ldexp((element)(hash % (126U << 24)), -24), type, type);
}
