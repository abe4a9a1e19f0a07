/* The rules that simplify one TTIR or TOSA op together with the ops that make its operands. */
#ifndef WEFT_GRAPH_SIMPLIFY_RULES_H
#define WEFT_GRAPH_SIMPLIFY_RULES_H

#include "graph/updates.h"

typedef struct wf_rewritten {
    weft_value *value; /* to use in place of the op's result, which it may be; NULL for no change */
    const char *remark; /* follows the name of that result */
} wf_rewritten;

/* Applies the first rule that fits a movable op. New ops go just before it, and none is erased. */
wf_rewritten wf_apply_simplify_rules(const wf_updates *updates, weft_op *op);

#endif
