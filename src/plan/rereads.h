/* What a matmul or a convolution must read more than once, for want of memory to hold it. */
#ifndef WEFT_PLAN_REREADS_H
#define WEFT_PLAN_REREADS_H

#include "graph/piece.h"

/* For a piece that streams so many bytes of each factor, and has so much scratch on each core. */
int64_t wf_reread_bytes(const wf_device *device, const wf_kernel_piece *piece,
                        const int64_t streamed[WF_FACTORS], int64_t scratch);
/* No plan on the device moves fewer bytes than this for the kernel. It may be 0. */
int64_t wf_least_traffic(const wf_device *device, const wf_kernel *kernel);

#endif
