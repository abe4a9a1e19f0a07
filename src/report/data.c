#include "report/data.h"

const char *wf_figure_key(size_t index)
{
    static const char *const keys[] = {
#define X(index, key) key,
        WF_FIGURES(X)
#undef X
    };
    return keys[index];
}

const char *wf_activity_kind_name(wf_activity_kind kind)
{
    static const char *const names[] = {
        [WF_ACTIVITY_COMPUTE] = "compute", [WF_ACTIVITY_CALL] = "call",
        [WF_ACTIVITY_STALL] = "stall",     [WF_ACTIVITY_LOAD] = "load",
        [WF_ACTIVITY_STORE] = "store",     [WF_ACTIVITY_STREAM] = "stream",
        [WF_ACTIVITY_TRIPS] = "trips"};
    return names[kind];
}

const char *wf_stall_cause_name(wf_stall_cause cause)
{
    static const char *const names[] = {[WF_STALL_DATA] = "data",
                                        [WF_STALL_DEALLOC] = "dealloc",
                                        [WF_STALL_QUEUE_FULL] = "queue_full",
                                        [WF_STALL_DRAIN] = "drain",
                                        [WF_STALL_STREAM] = "stream",
                                        [WF_STALL_WAIT] = "wait"};
    return names[cause];
}

int64_t wf_nanoseconds(int64_t cycles, const wf_device *device)
{
    int64_t mhz = device->clock_mhz;
    if (cycles == WF_UNKNOWN)
        return WF_UNKNOWN;
    return wf_add(wf_mul(cycles / mhz, 1000), (cycles % mhz * 1000 + mhz / 2) / mhz);
}

static int compare_changes(const void *left, const void *right)
{
    const wf_level *a = left, *b = right;
    return a->time != b->time ? wf_compare(a->time, b->time) : wf_compare(a->bytes, b->bytes);
}

static void add_change(wf_arena *arena, wf_levels *changes, int64_t start, int64_t end,
                       int64_t bytes)
{
    if (bytes <= 0 || start == end)
        return;
    WF_PUSH(arena, *changes, (wf_level){start, bytes});
    WF_PUSH(arena, *changes, (wf_level){end, -bytes});
}

static wf_levels levels_from(wf_arena *arena, wf_levels changes)
{
    wf_levels levels = {0};
    wf_sort(changes.items, changes.count, sizeof(wf_level), compare_changes);
    uint64_t sum = 0; /* wraps, so that it comes back from sizes too large to add */
    for (size_t i = 0; i < changes.count; i++) {
        int64_t time = changes.items[i].time;
        sum += (uint64_t)changes.items[i].bytes;
        int64_t bytes = sum > INT64_MAX ? INT64_MAX : (int64_t)sum;
        bool is_last = i + 1 == changes.count || changes.items[i + 1].time != time;
        if (is_last && (!levels.count || WF_LAST(levels).bytes != bytes))
            WF_PUSH(arena, levels, (wf_level){time, bytes});
    }
    return levels;
}

wf_levels wf_l1_levels(wf_arena *arena, const wf_function_report *function)
{
    wf_levels changes = {0};
    WF_EACH (const wf_holder, holder, function->holders)
        add_change(arena, &changes, holder->start, holder->end, holder->bytes);
    WF_EACH (const wf_op_need, need, function->needs)
        if (!function->holders.count)
            add_change(arena, &changes, need->start, need->end, need->bytes);
    return levels_from(arena, changes);
}

wf_levels wf_l1_levels_of(wf_arena *arena, const wf_function_report *function, wf_holder_kind kind)
{
    wf_levels changes = {0};
    WF_EACH (const wf_holder, holder, function->holders)
        if (holder->kind == kind)
            add_change(arena, &changes, holder->start, holder->end, holder->bytes);
    return levels_from(arena, changes);
}
