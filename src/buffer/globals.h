/* The buffers of memref.global, which any function can name and so share with its callers. */
#ifndef WEFT_BUFFER_GLOBALS_H
#define WEFT_BUFFER_GLOBALS_H

#include "buffer/buffers.h"

/* The symbol of a memref.get_global in either form; `data` is NULL for any other op. */
wf_str wf_global_named_by(const weft_op *op);
/* The arguments that some chain of calls in the module may bind to a global. It needs only the
 * views of `buffers`, and not its groups. */
wf_roots wf_arguments_given_globals(const wf_buffers *buffers);

#endif
