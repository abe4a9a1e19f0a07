/* Borrowed lists of numbers, such as shapes and strides. */
#ifndef WEFT_SUPPORT_INTS_H
#define WEFT_SUPPORT_INTS_H

#include <stddef.h>
#include <stdint.h>

enum {
    WF_MAX_RANK = 64
};

typedef struct wf_ints {
    const int64_t *items;
    size_t count;
} wf_ints;

/* A list written in place, and one from anything with items and count. */
#define WF_INTS(...) \
    ((wf_ints){(const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})
#define WF_INTS_OF(vec) ((wf_ints){(vec).items, (vec).count})
#define WF_NO_INTS ((wf_ints){NULL, 0})

#endif
