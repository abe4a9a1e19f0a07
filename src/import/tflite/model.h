/* The first subgraph of a .tflite file, as lists of tensors and ops. */
#ifndef WEFT_IMPORT_TFLITE_MODEL_H
#define WEFT_IMPORT_TFLITE_MODEL_H

#include "import/tflite/flatbuffer.h"
#include "support/checked.h"
#include "support/ints.h"

enum {
    WF_TFL_MOST_DIMS = 8
};

/* By their numbers in the schema. There are others. */
typedef enum wf_tfl_type {
    WF_TFL_F32 = 0,
    WF_TFL_F16 = 1,
    WF_TFL_I32 = 2,
    WF_TFL_U8 = 3,
    WF_TFL_I64 = 4,
    WF_TFL_I8 = 9
} wf_tfl_type;

typedef struct wf_tfl_shape {
    int64_t items[WF_TFL_MOST_DIMS];
    size_t count;
} wf_tfl_shape;

/* A tensor of the file, or an intermediate one that the importer makes. */
typedef struct wf_tfl_tensor {
    wf_tfl_type type;
    wf_tfl_shape shape;
    float scale;  /* the first of `scales`; 0 if it has none */
    int64_t zero; /* likewise, of its zero points */

    wf_str name;
    wf_flat_vector scales, zeros;
    unsigned open_dims; /* a bit for each dim whose size in the file is a placeholder */
    bool is_special;    /* a variable, or sparse */

    /* Its elements are constant data, a value of the IR, or a lookup that is not written yet. */
    wf_str data;
    const char *value;                     /* its name in the IR, with the % */
    const struct wf_tfl_tensor *looked_up; /* each element is table[looked_up's element + 128] */
    const int8_t *table;
} wf_tfl_tensor;

typedef struct wf_tfl_op {
    int64_t code;
    wf_str custom_name;
    size_t options;                    /* a table, or 0 */
    wf_tfl_tensor **inputs, **outputs; /* an input that is left out is NULL */
    size_t input_count, output_count;
} wf_tfl_op;

typedef struct wf_tfl_model {
    wf_flatbuffer file;
    wf_tfl_op whole; /* has the model's inputs and outputs */
    WF_VEC(wf_tfl_op) ops;
} wf_tfl_model;

/* Returns NULL, or what is wrong with the file. */
const char *wf_read_tfl_model(wf_arena *arena, wf_str bytes, wf_tfl_model *model);

/* As the schema has them, such as CONV_2D and int16. */
const char *wf_tfl_op_name(wf_arena *arena, const wf_tfl_op *op);
const char *wf_tfl_type_name(wf_tfl_type type);
/* 0 for a type that is not listed above. */
size_t wf_tfl_type_bytes(wf_tfl_type type);

static inline int64_t wf_tfl_count(const wf_tfl_tensor *tensor)
{
    return wf_product(tensor->shape.items, tensor->shape.count);
}

/* Whether it is a constant, or an input of the model, or an op has given it. */
static inline bool wf_tfl_has_elements(const wf_tfl_tensor *tensor)
{
    return tensor->value || tensor->table || tensor->data.length;
}

/* Of a constant of integers. */
int64_t wf_tfl_item(const wf_tfl_tensor *tensor, int64_t index);

#endif
