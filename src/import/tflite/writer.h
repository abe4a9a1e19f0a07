/* Writes a model as MLIR text, op by op. Each builder gives a new tensor. After a fault the
 * builders go on, and the text is thrown away. */
#ifndef WEFT_IMPORT_TFLITE_WRITER_H
#define WEFT_IMPORT_TFLITE_WRITER_H

#include "import/tflite/fixed_point.h"
#include "import/tflite/model.h"
#include "ir/term.h"
#include "support/map.h"

typedef struct wf_tfl_writer {
    wf_arena *arena;
    weft_module *module; /* only for spelling floats */
    wf_flatbuffer *file;
    wf_text text;
    wf_map names, literals;
    const wf_tfl_op *op; /* the op being written */
    const char *stem;    /* of the names of its values */
    const char *fault;
} wf_tfl_writer;

typedef struct wf_tfl_tensors {
    const wf_tfl_tensor *const *items;
    size_t count;
} wf_tfl_tensors;

#define WF_TFL_TENSORS(...)                                   \
    ((wf_tfl_tensors){(const wf_tfl_tensor *[]){__VA_ARGS__}, \
                      sizeof((const wf_tfl_tensor *[]){__VA_ARGS__}) / sizeof(void *)})

/* Keeps the first fault, and returns false. */
bool wf_tfl_fail(wf_tfl_writer *w, const char *format, ...) WF_PRINTF(2, 3);
/* A field of the op's options, by its number in the schema and its size in bytes. */
int64_t wf_tfl_option(const wf_tfl_writer *w, size_t field, size_t size, int64_t fallback);
float wf_tfl_float_option(const wf_tfl_writer *w, size_t field);
/* Reads an input of the op, which must be a constant of at most `most` integers. */
bool wf_tfl_list(wf_tfl_writer *w, size_t input, int64_t *items, size_t most, size_t *count);
/* Checks an axis against the rank. A negative one counts from the end. */
bool wf_tfl_axis(wf_tfl_writer *w, int64_t given, size_t rank, size_t *axis);
/* Makes the tensor that output of the op. Fails unless it has the file's shape and type. */
bool wf_tfl_finish(wf_tfl_writer *w, size_t output, const wf_tfl_tensor *tensor);

/* ---- Text ---- */

/* A name that no value has, from the file's name for a tensor. */
const char *wf_tfl_new_name(wf_tfl_writer *w, wf_str hint);
const char *wf_tfl_stem_of(wf_tfl_writer *w, wf_str name);
const char *wf_tfl_element_type(wf_tfl_type type);
const char *wf_tfl_type_of(wf_tfl_writer *w, const wf_tfl_tensor *tensor);
const char *wf_tfl_float(wf_tfl_writer *w, float value);
/* As in "1, 2". */
const char *wf_tfl_ints(wf_tfl_writer *w, wf_ints values);
/* The tensor's name in the IR. A constant or a lookup is written when it is first needed. */
const char *wf_tfl_value(wf_tfl_writer *w, const wf_tfl_tensor *tensor);
/* What `spell` gives for each, with commas between. */
const char *wf_tfl_spell_all(wf_tfl_writer *w, wf_tfl_tensors tensors,
                             const char *(*spell)(wf_tfl_writer *, const wf_tfl_tensor *));

/* ---- Builders ---- */

/* A tensor with no elements yet, and with the scale and zero point of `like`, which may be NULL. */
wf_tfl_tensor *wf_tfl_like(wf_tfl_writer *w, const wf_tfl_tensor *like, wf_tfl_type type,
                           wf_ints shape);
wf_tfl_tensor *wf_tfl_constant(wf_tfl_writer *w, wf_tfl_type type, wf_ints shape,
                               const int64_t *items);
/* A constant of one element. A float is the nearest to the value. */
const wf_tfl_tensor *wf_tfl_scalar(wf_tfl_writer *w, wf_tfl_type type, int64_t value);
/* A !tosa.shape, as an operand. */
const wf_tfl_tensor *wf_tfl_shape_operand(wf_tfl_writer *w, wf_ints values);
/* Writes the TOSA op that gives `result`, and returns that. `attributes` is without its braces. */
const wf_tfl_tensor *wf_tfl_tosa(wf_tfl_writer *w, const char *name, wf_tfl_tensors operands,
                                 const char *attributes, wf_tfl_tensor *result);

const wf_tfl_tensor *wf_tfl_reshape(wf_tfl_writer *w, const wf_tfl_tensor *tensor, wf_ints shape);
const wf_tfl_tensor *wf_tfl_slice(wf_tfl_writer *w, const wf_tfl_tensor *tensor, size_t dim,
                                  int64_t begin, int64_t size);
const wf_tfl_tensor *wf_tfl_concat(wf_tfl_writer *w, wf_tfl_tensors parts, size_t dim);

typedef struct wf_tfl_rescaling {
    const wf_tfl_ratio *ratios; /* one, or one for each channel */
    size_t count;
    int64_t input_zero;
    wf_tfl_type type;
    int64_t output_zero;
    bool rounds_once;
} wf_tfl_rescaling;

const wf_tfl_tensor *wf_tfl_rescale(wf_tfl_writer *w, const wf_tfl_tensor *tensor,
                                    wf_tfl_rescaling how);
/* Rescales to the type and the zero point of the op's first output. */
const wf_tfl_tensor *wf_tfl_requantize(wf_tfl_writer *w, const wf_tfl_tensor *sums,
                                       wf_tfl_ratio ratio);

/* The real numbers between which an activation keeps its input. */
typedef struct wf_tfl_bounds {
    float low, high;
} wf_tfl_bounds;

/* The bounds of the op's fused activation, which is this field of its options. */
wf_tfl_bounds wf_tfl_activation(wf_tfl_writer *w, size_t field);
/* The bound as an element of the op's first output, which is int8. */
int32_t wf_tfl_quantized_bound(const wf_tfl_writer *w, float bound);
const wf_tfl_tensor *wf_tfl_clamp(wf_tfl_writer *w, const wf_tfl_tensor *tensor,
                                  wf_tfl_bounds bounds);

/* generic.c: a linalg.generic. Its body has an op on each line, and the last one's result is
 * yielded. It names the ins' elements %a, %b and so on, the out's %o, and its own values %x.NAME.
 * Dims of one element repeat, and so does a missing first dim. Where the result has one element and
 * the ins have more, it reduces from 0. */
const wf_tfl_tensor *wf_tfl_generic(wf_tfl_writer *w, wf_tfl_tensors ins, wf_tfl_tensor *result,
                                    const char *body, ...) WF_PRINTF(4, 5);

#endif
