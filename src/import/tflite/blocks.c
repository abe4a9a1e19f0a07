/* Ops that repeat a tensor, or trade blocks of an image for channels or batches. */
#include "import/tflite/ops.h"

/* TILE, BROADCAST_TO and FILL. The last has its list first. */
bool wf_tfl_repeat(wf_tfl_writer *w, wf_str name)
{
    bool fills = wf_str_is(name, "FILL"), tiles = wf_str_is(name, "TILE");
    const wf_tfl_tensor *input = w->op->inputs[fills];
    wf_tfl_shape list;
    if (!wf_tfl_list(w, !fills, list.items, WF_TFL_MOST_DIMS, &list.count))
        return false;
    if (list.count < input->shape.count)
        return wf_tfl_fail(w, "its list does not fit its input");
    wf_tfl_shape from = list, to = list;
    for (size_t dim = 0, missing = list.count - input->shape.count; dim < list.count; dim++) {
        from.items[dim] = dim < missing ? 1 : input->shape.items[dim - missing];
        to.items[dim] = tiles ? wf_mul(list.items[dim], from.items[dim]) : list.items[dim];
        if (!tiles && from.items[dim] != 1 && from.items[dim] != to.items[dim])
            return wf_tfl_fail(w, "its list does not fit its input");
        if (!tiles && from.items[dim] != 1)
            list.items[dim] = 1;
    }
    input = wf_tfl_reshape(w, input, WF_INTS_OF(from));
    if (wf_ints_equal(WF_INTS_OF(from), WF_INTS_OF(to)))
        return wf_tfl_finish(w, 0, input);
    return wf_tfl_finish(
        w, 0,
        wf_tfl_tosa(w, "tile", WF_TFL_TENSORS(input, wf_tfl_shape_operand(w, WF_INTS_OF(list))), "",
                    wf_tfl_like(w, input, input->type, WF_INTS_OF(to))));
}

bool wf_tfl_move_blocks(wf_tfl_writer *w, wf_str name)
{
    const wf_tfl_tensor *input = w->op->inputs[0];
    const int64_t *in = input->shape.items, side = wf_tfl_option(w, 0, 4, 0);
    if (input->shape.count != 4 || side < 1 || side > UINT16_MAX)
        return wf_tfl_fail(w, "its block does not fit its input");
    bool spreads = wf_str_starts(name, "DEPTH");
    const wf_tfl_tensor *blocks =
        wf_tfl_reshape(w, input,
                       spreads ? WF_INTS(in[0], in[1], in[2], side, in[3] / side)
                               : WF_INTS(in[0], in[1] / side, side, in[2] / side, side * in[3]));
    blocks = wf_tfl_permuted(w, blocks, WF_INTS(0, 1, 3, 2, 4));
    return wf_tfl_finish(
        w, 0,
        wf_tfl_reshape(w, blocks,
                       spreads ? WF_INTS(in[0], in[1] * side, in[2] * side, in[3] / side / side)
                               : WF_INTS(in[0], in[1] / side, in[2] / side, side * side * in[3])));
}

/* A dilated convolution is often written as a plain one between these two ops. */
typedef struct batching {
    const wf_tfl_tensor *image; /* of rank 4 */
    int64_t block[2];
    int64_t edges[8]; /* before and after each of its dims: to pad, or to crop */
} batching;

static bool read_batching(wf_tfl_writer *w, batching *b)
{
    const wf_tfl_tensor *input = w->op->inputs[0];
    const int64_t *in = input->shape.items;
    size_t dims, edges;
    *b = (batching){input, .block = {1, 1}};
    if (!wf_tfl_list(w, 1, b->block, 2, &dims) || !wf_tfl_list(w, 2, b->edges + 2, 4, &edges))
        return false;
    bool fits = dims && input->shape.count == dims + 2 && edges == 2 * dims;
    for (size_t i = 0; i < 4; i++)
        fits &= b->block[i / 2] >= 1 && b->block[i / 2] <= UINT16_MAX && b->edges[2 + i] >= 0;
    if (!fits)
        return wf_tfl_fail(w, "its block does not fit its input");
    b->image = dims == 1 ? wf_tfl_reshape(w, input, WF_INTS(in[0], in[1], 1, in[2])) : input;
    return !w->fault;
}

static bool finish_batching(wf_tfl_writer *w, const wf_tfl_tensor *image)
{
    const int64_t *out = image->shape.items;
    return wf_tfl_finish(w, 0,
                         w->op->inputs[0]->shape.count == 3
                             ? wf_tfl_reshape(w, image, WF_INTS(out[0], out[1], out[3]))
                             : image);
}

bool wf_tfl_space_to_batch(wf_tfl_writer *w, wf_str name)
{
    (void)name;
    batching b;
    if (!read_batching(w, &b))
        return false;
    const wf_tfl_tensor *image = wf_tfl_padded(w, b.image, (wf_ints){b.edges, 8}, NULL);
    const int64_t *in = image->shape.items, rows = in[1] / b.block[0], columns = in[2] / b.block[1];
    image = wf_tfl_reshape(w, image, WF_INTS(in[0], rows, b.block[0], columns, b.block[1], in[3]));
    image = wf_tfl_permuted(w, image, WF_INTS(2, 4, 0, 1, 3, 5));
    return finish_batching(
        w,
        wf_tfl_reshape(w, image, WF_INTS(b.block[0] * b.block[1] * in[0], rows, columns, in[3])));
}

bool wf_tfl_batch_to_space(wf_tfl_writer *w, wf_str name)
{
    (void)name;
    batching b;
    if (!read_batching(w, &b))
        return false;
    const int64_t *in = b.image->shape.items, batches = in[0] / b.block[0] / b.block[1];
    const wf_tfl_tensor *image =
        wf_tfl_reshape(w, b.image, WF_INTS(b.block[0], b.block[1], batches, in[1], in[2], in[3]));
    image = wf_tfl_permuted(w, image, WF_INTS(2, 3, 0, 4, 1, 5));
    image =
        wf_tfl_reshape(w, image, WF_INTS(batches, in[1] * b.block[0], in[2] * b.block[1], in[3]));
    for (size_t dim = 1; dim < 3; dim++)
        image = wf_tfl_slice(w, image, dim, b.edges[2 * dim],
                             image->shape.items[dim] - b.edges[2 * dim] - b.edges[2 * dim + 1]);
    return finish_batching(w, image);
}
