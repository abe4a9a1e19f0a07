/* Writes to slow memory on a device where that is flash. */
#ifndef WEFT_SCHEDULE_READ_ONLY_H
#define WEFT_SCHEDULE_READ_ONLY_H

#include "buffer/buffers.h"

/* Unless the device has dram_writable, reports the function's first buffer or write there. An
 * argument that is no constant is the caller's own memory, and may be written. */
bool wf_check_read_only_memory(const wf_buffers *buffers, const wf_device *device,
                               const weft_op *func);

#endif
