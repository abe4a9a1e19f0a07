#include "interpreter/tensor_ops.h"

#include "ir/attr.h"
#include "weft.h"

typedef struct call {
    wf_arena *arena;
    const weft_op *op;
    wf_str name; /* without the dialect */
    bool is_tosa;
    const array *in; /* all row-major */
    size_t count;
    array out;
} call;

static const wf_term *attr(const call *c, const char *key)
{
    return wf_code(c->op) == WF_OP_COMPUTE ? wf_lookup(wf_attr(c->op, "params"), key)
                                           : wf_attr(c->op, key);
}

static wf_ints ints(const call *c, const char *key)
{
    wf_ints list;
    return wf_int_list(attr(c, key), &list) ? list : WF_NO_INTS;
}

static size_t wrapped(int64_t dim, size_t rank)
{
    return (size_t)(dim < 0 ? dim + (int64_t)rank : dim);
}

static size_t dim_attr(const call *c, const char *key)
{
    return wrapped(wf_int_or(attr(c, key), 0), c->in[0].rank);
}

/* Of a !tosa.shape. */
static wf_ints shape_operand(const call *c, size_t index)
{
    size_t count = (size_t)c->in[index].shape[0];
    int64_t *items = WF_NEW_ARRAY(c->arena, int64_t, count);
    for (size_t i = 0; i < count; i++)
        items[i] = (int32_t)c->in[index].words[i];
    return (wf_ints){items, count};
}

static word32 number(const wf_term *value)
{
    double real = 0;
    weft_attr_as_float((const weft_attr *)value, &real);
    return (word32)(int64_t)real;
}

static bool fill(array target, word32 value)
{
    return array_copy(array_at(&value, array_shape(&target), 0), target);
}

array rounded_array(array a, const wf_term *type)
{
    int64_t count = wf_scalar_bytes(wf_element_type(type)) < 4 ? array_count(&a) : 0;
    for (int64_t i = 0; i < count; i++)
        a.words[i] &= 0xffffff;
    return a;
}

array literal_array(wf_arena *arena, const wf_term *dense)
{
    const weft_attr *data = (const weft_attr *)dense;
    const wf_term *type = wf_type_of_attr(dense);
    array a = array_new(arena, wf_shape(type));
    size_t count = (size_t)array_count(&a);
    int64_t *whole = WF_NEW_ARRAY(arena, int64_t, count);
    double real = 0;
    if (weft_attr_as_dense_ints(data, whole, count))
        for (size_t i = 0; i < count; i++)
            a.words[i] = (word32)whole[i];
    else if (!weft_attr_as_dense_floats(data, &real, 1) || !fill(a, (word32)(int64_t)real))
        return (array){0};
    return rounded_array(a, type);
}

/* ---- Moves ---- */

static bool literal(const call *c)
{
    if (!attr(c, "fill_value") && !attr(c, "values") && !attr(c, "value"))
        return fill(c->out, 0);
    if (attr(c, "fill_value"))
        return fill(c->out, number(attr(c, "fill_value")));
    return array_copy(literal_array(c->arena, attr(c, c->is_tosa ? "values" : "value")), c->out);
}

static bool reshape(const call *c)
{
    wf_ints shape = c->is_tosa ? shape_operand(c, 1) : ints(c, "shape");
    return array_count(c->in) == array_count(&c->out) &&
           array_copy(array_at(c->in[0].words, shape, 1), c->out);
}

static bool permute(const call *c)
{
    return array_copy(array_permuted(c->in[0], ints(c, c->is_tosa ? "perms" : "permutation")),
                      c->out);
}

static bool broadcast(const call *c)
{
    wf_ints times = ints(c, "broadcast_dimensions");
    int64_t shape[MOST_DIMS];
    for (size_t dim = 0; dim < times.count; dim++)
        shape[dim] = c->in[0].shape[dim] * times.items[dim];
    return array_copy(array_broadcast(c->in[0], (wf_ints){shape, times.count}), c->out);
}

static bool slice(const call *c)
{
    if (c->is_tosa)
        return array_copy(
            array_slice(c->in[0], shape_operand(c, 1), shape_operand(c, 2), WF_NO_INTS), c->out);
    wf_ints begins = ints(c, "begins"), ends = ints(c, "ends"), steps = ints(c, "step");
    int64_t shape[MOST_DIMS];
    if (ends.count != begins.count || steps.count != begins.count)
        return false;
    for (size_t dim = 0; dim < begins.count; dim++)
        shape[dim] = wf_ceil_div(ends.items[dim] - begins.items[dim], steps.items[dim]);
    return array_copy(array_slice(c->in[0], begins, (wf_ints){shape, begins.count}, steps), c->out);
}

static bool place(array part, array whole, const int64_t *begins)
{
    return array_copy(
        part, array_slice(whole, (wf_ints){begins, whole.rank}, array_shape(&part), WF_NO_INTS));
}

static bool concat(const call *c)
{
    size_t dim = dim_attr(c, c->is_tosa ? "axis" : "dim");
    int64_t begins[MOST_DIMS] = {0}, count = 0;
    for (size_t i = 0; i < c->count; i++) {
        if (!place(c->in[i], c->out, begins))
            return false;
        begins[dim] += c->in[i].shape[dim];
        count += array_count(&c->in[i]);
    }
    return count == array_count(&c->out);
}

static bool pad(const call *c)
{
    wf_ints padding = c->is_tosa ? shape_operand(c, 1) : ints(c, "padding");
    int64_t begins[MOST_DIMS] = {0};
    if (!padding.count || padding.count != 2 * c->out.rank)
        return false;
    for (size_t dim = 0; dim < c->out.rank; dim++) {
        begins[dim] = padding.items[2 * dim];
        if (begins[dim] + c->in[0].shape[dim] + padding.items[2 * dim + 1] != c->out.shape[dim])
            return false;
    }
    return fill(c->out, c->is_tosa ? c->in[2].words[0] : number(attr(c, "value"))) &&
           place(c->in[0], c->out, begins);
}

/* The array as blocks of `rows` rows of `width` words, where a row is one index along a dim. */
typedef struct rows {
    int64_t blocks, rows, width;
} rows;

static rows rows_along(const array *a, size_t dim)
{
    return (rows){wf_product(a->shape, dim), a->shape[dim],
                  wf_product(a->shape + dim + 1, a->rank - dim - 1)};
}

static bool resize(const call *c)
{
    wf_ints scale = shape_operand(c, 1), offset = shape_operand(c, 2), border = shape_operand(c, 3);
    array from = c->in[0];
    for (size_t side = 0; side < 2; side++) {
        rows r = rows_along(&from, side + 1);
        int64_t up = scale.items[2 * side], down = scale.items[2 * side + 1];
        int64_t extent = c->out.shape[side + 1], start = offset.items[side];
        if ((r.rows - 1) * up - start + border.items[side] != (extent - 1) * down || start < -up ||
            border.items[side] >= up)
            return false;
        array to = from;
        to.shape[side + 1] = extent;
        to = array_new(c->arena, array_shape(&to));
        for (int64_t row = 0; row < r.blocks * extent; row++) {
            int64_t at = row % extent * down + start + up, below = at / up - 1;
            const word32 *block = from.words + row / extent * r.rows * r.width;
            const word32 *low = block + wf_min(wf_max(below, 0), r.rows - 1) * r.width;
            const word32 *high = block + wf_min(below + 1, r.rows - 1) * r.width;
            for (int64_t i = 0; i < r.width; i++)
                to.words[row * r.width + i] =
                    low[i] * (word32)(up - at % up) + high[i] * (word32)(at % up);
        }
        from = to;
    }
    return array_copy(from, c->out);
}

static bool embedding(const call *c)
{
    int64_t width = c->in[1].shape[1];
    if (array_count(c->in) * width != array_count(&c->out))
        return false;
    for (int64_t i = 0; i < array_count(c->in); i++)
        memcpy(c->out.words + i * width,
               c->in[1].words + wf_min(c->in[0].words[i], c->in[1].shape[0] - 1) * width,
               (size_t)width * sizeof(word32));
    return true;
}

/* ---- Pointwise ops and reductions ---- */

static bool cast(const call *c)
{
    return array_copy(c->in[0], c->out);
}

static bool arithmetic(const call *c)
{
    array other = array_packed(c->arena, array_broadcast(c->in[1], array_shape(&c->out)));
    if (!other.words || !array_copy(array_broadcast(c->in[0], array_shape(&c->out)), c->out))
        return false;
    char sign = c->name.data[0];
    for (int64_t i = 0, count = array_count(&c->out); i < count; i++) {
        word32 a = c->out.words[i], b = other.words[i];
        c->out.words[i] = sign == 'a' ? a + b : sign == 's' ? a - b : a * b;
    }
    return true;
}

static bool hashed(const call *c)
{
    word32 seed = 0;
    for (size_t i = 0; i < c->name.length; i++)
        seed = hash_words(seed, (word32)c->name.data[i]);
    bool is_table = wf_str_is(c->name, "table");
    for (int64_t i = 0; is_table && i < c->in[1].shape[0]; i++)
        seed = hash_words(seed, c->in[1].words[i]);
    fill(c->out, seed);
    for (size_t operand = 0; operand < (is_table ? 1 : c->count); operand++) {
        array x = array_packed(c->arena, array_broadcast(c->in[operand], array_shape(&c->out)));
        if (!x.words)
            return false;
        for (int64_t i = 0, count = array_count(&x); i < count; i++)
            c->out.words[i] = hash_words(c->out.words[i], x.words[i]);
    }
    return true;
}

/* Keeps the dim, with size 1. */
static array summed(wf_arena *arena, array from, size_t dim)
{
    rows r = rows_along(&from, dim);
    from.shape[dim] = 1;
    array sums = array_new(arena, array_shape(&from));
    for (int64_t row = 0; row < r.blocks * r.rows; row++)
        for (int64_t i = 0, first = row / r.rows * r.width; i < r.width; i++)
            sums.words[first + i] += from.words[row * r.width + i];
    return sums;
}

static bool sum(const call *c)
{
    int64_t axis = wf_int_or(attr(c, "axis"), 0);
    wf_ints dims = c->is_tosa ? (wf_ints){&axis, 1} : ints(c, "dim_arg");
    array sums = c->in[0];
    WF_EACH (const int64_t, dim, dims)
        sums = summed(c->arena, sums, wrapped(*dim, sums.rank));
    return array_count(&sums) == array_count(&c->out) &&
           array_copy(array_at(sums.words, array_shape(&c->out), 1), c->out);
}

static bool softmax(const call *c)
{
    const array both[] = {c->in[0], summed(c->arena, c->in[0], dim_attr(c, "dimension"))};
    call with_sums = *c;
    with_sums.in = both;
    with_sums.count = 2;
    return hashed(&with_sums);
}

/* ---- Matmuls and windows ---- */

static word32 dot(const word32 *a, word32 a_zero, const word32 *b, word32 b_zero, int64_t count)
{
    word32 total = 0;
    for (int64_t i = 0; i < count; i++)
        total += (a[i] - a_zero) * (b[i] - b_zero);
    return total;
}

/* With the result's batch dims, and with the dim that is summed over last. */
static array factor(const call *c, size_t side, bool swaps)
{
    array a = c->in[side], like = c->out;
    a = swaps ? array_swapped(a, a.rank - 2, a.rank - 1) : a;
    like.shape[like.rank - 2] = a.shape[a.rank - 2];
    like.shape[like.rank - 1] = a.shape[a.rank - 1];
    return array_packed(c->arena, array_broadcast(a, array_shape(&like)));
}

static bool matmul(const call *c)
{
    array a = factor(c, 0, wf_is_set(attr(c, "transpose_a")));
    array b = factor(c, 1, !wf_is_set(attr(c, "transpose_b")));
    size_t last = c->out.rank - 1;
    int64_t height = a.shape[last - 1], width = b.shape[last - 1], depth = a.shape[last];
    if (!a.words || !b.words || b.shape[last] != depth || c->out.shape[last - 1] != height ||
        c->out.shape[last] != width)
        return false;
    if (c->count == 3 && !array_copy(array_broadcast(c->in[2], array_shape(&c->out)), c->out))
        return false;
    word32 a_zero = c->is_tosa ? c->in[2].words[0] : 0, b_zero = c->is_tosa ? c->in[3].words[0] : 0;
    for (int64_t row = 0, count = array_count(&c->out) / width; row < count; row++)
        for (int64_t i = 0, first = row / height * width; i < width; i++)
            c->out.words[row * width + i] +=
                dot(a.words + row * depth, a_zero, b.words + (first + i) * depth, b_zero, depth);
    return true;
}

/* Adds what one pixel of the image gives to one of the result. `filter` is HWOI, or HWCM for a
 * depthwise convolution, and an error for a pool. */
static void add_tap(const call *c, const array *filter, int64_t tap, const word32 *pixel,
                    word32 *out)
{
    int64_t depth = c->in[0].shape[3], width = c->out.shape[3];
    if (!filter->words) {
        for (int64_t i = 0; i < width; i++)
            out[i] += pixel[i] + 1;
        return;
    }
    const word32 *weights = filter->words + tap * filter->strides[1];
    word32 zero = c->is_tosa ? c->in[3].words[0] : 0;
    if (c->name.data[0] == 'd')
        for (int64_t i = 0; i < width; i++)
            out[i] += (pixel[i / filter->shape[3]] - zero) * weights[i];
    else
        for (int64_t i = 0; i < width; i++)
            out[i] += dot(pixel, zero, weights + i * depth, 0, depth);
}

static bool start_window(const call *c, array *filter)
{
    int64_t depth = c->in[0].shape[3], width = c->out.shape[3];
    if (wf_str_ends(c->name, "pool2d"))
        return depth == width && fill(c->out, (word32)-1);
    if (c->count > 2 && !array_copy(array_broadcast(c->in[2], array_shape(&c->out)), c->out))
        return false;
    *filter = c->in[1];
    if (c->name.data[0] == 'd')
        return filter->shape[2] == depth && depth * filter->shape[3] == width;
    *filter = array_packed(
        c->arena, array_permuted(*filter, c->is_tosa ? WF_INTS(1, 2, 0, 3) : WF_INTS(2, 3, 0, 1)));
    return filter->shape[2] == width && filter->shape[3] == depth;
}

static bool window(const call *c)
{
    array filter = {0};
    const array *image = c->in, *out = &c->out;
    if (!start_window(c, &filter) || image->shape[0] != out->shape[0])
        return false;
    const int64_t *taps = filter.words ? filter.shape : ints(c, "kernel").items;
    const int64_t *stride = ints(c, "stride").items;
    wf_ints padding = ints(c, c->is_tosa ? "pad" : "padding"), dilation = ints(c, "dilation");
    if (!taps || !stride || padding.count != 4)
        return false;
    int64_t gap[2], before[2];
    for (size_t side = 0; side < 2; side++) {
        gap[side] = dilation.count ? dilation.items[side] : 1;
        before[side] = padding.items[c->is_tosa ? 2 * side : side];
        int64_t after = padding.items[c->is_tosa ? 2 * side + 1 : side + 2];
        int64_t spare = before[side] + image->shape[side + 1] + after - 1 -
                        (taps[side] - 1) * gap[side] - (out->shape[side + 1] - 1) * stride[side];
        if (spare < 0 || spare >= (c->is_tosa ? 1 : stride[side]))
            return false;
    }
    for (int64_t at = 0, count = wf_product(out->shape, 3); at < count; at++) {
        int64_t row = at / out->shape[2];
        int64_t top = row % out->shape[1] * stride[0] - before[0];
        int64_t left = at % out->shape[2] * stride[1] - before[1];
        const word32 *first = image->words + row / out->shape[1] * image->strides[0];
        for (int64_t i = 0, y = top; i < taps[0]; i++, y += gap[0])
            for (int64_t j = 0, x = left; j < taps[1]; j++, x += gap[1])
                if (y >= 0 && y < image->shape[1] && x >= 0 && x < image->shape[2])
                    add_tap(c, &filter, i * taps[1] + j,
                            first + y * image->strides[1] + x * image->strides[2],
                            out->words + at * out->shape[3]);
    }
    return true;
}

static const struct rule {
    const char *names;
    bool (*apply)(const call *c);
    bool keeps_places;
} rules[] = {
    {"const const_shape constant full zeros", literal, true},
    {"rescale table maximum exp gelu", hashed, true},
    {"add sub subtract mul multiply", arithmetic, true},
    {"typecast", cast, true},
    {"softmax", softmax, true},
    {"reshape", reshape, true},
    {"conv2d depthwise_conv2d avg_pool2d max_pool2d", window, false},
    {"matmul linear", matmul, false},
    {"sum reduce_sum", sum, false},
    {"permute transpose", permute, false},
    {"broadcast", broadcast, false},
    {"slice slice_static", slice, false},
    {"concat", concat, false},
    {"pad", pad, false},
    {"resize", resize, false},
    {"embedding", embedding, false},
};

static call call_of(const weft_op *op)
{
    call c = {.op = op,
              .name = wf_code(op) == WF_OP_COMPUTE ? wf_string_value(wf_attr(op, "kernel"))
                                                   : wf_str_of(op->name->full)};
    c.is_tosa = wf_str_is(wf_str_split(&c.name, '.'), "tosa");
    return c;
}

static const struct rule *rule_of(wf_str name)
{
    for (size_t i = 0; i < WF_COUNT_OF(rules); i++)
        if (wf_str_in_list(name, rules[i].names))
            return &rules[i];
    return NULL;
}

bool keeps_elements_in_place(const weft_op *op)
{
    wf_str name = call_of(op).name;
    return rule_of(name) ? rule_of(name)->keeps_places : wf_str_is(name, "fill_cache");
}

array apply_tensor_op(wf_arena *arena, const weft_op *op, array_vec inputs, const wf_term *type)
{
    call c = call_of(op);
    array *packed = WF_NEW_ARRAY(arena, array, inputs.count + 1);
    for (size_t i = 0; i < inputs.count; i++)
        packed[i] = array_packed(arena, inputs.items[i]);
    if (wf_str_is(c.name, "fill_cache"))
        return place(packed[1], inputs.items[0], (const int64_t[MOST_DIMS]){0}) ? inputs.items[0]
                                                                                : (array){0};
    if (wf_str_is(c.name, "const_shape"))
        type = wf_type_of_attr(wf_attr(op, "values"));
    const struct rule *rule = rule_of(c.name);
    if (!rule)
        return (array){0};
    c.arena = arena;
    c.in = packed;
    c.count = inputs.count;
    c.out = array_new(arena, wf_shape(type));
    return rule->apply(&c) ? rounded_array(c.out, type) : (array){0};
}
