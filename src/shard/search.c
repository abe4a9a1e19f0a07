/* A beam search, forwards through the steps. A state says where each live value is held, so it
 * knows its L1 exactly, and two ways to the same state merge. An operand that is not held where a
 * choice wants it is copied there. Where a choice does not fit, spare copies are dropped and then
 * the values that are needed latest go to DRAM, so there is nearly always a way on.
 *
 * Time so far would favour what is cheap now and dear later, such as a result that its reader must
 * reshard. So a backward pass first estimates, for each use of a value and each place, how much
 * more the rest of the function costs if the value is held there: its regret. That pass takes the
 * graph for a tree and L1 for endless, which is good enough to rank states by. */
#include "shard/search.h"

#include "ir/module.h"
#include "support/hash.h"

static const struct {
    size_t beam;         /* states kept after each step; 400 gain nothing more on real networks */
    size_t holdings;     /* of the states that go on, past which the rest do not: each takes time */
    size_t tries;        /* choices that fit, from one state */
    size_t uses_ahead;   /* of a value, whose regrets count; a copy for one often serves the rest */
    size_t copy_targets; /* the best places for an operand, to which a regret considers copies */
    size_t held_in_l1;   /* more values than this go to DRAM, which bounds the time of a step */
} limits = {24, 192, 12, 4, 4, 40};

#define NEVER (INT64_C(1) << 56)

typedef struct holding {
    const wf_flow_value *value;
    uint32_t place;
    uint64_t buffer; /* a view has that of its source */
    bool is_viewed;  /* another holding has had the same buffer */
    int64_t bytes;
    bool is_read, is_source, is_leaving; /* by the current step, by a copy for it, and before it */
} holding;

/* A value with no holdings is at its home, or not live. */
typedef struct state {
    WF_VEC(holding) held;
    int64_t cycles;
    int64_t score; /* that, and the regrets of what is held */
    uint64_t hash;
    size_t parent, choice;
} state;

typedef struct trail {
    size_t parent, choice;
} trail;

typedef struct candidate {
    int64_t score;
    size_t choice;
} candidate;

typedef struct search {
    wf_arena *arena;
    const wf_shard_flow *flow;
    const wf_choices **choices;
    int64_t ***regrets; /* by value, use and place */
    size_t *next_use;   /* by value: its first use after the current step */
    size_t now;
    uint64_t buffers;
    state *beam, *next; /* each best first */
    size_t beam_count, next_count;
    state trial;
    WF_VEC(candidate) candidates;
    WF_VEC(int64_t) rises; /* for one state: by slot and place, what that adds to its score */
    WF_VEC(size_t) starts; /* by slot, in those */
} search;

static const wf_flow_step *current(const search *s)
{
    return &s->flow->steps.items[s->now];
}

/* ---- Regrets ---- */

static size_t uses_end(const wf_flow_value *value, size_t first)
{
    size_t end = first + limits.uses_ahead;
    return end < value->uses.count ? end : value->uses.count;
}

static int64_t regret_of_result(const search *s, const wf_flow_value *value, uint32_t place)
{
    int64_t sum = 0;
    for (size_t use = 0; use < uses_end(value, 0); use++)
        sum += s->regrets[value->index][use][place];
    return sum;
}

static int64_t copy_cycles(const wf_flow_value *value, uint32_t from, uint32_t to)
{
    return from == to ? 0 : wf_reshard_cycles(value->places, from, to);
}

/* `best` has, for each place, the least cost of the step with the operand there. */
static int64_t *regrets_from(search *s, const wf_flow_value *value, const int64_t *best)
{
    size_t count = value->places->all.count;
    int64_t *regrets = wf_duplicate(s->arena, best, count * sizeof *best), least = NEVER;
    uint32_t last = WF_NO_PLACE;
    for (size_t round = 0; round < limits.copy_targets; round++) {
        uint32_t target = WF_NO_PLACE;
        for (uint32_t i = 0; i < count; i++) {
            bool is_later =
                last == WF_NO_PLACE || best[i] > best[last] || (best[i] == best[last] && i > last);
            if (is_later && best[i] < (target == WF_NO_PLACE ? NEVER : best[target]))
                target = i;
        }
        if (target == WF_NO_PLACE)
            break;
        least = wf_min(least, best[target]);
        for (uint32_t i = 0; i < count; i++)
            if (best[target] < regrets[i])
                regrets[i] = wf_min(regrets[i], best[target] + copy_cycles(value, i, target));
        last = target;
    }
    for (size_t i = 0; i < count; i++)
        regrets[i] -= least;
    return regrets;
}

/* A choice's own cycles, the regrets of its results, and the copies of what is given. */
static int64_t outlook_of(const search *s, const wf_flow_step *step, const wf_shard_choice *choice)
{
    int64_t cycles = choice->cycles;
    for (size_t i = 0; i < step->slot_count; i++) {
        const wf_flow_value *value = step->slots[i].value;
        if (value && i >= step->operand_count)
            cycles += regret_of_result(s, value, choice->places[i]);
        else if (value && value->is_given)
            cycles += copy_cycles(value, value->home, choice->places[i]);
    }
    return cycles;
}

static void find_regrets(search *s)
{
    const wf_shard_flow *flow = s->flow;
    s->regrets = WF_NEW_ARRAY(s->arena, int64_t **, flow->values.count);
    WF_EACH (wf_flow_value *const, value, flow->values) {
        s->regrets[(*value)->index] = WF_NEW_ARRAY(s->arena, int64_t *, (*value)->uses.count);
        s->next_use[(*value)->index] = (*value)->uses.count;
    }
    WF_VEC(int64_t) outlooks = {0};
    wf_arena *scratch = wf_scratch_open(wf_arena_heap(s->arena));
    for (size_t now = flow->steps.count; now-- > 0;) {
        const wf_flow_step *step = &flow->steps.items[now];
        const wf_choices *choices = s->choices[now];
        outlooks.count = 0;
        WF_EACH (const wf_shard_choice, choice, *choices)
            WF_PUSH(s->arena, outlooks, outlook_of(s, step, choice));
        for (size_t slot = step->operand_count; slot-- > 0;) {
            const wf_flow_value *value = step->slots[slot].value;
            if (!value)
                continue;
            size_t count = value->places->all.count;
            int64_t *best = WF_NEW_ARRAY(scratch, int64_t, count);
            for (size_t place = 0; place < count; place++)
                best[place] = NEVER;
            for (size_t i = 0; i < outlooks.count; i++) {
                uint32_t place = choices->items[i].places[slot];
                int64_t own = value->is_given ? copy_cycles(value, value->home, place) : 0;
                best[place] = wf_min(best[place], outlooks.items[i] - own);
            }
            size_t use = --s->next_use[value->index];
            s->regrets[value->index][use] = regrets_from(s, value, best);
            wf_arena_rewind(scratch);
        }
    }
    wf_arena_close(scratch);
}

/* Of the uses to come, as the state holds the value and, unless `also` is WF_NO_PLACE, in that
 * place too. It is counted from what they would be at home, so values that are there need no
 * counting. */
static int64_t regret_of(const search *s, const state *at, const wf_flow_value *value,
                         uint32_t also)
{
    int64_t sum = 0;
    size_t first = s->next_use[value->index];
    for (size_t use = first; use < uses_end(value, first); use++) {
        const int64_t *regrets = s->regrets[value->index][use];
        int64_t least = NEVER;
        WF_EACH (const holding, h, at->held)
            if (h->value == value)
                least = wf_min(least, regrets[h->place]);
        least = least == NEVER ? regrets[value->home] : least;
        sum += (also == WF_NO_PLACE ? least : wf_min(least, regrets[also])) - regrets[value->home];
    }
    return sum;
}

/* ---- One step from one state ---- */

static bool is_dead(const search *s, const wf_flow_value *value)
{
    return s->next_use[value->index] == value->uses.count;
}

static holding *find(const state *at, const wf_flow_value *value, uint32_t place)
{
    WF_EACH (holding, h, at->held)
        if (h->value == value && (h->place == place || place == WF_NO_PLACE))
            return h;
    return NULL;
}

static holding *hold(search *s, state *at, const wf_flow_value *value, uint32_t place)
{
    WF_PUSH(s->arena, at->held,
            (holding){value, place, ++s->buffers, .bytes = wf_place_at(value, place)->l1_bytes});
    return &WF_LAST(at->held);
}

static void let_go(state *at, holding *h)
{
    *h = at->held.items[--at->held.count];
}

/* The place from which the value gets to `to` soonest, and the cycles that that takes. */
static uint32_t source_for(const state *at, const wf_flow_value *value, uint32_t to,
                           int64_t *cycles)
{
    uint32_t source = value->home;
    *cycles = NEVER;
    WF_EACH (const holding, h, at->held) {
        int64_t own = h->value == value ? copy_cycles(value, h->place, to) : NEVER;
        if (own < *cycles) {
            *cycles = own;
            source = h->place;
        }
    }
    if (*cycles == NEVER)
        *cycles = copy_cycles(value, source, to);
    return source;
}

/* Returns whether that took a copy. */
static bool fetch(search *s, state *at, const wf_flow_value *value, uint32_t place,
                  wf_shard_step *record)
{
    int64_t cycles;
    uint32_t source = source_for(at, value, place, &cycles);
    holding *h = find(at, value, source);
    if (!h && source == place)
        return false;
    h = h ? h : hold(s, at, value, source);
    if (source != place) {
        h->is_source = true;
        h = hold(s, at, value, place);
        at->cycles += cycles;
        if (record)
            WF_PUSH(s->arena, record->copies, (wf_shard_copy){value, source, place, false});
    }
    h->is_read = true;
    return source != place;
}

/* While the copies run, or else while the op does. */
static int64_t held_bytes(const state *at, bool during_copies)
{
    int64_t bytes = 0;
    WF_EACH (const holding, h, at->held) {
        bool counts = h->bytes && (during_copies || !h->is_leaving);
        for (const holding *other = at->held.items; counts && h->is_viewed && other < h; other++)
            counts = other->buffer != h->buffer || (!during_copies && other->is_leaving);
        bytes += counts ? h->bytes : 0;
    }
    return bytes;
}

static bool is_held_elsewhere(const state *at, const holding *h)
{
    WF_EACH (const holding, other, at->held)
        if (other != h && other->value == h->value && !other->is_leaving)
            return true;
    return false;
}

/* Gives up a spare copy, or else spills the value that is needed latest. False if there is none. */
static bool make_room(search *s, state *at, wf_shard_step *record)
{
    holding *victim = NULL;
    size_t latest = 0;
    WF_EACH (holding, h, at->held) {
        if (!h->bytes || h->is_read || h->is_leaving)
            continue;
        size_t until = is_held_elsewhere(at, h)
                           ? SIZE_MAX
                           : h->value->uses.items[s->next_use[h->value->index]].step;
        if (!victim || until > latest) {
            victim = h;
            latest = until;
        }
    }
    if (!victim)
        return false;
    if (victim->is_source) {
        victim->is_leaving = true;
        return true;
    }
    if (latest != SIZE_MAX) {
        at->cycles += copy_cycles(victim->value, victim->place, WF_IN_DRAM);
        if (record) {
            /* Spills come before the copies that need their room. */
            WF_PUSH(s->arena, record->copies, (wf_shard_copy){0});
            wf_shard_copy *copies = record->copies.items;
            memmove(copies + 1, copies, (record->copies.count - 1) * sizeof *copies);
            copies[0] = (wf_shard_copy){victim->value, victim->place, WF_IN_DRAM, true};
        }
    }
    let_go(at, victim);
    return true;
}

static bool may_free_input(const search *s, const state *at, const wf_shard_choice *choice)
{
    const wf_flow_step *step = current(s);
    const wf_flow_value *value = step->operand_count ? step->slots[0].value : NULL;
    if (!value || !wf_is_convolution(step->node->row) || !is_dead(s, value))
        return false;
    const holding *input = find(at, value, choice->places[0]);
    if (!input || !input->bytes)
        return false;
    for (size_t i = 1; i < step->operand_count; i++)
        if (step->slots[i].value == value)
            return false;
    WF_EACH (const holding, h, at->held)
        if (h != input && h->buffer == input->buffer)
            return false;
    return true;
}

static size_t count_in_l1(const state *at)
{
    size_t count = 0;
    WF_EACH (const holding, h, at->held)
        count += h->bytes && !h->is_read && !h->is_leaving;
    return count;
}

/* The operands are in place. Makes room for the copies, the results and the scratch. */
static bool fit(search *s, state *at, const wf_shard_choice *choice, int64_t copy_scratch,
                wf_shard_step *record)
{
    const wf_flow_step *step = current(s);
    int64_t results = 0;
    for (size_t i = step->operand_count; i < step->slot_count && !choice->is_view; i++)
        if (step->slots[i].value)
            results += wf_place_at(step->slots[i].value, choice->places[i])->l1_bytes;
    for (;;) {
        bool frees_input = may_free_input(s, at, choice);
        int64_t bytes = held_bytes(at, false) + results;
        int64_t copying = copy_scratch ? held_bytes(at, true) : 0;
        int64_t scratch = choice->scratch + (frees_input ? 0 : choice->halo);
        /* With nothing in L1, an op's usual scratch is as much as there is. */
        bool op_fits = bytes + scratch <= step->room || (!bytes && !choice->has_new_config);
        if (op_fits && (!copying || copying + copy_scratch <= step->room) &&
            count_in_l1(at) <= limits.held_in_l1) {
            if (record) {
                record->frees_input = frees_input;
                record->live_bytes = bytes;
            }
            return true;
        }
        if (!make_room(s, at, record))
            return false;
    }
}

static void add_results(search *s, state *at, const wf_shard_choice *choice)
{
    const wf_flow_step *step = current(s);
    for (size_t i = step->operand_count; i < step->slot_count; i++)
        if (step->slots[i].value)
            hold(s, at, step->slots[i].value, choice->places[i]);
    holding *source = choice->is_view ? find(at, step->slots[0].value, choice->places[0]) : NULL;
    if (source && step->slots[step->operand_count].value) {
        WF_LAST(at->held).buffer = source->buffer;
        WF_LAST(at->held).is_viewed = source->is_viewed = true;
    }
}

/* Drops what is no longer needed, and scores the rest. */
static void settle(const search *s, state *at)
{
    for (size_t i = at->held.count; i-- > 0;)
        if (at->held.items[i].is_leaving || is_dead(s, at->held.items[i].value))
            let_go(at, &at->held.items[i]);
    for (size_t i = at->held.count; i-- > 0;) {
        holding *h = &at->held.items[i];
        if (h->place == h->value->home && !is_held_elsewhere(at, h))
            let_go(at, h);
    }
    at->score = at->cycles;
    at->hash = 0;
    WF_EACH (holding, h, at->held) {
        h->is_read = h->is_source = false;
        at->hash += wf_mix(wf_mix(wf_mix(1, h->value->index), h->place), 0);
        if (find(at, h->value, WF_NO_PLACE) == h)
            at->score += regret_of(s, at, h->value, WF_NO_PLACE);
    }
}

/* Runs the current step. False if it does not fit. `record` may be NULL. */
static bool take(search *s, const state *from, const wf_shard_choice *choice, state *to,
                 wf_shard_step *record)
{
    const wf_flow_step *step = current(s);
    to->held.count = 0;
    WF_EACH (const holding, h, from->held)
        WF_PUSH(s->arena, to->held, *h);
    to->cycles = from->cycles + choice->cycles;
    int64_t copy_scratch = 0;
    for (size_t i = 0; i < step->operand_count; i++) {
        const wf_flow_value *value = step->slots[i].value;
        if (value && fetch(s, to, value, choice->places[i], record))
            copy_scratch = wf_max(
                copy_scratch, WF_TILES_TO_MOVE * wf_place_at(value, WF_IN_DRAM)->spec.cell.bytes);
    }
    for (size_t i = to->held.count; i-- > 0;) {
        holding *h = &to->held.items[i];
        h->is_leaving = !h->is_read && is_dead(s, h->value);
        if (h->is_leaving && !h->is_source)
            let_go(to, h);
    }
    if (!fit(s, to, choice, copy_scratch, record))
        return false;
    add_results(s, to, choice);
    settle(s, to);
    return true;
}

/* ---- The beam ---- */

static void swap(state *a, state *b)
{
    state old = *a;
    *a = *b;
    *b = old;
}

/* Takes the trial among the next states, if it is good enough and no better one holds the same. */
static void offer(search *s)
{
    size_t at = 0;
    while (at < s->next_count && s->next[at].hash != s->trial.hash)
        at++;
    if (at == limits.beam)
        at--;
    else if (at == s->next_count)
        s->next[s->next_count++].score = INT64_MAX;
    if (s->next[at].score <= s->trial.score)
        return;
    swap(&s->next[at], &s->trial);
    for (; at > 0 && s->next[at].score < s->next[at - 1].score; at--)
        swap(&s->next[at], &s->next[at - 1]);
}

/* Returns the state's score for the values that the step leaves alone. With the rises of a choice's
 * places and its cycles, that is near the score that the choice gives if no room has to be made. */
static int64_t find_rises(search *s, const state *from)
{
    const wf_flow_step *step = current(s);
    int64_t base = from->cycles;
    WF_EACH (const holding, h, from->held)
        if (find(from, h->value, WF_NO_PLACE) == h)
            base += regret_of(s, from, h->value, WF_NO_PLACE);
    s->rises.count = s->starts.count = 0;
    for (size_t i = 0; i < step->slot_count; i++) {
        const wf_flow_value *value = step->slots[i].value;
        WF_PUSH(s->arena, s->starts, s->rises.count);
        if (!value) {
            WF_PUSH(s->arena, s->rises, 0);
            continue;
        }
        bool is_repeated = i && step->slots[i - 1].value == value;
        int64_t before = i < step->operand_count ? regret_of(s, from, value, WF_NO_PLACE)
                                                 : regret_of_result(s, value, value->home);
        for (uint32_t place = 0; place < value->places->all.count; place++) {
            int64_t cycles = 0;
            if (i < step->operand_count && !is_repeated)
                source_for(from, value, place, &cycles);
            int64_t after = i < step->operand_count ? regret_of(s, from, value, place)
                                                    : regret_of_result(s, value, place);
            WF_PUSH(s->arena, s->rises, cycles + after - before);
        }
    }
    return base;
}

static int compare_candidates(const void *left, const void *right)
{
    const candidate *a = left, *b = right;
    return a->score != b->score ? wf_compare(a->score, b->score)
                                : wf_compare((int64_t)a->choice, (int64_t)b->choice);
}

static bool may_enter(const search *s, int64_t score)
{
    return s->next_count < limits.beam || score < s->next[limits.beam - 1].score;
}

static void branch(search *s, size_t parent)
{
    const state *from = &s->beam[parent];
    const wf_choices *choices = s->choices[s->now];
    size_t slots = choices->count > 1 ? current(s)->slot_count : 0, tries = 0;
    int64_t base = slots ? find_rises(s, from) : -NEVER;
    s->candidates.count = 0;
    for (size_t i = 0; i < choices->count; i++) {
        const wf_shard_choice *choice = &choices->items[i];
        int64_t score = base + choice->cycles;
        for (size_t slot = 0; slot < slots; slot++)
            score += s->rises.items[s->starts.items[slot] + choice->places[slot]];
        if (may_enter(s, score))
            WF_PUSH(s->arena, s->candidates, (candidate){score, i});
    }
    wf_sort(s->candidates.items, s->candidates.count, sizeof(candidate), compare_candidates);
    WF_EACH (const candidate, next, s->candidates) {
        /* The best state tries all that could enter, as the best-looking may each need a spill. */
        if (!may_enter(s, next->score) || (parent && tries == limits.tries))
            break;
        if (!take(s, from, &choices->items[next->choice], &s->trial, NULL))
            continue;
        s->trial.parent = parent;
        s->trial.choice = next->choice;
        offer(s);
        tries++;
    }
}

static void begin_step(search *s, size_t now)
{
    s->now = now;
    for (size_t i = 0; i < current(s)->operand_count; i++)
        if (current(s)->slots[i].value)
            s->next_use[current(s)->slots[i].value->index]++;
}

/* ---- The plan ---- */

static void find_rivals(search *s, const state *from, int64_t chosen, wf_shard_step *record)
{
    const wf_flow_step *step = current(s);
    size_t slot = step->operand_count;
    if (slot == step->slot_count || !step->slots[slot].value)
        return;
    WF_EACH (const wf_shard_choice, choice, *record->choices) {
        const wf_place *place = wf_place_at(step->slots[slot].value, choice->places[slot]);
        wf_rival *rival = &record->rivals[wf_kind_of_place(place)];
        rival->is_allowed = true;
        if (take(s, from, choice, &s->trial, NULL) &&
            (!rival->fits || s->trial.score - chosen < rival->more_cycles))
            *rival = (wf_rival){true, true, s->trial.score - chosen};
    }
}

/* The search keeps only which choices led where, so the copies are found by taking them again. */
static void retrace(search *s, trail *const *trails, size_t last, wf_shard_plan *plan)
{
    const wf_shard_flow *flow = s->flow;
    plan->steps = WF_NEW_ARRAY(s->arena, wf_shard_step, flow->steps.count);
    for (size_t now = flow->steps.count, at = last; now-- > 0; at = trails[now][at].parent)
        plan->steps[now] = (wf_shard_step){
            s->choices[now], .choice = &s->choices[now]->items[trails[now][at].choice]};
    memset(s->next_use, 0, flow->values.count * sizeof *s->next_use);
    bool explains = wf_wants_remarks(wf_module_of(flow->usage->lifetimes.graph->func));
    state from = {0}, to = {0};
    for (size_t now = 0; now < flow->steps.count; now++) {
        begin_step(s, now);
        take(s, &from, plan->steps[now].choice, &to, &plan->steps[now]);
        if (explains)
            find_rivals(s, &from, to.score, &plan->steps[now]);
        swap(&from, &to);
    }
    plan->cycles = from.cycles;
}

wf_shard_plan wf_search_shards(wf_arena *arena, const wf_shard_flow *flow)
{
    search s = {arena,
                flow,
                wf_choices_of(arena, flow),
                .next_use = WF_NEW_ARRAY(arena, size_t, flow->values.count),
                .beam = WF_NEW_ARRAY(arena, state, limits.beam),
                .next = WF_NEW_ARRAY(arena, state, limits.beam),
                .beam_count = 1};
    wf_shard_plan plan = {0};
    for (size_t now = 0; now < flow->steps.count; now++) {
        plan.mends |= s.choices[now]->stands_refused;
        if (!s.choices[now]->count && !plan.stuck)
            plan.stuck = flow->steps.items[now].node;
    }
    if (plan.stuck)
        return plan;
    find_regrets(&s);
    trail **trails = WF_NEW_ARRAY(arena, trail *, flow->steps.count);
    for (size_t now = 0; now < flow->steps.count; now++) {
        begin_step(&s, now);
        s.next_count = 0;
        size_t holdings = 0;
        for (size_t parent = 0;
             parent < s.beam_count && (holdings < limits.holdings || !s.next_count); parent++) {
            branch(&s, parent);
            holdings += s.beam[parent].held.count;
        }
        if (!s.next_count) {
            plan.stuck = current(&s)->node;
            return plan;
        }
        trails[now] = WF_NEW_ARRAY(arena, trail, s.next_count);
        for (size_t i = 0; i < s.next_count; i++)
            trails[now][i] = (trail){s.next[i].parent, s.next[i].choice};
        state *old = s.beam;
        s.beam = s.next;
        s.next = old;
        s.beam_count = s.next_count;
    }
    retrace(&s, trails, 0, &plan);
    return plan;
}
