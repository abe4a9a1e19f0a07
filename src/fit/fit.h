/* weft-fit: fits a device's cost parameters to measured times of single ops. Each row of a CSV
 * becomes a TTNN op, which the library's own cost model times, so there is only the one model. */
#ifndef WEFT_FIT_FIT_H
#define WEFT_FIT_FIT_H

#include "fit/rows.h"
#include "target/placed_cost.h"

/* One measured op. */
typedef struct fit_sample {
    const fit_row *row;
    wf_device_shape grid;
    double measured_ns, estimated_ns;
    bool is_held_back;   /* from the fit, to judge it by */
    wf_placed_op placed; /* its device and its work are set for each estimate */
} fit_sample;

typedef struct fit_samples {
    fit_sample *items;
    size_t count, capacity;
    fit_rows rows;       /* of all chips */
    weft_module *module; /* holds the ops; the caller destroys it, also after an error */
} fit_samples;

/* Reads the rows that are for the device's preset. If the spec names none, it gets the chip that
 * all the rows name. Reports what is wrong with the file. */
bool fit_read_samples(weft_context *context, wf_arena *arena, wf_source *source,
                      wf_device_spec *spec, fit_samples *samples);

/* The parameters that can be fitted, as device keys with spaces between. */
extern const char fit_parameters[];
/* Sets each sample's estimate. */
void fit_estimate(fit_samples *samples, const wf_device *device);
/* Changes the keys named, with commas between, to suit the samples that are not held back. NULL
 * names all the parameters. */
void fit_device(const fit_samples *samples, const char *keys, wf_device *device);

/* A Markdown table of the errors by kind of op, of the samples that are held back or of the rest.
 */
void fit_put_errors(wf_text *text, const fit_samples *samples, bool held_back);
/* An SVG plot of estimate against measurement. */
void fit_put_plot(wf_text *text, const fit_samples *samples, const wf_device *device);

#endif
