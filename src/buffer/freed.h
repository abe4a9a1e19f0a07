/* Whether a buffer is used after it is freed. */
#ifndef WEFT_BUFFER_FREED_H
#define WEFT_BUFFER_FREED_H

#include "buffer/buffers.h"

/* Reports the first buffer that some path uses, or frees again, after a dealloc of it: under its
 * own name, a view, or any value that may be the same buffer. The first call numbers the
 * module's ops and judges all its functions, as they are then. */
bool wf_check_no_use_after_free(const wf_buffers *buffers, const weft_op *func);

#endif
