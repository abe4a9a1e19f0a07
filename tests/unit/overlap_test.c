/* Strided sets and transfers, against listing their elements one by one. */
#include "solve/strided/transfer_shape.h"
#include "suites.h"
#include "support/fixture.h"

enum {
    MOST_RANK = 4,
    MOST_INDICES = 1024,
    POSITIONS = 1024, /* from -POSITIONS / 2 on */
    TRIALS = 20000
};

typedef struct sample {
    wf_elements elements;
    int64_t sizes[MOST_RANK], strides[MOST_RANK];
} sample;

typedef struct listing {
    size_t count;
    int64_t positions[MOST_INDICES]; /* in row-major order of the indices */
} listing;

typedef struct marks {
    bool at[POSITIONS];
} marks;

static int64_t between(int64_t least, int64_t most)
{
    return least + fixture_random(most - least + 1);
}

static void draw(sample *s, int64_t longest_stride)
{
    s->elements = (wf_elements){between(-12, 12), (size_t)between(0, 3), s->sizes, s->strides};
    for (size_t i = 0; i < s->elements.rank; i++) {
        s->sizes[i] = fixture_random(30) ? between(1, 5) : 0;
        s->strides[i] = between(-longest_stride, longest_stride);
    }
}

static void list(const wf_elements *elements, listing *l)
{
    l->count = 1;
    l->positions[0] = elements->offset;
    for (size_t dim = elements->rank; dim-- > 0;) {
        size_t inner = l->count;
        l->count *= (size_t)elements->sizes[dim];
        for (size_t i = inner; i < l->count; i++)
            l->positions[i] = l->positions[i - inner] + elements->strides[dim];
    }
}

/* Marks its positions, and returns how many of its indices found theirs marked already. */
static size_t mark(const wf_elements *elements, marks *m)
{
    listing l = {0};
    list(elements, &l);
    size_t repeats = 0;
    for (size_t i = 0; i < l.count; i++) {
        repeats += m->at[l.positions[i] + POSITIONS / 2];
        m->at[l.positions[i] + POSITIONS / 2] = true;
    }
    return repeats;
}

static int64_t count_marked(const wf_elements *elements, const marks *m)
{
    listing l = {0};
    list(elements, &l);
    int64_t count = 0;
    for (size_t i = 0; i < l.count; i++)
        count += m->at[l.positions[i] + POSITIONS / 2];
    return count;
}

/* ck_assert costs a system call even when it holds. */
#define EXPECT(holds)                                          \
    do {                                                       \
        if (!(holds))                                          \
            ck_abort_msg("trial %d: not " #holds, (int)trial); \
    } while (0)

static wf_answer answer(bool yes)
{
    return yes ? WF_YES : WF_NO;
}

START_TEST(overlap_is_exact)
{
    int met = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        sample a, b;
        draw(&a, trial % 2 ? 4 : 24);
        draw(&b, trial % 3 ? 4 : 24);
        marks m = {0};
        bool repeats = mark(&a.elements, &m) > 0, meet = count_marked(&b.elements, &m) > 0;
        EXPECT(wf_overlaps_itself(&a.elements) == answer(repeats));
        EXPECT(wf_overlap(&a.elements, &b.elements) == answer(meet));
        EXPECT(wf_overlap(&b.elements, &a.elements) == answer(meet));
        met += meet;
    }
    ck_assert(met > TRIALS / 10 && met < TRIALS * 9 / 10);
}
END_TEST

START_TEST(cover_is_exact)
{
    int covered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        sample whole, parts[6];
        wf_elements given[WF_COUNT_OF(parts)];
        size_t count = (size_t)between(0, WF_COUNT_OF(parts));
        marks m = {0};
        for (size_t i = 0; i < count; i++) {
            draw(&parts[i], 5);
            given[i] = parts[i].elements;
            mark(&given[i], &m);
        }
        draw(&whole, 3);
        bool all = count_marked(&whole.elements, &m) == wf_index_count(&whole.elements);
        EXPECT(wf_covered(&fixture_context()->heap, &whole.elements, given, count) == answer(all));
        covered += all;
    }
    ck_assert(covered > TRIALS / 10 && covered < TRIALS * 9 / 10);
}
END_TEST

static wf_elements matrix(int64_t offset, wf_ints sizes, wf_ints strides)
{
    return (wf_elements){offset, sizes.count, sizes.items, strides.items};
}

START_TEST(huge_bands_are_decided_without_listing)
{
    const int64_t n = INT64_C(1) << 24;
    wf_elements left = matrix(0, WF_INTS(n, n / 2), WF_INTS(n, 1));
    wf_elements right = matrix(n / 2, WF_INTS(n, n / 2), WF_INTS(n, 1));
    wf_elements middle = matrix(n / 2 - 1, WF_INTS(n, 2), WF_INTS(n, 1));
    wf_elements all = matrix(0, WF_INTS(n, n), WF_INTS(n, 1));
    ck_assert_int_eq(wf_overlap(&left, &right), WF_NO);
    ck_assert_int_eq(wf_overlap(&middle, &right), WF_YES);
    ck_assert_int_eq(wf_inside(&fixture_context()->heap, &right, &all), WF_YES);
    ck_assert_int_eq(wf_inside(&fixture_context()->heap, &all, &right), WF_NO);
}
END_TEST

START_TEST(what_is_unknown_may_overlap)
{
    wf_elements known = matrix(0, WF_INTS(4), WF_INTS(1));
    const wf_elements doubtful[] = {
        matrix(WF_UNKNOWN, WF_INTS(4), WF_INTS(1)), matrix(8, WF_INTS(WF_UNKNOWN), WF_INTS(1)),
        matrix(8, WF_INTS(4), WF_INTS(WF_UNKNOWN)), matrix(8, WF_INTS(4), WF_INTS(INT64_MAX / 2)),
        wf_unknown_elements()};
    for (size_t i = 0; i < WF_COUNT_OF(doubtful); i++) {
        ck_assert_int_eq(wf_overlap(&known, &doubtful[i]), WF_MAYBE);
        ck_assert_int_ne(wf_inside(&fixture_context()->heap, &known, &doubtful[i]), WF_YES);
    }
    wf_elements empty = matrix(WF_UNKNOWN, WF_INTS(0, WF_UNKNOWN), WF_INTS(1, 1));
    ck_assert_int_eq(wf_overlap(&known, &empty), WF_NO);
}
END_TEST

/* A dense layout of the shape with its dims in any order, some reversed and some padded. */
static void draw_layout(sample *s, const sample *shape)
{
    size_t rank = shape->elements.rank, order[MOST_RANK] = {0};
    s->elements = (wf_elements){between(-8, 8), rank, shape->sizes, s->strides};
    for (size_t i = 0; i < rank; i++) {
        size_t other = fixture_random(3) ? i : (size_t)fixture_random((int64_t)i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (int64_t i = (int64_t)rank, stride = 1; i-- > 0;) {
        s->strides[order[i]] = fixture_random(6) ? stride : -stride;
        stride = stride * wf_max(shape->sizes[order[i]], 1) + (fixture_random(5) == 0);
    }
}

static wf_elements side_of(const wf_transfer_shape *shape, bool source, sample *s)
{
    for (size_t i = 0; i < shape->rank; i++) {
        s->sizes[i] = shape->dims[i].size;
        s->strides[i] = source ? shape->dims[i].src_stride : shape->dims[i].dst_stride;
    }
    return (wf_elements){source ? shape->src_offset : shape->dst_offset, shape->rank, s->sizes,
                         s->strides};
}

/* The source of each position of a destination, or WF_UNKNOWN. */
typedef struct pairing {
    int64_t source[POSITIONS];
} pairing;

static void pair_up(const wf_elements *from, const wf_elements *to, pairing *p)
{
    listing sources, targets;
    list(from, &sources);
    list(to, &targets);
    for (size_t i = 0; i < POSITIONS; i++)
        p->source[i] = WF_UNKNOWN;
    for (size_t i = 0; i < sources.count && i < targets.count; i++)
        p->source[targets.positions[i] + POSITIONS / 2] = sources.positions[i];
}

static int64_t count_runs(const pairing *p)
{
    int64_t runs = 0;
    for (size_t i = 1; i < POSITIONS; i++)
        runs += p->source[i] != WF_UNKNOWN && p->source[i] != wf_add(p->source[i - 1], 1);
    return runs;
}

static void draw_transfer(wf_transfer_shape *shape, pairing *p)
{
    sample sizes, from, to;
    draw(&sizes, 0);
    draw_layout(&from, &sizes);
    draw_layout(&to, &sizes);
    pair_up(&from.elements, &to.elements, p);
    wf_transfer_between(&from.elements, &to.elements, shape);
}

START_TEST(simplifying_keeps_the_pairs)
{
    for (int trial = 0; trial < TRIALS / 4; trial++) {
        wf_transfer_shape shape;
        pairing before, after;
        draw_transfer(&shape, &before);
        EXPECT(wf_simplify_transfer(&shape));
        sample a, b;
        wf_elements from = side_of(&shape, true, &a), to = side_of(&shape, false, &b);
        pair_up(&from, &to, &after);
        EXPECT(memcmp(&before, &after, sizeof before) == 0);
        EXPECT((wf_transfer_kind_of(&shape) == WF_TRANSFER_CONTIGUOUS) ==
               (count_runs(&before) <= 1));
        EXPECT(wf_transfer_runs(&shape) >= count_runs(&before));
    }
}
END_TEST

START_TEST(origins_are_where_parts_came_from)
{
    int found = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        wf_transfer_shape shape;
        pairing whole, traced;
        draw_transfer(&shape, &whole);
        wf_simplify_transfer(&shape);
        sample part;
        draw(&part, 3);
        int64_t strides[MOST_RANK];
        wf_elements origin;
        if (!wf_transfer_origin(&shape, &part.elements, strides, &origin))
            continue;
        pair_up(&origin, &part.elements, &traced);
        for (size_t i = 0; i < POSITIONS; i++)
            EXPECT(traced.source[i] == WF_UNKNOWN || traced.source[i] == whole.source[i]);
        found += wf_index_count(&origin) > 1;
    }
    ck_assert_int_gt(found, TRIALS / 100);
}
END_TEST

START_TEST(figures_past_64_bits_are_refused)
{
    const int64_t big = INT64_C(1) << 40;
    ck_assert(!wf_simplify_transfer(&(wf_transfer_shape){0, 0, 2, {{big, big, big}, {big, 1, 1}}}));
    ck_assert(!wf_simplify_transfer(&(wf_transfer_shape){0, 0, 1, {{big, big, -big}}}));
    ck_assert(!wf_simplify_transfer(&(wf_transfer_shape){0, 0, 1, {{-1, 1, 1}}}));
}
END_TEST

Suite *overlap_suite(void)
{
    Suite *suite = suite_create("overlap");
    TCase *sets = fixture_case(suite, "sets"), *transfers = fixture_case(suite, "transfers");
    tcase_add_test(sets, overlap_is_exact);
    tcase_add_test(sets, cover_is_exact);
    tcase_add_test(sets, huge_bands_are_decided_without_listing);
    tcase_add_test(sets, what_is_unknown_may_overlap);
    tcase_add_test(transfers, simplifying_keeps_the_pairs);
    tcase_add_test(transfers, origins_are_where_parts_came_from);
    tcase_add_test(transfers, figures_past_64_bits_are_refused);
    return suite;
}
