/* wf_pack, against an exhaustive search on small problems and against known answers on large ones.
 * Every result, failures included, is checked against the header's promises. */
#include "solve/pack/pack.h"
#include "suites.h"

#include <stdlib.h>

#define KIB INT64_C(1024)
#define EFFORT WF_PACK_DEFAULT_EFFORT

static wf_heap heap;
static wf_arena *arena;
static WF_VEC(wf_pack_item) items;
static size_t stuck;
static uint64_t random_state;

static void set_up(void)
{
    wf_heap_init(&heap, NULL, NULL);
    arena = wf_scratch_open(&heap);
    items.items = NULL;
    items.count = items.capacity = 0;
    random_state = 1;
}

static void tear_down(void)
{
    wf_arena_close(arena);
    ck_assert_ptr_null(heap.scratch);
}

static int64_t random_below(int64_t limit)
{
    random_state = random_state * UINT64_C(6364136223846793005) + 1;
    return (int64_t)(random_state >> 33) % limit;
}

static size_t add(int64_t start, int64_t end, int64_t size, int64_t alignment)
{
    WF_PUSH(arena, items, (wf_pack_item){start, end, size, alignment, false, 0});
    return items.count - 1;
}

static size_t pin(int64_t start, int64_t end, int64_t size, int64_t address)
{
    WF_PUSH(arena, items, (wf_pack_item){start, end, size, 1, true, address});
    return items.count - 1;
}

static bool clash(const wf_pack_item *a, const wf_pack_item *b)
{
    return !(a->pinned && b->pinned) && a->size && b->size && a->address >= 0 && b->address >= 0 &&
           a->start < b->end && b->start < a->end && a->address < b->address + b->size &&
           b->address < a->address + a->size;
}

static int compare_starts(const void *left, const void *right)
{
    const wf_pack_item *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* Returns the promise that the result breaks, or NULL. Check's assertions are too slow to loop. */
static const char *find_fault(const wf_pack_item *before, int64_t capacity, wf_pack_status status)
{
    if (status != WF_PACK_FITS && (stuck >= items.count || items.items[stuck].address != -1))
        return "the stuck item has an address";
    for (size_t i = 0; i < items.count; i++) {
        const wf_pack_item *item = &items.items[i];
        if (item->pinned) {
            if (item->address != before[i].address)
                return "a pinned item moved";
        } else if (item->address == -1) {
            if (status == WF_PACK_FITS || item->start < items.items[stuck].start)
                return "an item without an address was not reported";
        } else if (item->address < 0 || item->address > capacity - item->size ||
                   item->address % item->alignment) {
            return "an address is out of range or misaligned";
        }
    }
    wf_pack_item *sorted = wf_duplicate(arena, items.items, items.count * sizeof *sorted);
    qsort(sorted, items.count, sizeof *sorted, compare_starts);
    for (size_t i = 0; i < items.count; i++)
        for (size_t j = i + 1; j < items.count && sorted[j].start < sorted[i].end; j++)
            if (clash(&sorted[i], &sorted[j]))
                return "two items clash";
    return NULL;
}

static wf_pack_status pack(int64_t capacity, int64_t effort)
{
    const wf_pack_item *before = wf_duplicate(arena, items.items, items.count * sizeof *before);
    wf_pack_status status = wf_pack(&heap, items.items, items.count, capacity, effort, &stuck);
    const char *fault = find_fault(before, capacity, status);
    if (fault)
        ck_abort_msg("%s", fault);
    return status;
}

/* Tries every address for every item from `index` on. */
static bool fits_exhaustively(size_t index, int64_t capacity)
{
    if (index == items.count)
        return true;
    wf_pack_item *item = &items.items[index];
    if (item->pinned || !item->size)
        return fits_exhaustively(index + 1, capacity);
    for (item->address = 0; item->address + item->size <= capacity;
         item->address += item->alignment) {
        bool clear = true;
        for (size_t i = 0; i < items.count && clear; i++)
            clear = (i >= index && !items.items[i].pinned) || !clash(item, &items.items[i]);
        if (clear && fits_exhaustively(index + 1, capacity))
            return true;
    }
    return false;
}

/* A few pins, which may overlap, and then items for as long as the load allows. */
static void add_small_problem(int64_t capacity)
{
    enum {
        TIMES = 6
    };
    int64_t load[TIMES] = {0}, grain = 1 + (random_below(4) == 0), pins = random_below(3);
    for (int64_t i = 0; i < 14 && items.count < 8; i++) {
        int64_t start = random_below(TIMES), end = start + 1 + random_below(TIMES - start);
        int64_t size = random_below(i < pins ? 3 : 6);
        bool has_room = true;
        for (int64_t t = start; t < end; t++)
            has_room &= load[t] + size <= capacity + (i == 13);
        if (!has_room)
            continue;
        for (int64_t t = start; t < end && i != 1; t++)
            load[t] += size;
        if (i < pins)
            pin(start, end, size, random_below(capacity - size + 1));
        else
            add(start, end, size, grain * (random_below(2) ? 1 : 1 + random_below(4)));
    }
}

/* Fills every byte at every time: neighbours in address die together, and their room is cut anew.
 * So a packing exists, but it has no slack at all. */
static void add_perfect_tiling(int64_t cells, int64_t cell_size, int64_t duration)
{
    int64_t *born = WF_NEW_ARRAY(arena, int64_t, (size_t)cells);
    bool *begins = WF_NEW_ARRAY(arena, bool, (size_t)cells);
    for (int64_t cell = 0; cell < cells; cell++)
        begins[cell] = cell == 0 || random_below(6) == 0;
    for (int64_t time = 1; time <= duration; time++) {
        int64_t low = time < duration ? random_below(cells) : 0, high = low + 1;
        int64_t reach = time < duration ? low + 8 : cells;
        while (!begins[low])
            low--;
        while (high < cells && (high < reach || !begins[high]))
            high++;
        for (int64_t cell = low, first = low; cell < high; cell++) {
            if (cell + 1 == high || begins[cell + 1]) {
                add(born[first], time, (cell + 1 - first) * cell_size, 16);
                first = cell + 1;
            }
        }
        for (int64_t cell = low; cell < high; cell++) {
            born[cell] = time;
            begins[cell] = cell == low || random_below(6) == 0;
        }
    }
}

/* Short lives that keep the load just under a limit, with a pin at 0 in every step. */
static void add_chain(int64_t duration, int64_t load_limit)
{
    enum {
        LONGEST = 12
    };
    int64_t *freed = WF_NEW_ARRAY(arena, int64_t, (size_t)duration + LONGEST + 1), load = 0;
    for (int64_t time = 0; time < duration; time++) {
        int64_t size = 16 * (1 + random_below(512)), end = time + 1 + random_below(LONGEST);
        pin(time, time + 1, 1 + random_below(256), 0);
        load -= freed[time];
        if (load + size <= load_limit) {
            add(time, end, size, 16);
            load += size;
            freed[end] += size;
        }
    }
}

START_TEST(agrees_with_exhaustive_search)
{
    int searched = 0, refuted = 0;
    for (int round = 0; round < 4000; round++) {
        int64_t capacity = 6 + random_below(7);
        items.count = 0;
        add_small_problem(capacity);
        bool fits = fits_exhaustively(0, capacity);
        wf_pack_status greedy = pack(capacity, 0), exact = pack(capacity, EFFORT);
        if (exact != (fits ? WF_PACK_FITS : WF_PACK_IMPOSSIBLE) ||
            (greedy != WF_PACK_GAVE_UP && greedy != exact))
            ck_abort_msg("problem %d: fits %d, greedy %d, exact %d", round, fits, greedy, exact);
        searched += greedy == WF_PACK_GAVE_UP && fits;
        refuted += greedy == WF_PACK_GAVE_UP && !fits;
    }
    ck_assert_int_gt(searched, 50);
    ck_assert_int_gt(refuted, 50);
}
END_TEST

START_TEST(search_fits_what_greedy_misses)
{
    random_state += (uint64_t)_i;
    add_perfect_tiling(64, KIB, 60);
    ck_assert_int_eq(pack(64 * KIB, 0), WF_PACK_GAVE_UP);
    ck_assert_int_eq(pack(64 * KIB, 100), WF_PACK_GAVE_UP);
    ck_assert_int_eq(pack(64 * KIB, EFFORT), WF_PACK_FITS);
}
END_TEST

START_TEST(repairs_a_long_chain_in_linear_effort)
{
    add(0, 10000, 2 * KIB, 64);
    add(3000, 8000, KIB, 16);
    add_chain(10000, 24 * KIB);
    ck_assert_int_eq(pack(30 * KIB, 0), WF_PACK_GAVE_UP);
    ck_assert_int_eq(pack(30 * KIB, 10000 * (EFFORT / 100000)), WF_PACK_FITS);
}
END_TEST

START_TEST(repeats_its_answer)
{
    add_perfect_tiling(64, KIB, 60);
    ck_assert_int_eq(pack(64 * KIB, EFFORT), WF_PACK_FITS);
    const wf_pack_item *first = wf_duplicate(arena, items.items, items.count * sizeof *first);
    ck_assert_int_eq(pack(64 * KIB, EFFORT), WF_PACK_FITS);
    for (size_t i = 0; i < items.count; i++)
        ck_assert_int_eq(items.items[i].address, first[i].address);
}
END_TEST

START_TEST(stacks_many_items_that_are_live_at_once)
{
    enum {
        COUNT = 20000
    };
    for (int64_t i = 0; i < COUNT; i++)
        add(i, 2 * COUNT - i, 10, 16);
    ck_assert_int_eq(wf_pack(&heap, items.items, COUNT, 16 * COUNT - 6, 0, &stuck), WF_PACK_FITS);
    bool *taken = WF_NEW_ARRAY(arena, bool, COUNT);
    WF_EACH (wf_pack_item, item, items) {
        if (item->address % 16 || taken[item->address / 16])
            ck_abort_msg("an item is misaligned or clashes");
        taken[item->address / 16] = true;
    }
}
END_TEST

START_TEST(overload_is_impossible_without_search)
{
    add(0, 9, 60, 1);
    pin(2, 6, 20, 0);
    pin(2, 6, 20, 10);
    ck_assert_int_eq(pack(90, 0), WF_PACK_FITS); /* the pins share ten bytes */
    size_t last = add(5, 7, 1, 1);
    ck_assert_int_eq(pack(90, 0), WF_PACK_IMPOSSIBLE);
    ck_assert_uint_eq(stuck, last);
}
END_TEST

START_TEST(fragmentation_is_impossible_only_after_search)
{
    pin(0, 1, 2, 4);
    add(0, 1, 3, 1);
    add(0, 1, 3, 1);
    add(0, 1, 2, 1);
    ck_assert_int_eq(pack(10, 0), WF_PACK_GAVE_UP);
    ck_assert_int_eq(pack(10, 1), WF_PACK_GAVE_UP);
    ck_assert_int_eq(pack(10, EFFORT), WF_PACK_IMPOSSIBLE);
}
END_TEST

START_TEST(refutes_one_spot_in_a_long_chain)
{
    for (int64_t time = 0; time < 5000; time++)
        add(time, time + 2, 1, 1);
    pin(3000, 3001, 1, 5);
    add(3000, 3001, 6, 1);
    ck_assert_int_eq(pack(10, EFFORT / 500), WF_PACK_IMPOSSIBLE);
    ck_assert_int_eq(items.items[stuck].start, 3000);
}
END_TEST

START_TEST(leaves_room_for_a_later_item)
{
    add(0, 2, 32 * KIB, 16);
    add(1, 4, 24 * KIB, 16);
    add(3, 5, 48 * KIB, 16);
    ck_assert_int_eq(pack(96 * KIB, EFFORT), WF_PACK_FITS);
}
END_TEST

START_TEST(keeps_above_a_later_pin)
{
    size_t b = add(1, 4, 24 * KIB, 16);
    pin(3, 4, 48 * KIB, 0);
    ck_assert_int_eq(pack(96 * KIB, EFFORT), WF_PACK_FITS);
    ck_assert_int_eq(items.items[b].address, 48 * KIB);
}
END_TEST

START_TEST(reports_a_pin_out_of_range)
{
    static const int64_t addresses[] = {INT64_MIN, -1, 93, INT64_MAX};
    add(0, 2, 8, 1);
    size_t stray = pin(1, 2, 8, addresses[_i]);
    ck_assert_int_eq(wf_pack(&heap, items.items, items.count, 100, EFFORT, &stuck),
                     WF_PACK_IMPOSSIBLE);
    ck_assert_uint_eq(stuck, stray);
    ck_assert_int_eq(items.items[stray].address, addresses[_i]);
}
END_TEST

START_TEST(needs_no_room_for_nothing)
{
    ck_assert_int_eq(wf_pack(&heap, NULL, 0, 0, EFFORT, &stuck), WF_PACK_FITS);
    add(0, 1, 0, 16);
    ck_assert_int_eq(pack(0, EFFORT), WF_PACK_FITS);
}
END_TEST

START_TEST(takes_extreme_numbers)
{
    add_perfect_tiling(64, INT64_C(1) << 56, 60);
    add(INT64_MIN, INT64_MAX, (INT64_C(1) << 62) - 1, 1);
    ck_assert_int_eq(pack(INT64_MAX, INT64_MAX), WF_PACK_FITS);

    items.count = 0;
    for (int i = 0; i < 3; i++)
        add(INT64_MIN, INT64_MAX, 1, INT64_MAX - 1);
    ck_assert_int_eq(pack(INT64_MAX, INT64_MAX), WF_PACK_IMPOSSIBLE);
    WF_EACH (wf_pack_item, item, items)
        item->size = INT64_MAX;
    ck_assert_int_eq(pack(INT64_MAX, INT64_MAX), WF_PACK_IMPOSSIBLE);
}
END_TEST

Suite *packing_suite(void)
{
    TCase *tests = tcase_create("packing");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 60); /* for sanitizers and valgrind */
    tcase_add_test(tests, agrees_with_exhaustive_search);
    tcase_add_loop_test(tests, search_fits_what_greedy_misses, 0, 4);
    tcase_add_test(tests, repairs_a_long_chain_in_linear_effort);
    tcase_add_test(tests, repeats_its_answer);
    tcase_add_test(tests, stacks_many_items_that_are_live_at_once);
    tcase_add_test(tests, overload_is_impossible_without_search);
    tcase_add_test(tests, fragmentation_is_impossible_only_after_search);
    tcase_add_test(tests, refutes_one_spot_in_a_long_chain);
    tcase_add_test(tests, leaves_room_for_a_later_item);
    tcase_add_test(tests, keeps_above_a_later_pin);
    tcase_add_loop_test(tests, reports_a_pin_out_of_range, 0, 4);
    tcase_add_test(tests, needs_no_room_for_nothing);
    tcase_add_test(tests, takes_extreme_numbers);
    Suite *suite = suite_create("packing");
    suite_add_tcase(suite, tests);
    return suite;
}
