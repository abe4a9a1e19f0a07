/* Forwarding, for --elide-copies: the readers of a temporary read the same data where it already
 * is. Kernels can do so only in memory that suits them; other copies can from almost anywhere. */
#include "passes/buffer/elide/elide.h"

#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/type.h"

static wf_space space_of(const wf_root *root)
{
    return root->space == WF_SPACE_OTHER ? WF_SPACE_DRAM : root->space;
}

static bool is_on_chip(wf_space space)
{
    return space == WF_SPACE_L1 || space == WF_SPACE_LOCAL;
}

static bool is_resident(const wf_root *root)
{
    return root->kind == WF_ROOT_ARGUMENT && wf_is_resident(root->value);
}

static bool is_whole_root(const wf_view *view)
{
    return view->value == view->root->value &&
           wf_same_elements(&view->elements, &view->root->elements);
}

/* Of its first element, from the start of its root's storage. */
static int64_t byte_offset(const wf_view *view)
{
    int64_t offset = view->elements.offset;
    int64_t bytes =
        offset ? wf_mul(offset, wf_scalar_bytes(wf_element_type(view->value->type))) : 0;
    return wf_add(bytes, view->base ? view->base->shift : 0);
}

/* Whether each element of the source is as aligned as the one that it is copied to. */
static bool keeps_alignment(const wf_copy_part *sides)
{
    int64_t wanted = wf_root_alignment(sides->target.root);
    if (wanted == 1)
        return true;
    int64_t distance = wf_add(byte_offset(&sides->source), wf_mul(byte_offset(&sides->target), -1));
    return wf_root_alignment(sides->source.root) % wanted == 0 && distance != WF_UNKNOWN &&
           distance % wanted == 0;
}

/* WF_FATE_IN_PLACE if a kernel is as well served by the source as by the target. */
static wf_verdict judge_in_place(const wf_elider *e, const wf_buffer_copy *pair)
{
    const wf_view *source = &pair->sides.source, *target = &pair->sides.target;
    const weft_value *from = source->root->value, *to = target->root->value;
    wf_space here = space_of(source->root), there = space_of(target->root);
    if (there == WF_SPACE_L1 && here != WF_SPACE_L1)
        return (wf_verdict){WF_FATE_LOAD, to, NULL};
    if (source->root->kind == WF_ROOT_ARGUMENT && !is_resident(source->root))
        return (wf_verdict){WF_FATE_NOT_RESIDENT, from, NULL};
    bool suits = is_resident(source->root) ||
                 (here == there && (wf_is_distinct(source->root) || source->root->is_constant));
    if (!suits || here == WF_SPACE_LOCAL)
        return (wf_verdict){WF_FATE_OTHER_MEMORY, from, NULL};
    if (e->facts[target->root->index].computed)
        return (wf_verdict){WF_FATE_COMPUTED, to, NULL};
    if (!wf_side_is_dense(pair, source)) {
        bool surely = wf_is_dense(&source->elements) == WF_NO;
        return is_resident(source->root)
                   ? (wf_verdict){surely ? WF_FATE_STRIDED : WF_FATE_MAYBE_STRIDED, from, NULL}
                   : (wf_verdict){WF_FATE_PADDED, source->value, NULL};
    }
    if (!wf_side_is_dense(pair, target))
        return (wf_verdict){WF_FATE_PADDED, target->value, NULL};
    if (wf_is_tiled(source->root) && !is_whole_root(source))
        return (wf_verdict){WF_FATE_TILES, from, NULL};
    if (!keeps_alignment(&pair->sides))
        return (wf_verdict){WF_FATE_ALIGNMENT, to, NULL};
    return (wf_verdict){WF_FATE_IN_PLACE, from, NULL};
}

static bool joins_host_and_chip(wf_space a, wf_space b)
{
    return (a == WF_SPACE_HOST && is_on_chip(b)) || (b == WF_SPACE_HOST && is_on_chip(a));
}

/* WF_FATE_HOP if the copy that is the reader can take its data straight from the source. */
static wf_fate judge_hop(const wf_buffer_copy *pair, const wf_timed_access *reader,
                         const wf_timed_access *write)
{
    wf_space first = space_of(pair->sides.source.root), middle = space_of(pair->sides.target.root);
    wf_space last = space_of(write->access.view.root);
    if (middle == WF_SPACE_L1 && first != WF_SPACE_L1 && !is_on_chip(last))
        return WF_FATE_LOAD;
    if (wf_is_casting_copy(reader->op))
        return WF_FATE_READER_CASTS;
    /* The hop through DRAM may be the only way between the host and the chip. */
    return middle == WF_SPACE_DRAM && joins_host_and_chip(first, last) ? WF_FATE_NO_ROUTE
                                                                       : WF_FATE_HOP;
}

/* Whether the source is as quick to read as the temporary, or else is read no more than before. */
static bool costs_no_more(const wf_elider *e, const wf_buffer_copy *pair)
{
    wf_space first = space_of(pair->sides.source.root);
    if ((first == WF_SPACE_L1 || first == space_of(pair->sides.target.root)) &&
        wf_side_is_dense(pair, &pair->sides.source))
        return true;
    int64_t read = 0;
    WF_EACH (wf_timed_access *const, reader, e->readers) {
        if ((*reader)->op->block != pair->copy->block)
            return false;
        read = wf_add(read, wf_index_count(&(*reader)->access.view.elements));
    }
    return e->readers.count == 1 ||
           (read != WF_UNKNOWN && read <= wf_index_count(&pair->sides.target.elements));
}

/* Whether the readers may use the source, if it still holds the data. */
static wf_verdict judge_readers(const wf_elider *e, const wf_buffer_copy *pair)
{
    wf_verdict in_place = judge_in_place(e, pair);
    wf_verdict hop = {WF_FATE_HOP, pair->sides.source.root->value, e->readers.items[0]->op};
    WF_EACH (wf_timed_access *const, reader, e->readers)
        if (wf_is_tagged_dma((*reader)->op))
            return (wf_verdict){WF_FATE_TAGGED, pair->sides.target.root->value, (*reader)->op};
    WF_EACH (wf_timed_access *const, reader, e->readers) {
        in_place.op = (*reader)->op;
        if (!wf_is_copy((*reader)->op))
            return in_place;
        wf_fate fate = judge_hop(pair, *reader, wf_access_at(e->index, (*reader)->time + 1));
        if (fate != WF_FATE_HOP && hop.fate == WF_FATE_HOP)
            hop = (wf_verdict){fate, pair->sides.target.root->value, (*reader)->op};
    }
    if (hop.fate == WF_FATE_HOP && !costs_no_more(e, pair))
        hop.fate = WF_FATE_READ_AGAIN;
    bool is_staging = in_place.fate == WF_FATE_IN_PLACE || wf_blames_strides(in_place);
    return !wf_is_removal(hop) && is_staging ? in_place : hop;
}

static bool can_redirect_all(wf_elider *e, const wf_buffer_copy *pair, wf_verdict *why)
{
    WF_EACH (wf_timed_access *const, reader, e->readers) {
        if (!wf_can_redirect(e, pair, *reader)) {
            *why = (wf_verdict){WF_FATE_NO_VIEW, pair->sides.source.root->value, (*reader)->op};
            return false;
        }
    }
    return true;
}

/* `holder` is the move since which the pair's source has held the data. */
static wf_verdict forward_from(wf_elider *e, const wf_buffer_copy *pair,
                               const wf_buffer_copy *holder)
{
    wf_verdict verdict = judge_readers(e, pair), why;
    /* A warning must not blame the strides for a copy that would stay without them. */
    if (!wf_is_removal(verdict) && !wf_blames_strides(verdict))
        return verdict;
    const wf_view *source = &pair->sides.source, *target = &pair->sides.target;
    const wf_timed_access *last = WF_LAST(e->readers);
    if (!wf_is_unchanged(e, source, wf_times_until(e, holder, last), NULL, &why) ||
        !wf_is_unchanged(e, target, wf_times_until(e, pair, last), NULL, &why))
        return why;
    if (!wf_is_removal(verdict))
        return verdict;
    if (!e->is_numbered)
        wf_number_ops(e->module->root);
    e->is_numbered = true;
    bool empties = e->facts[target->root->index].accesses == e->readers.count + 1;
    if (!can_redirect_all(e, pair, &why) ||
        !wf_keep_alive(e, source->root, last->op, empties ? target->root : NULL, &why))
        return why;
    WF_EACH (wf_timed_access *const, reader, e->readers) {
        wf_redirect(e, pair, *reader);
        wf_forget_access(e, *reader);
    }
    return verdict;
}

/* Where the latest move of the same source into the same space is remembered. Sources that differ
 * may share a place. */
static void **load_slot(wf_elider *e, const wf_buffer_copy *move)
{
    const wf_view *source = &move->sides.source;
    bool is_static = wf_is_static(&source->elements);
    wf_range range = wf_view_range(source);
    const int64_t key[] = {source->root->index, space_of(move->sides.target.root),
                           is_static ? range.first : source->value->id, range.last};
    return wf_map_slot(&e->loads, WF_KEY(key));
}

static bool is_reload_of(wf_elider *e, const wf_buffer_copy *move, const wf_buffer_copy *earlier)
{
    const wf_view *source = &move->sides.source;
    wf_verdict why;
    return earlier && wf_same_side(earlier, &earlier->sides.source, move, source) &&
           wf_move_dominates(earlier, move->write) &&
           wf_is_unchanged(e, source, wf_times_until(e, earlier, move->write), NULL, &why);
}

/* Tries the target of an earlier move of the same data in place of the move's own source. */
static void reuse(wf_elider *e, const wf_buffer_copy *move, const wf_buffer_copy *earlier,
                  wf_verdict *verdict)
{
    wf_buffer_copy pair = *move;
    pair.sides.source = earlier->sides.target;
    pair.whole &= earlier->whole;
    if (pair.sides.source.root == pair.sides.target.root)
        return;
    wf_verdict reused = forward_from(e, &pair, earlier);
    if (wf_is_removal(reused))
        *verdict = (wf_verdict){WF_FATE_REUSED, pair.sides.source.root->value, earlier->copy};
    else if (reused.fate == WF_FATE_BUDGET)
        *verdict = reused;
}

wf_verdict wf_forward(wf_elider *e, wf_buffer_copy *move)
{
    wf_verdict verdict;
    if (!wf_is_temporary(move->sides.target.root, &verdict) || !wf_is_faithful(move, &verdict))
        return verdict;
    void **latest = load_slot(e, move);
    if (wf_find_readers(e, move, WF_ALL_READERS, &verdict) && e->readers.count) {
        verdict = forward_from(e, move, move);
        if (!wf_is_removal(verdict) && is_reload_of(e, move, *latest))
            reuse(e, move, *latest, &verdict);
    }
    if (!wf_is_removal(verdict))
        *latest = move;
    return verdict;
}
