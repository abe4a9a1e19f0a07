/* The fixed-point steps of TFLite's reference kernels, for filling tables. */
#ifndef WEFT_IMPORT_TFLITE_FIXED_POINT_H
#define WEFT_IMPORT_TFLITE_FIXED_POINT_H

#include <stdint.h>

/* multiplier / 2^shift, as a tosa.rescale takes it. */
typedef struct wf_tfl_ratio {
    int32_t multiplier, shift;
} wf_tfl_ratio;

/* The nearest that TFLite has to a finite number. */
wf_tfl_ratio wf_tfl_ratio_of(double real);
int32_t wf_tfl_times(int32_t value, wf_tfl_ratio ratio);

/* The input and the output are both without their zero points. */
int32_t wf_tfl_hard_swish(int32_t value, float input_scale, float output_scale);
/* exp(-difference * scale) with 31 bits after the point; 0 where TFLite's softmax skips it. */
int32_t wf_tfl_exp(int32_t difference, double scale);

#endif
