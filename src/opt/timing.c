#include "opt/timing.h"

#include "support/checked.h"

#include <inttypes.h>
#include <time.h>

typedef struct wf_timer {
    const char *name;
    int64_t microseconds; /* less the clock's reading while it runs */
    struct wf_timer *parent, *first_child, *next;
} timer;

static int64_t now(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

wf_timing wf_timing_start(wf_arena *arena)
{
    timer *total = WF_NEW(arena, timer);
    *total = (timer){.name = "total", .microseconds = -now()};
    return (wf_timing){arena, total};
}

void wf_timing_enter(wf_timing *timing, const char *name)
{
    timer **link = &timing->current->first_child;
    while (*link && strcmp((*link)->name, name) != 0)
        link = &(*link)->next;
    if (!*link) {
        *link = WF_NEW(timing->arena, timer);
        **link = (timer){.name = name, .parent = timing->current};
    }
    timing->current = *link;
    timing->current->microseconds -= now();
}

void wf_timing_leave(wf_timing *timing)
{
    timing->current->microseconds += now();
    timing->current = timing->current->parent;
}

static void put_timer(wf_text *table, const timer *step, int64_t total, int depth)
{
    int64_t time = step->microseconds, per_mille = time * 1000 / total;
    wf_putf(table, "%7" PRId64 ".%03" PRId64 " %4" PRId64 ".%" PRId64 "%%  %*s%s\n", time / 1000,
            time % 1000, per_mille / 10, per_mille % 10, 2 * depth, "", step->name);
    for (const timer *child = step->first_child; child; child = child->next)
        put_timer(table, child, total, depth + 1);
}

void wf_timing_finish(wf_timing *timing, wf_text *table)
{
    const timer *total = timing->current;
    wf_timing_leave(timing);
    wf_put(table, "===- Execution time report -===\n"
                  "  wall (ms)   share  step\n");
    put_timer(table, total, wf_max(total->microseconds, 1), 0);
}
