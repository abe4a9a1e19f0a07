/* Arm's CMSIS-NN, for an emitted file that may call it. */

/* weft_cmsis_convolve returns whether the library has done the work. It has not on a core without
 * Helium, or if its version wants more scratch than the plan has left it. */
#if defined(WEFT_CMSIS_NN) && defined(__ARM_FEATURE_MVE)
#include <arm_nnfunctions.h>
static int weft_cmsis_convolve(int8_t *result, int8_t *scratch, const int8_t *image,
                               const int8_t *filter, const int32_t *bias,
                               const int32_t *multipliers, const int32_t *shifts, int input_zero,
                               int zero, int low, int high, int is_depthwise, int scratch_bytes,
                               int taps_down, int taps_across, int stride_down, int stride_across,
                               int top, int left, int height, int width, int depth, int rows,
                               int columns, int channels)
{
    const cmsis_nn_context context = {scratch, scratch_bytes};
    const cmsis_nn_per_channel_quant_params scales = {(int32_t *)(uintptr_t)multipliers,
                                                      (int32_t *)(uintptr_t)shifts};
    const cmsis_nn_dims in = {1, height, width, depth}, out = {1, rows, columns, channels},
                        taps = {is_depthwise ? 1 : channels, taps_down, taps_across, depth},
                        biases = {1, 1, 1, channels};
    const cmsis_nn_tile stride = {stride_across, stride_down}, pad = {left, top}, dilation = {1, 1};
    if (is_depthwise) {
        const cmsis_nn_dw_conv_params how = {-input_zero, zero,     1,          stride,
                                             pad,         dilation, {low, high}};
        return arm_depthwise_conv_wrapper_s8_get_buffer_size(&how, &in, &taps, &out) <=
                   scratch_bytes &&
               arm_depthwise_conv_s8_opt(&context, &how, &scales, &in, image, &taps, filter,
                                         &biases, bias, &out, result) == ARM_CMSIS_NN_SUCCESS;
    }
    const cmsis_nn_conv_params how = {-input_zero, zero, stride, pad, dilation, {low, high}};
    return arm_convolve_wrapper_s8_get_buffer_size(&how, &in, &taps, &out) <= scratch_bytes &&
           arm_convolve_wrapper_s8(&context, &how, &scales, &in, image, &taps, filter, &biases,
                                   bias, &out, result) == ARM_CMSIS_NN_SUCCESS;
}
#else
#define weft_cmsis_convolve(result, scratch, image, filter, bias, multipliers, shifts, ...) \
    ((void)(scratch), (void)(filter), (void)(bias), (void)(multipliers), (void)(shifts),    \
     (void)(ptrdiff_t[]){__VA_ARGS__}, 0)
#endif
