/* Builds the linalg, tensor and arith ops that replace a StableHLO op. After a fault each builder
 * still gives some value, so callers need test only once, at the end. */
#ifndef WEFT_IMPORT_STABLEHLO_WRITER_H
#define WEFT_IMPORT_STABLEHLO_WRITER_H

#include "dialect/tensor_build.h"
#include "import/stablehlo/op.h"
#include "ir/type.h"
#include "support/map.h"

typedef struct wf_hlo_writer {
    wf_arena *arena;
    weft_module *module;
    wf_builder at;
    wf_hlo_fault *fault;
    wf_map views; /* see wf_hlo_broadcast */
} wf_hlo_writer;

static inline wf_ints wf_hlo_shape(const weft_value *tensor)
{
    return wf_shape(tensor->type);
}

static inline const wf_term *wf_hlo_element(const weft_value *tensor)
{
    return wf_element_type(tensor->type);
}

static inline const wf_term *wf_hlo_type(const wf_hlo_writer *w, const char *name)
{
    return wf_scalar_type(w->module, wf_str_of(name));
}

static inline bool wf_hlo_is_float(const wf_term *type)
{
    return wf_as(type, WF_FLOAT_TYPE) != NULL;
}

static inline int64_t wf_hlo_width(const wf_term *type)
{
    return wf_as(type, WF_INDEX_TYPE) ? 64 : wf_int_at(wf_resolve(type), 0);
}

/* True of an i1 too. */
bool wf_hlo_is_unsigned(const wf_term *type);

/* ---- Scalars ---- */

/* arith takes only signless integers. So the value is signless, and `type` keeps its sign. */
typedef struct wf_hlo_scalar {
    weft_value *value;
    const wf_term *type;
} wf_hlo_scalar;

/* A float uses `real`, and any other type `integer`. */
typedef struct wf_hlo_number {
    int64_t integer;
    double real;
} wf_hlo_number;

/* An integer that does not fit the type wraps. */
wf_hlo_scalar wf_hlo_constant(wf_hlo_writer *w, const wf_term *type, wf_hlo_number number);
wf_hlo_scalar wf_hlo_integer(wf_hlo_writer *w, const wf_term *type, int64_t value);
bool wf_hlo_is_constant(wf_hlo_writer *w, wf_hlo_scalar scalar, wf_hlo_number *number);
/* An op of arith or math, or its result if the operands are constants. `predicate` may be NULL. */
wf_hlo_scalar wf_hlo_primitive(wf_hlo_writer *w, const char *name, wf_values operands,
                               const wf_term *type, const wf_term *predicate);
/* The value cast to the scalar's own type, with its sign, as a tensor holds it. */
weft_value *wf_hlo_stored(wf_hlo_writer *w, wf_hlo_scalar scalar);
/* One element, at an index for each dim; or with no index, the first. */
wf_hlo_scalar wf_hlo_extract(wf_hlo_writer *w, weft_value *tensor, weft_value *const *index);

/* ---- Tensors ---- */

/* Whether a dense attribute has one value throughout. */
bool wf_hlo_read_splat(const wf_term *elements, wf_hlo_number *number);
bool wf_hlo_is_splat(const wf_hlo_writer *w, weft_value *tensor, wf_hlo_number *number);
weft_value *wf_hlo_literal(wf_hlo_writer *w, const wf_term *elements);
weft_value *wf_hlo_splat(wf_hlo_writer *w, const wf_term *type, wf_hlo_number number);
weft_value *wf_hlo_fill(wf_hlo_writer *w, wf_ints shape, wf_hlo_scalar scalar);
weft_value *wf_hlo_reshape(wf_hlo_writer *w, weft_value *tensor, wf_ints shape);
/* Dim i of the tensor is dims[i] of the result. A nest that reads the result reads the tensor in
 * its place, so most broadcasts are left unused. */
weft_value *wf_hlo_broadcast(wf_hlo_writer *w, weft_value *tensor, const wf_hlo_list *dims,
                             wf_ints shape);

/* ---- A linalg.generic ---- */

/* The constant, plus each loop's index times its factor. */
typedef struct wf_hlo_index {
    int64_t factors[WF_MOST_DIMS], constant;
} wf_hlo_index;

wf_hlo_index wf_hlo_scaled_sum(wf_hlo_index scaled, int64_t factor, wf_hlo_index added);

typedef struct wf_hlo_access {
    weft_value *tensor;
    wf_hlo_index index[WF_MOST_DIMS];
} wf_hlo_access;

/* A linalg.generic being built. Open it, add its reductions, read its ins, carry its outs if it has
 * reductions, and close it. While it is open, the writer builds its body. */
typedef struct wf_hlo_nest {
    wf_hlo_writer *writer;
    wf_cursor outside;
    weft_block *body;
    wf_hlo_list extents;
    size_t rank, out_count;
    wf_hlo_index loops[WF_MOST_DIMS]; /* for the dims of its results */
    WF_VEC(wf_hlo_access) operands;
} wf_hlo_nest;

wf_hlo_nest *wf_hlo_open(wf_hlo_writer *w, wf_ints shape);
/* Gives the new loop's index. */
wf_hlo_index wf_hlo_add_reduction(wf_hlo_nest *nest, int64_t extent);
wf_hlo_scalar wf_hlo_read(wf_hlo_nest *nest, weft_value *tensor, const wf_hlo_index *index);
/* What the trip before has left in a result, which starts as `first`. */
wf_hlo_scalar wf_hlo_carry(wf_hlo_nest *nest, weft_value *first);
/* The index as a scalar of type index. It must be one loop, or a constant. */
wf_hlo_scalar wf_hlo_position(wf_hlo_nest *nest, wf_hlo_index index);
void wf_hlo_close_all(wf_hlo_nest *nest, const wf_hlo_scalar *scalars, size_t count,
                      weft_value **results);
weft_value *wf_hlo_close(wf_hlo_nest *nest, wf_hlo_scalar scalar);

#endif
