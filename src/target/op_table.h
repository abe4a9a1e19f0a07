/* The op table: the descriptors' rows, under those that the user gives. docs/reference/op-table.md
 * lists the rows. */
#ifndef WEFT_TARGET_OP_TABLE_H
#define WEFT_TARGET_OP_TABLE_H

#include "dialect/row.h"
#include "support/map.h"

/* Start one as {.arena = arena}, which has the built-in rows. */
typedef struct wf_op_table {
    wf_arena *arena;
    wf_map overrides; /* by the name as the user wrote it */
    wf_map found;     /* by the op's name */
} wf_op_table;

/* Adds the rows of the context's --op-table, if it has one. False after reporting what is wrong. */
bool wf_op_table_load(wf_op_table *table, weft_module *module);
/* Never NULL: an op that has no row gets a safe default. */
const wf_op_row *wf_op_row_of(wf_op_table *table, const weft_op *op);

/* The row for a name such as "ttir.add", or for "add" in both dialects; else NULL. */
const wf_op_row *wf_op_row_named(const wf_op_table *table, const weft_context *context,
                                 wf_str name);

/* How many of the op's operands are inputs. The rest are the destinations of the older form. */
size_t wf_input_count(const wf_op_row *row, const weft_op *op);

#endif
