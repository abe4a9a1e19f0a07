/* Kernels and copies, for an emitted file, which gets each paragraph that it needs. It defines
 * WEFT_DMA_DEPTH as the number of copies that the plan has in flight at most. */

/* A kernel that is inlined has fewer registers for its loops. A model may well have a test that
 * always holds, or a sum that nothing reads. */
#ifdef __GNUC__
#define WEFT_KERNEL static __attribute__((noinline))
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#else
#define WEFT_KERNEL static
#endif

/* GCC would unroll the next loop, and then vectorise the sum around it, which is far slower. */
#if defined __GNUC__ && __GNUC__ >= 8
#define WEFT_AS_VECTOR _Pragma("GCC unroll 1")
#else
#define WEFT_AS_VECTOR
#endif

/* For each number of the newest copies, the starts that they took. */
typedef struct weft_queue {
    size_t starts[WEFT_DMA_DEPTH + 1];
} weft_queue;

/* Until at most so many of the newest copies are in flight. */
static inline void weft_wait(const weft_queue *queue, size_t pending)
{
#ifdef WEFT_DMA
    weft_dma_wait(queue->starts[pending]);
#else
    (void)queue;
    (void)pending;
#endif
}

/* The plan may count on a full queue to end the oldest copy. */
static inline void weft_begin_copy(weft_queue *queue)
{
    weft_wait(queue, WEFT_DMA_DEPTH - 1);
    for (size_t i = WEFT_DMA_DEPTH; i > 0; i--)
        queue->starts[i] = queue->starts[i - 1];
}

/* Moves some rows of the copy that was begun last. */
static inline void weft_start(weft_queue *queue, char *to, const char *from, ptrdiff_t bytes,
                              ptrdiff_t rows, ptrdiff_t to_stride, ptrdiff_t from_stride)
{
#ifdef WEFT_DMA
    if (bytes <= 0 || rows <= 0)
        return;
    for (size_t i = 1; i <= WEFT_DMA_DEPTH; i++)
        queue->starts[i]++;
    weft_dma_start(to, from, (size_t)bytes, (size_t)rows, to_stride, from_stride);
#else
    (void)queue;
    for (ptrdiff_t row = 0; bytes > 0 && row < rows; row++)
        memcpy(to + row * to_stride, from + row * from_stride, (size_t)bytes);
#endif
}

static inline void weft_copy(weft_queue *queue, char *to, const char *from, ptrdiff_t bytes,
                             ptrdiff_t rows, ptrdiff_t to_stride, ptrdiff_t from_stride)
{
    weft_begin_copy(queue);
    weft_start(queue, to, from, bytes, rows, to_stride, from_stride);
}

/* One run whose sides may overlap, which no DMA engine can be asked for. */
static inline void weft_move(const weft_queue *queue, char *to, const char *from, ptrdiff_t bytes)
{
    weft_wait(queue, 0);
    for (ptrdiff_t i = 0; i < bytes; i++) {
        ptrdiff_t at = (uintptr_t)to < (uintptr_t)from ? i : bytes - 1 - i;
        to[at] = from[at];
    }
}
