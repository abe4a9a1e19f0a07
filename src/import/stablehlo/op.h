/* One view of a StableHLO op for its custom and its generic form. The parser keeps a custom form as
 * opaque text, and the generic form's attributes are a dialect's text too. Both write a field as
 * `key = value`, so one reader serves them, given the key of each.
 *
 * A reader that finds a fault notes it and gives a value that is safe to go on with. */
#ifndef WEFT_IMPORT_STABLEHLO_OP_H
#define WEFT_IMPORT_STABLEHLO_OP_H

#include "dialect/box.h"
#include "dialect/stablehlo.h"

/* Why an op cannot be lowered, and what its author can do. Only the first is kept. */
typedef struct wf_hlo_fault {
    wf_arena *arena;
    const weft_op *op; /* the op being lowered, or the one that has the fault */
    const char *why;
    bool is_unsupported; /* the op may be valid, but weft cannot lower it */
} wf_hlo_fault;

/* Both note a fault and return false. wf_hlo_fail is for an invalid op, or for a message that has
 * its own remedy. wf_hlo_refuse is for one that is unsupported, and a remedy is added later. */
bool wf_hlo_fail(wf_hlo_fault *fault, const char *format, ...) WF_PRINTF(2, 3);
bool wf_hlo_refuse(wf_hlo_fault *fault, const char *format, ...) WF_PRINTF(2, 3);
/* Fails unless the op's shapes and attributes agree. False after any fault. */
bool wf_hlo_require(wf_hlo_fault *fault, bool agree);

typedef struct wf_hlo_field {
    wf_str key;   /* or a word that stands alone, such as LT */
    wf_str value; /* with all the text after it; `data` is NULL for such a word */
} wf_hlo_field;

typedef struct wf_hlo_op {
    weft_op *source;
    wf_hlo_fault *fault;
    wf_str name;                             /* without its dialect */
    wf_value_vec operands;                   /* in the order of the generic form */
    wf_term_vec operand_types, result_types; /* as written; a short form may leave the first out */
    wf_str text;
    WF_VEC(wf_hlo_field) fields;
} wf_hlo_op;

/* False after a fault. Its results are then tensors of static shape, as are those operands whose
 * types are known. */
bool wf_hlo_read_op(wf_hlo_fault *fault, weft_op *source, wf_hlo_op *op);

/* A region's block, which ends in a return, and its arguments. One that is unused may be NULL. */
typedef struct wf_hlo_region {
    weft_block *block;
    weft_value **arguments;
} wf_hlo_region;

bool wf_hlo_read_region(const wf_hlo_op *op, size_t index, size_t argument_count,
                        size_t result_count, wf_hlo_region *region);

/* ---- Fields. `keys` has the names that one has in either form, with spaces between. ---- */

typedef struct wf_hlo_list {
    int64_t items[3 * WF_MOST_DIMS];
    size_t count;
} wf_hlo_list;

wf_hlo_list wf_hlo_list_of(wf_ints items);
/* The index of the item, or the count if it is absent. */
size_t wf_hlo_find(const wf_hlo_list *list, int64_t item);
void wf_hlo_append(wf_hlo_list *list, int64_t item);

bool wf_hlo_has_word(const wf_hlo_op *op, const char *word);
/* `data` is NULL if the op has no such field. */
wf_str wf_hlo_field_text(const wf_hlo_op *op, const char *keys);
/* The name after the first @ in the text; else empty. */
wf_str wf_hlo_symbol_in(const wf_hlo_op *op, wf_str text);
/* Takes the next [...] off the text, and gives what it encloses. */
wf_str wf_hlo_next_brackets(wf_str *text);
/* The integers of the number, list, array or dense attribute that starts the text. */
wf_hlo_list wf_hlo_ints_in(const wf_hlo_op *op, wf_str text);

/* Exactly `count` numbers, none below `least`. Without the field each is `fallback`, unless that is
 * WF_UNKNOWN. */
wf_hlo_list wf_hlo_numbers(const wf_hlo_op *op, const char *keys, size_t count, int64_t least,
                           int64_t fallback);
/* Distinct dims of a tensor of this rank; none if there is no text. */
wf_hlo_list wf_hlo_dims_in(const wf_hlo_op *op, wf_str text, size_t rank);
wf_hlo_list wf_hlo_dims(const wf_hlo_op *op, const char *keys, size_t rank);
size_t wf_hlo_dim(const wf_hlo_op *op, const char *keys, size_t rank);
/* The dims below `rank` that are in neither list. */
wf_hlo_list wf_hlo_other_dims(size_t rank, const wf_hlo_list *some, const wf_hlo_list *more);

#endif
