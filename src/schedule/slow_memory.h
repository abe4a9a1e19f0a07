/* What a device cannot do with its slow memory: write to flash, or compute from it without
 * streaming. */
#ifndef WEFT_SCHEDULE_SLOW_MEMORY_H
#define WEFT_SCHEDULE_SLOW_MEMORY_H

#include "buffer/buffers.h"

/* Unless the device has streaming, reports the first operand of a compute that is outside L1. */
bool wf_check_reach_of_kernels(const wf_buffers *buffers, const wf_device *device,
                               const weft_op *func);
/* Unless the device has dram_writable, reports the function's first buffer or write there. An
 * argument that is no constant is the caller's own memory, and may be written. */
bool wf_check_read_only_memory(const wf_buffers *buffers, const wf_device *device,
                               const weft_op *func);

#endif
