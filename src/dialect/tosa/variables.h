/* TOSA's variables, and the arguments and results that stand for them in a plan. */
#ifndef WEFT_DIALECT_TOSA_VARIABLES_H
#define WEFT_DIALECT_TOSA_VARIABLES_H

#include "dialect/tags.h"
#include "ir/attr.h"
#include "ir/func.h"

/* The variable that an op declares, reads or writes. `data` is NULL for any other op. */
wf_str wf_variable_of(const weft_op *op);
/* Of a declaration; NULL if it has none. */
const wf_term *wf_declared_value(const weft_op *variable);
weft_value *wf_build_variable_read(wf_cursor where, wf_str name, const wf_term *type,
                                   const weft_op *origin);
void wf_build_variable_write(wf_cursor where, wf_str name, weft_value *value,
                             const weft_op *origin);

/* The attributes of an argument that has a variable's value from the last call, or of a result that
 * has it for the next. `initial` may be NULL. */
const wf_term *wf_state_attributes(weft_module *module, wf_str name, const wf_term *initial);
/* These read such attributes, and take NULL. `data` is NULL for those of no variable. */
wf_str wf_state_name(const wf_term *attributes);
const wf_term *wf_initial_state(const wf_term *attributes);

#endif
