/* Memory. Everything the library allocates lives in an arena, and no allocation returns NULL:
 * when memory runs out, control jumps to the innermost guard, which each public function sets.
 * The jump closes every scratch arena opened since, so code in between needs no clean-up path.
 * In return, code that changes a lasting structure allocates first and links afterwards. */
#ifndef WEFT_SUPPORT_MEMORY_H
#define WEFT_SUPPORT_MEMORY_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct wf_arena wf_arena;
typedef struct wf_guard wf_guard;

/* Like realloc, and frees when size is 0. */
typedef void *wf_reallocate_fn(void *user, void *memory, size_t size);

typedef struct wf_heap {
    wf_reallocate_fn *reallocate;
    void *user;
    wf_guard *guard;
    wf_arena *scratch; /* the newest open scratch arena */
} wf_heap;

struct wf_guard {
    jmp_buf target;
    wf_heap *heap;
    wf_guard *outer;
    wf_arena *scratch;
};

/* A NULL function means the C library's allocator. */
void wf_heap_init(wf_heap *heap, wf_reallocate_fn *reallocate, void *user);
/* Call setjmp(guard->target) next. After a jump the guard has already been left. */
void wf_guard_enter(wf_guard *guard, wf_heap *heap);
void wf_guard_leave(wf_guard *guard);
_Noreturn void wf_out_of_memory(wf_heap *heap);

/* A scratch arena lasts until it is closed, in any order, or until memory runs out. */
wf_arena *wf_scratch_open(wf_heap *heap);
/* Makes a scratch arena last until it is closed, whatever fails later. */
void wf_arena_keep(wf_arena *arena);
void wf_arena_close(wf_arena *arena);
/* For an arena that may grow large and is used for long, since such pages are slow to get. */
void wf_prefer_huge_pages(wf_arena *arena);
/* A second arena that closes with this one, to keep blocks of one kind next to each other. */
wf_arena *wf_annex_of(wf_arena *arena);
/* Frees all that the arena holds, and leaves it open. */
void wf_arena_clear(wf_arena *arena);
/* The same, for an arena that is soon used again: it keeps a block if it has only one. */
void wf_arena_rewind(wf_arena *arena);
wf_heap *wf_arena_heap(const wf_arena *arena);

/* Aligned for pointers, 64-bit integers and doubles. Only wf_alloc_zeroed clears. */
void *wf_alloc(wf_arena *arena, size_t size);
void *wf_alloc_zeroed(wf_arena *arena, size_t count, size_t size);
void *wf_duplicate(wf_arena *arena, const void *data, size_t size);
/* Says that a block is no longer used. Only a large one is freed before its arena. */
void wf_release(wf_arena *arena, void *memory, size_t size);

/* A private view of a file, with zeros after it, that lasts as long as the arena; or NULL. */
char *wf_map_file(wf_arena *arena, int file, size_t size);
/* Gives back the memory behind a part of such a view, which is read from the file again if it is
 * needed. What was written there is lost. */
void wf_drop_pages(const char *mapped, size_t size);

#define WF_NEW(arena, type) ((type *)wf_alloc_zeroed(arena, 1, sizeof(type)))
#define WF_NEW_ARRAY(arena, type, count) ((type *)wf_alloc_zeroed(arena, count, sizeof(type)))
#define WF_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A growing array in an arena; all zeros is the empty one. A push may move the items. */
#define WF_VEC(type)            \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }
#define WF_PUSH(arena, vec, ...)                                                             \
    do {                                                                                     \
        if ((vec).count == (vec).capacity)                                                   \
            (vec).items = wf_grow(arena, (vec).items, &(vec).capacity, sizeof *(vec).items); \
        (vec).items[(vec).count] = (__VA_ARGS__);                                            \
        (vec).count++;                                                                       \
    } while (0)
#define WF_LAST(vec) ((vec).items[(vec).count - 1])
/* Runs the body with `item` pointing at each element of anything with items and count. */
#define WF_EACH(type, item, vec) \
    for (type *item = (vec).items; item && item < (vec).items + (vec).count; item++)

void *wf_grow(wf_arena *arena, const void *items, size_t *capacity, size_t item_size);

/* qsort, which also takes an empty array that is NULL. Comparisons must leave no ties. */
void wf_sort(void *items, size_t count, size_t item_size,
             int (*compare)(const void *, const void *));

#endif
