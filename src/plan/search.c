#include "plan/search.h"

typedef enum aim {
    AIM_SPEED,
    AIM_SIZE,
    AIM_SWEEP
} aim;

typedef struct search {
    wf_planner *planner;
    aim aim;
    int64_t l1_bytes, effort;
    wf_plan *best;
    wf_plan_list points;
    int64_t ample;       /* the highest peak so far */
    int64_t last_bytes;  /* the DRAM traffic of the last placement */
    int64_t least_bytes; /* the same with no limit on L1 */
    wf_least_time least; /* of the last placement */
    int64_t losses;      /* budgets in a row whose placements alone were slower than the best */
} search;

static const struct {
    /* Budgets to each doubling of L1. Every byte counts where all is held. */
    int64_t budgets, budgets_if_held;
    int64_t least_size_gain;    /* 1/128: a slower plan that could save less is not worth packing */
    int64_t least_traffic_gain; /* 1/64: chains can save only traffic, and are not tried for less */
    int64_t hopeless_slack;     /* 1/4: chains that pack this badly are tried in no other order */
    int64_t swept_kernels;      /* for each so many, a sweep leaves out one more budget */
    int64_t most_losses;        /* less L1 means more cuts and spills, so the rest would lose too */
} limits = {.budgets = 8,
            .budgets_if_held = 16,
            .least_size_gain = 128,
            .least_traffic_gain = 64,
            .hopeless_slack = 4,
            .swept_kernels = 256,
            .most_losses = 6};

/* ---- The budgets ---- */

/* Between neighbours of about this size. */
static int64_t budget_gap(const wf_planner *planner, int64_t bytes)
{
    int64_t gap = 1;
    while (gap * 2 * (planner->freedom.holds_all ? limits.budgets_if_held : limits.budgets) <=
           bytes)
        gap *= 2;
    return wf_max(gap, planner->device->l1_align);
}

static int64_t budget_below(const wf_planner *planner, int64_t bytes)
{
    int64_t gap = budget_gap(planner, bytes - 1);
    return (bytes - 1) / gap * gap;
}

/* ---- Candidates ---- */

static int64_t best_cycles(const search *s)
{
    return s->best ? s->best->cycles : INT64_MAX;
}

static void add_point(search *s, wf_plan *plan)
{
    WF_EACH (wf_plan *, point, s->points)
        if ((*point)->l1_end <= plan->l1_peak && (*point)->cycles <= plan->cycles)
            return;
    wf_pack_plan_low(plan, s->effort, INT64_MAX);
    wf_plan figures = {.cycles = plan->cycles,
                       .dram_bytes = plan->dram_bytes,
                       .l1_peak = plan->l1_peak,
                       .l1_end = plan->l1_end};
    WF_PUSH(s->planner->arena, s->points,
            wf_duplicate(s->planner->arena, &figures, sizeof figures));
}

static bool beats_best(const search *s, wf_plan *plan)
{
    const wf_plan *best = s->best;
    if (s->aim == AIM_SIZE) {
        if (best && (plan->l1_peak > best->l1_end ||
                     (plan->l1_peak >= best->l1_end - best->l1_end / limits.least_size_gain &&
                      plan->cycles >= best->cycles)))
            return false;
        return wf_pack_plan_low(plan, s->effort,
                                best ? best->l1_end - (plan->cycles >= best->cycles) : INT64_MAX);
    }
    if (plan->l1_peak > s->l1_bytes || plan->cycles > best_cycles(s) ||
        (best && plan->cycles == best->cycles && plan->dram_bytes >= best->dram_bytes))
        return false;
    return wf_pack_plan_within(plan, s->l1_bytes, 0) ||
           wf_pack_plan_low(plan, s->effort, s->l1_bytes);
}

static void try_chains(search *s, wf_arena *arena, wf_chain_specs chains, int64_t budget)
{
    wf_plan *placed = wf_expand(arena, s->planner, chains, budget);
    wf_place(placed);
    wf_score_plan(placed);
    s->last_bytes = placed->dram_bytes;
    s->least = wf_least_time_of(placed);
    int64_t least = wf_max(s->least.busy, s->least.queue), fewest = INT64_MAX;
    /* A tie goes to the first, which has the fewest copies. In a search for size each faster plan
     * costs a packing, so there the likely winner goes first. */
    static const wf_prefetch orders[][3] = {
        {WF_PREFETCH_KEPT, WF_PREFETCH_IDLE, WF_PREFETCH_EAGER},
        {WF_PREFETCH_IDLE, WF_PREFETCH_KEPT, WF_PREFETCH_EAGER}};
    wf_arena *trial = wf_annex_of(arena);
    for (size_t i = 0; i < WF_COUNT_OF(orders[0]); i++) {
        if (s->aim == AIM_SPEED && s->best && least >= best_cycles(s))
            break;
        s->losses = 0;
        wf_prefetch order = orders[s->aim == AIM_SIZE][i];
        wf_arena_rewind(trial);
        wf_plan *plan = wf_fork_plan(trial, placed);
        wf_prefetch_plan(plan, order);
        wf_score_plan(plan);
        s->ample = wf_max(s->ample, plan->l1_peak);
        /* It holds its buffers longest, so it would pack no lower. */
        if (s->aim == AIM_SIZE && order == WF_PREFETCH_EAGER && plan->cycles >= fewest)
            break;
        fewest = wf_min(fewest, plan->cycles);
        if (s->aim == AIM_SWEEP)
            add_point(s, plan);
        else if (beats_best(s, plan))
            s->best = wf_keep_plan(s->planner->arena, plan);
        if (s->aim == AIM_SIZE &&
            plan->l1_end > plan->l1_peak + plan->l1_peak / limits.hopeless_slack)
            break;
    }
}

static wf_chain_specs whole_kernels(wf_arena *arena, const wf_planner *planner)
{
    wf_chain_specs chains = {0};
    for (size_t i = 0; i < planner->kernels->all.count; i++)
        WF_PUSH(arena, chains, (wf_chain_spec){i, i, .stripes = 1});
    return chains;
}

/* After the whole kernels have been placed. Each that does not fit spills, or is cut and launched
 * once more. Spills are free only while the queue has time to spare. */
static bool may_chains_win(const search *s, int64_t budget)
{
    if (s->aim != AIM_SPEED || !s->best || s->least.queue <= s->best->cycles)
        return true;
    double cut_share = 1 - (double)s->best->cycles / (double)s->least.queue,
           launches = cut_share * (double)wf_count_too_large(s->planner, budget);
    return launches * (double)s->planner->device->launch_cycles <=
           (double)(s->best->cycles - s->least.busy);
}

/* False if all that must be held does not fit. */
static bool try_budget(search *s, int64_t budget)
{
    wf_planner *planner = s->planner;
    wf_arena *arena = wf_scratch_open(wf_arena_heap(planner->arena));
    bool holds_all = planner->freedom.holds_all;
    s->losses++;
    if (!holds_all)
        try_chains(s, arena, whole_kernels(arena, planner), budget);
    bool may_pay = planner->freedom.splits && budget &&
                   s->last_bytes - s->last_bytes / limits.least_traffic_gain > s->least_bytes;
    if (may_pay && !holds_all && !may_chains_win(s, budget)) {
        may_pay = false;
        s->losses = limits.most_losses;
    }
    wf_chain_specs chains;
    bool has_chains = (holds_all || may_pay) && wf_choose_chains(arena, planner, budget, &chains);
    if (has_chains && (holds_all || chains.count != planner->kernels->all.count))
        try_chains(s, arena, chains, budget);
    wf_arena_close(arena);
    return has_chains || !holds_all;
}

static bool can_hold_all(wf_planner *planner, int64_t budget)
{
    wf_arena *arena = wf_scratch_open(wf_arena_heap(planner->arena));
    bool can = wf_choose_chains(arena, planner, budget, &(wf_chain_specs){0});
    wf_arena_close(arena);
    return can;
}

/* Between a budget that holds all and the one below, which does not. */
static int64_t least_budget(wf_planner *planner, int64_t high)
{
    int64_t low = high ? budget_below(planner, high) : 0;
    while (high - low > planner->device->l1_align) {
        int64_t middle = low + (high - low) / 2;
        if (can_hold_all(planner, middle))
            high = middle;
        else
            low = middle;
    }
    return high;
}

/* Plans once with no limit, to learn the lowest budget from which on more L1 changes nothing. */
static search start_search(wf_planner *planner, aim goal, int64_t l1_bytes, int64_t effort,
                           int64_t *top)
{
    search roomy = {planner, AIM_SPEED, .l1_bytes = -1, .least_bytes = INT64_MAX};
    try_budget(&roomy, INT64_MAX / 4);
    int64_t bytes = roomy.ample + planner->most_scratch * WF_SCRATCH_SHARE;
    *top = wf_round_up(bytes, budget_gap(planner, bytes));
    return (search){planner, goal, l1_bytes, effort, .least_bytes = roomy.last_bytes};
}

/* A sweep tries them all, so that of a large graph leaves some out. */
static int64_t next_budget(const search *s, int64_t budget)
{
    int64_t kernels = (int64_t)s->planner->kernels->all.count,
            skipped = s->aim == AIM_SWEEP
                          ? wf_min(kernels / limits.swept_kernels, limits.budgets - 1)
                          : 0;
    for (; skipped >= 0 && budget > 0; skipped--)
        budget = budget_below(s->planner, budget);
    return budget;
}

/* Tries the budgets from this one down, since a lower one may have better chains. */
static void descend(search *s, int64_t budget)
{
    wf_planner *planner = s->planner;
    int64_t last = WF_UNKNOWN, floor = wf_max(planner->least_scratch, 1);
    for (; budget >= floor && try_budget(s, budget); budget = next_budget(s, budget)) {
        if (s->losses == limits.most_losses)
            return;
        last = budget;
    }
    if (planner->freedom.holds_all && last != WF_UNKNOWN)
        try_budget(s, least_budget(planner, last));
    else
        try_budget(s, 0);
}

wf_plan *wf_fastest_plan(wf_planner *planner, int64_t l1_bytes, int64_t effort)
{
    int64_t top;
    search s = start_search(planner, AIM_SPEED, l1_bytes, effort, &top);
    descend(&s, wf_min(top, wf_round_up(l1_bytes, budget_gap(planner, l1_bytes))));
    return s.best;
}

wf_plan *wf_smallest_plan(wf_planner *planner, int64_t effort)
{
    int64_t budget;
    search s = start_search(planner, AIM_SIZE, 0, effort, &budget);
    while (budget && can_hold_all(planner, budget_below(planner, budget)))
        budget = budget_below(planner, budget);
    try_budget(&s, least_budget(planner, budget));
    /* A plan for a higher budget may yet pack lower. */
    for (; !s.best || budget < s.best->l1_end; budget += budget_gap(planner, budget))
        try_budget(&s, budget);
    return s.best;
}

static int by_size(const void *left, const void *right)
{
    const wf_plan *a = *(wf_plan *const *)left, *b = *(wf_plan *const *)right;
    return a->l1_end != b->l1_end   ? wf_compare(a->l1_end, b->l1_end)
           : a->cycles != b->cycles ? wf_compare(a->cycles, b->cycles)
                                    : wf_compare(a->dram_bytes, b->dram_bytes);
}

wf_plan_list wf_sweep_plans(wf_planner *planner, int64_t effort)
{
    int64_t top;
    search s = start_search(planner, AIM_SWEEP, 0, effort, &top);
    descend(&s, top);
    wf_sort(s.points.items, s.points.count, sizeof(wf_plan *), by_size);
    size_t kept = 0;
    WF_EACH (wf_plan *, point, s.points)
        if (!kept || (*point)->cycles < s.points.items[kept - 1]->cycles)
            s.points.items[kept++] = *point;
    s.points.count = kept;
    return s.points;
}

wf_plan *wf_plain_plan(wf_planner *planner, int64_t budget)
{
    wf_plan *plan =
        wf_expand(planner->arena, planner, whole_kernels(planner->arena, planner), budget);
    wf_place(plan);
    if (planner->freedom.stages)
        wf_prefetch_plan(plan, WF_PREFETCH_AT_USE);
    wf_score_plan(plan);
    return plan;
}
