/* The device model's estimates, in cycles. Each is WF_UNKNOWN if an argument is, or on overflow. */
#ifndef WEFT_TARGET_COST_H
#define WEFT_TARGET_COST_H

#include "target/device.h"

/* Bytes at the full bandwidth, with no set-up: what a compute streams. */
int64_t wf_stream_cycles(const wf_device *device, int64_t bytes);
/* One copy of so many bytes in all, in so many separate runs; a contiguous copy has one. A copy
 * of nothing costs nothing. */
int64_t wf_transfer_cycles(const wf_device *device, int64_t bytes, int64_t runs);
/* At the peak rate of all cores: the estimate for a weft.compute that gives no cycles. */
int64_t wf_elementwise_cycles(const wf_device *device, int64_t elements);

#endif
