/* What the integers of a quantised tensor stand for: scale * (integer - zero_point). */
#ifndef WEFT_DIALECT_QUANTIZATION_H
#define WEFT_DIALECT_QUANTIZATION_H

#include "ir/term.h"

typedef struct wf_quantization {
    double scale;
    int64_t zero_point;
} wf_quantization;

/* From an element type !quant.uniform<i8:f32, 0.5:-1>, or from the tflite.scale and
 * tflite.zero_point of an argument or a result. False if there is not one scale for all. */
bool wf_quantization_of(wf_arena *arena, const wf_term *element, const wf_term *attributes,
                        wf_quantization *q);

#endif
