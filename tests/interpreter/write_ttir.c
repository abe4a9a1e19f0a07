/* The layers of transformers and image models. They are sized for tiles of 4x4. */
#include "interpreter/graph_writer.h"

#include <inttypes.h>

static int64_t any_size(void)
{
    return ONE_OF(1, 4, 5, 8, 8, 11, 16, 16, 24, 32);
}

static size_t any_dim(const graph_value *x)
{
    return (size_t)fixture_random((int64_t)x->shape.rank);
}

/* Half of them count from the end. */
static int64_t dim_number(const graph_value *x, size_t dim)
{
    return (int64_t)dim - fixture_random(2) * (int64_t)x->shape.rank;
}

static graph_value *permute_by(graph_writer *w, graph_value *x, const int64_t *order, dims shape)
{
    return write_op(w, "ttir.permute", OPERANDS(x),
                    FORMAT("permutation = array<i64: %s>", spelled(order, shape.rank, "")), shape,
                    x->element);
}

static graph_value *weights(graph_writer *w, dims shape, const char *element)
{
    int64_t form = fixture_random(12);
    if (form == 0)
        return write_op(w, "ttir.full", OPERANDS(NULL),
                        FORMAT("fill_value = 3 : i32, shape = array<i32: %s>",
                               spelled(shape.at, shape.rank, "")),
                        shape, element);
    if (form == 1)
        return write_op(w, "ttir.constant", OPERANDS(NULL),
                        FORMAT("value = dense<5.0> : %s", tensor_type(shape, element)), shape,
                        element);
    if (form < 4 && shape.rank == 2)
        return permute_by(w, write_argument(w, DIMS(shape.at[1], shape.at[0]), element, true),
                          (const int64_t[]){1, 0}, shape);
    return write_argument(w, shape, element, form != 4);
}

/* ---- Main ops ---- */

static graph_value *matmul(graph_writer *w, graph_value *x)
{
    if (x->shape.rank < 2)
        return NULL;
    size_t last = x->shape.rank - 1;
    bool swaps_a = !fixture_random(5), swaps_b = !fixture_random(3);
    dims shape = x->shape, other = fixture_random(3) ? DIMS(1, 1) : x->shape;
    shape.at[last - 1] = x->shape.at[last - !swaps_a];
    shape.at[last] = other.at[other.rank - 1 - swaps_b] = any_size();
    other.at[other.rank - 1 - !swaps_b] = x->shape.at[last - swaps_a];
    graph_value *y = weights(w, other, x->element);
    graph_value *bias = fixture_random(3) ? NULL : weights(w, DIMS(shape.at[last]), x->element);
    return write_op(w, bias ? "ttir.linear" : "ttir.matmul", OPERANDS(x, y, bias),
                    FORMAT("transpose_a = %s, transpose_b = %s", swaps_a ? "true" : "false",
                           swaps_b ? "true" : "false"),
                    shape, x->element);
}

static graph_value *scores(graph_writer *w, graph_value *x)
{
    size_t rank = x->shape.rank;
    graph_value *keys = rank < 2 ? NULL : partner_of(w, x, rank - 2);
    if (!keys || x->shape.at[rank - 2] * keys->shape.at[rank - 2] > 4096)
        return NULL;
    dims shape = x->shape;
    shape.at[rank - 1] = keys->shape.at[rank - 2];
    return write_op(w, "ttir.matmul", OPERANDS(x, keys), "transpose_a = false, transpose_b = true",
                    shape, x->element);
}

static graph_value *softmax(graph_writer *w, graph_value *x)
{
    return write_op(w, "ttir.softmax", OPERANDS(x),
                    FORMAT("dimension = %" PRId64 " : si32", dim_number(x, any_dim(x))), x->shape,
                    x->element);
}

static graph_value *sum(graph_writer *w, graph_value *x)
{
    size_t dim = any_dim(x);
    bool keeps_dim = x->shape.rank == 1 || fixture_random(3);
    dims shape = x->shape;
    shape.at[dim] = 1;
    if (!keeps_dim)
        memmove(shape.at + dim, shape.at + dim + 1, (--shape.rank - dim) * sizeof *shape.at);
    return write_op(w, "ttir.sum", OPERANDS(x),
                    FORMAT("dim_arg = [%" PRId64 " : i32], keep_dim = %s", dim_number(x, dim),
                           keeps_dim ? "true" : "false"),
                    shape, x->element);
}

/* A convolution or a pool. */
static graph_value *window(graph_writer *w, graph_value *x)
{
    int64_t taps[2], stride[2], dilation[2], padding[4];
    dims shape = x->shape;
    if (shape.rank != 4)
        return NULL;
    for (size_t side = 0; side < 2;) {
        taps[side] = between(1, 3);
        stride[side] = ONE_OF(1, 1, 2, 3);
        dilation[side] = ONE_OF(1, 1, 2);
        padding[side] = fixture_random(taps[side]);
        padding[side + 2] = fixture_random(taps[side]);
        int64_t travel = padding[side] + x->shape.at[side + 1] + padding[side + 2] - 1 -
                         (taps[side] - 1) * dilation[side];
        shape.at[side + 1] = travel / stride[side] + 1;
        side += travel >= 0;
    }
    const char *sides =
        FORMAT("dilation = array<i32: %s>, padding = array<i32: %s>, stride = array<i32: %s>",
               spelled(dilation, 2, ""), spelled(padding, 4, ""), spelled(stride, 2, ""));
    if (!fixture_random(3))
        return write_op(
            w, "ttir.max_pool2d", OPERANDS(x),
            FORMAT("%s, ceil_mode = false, kernel = array<i32: %s>", sides, spelled(taps, 2, "")),
            shape, x->element);
    shape.at[3] = ONE_OF(3, 8, 12);
    graph_value *filter =
        write_argument(w, DIMS(shape.at[3], x->shape.at[3], taps[0], taps[1]), x->element, true);
    graph_value *bias =
        fixture_random(2) ? weights(w, DIMS(1, 1, 1, shape.at[3]), x->element) : NULL;
    return write_op(w, "ttir.conv2d", OPERANDS(x, filter, bias),
                    FORMAT("%s, groups = 1 : i32", sides), shape, x->element);
}

static graph_value *embedding(graph_writer *w, graph_value *x)
{
    if (x->shape.rank != 2)
        return NULL;
    int64_t count = any_size();
    graph_value *indices = write_argument(w, DIMS(2, count), "i32", false);
    return write_op(w, "ttir.embedding", OPERANDS(indices, x), "", DIMS(2, count, x->shape.at[1]),
                    x->element);
}

/* ---- Pointwise ops ---- */

static graph_value *unary(graph_writer *w, graph_value *x)
{
    return write_op(w, fixture_random(2) ? "ttir.exp" : "ttir.gelu", OPERANDS(x), "", x->shape,
                    x->element);
}

static graph_value *cast(graph_writer *w, graph_value *x)
{
    return write_op(w, "ttir.typecast", OPERANDS(x), "", x->shape,
                    x->element[0] == 'b' ? "f32" : "bf16");
}

static graph_value *binary(graph_writer *w, graph_value *x)
{
    static const char *const names[] = {"ttir.add", "ttir.subtract", "ttir.multiply"};
    dims shape = x->shape;
    shape.at[any_dim(x)] = 1;
    graph_value *y =
        fixture_random(4) ? partner_of(w, x, MOST_DIMS) : weights(w, shape, x->element);
    for (size_t dim = 0; dim < shape.rank; dim++)
        shape.at[dim] = x->shape.at[dim] / y->shape.at[dim];
    if (!fixture_random(3))
        y = write_op(
            w, "ttir.broadcast", OPERANDS(y),
            FORMAT("broadcast_dimensions = array<i64: %s>", spelled(shape.at, shape.rank, "")),
            x->shape, x->element);
    const char *name = names[fixture_random(WF_COUNT_OF(names))];
    return write_op(w, name, fixture_random(2) ? OPERANDS(x, y) : OPERANDS(y, x), "", x->shape,
                    x->element);
}

/* ---- Moves ---- */

static graph_value *permute(graph_writer *w, graph_value *x)
{
    int64_t order[MOST_DIMS];
    return permute_by(w, x, order, shuffled(x->shape, order));
}

static graph_value *reshape(graph_writer *w, graph_value *x)
{
    dims shape = regrouped(x->shape, (size_t)ONE_OF(1, 2, 2, 3, 3, 4, 4));
    return write_op(w, "ttir.reshape", OPERANDS(x),
                    FORMAT("shape = [%s]", spelled(shape.at, shape.rank, " : i32")), shape,
                    x->element);
}

static graph_value *slice(graph_writer *w, graph_value *x)
{
    int64_t begins[MOST_DIMS], ends[MOST_DIMS], steps[MOST_DIMS];
    dims shape = x->shape;
    for (size_t dim = 0; dim < shape.rank; dim++) {
        begins[dim] = fixture_random(2) ? 0 : between(0, shape.at[dim] / 2);
        ends[dim] = fixture_random(2) ? shape.at[dim] : between(begins[dim] + 1, shape.at[dim]);
        steps[dim] = ONE_OF(1, 1, 1, 2, 3);
        shape.at[dim] = wf_ceil_div(ends[dim] - begins[dim], steps[dim]);
    }
    return write_op(
        w, "ttir.slice_static", OPERANDS(x),
        FORMAT("begins = [%s], ends = [%s], step = [%s]", spelled(begins, shape.rank, " : i32"),
               spelled(ends, shape.rank, " : i32"), spelled(steps, shape.rank, " : i32")),
        shape, x->element);
}

static graph_value *concat(graph_writer *w, graph_value *x)
{
    size_t dim = any_dim(x);
    graph_value *y = partner_of(w, x, dim);
    dims shape = x->shape;
    shape.at[dim] += y->shape.at[dim];
    return write_op(w, "ttir.concat", OPERANDS(x, y),
                    FORMAT("dim = %" PRId64 " : si32", dim_number(x, dim)), shape, x->element);
}

static graph_value *pad(graph_writer *w, graph_value *x)
{
    int64_t padding[2 * MOST_DIMS];
    dims shape = x->shape;
    for (size_t i = 0; i < 2 * shape.rank; i++)
        shape.at[i / 2] += padding[i] = ONE_OF(0, 0, 0, 0, 1, 2, 5);
    return write_op(w, "ttir.pad", OPERANDS(x),
                    FORMAT("padding = array<i32: %s>, value = 0.000000e+00 : f32",
                           spelled(padding, 2 * shape.rank, "")),
                    shape, x->element);
}

/* Half of the caches are read before their update too. */
static graph_value *cache(graph_writer *w, graph_value *x)
{
    if (x->shape.rank != 4)
        return NULL;
    dims shape = x->shape;
    shape.at[2] += ONE_OF(0, 4);
    graph_value *store = write_argument(w, shape, x->element, false);
    if (fixture_random(2)) {
        graph_value *before = fixture_random(2) ? unary(w, store) : reshape(w, store);
        WF_PUSH(fixture_arena(), w->layers, before);
    }
    write_op(w, "ttir.fill_cache", OPERANDS(store, x), "batch_offset = 0 : i32", shape, NULL);
    return store;
}

const char *random_ttir_graph(void)
{
    static layer_fn *const kinds[] = {softmax, matmul,  matmul,  matmul,    scores, softmax, sum,
                                      window,  window,  unary,   embedding, cast,   binary,  binary,
                                      binary,  permute, reshape, slice,     concat, pad,     cache};
    dims input = {.rank = (size_t)between(2, 4)};
    for (size_t dim = 0; dim < input.rank; dim++)
        input.at[dim] = dim + 2 < input.rank ? between(1, dim ? 10 : 3) : any_size();
    input.at[0] *= input.rank == 2 ? 3 : 1;
    return write_layers(&(graph_writer){0}, input, "bf16", kinds, WF_COUNT_OF(kinds));
}
