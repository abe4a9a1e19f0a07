/* Reads a FlatBuffer that may be damaged. A read outside it gives 0 or an empty result, and sets
 * `is_damaged`. Offsets count from its start, and an absent field has the offset 0. */
#ifndef WEFT_IMPORT_TFLITE_FLATBUFFER_H
#define WEFT_IMPORT_TFLITE_FLATBUFFER_H

#include "support/text.h"

typedef struct wf_flatbuffer {
    wf_str bytes;
    bool is_damaged;
} wf_flatbuffer;

typedef struct wf_flat_vector {
    size_t first, count;
} wf_flat_vector;

/* A little-endian number of so many bytes, with its sign. */
int64_t wf_flat_int(wf_flatbuffer *f, size_t offset, size_t size);
float wf_flat_float(wf_flatbuffer *f, size_t offset);
/* The target of the relative offset that is stored at `offset`. */
size_t wf_flat_follow(wf_flatbuffer *f, size_t offset);

/* Fields are numbered from 0, in the order of the schema. */
size_t wf_flat_field(wf_flatbuffer *f, size_t table, size_t field);
int64_t wf_flat_int_field(wf_flatbuffer *f, size_t table, size_t field, size_t size,
                          int64_t fallback);
size_t wf_flat_table_field(wf_flatbuffer *f, size_t table, size_t field);
wf_flat_vector wf_flat_vector_field(wf_flatbuffer *f, size_t table, size_t field, size_t item_size);
/* A string, or a vector of bytes. */
wf_str wf_flat_bytes_field(wf_flatbuffer *f, size_t table, size_t field);
/* From a vector of tables; 0 past its end. */
size_t wf_flat_table_at(wf_flatbuffer *f, wf_flat_vector tables, size_t index);

#endif
