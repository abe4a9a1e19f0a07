/* Making functions and calls, and finding the symbols that a module refers to. */
#ifndef WEFT_DIALECT_FUNC_EDIT_H
#define WEFT_DIALECT_FUNC_EDIT_H

#include "ir/attr.h"
#include "ir/func.h"

bool wf_is_private(const weft_op *symbol);
void wf_name_private_symbol(weft_op *op, wf_str name);
/* `stem`, or else the first of stem_1, stem_2 and so on that the op `table` has no symbol for. */
wf_str wf_unused_symbol(wf_arena *arena, wf_symbols *symbols, const weft_op *table, wf_str stem);
/* A declaration. To define it, give its region a block. */
weft_op *wf_build_private_function(wf_cursor where, wf_str name, const wf_term *type,
                                   const weft_op *origin);
weft_op *wf_build_call(wf_cursor where, wf_str callee, wf_values operands, wf_terms result_types,
                       const weft_op *origin);

static inline void wf_mark_cached(weft_op *call)
{
    wf_set_attr(call, "weft.cached", wf_unit_attr(wf_module_of(call)));
}

static inline void wf_set_function_type(weft_op *func, const wf_term *type)
{
    wf_set_property(func, "function_type", type);
}

/* The set of all names that follow an @ anywhere in the module, even in text that weft does not
 * understand. A symbol that is not among them is surely unused. */
wf_map wf_mentioned_symbols(wf_arena *arena, weft_module *module);

#endif
