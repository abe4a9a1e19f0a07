/* In a tosa.resize, row y of the result lies at (y * down + offset) / up of the input. */
#include "import/tflite/ops.h"

#include <math.h>
#include <stdlib.h>

enum {
    UNIT = 1 << 10, /* in which TFLite places the rows of an int8 image that it interpolates */
    LARGEST_SIZE = 1 << 15
};

typedef struct axis {
    int64_t from, to; /* its sizes */
    int64_t up, down, offset;
} axis;

typedef struct mode {
    bool is_nearest, aligns_corners, has_half_pixels;
} mode;

static axis exact_axis(int64_t from, int64_t to, mode m)
{
    int64_t less = m.aligns_corners && to > 1;
    axis a = {from, to, 2 * (to - less), 2 * (from - less), 0};
    /* The nearest row is the one before, unless corners are aligned. */
    if (m.is_nearest)
        a.offset = (m.has_half_pixels ? a.down / 2 : 0) - (m.aligns_corners ? 0 : a.up / 2);
    else if (m.has_half_pixels)
        a.offset = (a.down - a.up) / 2;
    int64_t common = wf_gcd(wf_gcd(a.up, a.down), llabs(a.offset));
    return (axis){from, to, a.up / common, wf_max(a.down / common, 1), a.offset / common};
}

static axis fixed_point_axis(int64_t from, int64_t to, mode m)
{
    int64_t less = m.aligns_corners && to > 1,
            down = (UNIT * (from - less) + (to - less) / 2) / (to - less);
    return (axis){from, to, UNIT, wf_max(down, 1), m.has_half_pixels ? down / 2 - UNIT / 2 : 0};
}

/* TFLite finds the nearest row in floats, which now and then gives another than the exact one.
 * Returns NULL if it never does. */
static const wf_tfl_tensor *rounded_rows(wf_tfl_writer *w, axis a, mode m)
{
    int64_t less = m.aligns_corners && a.to > 1,
            *rows = WF_NEW_ARRAY(w->arena, int64_t, (size_t)a.to);
    float scale = (float)(a.from - less) / (float)(a.to - less);
    bool differs = false;
    for (int64_t y = 0; y < a.to; y++) {
        float place = ((float)y + (m.has_half_pixels ? 0.5F : 0)) * scale;
        rows[y] = wf_min((int64_t)(m.aligns_corners ? roundf(place) : floorf(place)), a.from - 1);
        differs |= rows[y] != wf_min((2 * (y * a.down + a.offset) + a.up) / (2 * a.up), a.from - 1);
    }
    return differs ? wf_tfl_constant(w, WF_TFL_I32, WF_INTS(a.to), rows) : NULL;
}

bool wf_tfl_resize(wf_tfl_writer *w, wf_str name)
{
    const wf_tfl_tensor *image = w->op->inputs[0];
    bool is_nearest = wf_str_ends(name, "NEIGHBOR"),
         has_sums = !is_nearest && image->type == WF_TFL_I8;
    mode m = {is_nearest, wf_tfl_option(w, is_nearest ? 0 : 2, 1, 0) != 0,
              wf_tfl_option(w, is_nearest ? 1 : 3, 1, 0) != 0};
    int64_t sizes[2] = {0, 0}, scale[4], offset[2], border[2];
    size_t count;
    if (!wf_tfl_list(w, 1, sizes, 2, &count))
        return false;
    for (size_t i = 0; i < 2; i++) {
        int64_t from = image->shape.items[1 + i];
        if (image->shape.count != 4 || sizes[i] < 1 || wf_max(sizes[i], from) > LARGEST_SIZE)
            return wf_tfl_fail(w, "its sizes do not fit its input");
        axis a = has_sums ? fixed_point_axis(from, sizes[i], m) : exact_axis(from, sizes[i], m);
        const wf_tfl_tensor *rows = is_nearest ? rounded_rows(w, a, m) : NULL;
        if (rows) {
            image = wf_tfl_take(w, image, 1 + i, rows);
            a = (axis){a.to, a.to, 1, 1, 0};
        }
        scale[2 * i] = a.up;
        scale[2 * i + 1] = a.down;
        offset[i] = a.offset;
        border[i] = (a.to - 1) * a.down + a.offset - (a.from - 1) * a.up;
    }
    const wf_tfl_tensor *operands[] = {image, wf_tfl_shape_operand(w, (wf_ints){scale, 4}), NULL,
                                       NULL};
    operands[2] = wf_tfl_shape_operand(w, (wf_ints){offset, 2});
    operands[3] = wf_tfl_shape_operand(w, (wf_ints){border, 2});
    image = wf_tfl_tosa(
        w, "resize", (wf_tfl_tensors){operands, 4},
        is_nearest ? "mode = NEAREST_NEIGHBOR" : "mode = BILINEAR",
        wf_tfl_like(w, image, has_sums ? WF_TFL_I32 : image->type,
                    WF_INTS(image->shape.items[0], sizes[0], sizes[1], image->shape.items[3])));
    /* The 1 in the multiplier takes a half away from 0. */
    if (has_sums)
        image = wf_tfl_rescale(w, image,
                               (wf_tfl_rescaling){&(wf_tfl_ratio){(1 << 30) + 1, 50}, 1,
                                                  .type = WF_TFL_I8, .rounds_once = true});
    return wf_tfl_finish(w, 0, image);
}
