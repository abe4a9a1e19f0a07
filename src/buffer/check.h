/* Checks on buffers that need their views resolved. */
#ifndef WEFT_BUFFER_CHECK_H
#define WEFT_BUFFER_CHECK_H

#include "buffer/buffers.h"

/* For weft_context's verify_hook: views and regions out of bounds, a weft.dma that leaves its
 * views or overlaps, and a reshape in tiled L1 that changes the padding. */
bool wf_verify_buffers(weft_module *module);

/* For passes, with the functions that they work on. */

/* Warns once for each memory space that they take for DRAM because weft does not know it. */
void wf_warn_of_unknown_spaces(const wf_buffers *buffers, wf_op_vec functions);
/* Reports each call that passes overlapping buffers, one of which may be written, to one of the
 * functions that has copies, or to a function that leads to one. It may renumber the ops. */
bool wf_check_distinct_arguments(const wf_buffers *buffers, wf_op_vec functions);

#endif
