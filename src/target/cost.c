#include "target/cost.h"

int64_t wf_stream_cycles(const wf_device *device, int64_t bytes)
{
    /* In two parts, since bytes times 1000 may overflow where the result does not. */
    int64_t rate = device->dma_bytes_per_cycle;
    if (bytes == WF_UNKNOWN)
        return WF_UNKNOWN;
    return wf_add(wf_mul(bytes / rate, 1000), wf_ceil_div(bytes % rate * 1000, rate));
}

int64_t wf_transfer_cycles(const wf_device *device, int64_t bytes, int64_t runs)
{
    if (bytes == 0)
        return 0;
    int64_t breaks = runs == 0 ? 0 : wf_add(runs, -1);
    int64_t overhead = wf_ceil_div(wf_mul(breaks, device->dma_run_cycles), 1000);
    return wf_add(wf_add(device->dma_setup_cycles, overhead), wf_stream_cycles(device, bytes));
}

int64_t wf_elementwise_cycles(const wf_device *device, int64_t elements)
{
    return wf_ceil_div(wf_ceil_div(elements, wf_device_cores(device)), device->elements_per_cycle);
}
