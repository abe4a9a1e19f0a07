/* Which tensors of a function change in place, and so which ops can be dropped, merged or moved. */
#ifndef WEFT_GRAPH_UPDATES_H
#define WEFT_GRAPH_UPDATES_H

#include "target/op_table.h"

typedef struct wf_updates {
    wf_op_table *table;
    wf_map last; /* by the address of a value: the last op of the function's body that updates it */
    wf_arena *scratch;
} wf_updates;

/* The arena is a scratch one, whose annex this takes. For a function of one block. It numbers the
 * ops; one that is added later needs the position of the op that it is put before. */
wf_updates wf_updates_of(wf_arena *arena, weft_op *func, wf_op_table *table);

bool wf_is_updated(const wf_updates *updates, const weft_value *value);
/* Whether the op does nothing but give results that follow from its operands. */
bool wf_is_pure(const wf_updates *updates, const weft_op *op);
/* Whether an op of the function's body is pure, and nothing updates its operands or its results
 * after it. It then gives the same anywhere further down. */
bool wf_is_movable(const wf_updates *updates, const weft_op *op);

#endif
