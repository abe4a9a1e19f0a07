/* Who can see what a move wrote, for --elide-copies. The search follows control: to the end of the
 * move's block, from there both round to the block's start, as a loop would go, and out to what
 * follows the op around it; and so on, until later writes have covered the data. */
#include "passes/buffer/elide/elide.h"

typedef enum progress {
    GOES_ON,
    COVERED,
    STOPPED /* by a reader that ends the search, or for lack of steps */
} progress;

typedef struct follower {
    wf_elider *e;
    const wf_buffer_copy *move;
    wf_readers_wanted wanted;
    wf_search search;
    wf_verdict *why;
    int64_t overwritten; /* elements in e->overwrites, counting repeats */
} follower;

static bool is_covered(follower *f, const wf_view *view)
{
    wf_access_vec *overwrites = &f->e->overwrites;
    return overwrites->count && wf_search_spend(&f->search, (int64_t)overwrites->count) &&
           wf_writes_cover(f->e->buffers, overwrites->items, overwrites->count, view);
}

static progress meet_write(follower *f, const wf_timed_access *entry, const weft_block *block)
{
    const wf_view *target = &f->move->sides.target;
    /* A write within a nested region may never run. */
    if (!entry->access.overwrites || entry->op->block != block ||
        entry->access.view.root != target->root)
        return GOES_ON;
    WF_PUSH(f->e->arena, f->e->overwrites, entry->access);
    f->overwritten =
        wf_add_saturating(f->overwritten, wf_max(wf_index_count(&entry->access.view.elements), 0));
    if (f->overwritten < wf_index_count(&target->elements) || !is_covered(f, target))
        return GOES_ON;
    *f->why = (wf_verdict){WF_FATE_OVERWRITTEN, target->root->value, entry->op};
    return COVERED;
}

static progress meet_read(follower *f, wf_timed_access *entry)
{
    if (entry->access.view.root && is_covered(f, &entry->access.view))
        return GOES_ON;
    WF_PUSH(f->e->arena, f->e->readers, entry);
    if (f->wanted == WF_ALL_READERS && wf_move_dominates(f->move, entry))
        return GOES_ON;
    *f->why = (wf_verdict){WF_FATE_READ_ELSEWHERE, f->move->sides.target.root->value, entry->op};
    return STOPPED;
}

/* Only the writes of ops that stand directly in `block`, which may be NULL, are sure to run. */
static progress follow(follower *f, wf_time_span span, const weft_block *block)
{
    f->search.span = span;
    progress state = GOES_ON;
    for (wf_timed_access *entry; state == GOES_ON && (entry = wf_first_access(&f->search));) {
        bool reads = entry->access.kind == WF_READ || !entry->access.view.root;
        state = reads ? meet_read(f, entry) : meet_write(f, entry, block);
    }
    if (!f->search.gave_up)
        return state;
    *f->why = (wf_verdict){.fate = WF_FATE_GAVE_UP};
    return STOPPED;
}

/* From the block's start up to `end`. What is overwritten there still stands on the way out. */
static bool follow_back_edge(follower *f, const weft_block *block, uint32_t end)
{
    size_t count = f->e->overwrites.count;
    int64_t overwritten = f->overwritten;
    wf_time_span head = {wf_times_of_block(f->e->index, block).begin, end};
    bool stopped = follow(f, head, block) == STOPPED;
    f->e->overwrites.count = count;
    f->overwritten = overwritten;
    return !stopped;
}

/* The other blocks of the same op may run next, in any order. */
static bool follow_siblings(follower *f, const weft_block *block)
{
    wf_time_span own = wf_times_of_block(f->e->index, block);
    wf_time_span all = wf_times_of_op(f->e->index, wf_block_owner(block));
    return follow(f, (wf_time_span){all.begin, own.begin}, NULL) != STOPPED &&
           follow(f, (wf_time_span){own.end, all.end}, NULL) != STOPPED;
}

/* The verdict on data that is still there when the code that can name it has ended. */
static bool at_the_end(const wf_root *root, wf_verdict *why)
{
    *why = (wf_verdict){WF_FATE_UNREAD, root->value, NULL};
    return wf_is_temporary(root, why);
}

bool wf_find_readers(wf_elider *e, const wf_buffer_copy *move, wf_readers_wanted wanted,
                     wf_verdict *why)
{
    const wf_root *root = move->sides.target.root;
    follower f = {e, move, wanted, {.index = e->index, .view = &move->sides.target}, why, 0};
    e->readers.count = e->overwrites.count = 0;
    /* The times that the search has come out of. */
    wf_time_span done = {move->write->time, move->write->time + 1};
    for (const weft_block *block = move->copy->block;;) {
        wf_time_span tail = {done.end, wf_times_of_block(e->index, block).end};
        progress state = follow(&f, tail, block);
        if (state != GOES_ON)
            return state == COVERED;
        bool defines_root = block == wf_value_block(root->value);
        const weft_op *owner = wf_block_owner(block);
        if (root->escapes || !wf_is_distinct(root) || (defines_root && !block->region->first->next))
            return at_the_end(root, why);
        if (!follow_back_edge(&f, block, done.begin) || !follow_siblings(&f, block))
            return false;
        if (block->region == wf_value_block(root->value)->region || !owner->block)
            return at_the_end(root, why);
        done = wf_times_of_op(e->index, owner);
        block = owner->block;
    }
}
