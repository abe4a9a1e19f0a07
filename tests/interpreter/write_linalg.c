/* Random graphs of linalg.generic and tensor ops. All their tensors have three dims. */
#include "interpreter/graph_writer.h"

#include <inttypes.h>

#define ALL "(d0, d1, d2)"

typedef struct indexed {
    graph_value *value;
    const char *map; /* the results of its indexing map */
} indexed;

static graph_value *define(graph_writer *w, dims shape, const char *text)
{
    graph_value *result = new_value(w, shape, "f32");
    wf_putf(&w->body, "  %s = %s %s\n", result->name, text, result->type);
    return result;
}

static const char *use(graph_value *value)
{
    value->is_used = true;
    return value->name;
}

static const char *scalar(graph_writer *w, const char *text)
{
    const char *name = FORMAT("%%s%zu", w->value_count++);
    wf_putf(&w->body, "  %s = %s\n", name, text);
    return name;
}

static graph_value *zeros(graph_writer *w, dims shape)
{
    graph_value *empty = define(w, shape, "tensor.empty() :");
    return define(w, shape,
                  FORMAT("linalg.fill ins(%s : f32) outs(%s : %s) ->",
                         scalar(w, "arith.constant 0.0 : f32"), empty->name, empty->type));
}

/* The body reads %a, %b and %out, and makes %y. Its loops after the third are reductions. */
static graph_value *generic(graph_writer *w, size_t loops, indexed first, indexed second,
                            graph_value *out, const char *body)
{
    const char *over = FORMAT("affine_map<(d0, d1, d2%s) -> ", loops == 3   ? ""
                                                               : loops == 4 ? ", d3"
                                                                            : ", d3, d4");
    const char *kinds = loops == 3   ? ""
                        : loops == 4 ? ", \"reduction\""
                                     : ", \"reduction\", \"reduction\"";
    return define(w, out->shape,
                  FORMAT("linalg.generic {indexing_maps = [%s%s>, %s%s>, %s" ALL
                         ">], iterator_types = [\"parallel\", \"parallel\", "
                         "\"parallel\"%s]} ins(%s, %s : %s, %s) outs(%s : %s) {\n  ^bb0(%%a: f32, "
                         "%%b: f32, %%out: f32):\n%s\n"
                         "    linalg.yield %%y : f32\n  } ->",
                         over, first.map, over, second.map, over, kinds, use(first.value),
                         use(second.value), first.value->type, second.value->type, use(out),
                         out->type, body));
}

static graph_value *pointwise(graph_writer *w, indexed first, indexed second, dims shape,
                              const char *body)
{
    return generic(w, 3, first, second, define(w, shape, "tensor.empty() :"), body);
}

static const char *const adds_product =
    "    %p = arith.mulf %a, %b : f32\n    %y = arith.addf %out, %p : f32";
static const char *const subtracts = "    %y = arith.subf %a, %b : f32";

static const char *broadcast_map(const graph_value *x)
{
    const int64_t *at = x->shape.at;
    return FORMAT("(%s, %s, %s)", at[0] > 1 ? "d0" : "0", at[1] > 1 ? "d1" : "0",
                  at[2] > 1 ? "d2" : "0");
}

static graph_value *binary(graph_writer *w, graph_value *x)
{
    graph_value *other = partner_of(w, x, MOST_DIMS);
    return pointwise(w, (indexed){x, ALL}, (indexed){other, broadcast_map(other)}, x->shape,
                     subtracts);
}

static graph_value *counting(graph_writer *w, graph_value *x)
{
    return pointwise(
        w, (indexed){x, ALL}, (indexed){x, ALL}, x->shape,
        FORMAT("    %%i = linalg.index %" PRId64
               " : index\n    %%n = arith.index_cast %%i : index to i32\n"
               "    %%f = arith.sitofp %%n : i32 to f32\n    %%y = arith.subf %%a, %%f : f32",
               between(0, 2)));
}

/* Reads x backwards, around a corner, or transposed. */
static graph_value *odd_map(graph_writer *w, graph_value *x)
{
    const int64_t *at = x->shape.at;
    int64_t kind = fixture_random(3);
    const char *map = kind == 0   ? FORMAT("(d0, %" PRId64 " - d1, d2)", at[1] - 1)
                      : kind == 1 ? FORMAT("(d0, d1, (d2 + 1) mod %" PRId64 ")", at[2])
                                  : "(d0, d2, d1)";
    bool is_square = kind < 2 || at[1] == at[2];
    return pointwise(w, (indexed){x, map}, (indexed){x, is_square && fixture_random(2) ? ALL : map},
                     kind < 2 ? x->shape : DIMS(at[0], at[2], at[1]), subtracts);
}

static graph_value *matmul(graph_writer *w, graph_value *x)
{
    const int64_t *at = x->shape.at;
    bool is_own = !fixture_random(4);
    int64_t columns = is_own ? at[1] : between(1, 24);
    indexed right = {is_own ? x : write_argument(w, DIMS(at[2], columns), "f32", true),
                     is_own ? "(d0, d2, d3)" : "(d3, d2)"};
    graph_value *start =
        columns == at[2] && fixture_random(2) ? x : zeros(w, DIMS(at[0], at[1], columns));
    return generic(w, 4, (indexed){x, "(d0, d1, d3)"}, right, start, adds_product);
}

static graph_value *pad(graph_writer *w, graph_value *x)
{
    int64_t before = ONE_OF(0, 1, 1, 2, 7), after = between(0, 2);
    const char *zero = scalar(w, "arith.constant 0.0 : f32");
    return define(w, DIMS(x->shape.at[0], before + x->shape.at[1] + after, x->shape.at[2]),
                  FORMAT("tensor.pad %s low[0, %" PRId64 ", 0] high[0, %" PRId64
                         ", 0] {\n  ^bb0(%%i: index, %%j: index, %%k: index):\n"
                         "    tensor.yield %s : f32\n  } : %s to",
                         use(x), before, after, zero, x->type));
}

static graph_value *convolution(graph_writer *w, graph_value *x)
{
    x = fixture_random(3) ? pad(w, x) : x;
    int64_t taps = between(1, 3), stride = ONE_OF(1, 1, 2, 3), dilation = ONE_OF(1, 1, 2),
            slack = x->shape.at[1] - (taps - 1) * dilation - 1;
    if (slack < 0)
        return x;
    bool is_depthwise = fixture_random(2);
    int64_t channels = is_depthwise ? x->shape.at[2] : between(1, 12);
    graph_value *filter = write_argument(
        w, is_depthwise ? DIMS(taps, channels) : DIMS(taps, x->shape.at[2], channels), "f32", true);
    const char *window = FORMAT("(d0, d1 * %" PRId64 " + d3 * %" PRId64 ", %s)", stride, dilation,
                                is_depthwise ? "d2" : "d4");
    return generic(w, is_depthwise ? 4 : 5, (indexed){x, window},
                   (indexed){filter, is_depthwise ? "(d3, d2)" : "(d3, d4, d2)"},
                   zeros(w, DIMS(x->shape.at[0], slack / stride + 1, channels)), adds_product);
}

/* As in a softmax, or else a global pool. */
static graph_value *reduction(graph_writer *w, graph_value *x)
{
    dims shape = x->shape;
    size_t dim = (size_t)between(1, 2);
    indexed terms = {x, dim == 1 ? "(d0, d3, d2)" : "(d0, d1, d3)"};
    shape.at[dim] = 1;
    graph_value *sum = generic(w, 4, terms, terms, zeros(w, shape), adds_product);
    return fixture_random(2) ? sum
                             : pointwise(w, (indexed){x, ALL}, (indexed){sum, broadcast_map(sum)},
                                         x->shape, subtracts);
}

static const char *index_from(graph_writer *w, graph_value *x, int64_t limit)
{
    const char *zero = scalar(w, "arith.constant 0 : index");
    const char *first =
        scalar(w, FORMAT("tensor.extract %s[%s, %s, %s] : %s", use(x), zero, zero, zero, x->type));
    const char *bits = scalar(w, FORMAT("arith.bitcast %s : f32 to i32", first));
    const char *index = scalar(w, FORMAT("arith.index_castui %s : i32 to index", bits));
    return scalar(w, FORMAT("arith.remui %s, %s : index", index,
                            scalar(w, FORMAT("arith.constant %" PRId64 " : index", limit))));
}

/* Of some rows, which it may then put back elsewhere. */
static graph_value *slice(graph_writer *w, graph_value *x)
{
    const int64_t *at = x->shape.at;
    int64_t step = ONE_OF(1, 1, 2), rows = between(1, wf_ceil_div(at[1], step)),
            places = at[1] - (rows - 1) * step;
    const char *firsts[2], *sizes = FORMAT("[%s] [1, %" PRId64 ", 1]",
                                           spelled(DIMS(at[0], rows, at[2]).at, 3, ""), step);
    for (size_t i = 0; i < 2; i++)
        firsts[i] = fixture_random(3)
                        ? FORMAT("%" PRId64, fixture_random(places))
                        : index_from(w, write_argument(w, DIMS(1, 1, 1), "f32", false), places);
    graph_value *part = define(
        w, DIMS(at[0], rows, at[2]),
        FORMAT("tensor.extract_slice %s[0, %s, 0] %s : %s to", use(x), firsts[0], sizes, x->type));
    if (step > 1 || fixture_random(2))
        return part;
    part = binary(w, part);
    return define(w, x->shape,
                  FORMAT("tensor.insert_slice %s into %s[0, %s, 0] %s : %s into", use(part), use(x),
                         firsts[1], sizes, part->type));
}

static graph_value *concat(graph_writer *w, graph_value *x)
{
    size_t dim = (size_t)between(0, 2);
    graph_value *other = partner_of(w, x, dim);
    dims shape = x->shape;
    shape.at[dim] += other->shape.at[dim];
    return define(w, shape,
                  FORMAT("tensor.concat dim(%zu) %s, %s : (%s, %s) ->", dim, use(x), use(other),
                         x->type, other->type));
}

static graph_value *reshape(graph_writer *w, graph_value *x)
{
    dims shape = regrouped(x->shape, 3);
    graph_value *flat =
        define(w, DIMS(wf_product(shape.at, 3)),
               FORMAT("tensor.collapse_shape %s [[0, 1, 2]] : %s into", use(x), x->type));
    return define(w, shape,
                  FORMAT("tensor.expand_shape %s [[0, 1, 2]] output_shape [%s] : %s into",
                         use(flat), spelled(shape.at, 3, ""), flat->type));
}

/* The first element of each row of x picks a row of a table. */
static graph_value *lookup(graph_writer *w, graph_value *x)
{
    int64_t rows = between(2, 40), columns = between(1, 12);
    graph_value *table = write_argument(w, DIMS(rows, columns), "f32", true),
                *keys = define(w, DIMS(x->shape.at[0], x->shape.at[1], 1),
                               FORMAT("tensor.extract_slice %s[0, 0, 0] [%s, 1] [1, 1, 1] : %s to",
                                      use(x), spelled(x->shape.at, 2, ""), x->type));
    indexed key = {keys, "(d0, d1, 0)"};
    return pointwise(
        w, key, key, DIMS(x->shape.at[0], x->shape.at[1], columns),
        FORMAT("    %%bits = arith.bitcast %%a : f32 to i32\n    %%any = arith.index_castui %%bits "
               ": i32 to index\n"
               "    %%row = arith.remui %%any, %s : index\n    %%column = linalg.index 2 : index\n"
               "    %%y = tensor.extract %s[%%row, %%column] : %s",
               scalar(w, FORMAT("arith.constant %" PRId64 " : index", rows)), use(table),
               table->type));
}

const char *random_linalg_graph(void)
{
    static layer_fn *const kinds[] = {binary, binary,      counting,    odd_map,     matmul,
                                      matmul, convolution, convolution, convolution, reduction,
                                      pad,    slice,       concat,      reshape,     lookup};
    dims input = DIMS(ONE_OF(1, 1, 2, 3), 1, 1);
    input.at[1] = between(3, 24);
    input.at[2] = between(1, 16);
    return write_layers(&(graph_writer){0}, input, "f32", kinds, WF_COUNT_OF(kinds));
}
