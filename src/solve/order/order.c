/* The search for the fastest order: the best of several greedy rules, improved by local moves and,
 * for a few tasks, by an exact search; then the least L1 at that speed. */
#include "solve/order/order.h"

#include "solve/order/bound.h"
#include "solve/order/search.h"

#include <string.h>

/* The most useful come first, since a long program has effort for only a few. */
static const wf_greedy_rule rules[] = {
    {WF_DELAY_FOR_ANY, true, false},  {WF_DELAY_FOR_NEXT, false, true},
    {WF_DELAY_FOR_ANY, true, true},   {WF_NEVER_DELAY, true, true},
    {WF_DELAY_FOR_ANY, false, false}, {WF_DELAY_FOR_NEXT, true, false},
    {WF_DELAY_FOR_ANY, false, true},  {WF_NEVER_DELAY, false, false},
};

enum {
    LEAST_RULES = 2, /* are tried whatever the effort */
    FIRST_REACH = 6,
    LAST_REACH = 48
};

typedef struct solver {
    wf_runner *runner;
    int64_t effort;
    int64_t bound; /* cycles that no order beats */
    uint32_t *best;
    wf_order_score score;
} solver;

static bool can_improve(const solver *s, int64_t limit)
{
    return (s->score.excess || s->score.cycles > s->bound) && s->runner->spent < limit;
}

/* Takes the order that the runner holds, if it is better. */
static bool consider(solver *s)
{
    bool better = wf_score_beats(wf_runner_score(s->runner), s->score);
    if (better) {
        s->score = wf_runner_score(s->runner);
        wf_runner_save(s->runner, s->best);
    }
    return better;
}

/* A greedy rule prefetches as far as the budget lets it, so try it with less. */
static void restrain(solver *s, const uint32_t *base, wf_greedy_rule rule)
{
    wf_runner *runner = s->runner;
    wf_run_order(runner, base);
    int64_t least = wf_runner_peak(runner);
    wf_run_order(runner, s->best);
    int64_t most = wf_runner_peak(runner);
    for (int64_t extra = least / 2 + 1; least + extra < most && runner->spent < s->effort / 2;
         extra *= 3) {
        runner->budget = least + extra;
        if (!wf_score_beats(s->score, wf_run_greedily(runner, base, rule))) {
            wf_runner_save(runner, s->best);
            break;
        }
    }
    runner->budget = runner->problem->soft_budget;
    s->score = wf_run_order(runner, s->best);
}

static void try_rules(solver *s, const uint32_t *base)
{
    bool fits = !wf_run_order(s->runner, base).excess;
    const wf_greedy_rule *winner = NULL;
    consider(s);
    for (size_t i = 0; fits && i < WF_COUNT_OF(rules); i++) {
        if (!can_improve(s, i < LEAST_RULES ? INT64_MAX : s->effort / 4))
            break;
        wf_run_greedily(s->runner, base, rules[i]);
        if (consider(s))
            winner = &rules[i];
    }
    if (winner)
        restrain(s, base, *winner);
}

static void try_local_moves(solver *s)
{
    size_t reach = FIRST_REACH;
    while (!s->score.excess && reach <= LAST_REACH && can_improve(s, s->effort)) {
        if (wf_improve_locally(s->runner, s->best, reach, s->effort))
            s->score = wf_runner_score(s->runner);
        else
            reach *= 2;
    }
}

/* The least budget at which the order is as fast as at the problem's. Less room only makes the
 * stream wait for stores earlier, so this is a bisection. */
static int64_t least_budget(wf_runner *runner, const uint32_t *order)
{
    runner->budget = runner->problem->soft_budget;
    wf_order_score score = wf_run_order(runner, order);
    int64_t low = wf_runner_peak(runner), high = score.excess ? low : runner->budget;
    for (int64_t trial = low; low < high; trial = low + (high - low) / 2) {
        runner->budget = trial;
        if (wf_score_beats(score, wf_run_order(runner, order)))
            low = trial + 1;
        else
            high = trial;
    }
    runner->budget = runner->problem->soft_budget;
    return low;
}

/* Returns the peak. */
static int64_t use_less_l1(solver *s)
{
    wf_runner *runner = s->runner;
    wf_sink_loads(runner, s->best);
    int64_t peak = least_budget(runner, s->best), limit = runner->spent + s->effort / 2;
    while (runner->size <= WF_MOST_EXACT_TASKS) {
        runner->budget = peak - 1;
        if (!wf_search_exactly(runner, s->best, s->score.cycles + 1, limit))
            break;
        wf_sink_loads(runner, s->best);
        s->score = wf_run_order(runner, s->best);
        peak = least_budget(runner, s->best);
    }
    runner->budget = runner->problem->soft_budget;
    s->score = wf_run_order(runner, s->best);
    return peak;
}

/* The first position from `begin` on at which the stream has reached this time. */
static uint32_t position_at_time(const wf_runner *runner, size_t begin, int64_t time)
{
    size_t end = runner->size;
    while (begin < end) {
        size_t middle = (begin + end) / 2;
        if (runner->steps[middle].start < time)
            begin = middle + 1;
        else
            end = middle;
    }
    return (uint32_t)begin;
}

/* Each buffer is freed at the first place where the stream would not have to wait for that. */
static wf_order finish(wf_runner *runner, uint32_t *tasks, int64_t peak)
{
    size_t buffers = runner->problem->buffers.count;
    runner->budget = peak;
    wf_order order = {.tasks = tasks,
                      .freed_before = WF_NEW_ARRAY(runner->arena, uint32_t, buffers),
                      .room = WF_NEW_ARRAY(runner->arena, int64_t, runner->size),
                      .cycles = wf_run_order(runner, tasks).cycles,
                      .peak = peak,
                      .fits = peak <= runner->problem->soft_budget};
    for (uint32_t position = 0; position < runner->size; position++) {
        order.room[position] = runner->problem->soft_budget - runner->steps[position].need;
        WF_EACH (const uint32_t, buffer, wf_task_at(runner, tasks[position])->buffers)
            order.freed_before[*buffer] = position + 1;
    }
    /* An order that does not fit is for the error message, which should list no dead buffer. */
    for (size_t buffer = 0; order.fits && buffer < buffers; buffer++)
        order.freed_before[buffer] =
            position_at_time(runner, order.freed_before[buffer],
                             wf_copy_end(&runner->state.clock, runner->last_copy[buffer]));
    return order;
}

/* Excuses what the plain order needs beyond the soft budget, up to the real one. */
static void excuse(wf_runner *runner, const uint32_t *plain)
{
    const wf_order_problem *problem = runner->problem;
    if (problem->soft_budget == problem->budget)
        return;
    wf_run_order(runner, plain);
    for (size_t position = 0; position < runner->size; position++) {
        int64_t need = wf_min(runner->steps[position].need, problem->budget);
        runner->facts[plain[position]].excused = wf_max(need - problem->soft_budget, 0);
    }
}

static wf_order search(wf_arena *arena, const wf_order_problem *problem, int64_t effort)
{
    wf_runner *runner = wf_runner_create(arena, problem);
    uint32_t *input = wf_input_order(runner), *frugal = wf_frugal_order(runner);
    excuse(runner, frugal);
    wf_order_score input_score = wf_run_order(runner, input);
    solver s = {runner, effort, wf_order_bound(arena, problem), wf_input_order(runner),
                input_score};

    try_rules(&s, frugal);
    if (memcmp(input, frugal, runner->size * sizeof *input) != 0)
        try_rules(&s, input);
    try_local_moves(&s);
    if (runner->size <= WF_MOST_EXACT_TASKS && can_improve(&s, INT64_MAX) &&
        wf_search_exactly(runner, s.best, s.score.excess ? INT64_MAX : s.score.cycles,
                          runner->spent + effort))
        s.score = wf_run_order(runner, s.best);

    int64_t peak = s.score.excess ? least_budget(runner, s.best) : use_less_l1(&s);
    if (!wf_score_beats(s.score, input_score)) {
        int64_t input_peak = least_budget(runner, input);
        if (input_peak <= peak)
            return finish(runner, input, input_peak);
    }
    return finish(runner, s.best, peak);
}

wf_order wf_order_fastest(wf_arena *arena, const wf_order_problem *problem, int64_t effort)
{
    wf_order order = search(arena, problem, effort);
    if (order.fits || problem->soft_budget == problem->budget)
        return order;
    /* The plain order does not fit, so it was no measure of what each task needs. */
    wf_order_problem relaxed = *problem;
    relaxed.soft_budget = relaxed.budget;
    return search(arena, &relaxed, effort);
}

wf_order wf_order_by_moves(wf_arena *arena, const wf_order_problem *problem, int64_t most_moves)
{
    wf_runner *runner = wf_runner_create(arena, problem);
    uint32_t *tasks = wf_input_order(runner);
    excuse(runner, tasks);
    wf_run_by_moves(runner, most_moves);
    wf_runner_save(runner, tasks);
    return finish(runner, tasks, least_budget(runner, tasks));
}
