/* Deep copies of IR, within one module. */
#ifndef WEFT_IR_CLONE_H
#define WEFT_IR_CLONE_H

#include "ir/op.h"
#include "support/map.h"

/* Which value stands for which in a copy. Start one as {.copies.arena = arena}. */
typedef struct wf_value_map {
    wf_map copies; /* by the address of an op, a block or a value */
} wf_value_map;

void wf_map_value(wf_value_map *map, const weft_value *original, weft_value *copy);
/* The value itself if it has no copy. */
weft_value *wf_mapped(const wf_value_map *map, const weft_value *value);

/* Puts a copy of the op and its regions in place. Its operands go through the map, to which all
 * the values that it defines are added. Their names become hints. */
weft_op *wf_clone_at(wf_cursor where, weft_op *op, wf_value_map *map);

/* A copy of a verified op, in no block, which prints as the original does. Each value from outside
 * gets a placeholder, and each successor from outside is NULL. */
weft_op *wf_op_clone(weft_op *op);
/* Gives the op the regions, properties and attributes of its clone, which is then spent. */
void wf_op_restore(weft_op *op, weft_op *clone);

#endif
