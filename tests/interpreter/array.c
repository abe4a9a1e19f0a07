#include "interpreter/array.h"

array array_at(word32 *words, wf_ints shape, int64_t spacing)
{
    array a = {.rank = shape.count};
    a.words = words;
    for (size_t dim = shape.count; dim-- > 0; spacing *= shape.items[dim]) {
        a.shape[dim] = shape.items[dim];
        a.strides[dim] = spacing;
    }
    return a;
}

array array_new(wf_arena *arena, wf_ints shape)
{
    size_t count = (size_t)wf_product(shape.items, shape.count);
    return array_at(WF_NEW_ARRAY(arena, word32, count + 1), shape, 1);
}

static void copy_from_dim(const array *from, const array *to, size_t dim, const word32 *source,
                          word32 *target)
{
    int64_t count = from->shape[dim], in = from->strides[dim], out = to->strides[dim];
    if (dim + 1 < from->rank)
        for (int64_t i = 0; i < count; i++)
            copy_from_dim(from, to, dim + 1, source + i * in, target + i * out);
    else
        for (int64_t i = 0; i < count; i++)
            target[i * out] = source[i * in];
}

bool array_copy(array from, array to)
{
    if (!from.words || !to.words || !wf_ints_equal(array_shape(&from), array_shape(&to)))
        return false;
    if (from.rank)
        copy_from_dim(&from, &to, 0, from.words, to.words);
    else
        *to.words = *from.words;
    return true;
}

array array_packed(wf_arena *arena, array from)
{
    array to = array_new(arena, array_shape(&from));
    return array_copy(from, to) ? to : (array){0};
}

bool array_equal(wf_arena *arena, array a, array b)
{
    a = array_packed(arena, a);
    b = array_packed(arena, b);
    return a.words && b.words && wf_ints_equal(array_shape(&a), array_shape(&b)) &&
           memcmp(a.words, b.words, (size_t)array_count(&a) * sizeof(word32)) == 0;
}

bool array_is_same_view(array a, array b)
{
    return a.words == b.words && wf_ints_equal(array_shape(&a), array_shape(&b)) &&
           wf_ints_equal((wf_ints){a.strides, a.rank}, (wf_ints){b.strides, b.rank});
}

array array_slice(array whole, wf_ints begins, wf_ints shape, wf_ints steps)
{
    if (!whole.words || begins.count != whole.rank || shape.count != whole.rank)
        return (array){0};
    for (size_t dim = 0; dim < whole.rank; dim++) {
        int64_t begin = begins.items[dim], step = steps.count ? steps.items[dim] : 1;
        if (begin < 0 || begin + (shape.items[dim] - 1) * step >= whole.shape[dim])
            return (array){0};
        whole.words += begin * whole.strides[dim];
        whole.shape[dim] = shape.items[dim];
        whole.strides[dim] *= step;
    }
    return whole;
}

array array_permuted(array whole, wf_ints order)
{
    array view = whole;
    for (size_t dim = 0; dim < order.count; dim++) {
        view.shape[dim] = whole.shape[order.items[dim]];
        view.strides[dim] = whole.strides[order.items[dim]];
    }
    return view;
}

array array_swapped(array whole, size_t one, size_t other)
{
    int64_t order[MOST_DIMS];
    for (size_t dim = 0; dim < whole.rank; dim++)
        order[dim] = (int64_t)(dim == one ? other : dim == other ? one : dim);
    return array_permuted(whole, (wf_ints){order, whole.rank});
}

array array_broadcast(array whole, wf_ints shape)
{
    if (whole.rank > shape.count)
        return (array){0};
    array view = array_at(whole.words, shape, 0);
    for (size_t own = 0, dim = shape.count - whole.rank; own < whole.rank; own++, dim++) {
        if (whole.shape[own] == shape.items[dim])
            view.strides[dim] = whole.strides[own];
        else if (whole.shape[own] != 1)
            return (array){0};
    }
    return view;
}
