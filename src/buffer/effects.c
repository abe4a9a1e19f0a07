#include "buffer/effects.h"

#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/module.h"
#include "ir/type.h"

enum {
    MOST_OPERAND_PAIRS = 4096 /* to compare in a compute; past it, no out counts as overwritten */
};

static wf_elements dma_side(wf_ints sizes, wf_dma_side side)
{
    return side.strides.count
               ? (wf_elements){side.offset, sizes.count, sizes.items, side.strides.items}
               : wf_flat_elements(side.offset, sizes.items);
}

/* A memref.dma_start moves consecutive elements from an index on. Where it is strided, or its
 * buffer is, only the sizes are known. */
static wf_view tagged_side(const wf_buffers *buffers, const weft_op *op, const wf_memref_dma *dma,
                           wf_subscripted side)
{
    wf_view view = *wf_view_of(buffers, wf_operand(op, side.buffer));
    const wf_elements all = view.elements;
    bool is_flat =
        !dma->is_strided && wf_is_dense(&all) == WF_YES && all.rank == side.indices.count;
    int64_t offset = is_flat ? all.offset : WF_UNKNOWN;
    for (size_t i = 0; is_flat && i < all.rank; i++) {
        int64_t index = wf_constant_value(wf_operand(op, side.indices.first + i));
        offset = wf_add(offset, index ? wf_mul(index, all.strides[i]) : 0);
    }
    int64_t count = wf_constant_value(wf_operand(op, dma->count)), run = count, stride = count;
    if (dma->is_strided) {
        stride = wf_constant_value(wf_operand(op, op->operand_count - 2));
        run = wf_constant_value(wf_operand(op, op->operand_count - 1));
    }
    bool is_sized = count >= 0 && run >= 0;
    const int64_t figures[] = {is_sized ? wf_ceil_div(count, wf_max(run, 1)) : WF_UNKNOWN,
                               is_sized ? run : WF_UNKNOWN, stride, 1};
    const int64_t *kept = wf_duplicate(buffers->arena, figures, sizeof figures);
    view.elements = (wf_elements){offset, 2, kept, kept + 2};
    return view;
}

wf_copy_part wf_copy_part_of(const wf_buffers *buffers, const weft_op *copy, size_t index)
{
    wf_memref_dma dma;
    if (wf_is_tagged_dma(copy) && wf_read_memref_dma(copy, &dma))
        return (wf_copy_part){tagged_side(buffers, copy, &dma, dma.source),
                              tagged_side(buffers, copy, &dma, dma.target)};
    wf_copy_part part = {*wf_view_of(buffers, wf_operand(copy, 0)),
                         *wf_view_of(buffers, wf_operand(copy, index + 1))};
    wf_elements *from = &part.source.elements, *to = &part.target.elements;
    if (wf_code(copy) == WF_OP_COPY_REGION) {
        wf_copy_regions regions = wf_copy_regions_of(copy);
        const int64_t *count = &regions.counts.items[index];
        *from = wf_flat_elements(wf_add(from->offset, regions.src_offsets.items[index]), count);
        *to = wf_flat_elements(wf_add(to->offset, regions.dst_offsets.items[index]), count);
    } else if (wf_code(copy) == WF_OP_DMA) {
        wf_dma_tables tables = wf_dma_tables_of(copy);
        *from = dma_side(tables.sizes, tables.source);
        *to = dma_side(tables.sizes, tables.target);
    }
    return part;
}

bool wf_is_casting_copy(const weft_op *copy)
{
    wf_memref_dma dma;
    size_t target =
        wf_is_tagged_dma(copy) && wf_read_memref_dma(copy, &dma) ? dma.target.buffer : 1;
    return !wf_same(wf_element_type(wf_operand_type(copy, 0)),
                    wf_element_type(wf_operand_type(copy, target)));
}

/* Its operands are the buffers, a condition for each, and then the buffers that it retains. */
static size_t conditional_free_count(const weft_op *op)
{
    size_t count = 0;
    while (count < op->operand_count && !wf_as(wf_operand_type(op, count), WF_INTEGER_TYPE))
        count++;
    return 2 * count <= op->operand_count ? count : 0;
}

size_t wf_freed_operand_count(const weft_op *op)
{
    switch (wf_descriptor_of(op)->tag) {
    case WF_BUFFERIZATION_DEALLOC:
        return conditional_free_count(op);
    case WF_GPU_DEALLOC:
        return op->operand_count;
    case WF_MEMREF_REALLOC:
        return op->operand_count > 0;
    default:
        return wf_code(op) == WF_OP_DEALLOC;
    }
}

size_t wf_first_retained_operand(const weft_op *op)
{
    bool retains = wf_descriptor_of(op)->tag == WF_BUFFERIZATION_DEALLOC;
    return retains ? 2 * conditional_free_count(op) : op->operand_count;
}

wf_answer wf_frees_operand(const weft_op *op, size_t index)
{
    unsigned tag = wf_descriptor_of(op)->tag;
    if (tag == WF_GPU_DEALLOC) /* tokens come before the buffer */
        return index + 1 == op->operand_count ? WF_YES : WF_NO;
    if (tag != WF_BUFFERIZATION_DEALLOC)
        return WF_YES;
    const weft_value *condition = wf_operand(op, conditional_free_count(op) + index);
    int64_t value = wf_constant_value(condition);
    return value == WF_UNKNOWN ? WF_MAYBE : value ? WF_YES : WF_NO;
}

typedef struct collector {
    const wf_buffers *buffers;
    wf_arena *arena;
    wf_access_vec *accesses;
    bool certain; /* that the op runs, which one inside a region may not */
} collector;

static void add(const collector *c, wf_view view, wf_access_kind kind, bool overwrites)
{
    overwrites = overwrites && c->certain && wf_is_static(&view.elements);
    WF_PUSH(c->arena, *c->accesses, (wf_access){view, kind, overwrites, 0});
}

static void add_read(const collector *c, wf_view view, size_t operand)
{
    WF_PUSH(c->arena, *c->accesses, (wf_access){view, WF_READ, false, (uint32_t)operand});
}

static void add_whole_root(const collector *c, weft_value *value, wf_access_kind kind)
{
    const wf_root *root = wf_root_of(c->buffers, value);
    if (root)
        add(c, wf_any_part_of(root, value), kind, false);
}

static void add_local_memory(const collector *c, const weft_op *op, wf_access_kind kind)
{
    const wf_root *local = wf_local_memory(c->buffers, op);
    if (local)
        add(c, wf_any_part_of(local, NULL), kind, false);
}

static bool may_update_in_place(const weft_op *compute, size_t ins, const weft_value *out)
{
    if (ins * (compute->operand_count - ins) > MOST_OPERAND_PAIRS)
        return true;
    for (size_t i = 0; i < ins; i++)
        if (wf_operand(compute, i) == out)
            return true;
    return false;
}

static void add_compute(const collector *c, const weft_op *compute)
{
    bool is_linalg = wf_code(compute) != WF_OP_COMPUTE;
    size_t ins = is_linalg ? wf_linalg_in_count(compute) : wf_compute_in_count(compute);
    for (size_t i = 0; i < compute->operand_count; i++) {
        const wf_view *view = wf_view_of(c->buffers, wf_operand(compute, i));
        if (!view)
            continue;
        bool is_read = i < ins || (is_linalg && wf_linalg_reads_out(compute, i));
        if (is_read)
            add_read(c, *view, i);
        if (i >= ins)
            add(c, *view, WF_WRITE,
                !is_read && !may_update_in_place(compute, ins, view->value) &&
                    (!is_linalg || wf_linalg_writes_whole_out(compute, i)));
    }
    add_local_memory(c, compute, WF_READ);
}

static void add_own_accesses(const collector *c, const weft_op *op)
{
    switch (wf_effect_of(op)) {
    case WF_EFFECT_COPY:
        for (size_t i = 0; i < wf_copy_part_count(op); i++) {
            wf_copy_part part = wf_copy_part_of(c->buffers, op, i);
            add(c, part.source, WF_READ, false);
            add(c, part.target, WF_WRITE, true);
        }
        break;
    case WF_EFFECT_COMPUTE:
        add_compute(c, op);
        break;
    case WF_EFFECT_DEALLOC:
        add_whole_root(c, wf_operand(op, 0), WF_FREE);
        break;
    case WF_EFFECT_UNKNOWN:
        for (size_t i = 0; i < op->operand_count; i++) {
            add_whole_root(c, wf_operand(op, i), WF_READ);
            add_whole_root(c, wf_operand(op, i), WF_WRITE);
        }
        /* It may run a kernel. */
        if (!wf_has_trait(op, WF_IS_TERMINATOR) && wf_code(op) != WF_OP_FOR)
            add_local_memory(c, op, WF_READ);
        break;
    default:
        break;
    }
}

void wf_append_own_accesses(const wf_buffers *buffers, const weft_op *op, wf_arena *arena,
                            wf_access_vec *accesses)
{
    add_own_accesses(&(collector){buffers, arena, accesses, true}, op);
}

void wf_append_accesses(const wf_buffers *buffers, const weft_op *op, wf_arena *arena,
                        wf_access_vec *accesses)
{
    for (const weft_op *inner = op; inner; inner = wf_walk_next(inner, op))
        add_own_accesses(&(collector){buffers, arena, accesses, inner == op}, inner);
}

/* Room for the sizes and strides of a set of elements. */
typedef struct dims {
    int64_t sizes[WF_MAX_RANK], strides[WF_MAX_RANK];
} dims;

/* The view as elements of its root. Those of a view with a base are bytes. */
static wf_elements in_root(const wf_view *view, dims *room)
{
    const wf_elements *own = &view->elements;
    if (!view->base || wf_index_count(own) == 0)
        return *own;
    /* How other sizes are padded depends on the target. */
    int64_t bytes = wf_scalar_bytes(view->base->element);
    if (bytes <= 0 || (bytes & (bytes - 1)) || own->rank == WF_MAX_RANK)
        return wf_unknown_elements();
    for (size_t i = 0; i < own->rank; i++) {
        room->sizes[i] = own->sizes[i];
        room->strides[i] = wf_mul(own->strides[i], bytes);
    }
    room->sizes[own->rank] = bytes;
    room->strides[own->rank] = 1;
    return (wf_elements){wf_add(view->base->shift, wf_mul(own->offset, bytes)), own->rank + 1,
                         room->sizes, room->strides};
}

wf_range wf_view_range(const wf_view *view)
{
    dims room;
    wf_elements elements = in_root(view, &room);
    return wf_range_of(&elements);
}

wf_answer wf_overlap_in_storage(const wf_view *a, const wf_view *b)
{
    if (a->base == b->base)
        return wf_overlap(&a->elements, &b->elements);
    dims room[2];
    wf_elements one = in_root(a, &room[0]), other = in_root(b, &room[1]);
    return wf_overlap(&one, &other);
}

bool wf_views_overlap(const wf_view *a, const wf_view *b)
{
    if (a->root == b->root)
        return wf_overlap_in_storage(a, b) != WF_NO;
    return wf_may_alias(a->root, b->root) && wf_index_count(&a->elements) != 0 &&
           wf_index_count(&b->elements) != 0;
}

bool wf_copy_may_overlap_itself(const wf_buffers *buffers, const weft_op *copy, size_t index)
{
    wf_copy_part part = wf_copy_part_of(buffers, copy, index);
    return wf_code(copy) != WF_OP_DMA && part.source.root->space == part.target.root->space &&
           wf_views_overlap(&part.source, &part.target);
}

/* The remainders that the positions of a static set leave, counted from `origin`. */
static wf_range remainders(const wf_elements *elements, int64_t origin, int64_t modulus)
{
    int64_t start = (elements->offset - origin) % modulus;
    wf_range range = {start, start};
    for (size_t i = 0; i < elements->rank; i++) {
        int64_t span = elements->strides[i] % modulus * (elements->sizes[i] - 1);
        *(span < 0 ? &range.first : &range.last) += span;
    }
    return range.first >= 0 && range.last < modulus ? range : (wf_range){0, modulus - 1};
}

static wf_range whole_tiles(wf_range range, int64_t tile, int64_t extent)
{
    return (wf_range){range.first / tile * tile,
                      wf_min(range.last / tile * tile + tile, extent) - 1};
}

/* The least box of whole tiles, over matrices, rows and columns, around a view that is not empty.
 * `figures` holds its sizes and strides. */
static wf_elements tile_box(const wf_view *view, int64_t figures[6])
{
    const wf_root *root = view->root;
    dims room;
    const wf_elements part = in_root(view, &room), *all = &root->elements;
    /* Any other root may be a slice of a buffer with other rows. */
    if (!wf_is_distinct(root) || root->hides_tiles || !wf_is_static(all) ||
        wf_is_dense(all) != WF_YES || wf_index_count(all) <= 0 || !wf_is_static(&part))
        return wf_unknown_elements();
    int64_t width = wf_size_from_end(all, 0), height = wf_size_from_end(all, 1);
    int64_t area = width * height;
    wf_range span = wf_range_of(&part);
    if (span.first < all->offset)
        return wf_unknown_elements();
    wf_range in_matrix = remainders(&part, all->offset, area);
    const wf_range sides[] = {
        {(span.first - all->offset) / area, (span.last - all->offset) / area},
        whole_tiles((wf_range){in_matrix.first / width, in_matrix.last / width}, root->tile_height,
                    height),
        whole_tiles(remainders(&part, all->offset, width), root->tile_width, width)};
    const int64_t strides[] = {area, width, 1};
    wf_elements box = {all->offset, 3, figures, figures + 3};
    for (size_t i = 0; i < box.rank; i++) {
        box.offset += sides[i].first * strides[i];
        figures[i] = sides[i].last - sides[i].first + 1;
        figures[3 + i] = strides[i];
    }
    return box;
}

static bool is_tiled_and_not_empty(const wf_view *view)
{
    return wf_is_tiled(view->root) && wf_index_count(&view->elements) != 0;
}

static bool box_meets(const wf_view *boxed, const wf_view *other)
{
    int64_t figures[6];
    dims room;
    wf_elements box = tile_box(boxed, figures), elements = in_root(other, &room);
    return wf_overlap(&box, &elements) != WF_NO;
}

bool wf_may_share_tile(const wf_view *a, const wf_view *b)
{
    /* A box may hold tiles that its view skips, so either one can tell the two apart. */
    return a->root == b->root && is_tiled_and_not_empty(a) && is_tiled_and_not_empty(b) &&
           box_meets(a, b) && box_meets(b, a);
}

bool wf_conflict(const wf_access *a, const wf_access *b)
{
    if (a->kind == WF_READ && b->kind == WF_READ)
        return false;
    return wf_views_overlap(&a->view, &b->view) || wf_may_share_tile(&a->view, &b->view);
}

wf_range wf_conflict_range(const wf_access *access)
{
    if (!is_tiled_and_not_empty(&access->view))
        return wf_view_range(&access->view);
    int64_t figures[6];
    wf_elements box = tile_box(&access->view, figures);
    return wf_range_of(&box);
}

bool wf_writes_cover(const wf_buffers *buffers, const wf_access *accesses, size_t count,
                     const wf_view *view)
{
    wf_heap *heap = wf_module_heap(buffers->module);
    wf_elements few[16] = {0};
    wf_arena *arena = count > WF_COUNT_OF(few) ? wf_scratch_open(heap) : NULL;
    wf_elements *parts = arena ? WF_NEW_ARRAY(arena, wf_elements, count) : few;
    size_t part_count = 0;
    for (size_t i = 0; i < count; i++)
        if (accesses[i].overwrites && wf_same_base(&accesses[i].view, view))
            parts[part_count++] = accesses[i].view.elements;
    bool covered = wf_covered(heap, &view->elements, parts, part_count) == WF_YES;
    if (arena)
        wf_arena_close(arena);
    return covered;
}
