/* Moving work that depends only on constants into set-up functions, which run once. */
#ifndef WEFT_GRAPH_HOIST_H
#define WEFT_GRAPH_HOIST_H

#include "target/device_lookup.h"
#include "target/op_table.h"

/* Gives each of the functions that has such work a set-up function just after it, and adds that to
 * the end of `functions`, which grows in `arena`. Kernel bodies and set-up functions stay as they
 * are. False after reporting that a device is wrong. */
bool wf_hoist_constants(wf_arena *arena, wf_op_vec *functions, wf_op_table *table,
                        wf_devices *devices, bool narrow_weights);

#endif
