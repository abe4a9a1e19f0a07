/* A strided set is a base plus a sum of terms, each a positive step taken from 0 to `limit`
 * times. Two sets meet when
 *
 *     first(a) + (terms of a) = last(b) - (terms of b)
 *
 * has a solution, which is a bounded Diophantine equation. That is NP-hard in general, but the
 * strides of real views nest, so a search from the largest step down has one or two candidates
 * at each level. */
#include "solve/strided/overlap.h"

/* Positions stay below this, so that sums of a few spans cannot overflow. */
#define FARTHEST (INT64_C(1) << 60)

enum {
    SEARCH_STEPS = 20000,
    RUN_LIMIT = 1 << 16 /* for listing sets run by run, when nothing quicker decides */
};

typedef struct term {
    int64_t step, limit;
} term;

/* By rising step. */
typedef struct sum {
    size_t count;
    term terms[2 * WF_MAX_RANK];
} sum;

wf_elements wf_unknown_elements(void)
{
    static const int64_t unknown = WF_UNKNOWN;
    return (wf_elements){WF_UNKNOWN, 1, &unknown, &unknown};
}

wf_elements wf_flat_elements(int64_t offset, const int64_t *count)
{
    static const int64_t unit = 1;
    return (wf_elements){offset, 1, count, &unit};
}

static bool is_empty(const wf_elements *elements)
{
    for (size_t i = 0; i < elements->rank; i++)
        if (elements->sizes[i] == 0)
            return true;
    return false;
}

int64_t wf_index_count(const wf_elements *elements)
{
    return is_empty(elements) ? 0 : wf_product(elements->sizes, elements->rank);
}

wf_range wf_range_of(const wf_elements *elements)
{
    if (is_empty(elements))
        return WF_NO_POSITIONS;
    wf_range range = {elements->offset, elements->offset};
    for (size_t i = 0; i < elements->rank; i++) {
        if (elements->sizes[i] == 1)
            continue;
        int64_t span = wf_mul(wf_add(elements->sizes[i], -1), elements->strides[i]);
        int64_t *end = span < 0 ? &range.first : &range.last;
        *end = wf_add(*end, span);
    }
    bool fits = range.first > -FARTHEST && range.last < FARTHEST && range.last != WF_UNKNOWN;
    return fits ? range : WF_ALL_POSITIONS;
}

static bool is_bounded(wf_range range)
{
    return range.first != WF_UNKNOWN;
}

bool wf_is_static(const wf_elements *elements)
{
    return is_bounded(wf_range_of(elements));
}

wf_answer wf_is_dense(const wf_elements *elements)
{
    if (is_empty(elements))
        return WF_YES;
    wf_answer answer = WF_YES;
    int64_t wanted = 1;
    for (size_t i = elements->rank; i-- > 0; wanted = wf_mul(wanted, elements->sizes[i])) {
        int64_t size = elements->sizes[i], stride = elements->strides[i];
        if (size == 1 || (stride == wanted && stride != WF_UNKNOWN))
            continue;
        if (size != WF_UNKNOWN && stride != WF_UNKNOWN && wanted != WF_UNKNOWN)
            return WF_NO;
        answer = WF_MAYBE;
    }
    return answer;
}

bool wf_same_elements(const wf_elements *a, const wf_elements *b)
{
    if (a->rank != b->rank || a->offset != b->offset || !wf_is_static(a))
        return false;
    for (size_t i = 0; i < a->rank; i++)
        if (a->sizes[i] != b->sizes[i] || (a->sizes[i] != 1 && a->strides[i] != b->strides[i]))
            return false;
    return true;
}

static void add_term(sum *total, term added)
{
    size_t at = total->count++;
    for (; at > 0 && total->terms[at - 1].step > added.step; at--)
        total->terms[at] = total->terms[at - 1];
    total->terms[at] = added;
}

/* Of a set that is static and not empty. */
static void add_terms(sum *total, const wf_elements *elements)
{
    for (size_t i = 0; i < elements->rank; i++) {
        int64_t stride = elements->strides[i];
        if (elements->sizes[i] > 1 && stride != 0)
            add_term(total, (term){stride < 0 ? -stride : stride, elements->sizes[i] - 1});
    }
}

/* Folds each term into the one before, if that leaves no gap for it to jump. */
static void merge_terms(sum *total)
{
    size_t kept = 0;
    for (size_t i = 0; i < total->count; i++) {
        term next = total->terms[i], *last = kept ? &total->terms[kept - 1] : NULL;
        if (last && next.step % last->step == 0 && next.step / last->step <= last->limit + 1)
            last->limit += next.step / last->step * next.limit;
        else
            total->terms[kept++] = next;
    }
    total->count = kept;
}

static void terms_of(const wf_elements *elements, sum *total)
{
    total->count = 0;
    add_terms(total, elements);
    merge_terms(total);
}

typedef struct search {
    const term *terms;
    /* Of the terms up to each index: the most they add up to, and what divides all their sums. */
    int64_t reach[2 * WF_MAX_RANK], divisor[2 * WF_MAX_RANK];
    int64_t steps_left;
} search;

/* NOLINTNEXTLINE(misc-no-recursion): one level for each term */
static wf_answer search_from(search *s, size_t top, int64_t target)
{
    if (target < 0 || target > s->reach[top] || target % s->divisor[top] != 0)
        return WF_NO;
    if (top == 0)
        return WF_YES;
    term own = s->terms[top];
    int64_t times = wf_ceil_div(wf_max(target - s->reach[top - 1], 0), own.step);
    int64_t most = wf_min(own.limit, target / own.step);
    while (times <= most) {
        if (--s->steps_left < 0)
            return WF_MAYBE;
        int64_t rest = target - times * own.step;
        wf_answer answer = search_from(s, top - 1, rest);
        if (answer != WF_NO)
            return answer;
        /* Once the rest is divisible, it is so again only a whole period later. */
        times += rest % s->divisor[top - 1] ? 1 : s->divisor[top - 1] / s->divisor[top];
    }
    return WF_NO;
}

static wf_answer adds_up_to(sum *total, int64_t target)
{
    merge_terms(total);
    if (total->count == 0)
        return target == 0 ? WF_YES : WF_NO;
    search s;
    s.terms = total->terms;
    s.steps_left = SEARCH_STEPS;
    int64_t reach = 0, divisor = 0;
    for (size_t i = 0; i < total->count; i++) {
        s.reach[i] = reach += s.terms[i].step * s.terms[i].limit;
        s.divisor[i] = divisor = wf_gcd(s.terms[i].step, divisor);
    }
    return search_from(&s, total->count - 1, target);
}

wf_answer wf_overlap(const wf_elements *a, const wf_elements *b)
{
    wf_range of_a = wf_range_of(a), of_b = wf_range_of(b);
    if (!wf_ranges_meet(of_a, of_b))
        return WF_NO;
    if (!is_bounded(of_a) || !is_bounded(of_b))
        return WF_MAYBE;
    if (of_a.first == of_b.first || of_a.last == of_b.last)
        return WF_YES;
    sum total;
    total.count = 0;
    add_terms(&total, a);
    add_terms(&total, b);
    return adds_up_to(&total, of_b.last - of_a.first);
}

/* Whether two indices collide that differ in term `top` and in none above it. The difference
 * there is from 1 to its limit, and below it from -limit to limit. */
static wf_answer collides_at(const sum *own, size_t top)
{
    sum total;
    total.count = 0;
    int64_t below = 0;
    for (size_t i = 0; i < top; i++) {
        add_term(&total, (term){own->terms[i].step, 2 * own->terms[i].limit});
        below += own->terms[i].step * own->terms[i].limit;
    }
    add_term(&total, (term){own->terms[top].step, own->terms[top].limit - 1});
    return adds_up_to(&total, below - own->terms[top].step);
}

wf_answer wf_overlaps_itself(const wf_elements *elements)
{
    if (is_empty(elements))
        return WF_NO;
    wf_elements anywhere = *elements;
    anywhere.offset = 0;
    if (!wf_is_static(&anywhere))
        return WF_MAYBE;
    for (size_t i = 0; i < elements->rank; i++)
        if (elements->sizes[i] > 1 && elements->strides[i] == 0)
            return WF_YES;
    sum own;
    own.count = 0;
    add_terms(&own, elements);
    wf_answer answer = WF_NO;
    for (size_t top = 1; top < own.count && answer != WF_YES; top++) {
        wf_answer here = collides_at(&own, top);
        answer = here > answer ? here : answer;
    }
    return answer;
}

/* Takes `times` x `distance` out of what the terms have left, largest step first. */
static bool spend(sum *left, int64_t distance, int64_t times)
{
    for (size_t i = left->count; i-- > 0;) {
        term *own = &left->terms[i];
        own->limit -= distance / own->step * times;
        distance %= own->step;
        if (own->limit < 0)
            return false;
    }
    return distance == 0;
}

/* A quick test that finds slices: sets whose every step is some steps of the outer one. */
static bool is_slice_of(const wf_elements *inner, const wf_elements *outer)
{
    int64_t start = wf_range_of(inner).first - wf_range_of(outer).first;
    sum steps, left;
    terms_of(inner, &steps);
    terms_of(outer, &left);
    bool fits = start >= 0 && spend(&left, start, 1);
    for (size_t i = 0; fits && i < steps.count; i++)
        fits = spend(&left, steps.terms[i].step, steps.terms[i].limit);
    return fits;
}

typedef WF_VEC(wf_range) range_vec;

/* Appends the set's runs of consecutive elements; false if that would make over `most`. */
static bool append_runs(wf_arena *arena, const wf_elements *elements, size_t most, range_vec *runs)
{
    sum total;
    terms_of(elements, &total);
    bool has_runs = total.count && total.terms[0].step == 1;
    int64_t count = 1, first = wf_range_of(elements).first;
    for (size_t i = has_runs; i < total.count; i++)
        count = wf_mul(count, total.terms[i].limit + 1);
    if (count == WF_UNKNOWN || (uint64_t)count > most - runs->count)
        return false;
    for (int64_t run = 0; run < count; run++) {
        int64_t start = first, index = run;
        for (size_t i = has_runs; i < total.count; i++) {
            start += index % (total.terms[i].limit + 1) * total.terms[i].step;
            index /= total.terms[i].limit + 1;
        }
        WF_PUSH(arena, *runs, (wf_range){start, start + (has_runs ? total.terms[0].limit : 0)});
    }
    return true;
}

static int compare_ranges(const void *left, const void *right)
{
    const wf_range *a = left, *b = right;
    return a->first != b->first ? wf_compare(a->first, b->first) : wf_compare(a->last, b->last);
}

static bool runs_cover(range_vec wanted, range_vec given)
{
    wf_sort(wanted.items, wanted.count, sizeof *wanted.items, compare_ranges);
    wf_sort(given.items, given.count, sizeof *given.items, compare_ranges);
    size_t next = 0;
    int64_t reached = INT64_MIN; /* all that is wanted below this is given */
    WF_EACH (const wf_range, run, wanted) {
        reached = wf_max(reached, run->first);
        while (reached <= run->last) {
            if (next == given.count || given.items[next].first > reached)
                return false;
            reached = wf_max(reached, given.items[next++].last + 1);
        }
    }
    return true;
}

static wf_answer covered_run_by_run(wf_heap *heap, const wf_elements *whole,
                                    const wf_elements *parts, size_t count)
{
    wf_arena *arena = wf_scratch_open(heap);
    range_vec wanted = {0}, given = {0};
    bool listed = append_runs(arena, whole, RUN_LIMIT, &wanted);
    for (size_t i = 0; listed && i < count; i++)
        if (wf_ranges_meet(wf_range_of(whole), wf_range_of(&parts[i])))
            listed =
                wf_is_static(&parts[i]) && append_runs(arena, &parts[i], RUN_LIMIT + count, &given);
    wf_answer answer = !listed ? WF_MAYBE : runs_cover(wanted, given) ? WF_YES : WF_NO;
    wf_arena_close(arena);
    return answer;
}

wf_answer wf_covered(wf_heap *heap, const wf_elements *whole, const wf_elements *parts,
                     size_t count)
{
    if (is_empty(whole))
        return WF_YES;
    wf_range wanted = wf_range_of(whole), given = WF_NO_POSITIONS;
    if (!is_bounded(wanted))
        return WF_MAYBE;
    int64_t offered = 0;
    for (size_t i = 0; i < count; i++) {
        wf_range range = wf_range_of(&parts[i]);
        if (!wf_ranges_meet(range, wanted))
            continue;
        if (is_bounded(range) && is_slice_of(whole, &parts[i]))
            return WF_YES;
        given = wf_range_join(given, range);
        offered = wf_add(offered, wf_index_count(&parts[i]));
    }
    if (given.first > wanted.first || given.last < wanted.last)
        return WF_NO;
    if (offered != WF_UNKNOWN && offered < wf_index_count(whole) &&
        wf_overlaps_itself(whole) == WF_NO)
        return WF_NO;
    return covered_run_by_run(heap, whole, parts, count);
}
