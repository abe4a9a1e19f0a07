/* The convolutions that Arm's CMSIS-NN does in fewer instructions than weft's own kernels. It first
 * copies each window to scratch, which pays where windows are large and often reach the padding.
 * tests/bench/layers measures both. */
#ifndef WEFT_TARGET_CMSIS_H
#define WEFT_TARGET_CMSIS_H

#include "dialect/nest.h"
#include "target/device.h"

/* A convolution of one NHWC image of int8. Its inputs are the image, the filter, the bias and their
 * zero points. */
typedef struct wf_cmsis_layer {
    bool is_depthwise;
    int64_t taps[2], strides[2], pads[2]; /* down and across; the padding is that before */
    int64_t scratch;
} wf_cmsis_layer;

/* False unless the library can run this nest on that device. */
bool wf_cmsis_layer_of(const wf_nest *nest, const wf_device *device, wf_cmsis_layer *layer);
/* Its scratch if it would also be faster, and else 0. */
int64_t wf_cmsis_scratch(const wf_nest *nest, const wf_device *device);

#endif
