/* From a timeline's events to the lanes and the L1 that the trace and the plot show. */
#include "report/gather.h"

#include "buffer/effects.h"
#include "buffer/transfer.h"

enum {
    LONGEST_STALLS = 4,
    SOURCE_BYTES = 400 /* more than any form shows */
};

static wf_activity activity_of(wf_gatherer *g, const wf_event *event, wf_activity_kind kind)
{
    return (wf_activity){.kind = kind,
                         .op = wf_label_of_op(g, event->op),
                         .start = event->start,
                         .end = event->end,
                         .trips = event->trips};
}

/* A wait stalls on behalf of the op after it, or of the first compute within that. */
static const weft_op *stalled_op(const wf_event *stall)
{
    const weft_op *op = stall->op;
    while (wf_effect_of(op) == WF_EFFECT_WAIT && op->next)
        op = op->next;
    WF_WALK (inner, (weft_op *)op)
        if (wf_effect_of(inner) == WF_EFFECT_COMPUTE)
            return inner;
    return op;
}

static wf_activity stall_activity(wf_gatherer *g, const wf_event *event)
{
    bool awaits_copy = event->awaited && wf_is_copy(event->awaited);
    return (wf_activity){.kind = WF_ACTIVITY_STALL,
                         .op = wf_label_of_op(g, stalled_op(event)),
                         .start = event->start,
                         .end = event->end,
                         .cause = event->cause,
                         .awaited = wf_label_of_op(g, awaits_copy ? event->awaited : NULL)};
}

/* A loop may pass its buffers round, so a copy into one that it carries may fill any of them. */
static void mark_loaded(wf_gatherer *g, const wf_root *target)
{
    if (g->loaded[target->index])
        return;
    wf_roots candidates = wf_kept_alive(g->buffers, target);
    WF_EACH (const wf_root *const, root, candidates)
        g->loaded[(*root)->index] = true;
}

static wf_activity copy_activity(wf_gatherer *g, const wf_event *event)
{
    wf_activity activity = activity_of(g, event, WF_ACTIVITY_STORE);
    activity.bytes = wf_copy_traffic(g->buffers, event->op).bytes;
    for (size_t i = 0; i < wf_copy_part_count(event->op); i++) {
        const wf_root *target = wf_copy_part_of(g->buffers, event->op, i).target.root;
        mark_loaded(g, target);
        if (target->space == WF_SPACE_L1 || target->space == WF_SPACE_LOCAL)
            activity.kind = WF_ACTIVITY_LOAD;
    }
    return activity;
}

static void add_activity(wf_gatherer *g, const wf_event *event, wf_function_report *f)
{
    switch (event->kind) {
    case WF_EVENT_COPY:
        WF_PUSH(g->lasting, f->dma_lane, copy_activity(g, event));
        break;
    case WF_EVENT_STREAM:
        WF_PUSH(g->lasting, f->dma_lane, activity_of(g, event, WF_ACTIVITY_STREAM));
        break;
    case WF_EVENT_COMPUTE:
        WF_PUSH(g->lasting, f->compute_lane, activity_of(g, event, WF_ACTIVITY_COMPUTE));
        break;
    case WF_EVENT_STALL:
        WF_PUSH(g->lasting, f->compute_lane, stall_activity(g, event));
        break;
    case WF_EVENT_CALL:
    case WF_EVENT_TRIPS:
        WF_PUSH(g->lasting, f->compute_lane,
                activity_of(g, event,
                            event->kind == WF_EVENT_CALL ? WF_ACTIVITY_CALL : WF_ACTIVITY_TRIPS));
        WF_PUSH(g->lasting, f->dma_lane, WF_LAST(f->compute_lane));
        break;
    case WF_EVENT_BUFFER:
        break;
    }
}

static wf_holder buffer_holder(wf_gatherer *g, const wf_event *event)
{
    const wf_root *root = event->root;
    wf_holder_kind kind = g->loaded[root->index] ? WF_HOLDS_LOADED : WF_HOLDS_COMPUTED;
    return (wf_holder){.kind = root->kind == WF_ROOT_ARGUMENT ? WF_HOLDS_ARGUMENT : kind,
                       .label = wf_label_of_value(g, root->value),
                       .start = event->start,
                       .end = event->end,
                       .address = g->addresses->of_root[root->index],
                       .bytes = wf_root_l1_bytes(g->usage, root)};
}

/* A compute holds its scratch until its stream is over too. */
static int64_t scratch_free_at(const wf_event *event, wf_events events)
{
    for (const wf_event *next = event + 1;
         next < events.items + events.count && next->op == event->op; next++) {
        if (next->kind == WF_EVENT_STALL && next->cause == WF_STALL_STREAM)
            return next->end;
        if (next->kind != WF_EVENT_STREAM)
            break;
    }
    return event->end;
}

/* The arguments of a function that is called need no addresses, as the callers place them. */
static bool is_addressed(const wf_gatherer *g, const weft_op *func)
{
    size_t placed = 0;
    wf_lifetimes lifetimes = wf_l1_lifetimes(g->usage, func);
    WF_EACH (const wf_lifetime, lifetime, lifetimes) {
        if (g->addresses->of_root[lifetime->root->index] != WF_UNKNOWN)
            placed++;
        else if (lifetime->root->kind == WF_ROOT_ALLOC || !g->addresses->calls->is_called[func->id])
            return false;
    }
    return placed > 0;
}

static void add_holders(wf_gatherer *g, wf_events events, wf_function_report *f)
{
    WF_EACH (const wf_event, event, events) {
        if (event->kind == WF_EVENT_BUFFER)
            WF_PUSH(g->lasting, f->holders, buffer_holder(g, event));
        if (event->kind != WF_EVENT_COMPUTE && event->kind != WF_EVENT_CALL)
            continue;
        int64_t bytes = f->addressed ? wf_scratch_end(g->addresses, event->op)
                                     : wf_l1_at(g->usage, event->op)->scratch;
        if (bytes > 0)
            WF_PUSH(g->lasting, f->holders,
                    (wf_holder){WF_HOLDS_SCRATCH, wf_label_of_op(g, event->op), event->start,
                                scratch_free_at(event, events), 0, bytes, 0});
    }
}

static wf_str source_of(const wf_gatherer *g, const weft_op *op)
{
    if (!wf_module_of(op)->source || op->offset == WF_NOWHERE)
        return WF_STR("");
    wf_str line = wf_str_trim(wf_source_position(wf_module_of(op)->source, op->offset).line_text);
    return wf_keep_text(
        g, wf_str_slice(line, 0, line.length < SOURCE_BYTES ? line.length : SOURCE_BYTES));
}

static bool is_same_stall(const wf_event *a, const wf_event *b)
{
    return a->cause == b->cause &&
           (a->op == b->op || (a->op->offset == b->op->offset && a->op->offset != WF_NOWHERE));
}

/* Each op of the source counts once, though it may stall on every trip or every stripe. */
static void add_longest_stalls(wf_gatherer *g, wf_events events, wf_function_report *f)
{
    const wf_event *chosen[LONGEST_STALLS];
    for (size_t count = 0; count < LONGEST_STALLS; count++) {
        const wf_event *longest = NULL;
        WF_EACH (const wf_event, event, events) {
            bool better = event->kind == WF_EVENT_STALL &&
                          (!longest || event->end - event->start > longest->end - longest->start);
            for (size_t i = 0; better && i < count; i++)
                better = !is_same_stall(chosen[i], event);
            longest = better ? event : longest;
        }
        if (!longest)
            return;
        chosen[count] = longest;
        WF_PUSH(g->lasting, f->longest_stalls,
                (wf_stall){stall_activity(g, longest), source_of(g, stalled_op(longest))});
    }
}

void wf_gather_events(wf_gatherer *g, const weft_op *func, wf_events events, wf_function_report *f)
{
    f->addressed = is_addressed(g, func);
    WF_EACH (const wf_event, event, events) {
        add_activity(g, event, f);
        f->length = wf_max(f->length, event->end);
    }
    add_holders(g, events, f);
    add_longest_stalls(g, events, f);
}
