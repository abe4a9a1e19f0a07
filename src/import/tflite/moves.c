/* Ops that only move elements. They are folded on short constants, such as shapes. */
#include "import/tflite/ops.h"

bool wf_tfl_shape_of(wf_tfl_writer *w, wf_str name)
{
    (void)name;
    const wf_tfl_shape *shape = &w->op->inputs[0]->shape;
    wf_tfl_type type = w->op->outputs[0]->type == WF_TFL_I64 ? WF_TFL_I64 : WF_TFL_I32;
    return wf_tfl_finish(w, 0,
                         wf_tfl_constant(w, type, WF_INTS((int64_t)shape->count), shape->items));
}

/* Keras counts the rows of a tensor so, from its shape. */
bool wf_tfl_product_of_list(wf_tfl_writer *w, wf_str name)
{
    (void)name;
    wf_tfl_shape sizes, axes;
    if (!wf_tfl_list(w, 0, sizes.items, WF_TFL_MOST_DIMS, &sizes.count) ||
        !wf_tfl_list(w, 1, axes.items, WF_TFL_MOST_DIMS, &axes.count))
        return false;
    int64_t product = wf_product(sizes.items, sizes.count);
    if (w->op->inputs[0]->shape.count != 1 || !axes.count || product != (int32_t)product)
        return wf_tfl_fail(w, "it is no product of a shape's sizes");
    wf_ints shape = wf_tfl_option(w, 0, 1, 0) ? WF_INTS(1) : WF_NO_INTS;
    return wf_tfl_finish(w, 0, wf_tfl_constant(w, WF_TFL_I32, shape, &product));
}

static wf_tfl_shape with_dim(wf_tfl_writer *w, wf_tfl_shape shape, size_t dim)
{
    if (shape.count == WF_TFL_MOST_DIMS)
        wf_tfl_fail(w, "it needs too many dims");
    else
        memmove(shape.items + dim + 1, shape.items + dim,
                (shape.count++ - dim) * sizeof *shape.items);
    shape.items[w->fault ? 0 : dim] = 1;
    return shape;
}

static wf_tfl_shape without_dims(wf_tfl_shape shape, unsigned dims)
{
    wf_tfl_shape rest = {.count = 0};
    for (size_t dim = 0; dim < shape.count; dim++)
        if (!(dims >> dim & 1))
            rest.items[rest.count++] = shape.items[dim];
    return rest;
}

/* A RESHAPE has it as an input or as an option, and one size may be -1. */
static bool read_new_shape(wf_tfl_writer *w, wf_tfl_shape *shape)
{
    const wf_tfl_tensor *given = w->op->input_count > 1 ? w->op->inputs[1] : NULL;
    wf_flat_vector option = wf_flat_vector_field(w->file, w->op->options, 0, 4);
    *shape = w->op->outputs[0]->shape;
    if (given && given->shape.count == 1 && given->data.length &&
        !wf_tfl_list(w, 1, shape->items, WF_TFL_MOST_DIMS, &shape->count))
        return false;
    if ((!given || given->shape.count != 1) && option.count && option.count <= WF_TFL_MOST_DIMS)
        for (shape->count = 0; shape->count < option.count; shape->count++)
            shape->items[shape->count] = wf_flat_int(w->file, option.first + 4 * shape->count, 4);
    int64_t known = wf_product(shape->items, shape->count);
    for (size_t dim = 0; known < 0 && known != WF_UNKNOWN && dim < shape->count; dim++)
        if (shape->items[dim] == -1)
            shape->items[dim] = wf_tfl_count(w->op->inputs[0]) / -known;
    return true;
}

bool wf_tfl_change_shape(wf_tfl_writer *w, wf_str name)
{
    const wf_tfl_tensor *input = w->op->inputs[0];
    wf_tfl_shape shape = input->shape;
    int64_t given = INT32_MAX;
    size_t count, axis;
    if (wf_str_is(name, "RESHAPE") && !read_new_shape(w, &shape))
        return false;
    if (wf_str_is(name, "EXPAND_DIMS") && wf_tfl_list(w, 1, &given, 1, &count) &&
        wf_tfl_axis(w, given, shape.count + 1, &axis))
        shape = with_dim(w, shape, axis);
    if (wf_str_is(name, "SQUEEZE")) {
        wf_flat_vector listed = wf_flat_vector_field(w->file, w->op->options, 0, 4);
        unsigned dims = 0;
        for (size_t i = 0;
             i < listed.count &&
             wf_tfl_axis(w, wf_flat_int(w->file, listed.first + 4 * i, 4), shape.count, &axis);
             i++)
            dims |= 1U << axis;
        for (size_t dim = 0; !listed.count && dim < shape.count; dim++)
            dims |= (unsigned)(shape.items[dim] == 1) << dim;
        shape = without_dims(shape, dims);
    }
    return wf_tfl_finish(w, 0, wf_tfl_reshape(w, input, WF_INTS_OF(shape)));
}

/* ---- Joining and splitting ---- */

bool wf_tfl_join(wf_tfl_writer *w, wf_str name)
{
    const wf_tfl_op *op = w->op;
    bool stacks = wf_str_is(name, "PACK");
    const wf_tfl_tensor **parts = WF_NEW_ARRAY(w->arena, const wf_tfl_tensor *, op->input_count),
                        *out = op->outputs[0];
    size_t axis;
    if (!wf_tfl_axis(w, wf_tfl_option(w, stacks, 4, 0), op->inputs[0]->shape.count + stacks, &axis))
        return false;
    for (size_t i = 0; i < op->input_count; i++) {
        const wf_tfl_tensor *part = op->inputs[i];
        if (!part || part->shape.count != op->inputs[0]->shape.count)
            return wf_tfl_fail(w, "its inputs do not have one rank");
        if (wf_tfl_type_bytes(part->type) == 1 &&
            (part->scale != out->scale || part->zero != out->zero))
            return wf_tfl_fail(w, "its inputs have other scales or zero points than its result");
        wf_tfl_shape shape = stacks ? with_dim(w, part->shape, axis) : part->shape;
        parts[i] = wf_tfl_reshape(w, part, WF_INTS_OF(shape));
    }
    if (!stacks && wf_tfl_option(w, 1, 1, 0))
        return wf_tfl_fail(w, "it has a fused activation");
    return !w->fault &&
           wf_tfl_finish(w, 0, wf_tfl_concat(w, (wf_tfl_tensors){parts, op->input_count}, axis));
}

bool wf_tfl_split(wf_tfl_writer *w, wf_str name)
{
    const wf_tfl_op *op = w->op;
    bool unstacks = wf_str_is(name, "UNPACK"), has_sizes = wf_str_is(name, "SPLIT_V");
    const wf_tfl_tensor *input = op->inputs[wf_str_is(name, "SPLIT")];
    int64_t given = unstacks ? wf_tfl_option(w, 1, 4, 0) : INT32_MAX,
            *sizes = WF_NEW_ARRAY(w->arena, int64_t, op->output_count), begin = 0;
    size_t count, axis;
    if ((!unstacks && !wf_tfl_list(w, has_sizes ? 2 : 0, &given, 1, &count)) ||
        !wf_tfl_axis(w, given, input->shape.count, &axis) ||
        (has_sizes && !wf_tfl_list(w, 1, sizes, op->output_count, &count)))
        return false;
    int64_t left = input->shape.items[axis];
    for (size_t i = 0; i < op->output_count; i++) {
        sizes[i] = has_sizes ? sizes[i] : input->shape.items[axis] / (int64_t)op->output_count;
        left -= wf_max(sizes[i], 0);
    }
    for (size_t i = 0; i < op->output_count && !w->fault; begin += sizes[i++]) {
        sizes[i] = sizes[i] < 0 ? left : sizes[i];
        const wf_tfl_tensor *part = wf_tfl_slice(w, input, axis, begin, sizes[i]);
        wf_tfl_shape shape = without_dims(part->shape, (unsigned)unstacks << axis);
        wf_tfl_finish(w, i, wf_tfl_reshape(w, part, WF_INTS_OF(shape)));
    }
    return !w->fault && (begin == input->shape.items[axis] ||
                         wf_tfl_fail(w, "its parts do not add up to its input"));
}

/* ---- Parts ---- */

static const wf_tfl_tensor *reversed(wf_tfl_writer *w, const wf_tfl_tensor *tensor, size_t dim)
{
    if (tensor->shape.items[dim] == 1)
        return tensor;
    return wf_tfl_tosa(w, "reverse", WF_TFL_TENSORS(tensor),
                       wf_format(w->arena, "axis = %zu : i32", dim),
                       wf_tfl_like(w, tensor, tensor->type, WF_INTS_OF(tensor->shape)));
}

/* TOSA has no slice with a step. */
static const wf_tfl_tensor *stepped(wf_tfl_writer *w, const wf_tfl_tensor *tensor, size_t dim,
                                    int64_t begin, int64_t size, int64_t step)
{
    if (step < 0)
        return reversed(w, stepped(w, tensor, dim, begin + (size - 1) * step, size, -step), dim);
    if (step == 1 || size <= 1 || begin < 0 ||
        begin + (size - 1) * step >= tensor->shape.items[dim])
        return wf_tfl_slice(w, tensor, dim, begin, size <= 1 ? size : (size - 1) * step + 1);
    wf_tfl_shape sizes = tensor->shape, begins = {.count = sizes.count}, steps = begins;
    for (size_t i = 0; i < steps.count; i++)
        steps.items[i] = i == dim ? step : 1;
    begins.items[dim] = begin;
    sizes.items[dim] = size;
    wf_tfl_tensor *result = wf_tfl_like(w, tensor, tensor->type, WF_INTS_OF(sizes));
    const char *source = wf_tfl_value(w, tensor);
    result->value = wf_tfl_new_name(w, wf_str_of(w->stem));
    wf_putf(&w->text, "  %s = tensor.extract_slice %s[%s] [%s] [%s] : %s to %s\n", result->value,
            source, wf_tfl_ints(w, WF_INTS_OF(begins)), wf_tfl_ints(w, WF_INTS_OF(sizes)),
            wf_tfl_ints(w, WF_INTS_OF(steps)), wf_tfl_type_of(w, tensor),
            wf_tfl_type_of(w, result));
    return result;
}

/* The options of a STRIDED_SLICE, each with a bit for each entry of its lists. */
enum {
    OPEN_BEGINS,
    OPEN_ENDS,
    ELLIPSES,
    NEW_DIMS,
    DROPPED_DIMS,
    ENDS_ARE_SIZES
};

static bool has_bit(const wf_tfl_writer *w, size_t option, size_t entry)
{
    return (uint64_t)wf_tfl_option(w, option, 4, 0) >> entry & 1;
}

/* An end counts as in Python. */
static int64_t end_within(int64_t end, int64_t extent, int64_t step)
{
    return wf_max(wf_min(end < 0 ? end + extent : end, extent - (step < 0)), -(step < 0));
}

static bool strided_slice(wf_tfl_writer *w, const int64_t *begins, const int64_t *ends,
                          size_t count)
{
    const wf_tfl_tensor *part = w->op->inputs[0];
    int64_t steps[WF_TFL_MOST_DIMS], shape[2 * WF_TFL_MOST_DIMS];
    size_t step_count, rank = 0, dim = 0, named = 0;
    if (!wf_tfl_list(w, 3, steps, WF_TFL_MOST_DIMS, &step_count))
        return false;
    for (size_t i = 0; i < count; i++)
        named += !has_bit(w, ELLIPSES, i) && !has_bit(w, NEW_DIMS, i);
    if (step_count != count || named > part->shape.count)
        return wf_tfl_fail(w, "its lists do not fit its input");
    for (size_t i = 0; i < count && !w->fault; i++) {
        for (; has_bit(w, ELLIPSES, i) && dim + named < part->shape.count; dim++)
            shape[rank++] = part->shape.items[dim];
        if (!has_bit(w, ELLIPSES, i) && has_bit(w, NEW_DIMS, i))
            shape[rank++] = 1;
        if (has_bit(w, ELLIPSES, i) || has_bit(w, NEW_DIMS, i))
            continue;
        int64_t extent = part->shape.items[dim], step = steps[i];
        if (!step)
            return wf_tfl_fail(w, "it has a stride of 0");
        int64_t begin =
            end_within(has_bit(w, OPEN_BEGINS, i) ? -step * INT32_MAX : begins[i], extent, step);
        int64_t end =
            end_within(has_bit(w, OPEN_ENDS, i)
                           ? step * INT32_MAX
                           : ends[i] + (wf_tfl_option(w, ENDS_ARE_SIZES, 1, 0) ? begin : 0),
                       extent, step);
        int64_t size =
            has_bit(w, DROPPED_DIMS, i) ? 1 : (end - begin + step - (step > 0 ? 1 : -1)) / step;
        part = stepped(w, part, dim++, begin, size, step);
        shape[rank] = size;
        rank += !has_bit(w, DROPPED_DIMS, i);
        named--;
    }
    while (dim < part->shape.count)
        shape[rank++] = part->shape.items[dim++];
    return wf_tfl_finish(w, 0, wf_tfl_reshape(w, part, (wf_ints){shape, rank}));
}

bool wf_tfl_take_part(wf_tfl_writer *w, wf_str name)
{
    const wf_tfl_tensor *part = w->op->inputs[0];
    int64_t begins[WF_TFL_MOST_DIMS], ends[WF_TFL_MOST_DIMS];
    size_t count, end_count;
    if (!wf_tfl_list(w, 1, begins, WF_TFL_MOST_DIMS, &count) ||
        !wf_tfl_list(w, 2, ends, WF_TFL_MOST_DIMS, &end_count))
        return false;
    if (count != end_count || (wf_str_is(name, "SLICE") && count != part->shape.count))
        return wf_tfl_fail(w, "its lists do not fit its input");
    if (!wf_str_is(name, "SLICE"))
        return strided_slice(w, begins, ends, count);
    for (size_t dim = 0; dim < count; dim++)
        part = wf_tfl_slice(w, part, dim, begins[dim],
                            ends[dim] == -1 ? part->shape.items[dim] - begins[dim] : ends[dim]);
    return wf_tfl_finish(w, 0, part);
}

/* Of constant indices that go in equal steps; else 0. */
static int64_t step_of(const wf_tfl_tensor *indices)
{
    int64_t count = wf_tfl_count(indices),
            step = count > 1 ? (int32_t)wf_tfl_item(indices, 1) -
                                   (int64_t)(int32_t)wf_tfl_item(indices, 0)
                             : 1;
    for (int64_t i = 1; i < count; i++)
        if (wf_tfl_item(indices, i) != (int32_t)wf_tfl_item(indices, 0) + i * step)
            return 0;
    return indices->data.length ? step : 0;
}

const wf_tfl_tensor *wf_tfl_take(wf_tfl_writer *w, const wf_tfl_tensor *tensor, size_t dim,
                                 const wf_tfl_tensor *indices)
{
    int64_t count = wf_tfl_count(indices);
    if (step_of(indices))
        return stepped(w, tensor, dim, (int32_t)wf_tfl_item(indices, 0), count, step_of(indices));
    wf_tfl_shape shape = tensor->shape, along = {{count}, shape.count - dim};
    shape.items[dim] = count;
    wf_text body = {.arena = w->arena}, subscripts = {.arena = w->arena};
    for (size_t i = 0; i < shape.count; i++) {
        along.items[i] = i ? 1 : count;
        if (i == dim)
            wf_putf(&body, "%%x.%zu = arith.index_cast %%a : %s to index\n", i,
                    wf_tfl_element_type(indices->type));
        else
            wf_putf(&body, "%%x.%zu = linalg.index %zu : index\n", i, i);
        wf_putf(&subscripts, "%s%%x.%zu", i ? ", " : "", i);
    }
    const char *source = wf_tfl_value(w, tensor);
    return wf_tfl_generic(w, WF_TFL_TENSORS(wf_tfl_reshape(w, indices, WF_INTS_OF(along))),
                          wf_tfl_like(w, tensor, tensor->type, WF_INTS_OF(shape)),
                          "%s%%x.result = tensor.extract %s[%s] : %s", wf_text_c(&body), source,
                          wf_text_c(&subscripts), wf_tfl_type_of(w, tensor));
}

bool wf_tfl_gather(wf_tfl_writer *w, wf_str name)
{
    (void)name;
    const wf_tfl_tensor *input = w->op->inputs[0], *indices = w->op->inputs[1];
    int64_t shape[2 * WF_TFL_MOST_DIMS];
    size_t axis, rank = 0;
    if (wf_tfl_option(w, 1, 4, 0) || (indices->type != WF_TFL_I32 && indices->type != WF_TFL_I64))
        return wf_tfl_fail(w, "it has batch dims, or indices of %s",
                           wf_tfl_type_name(indices->type));
    if (!wf_tfl_axis(w, wf_tfl_option(w, 0, 4, 0), input->shape.count, &axis))
        return false;
    for (size_t dim = 0; dim < input->shape.count; dim++)
        for (size_t i = 0; i < (dim == axis ? indices->shape.count : 1); i++)
            shape[rank++] = dim == axis ? indices->shape.items[i] : input->shape.items[dim];
    return wf_tfl_finish(
        w, 0, wf_tfl_reshape(w, wf_tfl_take(w, input, axis, indices), (wf_ints){shape, rank}));
}

/* ---- Permutations and pads ---- */

const wf_tfl_tensor *wf_tfl_permuted(wf_tfl_writer *w, const wf_tfl_tensor *tensor, wf_ints order)
{
    wf_tfl_shape shape = tensor->shape, dims = shape;
    unsigned seen = 0;
    size_t axis;
    for (size_t dim = 0; dim < order.count && wf_tfl_axis(w, order.items[dim], shape.count, &axis);
         dim++) {
        shape.items[dim] = tensor->shape.items[axis];
        dims.items[dim] = (int64_t)axis;
        seen |= 1U << axis;
    }
    if (order.count != shape.count || seen + 1 != 1U << shape.count)
        wf_tfl_fail(w, "its order is no permutation of its input's dims");
    if (shape.count <= 1)
        return tensor;
    return wf_tfl_tosa(
        w, "transpose", WF_TFL_TENSORS(tensor),
        wf_format(w->arena, "perms = array<i32: %s>", wf_tfl_ints(w, WF_INTS_OF(dims))),
        wf_tfl_like(w, tensor, tensor->type, WF_INTS_OF(shape)));
}

bool wf_tfl_transpose(wf_tfl_writer *w, wf_str name)
{
    (void)name;
    wf_tfl_shape order;
    return wf_tfl_list(w, 1, order.items, WF_TFL_MOST_DIMS, &order.count) &&
           wf_tfl_finish(w, 0, wf_tfl_permuted(w, w->op->inputs[0], WF_INTS_OF(order)));
}

/* The mirror of the option 0 leaves out the element at the edge. */
static const wf_tfl_tensor *mirrored(wf_tfl_writer *w, const wf_tfl_tensor *tensor,
                                     const int64_t *padding)
{
    int64_t skipped = wf_tfl_option(w, 0, 1, 0) == 0;
    for (size_t dim = 0; dim < tensor->shape.count; dim++) {
        const wf_tfl_tensor *parts[3];
        int64_t before = padding[2 * dim], after = padding[2 * dim + 1];
        size_t count = 0;
        if (before)
            parts[count++] = reversed(w, wf_tfl_slice(w, tensor, dim, skipped, before), dim);
        parts[count++] = tensor;
        if (after)
            parts[count++] = reversed(
                w, wf_tfl_slice(w, tensor, dim, tensor->shape.items[dim] - skipped - after, after),
                dim);
        tensor = wf_tfl_concat(w, (wf_tfl_tensors){parts, count}, dim);
    }
    return tensor;
}

const wf_tfl_tensor *wf_tfl_padded(wf_tfl_writer *w, const wf_tfl_tensor *tensor, wf_ints padding,
                                   const wf_tfl_tensor *value)
{
    wf_tfl_shape shape = tensor->shape;
    for (size_t i = 0; i < padding.count; i++)
        shape.items[i / 2] += padding.items[i];
    value = value
                ? wf_tfl_reshape(w, value, WF_INTS(1))
                : wf_tfl_scalar(w, tensor->type,
                                wf_tfl_type_bytes(tensor->type) == 1 ? w->op->outputs[0]->zero : 0);
    const wf_tfl_tensor *amounts = wf_tfl_shape_operand(w, padding);
    return wf_tfl_tosa(w, "pad", WF_TFL_TENSORS(tensor, amounts, value), "",
                       wf_tfl_like(w, tensor, tensor->type, WF_INTS_OF(shape)));
}

bool wf_tfl_pad(wf_tfl_writer *w, wf_str name)
{
    const wf_tfl_tensor *input = w->op->inputs[0],
                        *given = w->op->input_count > 2 ? w->op->inputs[2] : NULL;
    int64_t padding[2 * WF_TFL_MOST_DIMS];
    size_t count;
    if (!wf_tfl_list(w, 1, padding, WF_COUNT_OF(padding), &count))
        return false;
    bool fits = count && count == 2 * input->shape.count && (!given || given->type == input->type);
    for (size_t i = 0; fits && i < count; i++)
        fits = padding[i] >= 0;
    if (!fits)
        return wf_tfl_fail(w, "its padding does not fit its input");
    return wf_tfl_finish(w, 0,
                         wf_str_is(name, "MIRROR_PAD")
                             ? mirrored(w, input, padding)
                             : wf_tfl_padded(w, input, (wf_ints){padding, count}, given));
}
