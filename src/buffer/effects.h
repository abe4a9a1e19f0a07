/* What an op does to memory, and whether two such accesses must keep their order. */
#ifndef WEFT_BUFFER_EFFECTS_H
#define WEFT_BUFFER_EFFECTS_H

#include "buffer/buffers.h"
#include "buffer/op_effect.h"

typedef enum wf_access_kind {
    WF_READ,
    WF_WRITE,
    WF_FREE
} wf_access_kind;

typedef struct wf_access {
    wf_view view;
    wf_access_kind kind;
    bool overwrites;  /* a write that surely replaces each of a static set of elements */
    uint32_t operand; /* for a read by a copy or a compute */
} wf_access;
typedef WF_VEC(wf_access) wf_access_vec;

/* Appends the op's accesses. A copy gives a read and a write, for
 * each region in order. A compute gives its operands in order, with a read before the write of an
 * out that it reads, and then, if its function
 * has any, a read of all local memory. An op of unknown effect reads and writes the whole root
 * of each operand, and does whatever the ops inside it do. */
void wf_append_accesses(const wf_buffers *buffers, const weft_op *op, wf_arena *arena,
                        wf_access_vec *accesses);
/* The same without the ops inside it, for a caller that walks them itself. */
void wf_append_own_accesses(const wf_buffers *buffers, const weft_op *op, wf_arena *arena,
                            wf_access_vec *accesses);

/* How many of its first operands an op may free, and whether it frees one of those: WF_MAYBE if
 * that depends on a condition. It spares a buffer that is also among its last, retained operands.
 */
size_t wf_freed_operand_count(const weft_op *op);
wf_answer wf_frees_operand(const weft_op *op, size_t index);
size_t wf_first_retained_operand(const weft_op *op);

/* The two sides of a copy of any kind. Only a weft.copy_region has more than one part. */
static inline size_t wf_copy_part_count(const weft_op *copy)
{
    return wf_code(copy) == WF_OP_COPY_REGION ? copy->operand_count - 1 : 1;
}

typedef struct wf_copy_part {
    wf_view source, target;
} wf_copy_part;

wf_copy_part wf_copy_part_of(const wf_buffers *buffers, const weft_op *copy, size_t index);
/* Whether each side is all of its operand, as it is for all but weft.copy_region and the DMAs. */
static inline bool wf_copies_whole_operands(const weft_op *copy)
{
    return wf_code(copy) != WF_OP_COPY_REGION && wf_code(copy) != WF_OP_DMA &&
           !wf_is_tagged_dma(copy);
}

/* Whether the element types of its sides differ. */
bool wf_is_casting_copy(const weft_op *copy);

/* Whether they may share an element. */
bool wf_views_overlap(const wf_view *a, const wf_view *b);
/* Whether the two sides of a part of the copy may overlap, so that it must work as memmove does.
 * Those of a weft.dma never do. */
bool wf_copy_may_overlap_itself(const wf_buffers *buffers, const weft_op *copy, size_t index);
/* The same for two views whose roots are known to be one storage. */
wf_answer wf_overlap_in_storage(const wf_view *a, const wf_view *b);
/* The first and last element of its root that a view may reach. */
wf_range wf_view_range(const wf_view *view);
/* Whether they are views of one root in tiled L1, and may have elements in the same tile. */
bool wf_may_share_tile(const wf_view *a, const wf_view *b);
/* Whether one is no read, and they may share an element or, in tiled L1, a tile. */
bool wf_conflict(const wf_access *a, const wf_access *b);
/* The positions outside which nothing of the same root can conflict with the access: its range,
 * widened to whole tiles. For indexing many accesses to one root. */
wf_range wf_conflict_range(const wf_access *access);

/* Whether those of the accesses that overwrite surely replace all of the view. */
bool wf_writes_cover(const wf_buffers *buffers, const wf_access *accesses, size_t count,
                     const wf_view *view);

#endif
