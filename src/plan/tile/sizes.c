/* Good sizes are few: ceil(extent / n), in whole granules. First each loop's sizes are tried by
 * halves, from the largest down, until smaller ones stop paying. The best is then improved on a
 * finer scale, two loops at a time, since one can grow only if another shrinks. A candidate runs on
 * the clock only if the busier of its engines leaves it a chance. */
#include "plan/tile/sizes.h"

#include <math.h>

static const struct {
    double fine_step, coarse_step; /* between two counts of tiles */
    size_t free_loops;             /* the longest; any other is whole or has its least size */
    size_t patience;               /* smaller sizes that are tried in vain */
    double least_gain;             /* for which a candidate runs on the clock */
    double promising;              /* times the bound: a worse result is not improved */
    size_t most_variants;          /* more are a last resort */
    double variant_cost;           /* as a share of the cycles, to break ties */
    double slack_worth;            /* the share of it that the next step is likely to use */
} limits = {.fine_step = 1.1,
            .coarse_step = 1.9,
            .free_loops = 4,
            .patience = 2,
            .least_gain = 0.003,
            .promising = 1.15,
            .most_variants = 48,
            .variant_cost = 0.0003,
            .slack_worth = 0.5};

#define LAST_RESORT 1e3

typedef struct size_entry {
    int64_t size;
    bool is_coarse, is_measured;
    const wf_tile_profile *profile;
} size_entry;

struct wf_tile_search {
    wf_arena *arena;
    const wf_tile_cascade *cascade;
    WF_VEC(size_entry) sizes[WF_MOST_DIMS]; /* by loop, from the largest */
    size_t smallest[WF_MOST_DIMS];          /* the last that has a profile */
    wf_tiling *tiling;
    wf_tile_timer timer;

    const wf_tile_request *request;
    size_t places[WF_MOST_DIMS], best_places[WF_MOST_DIMS];
    wf_tile_answer best;
    double best_guess; /* the best score, or its bound if that did not run */
};

/* ---- Sizes ---- */

static const wf_tile_profile *profile_at(wf_tile_search *s, size_t loop, size_t place)
{
    size_entry *entry = &s->sizes[loop].items[place];
    if (!entry->is_measured)
        entry->profile = wf_profile_tiles(s->arena, s->cascade, loop, entry->size);
    entry->is_measured = true;
    return entry->profile;
}

static bool is_free(const wf_tile_cascade *c, size_t loop)
{
    size_t longer = 0;
    for (size_t other = 0; other < c->loop_count; other++)
        longer += c->loops[other].extent > c->loops[loop].extent ||
                  (c->loops[other].extent == c->loops[loop].extent && other > loop);
    return longer < limits.free_loops;
}

static void list_sizes(wf_tile_search *s, size_t loop)
{
    wf_tile_loop own = s->cascade->loops[loop];
    int64_t granules = wf_ceil_div(own.extent, own.granule), coarse = INT64_MAX;
    double step = is_free(s->cascade, loop) ? limits.fine_step : (double)granules;
    for (int64_t count = 1, size = 0; size != 1;
         count = wf_max(count + 1, (int64_t)((double)count * step))) {
        if (size == wf_ceil_div(granules, count))
            continue;
        size = wf_ceil_div(granules, count);
        bool is_coarse = (double)size * limits.coarse_step <= (double)coarse + 1;
        coarse = is_coarse ? size : coarse;
        WF_PUSH(s->arena, s->sizes[loop],
                (size_entry){.size = size * own.granule, .is_coarse = is_coarse});
    }
    s->smallest[loop] = s->sizes[loop].count - 1;
    while (!profile_at(s, loop, s->smallest[loop]))
        s->smallest[loop]--;
    s->sizes[loop].items[s->smallest[loop]].is_coarse = true;
}

wf_tile_search *wf_start_tile_search(wf_arena *arena, const wf_tile_cascade *cascade)
{
    wf_tile_search *s = WF_NEW(arena, wf_tile_search);
    s->arena = arena;
    s->cascade = cascade;
    s->tiling = wf_start_tiling(arena, cascade, NULL);
    s->timer = wf_tile_timer_for(arena, cascade);
    for (size_t loop = 0; loop < cascade->loop_count; loop++)
        list_sizes(s, loop);
    return s;
}

static bool size_tiles(wf_tile_search *s)
{
    for (size_t loop = 0; loop < s->cascade->loop_count; loop++) {
        s->tiling->profiles[loop] = profile_at(s, loop, s->places[loop]);
        if (!s->tiling->profiles[loop])
            return false;
    }
    return wf_size_tiles(s->tiling);
}

/* With the loops from `first` on at their smallest. A sum takes less room whole if it is short. */
static int64_t least_bytes(wf_tile_search *s, size_t first)
{
    const wf_tile_cascade *c = s->cascade;
    int64_t least = WF_TOO_MANY_BYTES;
    for (int cuts_sum = 0; cuts_sum <= (c->sum_member != WF_NONE && first < c->loop_count);
         cuts_sum++) {
        for (size_t loop = first; loop < c->loop_count; loop++) {
            bool is_whole =
                cuts_sum ? !(c->members[c->sum_member].moves >> loop & 1) : wf_is_sum_loop(c, loop);
            s->places[loop] = is_whole ? 0 : s->smallest[loop];
        }
        if (!size_tiles(s))
            continue;
        wf_arrange_tiles(s->tiling, &(wf_tile_choice){0}, -1);
        least = wf_min(least, s->tiling->bytes);
        if (s->request && least <= s->request->room)
            break;
    }
    return least;
}

int64_t wf_least_tile_bytes(wf_tile_search *s, const bool *is_resident)
{
    s->request = NULL;
    s->tiling->is_resident = is_resident;
    return least_bytes(s, 0);
}

/* ---- One candidate ---- */

double wf_worth_of_slack(const wf_device *device, wf_slack slack)
{
    return limits.slack_worth *
           fmin(slack.idle, (double)slack.room * 1e3 / (double)device->dma_bytes_per_cycle);
}

/* The cycles of its first loads that the step before it hides. */
static double hidden_cycles(const wf_tile_search *s)
{
    wf_slack left = s->request->slack;
    for (size_t i = 0; left.idle > 0 && i < s->cascade->operands.count; i++) {
        const wf_tile_buffer *buffer = &s->tiling->buffers[i];
        const wf_kernel *writer = buffer->role == WF_TILE_LOADED
                                      ? s->cascade->operands.items[i].tensor->set->writer
                                      : NULL;
        if (buffer->role != WF_TILE_LOADED || buffer->bytes > left.room ||
            (writer && writer->index >= s->request->ready_before))
            continue;
        left.room -= buffer->bytes;
        left.idle = fmax(left.idle - buffer->copy_cycles, 0);
    }
    return s->request->slack.idle - left.idle;
}

/* Returns its score, or a bound on that; INFINITY if it does not fit. */
static double try_choice(wf_tile_search *s, wf_tile_choice choice)
{
    wf_tiling *t = s->tiling;
    if (!wf_arrange_tiles(t, &choice, s->request->room))
        return INFINITY;
    double weight = t->variants > limits.most_variants
                        ? LAST_RESORT
                        : 1 + limits.variant_cost * (double)t->variants;
    double hidden = hidden_cycles(s),
           score = fmax(t->queue_cycles - hidden, t->compute_cycles) * weight;
    if (score < (1 - limits.least_gain) * s->best.score) {
        wf_list_actions(t);
        wf_tiling_time time = wf_time_tiling(&s->timer, t);
        wf_slack slack = {s->request->is_last ? 0 : time.idle, s->request->room - t->bytes};
        double cycles = fmax(time.cycles - hidden, t->compute_cycles);
        score = cycles * weight - wf_worth_of_slack(s->cascade->planner->device, slack);
        for (size_t loop = 0; loop < s->cascade->loop_count; loop++)
            choice.sizes[loop] = t->profiles[loop]->size;
        if (score < s->best.score)
            s->best = (wf_tile_answer){true, true, choice, cycles, score, slack};
    }
    if (score < s->best_guess) {
        s->best_guess = score;
        memcpy(s->best_places, s->places, sizeof s->places);
    }
    return score;
}

static double try_sizes(wf_tile_search *s)
{
    static const wf_tile_choice bufferings[] = {{.doubles_loads = false},
                                                {.doubles_loads = true},
                                                {.doubles_loads = true, .doubles_stores = true}};
    const wf_tiling *t = s->tiling;
    double best = INFINITY;
    if (!size_tiles(s) || !t->cut)
        return best;
    int64_t parallel = __builtin_popcount(t->tiled) - wf_cuts_sum(t);
    for (size_t lift = 0; lift < (size_t)wf_max(parallel, 1); lift++) {
        for (size_t i = 0; i < WF_COUNT_OF(bufferings); i++) {
            wf_tile_choice choice = bufferings[i];
            choice.lift = lift;
            double score = try_choice(s, choice);
            best = fmin(best, score);
            /* More buffers leave neither engine less to do. */
            if (isinf(score) || !t->copy_depth ||
                fmax(t->queue_cycles - s->request->slack.idle, t->compute_cycles) >= s->best.score)
                break;
        }
    }
    return best;
}

/* ---- The search ---- */

static double try_by_halves(wf_tile_search *s, size_t loop)
{
    if (loop == s->cascade->loop_count)
        return try_sizes(s);
    double best = INFINITY;
    bool has_fit = loop + 1 == s->cascade->loop_count;
    for (size_t place = 0, vain = 0; place <= s->smallest[loop] && vain < limits.patience;
         place++) {
        if (!s->sizes[loop].items[place].is_coarse || !profile_at(s, loop, place))
            continue;
        s->places[loop] = place;
        has_fit = has_fit || least_bytes(s, loop + 1) <= s->request->room;
        double score = has_fit ? try_by_halves(s, loop + 1) : INFINITY;
        vain = score < (1 - limits.least_gain) * best || isinf(best) ? 0 : vain + 1;
        best = fmin(best, score);
    }
    return best;
}

static void try_moves(wf_tile_search *s, const size_t *start, size_t first, size_t second,
                      int64_t reach)
{
    for (int64_t up = -reach; up <= reach; up++) {
        for (int64_t down = first == second ? 0 : 1; up && down <= (first == second ? 0 : reach);
             down++) {
            memcpy(s->places, start, sizeof s->places);
            s->places[first] += (size_t)up;
            s->places[second] += (size_t)(up > 0 ? -down : down);
            if (s->places[first] <= s->smallest[first] && s->places[second] <= s->smallest[second])
                try_sizes(s);
        }
    }
}

static void improve(wf_tile_search *s, int64_t reach)
{
    size_t start[WF_MOST_DIMS];
    for (double before = INFINITY; s->best_guess < (1 - limits.least_gain) * before;) {
        before = s->best_guess;
        memcpy(start, s->best_places, sizeof start);
        for (size_t first = 0; first < s->cascade->loop_count; first++)
            for (size_t second = first; second < s->cascade->loop_count; second++)
                try_moves(s, start, first, second, first == second ? 2 * reach : reach);
    }
}

wf_tile_answer wf_find_tiles(wf_tile_search *s, const wf_tile_request *request)
{
    s->request = request;
    s->tiling->is_resident = request->is_resident;
    s->best = (wf_tile_answer){.score = request->bound};
    s->best_guess = INFINITY;
    if (least_bytes(s, 0) <= request->room)
        try_by_halves(s, 0);
    if (s->best_guess < limits.promising * request->bound)
        improve(s, request->is_thorough ? 4 : 1);
    s->best.fits = !isinf(s->best_guess);
    return s->best;
}
