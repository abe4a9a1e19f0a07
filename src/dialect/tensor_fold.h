/* What the rewrites of a graph need from its dialect: to tell the ops that only rearrange data, to
 * build them, and to fold one into its user. */
#ifndef WEFT_DIALECT_TENSOR_FOLD_H
#define WEFT_DIALECT_TENSOR_FOLD_H

#include "dialect/row.h"

typedef enum wf_fold_class {
    WF_FOLD_OTHER,
    WF_FOLD_SPLAT, /* a literal of one value throughout */
    WF_FOLD_RESHAPE,
    WF_FOLD_PERMUTE,
    WF_FOLD_BROADCAST,
    WF_FOLD_SLICE,
    WF_FOLD_PAD,
    WF_FOLD_CONCAT,
    WF_FOLD_NORM,     /* each row of the result follows from that of operand 0, whatever its rank */
    WF_FOLD_CAST,     /* pointwise, and does nothing if the types are the same */
    WF_FOLD_POINTWISE /* it broadcasts each operand that is not `immediate` */
} wf_fold_class;

/* Gives the result, which has `type`. `origin` lends its location. */
typedef weft_value *wf_rearrange_fn(wf_cursor where, weft_value *source, const wf_term *type,
                                    const weft_op *origin);

typedef struct wf_folds {
    wf_fold_class (*classify)(const weft_op *op);
    wf_rearrange_fn *reshape;
    wf_rearrange_fn *broadcast; /* NULL where that would take a kernel of its own */
    /* Result dim i is the source's dim order[i]. */
    weft_value *(*permute)(wf_cursor where, weft_value *source, wf_ints order, const wf_term *type,
                           const weft_op *origin);
    /* Brings the attributes of a splat in line with the type of its result. */
    void (*resize_splat)(weft_op *splat);
    /* `padding` has the amounts before and after each dim in turn. */
    void (*set_padding)(weft_op *pad, wf_ints padding);
    /* Each changes the op's attributes so that it can read the source of a permute or a pad in
     * place of that operand, or else returns false and changes nothing. Either may be NULL. */
    bool (*absorb_permute)(weft_op *op, size_t operand, wf_ints order);
    bool (*absorb_pad)(weft_op *op, const weft_op *pad, wf_ints padding);
    int64_t tile_height; /* to which its devices pad the second last dim; 1 for none */
} wf_folds;

extern const wf_folds wf_ttir_folds, wf_tosa_folds;

/* Whether the op has a row, is not opaque, and has a name that starts so. */
bool wf_is_read_op_of(const weft_op *op, const char *prefix);

/* NULL for an op of any other dialect. */
static inline const wf_folds *wf_folds_of(const weft_op *op)
{
    if (wf_is_read_op_of(op, "ttir."))
        return &wf_ttir_folds;
    return wf_is_read_op_of(op, "tosa.") ? &wf_tosa_folds : NULL;
}

/* Whether the op gives other values each time that it runs. */
bool wf_is_random(const weft_op *op);

/* The ttcore.weight_dtype of a function's argument, such as "bfp_bf8"; empty if it has none. */
wf_str wf_weight_dtype(const weft_value *argument);
/* Whether this operand of a TTIR op is a weight that may have a narrower type than the others. */
bool wf_is_narrowable_weight(const weft_op *op, size_t operand);
wf_rearrange_fn wf_build_ttir_typecast;

/* For the dialects' own files. */

/* A row of the table that `classify` looks an op up in. */
typedef struct wf_fold_names {
    const char *names; /* without the dialect, and with spaces between */
    wf_fold_class fold_class;
} wf_fold_names;

wf_fold_class wf_classify_by_name(const weft_op *op, const wf_fold_names *table, size_t count);
bool wf_is_named(const weft_op *op, const char *names);
/* `key` is its one property, or NULL. */
weft_value *wf_build_tensor_op(wf_cursor where, const char *name, wf_values operands,
                               const wf_term *type, const char *key, const wf_term *value,
                               const weft_op *origin);
/* Whether the text is a decimal zero with no sign, such as 0 or 0.000000e+00. */
bool wf_spells_zero(wf_str number);

#endif
