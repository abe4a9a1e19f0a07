/* Strided arrays of words. A word stands for one element of a tensor or a buffer. */
#ifndef WEFT_TESTS_INTERPRETER_ARRAY_H
#define WEFT_TESTS_INTERPRETER_ARRAY_H

#include "ir/type.h"

typedef uint32_t word32;

enum {
    MOST_DIMS = 6
};

typedef struct array {
    word32 *words; /* NULL stands for an error, such as a view out of bounds */
    size_t rank;
    int64_t shape[MOST_DIMS], strides[MOST_DIMS];
} array;

typedef WF_VEC(array) array_vec;

static inline wf_ints array_shape(const array *a)
{
    return (wf_ints){a->shape, a->rank};
}

static inline int64_t array_count(const array *a)
{
    return wf_product(a->shape, a->rank);
}

static inline word32 hash_words(word32 state, word32 next)
{
    state = (state * 0x9e3779b1U ^ next) * 0x85ebca6bU + 1;
    return state ^ state >> 15;
}

/* In row-major order, with neighbours `spacing` words apart. */
array array_at(word32 *words, wf_ints shape, int64_t spacing);
/* Of zeros. */
array array_new(wf_arena *arena, wf_ints shape);
/* A copy in row-major order. */
array array_packed(wf_arena *arena, array from);
/* False if either is an error, or if their shapes differ. */
bool array_copy(array from, array to);
bool array_equal(wf_arena *arena, array a, array b);
bool array_is_same_view(array a, array b);

/* Views. `steps` may be empty. */
array array_slice(array whole, wf_ints begins, wf_ints shape, wf_ints steps);
array array_permuted(array whole, wf_ints order);
array array_swapped(array whole, size_t one, size_t other);
/* Lined up by the last dims. */
array array_broadcast(array whole, wf_ints shape);

#endif
