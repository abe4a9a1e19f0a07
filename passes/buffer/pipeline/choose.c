/* One more copy of one buffer often gains nothing until another has one too. So the search starts
 * with all that could help, and gives up what loses the fewest cycles for each byte. */
#include "passes/buffer/pipeline/choose.h"

#include "passes/buffer/pipeline/estimate.h"

enum {
    MOST_CANDIDATES = 12,
    USUAL_DISTANCE = 4 /* the furthest that is tried unasked */
};

typedef enum treatment {
    AS_WRITTEN,
    HOISTED, /* no trip ends with its dealloc, which would wait for its store */
    DOUBLED,
    PREFETCHED
} treatment;

typedef struct search {
    const wf_for_nest *nest;
    int64_t distance; /* of the innermost loops */
    size_t count, buffers[MOST_CANDIDATES];
    treatment treatments[MOST_CANDIDATES], most[MOST_CANDIDATES];
} search;

/* A small share of the most that overlap can hide, which is the time of the less busy engine. */
int64_t wf_least_gain(const wf_for_nest *nest)
{
    int64_t busy[2] = {0};
    for (size_t i = 0; i < nest->body->ops.count; i++) {
        const wf_nest_op *op = &nest->ops[i];
        int64_t runs = 1;
        for (int level = op->level; level != WF_NO_LEVEL; level = nest->levels[level].outer)
            runs *= wf_sampled_trips(nest, level);
        busy[op->is_copy] += op->cycles * runs;
    }
    return wf_min(busy[0], busy[1]) / 256 + 1;
}

static int64_t distance_at(const search *s, int level)
{
    return s->nest->levels[level].height ? 1
                                         : wf_min(s->distance, wf_sampled_trips(s->nest, level));
}

static int64_t copies_for(const search *s, size_t candidate, treatment how)
{
    return how == PREFETCHED ? distance_at(s, s->nest->buffers[s->buffers[candidate]].level) + 1
                             : (int64_t)how;
}

static wf_choice evaluate(const search *s)
{
    wf_choice choice = {0};
    for (size_t i = 0; i < s->count; i++) {
        choice.pipeline.copies[s->buffers[i]] = copies_for(s, i, s->treatments[i]);
        choice.changes_nest |= s->treatments[i] != AS_WRITTEN;
        if (s->treatments[i] != PREFETCHED)
            continue;
        choice.pipeline.prefetched |= UINT64_C(1) << s->buffers[i];
        const wf_nest_level *levels = s->nest->levels;
        for (int level = s->nest->buffers[s->buffers[i]].level; level != WF_NO_LEVEL;
             level = levels[level].restarts ? WF_NO_LEVEL : levels[level].outer)
            choice.pipeline.distances[level] = distance_at(s, level);
    }
    choice.cycles = wf_estimate_pipeline(s->nest, &choice.pipeline);
    choice.peak = wf_peak_with_copies(s->nest->body, choice.pipeline.copies);
    return choice;
}

static wf_choice evaluate_with(search s, size_t candidate, treatment how)
{
    s.treatments[candidate] = how;
    return evaluate(&s);
}

/* A buffer that stays as written still takes its bytes for a part of the trip. */
static double bytes_for(const search *s, size_t candidate, treatment how)
{
    double bytes = (double)s->nest->body->roots.items[s->buffers[candidate]].bytes + 1;
    return bytes * ((how ? (double)copies_for(s, candidate, how) : 0.5) + 0.01 * (double)how);
}

/* Gives up one thing that leaves at most `limit` cycles. False if there is none. */
static bool step_down(search *s, wf_choice *now, int64_t limit)
{
    search best = *s;
    wf_choice after = *now;
    double least_loss = 0;
    bool found = false;
    for (size_t i = 0; i < s->count; i++)
        for (treatment how = AS_WRITTEN; how < s->treatments[i]; how++) {
            wf_choice tried = evaluate_with(*s, i, how);
            double loss = (double)(tried.cycles - now->cycles) /
                          (bytes_for(s, i, s->treatments[i]) - bytes_for(s, i, how));
            if (tried.cycles > limit || (found && loss >= least_loss))
                continue;
            best = *s;
            best.treatments[i] = how;
            after = tried;
            least_loss = loss;
            found = true;
        }
    *s = best;
    *now = after;
    return found;
}

/* Giving up a large buffer may have left room for a small one again. */
static void fill_up(search *s, wf_choice *now, int64_t budget)
{
    for (size_t i = 0; i < s->count; i++)
        for (treatment how = s->treatments[i] + 1; how <= s->most[i]; how++) {
            wf_choice tried = evaluate_with(*s, i, how);
            if (tried.peak <= budget && tried.cycles <= now->cycles - wf_least_gain(s->nest)) {
                s->treatments[i] = how;
                *now = tried;
            }
        }
}

static wf_choice choose_at_distance(const wf_for_nest *nest, int64_t distance, bool must_pay,
                                    int64_t budget)
{
    search s = {nest, .distance = distance};
    for (size_t i = 0; i < nest->body->roots.count && s.count < MOST_CANDIDATES; i++) {
        const wf_nest_buffer *buffer = &nest->buffers[i];
        if (buffer->level == WF_NO_LEVEL || !buffer->is_copied)
            continue;
        s.buffers[s.count] = i;
        s.most[s.count] = buffer->reach >= distance_at(&s, buffer->level) ? PREFETCHED : DOUBLED;
        s.treatments[s.count] = s.most[s.count];
        s.count++;
    }
    wf_choice choice = evaluate(&s);
    if (choice.peak > budget) {
        while (choice.peak > budget && step_down(&s, &choice, INT64_MAX))
            continue;
        fill_up(&s, &choice, budget);
    }
    int64_t limit = choice.cycles + wf_least_gain(nest) / 4;
    while (must_pay && step_down(&s, &choice, limit))
        continue;
    return choice;
}

/* The most times that the output repeats one body. */
static int64_t count_bodies(const wf_for_nest *nest, const wf_loop_pipeline *pipeline)
{
    int64_t bodies[WF_MOST_LEVELS], most = 0;
    for (int level = 0; level < nest->count; level++) {
        const wf_nest_level *own = &nest->levels[level];
        int64_t distance = pipeline->distances[level];
        bodies[level] = (level ? bodies[own->outer] : 1) * (distance + (own->trips != distance));
        most = wf_max(most, bodies[level]);
    }
    return most + wf_needs_fallback(nest, pipeline);
}

static int64_t most_innermost_trips(const wf_for_nest *nest)
{
    int64_t most = 0;
    for (int level = 0; level < nest->count; level++)
        if (!nest->levels[level].height)
            most = wf_max(most, wf_sampled_trips(nest, level));
    return most;
}

wf_choice wf_choose_pipeline(const wf_for_nest *nest, int64_t stages, int64_t budget)
{
    wf_choice best = evaluate(&(search){.nest = nest});
    int64_t before = best.cycles;
    /* Where all trips are alike, one ahead is enough. More can hide the copies of a loop around. */
    int64_t usual = nest->count > 1 ? USUAL_DISTANCE : 1;
    int64_t furthest = wf_min(stages ? stages - 1 : usual, most_innermost_trips(nest));
    for (int64_t distance = 1; distance <= furthest; distance++) {
        wf_choice tried = choose_at_distance(nest, distance, !stages, budget);
        /* Asked for more stages than some load allows, it gets the most that all do. */
        bool is_better = stages ? (tried.pipeline.prefetched & best.pipeline.prefetched) ==
                                      best.pipeline.prefetched
                                : tried.cycles <= best.cycles - wf_least_gain(nest);
        if (is_better && tried.peak <= budget &&
            ((stages && nest->count == 1) || count_bodies(nest, &tried.pipeline) <= WF_MOST_STAGES))
            best = tried;
    }
    best.cycles_before = before;
    return best;
}
