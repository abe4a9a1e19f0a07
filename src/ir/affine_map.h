/* Affine maps, as numbers. */
#ifndef WEFT_IR_AFFINE_MAP_H
#define WEFT_IR_AFFINE_MAP_H

#include "ir/term.h"

typedef enum wf_affine_kind {
    WF_AFFINE_CONSTANT,
    WF_AFFINE_INPUT, /* its value is the index of a dim, or of a symbol after all the dims */
    WF_AFFINE_ADD,
    WF_AFFINE_SUBTRACT,
    WF_AFFINE_MULTIPLY,
    WF_AFFINE_FLOORDIV,
    WF_AFFINE_CEILDIV,
    WF_AFFINE_MOD
} wf_affine_kind;

/* A constant or an input, or an operator on the two expressions before it. */
typedef struct wf_affine_item {
    int64_t kind; /* a wf_affine_kind, as wide as the ints of the term that holds it */
    int64_t value;
} wf_affine_item;

/* In postfix order. -x is x * -1. */
typedef struct wf_affine_expression {
    const wf_affine_item *items;
    size_t count;
} wf_affine_expression;

/* A map's ints are these four counts; then, if it is linear, a row for each result, with a
 * coefficient for each dim and symbol, and a constant; then where each result's items end; and
 * then the items. */
typedef struct wf_affine_map {
    size_t dims, symbols, results;
    bool linear;
    const int64_t *rows, *ends;
} wf_affine_map;

enum {
    WF_AFFINE_HEADER = 4
};

/* Spells a map without symbols, as in "(d0, d1) -> (d0 * 4 + d1, 0)". Each of its results has a
 * row: a factor for each dim, and then a constant. */
void wf_put_linear_map(wf_text *text, size_t dims, size_t results, const int64_t *rows);
/* Such a map as an attribute that is spelled as `text`. */
const wf_term *wf_linear_map(weft_module *module, wf_str text, size_t dims, size_t results,
                             const int64_t *rows);

wf_affine_map wf_affine_map_of(const wf_term *attr);
/* Only of a linear map. */
const int64_t *wf_affine_row(const wf_affine_map *map, size_t result);
wf_affine_expression wf_affine_result(const wf_affine_map *map, size_t result);
bool wf_is_identity_map(const wf_term *attr);

/* These give WF_UNKNOWN for an unknown input, an overflow, or a divisor that is not positive.
 * `inputs` has the dims and then the symbols. */
int64_t wf_affine_operate(wf_affine_kind kind, int64_t left, int64_t right);
int64_t wf_affine_evaluate(wf_affine_expression expression, const int64_t *inputs);

#endif
