/* Writes random graphs on tensors, of the ops in tensor_ops.h. It draws from the test fixture. */
#ifndef WEFT_TESTS_INTERPRETER_GRAPH_WRITER_H
#define WEFT_TESTS_INTERPRETER_GRAPH_WRITER_H

#include "interpreter/array.h"
#include "support/fixture.h"

/* Each is one function, @main. */
const char *random_tosa_graph(void);
const char *random_ttir_graph(void);
const char *random_linalg_graph(void);

/* ---- What those two are made of ---- */

typedef struct dims {
    size_t rank;
    int64_t at[MOST_DIMS];
} dims;

#define DIMS(...) dims_of(WF_INTS(__VA_ARGS__))
#define ONE_OF(...) one_of(WF_INTS(__VA_ARGS__))
#define FORMAT(...) wf_format(fixture_arena(), __VA_ARGS__)

typedef struct graph_value {
    const char *name, *type, *element;
    dims shape;
    bool is_used;
} graph_value;

typedef struct graph_writer {
    wf_text arguments, body;
    size_t value_count;
    WF_VEC(graph_value *) layers; /* the values that later layers may read */
} graph_writer;

/* Adds ops that read `x`. NULL if they do not suit it. */
typedef graph_value *layer_fn(graph_writer *w, graph_value *x);

dims dims_of(wf_ints sizes);
int64_t one_of(wf_ints choices);
/* With both ends. */
int64_t between(int64_t low, int64_t high);
/* Such as "1, 2", with the suffix after each. */
const char *spelled(const int64_t *items, size_t count, const char *suffix);
const char *tensor_type(dims shape, const char *element);

/* With a name that is new. */
graph_value *new_value(graph_writer *w, dims shape, const char *element);
graph_value *write_argument(graph_writer *w, dims shape, const char *element, bool is_constant);
/* The operands end with NULL. Without an element, the op has no result. */
graph_value *write_op(graph_writer *w, const char *name, graph_value *const *operands,
                      const char *properties, dims shape, const char *element);
#define OPERANDS(...) ((graph_value *const[]){__VA_ARGS__, NULL})

/* A layer that can be broadcast to `x`; or, given a dim, one that differs in that dim only. */
graph_value *partner_of(graph_writer *w, graph_value *x, size_t dim);
/* As many elements in other dims. */
dims regrouped(dims shape, size_t rank);
/* Fills in the order, and returns the shape in it. */
dims shuffled(dims shape, int64_t *order);

/* Draws layers after the inputs, and returns the whole function. */
const char *write_layers(graph_writer *w, dims input, const char *element, layer_fn *const *kinds,
                         size_t kind_count);

#endif
