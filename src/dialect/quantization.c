#include "dialect/quantization.h"

#include "ir/attr.h"
#include "ir/floats.h"

bool wf_quantization_of(wf_arena *arena, const wf_term *element, const wf_term *attributes,
                        wf_quantization *q)
{
    const wf_term *scale = wf_as(wf_lookup(attributes, "tflite.scale"), WF_FLOAT);
    q->zero_point = wf_int_or(wf_lookup(attributes, "tflite.zero_point"), 0);
    if (scale)
        return wf_parse_float(arena, wf_number_text(scale), wf_type_of_attr(scale), &q->scale);
    wf_str rest = wf_text_of(wf_resolve(element));
    if (!wf_str_starts(wf_str_split(&rest, ','), "!quant.uniform"))
        return false;
    rest = wf_str_split(&rest, '>');
    wf_str factor = wf_str_trim(wf_str_split(&rest, ':'));
    return wf_parse_float(arena, factor, NULL, &q->scale) &&
           (!rest.length || wf_parse_int(wf_str_trim(rest), &q->zero_point));
}
