#include "target/cmsis.h"

#include "dialect/element.h"

enum {
    IMAGE_RANK = 4,
    CHANNEL = 3,
    INPUTS = 5,
    HELIUM_BYTES = 16,
    PIXELS_AT_ONCE = 4,     /* whose windows the library keeps in scratch */
    CHANNELS_AT_ONCE = 124, /* likewise, of a depthwise convolution */
    LARGEST_SIZE = INT16_MAX
};

static const struct {
    int64_t window, channels; /* in bytes, and of the result */
    int64_t depthwise_taps, depthwise_channels;
    double padded_share; /* of the result's pixels */
} least = {.window = 257,
           .channels = 16,
           .depthwise_taps = 25,
           .depthwise_channels = 32,
           .padded_share = 0.2};

bool wf_cmsis_layer_of(const wf_nest *nest, const wf_device *device, wf_cmsis_layer *layer)
{
    if (device->simd_bytes < HELIUM_BYTES || !nest || nest->rank != IMAGE_RANK ||
        wf_descriptor_of(nest->op)->row->kind != WF_KIND_CONVOLUTION ||
        nest->input_count != INPUTS || nest->inputs[2].use != WF_IS_ADDEND ||
        nest->loops[0].extent != 1)
        return false;
    const wf_indexing *image = nest->inputs;
    wf_number_type type;
    for (size_t i = 0; i < 2; i++)
        if (!wf_number_type_of(image[i].value->type, &type) || type != WF_I8)
            return false;
    int64_t depth = image->shape.items[CHANNEL];
    layer->is_depthwise = image->axes[CHANNEL].loop == CHANNEL;
    for (size_t i = 0; i < 2; i++) {
        const wf_axis *axis = &image->axes[1 + i];
        if (axis->window == WF_NO_LOOP || axis->dilation != 1 ||
            wf_max(image->shape.items[1 + i] + axis->halo, axis->step) > LARGEST_SIZE)
            return false;
        layer->taps[i] = nest->loops[axis->window].extent;
        layer->strides[i] = axis->step;
        layer->pads[i] = -axis->offset;
        if (layer->taps[i] < 2 || layer->pads[i] < 0 || layer->pads[i] >= layer->taps[i])
            return false;
    }
    int64_t taps = layer->taps[0] * layer->taps[1];
    layer->scratch =
        PIXELS_AT_ONCE *
        (layer->is_depthwise ? CHANNELS_AT_ONCE * taps : wf_round_up(taps * depth, HELIUM_BYTES));
    return wf_max(taps * depth, nest->loops[CHANNEL].extent) <= LARGEST_SIZE &&
           (!layer->is_depthwise || depth == nest->loops[CHANNEL].extent);
}

int64_t wf_cmsis_scratch(const wf_nest *nest, const wf_device *device)
{
    wf_cmsis_layer layer;
    if (!wf_cmsis_layer_of(nest, device, &layer))
        return 0;
    const int64_t *sizes = nest->inputs[0].shape.items;
    int64_t taps = layer.taps[0] * layer.taps[1], channels = nest->loops[CHANNEL].extent;
    double inside = 1;
    for (size_t i = 0; i < 2; i++) {
        int64_t room = sizes[1 + i] + layer.pads[i] - layer.taps[i],
                end = room < 0 ? 0 : room / layer.strides[i] + 1;
        inside *= (double)wf_max(end - wf_ceil_div(layer.pads[i], layer.strides[i]), 0) /
                  (double)nest->loops[1 + i].extent;
    }
    bool is_large = layer.is_depthwise
                        ? taps >= least.depthwise_taps && channels >= least.depthwise_channels
                        : taps * sizes[CHANNEL] >= least.window && channels >= least.channels;
    return is_large && 1 - inside >= least.padded_share
               ? wf_round_up(layer.scratch, device->l1_align)
               : 0;
}
