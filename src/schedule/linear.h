/* Evaluates index expressions to linear forms, given what is known of the loops' trips.
 *
 * There are two moments: an earlier one, such as the issue of a copy, and now. A form is a sum of
 * variables that each have a range, so the difference of an offset then and an offset now is often
 * a constant, even where neither offset is known. */
#ifndef WEFT_SCHEDULE_LINEAR_H
#define WEFT_SCHEDULE_LINEAR_H

#include "ir/op.h"
#include "solve/strided/overlap.h"

typedef enum wf_expr_kind {
    WF_EXPR_CONSTANT,
    WF_EXPR_OPAQUE,
    WF_EXPR_INDEX, /* of `loop`; the operands are its lower bound, upper bound and step */
    WF_EXPR_TRIP,  /* the number of the trip of `loop`, from 0 */
    WF_EXPR_CYCLE, /* `table[operand 0]` */
    WF_EXPR_WRAP,  /* the low `width` bits of operand 0, as a signed number */
    WF_EXPR_ADD,
    WF_EXPR_SUB,
    WF_EXPR_MUL,
    WF_EXPR_FLOOR_DIV,
    WF_EXPR_MOD,
    WF_EXPR_MIN,
    WF_EXPR_MAX,
    WF_EXPR_XOR,
    WF_EXPR_LESS,
    WF_EXPR_EQUAL,
    WF_EXPR_SELECT
} wf_expr_kind;

typedef struct wf_expr {
    wf_expr_kind kind;
    const struct wf_expr *operands[3];
    int64_t number; /* of a constant */
    int64_t width;  /* also of what is opaque; 0 where it is that of an index */
    const int64_t *table;
    const weft_op *loop;  /* the innermost loop whose trips may change it, or NULL */
    uint64_t loop_depths; /* a wf_depth_bit for each loop whose trips may */
    bool has_opaque;
    bool is_unsigned; /* the kind holds only for operands that are not negative */
} wf_expr;

typedef enum wf_moment {
    WF_THEN,
    WF_NOW
} wf_moment;

typedef enum wf_trip_relation {
    WF_TRIPS_SINCE_START, /* now is so many trips after the loop's start */
    WF_TRIPS_BETWEEN,     /* both moments are in one run of the loop, so many trips apart */
    WF_TRIPS_BEFORE_END   /* then was so many trips before the loop's end; 1 is its last trip */
} wf_trip_relation;

typedef struct wf_trip_fact {
    const weft_op *loop;
    wf_trip_relation relation;
    int64_t least, most; /* `most` may be WF_UNKNOWN */
} wf_trip_fact;

/* A loop around both moments is on the same trip at both, unless there is a fact about it or about
 * a loop around it. */
typedef struct wf_trip_facts {
    const wf_trip_fact *items;
    size_t count;
} wf_trip_facts;

enum {
    WF_MOST_VARIABLES = 16
};

/* Its constant is WF_UNKNOWN if nothing is known of it. */
typedef struct wf_linear {
    int64_t constant, factors[WF_MOST_VARIABLES];
} wf_linear;

typedef struct wf_evaluator wf_evaluator;
typedef bool wf_claim_fn(wf_evaluator *evaluator, const void *subject);

/* Whether the claim holds whenever the facts do. It is tried for each remainder of the trip numbers
 * that a modulo or a division tells apart, such as for even and for odd trips. */
bool wf_always_holds(wf_trip_facts facts, wf_claim_fn *claim, const void *subject);
/* Either end of a range may be WF_UNKNOWN. */
wf_range wf_expr_range(wf_trip_facts facts, const wf_expr *expr, wf_moment moment);
/* WF_UNKNOWN unless the facts fix it. */
int64_t wf_expr_value(wf_trip_facts facts, const wf_expr *expr, wf_moment moment);
/* Whether the value stands for the same thing at both moments. */
bool wf_is_same_at_both(wf_trip_facts facts, const weft_value *value);

/* For claims. */
wf_linear wf_evaluate(wf_evaluator *evaluator, const wf_expr *expr, wf_moment moment);
/* a + factor * b */
wf_linear wf_linear_sum(wf_linear a, int64_t factor, wf_linear b);
wf_range wf_linear_range(const wf_evaluator *evaluator, wf_linear form);
bool wf_is_multiple(wf_linear form, int64_t divisor);
/* Whether the expression is surely no more than the bound. */
bool wf_is_at_most(wf_evaluator *evaluator, const wf_expr *expr, wf_moment moment, wf_linear bound);

#endif
