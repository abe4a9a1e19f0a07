/* One layer as CMSIS-NN runs it, for tests/bench/layers, which defines its kind and its sizes. */
#include "emitted.h"

#include <arm_nnfunctions.h>
#include <stdlib.h>

enum {
    CONV,
    DEPTHWISE,
    DENSE,
    MAX_POOL,
    AVG_POOL,
    ADD
};

enum {
    PAD = TAPS / 2,
    OUT_SIZE = (SIZE + 2 * PAD - TAPS) / STRIDE + 1,
    ZERO = -3
};

static int8_t image[SIZE * SIZE * DEPTH], result[OUT_SIZE * OUT_SIZE * CHANNELS],
    filter[CHANNELS * TAPS * TAPS * DEPTH];
static _Alignas(16) int8_t scratch[1 << 16];
static int32_t bias[CHANNELS], multipliers[CHANNELS], shifts[CHANNELS];

static arm_cmsis_nn_status run_layer(void)
{
    const cmsis_nn_context context = {scratch, sizeof scratch};
    const cmsis_nn_dims in = {1, SIZE, SIZE, DEPTH}, out = {1, OUT_SIZE, OUT_SIZE, CHANNELS},
                        taps = {KIND == CONV ? CHANNELS : 1, TAPS, TAPS,
                                KIND == CONV ? DEPTH : CHANNELS},
                        biases = {1, 1, 1, CHANNELS};
    const cmsis_nn_tile stride = {STRIDE, STRIDE}, pad = {PAD, PAD}, dilation = {1, 1};
    const cmsis_nn_activation range = {INT8_MIN, INT8_MAX};
    const cmsis_nn_per_channel_quant_params scales = {multipliers, shifts};
    const cmsis_nn_pool_params pool = {stride, pad, range};
    switch (KIND) {
    case CONV:
        return arm_convolve_wrapper_s8(
            &context, &(cmsis_nn_conv_params){-ZERO, ZERO, stride, pad, dilation, range}, &scales,
            &in, image, &taps, filter, &biases, bias, &out, result);
    case DEPTHWISE:
        return arm_depthwise_conv_wrapper_s8(
            &context,
            &(cmsis_nn_dw_conv_params){-ZERO, ZERO, CHANNELS / DEPTH, stride, pad, dilation, range},
            &scales, &in, image, &taps, filter, &biases, bias, &out, result);
    case DENSE:
        return arm_fully_connected_per_channel_s8(
            &context, &(cmsis_nn_fc_params){-ZERO, 0, ZERO, range}, &scales, &in, image,
            &(cmsis_nn_dims){DEPTH, 1, 1, CHANNELS}, filter, &biases, bias, &out, result);
    case MAX_POOL:
        return arm_max_pool_s8(&context, &pool, &in, image, &taps, &out, result);
    case AVG_POOL:
        return arm_avgpool_s8(&context, &pool, &in, image, &taps, &out, result);
    default:
        return arm_elementwise_add_s8(image, image, 2, 1 << 30, 0, 2, 1 << 30, -1, 20, result, 1,
                                      1 << 30, -19, INT8_MIN, INT8_MAX, sizeof image);
    }
}

static void run(void *l1, void *dram)
{
    (void)l1;
    (void)dram;
    if (run_layer() != ARM_CMSIS_NN_SUCCESS)
        abort();
}

int main(void)
{
    for (size_t i = 0; i < sizeof image; i++)
        image[i] = (int8_t)(i * 89);
    for (size_t i = 0; i < sizeof filter; i++)
        filter[i] = (int8_t)(i * 37);
    for (size_t i = 0; i < CHANNELS; i++) {
        multipliers[i] = 1 << 30;
        shifts[i] = -8;
    }
    run_net(run, NULL, NULL, 0);
    return 0;
}
