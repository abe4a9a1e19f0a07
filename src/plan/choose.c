/* Where to cut the kernels into chains, and how tall their stripes are. Take three convolutions in
 * 100 KB of L1, with these tensors between them:
 *
 *     in (20 KB) -A-> 150 KB -B-> 60 KB -C-> out (10 KB)
 *
 * A and B do not fit whole. The chain A B in 8 stripes holds 20 + 60 KB and a ring of 19 KB, and
 * then C runs whole. The chain A B C in 4 stripes holds 20 + 10 KB and rings of 38 + 15 KB. Both
 * fit, and the second launches 12 kernels against 17, so it wins.
 *
 * That is a shortest path from the first kernel to the last, whose edges are the chains that fit. A
 * node is a place between two kernels, with the largest tensor that crosses it either whole or in
 * chunks. What a chain takes does not depend on the budget, so each is measured only once. */
#include "plan/chain.h"

#include "target/cost.h"

static const int64_t stripe_counts[] = {2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 192};

enum {
    HEIGHTS = WF_COUNT_OF(stripe_counts),
    CUT_RANKS = WF_SUM_RANK + 1
};

static const struct {
    size_t margin;   /* kernels that fit whole, by which a chain may begin early or end late */
    size_t middling; /* the height that is measured first, since thin stripes take long to walk */
    size_t patience; /* longer chains that are tried in vain, once one fits */
    size_t short_chain;    /* longer ones are cut only along their outermost dim */
    int64_t chunked_share; /* a tensor below 1/8 of the budget is not worth its chunks */
    /* Where tensors may spill, longer chains and thinner stripes never pay for their launches. */
    size_t longest_spilling, finest_spilling;
    /* A longer chain may need this much of a shorter one's rings, since its stripes may be thinner.
     */
    double least_ring_share;
} limits = {.margin = 4,
            .middling = 4,
            .patience = 6,
            .short_chain = 4,
            .chunked_share = 8,
            .longest_spilling = 16,
            .finest_spilling = 8,
            .least_ring_share = 0.75};

/* How a chain leaves its result. */
enum {
    ENDS_WHOLE,
    ENDS_IN_CHUNKS,
    ENDS_JOINED,
    ENDS_IN_PLACE,
    ENDINGS
};

typedef struct trial {
    bool is_tried, is_chain;
    wf_chain_measure measure;
} trial;

/* For one first kernel and one last: by cut rank, chunks in, ending, and then by height. */
typedef trial *trials[CUT_RANKS][2][ENDINGS];

typedef struct wf_chooser {
    wf_planner *planner;
    wf_chain chain;
    wf_chain_measure *wholes;     /* by kernel */
    const wf_alias_set **chunked; /* by place: the set that may be in chunks there, or NULL */
    trials **trials;              /* by last kernel, and by length */
    size_t finest;
} chooser;

typedef struct route {
    double cycles; /* negative if the node cannot be reached */
    wf_chain_spec last;
} route;

typedef struct search {
    chooser *chooser;
    int64_t budget;
    route (*routes)[2]; /* by place, and by whether it has chunks */
    size_t *over;       /* by place: the kernels before it that do not fit whole */
} search;

static void offer_chunks(chooser *c, const wf_alias_set *set)
{
    const wf_live_range *ranges = c->planner->ranges;
    size_t first = set->writer ? set->writer->index + 1 : 0,
           last = set->writer ? set->readers.items[0].kernel->index : 0;
    for (size_t place = first; place <= last && place < first + WF_LONGEST_CHAIN; place++)
        if (!c->chunked[place] || ranges[c->chunked[place]->index].bytes < ranges[set->index].bytes)
            c->chunked[place] = set;
}

static chooser *chooser_of(wf_planner *planner)
{
    if (planner->chooser)
        return planner->chooser;
    wf_arena *arena = planner->arena;
    size_t count = planner->kernels->all.count;
    chooser *c = WF_NEW(arena, chooser);
    *c = (chooser){planner,
                   {.arena = arena},
                   WF_NEW_ARRAY(arena, wf_chain_measure, count),
                   WF_NEW_ARRAY(arena, const wf_alias_set *, count + 1),
                   WF_NEW_ARRAY(arena, trials *, count),
                   planner->freedom.holds_all ? HEIGHTS - 1 : limits.finest_spilling};
    for (size_t i = 0; i < count; i++) {
        wf_walk_chain(&c->chain, planner, (wf_chain_spec){i, i, .stripes = 1});
        c->wholes[i] = wf_measure_chain(&c->chain);
    }
    WF_EACH (wf_alias_set *, set, planner->kernels->sets)
        if (planner->ranges[(*set)->index].chunk_dim != WF_NO_DIM)
            offer_chunks(c, *set);
    planner->chooser = c;
    return c;
}

static int ending_of(wf_chain_spec spec)
{
    return spec.joins         ? ENDS_JOINED
           : spec.chunked_out ? ENDS_IN_CHUNKS
           : spec.overwritten ? ENDS_IN_PLACE
                              : ENDS_WHOLE;
}

/* NULL if there is no such chain. */
static const wf_chain_measure *measure(chooser *c, wf_chain_spec spec, size_t height)
{
    wf_arena *arena = c->planner->arena;
    if (!c->trials[spec.last])
        c->trials[spec.last] = WF_NEW_ARRAY(arena, trials, WF_LONGEST_CHAIN);
    trial **heights = &c->trials[spec.last][spec.last - spec.first][spec.cut_rank]
                                [spec.chunked_in != NULL][ending_of(spec)];
    if (!*heights)
        *heights = WF_NEW_ARRAY(arena, trial, HEIGHTS);
    trial *found = &(*heights)[height];
    if (!found->is_tried) {
        spec.stripes = stripe_counts[height];
        found->is_tried = true;
        found->is_chain = wf_walk_chain(&c->chain, c->planner, spec);
        if (found->is_chain)
            found->measure = wf_measure_chain(&c->chain);
    }
    return found->is_chain ? &found->measure : NULL;
}

/* What is left of the budget keeps constants from being read again. What is over it spills. */
static double cycles_of(const search *s, const wf_chain_measure *m)
{
    const wf_device *device = s->chooser->planner->device;
    int64_t spilled =
        m->peak <= s->budget
            ? 0
            : wf_min(m->touched_bytes, wf_max(m->peak - s->budget, m->largest_touched));
    int64_t room = wf_max(s->budget - m->peak + spilled, 0);
    double kept = room >= m->reread_bytes ? 1 : (double)room / (double)m->reread_bytes;
    return kept * (double)m->resident_cycles + (1 - kept) * (double)m->streamed_cycles +
           (double)wf_stream_cycles(device, spilled) * (double)wf_device_cores(device);
}

static void offer(search *s, wf_chain_spec spec, const wf_chain_measure *m)
{
    if (!m || (s->chooser->planner->freedom.holds_all ? m->peak : m->ring_bytes) > s->budget)
        return;
    double cycles = s->routes[spec.first][spec.chunked_in != NULL].cycles + cycles_of(s, m);
    route *best = &s->routes[spec.last + 1][spec.chunked_out != NULL];
    if (best->cycles < 0 || cycles < best->cycles)
        *best = (route){cycles, spec};
}

static bool fits(const search *s, const wf_chain_measure *m, bool spills)
{
    return m && (spills ? m->ring_bytes <= s->budget / 2 : m->peak <= s->budget);
}

/* The tallest stripes that fit, or HEIGHTS for none. */
static size_t tallest(const search *s, wf_chain_spec spec, bool spills)
{
    chooser *c = s->chooser;
    size_t height = fits(s, measure(c, spec, limits.middling), spills) ? 0 : limits.middling + 1;
    if (height && !fits(s, measure(c, spec, c->finest), spills))
        return HEIGHTS;
    while (!fits(s, measure(c, spec, height), spills))
        height++;
    return height;
}

/* Offers the tallest stripes that fit, and the next, which leave more room for constants. Returns
 * whether the rings are too large, as those of a longer chain will be. */
static bool offer_stripes(search *s, wf_chain_spec spec)
{
    chooser *c = s->chooser;
    bool holds_all = c->planner->freedom.holds_all;
    if (!measure(c, spec, 0))
        return false;
    size_t height = tallest(s, spec, false);
    if (height == HEIGHTS && !holds_all)
        height = tallest(s, spec, true);
    const wf_chain_measure *finest = height == HEIGHTS ? measure(c, spec, c->finest) : NULL;
    for (size_t last = height + 1; height <= last && height < HEIGHTS && height <= c->finest;
         height++) {
        spec.stripes = stripe_counts[height];
        offer(s, spec, measure(c, spec, height));
    }
    return finest && (int64_t)((double)finest->ring_bytes * limits.least_ring_share) +
                             (holds_all ? c->planner->held_before[spec.last + 1] : 0) >
                         s->budget;
}

/* Chunks are not worth their pieces for a tensor that takes little of the budget. */
static const wf_alias_set *chunked_at(const search *s, size_t place)
{
    const wf_alias_set *set = s->chooser->chunked[place];
    return set && s->chooser->planner->ranges[set->index].bytes > s->budget / limits.chunked_share
               ? set
               : NULL;
}

static bool can_join(const search *s, size_t last)
{
    const wf_planner *planner = s->chooser->planner;
    const wf_alias_set *set = planner->kernels->all.items[last]->outputs.items[0]->set;
    int64_t bytes = planner->ranges[set->index].bytes;
    return wf_is_held(planner, set) && !set->outer && set != s->chooser->chunked[last + 1] &&
           bytes > s->budget / limits.chunked_share &&
           planner->held_before[last + 1] + bytes <= s->budget;
}

/* Returns whether a longer chain might still fit. */
static bool offer_chains(search *s, size_t first, size_t last)
{
    bool is_hopeless = false;
    wf_planner *planner = s->chooser->planner;
    bool sums =
        planner->freedom.holds_all && wf_sum_stripe_cut(planner, planner->kernels->all.items[last]);
    for (size_t rank = 0; rank < CUT_RANKS; rank++) {
        bool is_tried = rank == WF_SUM_RANK ? sums : !rank || last - first < limits.short_chain;
        for (int choice = 0; is_tried && choice < (rank == WF_SUM_RANK ? 2 : 2 * ENDINGS);
             choice++) {
            bool in = choice % 2;
            int ending = choice / 2;
            wf_chain_spec spec = {
                first,
                last,
                rank,
                0,
                in ? chunked_at(s, first) : NULL,
                ending == ENDS_IN_CHUNKS ? chunked_at(s, last + 1) : NULL,
                ending == ENDS_JOINED,
                ending == ENDS_IN_PLACE && !in ? wf_overwritable_set(planner, first, last) : NULL};
            bool can_end = ending == ENDS_WHOLE    ? first < last || in
                           : ending == ENDS_JOINED ? in && can_join(s, last)
                                                   : ending == ending_of(spec);
            if (s->routes[first][in].cycles >= 0 && can_end)
                is_hopeless |= offer_stripes(s, spec) && last - first >= limits.short_chain &&
                               sums == (rank == WF_SUM_RANK);
        }
    }
    return !is_hopeless;
}

static bool any_over(const search *s, size_t begin, size_t end)
{
    size_t count = s->chooser->planner->kernels->all.count;
    return s->over[end < count ? end : count] > s->over[begin];
}

/* Offers every way to end just after this kernel. */
static void reach_past(search *s, size_t last)
{
    const wf_planner *planner = s->chooser->planner;
    bool holds_all = planner->freedom.holds_all;
    s->routes[last + 1][0].cycles = s->routes[last + 1][1].cycles = -1;
    if (s->routes[last][0].cycles >= 0)
        offer(s, (wf_chain_spec){last, last, .stripes = 1}, &s->chooser->wholes[last]);
    /* Kernels that would fit whole still need a chain if their input can be had only in chunks. */
    bool is_stuck = s->routes[last + 1][0].cycles < 0;
    if (!planner->freedom.splits ||
        !(is_stuck || any_over(s, last > limits.margin ? last - limits.margin : 0, last + 2)) ||
        (holds_all && planner->held_before[last + 1] > s->budget))
        return;
    for (size_t first = last + 1;
         first-- > 0 && last - first < (holds_all ? WF_LONGEST_CHAIN : limits.longest_spilling);) {
        if (!planner->kernels->all.items[first]->is_plain)
            return;
        bool is_near = s->routes[first][0].cycles < 0 ||
                       any_over(s, first ? first - 1 : 0, first + limits.margin + 1);
        const route *best = s->routes[last + 1];
        size_t start = best[0].cycles >= 0   ? best[0].last.first
                       : best[1].cycles >= 0 ? best[1].last.first
                                             : first;
        if ((holds_all && start > first + limits.patience) ||
            (is_near && !offer_chains(s, first, last)) ||
            planner->kernels->all.items[first]->starts_chain)
            return;
    }
}

static bool find_route(search *s, wf_arena *arena, wf_chain_specs *chains)
{
    const wf_planner *planner = s->chooser->planner;
    size_t count = planner->kernels->all.count;
    for (size_t i = 0; i < count; i++)
        s->over[i + 1] = s->over[i] + (s->chooser->wholes[i].peak > s->budget);
    s->routes[0][1].cycles = chunked_at(s, 0) ? 0 : -1;
    for (size_t i = 0; i < count; i++)
        reach_past(s, i);
    if (s->routes[count][0].cycles < 0)
        return false;
    for (size_t place = count; place > 0; place = WF_LAST(*chains).first) {
        bool has_chunks = chains->count && WF_LAST(*chains).chunked_in;
        WF_PUSH(arena, *chains, s->routes[place][has_chunks].last);
    }
    for (size_t i = 0; i < chains->count / 2; i++) {
        wf_chain_spec other = chains->items[chains->count - 1 - i];
        chains->items[chains->count - 1 - i] = chains->items[i];
        chains->items[i] = other;
    }
    return true;
}

static int64_t budget_for_tensors(const wf_planner *planner, int64_t budget)
{
    return budget - (planner->freedom.holds_all
                         ? planner->least_scratch
                         : wf_min(planner->most_scratch, budget / WF_SCRATCH_SHARE));
}

size_t wf_count_too_large(wf_planner *planner, int64_t budget)
{
    const chooser *c = chooser_of(planner);
    size_t count = 0;
    for (size_t i = 0; i < planner->kernels->all.count; i++)
        count += c->wholes[i].peak > budget_for_tensors(planner, budget);
    return count;
}

bool wf_choose_chains(wf_arena *arena, wf_planner *planner, int64_t budget, wf_chain_specs *chains)
{
    size_t count = planner->kernels->all.count;
    *chains = (wf_chain_specs){0};
    search s = {chooser_of(planner), budget_for_tensors(planner, budget),
                wf_alloc_zeroed(arena, count + 1, sizeof *s.routes),
                WF_NEW_ARRAY(arena, size_t, count + 1)};
    return find_route(&s, arena, chains);
}
