/* Facts about one move, for --elide-copies. */
#include "passes/buffer/elide/elide.h"

#include "buffer/views.h"
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/type.h"
#include "solve/strided/transfer_shape.h"

bool wf_is_temporary(const wf_root *root, wf_verdict *why)
{
    if (root->kind == WF_ROOT_ARGUMENT)
        *why = (wf_verdict){WF_FATE_ARGUMENT, root->value, NULL};
    else if (root->kind != WF_ROOT_ALLOC)
        *why = (wf_verdict){WF_FATE_NO_ALLOC, root->value, NULL};
    else if (root->escapes)
        *why = (wf_verdict){WF_FATE_ESCAPES, root->value, NULL};
    else if (wf_is_pinned(root->value))
        *why = (wf_verdict){WF_FATE_PINNED, root->value, NULL};
    else
        return true;
    return false;
}

bool wf_same_side(const wf_buffer_copy *a, const wf_view *of_a, const wf_buffer_copy *b,
                  const wf_view *of_b)
{
    if (a->whole && b->whole && of_a->value == of_b->value)
        return true;
    return wf_same_base(of_a, of_b) && wf_same_elements(&of_a->elements, &of_b->elements);
}

bool wf_side_is_dense(const wf_buffer_copy *move, const wf_view *side)
{
    return wf_is_dense(&side->elements) == WF_YES ||
           (move->whole && wf_is_plain_memref(side->value->type) &&
            !wf_may_have_unknown_layout(side->value->type));
}

bool wf_is_repeatable(const wf_buffer_copy *move)
{
    const wf_view *target = &move->sides.target;
    return !wf_views_overlap(&move->sides.source, target) &&
           (wf_side_is_dense(move, target) || wf_overlaps_itself(&target->elements) == WF_NO);
}

static bool is_rearranged(const wf_view *side)
{
    return wf_may_have_unknown_layout(side->value->type) ||
           wf_may_have_unknown_layout(side->root->value->type);
}

bool wf_is_faithful(const wf_buffer_copy *move, wf_verdict *why)
{
    /* A layout may hold block floats, which round; and a kernel is built for its layout. */
    const wf_root *from = move->sides.source.root, *to = move->sides.target.root;
    if (wf_is_casting_copy(move->copy))
        *why = (wf_verdict){.fate = WF_FATE_CASTS};
    else if (!wf_same(from->layout, to->layout) || from->hides_layout || to->hides_layout)
        *why = (wf_verdict){.fate = WF_FATE_LAYOUTS};
    else if (is_rearranged(&move->sides.source))
        *why = (wf_verdict){WF_FATE_UNKNOWN_LAYOUT, move->sides.source.value, NULL};
    else if (is_rearranged(&move->sides.target))
        *why = (wf_verdict){WF_FATE_UNKNOWN_LAYOUT, move->sides.target.value, NULL};
    else if (!wf_is_repeatable(move))
        *why = (wf_verdict){.fate = WF_FATE_OVERLAPS};
    else
        return true;
    return false;
}

bool wf_origin_in(wf_elider *e, const wf_copy_part *sides, const wf_view *part, wf_elements *origin)
{
    const wf_elements *from = &sides->source.elements, *to = &sides->target.elements;
    if (!wf_same_base(part, &sides->target) || !wf_is_static(from) || !wf_is_static(to) ||
        from->rank != to->rank)
        return false;
    wf_transfer_shape shape;
    wf_transfer_between(from, to, &shape);
    return wf_simplify_transfer(&shape) &&
           wf_transfer_origin(&shape, &part->elements,
                              WF_NEW_ARRAY(e->arena, int64_t, part->elements.rank), origin);
}

bool wf_move_dominates(const wf_buffer_copy *move, const wf_timed_access *later)
{
    if (later->time <= move->write->time || later->op == move->copy)
        return false;
    /* A region that may run later may also run after whatever follows its op. */
    const weft_op *op = later->op;
    while (op && op->block != move->copy->block)
        op = wf_parent(op) && !wf_may_defer_regions(wf_parent(op)) ? wf_parent(op) : NULL;
    return op != NULL;
}

wf_time_span wf_times_until(const wf_elider *e, const wf_buffer_copy *move,
                            const wf_timed_access *later)
{
    const weft_op *outermost = wf_ancestor_in(later->op, move->copy->block);
    return (wf_time_span){move->write->time + 1, wf_times_of_op(e->index, outermost).end};
}

bool wf_is_unchanged(wf_elider *e, const wf_view *view, wf_time_span span,
                     const wf_timed_access *except, wf_verdict *why)
{
    wf_search search = {.index = e->index, .view = view, .span = span, .writes_only = true};
    const wf_timed_access *write = wf_first_access(&search);
    if (write && write == except)
        write = wf_first_access(&search);
    if (write)
        *why = (wf_verdict){WF_FATE_WRITTEN, view->root->value, write->op};
    else if (search.gave_up)
        *why = (wf_verdict){.fate = WF_FATE_GAVE_UP};
    return !write && !search.gave_up;
}

void wf_forget_access(wf_elider *e, wf_timed_access *entry)
{
    if (entry->removed)
        return;
    wf_remove_access(e->index, entry);
    e->facts[entry->access.view.root->index].accesses--;
}
