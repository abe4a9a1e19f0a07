/* Cuts a loop's trips into stretches in which all its sizes, conditions and inner trip counts are
 * the same, such as all the whole tiles and then the short last one. */
#ifndef WEFT_SCHEDULE_TIMELINE_TRIPS_H
#define WEFT_SCHEDULE_TIMELINE_TRIPS_H

#include "schedule/op_time.h"

/* Where a walk through a function is. */
typedef struct wf_trips {
    wf_costs costs;
    wf_map inputs;              /* by the id of a loop: the expressions that its index changes */
    WF_VEC(wf_trip_fact) facts; /* the stretches that it is in */
    int64_t steps_left;
    bool has_varied; /* it has met a loop whose trips differ */
} wf_trips;

wf_trips wf_trips_in(wf_arena *arena, const wf_buffers *buffers, const wf_device *device,
                     const weft_op *func);

static inline wf_trip_facts wf_current_trips(const wf_trips *trips)
{
    return (wf_trip_facts){trips->facts.items, trips->facts.count};
}

/* How often a block of an op runs each time that the op does, or WF_UNKNOWN. */
int64_t wf_block_runs(wf_trips *trips, const weft_block *block);
/* Whether the op is a loop whose trips may differ. Only such a loop needs stretches. */
bool wf_trips_differ(wf_trips *trips, const weft_op *op);
/* Enters the stretch that starts at trip `first` of `count`, and returns its length. */
int64_t wf_enter_stretch(wf_trips *trips, const weft_op *loop, int64_t first, int64_t count);

static inline void wf_leave_stretch(wf_trips *trips)
{
    trips->facts.count--;
}

#endif
