/* _POSIX_C_SOURCE hides madvise and MAP_ANONYMOUS. glibc and macOS each have a switch for them. */
#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Under AddressSanitizer, unused arena bytes are poisoned and allocations stand apart. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WITH_ASAN
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(WITH_ASAN)
#include <sanitizer/asan_interface.h>
enum {
    RED_ZONE = 16
};
#else
#define ASAN_POISON_MEMORY_REGION(memory, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(memory, size) ((void)0)
enum {
    RED_ZONE = 0
};
#endif

enum {
    ALIGNMENT = 8,
    FIRST_CHUNK = 2048,
    LARGEST_CHUNK = 8 << 20,
    LARGEST_PLAIN_CHUNK = 1 << 20, /* below a huge page */
    LARGE_BLOCK = 256 << 10,       /* from here on, a block is a chunk of its own */
    HUGE_PAGE = 2 << 20
};

typedef struct chunk {
    struct chunk *next;
    size_t size;
    bool is_mapped; /* it starts a page of its own, after which a file is mapped */
} chunk;

struct wf_arena {
    wf_heap *heap;
    chunk *chunks;
    char *next;
    size_t room, chunk_size;
    bool wants_huge_pages;
    wf_arena *older; /* in the heap's list of scratch arenas */
    wf_arena *annex; /* in one of these chunks, or NULL */
};

/* On a large file, faults and TLB misses on small pages cost as much as all the parsing. */
static void *allocate_huge(size_t size)
{
    void *memory;
    if (posix_memalign(&memory, HUGE_PAGE, size))
        return NULL;
#ifdef MADV_HUGEPAGE
    (void)madvise(memory, size, MADV_HUGEPAGE);
#endif
    return memory;
}

static void *c_reallocate(void *user, void *memory, size_t size)
{
    (void)user;
    if (!memory && size >= HUGE_PAGE)
        return allocate_huge(size);
    if (size)
        return realloc(memory, size);
    free(memory);
    return NULL;
}

void wf_heap_init(wf_heap *heap, wf_reallocate_fn *reallocate, void *user)
{
    *heap = (wf_heap){.reallocate = reallocate ? reallocate : c_reallocate, .user = user};
}

void wf_guard_enter(wf_guard *guard, wf_heap *heap)
{
    guard->heap = heap;
    guard->outer = heap->guard;
    guard->scratch = heap->scratch;
    heap->guard = guard;
}

void wf_guard_leave(wf_guard *guard)
{
    guard->heap->guard = guard->outer;
}

void wf_out_of_memory(wf_heap *heap)
{
    wf_guard *guard = heap->guard;
    while (heap->scratch != guard->scratch)
        wf_arena_close(heap->scratch);
    wf_guard_leave(guard);
    longjmp(guard->target, 1);
}

static void *heap_alloc(wf_heap *heap, size_t size)
{
    void *memory = heap->reallocate(heap->user, NULL, size);
    if (!memory)
        wf_out_of_memory(heap);
    return memory;
}

wf_arena *wf_scratch_open(wf_heap *heap)
{
    wf_arena *arena = heap_alloc(heap, sizeof *arena);
    *arena = (wf_arena){.heap = heap, .chunk_size = FIRST_CHUNK, .older = heap->scratch};
    heap->scratch = arena;
    return arena;
}

void wf_prefer_huge_pages(wf_arena *arena)
{
    arena->wants_huge_pages = true;
}

void wf_arena_keep(wf_arena *arena)
{
    for (wf_guard *guard = arena->heap->guard; guard; guard = guard->outer)
        if (guard->scratch == arena)
            guard->scratch = arena->older;
    wf_arena **link = &arena->heap->scratch;
    while (*link && *link != arena)
        link = &(*link)->older;
    if (*link)
        *link = arena->older;
}

static void free_chunk(wf_heap *heap, chunk *c)
{
    if (c->is_mapped) {
        (void)munmap(c, c->size);
        return;
    }
    ASAN_UNPOISON_MEMORY_REGION(c + 1, c->size);
    heap->reallocate(heap->user, c, 0);
}

static void free_chunks(const wf_arena *arena)
{
    if (arena->annex)
        free_chunks(arena->annex);
    for (chunk *c = arena->chunks, *next; c; c = next) {
        next = c->next;
        free_chunk(arena->heap, c);
    }
}

void wf_arena_close(wf_arena *arena)
{
    wf_heap *heap = arena->heap;
    wf_arena_keep(arena);
    free_chunks(arena);
    heap->reallocate(heap->user, arena, 0);
}

wf_arena *wf_annex_of(wf_arena *arena)
{
    if (!arena->annex) {
        wf_arena annex = {.heap = arena->heap,
                          .chunk_size = FIRST_CHUNK,
                          .wants_huge_pages = arena->wants_huge_pages};
        arena->annex = wf_duplicate(arena, &annex, sizeof annex);
    }
    return arena->annex;
}

void wf_arena_clear(wf_arena *arena)
{
    free_chunks(arena);
    *arena = (wf_arena){.heap = arena->heap, .chunk_size = FIRST_CHUNK, .older = arena->older};
}

void wf_arena_rewind(wf_arena *arena)
{
    chunk *only = arena->chunks;
    if (!only || only->next || !arena->next || arena->annex) {
        size_t chunk_size = arena->chunk_size;
        wf_arena_clear(arena);
        arena->chunk_size = chunk_size;
        return;
    }
    arena->next = (char *)(only + 1);
    arena->room = only->size;
    ASAN_POISON_MEMORY_REGION(arena->next, arena->room);
}

wf_heap *wf_arena_heap(const wf_arena *arena)
{
    return arena->heap;
}

static char *add_chunk(wf_arena *arena, size_t size)
{
    chunk *c = heap_alloc(arena->heap, sizeof *c + size);
    *c = (chunk){arena->chunks, size, false};
    arena->chunks = c;
    ASAN_POISON_MEMORY_REGION(c + 1, size);
    return (char *)(c + 1);
}

void *wf_alloc(wf_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        wf_out_of_memory(arena->heap);
    size_t taken = (size + RED_ZONE + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    char *memory;
    if (size >= LARGE_BLOCK || (taken >= arena->room && taken > arena->chunk_size / 4)) {
        memory = add_chunk(arena, taken); /* a large block leaves the current chunk in use */
    } else {
        if (taken >= arena->room) {
            arena->next = add_chunk(arena, arena->chunk_size);
            arena->room = arena->chunk_size;
            if (arena->chunk_size < (arena->wants_huge_pages ? LARGEST_CHUNK : LARGEST_PLAIN_CHUNK))
                arena->chunk_size *= 2;
        }
        memory = arena->next;
        arena->next += taken;
        arena->room -= taken;
    }
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *wf_alloc_zeroed(wf_arena *arena, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        wf_out_of_memory(arena->heap);
    return memset(wf_alloc(arena, total), 0, total);
}

void *wf_duplicate(wf_arena *arena, const void *data, size_t size)
{
    void *copy = wf_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

void wf_release(wf_arena *arena, void *memory, size_t size)
{
    if (size < LARGE_BLOCK)
        return;
    chunk *released = (chunk *)memory - 1, **link = &arena->chunks;
    while (*link != released)
        link = &(*link)->next;
    *link = released->next;
    free_chunk(arena->heap, released);
}

char *wf_map_file(wf_arena *arena, int file, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), whole = page + size + page;
    chunk *c = mmap(NULL, whole, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (c == MAP_FAILED)
        return NULL;
    *c = (chunk){arena->chunks, whole, true};
    arena->chunks = c;
    char *text =
        mmap((char *)c + page, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, 0);
    return text == MAP_FAILED ? NULL : text;
}

void wf_drop_pages(const char *mapped, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), before = (uintptr_t)mapped % page;
    (void)madvise((char *)mapped - before, (before + size) / page * page, MADV_DONTNEED);
}

void *wf_grow(wf_arena *arena, const void *items, size_t *capacity, size_t item_size)
{
    size_t wanted = *capacity ? 2 * *capacity : 4;
    void *grown = wf_alloc(arena, wanted * item_size);
    if (items)
        memcpy(grown, items, *capacity * item_size);
    *capacity = wanted;
    return grown;
}

void wf_sort(void *items, size_t count, size_t item_size,
             int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}
