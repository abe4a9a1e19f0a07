/* Functions, calls and loops. All of this expects verified IR. */
#ifndef WEFT_IR_FUNC_H
#define WEFT_IR_FUNC_H

#include "ir/op.h"
#include "support/map.h"

/* Without the @. `data` is NULL if the op defines no symbol. */
wf_str wf_symbol_of(const weft_op *op);
const wf_term *wf_func_type(const weft_op *func);
/* Makes the function's type that of its entry block's arguments and these results. */
void wf_func_retype(weft_op *func, wf_terms results);

/* Like wf_walk_next within `func`, without entering the functions that it holds. */
static inline weft_op *wf_next_in_function(const weft_op *op, const weft_op *func)
{
    return op != func && wf_code(op) == WF_OP_FUNC ? wf_walk_past(op, func)
                                                   : wf_walk_next(op, func);
}

/* The dictionary of one argument or result, or NULL. `list` is "arg_attrs" or "res_attrs". */
const wf_term *wf_func_attrs(const weft_op *func, const char *list, size_t index);
/* Replaces all of a list's dictionaries at once, which keeps long signatures linear. NULL items
 * stand for empty ones. */
void wf_func_set_attrs(weft_op *func, const char *list, wf_terms dictionaries);

/* Whether it is an argument of a func.func's entry block. */
bool wf_is_func_argument(const weft_value *value);
/* An attribute of a function's argument or of the op that defines a result; else NULL. */
const wf_term *wf_value_attr(const weft_value *value, const char *key);

/* The value of an integer arith.constant, 1 for true and 0 for false; or WF_UNKNOWN. */
int64_t wf_constant_value(const weft_value *value);

/* The operands of scf.for are the lower bound, upper bound and step, then the initial values. Its
 * body's arguments are the induction variable and then the carried values. */
enum {
    WF_FOR_CONTROL_OPERANDS = 3
};
/* Whether an scf.for compares its bounds as unsigned numbers. */
bool wf_is_unsigned_loop(const weft_op *loop);
/* A bound or a step as an scf.for compares it: 255 : i8 is -1, unless the loop is unsigned. */
int64_t wf_as_loop_compares(const weft_op *loop, int64_t value);
/* That of an operand which is a constant; else WF_UNKNOWN. */
int64_t wf_loop_bound(const weft_op *loop, size_t operand);
/* WF_UNKNOWN unless it is an scf.for whose bounds and step are constants. */
int64_t wf_trip_count(const weft_op *loop);

/* Every symbol of a module, by the op that holds it. */
typedef struct wf_symbols {
    wf_map ops;
    wf_text key;
} wf_symbols;

/* Returns the first op that repeats a name in its table, or NULL. */
weft_op *wf_symbols_init(wf_symbols *symbols, wf_arena *arena, weft_module *module);
weft_op *wf_symbols_find(wf_symbols *symbols, const weft_op *table, wf_str name);
/* The first name in the symbol of a func.call or ttcore.load_cached, without the @. */
wf_str wf_callee_name(const weft_op *call);
/* What a func.call or ttcore.load_cached names, or NULL if the module does not define it. */
weft_op *wf_callee(wf_symbols *symbols, const weft_op *call);

#endif
