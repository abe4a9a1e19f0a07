/* Floats as MLIR writes them, whatever the locale. */
#ifndef WEFT_IR_FLOATS_H
#define WEFT_IR_FLOATS_H

#include "ir/term.h"

/* Whether the type is f64, f32, f16 or bf16, whose bits weft can read and write. */
bool wf_is_common_float(const wf_term *type);
double wf_float_from_bits(const wf_term *type, uint64_t bits);
/* Reads a decimal, or the bits of a common float in hexadecimal. `type` is NULL for f64. */
bool wf_parse_float(wf_arena *arena, wf_str text, const wf_term *type, double *value);
/* With the fewest digits that read back as the value, or as bits if it is not finite. The type is
 * a common one. */
void wf_put_float(wf_text *text, const wf_term *type, double value);

#endif
